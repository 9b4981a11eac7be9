import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import slep
from slep._ext.penalties.overlapping import Overlapping
from slep.toolbox.kernels.overlapping import read_groups

P = 40
LAYOUTS = {
    "chain": lambda rng: [np.arange(j, j + 8) for j in range(0, P - 7, 4)],
    "windows": lambda rng: [np.arange(j, j + 4) for j in range(P - 3)],
    "repeats": lambda rng: [rng.integers(0, P, rng.integers(1, 12)) for _ in range(20)],
    "nested": lambda rng: [np.arange(j, P) for j in range(0, P, 2)],
    "copies": lambda rng: 4 * [rng.permutation(P)[:9] for _ in range(3)],
}


def table_of(groups, weights):
    stops = np.cumsum([len(group) for group in groups])
    return np.array([np.r_[0, stops[:-1]], stops - 1, weights]), np.concatenate(groups)


def overlapping(v, lambda1, lambda2, w, G, g=None):
    g = np.shape(w)[-1] if g is None else g
    return slep.overlapping(v, len(v), g, lambda1, lambda2, w, G, None, 1000, 2, 1e-8)


def conic_solution(V, lambda1, groups, radii):
    X = cp.Variable(V.shape)
    norms = cp.hstack([cp.norm(X[group], "fro") for group in groups])
    objective = cp.sum_squares(X - V) / 2 + lambda1 * cp.sum(cp.abs(X)) + radii @ norms
    cp.Problem(cp.Minimize(objective)).solve(cp.CLARABEL)
    return X, objective


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("share", [0.3, 0.6, 0.9])
def test_no_conic_solution_is_better(rng, layout, share):
    groups, v = LAYOUTS[layout](rng), rng.standard_normal(P)
    weights = rng.integers(0, 4, len(groups))
    lambda2 = share * P / (weights @ np.sqrt([len(group) for group in groups]))
    x, _, penalty2 = overlapping(v, 0.1, lambda2, *table_of(groups, weights))
    X, objective = conic_solution(v[:, None], 0.1, groups, lambda2 * weights)
    assert_allclose(x, X.value[:, 0], atol=2e-3)
    theirs, X.value = objective.value, x[:, None]
    assert objective.value <= theirs + 1e-12
    norms = np.array([np.linalg.norm(x[group]) for group in groups])
    assert penalty2[0] == pytest.approx(weights @ norms)
    assert penalty2[4] == np.sum(norms == 0)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_gap_is_reached_in_few_passes_even_at_the_threshold(rng, layout):
    for trial in range(150):
        groups = LAYOUTS[layout](rng)
        v = (rng.standard_normal(P), np.ones(P), rng.integers(0, 3, P))[trial % 3]
        weights = np.sqrt([len(group) for group in groups]) ** (trial % 2)
        lambda2 = np.abs(v).sum() / (weights @ np.sqrt([len(group) for group in groups]))
        x, gap, penalty2 = overlapping(v, 0, lambda2, *table_of(groups, weights))
        scale = lambda2 * weights @ [np.linalg.norm(v[group]) for group in groups]
        assert 0 <= gap <= 1e-14 * scale
        assert penalty2[3] < 3000
        # What the step removes is a subgradient, so it gives the penalty of x.
        assert (v - x) @ x == pytest.approx(lambda2 * penalty2[0], abs=1e-7 * scale)


@pytest.mark.parametrize("scale", [1e-170, 1e-150, 1e150])
def test_the_step_scales_with_its_data(rng, scale):
    groups, v = LAYOUTS["chain"](rng), rng.standard_normal(P)
    table = table_of(groups, np.ones(len(groups)))
    plain, scaled = (
        overlapping(v, 0.1, 1, *table),
        overlapping(scale * v, scale / 10, scale, *table),
    )
    assert_allclose(scaled.x / scale, plain.x, atol=1e-12)
    assert_allclose(scaled.penalty2 / [scale, 1, 1, 1, 1], plain.penalty2)


def test_groups_that_vanish_only_together_are_exactly_zero():
    x, _, penalty2 = overlapping([1, 1, 1, 5], 0, 1.2, [[0, 1], [1, 2], [1, 1]], [0, 1, 2])
    assert_array_equal(x, [0, 0, 0, 5])
    assert (penalty2[2], penalty2[4]) == (0, 2)


def test_rows_are_shortened_under_the_frobenius_norm(rng):
    groups, V = LAYOUTS["chain"](rng), rng.standard_normal((P, 3))
    w, G = table_of(groups, np.full(len(groups), 2.0))
    penalty = Overlapping(P, *read_groups(G, w, P, 0, ("G", "w")), 0.2, 3)
    X, objective = conic_solution(V, 0.2, groups, w[2])
    ours = penalty.proximal(V, 1)
    assert_allclose(ours, X.value, atol=2e-3)
    assert np.sum((ours - V) ** 2) / 2 + penalty.evaluate(ours) == pytest.approx(objective.value)


