"""Huber's loss."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from slep._core.types import Array, Indices
from slep._ext.certified.losses import huber
from slep._ext.core.arguments import positive
from slep.losses.base import Kernel, Loss
from slep.losses.measures import Measure
from slep.losses.residual import ResidualLoss

# A target is a gross outlier if it is so many times as far from the median as the usual one.
GROSS = 10
# Below this share of the loss, its rounding can no longer tell a good step from a bad one.
LEAST_SHARE = 1e-14


@dataclass(frozen=True)
class Huber(ResidualLoss):
    """Huber's loss, for a numeric response with outliers. Its short name is "huber".

        Σ_i w_i·huber(p_i - y_i)
        huber(r) = ½r² for |r| ≤ delta, and delta·(|r| - delta/2) beyond

    It is least squares for small residuals, but the influence of a large one is bounded.

    The scores for cross-validation are "huber" (the default) and those of `Squares`.

    Args:
        delta: The size of residual at which outliers begin, in the units of y (default 1.345). The
            usual choice is 1.345 times the standard deviation of the noise, so change it unless
            that is about 1.

    References:
        Huber (1964). Robust estimation of a location parameter. Annals of Mathematical Statistics
            35.
    """

    delta: float = field(
        default=1.345,
        metadata={"help": "the size of residual, in the response's units, where outliers begin"},
    )

    name = "huber"
    summary = "robust regression, for a numeric response with outliers"

    def __post_init__(self) -> None:
        object.__setattr__(self, "delta", positive(self.delta, "delta"))

    def kernel(self, targets: Array, weights: Array, starts: Indices, intercept: bool) -> Kernel:
        return huber.Huber(targets, weights, starts, intercept, self.delta)

    def expected_curvature(self, curvature: Array, weights: Array) -> Array:
        """Return the weights, since each residual is equally likely to lie within delta."""
        return weights

    @property
    def scores(self) -> Mapping[str, Measure]:
        return {"huber": Measure(self._mean, False), **super().scores}

    def _mean(self, targets: Array, predictions: Array, weights: Array) -> Array:
        sizes = np.abs(predictions - targets)
        inner = np.minimum(sizes, self.delta)
        return inner * (sizes - inner / 2) @ weights

    def origins(self, targets: Array, weights: Array, starts: Indices) -> Array:
        """Return the median of each task. Subtracting an outlier would lose the others' digits."""
        tasks = (slice(*ends) for ends in pairwise(starts))
        return np.array([_middle(targets[task][weights[task] > 0]) for task in tasks])

    def in_units_of(self, unit: float) -> Loss:
        return self if unit == 1 else replace(self, delta=min(self.delta / unit, 1e300))

    def telling_share(self, targets: Array, weights: Array, starts: Indices) -> float:
        """Leave out the constant that gross outliers add, which would make tol meaningless."""
        sizes, weights = np.abs(targets[weights > 0]), weights[weights > 0]
        usual = max(_middle(sizes), self.delta)
        if sizes.max() <= GROSS * usual:
            return 1.0
        capped = np.minimum(sizes, GROSS * usual)
        part, whole = (float(self._mean(each, np.zeros(1), weights)) for each in (capped, sizes))
        if part < LEAST_SHARE * whole:
            raise ValueError(
                f"y holds a value {sizes.max() / usual:.0e} times as far from the median as a "
                "typical one, so rounding would hide the other samples; leave it out, or cap it "
                "with np.clip, since it does not matter how far off an outlier is"
            )
        return part / whole if whole else 1.0


def _middle(values: Array) -> float:
    """A median that is one of the values."""
    return float(np.partition(values, len(values) // 2)[len(values) // 2])
