"""Trees as deep as they are large, and matrices of more than 2³¹ entries."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import slep
from slep import genetics, penalties

DEPTH = 100_000


def prefixes(order):
    """The nodes 1..j for every j, each of weight 1."""
    return np.array([np.ones(DEPTH), np.arange(1, DEPTH + 1), np.ones(DEPTH)])[:, ::order]


@pytest.mark.parametrize("order", [1, -1], ids=["children first", "parents first"])
def test_a_deep_tree_of_groups_shrinks_an_entry_once_for_each_node_above_it(order):
    v, above = np.zeros(DEPTH), DEPTH - 10
    v[10] = 3 * above
    G = np.arange(DEPTH, 0, -1)
    assert_allclose(slep.altra(v, DEPTH, prefixes(order), DEPTH), v * 2 / 3, rtol=1e-9)
    assert_allclose(slep.general_altra(v[::-1], DEPTH, G, prefixes(order), DEPTH)[::-1], v * 2 / 3)
    assert slep.findLambdaMax(v, DEPTH, prefixes(order), DEPTH) == pytest.approx(3)


def test_a_solver_takes_a_deep_tree(rng):
    A, y = rng.standard_normal((5, DEPTH)), rng.standard_normal(5)
    below, at = (slep.tree_LeastR(A, y, z, ind=prefixes(1), rFlag=1, maxIter=5) for z in (0.5, 1))
    assert below.funVal[-1] < y @ y / 2
    assert not at.x.any()


def test_a_chain_in_a_file_is_the_chain(tmp_path, rng):
    nodes, u = rng.permutation(DEPTH), np.linspace(9, -1, DEPTH) + rng.standard_normal(DEPTH)
    records = np.c_[nodes[:-1] + 1, np.ones(DEPTH - 1), nodes[1:] + 1]
    np.savetxt(tmp_path / "chain.txt", records, "%d")
    x = slep.orderTree(tmp_path / "chain.txt", u[nodes.argsort()], nodes[0] + 1, DEPTH)
    assert_allclose(x[nodes], slep.sequence_bottomup(u, DEPTH), atol=1e-12)


def test_the_start_for_many_classes_forms_no_matrix_of_their_pairs():
    Ax = np.ones((2, 2000))
    tracemalloc.start()
    factor = slep.initFactor(1, Ax, Ax, 1, "mcLeastC")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert factor == pytest.approx(1 / Ax.size)
    assert peak < 10 * Ax.nbytes


M, N, TAIL = 4100, 530_000, 100


def mostly_zero(dtype, order, rng):
    """Zero but for the last rows and columns, so that the system need not store the rest."""
    A = np.zeros((M, N), dtype, order)
    A[-40:, -TAIL:] = rng.integers(3, size=(40, TAIL))
    assert (M - 40) * N > 2**31
    return A, A[:, -TAIL:].astype(float)


@pytest.mark.large
@pytest.mark.parametrize("storage", ["F", "C"])
def test_the_toolbox_reads_doubles_past_entry_2_to_the_31(storage, rng):
    A, tail = mostly_zero(float, storage, rng)
    y, opts = tail[:, -3:].sum(axis=1), {"rFlag": 1, "tFlag": 5, "maxIter": 10}
    x, expected = (slep.LeastR(matrix, y, 0.3, opts).x for matrix in (A, tail))
    assert expected.any()
    assert_allclose(x, np.r_[np.zeros(N - TAIL), expected], atol=1e-9)


@pytest.mark.large
@pytest.mark.parametrize("storage", ["F", "C", "genotypes"])
def test_the_certified_solver_reads_bytes_past_entry_2_to_the_31(storage, rng):
    A, tail = mostly_zero(np.int8, "C" if storage == "C" else "F", rng)
    A, y = genetics.Genotypes(A) if storage == "genotypes" else A, tail[:, -3:].sum(axis=1)
    fit, expected = (
        slep.fit(matrix, y, penalties.L1(), 0.1, tol=1e-10, relative=True) for matrix in (A, tail)
    )
    assert expected.coef.any()
    assert_allclose(fit.coef, np.r_[np.zeros(N - TAIL), expected.coef], atol=1e-4)


@pytest.mark.large
@pytest.mark.parametrize("solver", [slep.mat_primal, slep.mat_dual])
def test_a_trace_norm_solver_warns_when_it_runs_out_of_iterations(solver, rng):
    A, Y = rng.standard_normal((10, 4)), rng.standard_normal((10, 3))
    A[0, 0] = 1e10
    with pytest.warns(UserWarning, match="duality gap"):
        solver(A, Y, 1)
