"""The compiled runs of a plain lasso select what `slep.path` selects."""

import pickle
from functools import partial

import numpy as np
import pytest

import slep
from slep._ext.certified.subsampled_lasso import SubsampledLasso
from slep.penalties import L1
from slep.selection import small_lasso, stability

SHARES = np.geomspace(1, 0.03, 9)


def problem(rng, m, n):
    A = rng.standard_normal((m, n)) + 0.7 * rng.standard_normal((m, 1))
    A = A * rng.uniform(0.3, 3, n) + rng.uniform(-5, 5, n)
    return A, A[:, :5] @ rng.standard_normal(min(n, 5)) + rng.standard_normal(m) + 3


@pytest.fixture
def general_runs(monkeypatch):
    """Check a selection against `path`, and count the runs that it left to that."""
    calls, general = [], stability._supports
    monkeypatch.setattr(stability, "_supports", lambda *run: calls.append(1) or general(*run))

    def compare(A, y, lambdas=SHARES, **options):
        options = {"relative": True, "n_runs": 12, "random_state": 0, "n_jobs": 1} | options
        select = partial(slep.stability_selection, A, y, L1(), lambdas, **options)
        found, count = select(), len(calls)
        expected = select(max_iter=100_000)
        assert len(calls) == count + 12
        np.testing.assert_array_equal(found.frequencies, expected.frequencies)
        assert found.q == expected.q
        return count

    return compare


@pytest.mark.parametrize("shape", [(40, 1), (31, 24), (90, 25), (50, 301), (600, 70)])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("intercept", [False, True])
def test_the_supports_are_those_of_path(intercept, standardize, shape, general_runs, rng):
    options = {"intercept": intercept, "standardize": standardize, "tol": 1e-8}
    assert general_runs(*problem(rng, *shape), **options) <= 3


@pytest.mark.parametrize(
    "options",
    [
        {"max_features": 4},
        {"groups": np.arange(80) ** 2 % 23},
        {"relative": False, "lambdas": [3, 1e6, 20, 20, 8]},
        {"lambdas": [0.02]},
    ],
    ids=lambda options: next(iter(options)),
)
def test_the_other_settings_hold(options, general_runs, rng):
    assert general_runs(*problem(rng, 80, 60), **options) == 0


@pytest.mark.parametrize("excess", [-1e-7, 1e-7])
def test_a_gradient_that_single_precision_cannot_tell_from_lam_is_judged_rightly(excess, rng):
    basis = np.linalg.qr(rng.standard_normal((40, 21)))[0]
    A = np.vstack([basis[:, :20], rng.standard_normal((40, 20))])
    correlations = np.r_[5, np.full(6, 1 + excess), np.zeros(13)]
    y = np.r_[basis @ np.r_[correlations, 3], np.zeros(40)]
    strips = [small_lasso._in_strips(A, kind) for kind in (np.float64, np.float32)]
    lambdas = np.array([1.000002, 1.000001, 1])
    lasso = SubsampledLasso(*strips, 20, y, lambdas, False, False, False, 1e-9, 20, 20)
    offsets, features = lasso.path(np.arange(40))
    assert sorted(features[offsets[-2] :]) == list(range(7 if excess > 0 else 1))


def test_columns_that_are_constant_in_a_half_stay_out(general_runs, rng):
    A, y = problem(rng, 80, 60)
    A[:, 7:10] = 0, 0.1, 1e9 / 3
    A[3, 7] = 1
    assert general_runs(A, y) == 0


@pytest.mark.parametrize("doubt", ["twins", "far column", "far y", "constant y", "tiny", "lam 0"])
def test_a_run_in_doubt_is_left_to_path(doubt, general_runs, rng):
    A, y = problem(rng, 80, 20)
    A *= 1e-160 if doubt == "tiny" else 1
    A[:, 9] += 1e9 * (doubt == "far column")
    y = y * (doubt != "constant y") + 1e9 * (doubt == "far y")
    if doubt == "twins":
        A = np.hstack([A, A])
    if doubt == "lam 0":
        A = np.hstack([A, rng.standard_normal((80, 40))])
    assert general_runs(A, y, [0.5, 0] if doubt == "lam 0" else SHARES) == 12


def test_a_support_that_outgrows_its_tables_is_left_to_path(general_runs, rng, monkeypatch):
    monkeypatch.setattr(small_lasso, "MOST_SLOTS", 11)
    assert general_runs(*problem(rng, 80, 60), SHARES / 10) == 12


def test_gaps_are_still_imputed_in_each_run(general_runs, rng):
    A, y = problem(rng, 80, 20)
    A[rng.random(A.shape) < 0.1] = np.nan
    assert general_runs(A, y, on_missing="impute") == 12


def test_a_used_job_can_be_sent_to_another_process(rng, monkeypatch):
    jobs, make = [], stability._supports_of
    monkeypatch.setattr(stability, "_supports_of", lambda *a: jobs.append(make(*a)) or jobs[0])
    slep.stability_selection(*problem(rng, 80, 60), L1(), SHARES, relative=True, n_runs=4)
    here, there = jobs[0](np.arange(40)), pickle.loads(pickle.dumps(jobs[0]))(np.arange(40))
    assert len(here.entries) > 0
    assert all(map(np.array_equal, here, there))
