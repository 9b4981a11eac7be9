"""The Poisson loss."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from slep._core.types import Array, ArrayLike, Indices
from slep._ext.certified.losses import poisson
from slep._ext.core.small import extent
from slep.losses.base import Kernel, Loss
from slep.losses.measures import OF_COUNTS, Measure

GREATEST_COUNT = 1e30


@dataclass(frozen=True)
class Poisson(Loss):
    """The Poisson loss, for counts. Its short name is "poisson".

        Σ_i w_i·(μ_i - y_i - y_i·log(μ_i / y_i)) / Σ_i w_i

    Here μ_i = exp(p_i) is the expected count. y must be at least 0, and need not be whole. If the
    counts come from unequal times or populations, give the logarithm of that exposure as the
    offset.

    The scores for cross-validation are "deviance" (the default), "mse" and "mae".
    """

    name = "poisson"
    summary = "Poisson regression, for counts"
    is_mean = True
    has_likelihood = True
    has_exposure = True
    ratio_name = "rate ratio"

    def kernel(self, targets: Array, weights: Array, starts: Indices, intercept: bool) -> Kernel:
        if intercept and not (totals := np.add.reduceat(targets * weights, starts[:-1])).all():
            where = f" in task or column {totals.argmin()}" if len(totals) > 1 else ""
            raise ValueError(
                f"y is 0 for every sample in use{where}, so the intercept would be infinite; the "
                "Poisson loss needs at least one count above 0"
            )
        return poisson.Poisson(targets, weights, starts, intercept)

    def inverse_link(self, predictors: Array) -> Array:
        return np.exp(predictors)

    @property
    def scores(self) -> Mapping[str, Measure]:
        return OF_COUNTS

    def read(self, y: ArrayLike, name: str) -> Array:
        counts = super().read(y, name)
        least, greatest = extent(counts) if counts.size else (0, 0)
        if least < 0 or greatest > GREATEST_COUNT:
            raise ValueError(
                f"{name} holds {least if least < 0 else greatest:g}, but the Poisson loss is for "
                f"counts from 0 to {GREATEST_COUNT:g}"
            )
        return counts

    def strata(self, targets: Array) -> Indices | None:
        """Mark the samples with a count above 0, so that rare counts are spread over the folds."""
        return (targets.reshape(len(targets), -1).max(axis=1) > 0).astype(np.intp)

    def events(self, targets: Array) -> Array:
        return targets
