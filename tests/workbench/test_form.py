"""Forms come from the declarations, and mark what is wrong before the run."""

from dataclasses import dataclass, field

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import slep
from slep import losses
from slep._core.names import SOLVERS
from slep.files import write_mat
from slep.workbench.setup_panel import TASKS


def shown(user):
    return {name for name, own in user.window.setup.form.fields.items() if own.isVisible()}


def test_the_usual_settings_are_in_view_and_follow_the_choices(user, csv):
    user.open(csv)
    assert shown(user) == {
        "data",
        "response",
        "features",
        "loss",
        "penalty",
        "unpenalized",
        "folds",
    }
    user.fill(penalty="sparse-group", loss="huber")
    assert {"groups", "l1_ratio", "delta"} <= shown(user)
    assert user.field("penalty").hint.text() == "chooses groups, and features within them"
    assert user.field("loss").hint.text() == losses.Huber.summary
    user.click("More settings")
    assert {"seed", "tol", "weights"} <= shown(user)


def test_a_new_loss_and_a_new_option_appear(user, csv, monkeypatch):
    monkeypatch.setitem(losses.base._by_name, "gentle", None)  # so that it is taken out again

    @dataclass(frozen=True)
    class Gentle(losses.Huber):
        name, summary = "gentle", "for a test"
        slack: float = field(default=2.0, metadata={"help": "how gentle"})

    monkeypatch.setitem(slep.LeastR.recipe.fields, "haste", "(3): how fast.")
    user.open(csv)
    user.fill("One fit", loss="gentle", slack=5)
    assert user.field("loss").hint.text() == "for a test"
    assert user.field("slack").hint.text().startswith("how gentle")
    assert user.window.setup.draft.job.parameters == {"slack": 5}
    user.fill(solver="LeastR")
    haste = user.field("opts.haste")
    assert (haste.editor.placeholderText(), haste.hint.text()) == ("3", "how fast.")


def test_every_solver_and_task_has_a_form_with_help(user, mat):
    user.open(mat)
    user.fill("One fit", solver="LeastR")
    for solver in SOLVERS:
        user.choose(user.field("solver").editor, solver)
        settings = user.window.setup.draft.settings
        assert any(setting.name.startswith("opts.") for setting in settings)
        assert all(setting.help for setting in settings)
    for task in TASKS:
        user.fill(task)
        assert shown(user)
    user.fill("One fit", solver="pathSolutionLeast", opts_fName="glLeastR")
    assert set(user.faults) == {"z", "opts.ind"}


@pytest.mark.parametrize(
    ("texts", "name", "words"),
    [
        ({"folds": "1"}, "folds", "at least 2"),
        ({"folds": "500"}, "folds", "has 50 rows"),
        ({"folds": "many"}, "folds", "a whole number"),
        ({"tol": "0,5"}, "tol", "with a point"),
        ({"response": "absent"}, "response", "has no column 'absent'"),
        ({"response": ""}, "response", "is needed"),
        ({"penalty": "group"}, "groups", "is needed"),
        ({"loss": "poisson", "offset": "e", "exposure": "f"}, "offset", "give one"),
        ({"solver": "LeastR", "opts_tol": "small"}, "opts.tol", "in numbers"),
        ({"solver": "LeastR", "opts_rFlag": "0"}, "z", "is needed"),
    ],
)
def test_a_bad_setting_is_marked_and_nothing_runs(user, csv, texts, name, words):
    user.open(csv)
    user.fill(**texts)
    assert list(user.faults) == [name]
    assert words in user.faults[name]
    user.click("Run", waits=False)
    assert not user.window.fits.is_busy
    assert user.window.focusWidget() is user.field(name).editor


def test_several_names_are_picked_from_a_filtered_list(user, csv, names):
    user.open(csv)
    user.click_at(user.field("unpenalized").stops[1])
    picker = user.dialog
    for text in ("a, ", "GRÖ"):
        user.write(picker.search, text)
        user.click_at(
            picker.list.viewport(), picker.list.visualRect(picker.list.model().index(0, 0)).center()
        )
    user.click("OK")
    assert user.window.setup.draft.job.unpenalized == (names[1], names[0])


def test_each_file_keeps_its_own_choices(user, csv, mat):
    user.open(csv)
    user.fill(response="e", loss="huber", folds=3)
    user.open(mat)
    job = user.window.setup.draft.job
    assert (job.response, job.loss) == (("y",), None)
    user.fill(data=csv.name)
    job = user.window.setup.draft.job
    assert (job.response, job.loss, job.folds) == (("e",), "huber", 3)


def test_the_keyboard_alone_leads_from_the_demo_to_a_result(user):
    user.press("Ctrl+D")
    user.press("Ctrl+3")
    reached = []
    while (focus := QApplication.focusWidget()) is not user.window.setup.button:
        reached.append(focus.accessibleName())
        if reached[-1] == "Folds":
            QTest.keyClicks(focus, "3")
        QTest.keyClick(focus, Qt.Key.Key_Tab)
        assert len(reached) < 20
    order = ["Task", "Data", "Response", "Features", "Loss", "Penalty", "Unpenalised", "Folds"]
    assert [name for name in reached if name in order] == order
    user.press("Ctrl+R")
    assert user.result.facts["held-out log_loss"].endswith("over 3 folds")
    user.press("Ctrl+4")
    user.press("Right")
    assert user.window.result.drawing.name == "path"


def test_y_is_suggested_before_capital_y_as_on_the_command_line(user, folder, problem):
    A, y = problem
    write_mat(path := folder / "both.mat", {"A": A, "y": y, "Y": A[:, :2]})
    user.open(path)
    assert user.run("One fit").facts["response"] == "y"
