"""Penalties that shrink large coefficients less than the lasso does."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from slep._core.labels import Keyed, Labels, as_labels, unzipped
from slep._core.types import Array
from slep._ext.core.arguments import finite_array, fraction, positive
from slep.penalties.base import Penalty, Weighted, Weights, feature_weights
from slep.penalties.column_lasso import FlatL1
from slep.penalties.entrywise import L1
from slep.penalties.staged import Staged

GREATEST_POWER = 10


@dataclass(frozen=True, eq=False)
class AdaptiveL1(Staged):
    """The adaptive lasso, which penalises a feature less if a first estimate of it is large.

        Ω(x) = s·Σ_j |x_j| / |first_j / s|^power

    It always acts on standardised columns, whatever `standardize` says. s is the standard deviation
    of y under least squares, and 1 under other losses. So the model at a given lam does not depend
    on the units of A or y.

    Args:
        power: The exponent, above 0 and at most 10 (default 1). A higher one favours large first
            estimates more.
        first: The first estimates: an earlier `Fit`, an array like its coef, or a Series or a dict
            from feature names to coefficients. A feature whose estimate is 0 is kept out of the
            model. By default they come from a weakly penalised lasso on the same samples, and no
            feature is kept out.

    References:
        Zou (2006). The adaptive lasso and its oracle properties. Journal of the American
            Statistical Association 101.
    """

    power: float = 1.0
    first: Any = None

    def __post_init__(self) -> None:
        self._set(power=positive(self.power, "power"), first=_estimate(self.first))
        if self.power > GREATEST_POWER:
            raise ValueError(f"power is {self.power:g}, and the limit is {GREATEST_POWER}")

    @property
    def convex(self) -> Penalty:
        return FlatL1()

    @property
    def has_labels(self) -> bool:
        return isinstance(self.first, Keyed)

    @property
    def mentioned(self) -> Labels:
        return self.first.labels if self.has_labels else ()

    def _by_position(self, names: Labels | None) -> dict[str, Any]:
        return {"first": self.first.arranged(names, "first", "feature")}


def _estimate(first: Any) -> Array | Keyed | None:
    if first is None or isinstance(first, Keyed):
        return first
    labels, values = unzipped(first)
    if labels is None and hasattr(first, "lambdas"):
        raise ValueError(
            f"first is a {type(first).__name__}, which has many fits; give one, such as cv.best"
        )
    if labels is None and hasattr(first, "coding"):  # a Fit
        is_by_column = first.coding is not None and first.coding.goes_by_column
        names, values = None if is_by_column else first.feature_names, first.coef
        labels = None if names is None else tuple(as_labels(names))
    values = finite_array(values, "first")
    if values.ndim not in (1, 2):
        raise ValueError(f"first has shape {values.shape}; it needs that of coef")
    return values if labels is None else Keyed(labels, values, not isinstance(first, Mapping))


@dataclass(frozen=True, eq=False)
class Relaxed(Staged):
    """The relaxed lasso, which selects features with a penalty and then refits them without it.

        coef = gamma·(the penalised fit) + (1 - gamma)·(the refit on the selected features)

    This is glmnet's relax=TRUE. The refit keeps `ridge` and `nonnegative`. If it has no finite
    solution, or nearly as many coefficients as samples, it gets a small ridge. The result is a
    `RelaxedFit`, which reports that as added_ridge.

    Args:
        penalty: The penalty that selects: `L1()` (the default), or a penalty on groups.
        gamma: From 0 (the default), which gives the refit, to 1, which gives the penalised fit.

    References:
        Hastie, Tibshirani and Tibshirani (2020). Best subset, forward stepwise or lasso?
            Statistical Science 35.
    """

    penalty: Penalty = field(default=L1())
    gamma: float = 0.0

    def __post_init__(self) -> None:
        if not isinstance(self.penalty, Penalty):
            raise ValueError(
                f"penalty is {self.penalty!r:.60}; it must be an instance from slep.penalties, as "
                "in Relaxed(L1(), gamma=0.5)"
            )
        # Any other penalty gives a fit more structure than its support, which a refit would lose.
        if isinstance(self.penalty, Staged) or self.penalty.clipping != "before":
            raise ValueError(
                f"Relaxed takes L1 or a penalty on groups, but not {type(self.penalty).__name__}"
            )
        self._set(gamma=fraction(self.gamma, "gamma"))

    @property
    def convex(self) -> Penalty:
        return self.penalty

    @property
    def has_labels(self) -> bool:
        return self.penalty.has_labels

    @property
    def mentioned(self) -> Labels:
        return self.penalty.mentioned

    def _by_position(self, names: Labels | None) -> dict[str, Any]:
        return {"penalty": self.penalty.for_features(names)}


class FoldedConcave(Weighted, Staged):
    """The slope at |x_j| = t is lam·weights[j] up to u = knee, and falls evenly to 0 at u = gamma.

    Here u = c_j·t / (lam·weights[j]), and c_j is the loss's curvature along x_j at x = 0.
    """

    gamma: float
    knee: ClassVar[float]

    def __post_init__(self) -> None:
        self._set(gamma=positive(self.gamma, "gamma"), weights=feature_weights(self.weights))
        if self.gamma <= self.knee + 1:
            raise ValueError(
                f"gamma is {self.gamma:g}; for {type(self).__name__} it must be above "
                f"{self.knee + 1:g}"
            )

    @property
    def convex(self) -> Penalty:
        return FlatL1(self.weights)


@dataclass(frozen=True, eq=False)
class MCP(FoldedConcave):
    """The minimax concave penalty, which selects like the lasso but does not shrink large effects.

    Its slope starts like that of the lasso, and falls to 0 as a coefficient grows:

        the slope at |x_j| = t is max(lam·weights[j] - c_j·t / gamma, 0)

    c_j is the second derivative of the loss in x_j, at x = 0. For least squares it is the column's
    sum of squares about its mean. So on standardised columns, gamma is that of the paper.

    The penalty is not convex. The result is a `StationaryFit`, which has no duality gap.

    Args:
        gamma: Above 1 (default 3). A larger one is closer to the lasso.
        weights: One weight per feature, as in `L1` (default 1).

    References:
        Zhang (2010). Nearly unbiased variable selection under minimax concave penalty. Annals of
            Statistics 38.
    """

    gamma: float = 3.0
    weights: Weights = None

    knee = 0.0


@dataclass(frozen=True, eq=False)
class SCAD(FoldedConcave):
    """The smoothly clipped absolute deviation, a penalty that does not shrink large effects.

    Its slope is that of the lasso for small coefficients, and then falls to 0:

        the slope at |x_j| = t is (gamma·a - c_j·t) / (gamma - 1), kept between 0 and a

    Here a = lam·weights[j], and c_j is as in `MCP`. The penalty is not convex. The result is a
    `StationaryFit`, which has no duality gap.

    Args:
        gamma: Above 2 (default 3.7). A larger one is closer to the lasso.
        weights: One weight per feature, as in `L1` (default 1).

    References:
        Fan and Li (2001). Variable selection via nonconcave penalized likelihood and its oracle
            properties. Journal of the American Statistical Association 96.
    """

    gamma: float = 3.7
    weights: Weights = None

    knee = 1.0
