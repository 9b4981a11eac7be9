"""SLEP's projections on the L1 ball and on the simplex."""

from typing import NamedTuple

from slep._core.types import Array, ArrayLike
from slep._ext.core.arguments import count, leading, nonnegative, shaped_like
from slep._ext.penalties.ball import Ball, simplex_projection
from slep.toolbox.engine.signatures import Unread

__all__ = ["eplb", "epsp"]


class Projection(NamedTuple):
    x: Array
    lambda_: float
    iter_step: int


def eplb(v: ArrayLike, n: int, z: float, lambda0: Unread) -> Projection:
    """The Euclidean projection of v on the L1 ball of radius z.

        minimise ||x - v||   subject to   ||x||_1 <= z

    Args:
        v: a vector.
        n: the number of its entries to use.
        z: the radius, at least 0.
        lambda0: a guess of the threshold. It has no effect, since the result is exact.

    Returns:
        x: the projection, sign(v) * max(abs(v) - lambda, 0).
        lambda_: the threshold lambda; 0 if v is inside the ball.
        iter_step: always 0.
    """
    n = count(n, "n")
    entries = leading(v, "v", n)
    ball = Ball(n, 1, nonnegative(z, "z"))
    return Projection(shaped_like(ball.proximal(entries, 0), v), ball.threshold, 0)


def epsp(v: ArrayLike, n: int, z: float, lambda0: Unread) -> Projection:
    """The Euclidean projection of v on the simplex whose entries add up to z.

        minimise ||x - v||   subject to   x >= 0, sum(x) = z

    Args:
        v: a vector.
        n: the number of its entries to use, at least 1.
        z: the sum, at least 0.
        lambda0: a guess of the threshold. It has no effect, since the result is exact.

    Returns:
        x: the projection, max(v - lambda, 0).
        lambda_: the threshold lambda, of either sign.
        iter_step: always 0.
    """
    x, threshold = simplex_projection(leading(v, "v", count(n, "n", 1)), nonnegative(z, "z"))
    return Projection(shaped_like(x, v), threshold, 0)
