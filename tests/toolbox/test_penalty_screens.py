"""The screens of the fused, order and overlapping penalties hold for every shape and weight."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.linalg import aslinearoperator

import slep

M, N = 150, 1800
OPTS = {"tFlag": 5, "maxIter": 40, "rFlag": 1}


def problem(rng):
    """Neighbouring columns are alike, and the truth reaches both ends."""
    A = rng.standard_normal((M, N + 1))
    A = (A[:, 1:] + rng.random() * A[:, :-1]) * rng.lognormal(0, 0.3, N)
    A[:, rng.integers(0, N, 20)] = 0
    x = np.zeros(N)
    x[:4], x[-3:], x[700:708], x[rng.integers(0, N, 3)] = 2, 1, -1, 2
    return A, A @ x + rng.standard_normal(M)


def both_ways(solver, A, *arguments, **options):
    fast, plain = (
        solver(design, *arguments, OPTS, **options) for design in (A, aslinearoperator(A))
    )
    assert plain.x.any()
    assert_allclose(fast.funVal, plain.funVal, rtol=1e-9)
    assert_allclose(fast.x, plain.x, atol=1e-9)
    return fast, plain


@pytest.mark.parametrize("z", [0.03, 0.2])
@pytest.mark.parametrize("fusion", [0, 0.02, 0.2, 0.6])
def test_fused(rng, z, fusion):
    both_ways(slep.fusedLeastR, *problem(rng), z, fusedPenalty=fusion)


@pytest.mark.parametrize("z", [0.02, 0.2])
@pytest.mark.parametrize("tree", [1, 2, 3, 4])
def test_order(rng, tmp_path, z, tree):
    parents, names = rng.integers(0, np.arange(1, N)), np.r_[1, 2 + rng.permutation(N - 1)]
    children = [names[1:][parents == node] for node in range(N)]
    words = np.concatenate([[names[j], len(below), *below] for j, below in enumerate(children)])
    np.savetxt(tmp_path / "tree", words, "%d")
    options = {"treeFlag": tree, "FileName": tmp_path / "tree", "rootNum": 1}
    both_ways(slep.orderLeast, *problem(rng), z, **options)


@pytest.mark.parametrize("z", [(0, 150), (0.1, 60), (0.3, 0)])
@pytest.mark.parametrize("scattered", [False, True])
def test_overlapping_groups_and_their_counts(rng, z, scattered):
    G = np.arange(0, N - 5, 3)[:, None] + np.arange(1, 7)
    G = rng.integers(1, N + 1, G.shape) if scattered else G
    stops = 6 * np.arange(1, len(G) + 1)
    ind = [stops - 5, stops, rng.choice([0, 1, 2], len(G), p=[0.02, 0.49, 0.49])]
    fast, plain = both_ways(slep.overlapping_LeastR, *problem(rng), z, G=G.ravel(), ind=ind)
    for count in ("pp", "qq", "zg"):
        assert_array_equal(fast.res[count], plain.res[count])
