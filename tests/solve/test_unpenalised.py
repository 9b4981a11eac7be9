"""Features without a penalty: separating, nearly dependent, or thousands of fixed effects."""

import warnings
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator

import slep
from slep._ext import tuning
from slep.penalties import L1, Group
from slep.solve import free_columns

pytestmark = pytest.mark.filterwarnings("error::slep.ConvergenceWarning")


@pytest.mark.parametrize("coding", ["indicator", "reversed", "dose"])
@pytest.mark.parametrize("size", [1, 4])
@pytest.mark.parametrize("share", [0.5, 0.1])
def test_carriers_that_are_all_cases_cost_nothing_in_the_limit(coding, size, share, rng):
    m, n = 400, 21
    A, carriers = rng.standard_normal((m, n)), np.arange(m) % 100 == 7
    A[:, 0] = {"indicator": carriers, "reversed": ~carriers, "dose": carriers * (1 + A[:, 0] ** 2)}[
        coding
    ]
    risk = A[:, 1] + rng.standard_normal(m)
    y = (risk > np.quantile(risk, 1 - share)) | carriers
    labels = np.arange(n - 1) // size
    weights = np.append(0, np.ones(labels[-1] + 1))
    penalty = L1(weights) if size == 1 else Group(np.append(-1, labels), weights)
    fits = slep.path(A, y, penalty, loss="logistic", n_lambdas=30)
    rest = A[~carriers, 1:], y[~carriers], Group(labels, weights[1:])
    wanted = slep.path(*rest, fits.lambdas / 0.99, loss="logistic")
    assert fits.lambda_max == pytest.approx(0.99 * wanted.lambda_max, rel=1e-6)
    np.testing.assert_allclose(fits.objective, 0.99 * wanted.objective, rtol=2e-6)
    assert np.abs(fits.coef).max() < 80


@pytest.mark.parametrize(("weights", "lam"), [([0, 0, 1], 0.1), ([1, 1, 1], 0)])
def test_complete_separation_is_named_and_a_ridge_ends_it(weights, lam, rng):
    A = rng.standard_normal((80, 3))
    problem = A, A[:, 0] > A[:, 1], L1(weights), lam, "logistic"
    with pytest.warns(slep.ConvergenceWarning, match="separate the classes completely"):
        fit = slep.fit(*problem)
    assert not fit.converged
    assert (fit.predict(A) == problem[1]).all()
    assert slep.fit(*problem, ridge=1e-4).converged


def exact_loss(A, y, coef, intercept):
    predictions = [
        sum(map(Fraction.__mul__, map(Fraction, row), map(Fraction, coef))) + Fraction(intercept)
        for row in A
    ]
    return float(sum((p - Fraction(b)) ** 2 for p, b in zip(predictions, y, strict=True)) / 2)


@pytest.mark.parametrize("m", [120, 70_000])
@pytest.mark.parametrize("distance", [1e-5, 1e-8, 1e-11])
@pytest.mark.parametrize("lam", [0, 3])
def test_nearly_equal_columns_fit_as_their_difference_does(m, distance, lam, rng):
    A, hidden = rng.standard_normal((m, 6)), rng.standard_normal(m)
    A[:, 1] = A[:, 0] + distance * hidden
    y = hidden + A[:, 2] + 0.3 * rng.standard_normal(m)
    plain = A.copy()
    plain[:, 1] = (A[:, 1] - A[:, 0]) / distance
    fit, wanted = (
        slep.fit(a, y, L1(np.arange(6) > 1), lam, tol=t) for a, t in ((A, 1e-6), (plain, 1e-8))
    )
    assert wanted.objective - wanted.gap <= fit.objective * (1 + 1e-9)
    assert fit.objective - fit.gap <= wanted.objective
    if m < 1000:
        reached = exact_loss(A, y, fit.coef, fit.intercept) + lam * np.abs(fit.coef[2:]).sum()
        assert fit.objective == pytest.approx(reached, rel=1e-7)


@pytest.mark.parametrize("max_iter", [1, 3])
def test_an_unfinished_fit_on_nearly_equal_columns_has_a_true_gap(max_iter, rng):
    A, hidden = rng.standard_normal((100, 4)), rng.standard_normal(100)
    A[:, 1] = A[:, 0] + 1e-12 * hidden
    y = hidden + 0.1 * rng.standard_normal(100)
    with pytest.warns(slep.ConvergenceWarning):
        fit = slep.fit(A, y, L1(), 0, max_iter=max_iter)
    plain = np.column_stack([A[:, 0], 1e12 * (A[:, 1] - A[:, 0]), A[:, 2:]])
    assert fit.objective - fit.gap <= slep.fit(plain, y, L1(), 0).objective


