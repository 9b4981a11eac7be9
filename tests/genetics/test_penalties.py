import pickle
import warnings

import cvxpy as cp
import numpy as np
import pytest
from scipy.sparse import csc_array
from scipy.sparse.linalg import aslinearoperator

import slep
from slep import genetics
from slep.penalties import L1, Fused, GraphFused, Group, ResponseTree, Tree

TIGHT = {"solver": "CLARABEL", "tol_gap_abs": 1e-9, "tol_gap_rel": 1e-9, "tol_feas": 1e-9}
P, T = 14, 6


def random_edges(rng, size, count):
    """They may repeat, with either sign, and close frustrated cycles."""
    pairs = np.array([rng.choice(size, 2, replace=False) for _ in range(count)])
    return np.column_stack([pairs, rng.uniform(0.2, 1, count) * rng.choice([-1, 1], count)])


def draw(name, rng):
    fusion = rng.choice([0.1, 0.5, 2])
    return {
        "graph": GraphFused(random_edges(rng, T, 9), None, fusion),
        "features": GraphFused(None, random_edges(rng, P, 12), fusion),
        "two graphs": GraphFused(random_edges(rng, T, 5), random_edges(rng, P, 9), fusion, 0.4),
        "responses": genetics.response_tree(rng.standard_normal((9, T))),
        "stm": Tree([range(6), range(3), range(6, P), [8, 11], *np.arange(P)[:, None]]),
    }[name]


NAMES = ["graph", "features", "two graphs", "responses", "stm"]


def jumps(penalty, B):
    total = 0
    sides = (penalty.responses, penalty.fusion, B.T), (penalty.features, penalty.feature_fusion, B)
    for edges, fusion, rows in sides:
        C = np.zeros((len(edges) + 1, rows.shape[0]))
        for e, (a, b, w) in enumerate(edges):
            C[e, [int(a), int(b)]] = abs(w), -w
        total += fusion * cp.sum(cp.abs(C @ rows))
    return total


def omega(penalty, B):
    if isinstance(penalty, GraphFused):
        return cp.sum(cp.abs(B)) + jumps(penalty, B)
    if isinstance(penalty, Tree):
        return sum(cp.norm(B[group], "fro") for group in penalty.groups)
    parts = zip(penalty.groups, penalty.weights, strict=True)
    return sum(weight * cp.sum(cp.norm(B[:, group], axis=1)) for group, weight in parts)


def least(objective, constraints=()):
    with warnings.catch_warnings():  # it may stop just short of TIGHT, well within what is tested
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        return cp.Problem(cp.Minimize(objective), list(constraints)).solve(**TIGHT)


def data(rng, n=25):
    X = rng.standard_normal((n, P))
    B = rng.standard_normal((P, 1)) * rng.choice([-1, 0, 1], T) * (rng.random((P, 1)) < 0.4)
    return X, 2 + X @ B + rng.standard_normal((n, T))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("seed", range(3))
def test_a_path_reaches_the_conic_optimum(name, seed):
    rng = np.random.default_rng(seed)
    penalty, (X, Y) = draw(name, rng), data(rng, (25, 10, 40)[seed])
    B, c = cp.Variable((P, T)), cp.Variable((1, T))
    loss = cp.sum_squares(X @ B + np.ones((len(X), 1)) @ c - Y) / 2
    for fit in slep.path(X, Y, penalty, [0.6, 0.1], relative=True, tol=1e-9):
        assert fit.objective == pytest.approx(least(loss + fit.lam * omega(penalty, B)), rel=1e-7)


@pytest.mark.parametrize("name", ["stm", "two graphs"])
def test_tasks_with_their_own_samples_reach_the_conic_optimum(name, rng):
    penalty, X = draw(name, rng), [rng.standard_normal((8 + 2 * t, P)) for t in range(T)]
    y = [x[:, :3].sum(axis=1) + rng.standard_normal(len(x)) for x in X]
    fit = slep.fit(X, y, penalty, 0.3, relative=True, intercept=False, tol=1e-9)
    B = cp.Variable((P, T))
    loss = sum(cp.sum_squares(X[t] @ B[:, t] - y[t]) / 2 for t in range(T))
    assert fit.objective == pytest.approx(least(loss + fit.lam * omega(penalty, B)), rel=1e-7)


