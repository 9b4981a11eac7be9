from itertools import pairwise

import cvxpy as cp
import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose

import slep


def random_ranges(rng, first, stop):
    """Nested ranges, children first, with gaps, copies and empty ones among them."""
    cuts = np.unique([first, stop, *rng.integers(first, stop + 1, 2)])
    ranges = []
    for part in pairwise(cuts):
        if part != (first, stop) and rng.random() < 0.8:
            ranges += random_ranges(rng, *part)
    return ranges + [(first, stop)] * rng.integers(1, 3) + [(stop, stop)] * (rng.random() < 0.1)


def random_trees(rng, count=60):
    """n, G or None, ind, and the weighted sets with children first."""
    for trial in range(count):
        n = rng.choice([1, 2, 9, 70])
        ranges, members = random_ranges(rng, 0, n), rng.permutation(n) if trial % 2 else None
        weights = rng.choice([0, 0.2, 0.7], len(ranges))
        weights[-2:] = 0.3  # of the root
        order = np.arange(n) if members is None else members
        sets = [(order[a:b], weight) for (a, b), weight in zip(ranges, weights, strict=True)]
        ind = np.array([(a + 1, b, w) for (a, b), w in zip(ranges, weights, strict=True)]).T
        if trial % 3 == 0:
            ind = rng.permutation(ind, axis=1)
        if trial % 5 < 2:
            ind, sets = np.c_[[-1, -1, 0.1], ind], [([j], 0.1) for j in range(n)] + sets
        yield n, None if members is None else members + 1, ind, sets


def call(name, data, G, ind):
    if G is None:
        return getattr(slep, name)(data, *data.shape, ind, ind.shape[1])
    return getattr(slep, f"general_{name}")(data, *data.shape, G, ind, ind.shape[1])


def shrink_in_turn(v, sets, tau=1.0):
    x = v.copy()
    for members, weight in sets:
        if (length := norm(x[members])) > 0:
            x[members] *= max(1 - tau * weight / length, 0)
    return x


@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_the_step_shrinks_every_node_after_its_children(rng, scale):
    for n, G, ind, sets in random_trees(rng):
        V, scaled = rng.standard_normal((35, n)), ind * [[1], [1], [scale]]
        X = call("altra_mt", scale * V, G, scaled) / scale
        for row in (0, 34):
            expected = shrink_in_turn(V[row], sets)
            assert_allclose(X[row], expected, atol=1e-13)
            assert_allclose(call("altra", scale * V[row], G, scaled) / scale, expected, atol=1e-13)
            assert ((X[row] == 0) == (expected == 0)).all()


def test_what_the_step_removes_is_a_subgradient(rng):
    for n, G, ind, sets in random_trees(rng):
        v = 2 * rng.standard_normal(n)
        x = call("altra", v, G, ind)
        value = call("treeNorm", x, G, ind)
        assert value == pytest.approx(sum(weight * norm(x[members]) for members, weight in sets))
        assert (v - x) @ x == pytest.approx(value)
        assert call("findLambdaMax", v - x, G, ind) <= 1 + 1e-11


def test_the_step_agrees_with_cvxpy(rng):
    for n, G, ind, sets in random_trees(rng, 6):
        v, x = 2 * rng.standard_normal(n), cp.Variable(n)
        penalty = sum(weight * cp.norm(x[members]) for members, weight in sets if len(members))
        cp.Problem(cp.Minimize(cp.sum_squares(x - v) / 2 + penalty)).solve(cp.CLARABEL)
        assert_allclose(call("altra", v, G, ind), x.value, atol=2e-3)


@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_lambda_max_is_the_least_factor_that_gives_zero(rng, scale):
    for n, G, ind, sets in random_trees(rng):
        V = scale * rng.standard_normal((3, n))
        each = [call("findLambdaMax", v, G, ind) for v in V]
        assert not call("altra", V[0], G, ind * [[1], [1], [each[0]]]).any()
        assert shrink_in_turn(V[0] / scale, sets, each[0] / scale * (1 - 1e-10)).any()
        assert call("findLambdaMax_mt", V, G, ind) == pytest.approx(max(each), rel=1e-11, abs=0)


def test_any_two_ranges_are_refused_just_when_they_cross():
    ranges = [(a, b) for a in range(1, 6) for b in range(a, 6)]
    for a, b in ranges:
        for c, d in ranges:
            ind = np.array([[a, c], [b, d], [1, 1]])
            for G in (None, np.arange(5, 0, -1)):
                if a < c <= b < d or c < a <= d < b:
                    with pytest.raises(ValueError, match="without nesting"):
                        call("altra", np.ones(5), G, ind)
                else:
                    assert call("altra", np.ones(5), G, ind).min() < 1


def test_an_entry_in_no_weighted_node_has_no_lambda_max():
    ind = np.array([[1, 3], [2, 3], [2, 0]])
    assert call("findLambdaMax", np.array([3.0, 4, 0, 0]), None, ind) == pytest.approx(2.5)
    for v in ([3.0, 4, 1, 0], [3.0, 4, 0, 1]):
        with pytest.raises(ValueError, match="infinite"):
            call("findLambdaMax", np.array(v), None, ind)


def test_long_ranges_keep_their_digits_beside_huge_entries(rng):
    x = rng.standard_normal(50_000) * np.repeat([1e150, 1e-150, 1], [1000, 45_000, 4000])
    ends = np.sort(rng.integers(1001, 46_001, (2, 300)), axis=0)
    ind = np.vstack([ends, rng.random(300)])
    norms = 1e-150 * np.array([np.linalg.norm(1e150 * x[a - 1 : b]) for a, b in ends.T])
    assert_allclose(slep.treeNorm(x, x.size, ind, 300), ind[2] @ norms, rtol=1e-13)
    assert_allclose(slep.computeLambda2Max(x, x.size, ind, 300), max(norms / ind[2]), rtol=1e-13)
