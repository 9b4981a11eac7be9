"""The proximal point, norm and threshold of a tree of groups."""

from typing import Annotated

from slep._core.types import Array, ArrayLike
from slep._ext.core.arguments import count, indices, leading, leading_matrix, shaped_like
from slep._ext.penalties.l1 import L1
from slep._ext.penalties.tree import RowTrees, Tree
from slep._ext.toolbox.ranges import norm_summary, read_ranges
from slep.toolbox.kernels.tree_tables import read_tree, threshold

__all__ = [
    "altra",
    "altra_mt",
    "computeLambda2Max",
    "findLambdaMax",
    "findLambdaMax_mt",
    "general_altra",
    "general_altra_mt",
    "general_findLambdaMax",
    "general_findLambdaMax_mt",
    "general_treeNorm",
    "treeNorm",
]


def _on_vector(
    v: ArrayLike, n: int, G: ArrayLike | None, ind: ArrayLike, nodes: int
) -> tuple[Tree, Array]:
    entries = leading(v, "v", count(n, "n"))
    nesting, leaf_weight = read_tree(ind, G, len(entries), count(nodes, "nodes"))
    return Tree(nesting, 1, leaf_weight), entries


def _on_rows(
    V: ArrayLike, n: int, k: int, G: ArrayLike | None, ind: ArrayLike, nodes: int
) -> tuple[RowTrees, Array]:
    rows, columns = count(n, "n"), count(k, "k", 1)
    entries = leading_matrix(V, "V", rows, columns)
    nesting, leaf_weight = read_tree(ind, G, columns, count(nodes, "nodes"))
    return RowTrees(nesting, rows, leaf_weight), entries


def _norm(x: ArrayLike, n: int, G: ArrayLike | None, ind: ArrayLike, nodes: int) -> float:
    entries = leading(x, "x", count(n, "n"))
    listed = entries if G is None else entries[indices(G, "G", 1, len(entries), 1)]
    columns = count(nodes, "nodes")
    leaf_weight, firsts, stops, weights = read_ranges(ind, "ind", columns, len(listed), 1, True)
    leaves = leaf_weight * L1(len(entries)).evaluate(entries) if leaf_weight else 0
    return leaves + norm_summary(listed, firsts, stops, weights)[0]


def altra(v: ArrayLike, n: int, ind: ArrayLike, nodes: int) -> Annotated[Array, "x"]:
    """The proximal point of a tree of groups.

        minimise  1/2 ||x - v||^2 + sum_j w_j ||x restricted to node j||

    Args:
        v: a vector, of which the first n entries are used.
        ind: the tree, of which the first `nodes` columns are used. A column (a, b, w) is the node
            of entries a to b, counted from 1, with weight w. A first column (-1, -1, w) makes each
            entry a leaf of weight w. Any two nodes must be nested or disjoint. Their order does not
            matter. An ind of any other shape is read in column order, three numbers per node.

    Returns:
        x: the minimiser.
    """
    tree, entries = _on_vector(v, n, None, ind, nodes)
    return shaped_like(tree.proximal(entries, 1), v)


def general_altra(
    v: ArrayLike, n: int, G: ArrayLike, ind: ArrayLike, nodes: int
) -> Annotated[Array, "x"]:
    """The proximal point of a tree of groups whose entries need not be consecutive.

    Args:
        v, n, ind, nodes: as in altra.
        G: a list of entries, counted from 1. A column (a, b, w) of ind is the node of the entries
            G(a) to G(b).

    Returns:
        x: the minimiser of altra's problem.
    """
    tree, entries = _on_vector(v, n, G, ind, nodes)
    return shaped_like(tree.proximal(entries, 1), v)


def altra_mt(V: ArrayLike, n: int, k: int, ind: ArrayLike, nodes: int) -> Annotated[Array, "X"]:
    """The proximal point of a tree of groups, for each row of a matrix.

    Args:
        V: an n x k matrix.
        ind, nodes: a tree over the k columns, as in altra.

    Returns:
        X: an n x k matrix. Each row is altra of that row of V.
    """
    trees, entries = _on_rows(V, n, k, None, ind, nodes)
    return trees.proximal(entries, 1)


