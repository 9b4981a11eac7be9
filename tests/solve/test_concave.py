"""MCP and SCAD."""

import pickle

import numpy as np
import pytest
import scipy.sparse
from biased import LOSSES, derivatives, problem, response, table, variances

import slep
from slep.penalties import L1, MCP, SCAD

BOTH = pytest.mark.parametrize("penalty", [MCP(), SCAD()], ids=["MCP", "SCAD"])


def slope(penalty, cut, ct):
    """At a coefficient whose size times its curvature is ct."""
    if isinstance(penalty, MCP):
        return np.maximum(cut - ct / penalty.gamma, 0)
    return np.clip((penalty.gamma * cut - ct) / (penalty.gamma - 1), 0, cut)


def violation(fit, penalty, A, y, loss="squares", w=None, cuts=1, ridge=0, offset=None, sides=2):
    """Of the first-order conditions, per standard deviation of a column."""
    w = np.ones(len(A)) if w is None else w
    slopes, curvature = derivatives(loss, y, fit.decision(A, offset), w)
    x, spreads = fit.coef.reshape(len(fit.coef), -1), variances(A, w)[:, None]
    pull = -(A.T @ slopes).reshape(x.shape) - ridge * x
    held = slope(penalty, fit.lam * np.reshape(cuts, (-1, 1)), curvature * spreads * np.abs(x))
    at_zero = (np.abs(pull) if sides == 2 else pull) - held
    distances = np.where(x != 0, np.abs(pull - held * np.sign(x)), at_zero)
    return (distances / np.sqrt(spreads)).max() / np.linalg.norm(slopes) / np.sqrt(len(A))


@BOTH
@pytest.mark.parametrize("loss", LOSSES)
def test_every_fit_is_stationary_under_every_loss_in_any_units(penalty, loss, rng):
    A, y = problem(rng, loss)
    A, w = A * 10.0 ** rng.uniform(-1, 1, 12) + 5, rng.uniform(0.5, 2, 150)
    fits = slep.path(A, y, penalty, loss=loss, sample_weight=w, n_lambdas=12, min_ratio=1e-3)
    assert fits.converged.all()
    assert fits.lambda_max == pytest.approx(slep.lambda_max(A, y, L1(), loss, sample_weight=w))
    assert max(violation(fit, penalty, A, y, loss, w) for fit in fits) < 2e-6
    lasso = slep.fit(A, y, L1(), fits.lambdas[4], loss, sample_weight=w)
    assert violation(lasso, penalty, A, y, loss, w) > 1e-3


@BOTH
@pytest.mark.parametrize(
    "case", ["wide", "tall", "sparse", "responses", "many", "ridge", "bound", "free", "offset"]
)
def test_fits_are_stationary_under_each_option(penalty, case, rng):
    A, y = problem(rng, "squares", *{"wide": (60, 900), "tall": (4000, 120)}.get(case, (150, 12)))
    given, options, known = A, {}, {}
    if case == "tall":  # a dense solution, which is found on the Gram matrix
        y = y + A @ rng.standard_normal(120)
    elif case == "sparse":
        A = A * (rng.random(A.shape) < 0.3)
        given = scipy.sparse.csr_array(A)
    elif case in ("responses", "many"):
        k = 2 if case == "responses" else 9
        y = np.outer(y, rng.standard_normal(k)) + rng.standard_normal((150, k))
    elif case == "ridge":
        options = known = {"ridge": 30}
    elif case == "bound":
        options, known = {"nonnegative": True}, {"sides": 1}
    elif case == "free":
        options, known = {"unpenalized": [5]}, {"cuts": np.arange(12) != 5}
    elif case == "offset":
        options = known = {"offset": rng.standard_normal(150)}
    fits = slep.path(given, y, penalty, n_lambdas=15, **options)
    assert max(violation(fit, penalty, A, y, **known) for fit in fits) < 2e-6
    assert case != "bound" or fits.coef.min() == 0


