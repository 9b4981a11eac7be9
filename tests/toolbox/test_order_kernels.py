import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import slep
from slep._ext.penalties.heap import Heap
from slep.toolbox.engine.options import Options
from slep.toolbox.kernels.order_trees import parents_from

PARENT_OF = {
    "sequence_bottomup": lambda j: j - 1,
    "sequence_topdown": lambda j: j - 1,
    "orderTreeBinary": lambda j: (j + 1) // 2 - 1,
    "orderTreeDepth1": lambda j: 0,
}


def random_tree(rng, n, reach):
    """Parents under a shuffled numbering; a short reach makes the tree deep."""
    names, parents = rng.permutation(n), np.full(n, -1)
    for j in range(1, n):
        parents[names[j]] = names[rng.integers(max(0, j - reach), j)]
    return parents


def write_tree(path, parents):
    children = [np.flatnonzero(parents == node) + 1 for node in range(len(parents))]
    records = [[node + 1, len(below), *below] for node, below in enumerate(children)]
    path.write_text("\n".join(" ".join(map(str, record)) for record in records))
    return int(np.argmin(parents)) + 1


def assert_is_projection(x, u, parents, nonnegative=True):
    """x is in the cone, and u - x is orthogonal to it and in the polar cone."""
    edges, slack = parents >= 0, 1e-13 * len(u) * np.abs(u).max()
    assert (x[edges] <= x[parents[edges]]).all()
    assert abs((u - x) @ x) <= slack * np.abs(u).max()
    # The cone is spanned by the connected sets that hold the root: find the one of largest sum.
    downwards = [int(np.argmin(parents))]
    for node in downwards:
        downwards.extend(np.flatnonzero(parents == node))
    best = u - x
    for node in downwards[:0:-1]:
        best[parents[node]] += max(best[node], 0)
    assert best[downwards[0]] <= slack
    assert x.min() >= 0 if nonnegative else abs(np.sum(u - x)) <= slack


def vectors(rng, n):
    yield rng.standard_normal(n)
    yield rng.integers(-2, 4, n).astype(float)
    yield np.arange(n) - n / 3
    yield 1e150 * rng.standard_normal(n)
    yield 1e-150 * rng.random(n)


@pytest.mark.parametrize("kernel", PARENT_OF)
@pytest.mark.parametrize("n", [1, 2, 6, 7, 300])
def test_the_fixed_trees_give_the_projection(rng, kernel, n):
    parents = np.array([-1, *map(PARENT_OF[kernel], range(1, n))])
    for u in vectors(rng, n):
        assert_is_projection(getattr(slep, kernel)(u, n), u, parents)


@pytest.mark.parametrize("reach", [1, 3, 1000])
@pytest.mark.parametrize("n", [1, 5, 300])
def test_a_tree_from_a_file_gives_the_projection(rng, tmp_path, n, reach):
    parents, path = random_tree(rng, n, reach), tmp_path / "tree.txt"
    root = write_tree(path, parents)
    for u in vectors(rng, n):
        assert_is_projection(slep.orderTree(path, u, root, n), u, parents)
        free = slep.orderTree_without_nonnegative(str(path), u, root, n)
        assert_is_projection(free, u, parents, nonnegative=False)


def test_the_proximal_step_agrees_with_cvxpy(rng):
    parents, u, x = random_tree(rng, 50, 6), 1 + rng.standard_normal(50), cp.Variable(50)
    nodes = np.flatnonzero(parents >= 0)
    objective = cp.Minimize(cp.sum_squares(x - u) / 2 + 0.4 * cp.sum(x))
    cp.Problem(objective, [x >= 0, x[nodes] <= x[parents[nodes]]]).solve(cp.CLARABEL)
    assert_allclose(Heap(parents).proximal(u, 0.4), x.value, atol=1e-4)


def test_a_tree_may_be_as_deep_as_it_is_large():
    n = 300_000
    assert_allclose(slep.sequence_bottomup(np.arange(n), n), (n - 1) / 2)


@pytest.mark.parametrize(
    "content",
    [
        b"3 2 1 4\n1 1 2\n",
        b"\xef\xbb\xbf3\t2\t1\t4\r\n\r\n1\t1\t2",
        b"2 0 1 1 2 4 0 3 2 4 1",
        b" 3 2 1 4\r 1 1 +2 ",
    ],
)
def test_the_layout_of_the_file_does_not_matter(tmp_path, content):
    (tmp_path / "tree").write_bytes(content)
    assert_array_equal(slep.orderTree(tmp_path / "tree", [1, 3, 4, -1], 3, 4), [2, 2, 4, 0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"1 2 2 3", "node 4 cannot be reached"),
        (b"", "node 2 cannot be reached"),
        (b"1 1 2 3 1 4 4 1 3", "node 3 is in or under a cycle"),
        (b"1 3 2 3 4 2 1 3", "node 3 is a child of 1 and again of 2"),
        (b"1 1 2 1 2 3 4", "node 1 has two records"),
        (b"1 3 2 3 4 2 1 1", "the root, 1, is a child of node 2"),
        (b"1 3 2 3 5", "5 is no node"),
        (b"0 3 1 2 3", "0 is no node"),
        (b"1 3 2 3 3.5", "'3.5'"),
        (b"1 3 2 3 " + 30 * b"9", "too large"),
        (b"1 3 2 3", "node 1 is cut short"),
        (b"1 3 2 3 4 2", "node 2 is cut short"),
        (b"1 -1 2", "node 1 has -1 children"),
        (b"1 3 2 3 four", "'four'"),
        (b"\xff\xfe1\x00", "utf-8"),
        pytest.param(b"1 3 2 3 4" + b" " * 2_000_000, "longer than the limit", id="long"),
    ],
)
def test_a_file_that_is_no_tree_is_refused_with_the_cause(tmp_path, content, message):
    (tmp_path / "tree").write_bytes(content)
    with pytest.raises(ValueError, match=f"FileName.*{message}"):
        slep.orderTree(tmp_path / "tree", np.ones(4), 1, 4)


def test_a_missing_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        slep.orderTree(tmp_path / "tree", np.ones(4), 1, 4)


@pytest.mark.parametrize("kernel", PARENT_OF)
@pytest.mark.parametrize(
    ("u", "n", "message"),
    [([1, 2], 0, "n is 0"), ([1, 2], 1e12, "u has 2 entries"), ([1, np.inf], 2, "u holds NaN")],
)
def test_bad_input_is_named(kernel, u, n, message):
    with pytest.raises(ValueError, match=message):
        getattr(slep, kernel)(u, n)


@pytest.mark.parametrize(
    ("opts", "message"),
    [
        ({"treeFlag": 1.5}, "opts.treeFlag is 1.5"),
        ({"treeFlag": 4, "rootNum": 1}, "needs opts.FileName"),
        ({"treeFlag": 4, "FileName": "tree"}, "needs opts.rootNum"),
        ({"treeFlag": 4, "FileName": 7, "rootNum": 1}, "opts.FileName is 7"),
        ({"treeFlag": 4, "FileName": "tree", "rootNum": 5}, "opts.rootNum is 5"),
    ],
)
def test_bad_options_for_the_tree_are_named(opts, message):
    with pytest.raises(ValueError, match=message):
        parents_from(Options("orderLeast", opts, {}, opts), 4)


@pytest.mark.parametrize("parents", [[-1, 2], [-2, 0], [-1, 2, 1], [0]])
def test_the_penalty_takes_trees_only(parents):
    with pytest.raises(ValueError, match="parents holds"):
        Heap(np.array(parents))