def test_a_positive_graph_takes_the_logistic_loss_and_a_bound_at_zero(rng):
    penalty = GraphFused(np.abs(random_edges(rng, T, 7)), np.abs(random_edges(rng, P, 7)), 0.4)
    X, Y = data(rng)
    signs, B = np.sign(Y - 2), cp.Variable((P, T))
    fit = slep.fit(X, signs, penalty, 2e-3, "logistic", False, 1e-9, nonnegative=True)
    loss = cp.sum(cp.logistic(-cp.multiply(signs, X @ B))) / signs.size
    assert fit.coef.any()
    assert fit.objective == pytest.approx(least(loss + 2e-3 * omega(penalty, B), [B >= 0]), 1e-7)


@pytest.mark.parametrize("name", NAMES)
def test_lambda_max_is_the_least_lam_that_gives_zero(name, rng):
    penalty, (X, Y) = draw(name, rng), data(rng)
    at, below = slep.path(X, Y, penalty, [1, 0.999], relative=True, tol=1e-11)
    assert not at.coef.any()
    assert below.coef.any()


@pytest.mark.parametrize("name", NAMES[:3])
def test_what_the_prox_removes_is_a_subgradient_whatever_came_before(name, rng):
    for _ in range(25):
        penalty = draw(name, rng)
        kernel = penalty.kernel(P, T)
        for step in 10.0 ** rng.uniform(-2, 0, 4):
            V = rng.standard_normal((P, T)).round(rng.choice([0, 1, 9]))
            B = kernel.proximal(V, step)
            assert penalty.dual_norm(V - B) <= step * (1 + 1e-10)
            assert np.vdot(V - B, B) == pytest.approx(step * penalty.value(B), rel=1e-10, abs=1e-12)


@pytest.mark.parametrize("scale", [1e-140, 1, 1e140])
def test_a_chain_is_the_fused_lasso_up_to_signs_with_exact_ties(scale, rng):
    v, signs = scale * rng.standard_normal(300).cumsum(), rng.choice([-1, 1], 300)
    chain = np.column_stack([np.arange(299), np.arange(1, 300), signs[:-1] * signs[1:]])
    x = signs * GraphFused(features=chain, fusion=8).prox(signs * v, scale)
    expected = Fused(8).prox(v, scale)
    np.testing.assert_allclose(x, expected, atol=1e-11 * scale)
    assert len(np.unique(x)) == len(np.unique(expected)) < 150


@pytest.mark.parametrize("reach", [1, 2])
def test_long_ties_on_a_chain_or_a_band_reach_the_conic_optimum(reach, rng):
    v, x = 3 + rng.standard_normal(600) + np.linspace(0, 2, 600), cp.Variable(600)
    edges = np.array([(j, j + d) for d in range(1, reach + 1) for j in range(600 - d)])
    cost = cp.sum_squares(x - v) / 2 + cp.norm1(x) + 20 * cp.norm1(x[edges[:, 0]] - x[edges[:, 1]])
    least = cp.Problem(cp.Minimize(cost)).solve(cp.CLARABEL)
    x.value = GraphFused(features=edges, fusion=20).prox(v, 1)
    assert cost.value == pytest.approx(least, rel=1e-7)


@pytest.mark.parametrize("fusion", [0.05, 0.4, 3])
@pytest.mark.parametrize("feature_fusion", [0, 0.05, 1])
def test_working_sets_change_no_solution(fusion, feature_fusion, imputed, traits):
    penalty = genetics.GraphGuided(fusion, feature_fusion, feature_threshold=0.6)(imputed, traits)
    assert len(penalty.responses) == 3
    options = {"n_lambdas": 12, "min_ratio": 0.05, "tol": 1e-10}
    screened = slep.path(imputed, traits, penalty, **options)
    whole = slep.path(imputed, traits, penalty, screening=False, **options)
    np.testing.assert_allclose(screened.objective, whole.objective, rtol=1e-9)


