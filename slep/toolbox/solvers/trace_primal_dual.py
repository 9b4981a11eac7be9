"""The primal and dual solvers with a trace-norm penalty (Pong, Tseng, Ji and Ye, 2010)."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import scipy.linalg

from slep._core.types import Array, ArrayLike, MatrixLike, OptsLike
from slep._core.warnings import warn_caller
from slep._ext.core.arguments import positive, real_array
from slep._ext.penalties.spectrum import Spectrum
from slep.toolbox.engine.options import Options
from slep.toolbox.solvers.trace_data import (
    gram,
    inner,
    read_design,
    read_responses,
    squared_norm,
    times,
)

__all__ = ["mat_dual", "mat_primal"]

_SMALL_STEP = 1e-10
# SLEP's methods need up to cond(A)² iterations, and have this many before the fallback takes over.
_PATIENCE = 20_000
# The iterations of the fallback's three stages.
_FROM_ZERO, _REWEIGHTED, _POLISHING = 2000, 5000, 20_000
# Rounding may keep a gap above the first, and a result with a gap above the second is a failure.
_LEAST_GAP, _FAILED_GAP = 1e-10, 1e-6


class TraceSolution(NamedTuple):
    W: Array
    pobj: float


class _Point(NamedTuple):
    X: Array
    gap: float


class _RowSpace(NamedTuple):
    """The thin SVD A = P·diag(σ)·Vᵀ, cut to its numerical rank, and the fit of Y to A."""

    sigma: Array  # a column
    projected: Array  # PᵀY
    misfit: float  # ‖Y - PPᵀY‖²
    expand: Callable[[Array], Array]  # from X to V·X


def _by_gram(A: Array, Y: Array) -> _RowSpace | None:
    """The row space from the smaller Gram matrix, which is faster; None if that is inaccurate."""
    tall = A.shape[0] >= A.shape[1]
    upper = gram(A if tall else A.T)
    if not 1e-280 < upper.trace() < 1e280:
        return None
    squares, vectors, failed = scipy.linalg.lapack.dsyevd(upper, overwrite_a=True)
    if failed or squares[0] < 1e-5 * squares[-1]:
        return None
    sigma = np.sqrt(squares)[:, None]
    if not tall:
        return _RowSpace(
            sigma, times(vectors.T, Y), 0, lambda X: times(A.T, times(vectors, X / sigma))
        )
    projected = times(vectors.T, times(A.T, Y)) / sigma
    misfit = squared_norm(Y - times(A, times(vectors, projected / sigma)))
    return _RowSpace(sigma, projected, misfit, partial(times, vectors))


def _by_svd(A: Array, Y: Array) -> _RowSpace:
    if not A.any():
        return _RowSpace(np.empty((0, 1)), Y[:0], squared_norm(Y), partial(times, A[:0].T))
    P, sigma, Vt = scipy.linalg.svd(A, full_matrices=False, check_finite=False)
    rank = np.count_nonzero(sigma > max(A.shape) * np.finfo(float).eps * sigma[0])
    projected = times(P[:, :rank].T, Y)
    misfit = squared_norm(Y - times(P[:, :rank], projected))
    return _RowSpace(sigma[:rank, None], projected, misfit, partial(times, Vt[:rank].T))


def _thetas() -> Iterator[tuple[float, float]]:
    """(θ_{j-1}, θ_j) for j = 1, 2, ..."""
    before = theta = 1.0
    while True:
        yield before, theta
        before, theta = theta, (math.sqrt(theta**4 + 4 * theta**2) - theta**2) / 2


class _TraceRegression:
    """The problem in the row space of A, divided by λ, with M = diag(σ²)/λ and E = PᵀY/σ:

    primal   p(X) = ½⟨X - E, M(X - E)⟩ + e + ‖X‖_*
    dual     d(U) = -½⟨U, M⁻¹U⟩ - ⟨E, U⟩ + e, over U of spectral norm at most 1
    """

    def __init__(self, space: _RowSpace, lam: float) -> None:
        # M is spread to the shape of X, because NumPy broadcasts a column slowly.
        self.M = (space.sigma / lam * space.sigma).repeat(space.projected.shape[1], axis=1)
        self.E = space.projected / space.sigma
        self.e = space.misfit / (2 * lam)
        self.spectrum = Spectrum(*self.E.shape)

    def X_of(self, U: Array) -> Array:
        return self.E + U / self.M

    def clipped(self, slope: Array) -> Array:
        # The projection, in the form that keeps the tiny rows of an ill-conditioned A accurate.
        return slope - self.spectrum.shrink(slope, 1)

    def at_primal(self, X: Array) -> _Point:
        return _Point(X, self.gap(X, self.clipped(self.M * (X - self.E))))

    def at_dual(self, U: Array) -> _Point:
        X = self.X_of(U)
        return _Point(X, self.gap(X, U))

    def primal(self, X: Array) -> float:
        error = X - self.E
        value = inner(error, self.M * error) / 2 + self.e + self.spectrum.norm_of(X)
        if not math.isfinite(value):
            raise ValueError("the objective overflows; rescale A and Y, or raise lambda")
        return value

    def dual(self, U: Array) -> float:
        return self.e - inner(U, U / self.M) / 2 - inner(self.E, U)

    def gap(self, X: Array, U: Array) -> float:
        dual = self.dual(U)
        return abs(self.primal(X) - dual) / (abs(dual) + 1)

    def primal_iterates(self, X: Array, least_step: float) -> Iterator[Array]:
        L = self.M.max()
        rate = self.M / L
        keep, drift, step = 1 - rate, rate * self.E, np.zeros_like(X)
        for before, theta in islice(_thetas(), 500001):
            search = X + theta * (1 / before - 1) * step
            previous, X = X, self.spectrum.shrink(keep * search + drift, 1 / L)
            step = X - previous
            yield X
            if squared_norm(step) ** 0.5 <= least_step:
                return

    def fixed_step_iterates(self) -> Iterator[Array]:
        """Projected gradient on the dual. Its momentum is negative, as SLEP's is."""
        length = 2 * self.M.min()
        keep, drift = 1 - length / self.M, length * self.E
        U = step = np.zeros_like(self.E)
        for before, theta in islice(_thetas(), 1000001):
            search = U + (theta / before - 1) * step
            previous, U = U, self.spectrum.clip(keep * search - drift)
            step = U - previous
            yield U
            if squared_norm(step) < _SMALL_STEP**2:
                return

    def exact_step(self, X: Array, D: Array) -> float:
        curvature = inner(D, D / self.M)
        return min(1, -inner(X, D) / curvature) if curvature else 1

    def exact_step_iterates(self, projected: bool) -> Iterator[Array]:
        """Frank-Wolfe on the dual, or projected gradient from its first iterate."""
        U, length = np.zeros_like(self.E), 8 * self.M.min()
        if projected:
            D = -self.spectrum.polar(self.E)
            U = self.exact_step(self.E, D) * D
        for _ in range(1000001):
            X = self.X_of(U)
            D = (self.spectrum.clip(U - length * X) if projected else -self.spectrum.polar(X)) - U
            share = self.exact_step(X, D)
            if share < _SMALL_STEP:
                yield U
                return
            U = U + share * D
            yield U

    def reweighted_iterates(self) -> Iterator[_Point]:
        """Reweighted least squares, with restarted momentum.

        A step replaces ‖X‖_* by ½⟨X, X·D⁻¹⟩, with D² = XᵀX + ε²I at the search point. That is
        solved exactly, so the speed does not depend on M. ε adds at most ε per singular value to
        the objective, and falls with the gap.
        """
        X = previous = self.E
        epsilon, run = math.inf, 0
        while True:
            search = X + run / (run + 3) * (X - previous)
            _, sigma, Qt = scipy.linalg.svd(search, full_matrices=False, check_finite=False)
            epsilon = max(min(epsilon, sigma[0]), 1e-12 * sigma[0])
            d = np.hypot(sigma, epsilon)
            solved = times(self.E, Qt.T) / (d + 1 / self.M[:, :1])
            previous, X = X, times(solved * d, Qt)
            is_uphill = inner(times(search - X, Qt.T) / d, times(X - previous, Qt.T)) > 0
            run = 0 if is_uphill else run + 1
            U = self.clipped(-times(solved, Qt))
            gap = self.gap(X, U)
            epsilon = min(epsilon, 0.3 * gap * (abs(self.dual(U)) + 1) / len(d))
            yield _Point(X, gap)

    def slep_run(self, alg: float | None, tol: float, freq: float) -> tuple[_Point, bool]:
        if alg is None:
            return _follow(self.primal_iterates(self.E, _SMALL_STEP), self.at_primal, tol, freq / 2)
        iterates = self.fixed_step_iterates() if alg == 3 else self.exact_step_iterates(alg == 2)
        return _follow(iterates, self.at_dual, tol, freq)

    def fallback(self, best: _Point, tol: float) -> _Point:
        """The first point with a gap below tol, or else the best.

        Shrinkage goes first, since it gives an exact rank, and last, since it ends faster.
        """

        def descent(start: Array, iterations: int) -> Iterator[_Point]:
            return map(self.at_primal, islice(self.primal_iterates(start, -1), 4, iterations, 5))

        best = _best_of(descent(np.zeros_like(self.E), _FROM_ZERO), best, tol)
        best = _best_of(islice(self.reweighted_iterates(), _REWEIGHTED), best, tol)
        return _best_of(descent(best.X, _POLISHING), best, tol)


