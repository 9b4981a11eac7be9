"""Huber's loss, from the solver to the estimators."""

import numpy as np
import pytest
import scipy.sparse
from awkward import raw_case
from convex import PENALTIES, N, assert_certified, make_case
from scipy.sparse.linalg import aslinearoperator
from scipy.special import huber
from sklearn.utils.estimator_checks import parametrize_with_checks

import slep
from slep.estimators import SparseRegressor, SparseRegressorCV, StabilitySelector
from slep.losses import Huber
from slep.penalties import L1

pytestmark = pytest.mark.filterwarnings(
    "ignore:Solution may be inaccurate", "error::slep.ConvergenceWarning"
)

TRUTH = np.array([3, -2, 2, 0, 0, 0, 0, 0, 0, 0.0])
COVARIATES = L1(np.arange(N) > 1)


def spoilt(rng, size=100.0, m=150):
    """One response in ten, the first among them, is off by `size`."""
    A = rng.standard_normal((m, len(TRUTH)))
    return A, A @ TRUTH + rng.standard_normal(m) + size * (np.arange(m) % 10 == 0)


@pytest.mark.parametrize("layout", ["single", "responses", "tasks"])
@pytest.mark.parametrize("name", PENALTIES)
def test_every_penalty_and_layout_agrees_with_cvxpy(name, layout, rng):
    assert_certified(make_case(rng, PENALTIES[name], Huber(0.5), layout))


@pytest.mark.parametrize("penalty", [L1(), COVARIATES, PENALTIES["group"]], ids=repr)
@pytest.mark.parametrize("delta", [1e-3, 0.5])
@pytest.mark.parametrize(
    "options",
    [
        {"intercept": False},
        {"ridge": 0.3},
        {"nonnegative": True},
        {"standardize": True},
        {"sample_weight": np.arange(18.0) % 4},
        {"storage": scipy.sparse.csc_array},
    ],
    ids=lambda options: next(iter(options)),
)
def test_every_option_agrees_with_cvxpy(options, delta, penalty, rng):
    assert_certified(make_case(rng, penalty, Huber(delta), **options))


@pytest.mark.parametrize("delta", [1e-3, 0.1, 2])
@pytest.mark.parametrize("layout", ["single", "tasks"])
def test_without_a_penalty_it_agrees_with_cvxpy(layout, delta, rng):
    assert_certified(make_case(rng, L1(), Huber(delta), layout, m=60), lam=0)


def test_an_operator_gives_the_fit_of_its_matrix(rng):
    A, y = spoilt(rng)
    fits = [slep.fit(form, y, L1(), 5, "huber", tol=1e-10) for form in (A, aslinearoperator(A))]
    assert fits[0].coef == pytest.approx(fits[1].coef, abs=1e-4)


@pytest.mark.parametrize("delta", [1e6, 1e300])
def test_a_huge_delta_gives_least_squares(delta, rng):
    A, y = spoilt(rng)
    ours, squares = (slep.path(A, y, L1(), loss=x, tol=1e-11) for x in (Huber(delta), "squares"))
    assert ours.lambdas == pytest.approx(squares.lambdas, rel=1e-12)
    assert ours.objective == pytest.approx(squares.objective, rel=1e-10)


def test_tall_data_is_not_reduced_to_least_squares(rng):
    A, y = spoilt(rng, m=30_000)
    assert slep.path(A, y, L1(), loss="huber")[-1].intercept == pytest.approx(0.2, abs=0.1)


@pytest.mark.parametrize("unit", [1e-100, 1e-8, 1e5, 1e100])
def test_delta_is_in_the_units_of_y(unit, rng):
    A, y = spoilt(rng)
    usual, scaled = (slep.fit(A, y * s, L1(), 5 * s, Huber(s), tol=1e-10) for s in (1, unit))
    assert scaled.coef / unit == pytest.approx(usual.coef, abs=1e-6)
    assert scaled.objective / unit**2 == pytest.approx(usual.objective, rel=1e-9)
    assert scaled.loss == Huber(unit)


