"""The proximal steps and projections of the L1/Lq and sparse-group solvers."""

import math
from typing import Annotated, NamedTuple

from slep._core.types import Array, ArrayLike, Indices
from slep._ext.core.arguments import (
    boundaries,
    count,
    leading,
    leading_matrix,
    nonnegative,
    number,
    shaped_like,
)
from slep._ext.penalties.ball import Ball
from slep._ext.penalties.groups import Groups, project_on_cones
from slep._ext.penalties.nesting import blocks

__all__ = ["ep1R", "ep21R", "ep21d", "epp", "eppMatrix", "eppVector", "eppVectorR", "epsgLasso"]


class LqStep(NamedTuple):
    x: Array
    c: float
    steps: int


class ConeProjection(NamedTuple):
    x: Array
    t: Array


class RowConeProjection(NamedTuple):
    X: Array
    t: Array


class RowBallProjection(NamedTuple):
    X: Array
    lambda_: float
    steps: int


class SparseGroupStep(NamedTuple):
    X: Array
    normx: Array


def exponent(value: object, name: str) -> float:
    q = number(value, name)
    if q < 1:
        raise ValueError(f"{name} is {q:g}; it must be at least 1")
    return q


def sparse_group_exponent(value: object, name: str) -> float:
    """2, or infinity, which SLEP spells 0 here."""
    q = number(value, name)
    if q not in (0, 2) and q < 1e6:
        raise ValueError(f"{name} is {q:g}; it must be 2, or 0 or Inf for the maximum norm")
    return 2 if q == 2 else math.inf


def _cuts(ind: ArrayLike, k: int, n: int) -> Indices:
    return boundaries(leading(ind, "ind", k + 1), "ind", n)


def epp(v: ArrayLike, n: int, rho: float, q: float, c0: float) -> LqStep:
    """The proximal point of the Lq norm.

        minimise  1/2 ||x - v||^2 + rho ||x||_q

    Args:
        v: a vector, of which the first n entries are used.
        rho: the weight, at least 0.
        q: the order of the norm, at least 1. A q of 1e6 or more gives the maximum norm.
        c0: SLEP's guess of c. It has no effect.

    Returns:
        x: the minimiser.
        c: the level at which v is clipped for the maximum norm; 0 for q = 1, q = 2 or x = 0;
            otherwise the c with |x_i| + c |x_i|^(q-1) = |v_i|.
        steps: 0. In SLEP it counts the steps of a root finder.
    """
    entries = leading(v, "v", count(n, "n"))
    norm = Groups(blocks(1), len(entries), exponent(q, "q"))
    x = norm.proximal(entries, nonnegative(rho, "rho"))
    return LqStep(shaped_like(x, v), norm.multiplier, 0)


def eppVector(
    v: ArrayLike, ind: ArrayLike, k: int, n: int, rho: ArrayLike, q: float
) -> Annotated[Array, "x"]:
    """The proximal point of the Lq norm, for each of k blocks of a vector.

        minimise  1/2 ||x - v||^2 + sum_j rho_j ||x_j||_q

    Args:
        v: a vector, of which the first n entries are used.
        ind: k + 1 boundaries from 0 to n. Block j has entries ind(j)+1 to ind(j+1).
        rho: k weights, each at least 0.
        q: the order of the norm, at least 1. A q of 1e6 or more gives the maximum norm.

    Returns:
        x: the minimiser.
    """
    size, groups = count(n, "n"), count(k, "k", 1)
    entries, weights = leading(v, "v", size), leading(rho, "rho", groups)
    nonnegative(weights.item(weights.argmin()), "an entry of rho")
    norm = Groups(blocks(size, _cuts(ind, groups, size), weights), 1, exponent(q, "q"))
    return shaped_like(norm.proximal(entries, 1), v)


def eppMatrix(V: ArrayLike, n: int, k: int, rho: float, q: float) -> Annotated[Array, "X"]:
    """The proximal point of the Lq norm, for each row of a matrix.

        minimise  1/2 ||X - V||_F^2 + rho sum_j ||row j of X||_q

    Args:
        V: an n x k matrix.
        rho: the weight, at least 0.
        q: the order of the norm, at least 1. A q of 1e6 or more gives the maximum norm.

    Returns:
        X: the minimiser.
    """
    rows, columns = count(n, "n"), count(k, "k", 1)
    entries = leading_matrix(V, "V", rows, columns)
    norm = Groups(blocks(rows), columns, exponent(q, "q"))
    return norm.proximal(entries, nonnegative(rho, "rho"))