def _follow(
    iterates: Iterator[Array], at: Callable[[Array], _Point], tol: float, freq: float
) -> tuple[_Point, bool]:
    """The first iterate j with a gap below tol, j being a multiple of freq, or else the last.

    The flag tells whether the run has failed, or is too slow.
    """
    for j, iterate in enumerate(iterates, 1):
        if freq and j % freq == 0 and (point := at(iterate)).gap < tol:
            return point, False
        if j % _PATIENCE == 0 and not (point := at(iterate)).gap <= max(tol, _LEAST_GAP):
            return point, True
    point = at(iterate)
    return point, not point.gap <= max(tol, _FAILED_GAP)


def _best_of(points: Iterator[_Point], best: _Point, tol: float) -> _Point:
    while not best.gap < tol and (point := next(points, None)):
        if point.gap < best.gap or math.isnan(best.gap):
            best = point
    return best


def _solve(
    A: MatrixLike, Y: ArrayLike, lambda_: float, given: Options, alg: float | None
) -> TraceSolution:
    """Solve by the dual method ``alg``, or by the primal method if that is None."""
    lam = positive(lambda_, "lambda")  # pobj is divided by it
    tol, freq = given.number("tol", 1e-3), given.number("freq", 10)
    A = real_array(read_design(A), "A")
    Y, is_flat = read_responses(Y, len(A))
    with np.errstate(all="ignore"):
        space = (_by_gram(A, Y) if A.size else None) or _by_svd(A, Y)
        regression = _TraceRegression(space, lam)
        has_failed = regression.E.size > 0
        point = _Point(np.zeros_like(regression.E), math.inf if has_failed else 0)
        if regression.E.size and space.sigma.min() >= 1e-8 * space.sigma.max():
            point, has_failed = regression.slep_run(alg, tol, freq)
        X, gap = regression.fallback(point, max(tol, _LEAST_GAP)) if has_failed else point
        if not gap <= max(tol, _FAILED_GAP):
            warn_caller(
                f"{given.function} ran out of iterations with a relative duality gap of {gap:.3g}, "
                f"above tol = {tol:g}, so W may be far from the minimiser; give the columns of A "
                "similar scales, or raise lambda"
            )
        W = space.expand(X)
        return TraceSolution(W.ravel() if is_flat else W, regression.primal(X))