@pytest.mark.parametrize(("degree", "low", "high"), [(14, 0, 1), (8, 20, 80), (4, 1990, 2020)])
def test_raw_powers_reach_what_lstsq_reaches_on_orthogonal_polynomials(degree, low, high, rng):
    t = rng.uniform(-1, 1, 200)
    y = np.sin(4 * t) + 0.1 * rng.standard_normal(200)
    least = np.linalg.lstsq(np.polynomial.legendre.legvander(t, degree), y, rcond=None)[1][0] / 2
    powers = np.vander(low + (high - low) * (t + 1) / 2, degree + 1)[:, :-1]
    assert slep.fit(powers, y, L1(), 0).objective == pytest.approx(least, rel=1e-4)


def test_one_date_in_two_units_counts_once(rng):
    A = rng.standard_normal((100, 5))
    A[:, 0] = 1.7e9 + 1e3 * A[:, 0]
    A[:, 1] = A[:, 0] / 86400
    y = 1e-3 * (A[:, 0] - 1.7e9) + A[:, 2] + rng.standard_normal(100)
    both = slep.fit(A, y, L1([0, 0, 1, 1, 1]), 5)
    one = slep.fit(A[:, 1:], y, L1([0, 1, 1, 1]), 5)
    assert np.count_nonzero(both.coef[:2]) == 1
    np.testing.assert_allclose(both.predict(A), one.predict(A[:, 1:]), atol=1e-3)


def fixed_effects(rng, m, levels):
    codes = rng.integers(levels, size=m)
    return scipy.sparse.csc_array((np.ones(m), (np.arange(m), codes)), (m, levels)), codes


def test_fixed_effects_give_the_fit_within_groups_and_are_not_factorised(rng, monkeypatch):
    widths, factorise = [], free_columns.pivoted_qr
    monkeypatch.setattr(
        free_columns, "pivoted_qr", lambda a, s: widths.append(a.shape[1]) or factorise(a, s)
    )
    dummies, codes = fixed_effects(rng, 20_000, 3000)
    X = rng.standard_normal((20_000, 8))
    y = X[:, :3].sum(axis=1) + rng.standard_normal(3000)[codes] + rng.standard_normal(20_000)
    fit = slep.fit(scipy.sparse.hstack([dummies, X]), y, L1(np.arange(3008) > 3000), 500)
    assert widths == [1]
    both = np.column_stack([X, y])
    within = both - (dummies.T @ both / np.maximum(dummies.sum(axis=0), 1)[:, None])[codes]
    wanted = slep.fit(within[:, :-1], within[:, -1], L1(np.arange(8) > 0), 500, tol=1e-10)
    assert fit.objective - fit.gap <= wanted.objective
    assert fit.objective == pytest.approx(wanted.objective, rel=1e-6)


@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("has_twin", [False, True])
def test_crossed_effects_give_the_same_gap_as_a_factorisation(loss, has_twin, rng, monkeypatch):
    (first, codes), (second, _) = fixed_effects(rng, 600, 50), fixed_effects(rng, 600, 20)
    X = rng.standard_normal((600, 5))
    A = scipy.sparse.hstack([first, second, X]).toarray()
    if has_twin:
        A[:, 1] = A[:, 0] * (1 + 1e-10 * X[:, 0])
    y = X[:, 0] + 1.5 * rng.standard_normal(50)[codes] + rng.standard_normal(600)
    problem = y > 0 if loss == "logistic" else y, L1(np.arange(75) >= 70), 0.2, loss
    fit = slep.fit(scipy.sparse.csc_array(A), *problem, relative=True)
    monkeypatch.setattr(tuning, "MANY_SPARSE_COLUMNS", 1000)
    wanted = slep.fit(A, *problem, relative=True)
    assert fit.lam == pytest.approx(wanted.lam, rel=1e-5)
    assert fit.objective == pytest.approx(wanted.objective, rel=1e-5)


@pytest.mark.parametrize("is_separated", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_a_full_set_of_free_indicators_leaves_their_bound_idle(seed, is_separated):
    rng = np.random.default_rng(seed)
    levels, X = rng.integers(1, 5, size=150), rng.standard_normal((150, 4))
    levels[:6] = 0
    y = X[:, 0] + 0.3 * levels + rng.logistic(size=150) > 0
    y[:6] = [False] * 5 + [not is_separated]
    A, penalty = np.column_stack([np.eye(5)[levels], X]), L1(np.arange(9) > 4)
    fits = slep.path(A, y, penalty, loss="logistic", nonnegative=True, n_lambdas=10)
    assert 0 <= fits.coef.min() <= fits.coef.max() < 80
    # The intercept can make up for any common rise of the indicators.
    free = slep.fit(A[:, :5], y, L1(), 0, "logistic", tol=1e-9)
    assert fits.objective[0] == pytest.approx(free.objective)


def test_the_gap_is_true_for_an_operator_with_huge_means(rng):
    years, X = rng.uniform(1990, 2020, 80), rng.standard_normal((80, 4))
    A = np.column_stack([years, years**2, years**3, X])
    problem = np.sin(years / 5) + X[:, 0] + 0.1 * rng.standard_normal(80), L1(np.arange(7) > 2), 2
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", slep.ConvergenceWarning)
        fit = slep.fit(aslinearoperator(A), *problem)
    assert fit.objective - fit.gap <= slep.fit(A, *problem).objective * (1 + 1e-8)
