"""The default grid of cross-validation ends where no better model lies below."""

import warnings

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator
from sklearn.datasets import load_diabetes
from sklearn.model_selection import ShuffleSplit

import slep
from slep.estimators import SparseClassifierCV, SparseRegressorCV
from slep.penalties import L1, Group

FOLDS = {"cv": 4, "random_state": 0, "n_jobs": 1}
UNITS = np.array([1e-3, 1e-2, 30, 5, 800, 100])


@pytest.fixture
def A(rng):
    return rng.standard_normal((160, 6))


@pytest.fixture
def y(A, rng):
    """It follows the two columns of the smallest units."""
    return A[:, 0] - A[:, 1] + 0.4 * rng.standard_normal(160)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array, aslinearoperator])
@pytest.mark.parametrize("penalty", [L1(), Group([0, 0, 1, 1, 2, 2])], ids=repr)
def test_columns_of_small_scale_are_waited_for(A, y, form, penalty):
    result = slep.cross_validate(form(A * UNITS), y, penalty, tol=1e-4, **FOLDS)
    assert result.mean.min() < 0.22
    assert {0, 1} <= set(result.best.support)


@pytest.mark.parametrize(
    ("scoring", "good"), [("log_loss", 0.3), ("error", 0.15), ("auc", 0.93), ("accuracy", 0.85)]
)
def test_every_score_of_labels_reaches_them(A, y, scoring, good):
    result = slep.cross_validate(
        A * UNITS, y > 0, L1(), loss="logistic", scoring=scoring, tol=1e-4, **FOLDS
    )
    assert (result.mean[result.best_index] > good) == result.greater_is_better


def test_a_score_that_large_noise_has_turned_does_not_end_the_grid(A, y, rng):
    X = np.column_stack([1e-4 * A, rng.standard_normal((160, 40))])
    result = slep.cross_validate(X, y, L1(), **FOLDS)
    assert result.mean[99] > 1.2 * result.mean[0]
    assert result.mean.min() < 0.35


def test_a_small_column_is_waited_for_beside_a_large_near_copy(A, y):
    X = np.column_stack([100 * A[:, 2], 0.1 * (A[:, 2] + 0.05 * A[:, 0]), 100 * A[:, 3]])
    assert slep.cross_validate(X, y, L1(), tol=1e-4, **FOLDS).mean.min() < 0.7 * y.var()


@pytest.mark.parametrize("seed", range(12))
def test_correlated_columns_in_any_units_score_as_on_a_very_long_grid(seed):
    rng = np.random.default_rng(seed)
    A = 3 * rng.standard_normal((100, 1)) + rng.standard_normal((100, 20))
    y = A[:, :8] @ rng.standard_normal(8) + 3 * rng.standard_normal(100)
    X = A * 10 ** rng.uniform(-2, 2, 20)
    long = slep.cross_validate(X, y, L1(), [*np.logspace(0, -7, 71), 0], relative=True, **FOLDS)
    assert slep.cross_validate(X, y, L1(), **FOLDS).mean.min() < 1.05 * long.mean.min()


def test_a_longer_grid_gives_what_the_same_shares_give(A, y):
    options = FOLDS | {"tol": 1e-10, "sample_weight": np.arange(160) % 3}
    result = slep.cross_validate(A * UNITS**0.5, y, L1(), n_lambdas=11, **options)
    shares = 10 ** (-np.arange(len(result.mean)) / 5)
    given = slep.cross_validate(A * UNITS**0.5, y, L1(), [*shares, 0], relative=True, **options)
    assert len(shares) > 11
    assert result.ratios == pytest.approx(shares)
    assert result.scores == pytest.approx(given.scores[:, :-1], rel=1e-4)
    assert result.path.coef == pytest.approx(given.path.coef[:-1], abs=1e-3)


def test_tasks_and_other_solvers_get_the_longer_grid(A, y):
    def solver(*arguments, **options):
        return slep.path(*arguments, **options)

    tasks = np.split(A * UNITS, 2), np.split(y, 2)
    assert slep.cross_validate(*tasks, Group(), solver=solver, tol=1e-4, **FOLDS).mean.min() < 0.25


@pytest.mark.parametrize("shape", [(60, 500), (200, 60), (1000, 30)])
def test_a_score_that_has_turned_costs_no_further_fit(rng, shape):
    A, calls = rng.standard_normal(shape), []

    def solver(*arguments, **options):
        calls.append(len(arguments[3]))
        return slep.path(*arguments, **options)

    y = A[:, :2].sum(axis=1) + rng.standard_normal(len(A))
    slep.cross_validate(A, y, L1(), solver=solver, **FOLDS)
    assert calls == [100] * 5


def test_the_grid_ends_once_nearly_all_is_explained(A):
    assert len(slep.cross_validate(A, A[:, 0] + 2 * A[:, 1], L1(), **FOLDS).mean) == 100
    labels = A[:, 0] > 0
    A[:, 0] += 2 * labels
    separable = slep.cross_validate(A, labels, L1(), loss="logistic", **FOLDS)
    assert 1e-5 < separable.ratios[-1] < 0.01
    assert len(slep.cross_validate(A, np.ones(160), L1(), **FOLDS).mean) == 100


def test_a_column_that_cannot_enter_is_not_waited_for(A, y):
    X = np.column_stack([A, A[:, 0], np.full(160, 3.0)])
    assert slep.cross_validate(X, y, L1(), nonnegative=True, **FOLDS).ratios[-1] > 1e-6


@pytest.mark.parametrize("grid", [{"min_ratio": 0.01}, {"lambdas": [3e4, 1e4, 2e4]}])
def test_a_given_grid_is_kept_with_a_warning_if_its_end_is_best(grid):
    X, y = load_diabetes(return_X_y=True, scaled=False)
    with pytest.warns(UserWarning, match="least lambda of the given grid"):
        result = slep.cross_validate(X, y, L1(), **grid, **FOLDS)
    assert len(result.mean) in (3, 100)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert slep.cross_validate(X, y, L1(), **FOLDS).mean.min() < 0.96 * result.mean.min()


def test_the_estimators_need_no_scaling(A, y):
    X = A * UNITS**0.5
    assert SparseRegressorCV().fit(X, y).score(X, y) > 0.88
    assert SparseClassifierCV().fit(X, y > 0).score(X, y > 0) > 0.85


@pytest.mark.parametrize(
    "change", [{"n_lambdas": 10**9}, {"cv": ShuffleSplit(10**12)}], ids=["n_lambdas", "cv"]
)
def test_an_absurd_count_is_refused(A, y, change):
    with pytest.raises(ValueError, match=f"{next(iter(change))} .* the limit is 100,000"):
        slep.cross_validate(A, y, L1(), **change)
