"""The adaptive lasso."""

import numpy as np
import pandas as pd
import pytest
from biased import LOSSES, problem, table

import slep
from slep.penalties import L1, AdaptiveL1


@pytest.mark.parametrize("power", [0.5, 1, 2])
@pytest.mark.parametrize("shape", [(150, 12), (60, 500)], ids=["tall", "wide"])
@pytest.mark.parametrize("loss", LOSSES)
def test_the_units_change_nothing(loss, shape, power, rng):
    A, y = problem(rng, loss, *shape)
    units, unit = 10.0 ** rng.uniform(-6, 6, shape[1]), 1e7 if loss == "squares" else 1
    fits = slep.path(A, y, AdaptiveL1(power), None, loss, tol=1e-10, n_lambdas=8, min_ratio=0.02)
    scaled = slep.path(A * units, y * unit, AdaptiveL1(power), fits.lambdas[1:], loss, tol=1e-10)
    np.testing.assert_array_equal(scaled.coef != 0, fits.coef[1:] != 0)
    np.testing.assert_allclose(scaled.decision(A * units) / unit, fits.decision(A)[1:], atol=1e-3)


def test_each_response_has_its_own_weights_and_units(rng):
    A, y = problem(rng)
    Y = np.column_stack([y, 2 * A[:, 7] + rng.standard_normal(150)])
    fit, scaled = (slep.fit(A, Y * u, AdaptiveL1(), 2, tol=1e-12) for u in (1, [0.1, 100]))
    assert [np.flatnonzero(x).tolist() for x in fit.coef.T] == [[0, 1, 2], [7]]
    np.testing.assert_allclose(scaled.coef / [0.1, 100], fit.coef, atol=1e-4)


@pytest.mark.parametrize("loss", ["squares", "logistic"])
def test_a_given_estimate_gives_the_weights_of_the_formula(loss, rng):
    A, y = problem(rng, loss)
    A, first = A * rng.uniform(0.1, 10, 12), rng.standard_normal(12)
    first[1], s, sizes = 0, y.std() if loss == "squares" else 1, A.std(axis=0)
    with np.errstate(divide="ignore"):
        weights = s * sizes / np.abs(first * sizes / s) ** 2
    lam = 0.01 * slep.lambda_max(A, y, L1(weights), loss)
    fit, expected = (
        slep.fit(A, y, own, lam, loss, tol=1e-12) for own in (AdaptiveL1(2, first), L1(weights))
    )
    np.testing.assert_allclose(fit.coef, expected.coef, atol=1e-6)
    assert fit.objective == pytest.approx(expected.objective)
    assert 0 < fit.gap <= 1e-12 * fit.objective


def test_a_first_estimate_goes_by_its_names(rng):
    A, y = problem(rng)
    frame = pd.DataFrame(A).add_prefix("x")
    first = slep.fit(frame, y, L1(), 5)
    expected = slep.cross_validate(A, y, AdaptiveL1(first=first.coef), cv=3, random_state=0).best
    for given in first, pd.Series(first.coef, frame.columns):
        penalty, turned = AdaptiveL1(first=given), frame.iloc[:, ::-1]
        best = slep.cross_validate(turned, y, penalty, cv=3, random_state=0).best
        for fit in best, slep.fit(turned, y, penalty, expected.lam):
            np.testing.assert_allclose(fit.coef[::-1], expected.coef, atol=1e-4)


@pytest.mark.parametrize("shape", [(150, 12), (300, 16000)], ids=["copied", "weighted"])
def test_the_weights_are_learnt_from_the_given_rows_alone(shape, rng):
    A, y = problem(rng, "squares", *shape)
    rows = rng.integers(0, len(A), len(A))
    spoilt = np.where(np.isin(np.arange(len(A)), rows), y, 50 * A[:, 5])
    fit = slep.fit(A, spoilt, AdaptiveL1(), 1, rows=rows, tol=1e-10)
    expected = slep.fit(A[rows], y[rows], AdaptiveL1(), 1, tol=1e-10)
    np.testing.assert_allclose(fit.coef, expected.coef, atol=1e-4)


def test_a_categorical_has_one_weight_whatever_the_estimate_came_from(rng):
    frame, y = table(rng)
    for first in None, slep.fit(frame, y, L1(), 0):
        fit = slep.fit(frame, y, AdaptiveL1(first=first), 2, unpenalized="x5")
        assert fit.selected_columns == ["x0", "x1", "x2", "x5", "colour"]
        assert len(fit.support) == 8


def test_a_first_estimate_of_nothing_leaves_the_intercept(rng):
    A, y = problem(rng)
    fit = slep.fit(A, y, AdaptiveL1(first=np.zeros(12)), 0)
    assert not fit.coef.any()
    assert fit.intercept == pytest.approx(y.mean())


@pytest.mark.parametrize("shape", [(200, 30), (100, 1000)], ids=["tall", "wide"])
def test_cross_validation_selects_better_than_with_the_lasso(shape, rng):
    errors = {L1(): 0, AdaptiveL1(): 0}
    for _ in range(5):
        A, y = problem(rng, "squares", *shape)
        for penalty in errors:
            best = slep.cross_validate(A, y, penalty, cv=5, random_state=0).best
            errors[penalty] += len(set(best.support) ^ {0, 1, 2})
    assert errors[AdaptiveL1()] < errors[L1()] / 2
