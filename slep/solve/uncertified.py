"""Results that minimise no convex objective, and so have no duality gap."""

from dataclasses import dataclass, fields
from typing import Any, overload

import numpy as np

from slep._core.display import counted
from slep._core.types import Array
from slep.solve.results import Fit, Path


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StationaryFit(Fit):
    """A `Fit` under `MCP` or `SCAD`: a stationary point, which need not be the minimiser.

    These penalties are not convex, so there is no duality gap, and `gap` is NaN.

    Attributes:
        residual: The largest violation of the first-order conditions, relative to the size of the
            data. It is 0 at a stationary point.
        converged: Whether the residual is at most tol.
    """

    residual: float

    def _notes(self) -> list[str]:
        point = "a stationary point" if self.converged else "NOT a stationary point"
        return [f"{point}, with the residual {self.residual:.2g}; not certified as the minimiser"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StationaryPath(Path):
    """A `Path` under `MCP` or `SCAD`, whose entries are of the class `StationaryFit`.

    Each fit starts from the one at the next larger lambda, so it may depend on the grid.

    Attributes:
        residual: The residual of each fit.
    """

    residual: Array

    @overload
    def __getitem__(self, i: int) -> StationaryFit: ...
    @overload
    def __getitem__(self, i: slice) -> list[Fit]: ...
    def __getitem__(self, i: int | slice) -> StationaryFit | list[Fit]:
        if isinstance(i, slice):
            return super().__getitem__(i)
        return StationaryFit(**vars(super().__getitem__(i)), residual=float(self.residual[i]))

    def _notes(self) -> list[str]:
        return ["the converged fits are stationary points; none is certified as the minimiser"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RelaxedFit(Fit):
    """A `Fit` under `Relaxed`: a weighted mean of a penalised fit and its unpenalised refit.

    It is not the minimiser of one objective, so `gap` is NaN.

    Attributes:
        gamma: The weight of the penalised fit in the mean.
        added_ridge: The small ridge that was added to make the refit finite and stable, or 0.
        objective: The loss plus the ridge term at coef, without the penalty.
        converged: Whether both fits met tol.
    """

    gamma: float
    added_ridge: float

    def _notes(self) -> list[str]:
        ridge = f", and an added ridge of {self.added_ridge:.3g}" if self.added_ridge else ""
        return [f"relaxed with gamma {self.gamma:g}{ridge}; the objective omits the penalty"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RelaxedPath(Path):
    """A `Path` under `Relaxed`, whose entries are of the class `RelaxedFit`.

    Attributes:
        gamma: The weight of the penalised fits.
        added_ridge: The ridge that was added to each refit, or 0.
    """

    gamma: float
    added_ridge: Array

    @overload
    def __getitem__(self, i: int) -> RelaxedFit: ...
    @overload
    def __getitem__(self, i: slice) -> list[Fit]: ...
    def __getitem__(self, i: int | slice) -> RelaxedFit | list[Fit]:
        if isinstance(i, slice):
            return super().__getitem__(i)
        own = vars(super().__getitem__(i))
        return RelaxedFit(**own, gamma=self.gamma, added_ridge=float(self.added_ridge[i]))

    def _notes(self) -> list[str]:
        count = int(np.count_nonzero(self.added_ridge))
        ridge = f", and an added ridge in {counted(count, 'fit')}" if count else ""
        return [f"relaxed with gamma {self.gamma:g}{ridge}; the objective omits the penalty"]


def without_gap(fits: Path) -> dict[str, Any]:
    """The fields of a path, from which to make one of these."""
    own = {field.name: getattr(fits, field.name) for field in fields(fits)}
    return own | {"gap": np.full(len(fits), np.nan)}
