"""What the problems of the penalties with less bias share."""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core.matrices import as_matrix
from slep._core.types import Array, Indices, MatrixLike, PerSample
from slep._ext.certified.solver import Solutions
from slep.penalties import L1, Penalty
from slep.penalties.base import row_weights
from slep.penalties.column_lasso import ColumnLasso
from slep.penalties.columns import OnColumns
from slep.penalties.staged import Staged, as_given
from slep.solve.problem import Problem


class StagedProblem(Problem):
    """Starts as the problem of `staged.convex`, the convex penalty of the first stage."""

    has_stages = True

    def __init__(
        self, A: MatrixLike, y: PerSample, penalty: Penalty, *others: Any, **options: Any
    ) -> None:
        self.staged: Any = as_given(penalty)
        assert isinstance(self.staged, Staged)
        if hasattr(A, "matvec") and as_matrix(A).opaque:
            raise ValueError(
                f"{type(self.staged).__name__} needs the entries of A, but A is a linear "
                "operator; give a matrix"
            )
        convex = self.staged.convex
        convex = replace(penalty, penalty=convex) if isinstance(penalty, OnColumns) else convex
        super().__init__(A, y, convex, *others, **options)

    def _first_lasso(self) -> ColumnLasso:
        """The convex penalty, which was a FlatL1."""
        assert isinstance(self.penalty, L1)
        n, k, coding = self.units.design.n, self.units.design.k, self.units.coding
        weights, columns = row_weights(self.penalty.weights, n), np.arange(n)
        if coding is not None:
            columns = np.where(weights > 0, coding.starts[coding.column_of], columns)
        return ColumnLasso(np.repeat(weights[:, None], k, axis=1), columns.astype(np.intp))

    @cached_property
    def spreads(self) -> Array:
        """The n x k variances of the design's columns. A categorical has that of its basis."""
        units = self.units
        assert units.variances is not None
        spreads = units.variances * (1 if units.scale is None else units.scale**2)
        if units.indicators is not None:
            assert units.scale is not None
            assert units.column_scale is not None
            own = units.indicators.features
            spreads[:, own] = (units.scale / units.column_scale).max() ** 2
        return np.broadcast_to(spreads, (units.design.k, units.design.n)).T.copy()

    @cached_property
    def masses(self) -> Array:
        """Each task's total weight."""
        return self.samples.by_task(self.units.weights)

    @property
    def lengths(self) -> Array:
        return np.sqrt(self.spreads * self.masses)

    def _null_curvatures(self) -> Array:
        """Each task's second derivative in a constant, where only the intercept is fitted."""
        if self.loss.is_of_residuals:
            return self.masses
        # Each event adds 1 to it. The Cox kernel has only a bound, which must not shape a model.
        if (events := self.loss.events(self.units.y)) is not None:
            return self.samples.by_task(events * self.units.weights)
        kernel = self.units.kernel(self.units.has_intercept)
        return self.samples.by_task(kernel.expand(np.zeros(self.units.design.length), 0)[2])


class Point(NamedTuple):
    """One fit of some Solutions."""

    rows: Indices
    values: Array
    summary: Array
    objective: float
    gap: float
    converged: bool
    unbounded: bool
    passes: int


def points_of(found: Solutions) -> list[Point]:
    rows, values = (np.split(own, found.offsets[1:-1]) for own in (found.rows, found.values))
    return list(map(Point, rows, values, found.intercepts, *found[:5]))


def solutions_of(points: list[Point]) -> Solutions:
    rows, values, summaries, *numbers = zip(*points, strict=True)
    columns: list[NDArray[Any]] = list(map(np.array, (*numbers, summaries)))
    offsets = np.cumsum([0, *map(len, rows)], dtype=np.intp)
    return Solutions._make([*columns, offsets, np.concatenate(rows), np.concatenate(values)])