def ep1R(u: ArrayLike, v: ArrayLike, n: int) -> ConeProjection:
    """The Euclidean projection of (u, v) on the set where |x_j| <= t_j for every j.

    Args:
        u, v: vectors, of which the first n entries are used.

    Returns:
        x: the part of the projection that belongs to u.
        t: the part that belongs to v.
    """
    size = count(n, "n")
    x, t = project_on_cones(leading(u, "u", size), leading(v, "v", size))
    return ConeProjection(shaped_like(x, u), shaped_like(t, v))


def eppVectorR(u: ArrayLike, v: ArrayLike, ind: ArrayLike, n: int, k: int) -> ConeProjection:
    """The Euclidean projection of (u, v) on the set where ||x_j||_2 <= t_j for each of k blocks.

    Args:
        u: a vector, of which the first n entries are used.
        v: k bounds, one per block.
        ind: k + 1 boundaries from 0 to n. Block j has entries ind(j)+1 to ind(j+1).

    Returns:
        x: the n entries of the projection that belong to u.
        t: its k entries that belong to v.
    """
    size, groups = count(n, "n"), count(k, "k", 1)
    x, t = project_on_cones(
        leading(u, "u", size), leading(v, "v", groups), _cuts(ind, groups, size)
    )
    return ConeProjection(shaped_like(x, u), shaped_like(t, v))


def ep21R(U: ArrayLike, v: ArrayLike, n: int, k: int) -> RowConeProjection:
    """The Euclidean projection of (U, v) on the set where ||row j of X||_2 <= t_j for every j.

    Args:
        U: an n x k matrix.
        v: n bounds, one per row.

    Returns:
        X: the part of the projection that belongs to U.
        t: the part that belongs to v.
    """
    rows, columns = count(n, "n"), count(k, "k", 1)
    X, t = project_on_cones(leading_matrix(U, "U", rows, columns), leading(v, "v", rows))
    return RowConeProjection(X, shaped_like(t, v))


def ep21d(V: ArrayLike, n: int, k: int, z: float, lambda0: float) -> RowBallProjection:
    """The Euclidean projection of V on the ball where sum_j ||row j of X||_2 <= z.

    Args:
        V: an n x k matrix.
        z: the radius, at least 0.
        lambda0: SLEP's guess of lambda. It has no effect.

    Returns:
        X: the projection.
        lambda: the amount by which each row's norm was reduced; 0 if V is in the ball.
        steps: 0. In SLEP it counts the steps of a root finder.
    """
    rows, columns = count(n, "n"), count(k, "k", 1)
    entries = leading_matrix(V, "V", rows, columns)
    ball = Ball(rows, columns, nonnegative(z, "z"))
    return RowBallProjection(ball.proximal(entries, 0), ball.threshold, 0)


def epsgLasso(
    V: ArrayLike, rows: int, cols: int, lambda1: float, lambda2: float, pflag: float
) -> SparseGroupStep:
    """The proximal point of the sparse-group penalty on the rows of a matrix.

        minimise  1/2 ||X - V||_F^2 + lambda1 sum|X| + lambda2 sum_j ||row j of X||_q

    Args:
        V: a rows x cols matrix.
        lambda1, lambda2: the weights, each at least 0.
        pflag: q. It is 2, or 0 or Inf for the maximum norm.

    Returns:
        X: the minimiser.
        normx: the two sums above, at X.
    """
    n, k = count(rows, "rows"), count(cols, "cols", 1)
    entries = leading_matrix(V, "V", n, k)
    row_norms = Groups(blocks(n), k, sparse_group_exponent(pflag, "pflag"))
    cut, tau = nonnegative(lambda1, "lambda1"), nonnegative(lambda2, "lambda2")
    return SparseGroupStep(*row_norms.sparse_proximal(entries, cut, tau))
