"""Sparse inverse covariance: the graphical lasso."""

from typing import Annotated, NamedTuple

import numpy as np
import scipy.linalg
import scipy.sparse.csgraph
from scipy.linalg import lapack

from slep._core.types import Array, Indices, MatrixLike, OptsLike
from slep._ext import tuning
from slep._ext.core.arguments import count, finite_array, nonnegative
from slep._ext.toolbox.covariance.sweeps import Sweeps
from slep.toolbox.engine.options import Options

__all__ = ["invCov", "sparseInverseCovariance"]

_FIELDS = ("LassoMaxIter", "fGap", "xGap", "maxIter", "xtol")
_XTOL = 1e-4
_EPS = np.finfo(float).eps


class InverseCovariance(NamedTuple):
    Theta: Array
    W: Array


class _Tolerance(NamedTuple):
    """On the change of W in a sweep, summed over its entries.

    A `relative` one takes W in the units in which its diagonal is 1.
    """

    size: float
    relative: bool

    def change(self, sweeps: Sweeps) -> float:
        return 2 * sweeps.C.size * sweeps.drift if self.relative else sweeps.change


def _tolerance(S: Array, lam: float, given: Options) -> _Tolerance:
    if "xtol" in given:
        return _Tolerance(given.number("xtol", _XTOL), False)
    # The factor makes this SLEP's own test for a correlation matrix.
    variance = float(np.median(S.diagonal()))
    return _Tolerance(_XTOL * (variance / (variance + lam) if variance > 0 else 1), True)


def _symmetric(value: MatrixLike) -> Array:
    S = np.atleast_2d(finite_array(value, "S"))
    if S.shape != (len(S), len(S)):
        raise ValueError(f"S has shape {S.shape}; it must be a square matrix")
    if scipy.linalg.issymmetric(S):
        return S
    if (gap := np.abs(S - S.T).max()) > 1e-8 * np.abs(S).max():
        raise ValueError(f"S differs from its transpose by up to {gap:g}; it must be symmetric")
    return S / 2 + S.T / 2


def _no_maximiser(lam: float) -> ValueError:
    return ValueError(
        f"S is singular or indefinite, and with lambda = {lam:g} there is no maximiser; "
        "give a larger lambda"
    )


def _is_definite(W: Array) -> bool:
    """To working precision, whatever the units of the variables."""
    scales = W.diagonal() ** -0.5
    correlations = (W * scales * scales[:, None]).T
    norm = np.abs(correlations).sum(axis=0).max()
    factor, failed = lapack.dpotrf(correlations, overwrite_a=True, clean=False)
    return not failed and lapack.dpocon(factor, norm)[0] > 4 * _EPS


def _least_eigenvalue(W: Array) -> float:
    return scipy.linalg.eigvalsh(W, subset_by_index=(0, 0), check_finite=False)[0]


def _covariance(sweeps: Sweeps, diagonal: Array) -> Array:
    W = sweeps.C * np.outer(sweeps.roots, sweeps.roots)
    np.fill_diagonal(W, diagonal)
    return W


def _made_definite(S: Array, lam: float, W: Array) -> Array:
    """Raise the diagonal of W, and lower it again as fast as the sweeps make room."""
    diagonal = W.diagonal().copy()
    lift, betas = diagonal.max() - _least_eigenvalue(W), np.zeros(S.shape)
    while lift > 0:
        np.fill_diagonal(W, diagonal + lift)
        sweeps = Sweeps(S, lam, W)
        sweeps.betas[...] = betas
        sweeps.sweep()
        W, betas = _covariance(sweeps, diagonal + lift), sweeps.betas
        least = _least_eigenvalue(W)
        if not least > 1e-8 * diagonal.max():
            raise _no_maximiser(lam)
        lift -= min(lift, least / 2)
    np.fill_diagonal(W, diagonal)
    return W


def _slack(W: Array, limit: float, xtol: _Tolerance) -> float:
    """The share of its error that a large lasso may leave without its showing in the result.

    Later sweeps damp that error as they damp their own. So the result moves by this share of the
    last sweep's change, which comes to 3e-9 an entry on average. Runs that are cut short get none.
    """
    if len(W) < tuning.MANY_VARIABLES or limit < 100:
        return 0
    unit = 1 if xtol.relative else float(W.diagonal().min())
    return 3e-9 / max(xtol.size / (W.size * unit), 3e-7)


def _solve_block(S: Array, lam: float, limit: float, xtol: _Tolerance) -> InverseCovariance:
    W, diagonal = S.copy(), S.diagonal() + lam
    np.fill_diagonal(W, diagonal)
    if _is_definite(W):
        slack = _slack(W, limit, xtol)
    elif lam > 0:
        W, slack = _made_definite(S, lam, W), 0
    else:
        raise _no_maximiser(lam)
    if lam == 0:
        lower = lapack.dpotri(lapack.dpotrf(W, lower=True)[0], lower=True)[0]
        return InverseCovariance(_mirrored(lower), W)
    sweeps = Sweeps(S, lam, W)
    while True:
        limit = _sweep_until(sweeps, slack, limit, xtol)
        sweeps.sweep(slack)
        if not sweeps.schur.min() > 0:
            raise _no_maximiser(lam)
        scales = np.outer(sweeps.schur * sweeps.roots, sweeps.roots)
        Theta = _mirrored((np.eye(len(S)) - sweeps.betas) / scales)
        # With a singular S and a tiny λ, Θ is still indefinite when W meets the default xtol.
        if limit < 1 or xtol.size > _XTOL or _is_definite(Theta):
            return InverseCovariance(Theta, _covariance(sweeps, diagonal))
        xtol = xtol._replace(size=xtol.change(sweeps) / 100)


