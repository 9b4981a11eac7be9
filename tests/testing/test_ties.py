"""A tie is settled as recorded, and nothing else is."""

from dataclasses import replace
from pathlib import Path

import bare_search
import numpy as np
import pytest
from bare_search import FORMS, drawn, save
from recorded import cases_of

import slep
from slep.testing import Outcome, assert_verified, read_cases, verify
from slep.testing.calls import Call
from slep.testing.ties import following

# Outputs of an unchanged SLEP 4.1 under Octave 7.3, on seeded random numbers.
TIES = read_cases(Path(__file__).with_name("ties.mat"))


@pytest.fixture
def read(tmp_path):
    return lambda *cases: read_cases(save(tmp_path / "calls.mat", cases))


def changed(values, position, factor):
    return [value * factor if i == position else value for i, value in enumerate(values)]


@pytest.mark.parametrize("case", TIES, ids=str)
def test_the_calls_of_a_real_slep_verify(case):
    verdict = assert_verified(case)
    assert verdict.outcome is (Outcome.SAME if case.note == "agrees" else Outcome.SAME_AFTER_TIES)
    assert verdict.ties[:1] == (() if case.note == "agrees" else (1,))


@pytest.mark.parametrize("factor", [0.999, 1.001])
@pytest.mark.parametrize("tol", [None, np.empty(0)], ids=["recorded", "usual"])
@pytest.mark.parametrize("case", TIES, ids=str)
def test_a_change_of_a_thousandth_in_x_or_z_is_caught(case, tol, factor):
    case = case if tol is None else replace(case, tol=tol)
    in_x = verify(replace(case, out=changed(case.out, 0, factor)))
    assert (in_x.outcome, in_x.iteration, in_x.cause) == (Outcome.DIFFERENT, None, None)
    in_z = verify(replace(case, args=changed(case.args, 2, factor)))
    assert (in_z.outcome, in_z.iteration, in_z.cause) == (Outcome.DIFFERENT, 1, None)


def test_a_change_of_a_thousandth_in_a_tiny_x_is_caught(read):
    A, y, z, opts = drawn("LeastR", 0)["args"][0]
    (case,) = read(bare_search.recorded("LeastR", 1e7 * A, y, z, opts))
    assert_verified(case)
    assert not verify(replace(case, out=changed(case.out, 0, 1.001))).passed


@pytest.mark.parametrize("form", FORMS)
def test_another_implementation_verifies_whatever_its_rounding(form, read):
    cases = [
        drawn(form, seed, columns, init=2, maxIter=40)
        for seed in range(6)
        for columns in ("unit", "orthonormal")
    ]
    for case in read(*cases):
        assert_verified(case)


@pytest.mark.parametrize("form", [form for form in FORMS if "Logistic" not in form])
def test_a_tie_that_was_rejected_verifies_in_every_scheme(form, read):
    """On orthonormal columns Q = R. Their length decides, by less than SLEP's error."""
    A, y, z, opts = drawn(form, 0, "orthonormal", init=2, maxIter=20)["args"][0]
    if "mFlag" in opts:  # t moves as well, by as much as x if z = 0
        A, z = A * np.sqrt(2), 0.0
    (case,) = read(bare_search.recorded(form.split()[0], A * (1 + 1e-13), y, z, opts))
    verdict = verify(replace(case, args=changed(case.args, 0, 1 - 2e-13)))
    assert (verdict.outcome, verdict.ties[0]) == (Outcome.SAME_AFTER_TIES, 1)


@pytest.mark.parametrize("form", ["LogisticR", "LogisticC", "nnLogisticR", "LeastR adaptive"])
def test_a_run_is_followed_while_rounding_steers_it(form, read):
    cases = read(*(drawn(form, seed, "normal", tFlag=5, maxIter=600) for seed in range(6)))
    outcomes = [verify(case).outcome for case in cases]
    assert outcomes.count(Outcome.DIFFERENT) <= 1
    assert "Least" in form or Outcome.SAME_AFTER_TIES in outcomes


@pytest.mark.parametrize("iteration", [2, 3, 7])
@pytest.mark.parametrize(
    "form", ["LeastR", "LeastR adaptive", "nnLeastR", "LeastC", "glLeastR inexact", "LogisticR"]
)
def test_a_rejection_that_is_no_tie_stays_different(form, iteration, read):
    arguments = drawn(form, 1, "normal", init=2, tFlag=5, maxIter=12)["args"][0]
    name = form.split()[0]
    honest, forged = read(
        bare_search.recorded(name, *arguments),
        bare_search.recorded(name, *arguments, is_forged=lambda k: k == iteration),
    )
    assert_verified(honest)
    verdict = verify(forged)
    assert (verdict.outcome, verdict.iteration) == (Outcome.DIFFERENT, iteration)
    assert verdict.objectives[1] == Call(forged).recorded("funVal")[-1]


@pytest.mark.parametrize(("form", "is_tie"), [("LeastR", False), ("LeastC", True)])
def test_a_near_tie_counts_only_where_sleps_step_is_inexact(form, is_tie, read):
    A, y, z, opts = drawn(form, 0, "orthonormal", init=2)["args"][0]
    shorter = A * (1 - 1e-7)  # so that L = 1 passes by 2e-7
    forged = bare_search.recorded(form, shorter, y, z, opts, is_forged=lambda k: k == 1)
    assert verify(*read(forged)).passed is is_tie


@pytest.mark.parametrize("L", [0, -1, np.nan, np.inf, 1e300, 1e-300])
@pytest.mark.parametrize("form", ["LeastR", "LeastR adaptive", "LogisticR"])
def test_a_senseless_valuel_is_different_and_ends(form, L, read):
    (case,) = read(drawn(form, 0, "orthonormal", init=2, tFlag=5, maxIter=300))
    out = [*case.out[:-1], np.full_like(case.out[-1], L)]
    assert verify(replace(case, out=out)).iteration == 1


def test_a_path_needs_its_inner_calls_and_names_the_one_that_differs(read):
    cases = read(*(drawn("pathSolutionLeast", seed, "orthonormal") for seed in range(6)))
    case = next(case for case in cases if verify(case).ties)
    assert verify(replace(case, inner=())).cause.title.startswith("A tie")
    inner = list(case.inner)
    inner[3] = replace(inner[3], out=changed(inner[3].out, 1, 1.01))
    verdict = verify(replace(case, out=changed(case.out, 0, 1.001), inner=tuple(inner)))
    assert (verdict.inner_call, verdict.iteration) == (4, 1)
    assert "in solver call 4 of the path" in str(verdict)


@pytest.mark.parametrize(
    "file",
    [
        "mtLogisticR",
        "mcLeastC",
        "tree_mtLeastR",
        "overlapping_LogisticR",
        "orderLeast",
        "tesla",
        "fusedLeastR",
        "accel_grad_mc",
        "accel_grad_mtl",
        "pathSolutionLogistic",
    ],
)
def test_a_referee_that_has_no_tie_to_settle_changes_nothing(file, tmp_path):
    for case in (case for case in cases_of(file) if case.kind != "error"):
        with following(Call(case)) as runs:
            result = getattr(slep, case.fn)(*case.arguments(tmp_path))
        assert runs or "lambdaMax" in Call(case).opts
        assert list(Call(case).faults(result)) == []


def test_ordinary_calls_accept_their_ties_after_a_replay(tmp_path):
    case = TIES[6]
    assert assert_verified(case).ties
    assert 2 * slep.LeastR(*case.arguments(tmp_path)).ValueL[0] == pytest.approx(case.out[2][0, 0])
