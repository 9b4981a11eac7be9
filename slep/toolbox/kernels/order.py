"""SLEP's projections on order constraints: isotonic regression on a tree."""

from collections.abc import Callable
from os import PathLike
from typing import Annotated

from slep._core.types import Array, ArrayLike, Indices
from slep._ext.core.arguments import count, leading, shaped_like
from slep._ext.penalties.heap import Heap
from slep.toolbox.kernels.order_trees import binary_tree, chain, read_tree_file, star

__all__ = [
    "orderTree",
    "orderTreeBinary",
    "orderTreeDepth1",
    "orderTree_without_nonnegative",
    "sequence_bottomup",
    "sequence_topdown",
]


def _project(
    u: ArrayLike, n: int, tree: Callable[[int], Indices], nonnegative: bool = True
) -> Array:
    entries = leading(u, "u", count(n, "n", 1))
    return shaped_like(Heap(tree(len(entries)), nonnegative).proximal(entries, 0), u)


def sequence_bottomup(u: ArrayLike, n: int) -> Annotated[Array, "x"]:
    """The Euclidean projection on the non-negative, non-increasing sequences.

        minimise ||x - u||   subject to   x(1) >= x(2) >= ... >= x(n) >= 0

    Args:
        u: a vector.
        n: the number of its entries to use, at least 1.

    Returns:
        x: the projection.
    """
    return _project(u, n, chain)


def sequence_topdown(u: ArrayLike, n: int) -> Annotated[Array, "x"]:
    """The projection on the non-negative, non-increasing sequences, as in sequence_bottomup.

        minimise ||x - u||   subject to   x(1) >= x(2) >= ... >= x(n) >= 0

    Args:
        u: a vector.
        n: the number of its entries to use, at least 1.

    Returns:
        x: the projection.
    """
    return _project(u, n, chain)


def orderTreeBinary(u: ArrayLike, n: int) -> Annotated[Array, "x"]:
    """The projection on the non-negative max-heaps of a binary tree, numbered level by level.

        minimise ||x - u||   subject to   x(floor(j/2)) >= x(j) >= 0, with j counted from 1

    Args:
        u: a vector.
        n: the number of its entries to use, at least 1.

    Returns:
        x: the projection.
    """
    return _project(u, n, binary_tree)


def orderTreeDepth1(u: ArrayLike, n: int) -> Annotated[Array, "x"]:
    """The projection on the non-negative vectors whose first entry is the largest.

        minimise ||x - u||   subject to   x(1) >= x(j) >= 0

    Args:
        u: a vector.
        n: the number of its entries to use, at least 1.

    Returns:
        x: the projection.
    """
    return _project(u, n, star)


def orderTree(
    FileName: str | PathLike[str], u: ArrayLike, rootNum: int, n: int
) -> Annotated[Array, "x"]:
    """The projection on the non-negative max-heaps of a tree that is read from a file.

        minimise ||x - u||   subject to   x(parent) >= x(child) on every edge, x >= 0

    Args:
        FileName: a text file of records "node count child_1 ... child_count", in any order and
            separated by any white space. Nodes count from 1. A leaf needs no record.
        u: a vector.
        rootNum: the root, counted from 1.
        n: the number of nodes, and of entries of u to use.

    Returns:
        x: the projection.
    """
    return _project(u, n, lambda nodes: read_tree_file(FileName, rootNum, nodes))


def orderTree_without_nonnegative(
    FileName: str | PathLike[str], u: ArrayLike, rootNum: int, n: int
) -> Annotated[Array, "x"]:
    """The projection on the max-heaps, of any sign, of a tree that is read from a file.

        minimise ||x - u||   subject to   x(parent) >= x(child) on every edge

    Args:
        FileName: the file of the tree, as for orderTree.
        u: a vector.
        rootNum: the root, counted from 1.
        n: the number of nodes, and of entries of u to use.

    Returns:
        x: the projection.
    """
    return _project(u, n, lambda nodes: read_tree_file(FileName, rootNum, nodes), nonnegative=False)