def _sweep_until(sweeps: Sweeps, slack: float, limit: float, xtol: _Tolerance) -> float:
    """The number of sweeps that are left, which is 0 if they could change nothing but rounding."""
    while (limit := limit - 1) >= 0:
        sweeps.sweep(slack)
        if sweeps.drift <= 4 * _EPS:
            break
        if xtol.change(sweeps) <= xtol.size:
            return limit
    return 0


def _mirrored(lower: Array) -> Array:
    return np.where(np.tri(len(lower), dtype=bool), lower, lower.T)


def _components(S: Array, lam: float) -> list[Indices]:
    """The sets of two or more variables that are joined by entries above lam.

    Θ is block diagonal over them (Witten, Friedman and Simon, 2011; Mazumder and Hastie, 2012).
    """
    n = len(S)
    edges = np.flatnonzero((lam < S) | (-lam > S))
    starts = np.searchsorted(edges, n * np.arange(n + 1))
    # Unlike csr_array, this narrows the indices to 32 bits, which the search needs in SciPy 1.11.
    graph: MatrixLike = scipy.sparse.csr_matrix(
        (np.ones(len(edges)), edges % n, starts), shape=S.shape
    )
    # The graph is symmetric, and the search for strong components needs no transpose.
    _, labels = scipy.sparse.csgraph.connected_components(graph, connection="strong")
    sets = np.split(np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()[:-1])
    return [members for members in sets if len(members) > 1]


def _solve(S: Array, lambda_: float, given: Options) -> InverseCovariance:
    lam, limit = nonnegative(lambda_, "lambda"), 1000.0
    if given.number("maxIter", 0) >= 1:
        limit = given.number("maxIter", 0)
    if not S.size:
        return InverseCovariance(S.copy(), S.copy())
    variances = S.diagonal() + lam
    if not variances.min() > 0:
        raise _no_maximiser(lam)
    if not 1e-290 < variances.min() <= variances.max() < 1e290:
        raise ValueError(
            "the diagonal of S + lambda*I is outside the range 1e-290 to 1e290; rescale S and "
            "lambda"
        )
    xtol = _tolerance(S, lam, given)
    blocks = _components(S, lam) if len(S) >= tuning.MANY_VARIABLES else None
    if blocks is None or (blocks and len(blocks[0]) == len(S)):
        return _solve_block(S, lam, limit, xtol)
    Theta, W = np.diag(1 / variances), np.diag(variances)
    entries = sum(len(members) ** 2 for members in blocks)
    for members in blocks:
        block, share = np.ix_(members, members), len(members) ** 2 / entries
        part = xtol._replace(size=share * xtol.size)
        Theta[block], W[block] = _solve_block(S[block], lam, limit, part)
    return InverseCovariance(Theta, W)


def sparseInverseCovariance(
    S: MatrixLike, lambda_: float, opts: OptsLike = None, **options: object
) -> Annotated[Array, "Theta"]:
    """The graphical lasso: a sparse estimate of the inverse of a covariance matrix.

        maximise  log det Theta - <S, Theta> - lambda sum_ij |Theta_ij|

    The diagonal is penalised too. Each sweep solves one lasso per variable and updates W, the
    estimate of the covariance.

    Args:
        S: a symmetric n x n matrix. It may be singular or indefinite if lambda is large enough.
        lambda_: the weight of the penalty, at least 0.
        opts: the options.

    Options:
        maxIter (1000): the limit on the number of sweeps. One more sweep computes Theta.
        xtol: stop when a sweep changes W by at most this, summed over its entries, in the unit of
            S. The default is 1e-4 for a correlation matrix, and is scaled by the variances for any
            other S. By default, or at 1e-4 and below, the sweeps also go on until Theta is positive
            definite.
        LassoMaxIter, fGap, xGap: accepted, but they have no effect.

    Returns:
        Theta: the n x n estimate, symmetric and with exact zeros.
    """
    given = Options("sparseInverseCovariance", opts, options, _FIELDS)
    return _solve(_symmetric(S), lambda_, given).Theta


def invCov(
    Theta: Array,
    W: Array,
    S: MatrixLike,
    lambda_: float,
    sum_S: float,
    n: int,
    LassoMaxIter: float,
    fGap: float,
    xGap: float,
    maxIter: float,
    xtol: float,
) -> InverseCovariance:
    """The graphical lasso of sparseInverseCovariance, with the covariance estimate as well.

    In Python it overwrites Theta and W with the results, and returns them. In MATLAB it only
    returns them.

    Args:
        Theta, W: two n x n arrays of doubles. Their values are not read.
        S, lambda_: as in sparseInverseCovariance.
        sum_S: not used.
        n: the number of variables.
        LassoMaxIter, fGap, xGap, maxIter, xtol: the options of sparseInverseCovariance.

    Returns:
        Theta: the estimate of the inverse covariance.
        W: the estimate of the covariance.
    """
    S, n = _symmetric(S), count(n, "n")
    if len(S) != n:
        raise ValueError(f"S has shape {S.shape}; it must be n x n, and n is {n}")
    for name, array in (("Theta", Theta), ("W", W)):
        is_double = isinstance(array, np.ndarray) and array.dtype == float
        if not (is_double and array.shape == S.shape and array.flags.writeable):
            raise ValueError(f"{name} must be a writable {n} x {n} array of doubles")
    if any(np.shares_memory(*pair) for pair in ((Theta, W), (Theta, S), (W, S))):
        raise ValueError("two of Theta, W and S share memory; give three separate arrays")
    given = Options("invCov", {"maxIter": maxIter, "xtol": xtol}, {}, _FIELDS)
    Theta[...], W[...] = _solve(S, lambda_, given)
    return InverseCovariance(Theta, W)
