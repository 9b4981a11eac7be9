"""A difference is put down to the entry of docs/differences.md that explains it."""

import re
from dataclasses import replace
from pathlib import Path

import bare_search
import numpy as np
import pytest
import scipy.sparse
from bare_search import drawn, save
from recorded import all_cases

import slep
from slep.testing import Case, read_cases, verify
from slep.testing.calls import Call, described
from slep.testing.causes import DIFFERENCES, PAGE, REFUSALS

rng = np.random.default_rng(0)
A = rng.standard_normal((30, 12))
y = A[:, 0] - A[:, 5] + 0.1 * rng.standard_normal(30)
labels = np.sign(y)
BLOCKS, TASKS = np.arange(0.0, 13, 3), np.array([0.0, 15, 30])
TREE = np.array([[1.0, 6, 1], [7, 12, 1], [1, 12, 1]]).T
OVERLAPPING = {"G": np.r_[1.0:8, 5:13], "ind": np.array([[1.0, 7, 1], [8, 15, 1]]).T}


def test_every_cause_is_a_row_of_the_page():
    page = (Path(__file__).parents[2] / "docs" / "differences.md").read_text("utf-8")
    assert page.startswith(f"# {PAGE}\n")
    rows = {
        (section.partition("\n")[0], cell.replace("**", ""))
        for section in page.split("\n## ")
        for cell in re.findall(r"^\| (.*?) \|", section, re.M)
    }
    assert {*DIFFERENCES, *REFUSALS} - rows == set()


def off(fn, *args):
    """A recording whose outputs are all slightly off."""

    def moved(value):
        if hasattr(value, "keys"):
            return {name: moved(field) for name, field in dict(value).items()}
        return np.atleast_2d(value) * 1.01 + 1e-9

    out = Call(Case("", "", fn, [])).named(described(fn).run(*args)).values()
    return Case("calls", fn, fn, list(args), out=list(map(moved, out)))


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("`sgLeastR` with `init` = 0", ("sgLeastR", A, y, [1, 1], {"ind": TREE})),
        ("solvers with `init` = 0", ("tree_LeastR", A, y, 1, {"ind": TREE, "init": 1})),
        ("solvers with `init` = 0", ("tree_mcLeastR", A, A, 1, {"ind": TREE})),
        (None, ("tree_LeastR", A, y, 1, {"ind": TREE, "init": 2})),
        (None, ("sgLeastR", A, y, [1, 1], {"ind": TREE, "init": 1, "x0": A[0]})),
        ("A parent", ("tree_LeastR", A, y, 1, {"ind": TREE[:, ::-1], "init": 2})),
        ("A parent", ("general_altra", A[0], 12, np.r_[12.0:0:-1], TREE[:, ::-1], 3)),
        (None, ("altra", A[0], 12, TREE, 3)),
        ("Labels 0 and 1", ("LogisticR", A, y > 0, 0.1)),
        (None, ("LogisticR", A, labels, 0.1)),
        ("Single", ("LeastR", A.astype(np.float32), y, 1)),
        ("integers", ("glLeastR", A, y, 1, {"ind": BLOCKS.astype(np.int32)})),
        ("An empty field", ("LeastR", A, y, 1, {"maxIter": np.empty((0, 0))})),
        (None, ("LeastR", A, y, 1, {"title": np.empty((0, 0))})),
        ("Sparse A", ("LeastC", scipy.sparse.csc_array(A), y, 1, {"nFlag": 1, "lFlag": 1})),
        ("no positive correlation", ("nnLeastR", np.abs(A), -np.abs(y), 0.5, {"rFlag": 1})),
        (
            "`mtLogisticC`",
            ("pathSolutionLogistic", A, labels, [1], {"fName": "mtLogisticC", "ind": TASKS}),
        ),
        ("q ≠ 2", ("glLeastR", A, y, 1, {"ind": BLOCKS, "q": 3, "mFlag": 1})),
        (
            "`gWeight`",
            ("glLogisticR", A, labels, 0.1, {"ind": BLOCKS, "mFlag": 1, "gWeight": y[:4] ** 2}),
        ),
        ("q other than", ("glLeastR", A, y, 1, {"ind": BLOCKS, "q": 3})),
        ("q = ∞ on raw", ("glLeastR", 500 * A, y, 0.1, {"ind": BLOCKS, "q": 1e6, "rFlag": 1})),
        (None, ("glLeastR", A, y, 0.1, {"ind": BLOCKS, "q": 1e6, "rFlag": 1})),
        ("a small z", ("mcLeastC", 500 * A, A[:, :2], 0.004)),
        (None, ("LeastC", A, y, 2)),
        ("fused solvers", ("fusedLeastR", 200 * A, y, 0.2, {"rFlag": 1, "fusedPenalty": 0.1})),
        ("overlapping solvers", ("overlapping_LeastR", A, y, [1, 1], OVERLAPPING)),
        ("`tesla`, always", ("tesla", A, labels, 0.1, 0.1, {"ind": TASKS, "rFlag": 1})),
        ("`lambdaMax`", ("tree_LogisticR", A, labels, 1, {"ind": TREE, "lambdaMax": -1})),
        ("`eplb` on entries", ("eplb", 1e-8 * y, 30, 1e-8, 0)),
        ("`flsa`", ("flsa", y, 0, 0.1, 0.1, 30, 100, 1e-8, 1, 5)),
        ("mixed units", ("mat_primal", A * np.logspace(0, 4, 12), A[:, :2], 1, {"tol": 0.1})),
        (None, ("mat_primal", A, A[:, :2], 1)),
        ("Strong correlation", ("sparseInverseCovariance", A.T @ A, 1)),
        ("`opts`", ("sparseInverseCovariance", A.T @ A, 1, {"maxIter": 1})),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else str(value),
)
def test_a_difference_gets_the_entry_that_its_arguments_trigger(words, call):
    verdict = verify(off(*call))
    assert not verdict.passed
    assert words in verdict.cause.title if words else verdict.cause is None
    assert (words or "no entry") in str(verdict)


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("Complex", ("LeastR", A + 1j, y, 1)),
        ("NaN", ("LeastR", A * np.nan, y, 1)),
        ("other labels", ("LogisticR", A, labels + 2, 1)),
        ("Boundaries", ("glLeastR", A, y, 1, {"ind": BLOCKS[1:]})),
        ("without nesting", ("altra", A[0], 12, np.array([[1, 7, 1], [5, 12, 1]]).T, 2)),
        (None, ("LeastR", A, y[1:], 1)),
        (None, ("LeastR", A, y, 1, {}, 5)),
    ],
)
def test_a_call_that_slep_rejects_is_different(words, call):
    verdict = verify(Case("calls", "1", call[0], list(call[1:]), out=[y]))
    assert not verdict.passed
    assert verdict.faults[0].startswith("slep rejects the call: ")
    assert words in verdict.cause.title if words else verdict.cause is None


