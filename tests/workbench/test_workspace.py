"""Files come into the workspace, where they can be looked at, removed and exported."""

import numpy as np
import pandas
import pytest
import scipy.sparse
from desk import cells, lines
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QLabel

from slep.datasets import planted
from slep.files import read_variables, write_mat
from slep.workbench.grids import SortedGrid


def test_each_kind_of_file_is_listed_with_its_size_and_kind(user, folder, csv, cohort):
    write_mat("all.mat", {"S": scipy.sparse.eye_array(3, 5).tocsc(), "opts": {"tol": 0.5}})
    np.save("one.npy", np.ones((2, 3, 4)))
    (folder / "few.libsvm").write_text("1 1:2 3:4\n-1 2:5\n")
    (folder / "sets.gmt").write_text("first\t\te\tf\n")
    user.drop(
        csv, cohort[0], *map(folder.joinpath, ["all.mat", "one.npy", "few.libsvm", "sets.gmt"])
    )
    listed = lines(user.window.workspace.tree)
    for line in [
        [csv.name, "50 × 13", "table"],
        ["mice.bed", "80 × 40", "genotypes"],
        ["S", "3 × 5", "sparse"],
        ["opts", "1 field", "struct"],
        ["one.npy", "2 × 3 × 4", "dense"],
        ["A", "2 × 3", "sparse"],
        ["sets.gmt", "1 set", "gene sets"],
    ]:
        assert line in listed
    user.select(user.window.workspace.tree, "opts")
    assert cells(user.window.preview.table, 1) == ["0.5"]


def test_100000_columns_are_previewed_and_their_non_zeros_drawn(user):
    A = scipy.sparse.csc_array(([7.0, 8.0], ([0, 2], [0, 99_999])), (3, 100_000))
    write_mat("wide.mat", {"A": A, "y": np.ones(3)})
    user.open("wide.mat")
    preview = user.window.preview
    assert cells(preview.table, 99_999) == ["0", "0", "8"]
    user.click("Non-zeros")
    assert preview.figure.isVisible()
    assert preview.figure.ax.get_title() == "2 of 300,000 entries are not 0"
    image = preview.figure.ax.images[0].get_array()
    assert np.argwhere(~image.mask).tolist() == [[0, 0], [2, image.shape[1] - 1]]


def test_names_stay_plain_text(user, csv, names):
    user.open(csv)
    user.run("One fit", response=names[0])
    user.fill(response="<i>absent")
    shown = [own for own in user.window.findChildren(QLabel) if "<" in own.text()]
    assert len(shown) >= 3
    assert {own.textFormat() for own in shown} == {Qt.TextFormat.PlainText}
    header = user.window.preview.table.model().headerData
    tip = header(0, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole.value)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == names[0]
    tip = user.window.workspace.tree.topLevelItem(0).toolTip(0)
    assert QTextDocumentFragment.fromHtml(tip).toPlainText() == str(csv)


def test_removing_changes_no_file_and_empties_the_form(user, mat):
    before, tree = mat.read_bytes(), user.window.workspace.tree
    user.open(mat)
    user.select(tree, "dose")
    user.press("Del")
    assert [line[0] for line in lines(tree)] == [mat.name, "A", "y"]
    assert user.field("response").editor.findText("dose") == -1
    user.select(tree, mat.name)
    user.menu("Remove from workspace")
    assert lines(tree) == []
    assert not user.field("data").editor.currentText()
    assert mat.read_bytes() == before


def test_a_variable_is_exported_but_never_over_an_open_file(user, mat, csv, problem, names):
    user.open(mat)
    user.export("Selected variable", "A.csv")
    assert pandas.read_csv("A.csv").to_numpy() == pytest.approx(problem[0], rel=1e-13)
    user.open(csv)
    user.export("Selected variable", "table.mat")
    assert read_variables("table.mat")["feature_names"][:-1] == names
    user.export("Selected variable", "table.csv")
    assert pandas.read_csv("table.csv").columns[3] == "'" + names[3]
    before = mat.read_bytes()
    user.menu("Selected variable")
    user.dialog.setOption(user.dialog.Option.DontConfirmOverwrite)
    user.name_file(mat)
    assert "is an input" in user.message
    assert mat.read_bytes() == before


@pytest.mark.parametrize("truth", ["sparse", "group", "fused"])
def test_the_dialog_makes_random_data(user, truth):
    user.click("Random data")
    user.fill(truth=truth, samples=0)
    assert "at least 1" in user.field("samples").hint.text()
    user.fill(samples=30, features=20, seed=4)
    user.click("OK")
    (source,) = user.window.session.sources
    expected = planted(truth, 30, 20, seed=4)
    assert source.variables["truth"].value.ravel().tolist() == expected.coef.tolist()
    assert source.variables["A"].value.tolist() == expected.A.tolist()


def test_a_bad_file_is_told_in_words_and_a_workbook_asks_for_its_sheet(user, folder, problem):
    (folder / "bad.mat").write_text("no matrix")
    user.drop(folder / "bad.mat")
    assert user.message.startswith("Error: ")
    assert "bad.mat" in user.message
    with pandas.ExcelWriter("two.xlsx", engine="xlsxwriter") as book:
        for name, rows in ("short", 20), ("long", 50):
            frame = pandas.DataFrame({"a": problem[0][:rows, 0], "y": problem[1][:rows]})
            frame.to_excel(book, sheet_name=name, index=False)
    user.open("two.xlsx")
    user.fill(sheet="long")
    user.click("OK")
    assert user.run("One fit").facts["data"] == "50 samples, 1 feature"


def test_an_exported_table_keeps_its_ids_and_its_negative_numbers(user, folder):
    (folder / "t.csv").write_text("id;dose;site;y\n007;-0,5;a;1\n008;NA;b;2\n009;1,5;;-3\n")
    user.open(folder / "t.csv")
    user.export("Selected variable", "copy.csv")
    assert (folder / "copy.csv").read_text().split() == [
        '"id","dose","site","y"',
        '"007",-0.5,"a",1',
        '"008","","b",2',
        '"009",1.5,"",-3',
    ]


@pytest.mark.parametrize("order", Qt.SortOrder)
def test_empty_cells_are_sorted_last(qapp, order):
    grid = SortedGrid({"p": np.array([0.2, "", 0.1], object)})
    grid.sort(0, order)
    assert grid.index(2, 0).data() == ""