def mat_primal(
    A: MatrixLike, Y: ArrayLike, lambda_: float, opt: OptsLike = None, **options: object
) -> TraceSolution:
    """Least squares for several responses with a trace-norm penalty, to a duality gap.

        minimise  ||A W - Y||^2 / (2 lambda) + ||W||_*

    ||W||_* is the sum of the singular values of W. The method is accelerated proximal gradient in
    the row space of A, from the least-squares solution (Pong, Tseng, Ji and Ye, 2010). If A is
    nearly singular, or the run stalls or has not reached tol in 20,000 iterations, a fallback takes
    over: the same method from 0, and then reweighted least squares, whose W has tiny singular
    values in place of zeros.

    Args:
        A: the m x n design, dense or sparse.
        Y: the m x k responses.
        lambda_: the weight of the penalty, above 0.
        opt: the options.

    Options:
        tol (1e-3): the tolerance on the relative duality gap.
        freq (10): the gap is tested in iteration j if 2 j is a multiple of this; 0 means never.

    Returns:
        W: the n x k coefficients.
        pobj: the objective above, which is that of accel_grad_mlr divided by lambda.
    """
    return _solve(A, Y, lambda_, Options("mat_primal", opt, options, ("tol", "freq")), None)


def mat_dual(
    A: MatrixLike, Y: ArrayLike, lambda_: float, opt: OptsLike = None, **options: object
) -> TraceSolution:
    """Least squares with a trace-norm penalty, as in mat_primal, solved through the dual problem.

        minimise  ||A W - Y||^2 / (2 lambda) + ||W||_*

    The singular values of W are not set to exactly 0, so it usually has full rank. If A is nearly
    singular, or the run stalls or has not reached tol in 20,000 iterations, the fallback of
    mat_primal takes over.

    Args:
        A: the m x n design, dense or sparse.
        Y: the m x k responses.
        lambda_: the weight of the penalty, above 0.
        opt: the options.

    Options:
        tol (1e-3): the tolerance on the relative duality gap.
        freq (10): the gap is tested every freq iterations; 0 means never.
        alg (3): 1 is Frank-Wolfe, 2 is projected gradient with exact steps, and 3 is projected
            gradient with a fixed step.

    Returns:
        W: the n x k coefficients.
        pobj: the objective above, which is that of accel_grad_mlr divided by lambda.
    """
    given = Options("mat_dual", opt, options, ("tol", "freq", "alg"))
    alg = given.number("alg", 3)
    if alg not in (1, 2, 3):
        raise ValueError(f"opts.alg is {alg:g}; it must be 1, 2 or 3")
    return _solve(A, Y, lambda_, given, alg)