@pytest.mark.parametrize(
    ("form", "words"), [("LeastC", "a small z"), ("fusedLeastR", "fused solvers")]
)
def test_an_inexact_step_is_named_unless_the_iterates_agree(form, words, tmp_path):
    arguments = 300 * A, y, 0.003, {"rFlag": 1, "fusedPenalty": 0.1, "tFlag": 5, "maxIter": 9}
    cases = [bare_search.recorded(form, *arguments, error) for error in (0, 1e-4)]
    exact, inexact = read_cases(save(tmp_path / "calls.mat", cases))
    assert verify(exact).passed
    assert words in verify(inexact).cause.title
    assert verify(replace(exact, out=[exact.out[0] * 1.001, *exact.out[1:]])).cause is None


@pytest.mark.parametrize(
    ("form", "words"),
    [("LogisticR adaptive", "A long run"), ("fusedLeastR adaptive", "after convergence")],
)
def test_a_run_that_rounding_leads_astray_is_named(form, words, tmp_path):
    cases = [drawn(form, seed, tFlag=5, maxIter=300) for seed in range(6)]
    verdicts = map(verify, read_cases(save(tmp_path / "calls.mat", cases)))
    assert any(words in verdict.cause.title for verdict in verdicts if verdict.cause)


def test_the_lower_objective_is_told():
    case = off("LeastR", A, y, 1)
    ours = slep.LeastR(A, y, 1).funVal[-1]
    assert verify(case).objectives == pytest.approx((ours, 1.01 * ours))
    assert "slep's is lower" in str(verify(case))
    assert "recorded one is lower" in str(verify(replace(case, out=[v / 2 for v in case.out])))


def test_any_function_gets_a_verdict_on_outputs_that_are_not_finite():
    def spoilt(value):
        if isinstance(value, dict):
            return {name: spoilt(field) for name, field in value.items()}
        return np.full(np.shape(value), np.nan)

    cases = {case.fn: case for case in all_cases()[::-1] if case.kind != "error"}
    for case in cases.values():
        verdict = verify(replace(case, out=list(map(spoilt, case.out)), tol=np.empty(0)))
        assert "MATLAB's is nan" in str(verdict)
        assert not verdict.passed
