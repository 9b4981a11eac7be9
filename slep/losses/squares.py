"""Least squares."""

from dataclasses import dataclass

from slep._core.types import Array, Indices
from slep._ext.certified.losses import squares
from slep.losses.base import Kernel, Loss
from slep.losses.residual import ResidualLoss


@dataclass(frozen=True)
class Squares(ResidualLoss):
    """½ Σ w_i·(p_i - y_i)²."""

    name = "squares"
    summary = "least squares, for a quantity"
    is_least_squares = True

    def kernel(self, targets: Array, weights: Array, starts: Indices, intercept: bool) -> Kernel:
        return squares.Squares(targets, weights, starts, intercept)

    def in_units_of(self, unit: float) -> Loss | None:
        return self if self.is_least_squares else None