def test_the_step_before_does_not_change_the_result(rng):
    groups = LAYOUTS["windows"](rng)
    w, G = table_of(groups, np.ones(len(groups)))
    penalty = Overlapping(P, *read_groups(G, w, P, 0, ("G", "w")), 0.5)
    for tau in rng.uniform(0, 0.6, 50):
        v = rng.standard_normal(P)
        assert_allclose(penalty.proximal(v, tau), overlapping(v, tau / 2, tau, w, G).x, atol=1e-6)


@pytest.mark.parametrize(
    ("w", "G", "g"),
    [([], [], 0), ([[1], [0], [9]], [0, 1], 1), ([[0, 0], [1, 7], [0, np.nan]], [0, 1], 1)],
)
def test_absent_empty_and_weightless_groups_leave_the_threshold(w, G, g):
    assert_array_equal(overlapping([3, -2], 1, 1, w, G, g).x, [2, -1])


@pytest.mark.parametrize(
    ("w", "G", "g", "message"),
    [
        ([[0], [1], [1]], [0, 2], 1, "G holds 2"),
        ([[0], [1], [1]], [0, 0.5], 1, "G holds 0.5"),
        ([[0], [2], [1]], [0, 1], 1, "column 1 of w runs from 0 to 2"),
        ([[-1], [1], [1]], [0, 1], 1, "column 1 of w runs from -1"),
        ([[2], [0], [1]], [0, 1], 1, "column 1 of w runs from 2 to 0"),
        ([[0.5], [1], [1]], [0, 1], 1, "column 1 of w runs from 0.5"),
        ([[0], [1], [-1]], [0, 1], 1, "w has the weight -1"),
        ([[0], [1], [np.nan]], [0, 1], 1, "w has the weight nan"),
        ([[0], [1], [1]], [0, 1], 2, "w has shape"),
        (np.tile([[0], [29_999], [1]], 30_000), np.zeros(30_000), 30_000, "the limit is"),
    ],
)
def test_bad_groups_are_named(w, G, g, message):
    with pytest.raises(ValueError, match=message):
        overlapping([3, -2], 1, 1, w, G, g)


def test_a_transposed_table_is_refused():
    with pytest.raises(ValueError, match=r"ind has shape \(2, 3\); it needs 3 rows"):
        read_groups([1, 2], [[1, 1, 1], [2, 2, 1]], 2, 1, ("G", "ind"))


def test_a_long_chain_of_equal_groups_at_its_threshold_converges():
    groups = [np.array([j, j + 1]) for j in range(1000)]
    _, gap, penalty2 = overlapping(np.ones(1001), 0, 0.5**0.5, *table_of(groups, np.ones(1000)))
    assert gap <= 1e-11
    assert penalty2[3] < 10_000


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_counts_are_those_of_dropping_groups_one_at_a_time(rng, layout):
    for lambda2 in np.linspace(0.5, 3, 20):
        groups, v = LAYOUTS[layout](rng), rng.standard_normal(P)
        u = np.maximum(np.abs(v) - 0.3, 0)
        for group in len(groups) * groups:
            u[group] *= np.linalg.norm(u[group]) > lambda2
        penalty2 = overlapping(v, 0.3, lambda2, *table_of(groups, np.ones(len(groups)))).penalty2
        assert penalty2[1] == np.sum(u == 0)
        assert penalty2[2] == sum(not u[group].any() for group in groups)


def test_drops_run_down_a_shuffled_chain_until_a_large_entry_stops_them(rng):
    n, large = 200_000, 150_000
    v = np.ones(n)
    v[0], v[large] = 0, 5
    pairs = rng.permutation(n - 1)[:, None] + [0, 1]
    w, G = table_of([*pairs, np.arange(n)], [*np.ones(n - 1), 1e-3])
    x, _, penalty2 = overlapping(v, 0, 1.01, w, G)
    assert_array_equal(penalty2[1:3], [large, large - 1])
    assert x[large] > 0


def test_entries_of_very_different_sizes_keep_their_own_digits():
    w, G = table_of([[0, 1], [2, 3]], [1e-170, 1e150])
    x = overlapping([3e-170, 4e-170, 3e150, 4e150], 0, 1, w, G).x
    assert_allclose(x, [2.4e-170, 3.2e-170, 2.4e150, 3.2e150])


@pytest.mark.parametrize("seed", [1810, 8897, 10688, 13773, 13987])
def test_settled_groups_do_not_stall_those_that_drift_beside_them(seed):
    rng = np.random.default_rng(seed)
    firsts = rng.integers(0, 60, 15)
    w = [firsts, np.minimum(firsts + rng.integers(0, 40, 15), 59), rng.choice([0.3, 1, 2], 15)]
    assert overlapping(np.ones(60), 0.3, 0.6, w, np.arange(60)).penalty2[3] < 1000
