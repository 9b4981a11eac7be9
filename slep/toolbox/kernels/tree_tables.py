"""SLEP's tables of nested groups, which count from 1."""

import math

from slep._core.types import Array, Indices
from slep._ext.core.arguments import indices
from slep._ext.penalties.nesting import Nesting, OverlapError, nested
from slep._ext.penalties.penalty import Penalty
from slep._ext.toolbox.ranges import read_ranges

ALL_NODES = -1


def read_tree(
    table: object, G: object, size: int, nodes: int, name: str = "ind"
) -> tuple[Nesting, float]:
    """The tree over ``size`` coordinates, and the weight of its leaf node."""
    members = None if G is None else indices(G, "G", 1, size, 1)
    positions = size if members is None else len(members)
    leaf_weight, firsts, stops, weights = read_ranges(table, name, nodes, positions, 1, True)
    return nest(size, firsts, stops, weights, members, name), leaf_weight


def nest(
    size: int, firsts: Indices, stops: Indices, weights: Array, members: Indices | None, name: str
) -> Nesting:
    try:
        return nested(size, firsts, stops, weights, members)
    except OverlapError as error:
        node = error.args[0]
        raise ValueError(
            f"the node from {firsts[node] + 1} to {stops[node]} of {name} lists a coordinate "
            "twice, or overlaps another node without nesting; for such groups use "
            "overlapping_LeastR or overlapping_LogisticR"
        ) from None


def threshold(tree: Penalty, v: Array, name: str = "ind") -> float:
    """The least weight of the tree whose proximal point of v is 0."""
    least = tree.dual(v)
    if math.isinf(least):
        raise ValueError(
            f"lambda_max is infinite, as a coordinate that is not 0 lies in no node of {name} with "
            "a positive weight; cover every coordinate, or give an absolute z with rFlag = 0"
        )
    return least
