from itertools import product

import numpy as np
import pytest

import slep
from slep.genetics import absolute_fused_path
from slep.penalties import L1, Fused


@pytest.mark.parametrize("seed", range(5))
def test_on_an_orthogonal_design_no_choice_of_signs_does_better(seed):
    v = np.random.default_rng(seed).standard_normal(6) * [3, 0, 3, 1, 1, 3]
    fit = absolute_fused_path(np.eye(6), v, Fused(2), [0.3], intercept=False, tol=1e-11)[0]
    options = {"intercept": False, "nonnegative": True, "tol": 1e-11}
    orthants = product([-1, 1], repeat=6)
    best = min(slep.fit(np.diag(s), v, Fused(2), 0.3, **options).objective for s in orthants)
    assert fit.objective == pytest.approx(best, rel=1e-9)
    assert fit.coef[1] > 0


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_a_stationary_point_is_the_minimiser_within_its_orthant(scale, imputed, traits):
    X, y = imputed / scale, traits[:, 0]
    for fit in absolute_fused_path(X, y, Fused(0.5), [0.1, 0.5], relative=True, tol=1e-10):
        signs = np.where(fit.coef < 0, -1, 1)
        near = fit.coef != 0
        # A zero may leave either way, so it gets the sign that its gradient favours.
        signs[~near] = np.sign(X.T @ (y - fit.predict(X)))[~near]
        convex = slep.fit(X * signs, y, Fused(0.5), fit.lam, nonnegative=True, tol=1e-11)
        assert fit.objective == pytest.approx(convex.objective, rel=1e-8)
        assert fit.residual <= 1e-10
        assert np.isnan(fit.gap)


def test_counting_the_other_allele_only_flips_the_effect(imputed, traits, rng):
    flipped = rng.random(90) < 0.5
    first, second = (
        absolute_fused_path(X, traits, Fused(1), n_lambdas=5, min_ratio=0.2, tol=1e-10)
        for X in (imputed, np.where(flipped, 2 - imputed, imputed))
    )
    np.testing.assert_allclose(first.coef, second.coef * (1 - 2 * flipped[:, None]), atol=1e-7)


def test_lambda_max_is_where_zero_stops_being_stationary(imputed, traits):
    at, below = absolute_fused_path(imputed, traits[:, 0], Fused(1), [1, 0.999], relative=True)
    assert not at.coef.any()
    assert below.coef.any()


def test_the_objective_never_rises_and_an_early_stop_warns(imputed, traits):
    with pytest.warns(slep.ConvergenceWarning, match="fixed-point"):
        fits = [
            absolute_fused_path(imputed, traits, Fused(1), [1], max_iter=n) for n in range(1, 90)
        ]
    assert (np.diff([fit.objective[0] for fit in fits]) <= 0).all()


def test_it_serves_as_the_solver_of_a_resampling(imputed, traits):
    options = {"solver": absolute_fused_path, "n_runs": 6, "score": "mean", "random_state": 0}
    assert slep.stability_selection(imputed, traits, Fused(0.1), **options).ranking[0] == 10
    with pytest.raises(ValueError, match=r"penalty is .*Fused"):
        absolute_fused_path(imputed, traits, L1())
