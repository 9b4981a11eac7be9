"""What holds for each of the penalties with less bias, in every routine."""

import pickle

import numpy as np
import pytest
from biased import LOSSES, problem, response, table
from scipy.sparse.linalg import aslinearoperator

import slep
from slep.estimators import SparseRegressorCV
from slep.penalties import L1, MCP, SCAD, AdaptiveL1, Fused, Group, Relaxed, TraceNorm

EACH = pytest.mark.parametrize(
    "penalty", [AdaptiveL1(), Relaxed(), MCP(), SCAD()], ids=lambda own: type(own).__name__
)
pytestmark = pytest.mark.filterwarnings("error")


@EACH
@pytest.mark.parametrize("loss", LOSSES)
def test_cross_validation_of_wide_data_is_quiet_and_sound(penalty, loss, rng):
    A, y = problem(rng, loss, 120, 200)
    cv = slep.cross_validate(A, y, penalty, loss=loss, cv=3, random_state=0)
    assert cv.best.converged
    assert 0 in cv.best.support
    assert np.abs(cv.best.coef).max() < 4
    assert len(cv.lambdas) <= 300


@EACH
@pytest.mark.parametrize("loss", ["squares", "logistic"])
def test_the_default_grid_reaches_a_column_of_small_scale(penalty, loss):
    for seed in range(4):
        A, y = problem(np.random.default_rng(seed), loss, m=400)
        A[:, 0] *= 1e-5
        assert 0 in slep.cross_validate(A, y, penalty, loss=loss, cv=3, random_state=0).best.support


@EACH
def test_the_default_grid_ends_though_rare_features_separate_the_classes(penalty, rng):
    A = 1.0 * (rng.random((200, 300)) < np.linspace(0.01, 0.1, 300))
    y = response(rng, A[:, -20:] @ (3 * rng.standard_normal(20)), "logistic")
    options = {"loss": "logistic", "standardize": True, "cv": 3, "random_state": 0}
    assert len(slep.cross_validate(A, y, penalty, **options).lambdas) <= 300


@EACH
def test_each_fold_is_scored_by_a_path_on_its_training_rows_alone(penalty, rng):
    (A, y), shares, rows = problem(rng), [0.5, 0.1, 1e-3, 0], np.arange(150)
    folds = [(rows[rows % 3 != i], rows[i::3]) for i in range(3)]
    cv = slep.cross_validate(A, y, penalty, shares, relative=True, cv=folds, tol=1e-10)
    for scores, (train, test) in zip(cv.scores, folds, strict=True):
        fits = slep.path(A[train], y[train], penalty, shares, relative=True, tol=1e-10)
        np.testing.assert_allclose(scores, np.mean((fits.predict(A[test]) - y[test]) ** 2, axis=1))


@pytest.mark.parametrize("grid", [{}, {"min_ratio": 0.01}], ids=["default", "given"])
def test_a_best_fit_that_is_not_stationary_warns(grid, rng):
    A = rng.standard_normal((100, 5))
    with pytest.warns(slep.ConvergenceWarning, match="best fit.*not a stationary point.*ridge"):
        cv = slep.cross_validate(A, A[:, 0] > 0, MCP(), loss="logistic", random_state=0, **grid)
    assert not cv.best.converged


@EACH
def test_the_other_routines_take_the_penalty_and_a_raw_table(penalty, rng):
    frame, y = table(rng)
    frame.iloc[:5, 0] = np.nan
    penalty, true = pickle.loads(pickle.dumps(penalty)), {"x0", "x1", "x2", "colour"}
    options = {"on_missing": "impute", "unpenalized": ["x5"]}
    stable = slep.stability_selection(frame, y, penalty, n_runs=10, random_state=0, **options)
    assert {"x0", "colour"} <= set(stable.selected_names)
    assert set(slep.select_by_bic(frame, y, penalty, **options).best.selected_columns) == true | {
        "x5"
    }
    assert SparseRegressorCV(penalty, cv=3).fit(frame[5:], y[5:]).score(frame[5:], y[5:]) > 0.8


@EACH
def test_degenerate_data_gives_a_plain_answer(penalty, rng):
    A, y = problem(rng)
    A[:, 5], A[:, 6] = 1, A[:, 0]
    assert not slep.path(A, np.full(150, 2.0), penalty).coef.any()
    assert not slep.path(np.ones((150, 3)), y, penalty).coef.any()
    exact = slep.fit(A, A[:, 0] - A[:, 1], penalty, 0)
    np.testing.assert_allclose(exact.predict(A), A[:, 0] - A[:, 1], atol=1e-6)
    assert len(slep.path(A, y, penalty, max_features=1)) < 60


@EACH
def test_what_has_no_meaning_is_refused_by_name(penalty, rng):
    A, y = problem(rng)
    for call in (
        lambda: slep.path(aslinearoperator(A), y, penalty),
        lambda: slep.genetics.mixed_path(A, y, penalty),
        lambda: penalty.prox(y, 1),
        lambda: 2 * penalty,
        lambda: L1() + penalty,
        lambda: penalty + Group(),
        lambda: Relaxed(penalty),
    ):
        with pytest.raises(ValueError, match=type(penalty).__name__):
            call()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: MCP(1), "for MCP it must be above 1"),
        (lambda: SCAD(2), "for SCAD it must be above 2"),
        (lambda: MCP(np.nan), "gamma"),
        (lambda: AdaptiveL1(0), "power"),
        (lambda: AdaptiveL1(11), "limit is 10"),
        (lambda: AdaptiveL1(first=[1, np.nan]), "first"),
        (lambda: slep.fit(np.eye(3), [1, 2, 3], AdaptiveL1(first=[1, 2]), 1), "first has shape"),
        (lambda: AdaptiveL1(first=slep.path(np.eye(3), [1, 2, 3], L1())), "Path, which has many"),
        (lambda: Relaxed(gamma=1.5), "from 0 to 1"),
        (lambda: Relaxed(0.5), "penalty is 0.5"),
        (lambda: Relaxed(Fused(1)), "not Fused"),
        (lambda: Relaxed(TraceNorm()), "not TraceNorm"),
    ],
)
def test_bad_parameters_are_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
