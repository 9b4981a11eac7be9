"""Each task runs by clicks, and its result can be seen and taken away."""

import threading
from pathlib import Path

import numpy as np
import pandas
import pytest
from desk import LEFT, NO_KEYS, cells, lines
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

import slep
from slep import jobs
from slep.files import read_variables


def place_of(view, x, y):
    """The pixel of a point of the figure."""
    view.canvas.draw()
    left, up = view.ax.transData.transform((x, y))
    return QPoint(round(left), round(view.canvas.height() - up))


def name_under(view, x, y):
    QTest.mouseMove(view.canvas, place_of(view, x, y))
    return QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText()


def test_open_a_mat_file_cross_validate_logisticr_and_read_its_accuracy(user, mat, problem):
    user.open(mat)
    user.click("SLEP's solver")
    user.click("Run")
    A, y, z = problem[0], np.sign(problem[1]), np.geomspace(1, 0.001, 20)
    accuracy = slep.kFoldCV(10, A, y, z, None, {"rFlag": 1}, "LogisticR", random_state=0).max()
    assert user.window.result.headline.text().startswith(f"Held-out accuracy {accuracy:.5g} ")
    assert lines(user.window.runs.tree)[0][2] == f"{accuracy:.4g}\naccuracy"
    assert user.clicks == 4


def test_a_raw_csv_becomes_a_report_in_five_clicks(user, problem, rng):
    A, y = problem
    frame = pandas.DataFrame({"patient": [f"p{i}" for i in range(50)], "age": A[:, 0]})
    frame = frame.assign(site=rng.choice(["east", "west"], 50), dose=A[:, 3])
    frame.loc[3, "age"] = np.nan
    frame.assign(relapse=np.where(y > 0, "yes", "no")).to_csv("trial.csv", index=False)
    user.open("trial.csv")
    assert user.field("on_missing").editor.currentText() == "impute"
    for button in ("Run", "Report", "Save"):
        user.click(button)
    assert user.clicks == 5
    page = Path("run_1.html").read_text("utf-8")
    assert "Cross-validation on trial.csv" in page
    assert "<td>dose</td>" in page
    assert "--on-missing impute" in page


@pytest.mark.parametrize(
    ("task", "texts", "tabs"),
    [
        ("One fit", {}, ["Sparsity"]),
        ("Path", {"choose": "ebic"}, ["BIC", "Path"]),
        ("Leave-one-out", {"n_lambdas": 10}, ["Held-out score", "Path"]),
        ("Stability selection", {"runs": 20}, ["Stability"]),
        ("One fit", {"solver": "LeastR", "z": 5}, ["Sparsity", "Convergence"]),
        ("Path", {"solver": "LeastR"}, ["Path", "Sparsity"]),
        ("Stability selection", {"solver": "LeastR", "runs": 20}, ["Stability"]),
        ("Bolasso", {"z": 5, "runs": 20}, ["Sparsity"]),
    ],
)
def test_each_task_finds_the_true_features_and_draws_them(user, csv, names, task, texts, tabs):
    user.open(csv)
    user.run(task, **texts)
    view = user.window.result
    assert set(cells(view.table, 0)[:2]) == {names[0], names[3]}
    for tab in tabs:
        user.click(tab)
        view.figure.canvas.draw()
        assert view.figure.isVisible()
    user.click("Summary")
    assert view.summary.isVisible()


