from itertools import pairwise

import numpy as np
import pytest

import slep
from benchmarks.genetics import baselines, recipes
from slep import genetics
from slep.genetics import hierarchy
from slep.penalties import L1, Tree

RATIOS = np.geomspace(0.6, 0.45, 6)


def random_tree(rng, features):
    """Nodes may own features, repeat, and weigh nothing."""
    if len(features) == 1:
        return [features]
    cuts = np.unique(rng.integers(1, len(features), 3))
    parts = [part for part in np.split(features, cuts) if rng.random() < 0.85]
    below = [group for part in parts for group in random_tree(rng, part)]
    return [features] * rng.integers(1, 3) + below


def random_problem(seed):
    rng = np.random.default_rng(seed)
    groups = [g for part in rng.permutation(48).reshape(6, 8) for g in random_tree(rng, part)]
    weights = [rng.uniform(0.2, 1) * (len(g) == 8 or rng.random() < 0.8) for g in groups]
    X = [rng.standard_normal((n, 48)) + rng.standard_normal((n, 1)) for n in (12, 15, 18)]
    y = [x[:, :6] @ rng.standard_normal(6) + 0.1 * rng.standard_normal(len(x)) for x in X]
    return rng, X, y, Tree(groups, weights)


def dual_point(X, y, coef, lam):
    return np.concatenate([b - x @ c for x, b, c in zip(X, y, coef.T, strict=True)]) / lam


def papers_ball(X, y, coef, before, lam):
    """It needs the exact solution at the lam before."""
    theta, stacked = dual_point(X, y, coef, before), np.concatenate(y)
    normal, step = stacked / before - theta, stacked / lam - theta
    u = step - normal * (step @ normal) / (normal @ normal)
    return genetics.Ball(theta + u / 2, np.linalg.norm(u) / 2)


def test_no_active_feature_is_lost_from_rough_solutions_where_the_papers_ball_loses_some():
    lost_by_paper = discarded = 0
    for seed in range(40):
        rng, X, y, penalty = random_problem(seed)
        rule = genetics.HFS(X, y, penalty, intercept=False)
        fits = slep.path(X, y, penalty, RATIOS, intercept=False, relative=True, tol=1e-11)
        fista = baselines.Fista(X, y, penalty)
        for before, fit in pairwise(fits):
            optimum = dual_point(X, y, fit.coef, fit.lam)
            rough = [fista.iterate(0 * fit.coef, before.lam, steps) for steps in (3, 10, 30)]
            for coef in *rough, before.coef, rng.standard_normal(fit.coef.shape):
                ball = rule.ball(coef, fit.lam)
                assert np.linalg.norm(optimum - ball.centre) <= ball.radius * (1 + 1e-4)
                layers = rule.discards(ball)
                assert not layers[fit.support].any()
                discarded += np.count_nonzero(layers)
            for coef in filter(np.any, rough):
                ball = papers_ball(X, y, coef, before.lam, fit.lam)
                lost_by_paper += rule.discards(ball)[fit.support].any()
    assert lost_by_paper > 0
    assert discarded > 5000


def test_from_an_exact_solution_the_ball_is_the_papers():
    _, X, y, penalty = random_problem(0)
    fit = slep.fit(X, y, penalty, 0.6, intercept=False, relative=True, tol=1e-11)
    ours = genetics.HFS(X, y, penalty, intercept=False).ball(fit.coef, 0.8 * fit.lam)
    theirs = papers_ball(X, y, fit.coef, fit.lam, 0.8 * fit.lam)
    assert np.linalg.norm(ours.centre - theirs.centre) < 1e-4 * theirs.radius
    assert ours.radius == pytest.approx(theirs.radius, rel=1e-4)


@pytest.mark.parametrize("exact", [0, 3, 256])
def test_spectral_norms_are_never_too_small(exact, monkeypatch):
    monkeypatch.setattr(hierarchy, "LARGEST_EXACT", exact)
    _, X, _, penalty = random_problem(1)
    norms = hierarchy.Hierarchy(penalty, 48).spectral_norms(X[0], np.zeros(48), np.ones(48))
    ratios = norms / [np.linalg.norm(X[0][:, group], 2) for group in penalty.groups]
    assert ratios.min() >= 1
    np.testing.assert_allclose(ratios[penalty.groups.sizes <= exact], 1)


@pytest.mark.parametrize("standardize", [False, True])
def test_the_survivors_alone_give_the_same_path(standardize, counts, imputed, traits):
    G = genetics.Genotypes(counts)
    penalty = genetics.ld_tree(G, merge=False)
    rule, coef = genetics.HFS(G, traits, penalty, standardize=standardize), np.zeros((90, 3))
    options = {"tol": 1e-11, "standardize": standardize}
    whole = slep.path(G, traits, penalty, n_lambdas=12, min_ratio=0.3, screening=False, **options)
    assert rule.lambda_max == pytest.approx(whole.lambda_max)
    for fit in whole[1:]:
        kept = np.isin(np.arange(90), rule.survivors(coef, fit.lam))
        assert kept.sum() < 60
        coef = slep.fit(imputed * kept, traits, penalty, fit.lam, **options).coef
        np.testing.assert_allclose(coef, fit.coef, atol=1e-4)


def test_three_quarters_of_the_zero_rows_are_rejected_mostly_in_the_first_layer(rng):
    X, y, _ = recipes.stm(rng, 60, 2000)
    penalty = recipes.layered_tree(2000)
    fits = slep.path(X, y, penalty, intercept=False, min_ratio=0.05, tol=1e-8)
    ratios = genetics.HFS(X, y, penalty, intercept=False).rejection_ratios(fits)
    assert ratios.shape == (100, 3)
    assert ratios.sum(axis=1).max() <= 1
    assert ratios.sum(axis=1).mean() >= 0.75
    assert ratios[:, 0].sum() > 0.8 * ratios.sum()


def test_screening_needs_a_tree_over_every_feature(imputed, traits):
    with pytest.raises(ValueError, match=r"penalty is .*must be a slep"):
        genetics.HFS(imputed, traits, L1())
    with pytest.raises(ValueError, match=r"feature 2, .*is in no group"):
        genetics.HFS(imputed, traits, Tree([[0, 1]]))
    whole = Tree([range(90)])
    fits = slep.path(imputed, traits, whole, n_lambdas=2, standardize=True)
    with pytest.raises(ValueError, match=r"fits has .*make both with the same"):
        genetics.HFS(imputed, traits, whole).rejection_ratios(fits)
