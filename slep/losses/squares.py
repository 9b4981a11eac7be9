"""Least squares."""

from dataclasses import dataclass

import numpy as np

from slep._core.types import Array, Indices
from slep._ext.certified.losses import squares
from slep.losses.base import Kernel, Loss
from slep.losses.residual import ResidualLoss

# A fit that leaves less than this share of the sum of squares is exact.
EXACT = 1e-12


@dataclass(frozen=True)
class Squares(ResidualLoss):
    """Least squares, for a numeric response. It is the default, with the short name "squares".

        ½·Σ_i w_i·(p_i - y_i)²

    The sum is not divided by the number of samples.

    The scores for cross-validation are "mse" (the default), "rmse", "mae" and "r2".
    """

    name = "squares"
    summary = "least squares, for a numeric response"
    is_least_squares = True
    has_likelihood = True

    def kernel(self, targets: Array, weights: Array, starts: Indices, intercept: bool) -> Kernel:
        return squares.Squares(targets, weights, starts, intercept)

    def in_units_of(self, unit: float) -> Loss | None:
        return self if self.is_least_squares else None

    def log_likelihood(
        self, kernel: Kernel, predictors: Array, frequencies: Array, starts: Indices
    ) -> float:
        """Compute the log likelihood of normal errors, with the likeliest variance per task."""
        weights, firsts = kernel.sample_weights, starts[:-1]
        residuals = kernel.expand(predictors, 0)[1] / np.where(weights > 0, weights, np.inf)
        y, masses = predictors - residuals, np.add.reduceat(weights, firsts)
        y -= (np.add.reduceat(weights * y, firsts) / masses).repeat(np.diff(starts))
        left, whole = (np.add.reduceat(weights * own**2, firsts) for own in (residuals, y))
        variances = np.maximum(left, EXACT * whole + np.finfo(float).tiny) / masses
        return float(-np.add.reduceat(frequencies, firsts) @ np.log(variances) / 2)
