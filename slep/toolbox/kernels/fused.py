"""SLEP's proximal steps of the fused lasso."""

from typing import NamedTuple

import numpy as np

from slep._core.types import Array, ArrayLike
from slep._ext.core.arguments import count, leading, leading_matrix, nonnegative, shaped_like
from slep._ext.penalties.fused import fuse_rows
from slep.toolbox.engine.signatures import Unread

__all__ = ["flsa", "tesla_proj"]


class FusedVector(NamedTuple):
    x: Array
    z: Array
    infor: Array


class FusedRows(NamedTuple):
    X: Array
    Z: Array
    gap: Array


def flsa(
    v: ArrayLike,
    z0: Unread,
    lambda1: float,
    lambda2: float,
    n: int,
    maxStep: Unread,
    tol: Unread,
    tau: Unread,
    flag: Unread,
) -> FusedVector:
    """The fused lasso signal approximator, solved exactly in linear time.

        minimise 1/2 ||x - v||^2 + lambda1 ||x||_1 + lambda2 sum_j |x(j+1) - x(j)|

    Args:
        v: a vector.
        z0, maxStep, tol, tau, flag: settings of SLEP's iterative method. They have no effect here.
        lambda1: the weight of the L1 norm, at least 0.
        lambda2: the weight of the total variation, at least 0.
        n: the number of entries of v to use, at least 1.

    Returns:
        x: the minimiser. Fused neighbours are exactly equal.
        z: the dual solution, n - 1 running sums of u - v, where u is x for lambda1 = 0.
        infor: four numbers: the duality gap (0), the iterations (0), the smallest lambda2 at which
            u is constant, and the number of jumps of u.
    """
    x, z, infor = fuse_rows(
        leading(v, "v", count(n, "n", 1)),
        nonnegative(lambda1, "lambda1"),
        nonnegative(lambda2, "lambda2"),
    )
    return FusedVector(shaped_like(x, v), shaped_like(z, v), infor)


def tesla_proj(
    V: ArrayLike,
    Z0: Unread,
    lambda1: float,
    lambda2: float,
    p: int,
    n: int,
    maxStep: Unread,
    tol: Unread,
    tau: Unread,
    flag: Unread,
) -> FusedRows:
    """The fused lasso signal approximator (flsa) of each row of a matrix.

        minimise 1/2 ||X - V||^2 + lambda1 sum |X(i,j)| + lambda2 sum |X(i,j+1) - X(i,j)|

    Args:
        V: a p x n matrix.
        Z0, maxStep, tol, tau, flag: settings of SLEP's iterative method. They have no effect here.
        lambda1: the weight of the L1 norm, at least 0.
        lambda2: the weight of the total variation along the rows, at least 0.
        p, n: the numbers of rows and of columns, at least 1.

    Returns:
        X: the minimiser, p x n.
        Z: the dual solution of each row, p x (n - 1).
        gap: the duality gap of each row: p zeros.
    """
    X, Z, _ = fuse_rows(
        leading_matrix(V, "V", count(p, "p", 1), count(n, "n", 1)),
        nonnegative(lambda1, "lambda1"),
        nonnegative(lambda2, "lambda2"),
    )
    return FusedRows(X, Z, np.zeros(len(X)))
