"""Adjacency matrices, and the graphs and trees of masks."""

import cvxpy as cp
import numpy as np
import pytest
import scipy.sparse
from convex import Case, assert_certified

import slep
from slep.penalties import GraphFused, block_tree, grid_graph

EDGES = np.array([(0, 1, 2.0), (0, 3, -0.5), (2, 3, 1.0)])
UPPER = scipy.sparse.coo_array((EDGES[:, 2], EDGES[:, :2].T.astype(int)), (4, 4))
LOPSIDED = scipy.sparse.csr_array(np.array([[0, 1, 1], [1, 0, 0], [0, 0, 0]]))


@pytest.mark.parametrize("role", ["features", "responses"])
@pytest.mark.parametrize(
    "matrix",
    [UPPER, UPPER.T.tocsc(), scipy.sparse.lil_matrix(UPPER + UPPER.T + scipy.sparse.identity(4))],
)
def test_an_adjacency_matrix_counts_each_edge_once(matrix, role):
    assert GraphFused(**{role: matrix}) == GraphFused(**{role: EDGES})


@pytest.mark.parametrize("shape", [(9,), (5, 7), (4, 3, 6)])
def test_neighbours_share_a_face(shape, rng):
    mask = rng.random(shape) < 0.7
    places = np.argwhere(mask)
    distances = np.abs(places[:, None] - places).sum(axis=2)
    np.testing.assert_array_equal(grid_graph(mask).toarray(), distances == 1)
    np.testing.assert_array_equal(grid_graph(shape).toarray(), grid_graph(np.ones(shape)).toarray())


def test_blocks_halve_the_box_around_the_mask():
    mask = np.zeros((6, 6), bool)
    mask[1:4, 3:6] = True
    tree = block_tree(mask)
    blocks = [group.tolist() for group in tree.groups]
    assert blocks == [*([j] for j in range(9)), [0, 1, 3, 4], [2, 5], [6, 7], [8]]


@pytest.mark.parametrize("shape", [(1,), (1, 1, 1), (2, 1)])
def test_the_least_masks_work(shape):
    x = np.ones(np.prod(shape))
    assert GraphFused(features=grid_graph(shape)).value(x) == block_tree(shape).value(x) == len(x)


@pytest.mark.parametrize("make", [block_tree, lambda mask: GraphFused(features=grid_graph(mask))])
def test_a_fit_on_a_mask_is_certified_and_takes_covariates(make, rng):
    mask = rng.random((4, 5, 3)) < 0.8
    A, age = rng.standard_normal((40, mask.sum())), rng.standard_normal((40, 1))
    y = A[:, :10].sum(axis=1) + 3 * age[:, 0]
    lam = assert_certified(Case(A, y, make(mask))).lam
    options = {"intercept": False, "tol": 1e-11}
    fit = slep.fit(np.hstack([A, age]), y, make(mask), lam, unpenalized=[mask.sum()], **options)
    rest = np.eye(40) - age @ np.linalg.pinv(age)
    projected = slep.fit(rest @ A, rest @ y, make(mask), lam, **options)
    np.testing.assert_allclose(fit.coef[:-1], projected.coef, atol=1e-5)


def test_edges_go_by_the_columns_of_a_beside_an_unpenalized_one(rng):
    A, y = rng.standard_normal((30, 5)), rng.standard_normal(30)
    fits = [
        slep.fit(A, y, GraphFused(features=graph), 0.5, unpenalized=[0], tol=1e-11).coef
        for graph in (UPPER, EDGES + np.array([1, 1, 0]))
    ]
    np.testing.assert_array_equal(*fits)
    with pytest.raises(ValueError, match="edge at column 0"):
        slep.fit(A, y, GraphFused(features=EDGES), 0.5, unpenalized=[0])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: GraphFused(features=LOPSIDED), r"features\[0, 2\] is 1 but features\[2, 0\] is 0"),
        (lambda: GraphFused(UPPER * np.nan), "responses holds NaN"),
        (lambda: GraphFused(features=np.ones((4, 4))), "scipy.sparse"),
        (lambda: GraphFused(features=UPPER).value(np.ones(5)), "4 x 4 adjacency .* are 5 features"),
        (lambda: grid_graph(np.arange(4.0)), "mask holds 2"),
        (lambda: grid_graph([0, np.nan]), "mask holds nan"),
        (lambda: grid_graph(np.zeros(3, bool)), "False everywhere"),
        (lambda: grid_graph((2, 2, 2, 2)), "1, 2 or 3 axes"),
        (lambda: block_tree((3, 0)), "1, 2 or 3 axes"),
        (lambda: block_tree((10**5, 10**5)), "the limit is"),
    ],
)
def test_a_bad_graph_or_mask_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize("shape", [(3000,), (40, 50), (12, 10, 14)])
@pytest.mark.parametrize("fusion", [0.3, 30])
def test_the_step_on_a_large_grid_is_exact(shape, fusion, rng):
    penalty = GraphFused(features=grid_graph(shape), fusion=fusion)
    v = np.sin(np.arange(np.prod(shape)) / 200) + rng.standard_normal(np.prod(shape))
    x, (a, b) = cp.Variable(len(v)), penalty.features[:, :2].T.astype(int)
    norm = cp.norm1(x) + fusion * cp.norm1(x[a] - x[b])
    cp.Problem(cp.Minimize(cp.sum_squares(x - v) / 2 + 0.1 * norm)).solve(cp.CLARABEL)
    np.testing.assert_allclose(penalty.prox(v, 0.1), x.value, atol=2e-3)
