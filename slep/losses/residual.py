"""What the losses of a quantity share."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from slep._core.types import Array, Indices
from slep.losses.base import Loss
from slep.losses.measures import OF_QUANTITIES, Measure


@dataclass(frozen=True)
class ResidualLoss(Loss):
    """A loss of the residuals y - p, whose linear predictors are its predictions."""

    is_of_residuals = True

    def inverse_link(self, predictors: Array) -> Array:
        return predictors

    @property
    def scores(self) -> Mapping[str, Measure]:
        return OF_QUANTITIES

    def origins(self, targets: Array, weights: Array, starts: Indices) -> Array:
        """Less one of its own entries, a constant response is exactly 0."""
        firsts = starts[:-1]
        if np.count_nonzero(weights) < len(weights):
            used = np.flatnonzero(weights)
            firsts = used[used.searchsorted(firsts)]
        return targets[firsts]