@pytest.mark.parametrize("builder", [genetics.TreeGuided(), genetics.GraphGuided(0.1)])
@pytest.mark.parametrize("features", [15, 90])
@pytest.mark.parametrize(
    "options", [{}, {"ridge": 3}, {"intercept": False}, {"sample_weight": np.arange(61) % 3}]
)
def test_many_responses_give_the_path_of_an_opaque_operator(builder, features, options, imputed):
    """They share a Gram matrix until the features outnumber the samples; an operator has none."""
    X, Y = imputed[:, :features].copy(), imputed[:, 3:] @ np.cos(np.arange(87 * 9)).reshape(87, 9)
    X[:, 1], X[:, 2] = 1, X[:, 0]
    options = options | {"n_lambdas": 5, "min_ratio": 0.03, "tol": 1e-9}
    plain = slep.path(aslinearoperator(X), Y, builder(X, Y), **options)
    for A in X, csc_array(X):
        fits = slep.path(A, Y, builder(X, Y), **options)
        assert fits.converged.all()
        np.testing.assert_allclose(fits.objective, plain.objective, rtol=2e-9)


def test_lambda_max_at_fixed_gammas_is_the_largest_fused_correlation(rng):
    X, Y = data(rng)
    edges = random_edges(rng, T, 6), random_edges(rng, P, 6)
    V, B = X.T @ (Y - Y.mean(axis=0)), cp.Variable((P, T))
    gammas = GraphFused(*edges, 4, 2)
    least(cp.sum_squares(B - V) / 2 + jumps(gammas, B))
    np.testing.assert_allclose(gammas.fuse(V), B.value, atol=1e-4)
    top = np.abs(gammas.fuse(V)).max()
    assert slep.lambda_max(X, Y, GraphFused(*edges, 4 / top, 2 / top)) == pytest.approx(top, 1e-9)


def test_no_edges_or_extreme_heights_give_the_lasso_and_the_multi_task_lasso(rng):
    V, merges = rng.standard_normal((P, 3)), np.array([[0, 1, 2.0, 2], [2, 3, 2, 3]])
    for penalty, same in [
        (GraphFused(), L1()),
        (genetics.linkage_tree(merges), L1()),
        (genetics.linkage_tree(merges * [1, 1, 0, 1]), Group()),
    ]:
        np.testing.assert_allclose(penalty.prox(V, 0.7), same.prox(V, 0.7), atol=1e-11)


@pytest.mark.parametrize("name", NAMES)
def test_a_penalty_survives_pickling(name, rng):
    penalty = draw(name, rng)
    assert pickle.loads(pickle.dumps(penalty)) == penalty


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: GraphFused([[0, 0]]), "joins 0 to itself"),
        (lambda: GraphFused([[0, 1.5]]), "responses"),
        (lambda: GraphFused([[0, -1]]), "responses"),
        (lambda: GraphFused([[0, 1, np.nan]]), "responses"),
        (lambda: GraphFused(np.ones((4, 4))), "one row per edge"),
        (lambda: GraphFused([[0, 1]], fusion=-1), "fusion"),
        (lambda: GraphFused([[0, 1]], fusion=1e200), "the limit is"),
        (lambda: GraphFused([[0, T]]), "there are 6 responses"),
        (lambda: GraphFused(None, [[0, P]]), "there are 14 features"),
        (lambda: ResponseTree([[0, T]]), "there are 6 responses"),
        (lambda: ResponseTree([[0, 1], [1, 2]]), "overlaps"),
    ],
)
def test_a_bad_structure_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make().value(np.ones((P, T)))
