"""The copied code gives the window's numbers."""

import os
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from slep.files import read_variables, write_csv


def copied(user, language):
    user.click("Copy as code")
    user.click(language)
    user.click("Copy")
    if hasattr(user.dialog, "selectedFiles"):
        user.name_file(f"data of {len(user.window.session.runs)}.mat")
    user.click("Close")
    return QApplication.clipboard().text()


def assert_repeats(user, folder, monkeypatch, name):
    """In a shell and in Python, each in an empty folder."""
    expected, line = np.ravel(user.result.variables()[name]).tolist(), copied(user, "Command line")
    script, names = copied(user, "Python"), {}
    for place in ("shell", "python"):
        (folder / place).mkdir()
    shell = f'set -e; slep() {{ "$PYTHON" -m slep "$@"; }}\n{line} --out out.mat'
    environment = os.environ | {"PYTHON": sys.executable}
    subprocess.run(["sh", "-c", shell], cwd="shell", env=environment, check=True)
    assert read_variables("shell/out.mat")[name].ravel().tolist() == expected
    monkeypatch.chdir("python")
    exec(script, names)
    assert np.ravel(names["result"].variables()[name]).tolist() == expected


def test_awkward_names_and_paths_stay_text(user, csv, names, folder, monkeypatch):
    write_csv("my groups.csv", {"feature": names[4:], "group": list("aaaabbbb")})
    user.drop(csv, folder / "my groups.csv")
    user.fill(features=f'{names[0]},"{names[1]}",{names[2]},{names[3]},e:l', penalty="sparse-group")
    user.run(groups="my groups.csv", unpenalized=f"{names[2]},{names[3]}", intercept=True, folds=3)
    assert not user.result.job.intercept
    assert_repeats(user, folder, monkeypatch, "x")


def test_random_data_and_results_are_made_again(user, folder, monkeypatch):
    user.click("Random data")
    user.fill(truth="group", samples=40, features=20)
    user.click("OK")
    user.run(solver="glLeastR", folds=3)
    user.run("Prediction")
    user.run("One fit", solver="LeastR", response_file="Run 2", response="prediction", z="[2]")
    assert_repeats(user, folder, monkeypatch, "x")


def test_matlab_gives_the_same_numbers(user, mat, csv, names, octave, tmp_path):
    checks = []

    def check(expression, name, task=None, **texts):
        expected = np.ravel(user.run(task, **texts).variables()[name], "F")
        checks.append((copied(user, "MATLAB"), expression, expected))

    user.open(mat)
    check("x", "x", folds=4, seed=3, rule="one-se")
    check("x", "x", "One fit", response="dose", lam=9, ridge=2, penalty="group", groups=3)
    check("x", "x", "Leave-one-out", ridge="", n_lambdas=5, unpenalized="1, 2, 3")
    check("x", "x", "Path", choose="bic", penalty="mcp", gamma=4, unpenalized="", n_lambdas=20)
    check("x", "x", "Cross-validation", response="y, dose", lambdas="0.5 0.1", relative=True)
    check("accuracy", "accuracy", "Cross-validation", solver="LogisticR", response="y")
    check("x", "x", "One fit", z=0.1, opts_rFlag=1)
    assert ["made" in code for code, *_ in checks] == [False] * 4 + [True, False, False]
    user.open(csv)
    check("X", "X", "Path", solver="glLeastR", z="0.5 0.1", opts_ind="0:4:12")
    check("max_score", "max_score", "Stability selection", runs=10)
    check("x", "x", "Bolasso", z=0.05, threshold=0.5)
    check("rmse", "rmse", "Leave-one-out", solver="fusedLeastR", second="0.01 0.1")
    user.click("Random data")
    user.click("OK")
    user.click("Model in words")
    check("x", "x", "One fit", penalty="fused", lam="", fusion=2)
    steps = (
        f"clear; {code}\nout = {e}; save('-v7', '{i}.mat', 'out');"
        for i, (code, e, _) in enumerate(checks)
    )
    octave("\n".join(steps))
    for i, (code, _, expected) in enumerate(checks):
        found = read_variables(tmp_path / f"{i}.mat")["out"].ravel("F")
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-12), code


def test_the_dialog_says_why_matlab_has_no_call(user, mat):
    user.open(mat)
    user.run(folds=3, balanced=True)
    user.click("Copy as code")
    user.click("MATLAB")
    assert "no option that acts as “Balanced” does" in user.dialog.note.text()
    assert not user.dialog.copy.isEnabled()
