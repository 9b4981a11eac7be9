"""What the losses for a numeric response share."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from slep._core.types import Array, Indices
from slep.losses.base import Loss
from slep.losses.measures import OF_QUANTITIES, Measure


@dataclass(frozen=True)
class ResidualLoss(Loss):
    """The base class of the losses that depend only on the residuals y - p.

    Their predictions are the linear predictors. A subclass need only define `kernel`.
    """

    is_of_residuals = True

    def inverse_link(self, predictors: Array) -> Array:
        return predictors

    @property
    def scores(self) -> Mapping[str, Measure]:
        return OF_QUANTITIES

    def origins(self, targets: Array, weights: Array, starts: Indices) -> Array:
        """Return the first target of each task, so that a constant response becomes exactly 0."""
        firsts = starts[:-1]
        if np.count_nonzero(weights) < len(weights):
            used = np.flatnonzero(weights)
            firsts = used[used.searchsorted(firsts)]
        return targets[firsts]