def general_altra_mt(
    V: ArrayLike, n: int, k: int, G: ArrayLike, ind: ArrayLike, nodes: int
) -> Annotated[Array, "X"]:
    """The proximal point of general_altra, for each row of a matrix.

    Args:
        V: an n x k matrix.
        G, ind, nodes: a tree over the k columns, as in general_altra.

    Returns:
        X: an n x k matrix. Each row is general_altra of that row of V.
    """
    trees, entries = _on_rows(V, n, k, G, ind, nodes)
    return trees.proximal(entries, 1)


def treeNorm(x: ArrayLike, n: int, ind: ArrayLike, nodes: int) -> Annotated[float, "tree_norm"]:
    """The value of a tree penalty at x.

        sum_j w_j ||x restricted to node j||

    Args:
        x: a vector, of which the first n entries are used.
        ind, nodes: the tree, as in altra. Here the nodes may also overlap.

    Returns:
        tree_norm: the sum.
    """
    return _norm(x, n, None, ind, nodes)


def general_treeNorm(
    x: ArrayLike, n: int, G: ArrayLike, ind: ArrayLike, nodes: int
) -> Annotated[float, "tree_norm"]:
    """The value at x of a tree penalty whose nodes need not be consecutive.

    Args:
        x: a vector, of which the first n entries are used.
        G, ind, nodes: the tree, as in general_altra. Here the nodes may also overlap or repeat an
            entry.

    Returns:
        tree_norm: the sum of the nodes' weighted norms.
    """
    return _norm(x, n, G, ind, nodes)


def findLambdaMax(
    v: ArrayLike, n: int, ind: ArrayLike, nodes: int
) -> Annotated[float, "lambdaMax"]:
    """The dual norm of a tree penalty: the smallest factor on the weights at which altra gives 0.

    The arguments are those of altra. It is an error if v is not 0 at an entry that is in no node of
    positive weight.

    Returns:
        lambdaMax: the factor, rounded up by at most 1e-12 of its value.
    """
    return threshold(*_on_vector(v, n, None, ind, nodes))


def general_findLambdaMax(
    v: ArrayLike, n: int, G: ArrayLike, ind: ArrayLike, nodes: int
) -> Annotated[float, "lambdaMax"]:
    """The dual norm, as in findLambdaMax, of a tree whose nodes need not be consecutive.

    The arguments are those of general_altra.

    Returns:
        lambdaMax: the smallest factor on the weights at which general_altra gives 0.
    """
    return threshold(*_on_vector(v, n, G, ind, nodes))


def findLambdaMax_mt(
    V: ArrayLike, n: int, k: int, ind: ArrayLike, nodes: int
) -> Annotated[float, "lambdaMax"]:
    """The largest dual norm of a tree penalty over the rows of a matrix.

    The arguments are those of altra_mt.

    Returns:
        lambdaMax: the smallest factor on the weights at which altra_mt gives 0.
    """
    return threshold(*_on_rows(V, n, k, None, ind, nodes))


def general_findLambdaMax_mt(
    V: ArrayLike, n: int, k: int, G: ArrayLike, ind: ArrayLike, nodes: int
) -> Annotated[float, "lambdaMax"]:
    """The largest dual norm over the rows of a matrix, for a tree as in general_altra_mt.

    The arguments are those of general_altra_mt.

    Returns:
        lambdaMax: the smallest factor on the weights at which general_altra_mt gives 0.
    """
    return threshold(*_on_rows(V, n, k, G, ind, nodes))


def computeLambda2Max(
    x: ArrayLike, n: int, ind: ArrayLike, nodes: int
) -> Annotated[float, "lambda2Max"]:
    """The largest ratio of a group's norm to its weight.

        max_j ||x restricted to group j|| / w_j

    Args:
        x: a vector, of which the first n entries are used.
        ind, nodes: the groups as in altra, but with no column (-1, -1, w). They may overlap.

    Returns:
        lambda2Max: the ratio. A group of weight 0 gives Inf, or 0 if x is 0 on it.
    """
    entries = leading(x, "x", count(n, "n"))
    _, firsts, stops, weights = read_ranges(ind, "ind", count(nodes, "nodes"), len(entries), 1)
    return norm_summary(entries, firsts, stops, weights)[1]
