"""The absolute fused lasso, a non-convex model with which the tree of `ld_tree` is compared."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse

from slep._core.types import ArrayLike, MatrixLike
from slep._core.warnings import warn_caller
from slep._ext.certified.absolute_fused import MonotoneDescent
from slep._ext.core import arguments
from slep.losses import LossLike, least_squares
from slep.penalties import Fused
from slep.solve import ConvergenceWarning
from slep.solve.functions import read_grid
from slep.solve.naming import response_names_of
from slep.solve.progress import reporting
from slep.solve.results import Nonzeros
from slep.solve.samples import Samples, laid_out
from slep.solve.uncertified import StationaryFit, StationaryPath
from slep.solve.units import Units


def absolute_fused_path(
    A: MatrixLike,
    y: ArrayLike,
    penalty: Fused,
    lambdas: ArrayLike | None = None,
    loss: LossLike = "squares",
    intercept: bool = True,
    tol: float = 1e-6,
    *,
    relative: bool = False,
    n_lambdas: int = 100,
    min_ratio: float = 0.01,
    max_features: int | None = None,
    standardize: bool = False,
    sample_weight: ArrayLike | None = None,
    rows: ArrayLike | None = None,
    max_iter: int = 100_000,
    progress: bool | Callable[[int], None] | None = None,
) -> StationaryPath:
    """Fit a path of the absolute fused lasso (Yang et al., 2016).

        minimise  ½‖A·x + c - y‖² + lam·(‖x‖₁ + fusion·Σ_j ||x_{j+1}| - |x_j||)

    Neighbouring markers get effects of the same size, whichever allele each counts. The problem is
    not convex, so the fits are stationary points.

    The arguments that are not listed here are those of `slep.path`. So this function can be the
    solver of `slep.cross_validate` or `slep.stability_selection`.

    Args:
        penalty: `slep.penalties.Fused(fusion)`. It is applied to the magnitudes of the
            coefficients.
        loss: Only "squares" is supported.
        tol: Stop when a proximal gradient step would move coef by at most this fraction of its norm
            (default 1e-6).

    Returns:
        A `StationaryPath`.
    """
    if not isinstance(penalty, Fused):
        raise ValueError(
            f"penalty is {penalty!r:.60}; the absolute fused lasso takes "
            "slep.penalties.Fused(fusion)"
        )
    loss = least_squares(loss, "the absolute fused lasso")
    tol = arguments.positive(tol, "tol")
    intercept = arguments.switch(intercept, "intercept")
    standardize = arguments.switch(standardize, "standardize")
    grid, relative = read_grid(lambdas, relative, n_lambdas, min_ratio)
    descent = _Descent(laid_out(A, y, sample_weight, rows, loss), penalty, intercept, standardize)
    most = descent.n if max_features is None else arguments.count(max_features, "max_features")
    budget, fits = arguments.count(max_iter, "max_iter", 1), {}
    with reporting(len(grid), progress) as report:
        for i in np.argsort(-grid, kind="stable"):
            fits[i] = descent.solve(grid[i] * (descent.lambda_max if relative else 1), tol, budget)
            if report:
                report(len(fits))
            if len(fits[i].support) > most:
                break
    result = _as_path([fits[i] for i in sorted(fits)], descent.lambda_max)
    names = response_names_of(y, not descent.units.samples.shared)
    result = replace(result, variances=descent.units.variances, response_names=names)
    if not result.converged.all():
        warn_caller(
            f"the fixed-point residual is still {result.residual.max():.3g}, above tol={tol:g}; "
            f"try a max_iter above {budget} or a larger tol",
            ConvergenceWarning,
        )
    return result


class _Descent:
    def __init__(
        self, samples: Samples, penalty: Fused, intercept: bool, standardize: bool
    ) -> None:
        if samples.matrix.opaque:
            raise ValueError("A is an operator; the absolute fused lasso needs its entries")
        self.units = Units(samples, intercept, standardize)
        design = self.units.design
        self.n, self.k, self.is_vector = design.n, design.k, samples.is_vector
        self.features = samples.features
        loss = self.units.kernel(intercept)
        self.descent = MonotoneDescent(design, loss, penalty.kernel(self.n, self.k))
        self.lambda_max = self.descent.lambda_max() * self.units.lam

    def solve(self, lam: float, tol: float, budget: int) -> StationaryFit:
        x, c = np.empty((self.n, self.k)), np.empty((1, self.k))
        objective, residual, steps = self.descent.solve(lam / self.units.lam, tol, budget, x, c)
        coef, intercepts = self.units.restore(np.array([0, self.n]), np.arange(self.n), x, c)
        return StationaryFit(
            coef[:, 0] if self.is_vector else coef,
            intercepts[0, 0] if self.is_vector else intercepts[0],
            lam,
            objective * self.units.objective,
            np.nan,
            residual <= tol,
            steps,
            features=self.features,
            loss=self.units.samples.loss,
            residual=residual,
        )


def _as_path(fits: list[StationaryFit], lambda_max: float) -> StationaryPath:
    names = "intercept", "objective", "gap", "converged", "iterations", "residual"
    coef = scipy.sparse.csr_array(np.array([fit.coef.ravel() for fit in fits]))
    columns: dict[str, Any] = {
        name: np.array([getattr(fit, name) for fit in fits]) for name in names
    }
    return StationaryPath(
        lambdas=np.array([fit.lam for fit in fits]),
        lambda_max=lambda_max,
        nonzeros=Nonzeros(coef.data, coef.indices.astype(np.intp), coef.indptr.astype(np.intp)),
        coef_shape=fits[0].coef.shape,
        features=fits[0].features,
        loss=fits[0].loss,
        **columns,
    )