@pytest.mark.parametrize("size", [1e4, 1e9, 1e14])
@pytest.mark.parametrize("options", [{"lam": 0}, {"lam": 5}, {"lam": 5, "ridge": 1}], ids=str)
def test_how_far_off_an_outlier_is_does_not_matter(options, size):
    near, far = (
        slep.fit(*spoilt(np.random.default_rng(0), s), L1(), loss="huber", **options)
        for s in (100, size)
    )
    assert far.coef == pytest.approx(near.coef, abs=5e-3)
    assert far.intercept == pytest.approx(near.intercept, abs=5e-3)


def test_an_outlier_that_would_round_the_other_samples_away_is_refused(rng):
    with pytest.raises(ValueError, match=r"y holds a value .*e\+29 times"):
        slep.fit(*spoilt(rng, 1e30), L1(), 5, "huber")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("share", [0.3, 1e-4])
@pytest.mark.parametrize(
    ("penalty", "lam"), [(L1(), 1), (L1(), 0), (COVARIATES, 1), (PENALTIES["tree"], 1)], ids=repr
)
def test_a_default_fit_of_a_raw_table_with_outliers_converges(penalty, lam, share, seed):
    case = raw_case(np.random.default_rng(seed), penalty, "squares")
    case.options["loss"] = Huber(share * case.y.std())
    case.y[::17] += 1e4 * case.y.std()
    fit = case.call(slep.fit, lam * share)
    assert fit.converged
    value = case.value_at(fit.coef, fit.intercept, lam * share)
    assert fit.objective == pytest.approx(value, rel=1e-6)


def test_a_constant_response_is_its_intercept(rng):
    fit = slep.fit(spoilt(rng)[0], np.full(150, 0.1), L1(), 0, "huber")
    assert (fit.intercept, fit.objective, len(fit.support)) == (0.1, 0, 0)


def test_cross_validation_scores_by_the_mean_loss(rng):
    A, y = spoilt(rng)
    train, test = np.arange(100), np.arange(100, 150)
    result = slep.cross_validate(A, y, L1(), [5.0], Huber(2), cv=[(train, test)])
    errors = slep.fit(A[train], y[train], L1(), 5, Huber(2)).predict(A[test]) - y[test]
    assert result.scoring == "huber"
    assert result.mean == pytest.approx([huber(2, errors).mean()], rel=1e-6)


@pytest.mark.parametrize("size", [100, 1e7])
def test_the_defaults_of_selection_see_through_outliers(size, rng):
    A, y = spoilt(rng, size)
    best = slep.cross_validate(A, y, L1(), loss="huber", random_state=0).best
    assert best.coef == pytest.approx(TRUTH, abs=0.4)
    assert SparseRegressorCV(loss="huber").fit(A, y).coef_ == pytest.approx(TRUTH, abs=0.4)
    selector = StabilitySelector(loss=Huber(), random_state=0).fit(A, y)
    assert selector.get_support(indices=True).tolist() == [0, 1, 2]


def test_a_regressor_averages_the_loss(rng):
    A, y = spoilt(rng)
    model = SparseRegressor(alpha=0.05, ridge=0.1, loss=Huber(2)).fit(A, y)
    fit = slep.fit(A, y, L1(), 0.05 * len(y), Huber(2), ridge=0.1 * len(y), tol=1e-8)
    assert model.predict(A) == pytest.approx(fit.predict(A))


@parametrize_with_checks([SparseRegressor(loss=Huber(0.8))])
def test_a_regressor_passes_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("delta", [0, -1, np.nan, np.inf, "wide", [1, 2]], ids=repr)
def test_a_delta_that_is_no_positive_number_is_refused(delta):
    with pytest.raises(ValueError, match="delta"):
        Huber(delta)