def test_dragging_lambda_updates_the_sorted_table(user, csv, names):
    user.open(csv)
    fits, view = user.run("Path", min_ratio=1e-4).value, user.window.result
    header = view.table.horizontalHeader()
    user.click_at(header.viewport(), QPoint(header.sectionViewportPosition(1) + 20, 8))
    is_rising = header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder

    def assert_shows(i):
        expected = sorted(fits[i].coef[fits[i].support], reverse=not is_rising)
        assert list(map(float, cells(view.table, 1))) == pytest.approx(expected, rel=1e-4)

    assert_shows(99)
    slider = view.slider
    QTest.mousePress(slider, LEFT, NO_KEYS, QPoint(slider.width() - 6, slider.height() // 2))
    QTest.mouseMove(slider, QPoint(slider.width() // 5, slider.height() // 2))
    QTest.mouseRelease(slider, LEFT)
    assert 0 < slider.value() < 30
    assert_shows(slider.value())
    user.click_at(view.figure.canvas, place_of(view.figure, fits.lambdas[50], 1))
    assert_shows(50)


def test_a_figure_names_the_feature_under_the_pointer_and_zooms(user, csv, names):
    user.open(csv)
    fits, figure = user.run("Path", standardize="no").value, user.window.result.figure
    lam, x = fits.lambdas[80], fits[80].coef
    assert [name_under(figure, lam, x[j]) for j in (0, 3)] == [names[0], names[3]]
    whole = figure.ax.get_ylim()
    user.click("Zoom")
    QTest.mousePress(figure.canvas, LEFT, NO_KEYS, place_of(figure, fits.lambdas[20], 1))
    QTest.mouseRelease(figure.canvas, LEFT, NO_KEYS, place_of(figure, lam, -1))
    assert figure.ax.get_ylim() == pytest.approx((-1, 1), abs=0.1)
    user.click("Home")
    assert figure.ax.get_ylim() == whole
    user.run("One fit")
    assert name_under(figure, 3, 0) == names[3]


def test_an_association_study_has_a_manhattan_plot(user, cohort):
    user.drop(*cohort)
    found = user.run("Association study", model="lasso", markers=3).value
    user.click("Manhattan")
    assert cells(user.window.result.table, 0)[0] == "rs7"
    assert name_under(user.window.result.figure, 7000, found.score[0]) == "rs7"


def test_earlier_runs_stay_and_their_models_predict_another_table(user, csv, problem, names):
    user.open(csv)
    first, second = user.run(folds=3), user.run(solver="LeastR", opts_nFlag=1)
    scores = [line[2] for line in lines(user.window.runs.tree)]
    assert scores == [f"{first.held_out[1]:.4g}\nmse", f"{second.held_out[1]:.4g}\nrmse"]
    new = pandas.DataFrame(problem[0][:5], columns=names)
    new.iloc[:, ::-1].to_csv("new.csv", index=False)
    user.open("new.csv")
    user.select(user.window.runs.tree, "1 ")
    assert user.result is first
    assert user.run("Prediction").value == pytest.approx(first.model.predict(new))


def test_each_export_holds_the_result(user, csv, names):
    user.open(csv)
    fit = user.run(folds=3).model
    user.click("Path")
    for entry, name in (
        ("Results as .mat", "r"),
        ("Table as .csv", "r"),
        ("Model", "r"),
        ("Figure", "r.svg"),
    ):
        user.export(entry, name)
    assert read_variables("r.mat")["x"].ravel().tolist() == fit.coef.tolist()
    assert slep.load("r.json").coef.tolist() == fit.coef.tolist()
    assert pandas.read_csv("r.csv")["feature"][4] == "'" + names[3]
    assert "$\\frac{$ &amp;c" in Path("r.svg").read_text("utf-8")


def test_an_error_a_warning_and_a_failed_export_lose_nothing(user, csv, monkeypatch):
    user.open(csv)
    result = user.run(folds=3, min_ratio=0.5)
    assert "a better model may lie below" in user.window.result.warnings.text.text()
    user.fill(weights="e")
    user.click("Run")
    assert user.message.startswith("Error: ")
    assert user.result is result
    assert user.window.setup.draft.job.weights == "e"

    def fail(path, variables):
        Path(path).write_text("half")
        raise OSError("the disk is full")

    monkeypatch.setattr("slep.files.write_mat", fail)
    Path("old.mat").write_text("precious")
    user.menu("Results as .mat")
    user.dialog.setOption(user.dialog.Option.DontConfirmOverwrite)
    user.name_file("old.mat")
    assert user.message == "Error: the disk is full"
    assert Path("old.mat").read_text() == "precious"
    assert not user.window.session.runs[0].is_saved


def test_a_long_run_shows_progress_and_can_be_cancelled(user, csv):
    user.open(csv)
    user.fill("Stability selection", runs=10**7)
    user.click("Run", waits=False)
    user.until(lambda: "of 10,000,000 fits" in user.window.fits.text.text())
    assert not user.window.setup.button.isEnabled()
    user.click("Cancel")
    user.until(lambda: not any(t.name.startswith("slep ") for t in threading.enumerate()))
    assert (user.window.session.runs, user.message) == ([], "")
    assert isinstance(user.run(runs=10).job, jobs.StabilityJob)


def test_closing_asks_until_the_results_are_saved(user, csv):
    user.open(csv)
    user.run("One fit")
    user.press("Ctrl+Q")
    assert "1 run" in user.dialog.text()
    user.click("Cancel")
    user.export("Model", "model.json")
    assert user.window.isVisible()
    user.press("Ctrl+Q")
    assert not user.window.isVisible()
    assert not Path(user.window.session.folder.name).exists()