@BOTH
def test_gamma_is_that_of_coordinate_descent_on_standardised_columns(penalty, rng):
    A, y = problem(rng, m=300)
    Z, gamma = (A - A.mean(axis=0)) / A.std(axis=0), penalty.gamma
    units = 10.0 ** rng.uniform(-6, 6, 12)
    for lam in 0.8, 0.4, 0.03:
        x = np.zeros(12)
        for j in np.tile(np.arange(12), 300):
            z = x[j] + Z[:, j] @ (y - y.mean() - Z @ x) / 300
            soft = max(abs(z) - lam, 0)
            if isinstance(penalty, MCP):
                size = soft / (1 - 1 / gamma)
            else:
                size = max(soft, ((gamma - 1) * abs(z) - gamma * lam) / (gamma - 2))
            x[j] = np.sign(z) * min(size, abs(z))
        fit = slep.fit(A * units, y, penalty, 300 * lam, standardize=True, tol=1e-9)
        np.testing.assert_allclose(fit.coef * units * A.std(axis=0), x, atol=1e-7)


def test_the_objective_includes_the_concave_penalty(rng):
    A, y = problem(rng)
    fit, c = slep.fit(A, y, MCP(), 60), 150 * A.var(axis=0)
    t = np.minimum(np.abs(fit.coef), 3 * 60 / c)
    expected = np.sum((fit.predict(A) - y) ** 2) / 2 + np.sum(60 * t - c * t**2 / 6)
    assert fit.objective == pytest.approx(expected, rel=1e-12)


def test_tasks_are_fitted_as_they_would_be_alone(rng):
    As, ys = zip(problem(rng), problem(rng, m=90), strict=True)
    both = slep.fit(list(As), list(ys), MCP(), 20, tol=1e-9)
    for task in range(2):
        alone = slep.fit(As[task], ys[task], MCP(), 20, tol=1e-9)
        np.testing.assert_allclose(both.coef[:, task], alone.coef, atol=1e-7)


def test_a_categorical_is_chosen_whole_and_a_strong_one_is_not_shrunk(rng):
    frame, y = table(rng)
    fit = slep.fit(frame, y, MCP(), 35)
    assert fit.selected_columns == ["x0", "x1", "x2", "colour"]
    plain = slep.fit(frame[fit.selected_columns], y, L1(), 0, tol=1e-10)
    np.testing.assert_allclose(fit.predict(frame), plain.predict(frame), atol=1e-4)


def test_a_single_fit_is_the_one_on_the_default_path(rng):
    A, y = problem(rng, m=60, n=300)
    fits = slep.path(A, y, MCP())
    single = slep.fit(A, y, MCP(), fits.lambdas[55], start=np.ones(300))
    np.testing.assert_allclose(single.coef, fits.coef[55], atol=1e-4)


def test_a_path_stays_where_it_first_separates_the_classes_and_a_single_fit_warns(rng):
    A, y = problem(rng, "logistic", 60, 300)
    fits = slep.path(A, y, MCP(), loss="logistic")
    assert fits.converged[:10].all()
    assert not fits.converged[-1]
    assert (fits[-1].predict(A) == y).all()
    assert "NOT a stationary point" in repr(fits[-1])
    with pytest.warns(slep.ConvergenceWarning, match="no stationary point.*separate the classes"):
        slep.fit(A, y, MCP(), fits.lambdas[-1], "logistic")
    assert slep.fit(A, y, MCP(), fits.lambdas[-1], "logistic", ridge=0.01).converged


@BOTH
@pytest.mark.parametrize("loss", ["logistic", "poisson", "multinomial"])
def test_rare_features_that_separate_a_few_samples_take_few_passes(penalty, loss, rng):
    A = 1.0 * (rng.random((500, 60)) < np.linspace(0.008, 0.1, 60))
    y = response(rng, A[:, :20] @ (3 * rng.standard_normal(20)), loss)
    y[A[:, 4] > 0] = 0
    fits = slep.path(A, y, penalty, loss=loss, standardize=True)
    assert np.abs(fits.coef).max() > 8
    assert fits.converged.all()
    assert fits.iterations.max() < 5000


def test_an_unfinished_fit_warns_of_its_residual(rng):
    with pytest.warns(slep.ConvergenceWarning, match="residual.*max_iter above 1"):
        fit = slep.fit(*problem(rng), SCAD(), 40, max_iter=1)
    assert fit.residual > 1e-6


def test_no_copy_of_a_fit_claims_a_gap(rng, tmp_path):
    fit = slep.fit(*problem(rng), MCP(), 20)
    fit.save(tmp_path / "model.json")
    for own in fit, slep.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fit)):
        assert np.isnan(own.gap)
        assert own.residual == fit.residual <= 1e-6
        assert "stationary" in repr(own)
        assert "gap" not in repr(own)
