"""The public penalties as values, and their mathematics."""

import pickle

import cvxpy as cp
import numpy as np
import pytest
from convex import BLOCKS, LABELS, PENALTIES, N, omega

from slep.penalties import L1, Fused, Group, Overlapping, SparseGroup, Tree


@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize("k", [1, 3])
def test_the_value_is_the_documented_formula(name, k, rng):
    x = rng.standard_normal((N, k))
    assert PENALTIES[name].value(x) == pytest.approx(omega(PENALTIES[name], cp.Constant(x)).value)


@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize("shape", [(N,), (N, 3)])
@pytest.mark.parametrize("step", [0.01, 0.3, 100])
def test_what_the_prox_removes_is_a_subgradient(name, shape, step, rng):
    penalty, v = PENALTIES[name], rng.standard_normal(shape)
    x = penalty.prox(v, step)
    slope = (v - x) / step
    assert penalty.dual_norm(slope) <= 1 + 1e-6
    assert np.vdot(slope, x) == pytest.approx(penalty.value(x), rel=1e-6)


@pytest.mark.parametrize("name", PENALTIES)
def test_a_penalty_is_an_immutable_value(name):
    penalty = PENALTIES[name]
    copy = pickle.loads(pickle.dumps(penalty))
    assert copy == penalty
    assert hash(copy) == hash(penalty)
    assert list(PENALTIES.values()).count(penalty) == 1
    with pytest.raises(AttributeError):
        copy.weights = 2


def test_a_penalty_keeps_its_own_copy_of_the_weights():
    weights = np.ones(2)
    penalty = L1(weights)
    weights[0] = 5
    assert penalty.value([1, 1]) == 2
    assert not pickle.loads(pickle.dumps(penalty)).weights.flags.writeable


@pytest.mark.parametrize(
    "groups", [LABELS, LABELS - 2.5, list("abcdef" * 4), np.array(BLOCKS), list(map(set, BLOCKS))]
)
def test_groups_may_be_labels_or_lists(groups):
    assert Group(groups, range(6)) == Group(BLOCKS, range(6))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: L1([1, -1]), "weights holds -1"),
        (lambda: Fused(-1), "fusion is -1"),
        (lambda: Fused(1, along="rows"), "along is 'rows'"),
        (lambda: Group(5), "groups is 5"),
        (lambda: Group([[0, 1], [1, 2]]), "index 1 more than once"),
        (lambda: Group([0, np.nan]), "groups holds NaN"),
        (lambda: Group([0, [1, 2]]), "groups mixes"),
        (lambda: Group([[0], [1]], [1]), "weights has 1 entries; it needs 2, one per group"),
        (lambda: Group([[True, False]]), "flatnonzero"),
        (lambda: SparseGroup([0, 1], 1.5), "l1_ratio is 1.5"),
        (lambda: Overlapping([[0, -1]]), "groups holds -1"),
        (lambda: Tree([[0, 1], [1, 2]]).value([1, 1, 1]), "use Overlapping"),
    ],
)
def test_a_bad_penalty_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
