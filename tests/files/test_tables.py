"""Tables as people save them give the clean table's numbers, or a message that names the cause."""

import csv

import numpy as np
import pandas
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from slep._core import cells
from slep.files import load, load_response, read_table

NAMES = ["größe", "mean weight", "age"]
A = np.array([[1.25, 1234.5, 31], [-2.5, 2200.75, 45], [0.125, 870.25, 52], [3.75, 1500.5, 28]])
Y = [0.5, 1.5, -2.25, 3.5]
CLEAN = """id,größe,mean weight,age,y
s1,1.25,1234.5,31,0.5
s2,-2.5,2200.75,45,1.5
s3,0.125,870.25,52,-2.25
s4,3.75,1500.5,28,3.5
"""
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [["id", *NAMES, "y"], *([f"s{i}", *A[i], Y[i]] for i in range(4))]


@pytest.fixture
def workbook(tmp_path):
    pytest.importorskip("python_calamine", reason="it needs Python 3.11")

    def save(**sheets):
        with xlsxwriter.Workbook(tmp_path / "data.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for i, row in enumerate(rows):
                    sheet.write_row(i, 0, row)
        return tmp_path / "data.xlsx"

    return save


def assert_is_clean(data):
    assert list(data.feature_names) == NAMES
    assert data.A.tolist() == A.tolist()
    assert data.y.tolist() == Y


HABITS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "quoted decimal commas": "".join(
        '"' + line.replace(";", '","') + '"\n' for line in GERMAN.splitlines()
    ),
    "thousands points": GERMAN.replace("1234,5", "1.234,5").replace("2200", "2.200"),
    "thousands spaces": GERMAN.replace("1234,5", "1\u202f234,5"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "spaces after commas": CLEAN.replace(",", ", "),
    "typographic minus": CLEAN.replace("-", "−"),
    "title": "Study 7, spring\n\n" + CLEAN,
    "title of two lines": '"Study 7\nspring",,,,\n' + CLEAN,
    "title over decimal commas": "Studie 7, Mai\nStand: 3,5 Tage\n" + GERMAN,
    "export details": "Exported,2024-01-02\nRows,4\n\n" + CLEAN,
    "names of groups": ",body,,person,outcome\n" + CLEAN,
    "Excel's separator line": "sep=;\n" + GERMAN,
    "empty rows": "\n" + CLEAN.replace("s2", "\n  \n,,,,\ns2") + ",,,,\n\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "capitals": CLEAN.replace(",y", ",Y ").replace("id", "ID"),
    "numbers as IDs": CLEAN.replace("\ns", "\n"),
    "IDs under any name": CLEAN.replace("id", "mouse"),
    "pandas index": CLEAN.replace("id", "").replace("\ns", "\n"),
    "R row names": CLEAN.replace("id,", "").replace("\ns", "\n"),
    "remarks": CLEAN.replace(",y", ",y,Notes").replace("1.5\n", "1.5,redo\n"),
}


@pytest.mark.parametrize("text", HABITS.values(), ids=HABITS)
def test_a_habit_changes_nothing(saved, text):
    assert_is_clean(load(saved(text), "y"))


FAULTS = {
    "empty cell": (CLEAN.replace("45", ""), r"row 3, column 4 \(age\) is empty"),
    "below a title": ("Title\n\n" + CLEAN.replace("45", "NA"), r"row 5, column 4 .*'NA'"),
    "below an empty row": (CLEAN.replace("s2,-2.5", "\ns2,x"), r"row 4, column 2 .*'x'"),
    "first row": (CLEAN.replace("31", "about 31"), r"row 2, column 4 .*'about 31'"),
    "infinity": (CLEAN.replace("52", "1e999"), r"row 4, column 4 .*'1e999'"),
    "superscript": (CLEAN.replace("52", "10²"), r"row 4, column 4 .*'10²'"),
    "response": (CLEAN.replace("1.5\n", "NaN\n"), r"row 3, column 5 \(y\)"),
    "row of NA": (CLEAN + "NA,NA,NA,NA,NA\n", "row 6, column 2"),
    "short row": (CLEAN + "s5,1\n", "row 6, column 3 .* is empty"),
    "long row": (CLEAN.replace("2200", "2,200"), "row 3 has more cells than the header"),
    "late long row": ("a,y\n" + "1,2\n" * 200 + "1,2,3\n", "line 202"),
    "open quote": (CLEAN.replace("s3", '"s3'), "quote"),
    "units": (CLEAN.replace("s1", ",m,kg,years,\ns1"), "row 2, .*units"),
    "totals": (CLEAN + "Total,2.625,5806,156,3.25\n", "row 6, .*'Total'"),
    "percentages": ("a,b,y\n1%,1,2\n2%,2,3\n", r"row 2, column 1 .*'1%'"),
    "points or thousands": ("a;y\n1.234;1\n12.500;2\n", "'1.234'.*`decimal`"),
    "commas or thousands": ("a\ty\n1,234\t1\n12\t2\n", "row 2, .*'1,234'.*`decimal`"),
    "thousands beside commas": ("a;y\n1.234;1,5\n12;2\n", "row 2, .*'1.234'.*`decimal`"),
    "both marks": (GERMAN.replace("-2,5", "-2.5"), "row 3, column 2.*decimal mark"),
    "one name twice": (CLEAN.replace("age", "größe"), "2 columns named 'größe'"),
    "two responses": (CLEAN.replace("age", "y"), "columns 4 and 5"),
    "no response": (CLEAN.replace(",y", ",z"), "no column 'y'"),
    "column numbers": ("0,1,2\n4,5,6\n7,8,8\n", "`header`"),
    "header only": (CLEAN.partition("\n")[0], "no data below"),
    "nothing": ("\n \n", "is empty"),
}


@pytest.mark.parametrize(("text", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named(saved, text, message):
    with pytest.raises(ValueError, match=message):
        load(saved(text), "y")


def test_the_decimal_mark_settles_an_ambiguous_table(saved):
    path = saved("a;y\n1.234;1\n12.500;2\n")
    assert load(path, decimal=".").A.ravel().tolist() == [1.234, 12.5]
    assert load(path, decimal=",").A.ravel().tolist() == [1234, 12500]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(saved, encoding):
    path = saved(CLEAN, encoding=encoding)
    with pytest.raises(ValueError, match="`encoding`"):
        load(path)
    assert_is_clean(load(path, encoding=encoding))


def test_without_a_header_every_row_is_a_sample(saved):
    data = load(saved("Trial\n 1  2.5\t3\n4 5 6\n", "data.txt"), 1)
    assert (data.A.tolist(), data.y.tolist()) == ([[2.5, 3], [5, 6]], [1, 4])
    with pytest.raises(ValueError, match="row 1, column 2"):
        load(saved("1,NA,3\n4,5,6\n7,8,9\n"), 1)


@pytest.mark.parametrize("separator", " ,")
def test_the_header_of_savetxt_names_the_columns(tmp_path, separator):
    header = "A title of many more words\n" + separator.join("abcy")
    np.savetxt(tmp_path / "d.txt", np.column_stack([A, Y]), delimiter=separator, header=header)
    data = load(tmp_path / "d.txt")
    assert (data.feature_names, data.A.tolist()) == (["a", "b", "c"], A.tolist())


def test_a_long_table_is_checked_to_its_end(saved):
    text = "id,a,y\n" + "007,1.25,2.5\n" * 500_000 + "\nx,NA,1\n"
    table = read_table(saved(text))
    with pytest.raises(ValueError, match=r"row 500003, column 2 \(a\) holds 'NA'"):
        table.numbers([1, 2])
    assert table.text(0)[0] == "007"


def test_a_header_of_numbers_is_read_with_a_warning_until_it_is_confirmed(saved):
    path = saved("y,400,402\n1,2,3\n4,5,7\n")
    with pytest.warns(UserWarning, match="row 1 .* is read as the header"):
        assert load(path).feature_names == ["400", "402"]
    assert load(path, header=1).y.tolist() == [1, 4]


def test_an_unlabelled_row_of_sums_gives_a_warning(saved):
    with pytest.warns(UserWarning, match="row 5 is the sum"):
        load(saved("a,b,y\n1,2,3\n4,5,6\n1,1,2\n6,8,11\n"))


def test_columns_are_chosen_by_name_number_list_and_range(saved):
    path = saved(CLEAN)
    assert load(path, "Y,age").y.tolist() == np.column_stack([Y, A[:, 2]]).tolist()
    assert load(path, 5, features="GRÖSSE:3").feature_names == NAMES[:2]
    data = load(path, ignore="größe", weights="age", extra=["id"])
    assert (data.feature_names, data.weights.tolist()) == (["mean weight"], A[:, 2].tolist())
    assert data.extra["id"].tolist() == ["s1", "s2", "s3", "s4"]


def test_a_measurement_called_index_is_a_feature(saved):
    assert load(saved("index,a,y\n0.5,1,2\n1.5,3,4\n")).feature_names == ["index", "a"]


def test_text_keeps_its_leading_zeros(saved):
    assert read_table(saved("id,a\n007,1\n\n010,2\n")).text(0) == ["007", "010"]


def test_classes_may_be_words_in_any_case_but_not_missing(saved):
    text = "a,y\n1,Ill\n2,well\n3,ILL\n"
    assert load(saved(text), labels=True).y.tolist() == ["Ill", "well", "Ill"]
    with pytest.raises(ValueError, match="row 5, column 2"):
        load(saved(text + "4,NA\n"), labels=True)


def test_responses_in_another_file_are_matched_by_id(saved):
    ids = load(saved(CLEAN)).sample_ids
    text = "id,score\ns4,4\ns9,9\ns2,2\ns1,1\ns3,3\n"
    assert load_response(saved(text, "y.csv"), sample_ids=ids)[0].tolist() == [1, 2, 3, 4]
    with pytest.raises(ValueError, match="no row for the samples s2"):
        load_response(saved(text.replace("s2", "s7"), "y.csv"), sample_ids=ids)


def test_a_table_wider_than_a_cell_may_be_is_read(saved, rng):
    table = rng.standard_normal((3, 8000))
    frame = pandas.DataFrame(table).add_prefix("gene ")
    data = load(saved(frame.to_csv(index=False)), "gene 0")
    np.testing.assert_allclose(data.A, table[:, 1:], rtol=1e-12)


@pytest.mark.parametrize(
    "cell", [" TRUE ", "false", "1E5", "-1,5e-3", "1 234", "s1", "1_0", "e", "NA"]
)
def test_a_cell_is_a_number_if_either_decimal_mark_gives_it_a_value(cell):
    assert cells.is_number(cell) == any(np.isfinite(cells.number(cell, mark)) for mark in ".,")


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    shape=st.tuples(st.integers(1, 6), st.integers(2, 5)),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.lists(st.sampled_from([[], ["", ""], ["A title"], ['a "b", c']]), max_size=3),
    has_index=st.booleans(),
)
def test_any_dialect_gives_back_what_was_written(
    tmp_path_factory, shape, separator, decimal, ending, quoting, above, has_index
):
    table = np.random.default_rng(shape).normal(0, 100, shape).round(5)
    corner = [""] if has_index else []
    rows = [corner + [f"x{j}" for j in range(shape[1])]]
    for i, row in enumerate(table.tolist()):
        name = [i] if has_index else []
        rows.append(name + [f"{value:.5f}".replace(".", decimal) for value in row])
    path = tmp_path_factory.mktemp("dialect") / "data.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator=ending, quoting=quoting)
        writer.writerows(above + rows)
    np.testing.assert_allclose(load(path, ()).A, table, rtol=1e-15)


def test_one_row_under_a_title_keeps_its_header(tmp_path):
    (tmp_path / "data.csv").write_text("A title\n,x0,x1\n0,1.5,2.5\n")
    np.testing.assert_array_equal(load(tmp_path / "data.csv", ()).A, [[1.5, 2.5]])


def test_a_workbook_gives_its_one_table(workbook):
    shifted = [
        ["Study 7"],
        [],
        *(["", *row] for row in ROWS[:3]),
        [],
        *(["", *r] for r in ROWS[3:]),
    ]
    assert_is_clean(load(workbook(notes=[["Read me"], ["Version", 2]], data=shifted)))
    as_text = [[str(cell).replace(".", ",") for cell in row] for row in ROWS]
    assert_is_clean(load(workbook(data=as_text)))


def test_of_two_tables_in_a_workbook_one_must_be_named(workbook):
    path = workbook(old=ROWS[:3], new=ROWS)
    with pytest.raises(ValueError, match="old, new; set `sheet`"):
        load(path)
    assert_is_clean(load(path, sheet="New"))
    with pytest.raises(ValueError, match="no sheet 'newer'"):
        load(path, sheet="newer")


def test_errors_in_a_workbook_are_not_empty_cells(tmp_path):
    pytest.importorskip("python_calamine", reason="it needs Python 3.11")
    with xlsxwriter.Workbook(tmp_path / "data.xlsx") as book:
        sheet = book.add_worksheet()
        for i, row in enumerate(ROWS):
            sheet.write_row(i, 0, row)
        sheet.write_formula(5, 1, "=1/0", value="#DIV/0!")
    with pytest.raises(ValueError, match=r"row 6, column 2 .*#DIV/0!"):
        load(tmp_path / "data.xlsx")


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused(tmp_path, monkeypatch):
    pytest.importorskip("python_calamine", reason="it needs Python 3.11")
    monkeypatch.setattr("slep._core.limits.memory", lambda: 64e9)
    with xlsxwriter.Workbook(tmp_path / "data.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "y")
        sheet.write("XFD1048576", 1)
    with pytest.raises(ValueError, match=r"row 1,048,576 and column XFD, needs .* GB"):
        load(tmp_path / "data.xlsx")


@pytest.fixture
def book(tmp_path):
    """An open workbook with the clean table on its sheet data."""
    pytest.importorskip("python_calamine", reason="it needs Python 3.11")
    book = xlsxwriter.Workbook(tmp_path / "data.xlsx")
    sheet = book.add_worksheet("data")
    for i, row in enumerate(ROWS):
        sheet.write_row(i, 0, row)
    return book


def closed(book):
    book.close()
    return book.filename


@pytest.mark.parametrize("errors", [["#REF!"] * 4, ["#DIV/0!", "#NAME?", "#NUM!", "#N/A"]])
def test_a_column_of_failed_formulas_is_refused(book, saved, errors):
    sheet = book.worksheets()[0]
    sheet.write(0, 5, "ratio")
    for i, error in enumerate(errors, 1):
        sheet.write_formula(i, 5, "=1/0", value=error)
    exported = "".join(map("{},{}\n".format, CLEAN.splitlines(), ["ratio", *errors]))
    for path in closed(book), saved(exported):
        with pytest.raises(ValueError, match=rf"row 2, column 6 \(ratio\) holds '{errors[0]}'"):
            load(path)
        assert_is_clean(load(path, ignore="ratio"))


def test_a_failed_formula_is_no_class(saved):
    with pytest.raises(ValueError, match=r"row 4, column 2 .*#REF!"):
        load(saved("a,y\n1,ill\n2,well\n3,#REF!\n"), labels=True)


def test_a_format_in_the_far_corner_changes_nothing(book):
    book.worksheets()[0].write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert_is_clean(load(closed(book)))


def test_a_hidden_sheet_counts_only_if_it_is_named(book):
    old, stray = book.add_worksheet("old"), book.add_worksheet("stray")
    for i, row in enumerate(ROWS[:3]):
        old.write_row(i, 0, row)
    stray.write("A1", 1)
    stray.write("XFD1048576", 1)
    old.hide()
    stray.very_hidden()
    assert_is_clean(load(closed(book)))
    assert load(book.filename, sheet="old").y.tolist() == Y[:2]


@pytest.mark.parametrize(("hide", "message"), [(True, "never stored"), (False, "set `sheet`")])
def test_no_other_sheet_stands_in_for_formulas_without_values(book, hide, message):
    formulas = book.add_worksheet("derived")
    formulas.write_row(0, 0, ["a", "y"])
    for i, j in np.ndindex(4, 2):
        formulas.write_formula(i + 1, j, "=2*data!B2", value="")
    formulas.activate()
    if hide:
        book.worksheets()[0].hide()
    with pytest.raises(ValueError, match=message):
        load(closed(book))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le"])
def test_a_byte_order_mark_is_no_part_of_a_name_or_a_number(saved, encoding):
    marked = encoding.removesuffix("-sig")
    path = saved("\ufeff" + HABITS["numbers as IDs"], encoding=marked)
    assert_is_clean(load(path, encoding=encoding))
    path = saved("\ufeff1.5,2\n3,4\n", encoding=marked)
    assert load(path, (), encoding=encoding).A.tolist() == [[1.5, 2], [3, 4]]
