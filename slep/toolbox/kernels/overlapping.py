"""SLEP's proximal step of overlapping groups, and the way it writes such groups down."""

from typing import NamedTuple

from slep._core.types import Array, ArrayLike, Indices
from slep._ext.core.arguments import count, indices, leading, nonnegative, shaped_like
from slep._ext.penalties.overlapping import Overlapping
from slep._ext.toolbox.ranges import read_ranges
from slep.toolbox.engine.signatures import Unread

__all__ = ["overlapping"]


class OverlappingStep(NamedTuple):
    x: Array
    gap: float
    penalty2: Array


def read_groups(
    G: object, table: object, n: int, base: int, names: tuple[str, str], columns: int = -1
) -> tuple[Indices, Indices, Indices, Array]:
    """The members, firsts, stops and weights of ``Overlapping``, from indices that start at base.

    ``names`` are those of G and the table, and ``columns`` limits the table to its first ones.
    """
    members = indices(G, names[0], base, n - 1 + base, base)
    _, firsts, stops, weights = read_ranges(table, names[1], columns, len(members), base)
    return members, firsts, stops, weights


def overlapping(
    v: ArrayLike,
    p: int,
    g: int,
    lambda1: float,
    lambda2: float,
    w: ArrayLike,
    G: ArrayLike,
    Y: Unread,
    maxIter: Unread,
    flag: Unread,
    tol: Unread,
) -> OverlappingStep:
    """The proximal point of the overlapping group lasso.

        minimise 1/2 ||x - v||^2 + lambda1 ||x||_1 + lambda2 sum_i w_i ||x_i||

    x_i is x on group i. Unlike the solvers, this function counts features and positions from 0.
    The duality gap is brought down to 1e-14 of the groups' penalty, in at most 100,000 passes.

    Args:
        v: a vector.
        p: the number of its entries to use.
        g: the number of groups.
        lambda1: the weight of the L1 norm, at least 0.
        lambda2: the weight of the groups, at least 0.
        w: 3 x g. A column is a group: its first and last position in G, and its weight w_i.
            A w of any other shape is read in column order, three numbers per group.
        G: the features of the groups.
        Y, maxIter, flag, tol: these steer SLEP's iteration, and have no effect. SLEP overwrites
            Y with its dual solution; here Y is left as it is.

    Returns:
        x: the minimiser.
        gap: the duality gap reached.
        penalty2: five numbers: sum_i w_i ||x_i||, the entries and the groups found to be 0 before
            iterating, the passes over the groups, and the groups on which x is 0.
    """
    p = count(p, "p")
    entries = leading(v, "v", p)
    penalty = Overlapping(p, *read_groups(G, w, p, 0, ("G", "w"), count(g, "g")), 0.0)
    x, gap, penalty2 = penalty.reported_proximal(
        entries, nonnegative(lambda1, "lambda1"), nonnegative(lambda2, "lambda2")
    )
    return OverlappingStep(shaped_like(x, v), gap, penalty2)
