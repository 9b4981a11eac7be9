"""The relaxed lasso: a penalised path, and a refit on each of its supports."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array
from slep._core.warnings import warn_caller
from slep._ext.certified.iterate import Iterate
from slep._ext.certified.losses.loss import Loss
from slep._ext.certified.refit import Refit
from slep._ext.certified.solver import Solutions, Solver
from slep.penalties.column_lasso import ColumnLasso
from slep.solve.columns import Columns
from slep.solve.inner_solvers import inner_solvers_for
from slep.solve.results import ConvergenceWarning
from slep.solve.staged import Point, StagedProblem, points_of, solutions_of
from slep.solve.uncertified import RelaxedPath, without_gap

# A refit with more coefficients per sample than this has over ten times the variance of the noise.
MOST_PER_SAMPLE = 0.9
# A refit is poorly determined in some directions, so it is solved to this fraction of tol.
NARROWING = 0.01
# A smaller residual may be out of reach because of rounding.
LEAST_RESIDUAL = 1e-9


class RelaxedProblem(StagedProblem):
    """A refit that is unbounded or nearly saturated is replaced by one with a small ridge.

    Falling back on the penalised fit would mislead cross-validation. Folds have fewer rows and
    would fall back sooner, so their good scores would choose a lam at which the refit on all rows
    is worst.
    """

    def _solver(self, columns: Columns) -> Solver:
        self.solved_on = columns
        return super()._solver(columns)

    def solve(self, lambdas: Array, *arguments: Any, **options: Any) -> RelaxedPath:
        fits = super().solve(lambdas, *arguments, **options)
        back = np.argsort((-lambdas).argsort(kind="stable")[: len(fits)])
        objective = np.array(self.losses)[back] * self.units.objective
        fields = without_gap(fits) | {"objective": objective}
        ridges = np.array(self.ridges)[back] * self.units.ridge
        return RelaxedPath(**fields, gamma=self.staged.gamma, added_ridge=ridges)

    def _follow(
        self,
        lambdas: Array,
        tol: float,
        start: Array | None,
        most: int,
        report: Callable[[int], None] | None,
    ) -> Solutions:
        found = super()._follow(lambdas, tol, start, most, report)
        self.penalised = super()._identified(found, lambdas)
        self.plain = self._refit_with(0)
        self.steadied = self.plain, 0.0
        self.ridges, self.losses, points = list[float](), list[float](), list[Point]()
        earlier = None
        for point in points_of(self.penalised):
            if self.staged.gamma == 1 or point.unbounded:
                refitted, ridge, earlier = point._replace(passes=0), 0.0, None
            elif earlier is None or not _have_one_support(point, earlier):
                (refitted, ridge), earlier = self._refitted(point, tol), point
            points.append(self._blend(point, refitted))
            self.ridges.append(ridge)
            if report is not None:
                report(len(found.gap))
        relaxed = solutions_of(points)
        if self.solved_on is self.columns:
            return relaxed
        return relaxed._replace(intercepts=found.intercepts)  # those of a reduction never change

    def _refit_with(self, added_ridge: float) -> Refit:
        columns = self.solved_on
        n, k = columns.design.n, columns.design.k
        lasso = ColumnLasso(np.zeros((n, k)), np.arange(n))
        kernel = lasso.kernel(n, k)
        bounded = lasso.nonnegative_kernel(kernel) if self.nonnegative else kernel
        state = Iterate(columns.design, columns.loss, bounded, self.ridge + added_ridge)
        solvers = inner_solvers_for(state, kernel, True, self.nonnegative)
        return Refit(state, solvers, lasso.weights, lasso.columns, self.lengths, self.nonnegative)

    def _refitted(self, point: Point, tol: float) -> tuple[Point, float]:
        """The refit on the same rows, and the ridge that had to be added."""
        problem = point.rows, point.values, NARROWING * tol, self.max_iter
        refit, ridge = self.plain, 0.0
        if self._is_saturated(point) or not refit.solve(*problem):
            if (ridge := self._unit_ridge(point)) != self.steadied[1]:
                self.steadied = self._refit_with(ridge), ridge
            refit = self.steadied[0]
            refit.solve(*problem)
        rows, held, summary = refit.point()
        values = np.zeros_like(point.values)
        values[point.rows.searchsorted(rows)] = held
        converged = refit.residual <= max(tol, LEAST_RESIDUAL)
        point = point._replace(values=values, summary=summary, converged=converged)
        return point._replace(passes=refit.passes), ridge

    def _unit_ridge(self, point: Point) -> float:
        """The curvature that one sample gives to the selected column of least variance.

        The columns' part is rounded to a power of 4, so that a Hessian serves many fits.
        """
        spreads = self.spreads[point.rows]
        least = spreads.min(where=(point.values != 0) & (spreads > 0), initial=self.spreads.max())
        return self.unit_curvature * 4.0 ** round(math.log(least, 4)) if least else 0.0

    @cached_property
    def unit_curvature(self) -> float:
        return float(
            (self._null_curvatures() / self.samples.by_task(self.samples.frequencies)).mean()
        )

    def _is_saturated(self, point: Point) -> bool:
        if self.ridge:
            return False
        counts = np.count_nonzero(point.values, axis=0) + self.units.has_intercept
        if (coding := self.units.coding) is not None:
            columns = np.unique(coding.column_of[point.rows])
            counts -= np.count_nonzero(coding.is_categorical[columns])
        return bool((counts > self.most_coefficients).any())

    @cached_property
    def most_coefficients(self) -> Array:
        return MOST_PER_SAMPLE * self.samples.by_task(np.sign(self.units.weights))

    def _blend(self, point: Point, refitted: Point) -> Point:
        """The weighted mean of the two fits. Its loss is appended to `losses`."""
        gamma, k = self.staged.gamma, point.values.shape[1]
        values = gamma * point.values + (1 - gamma) * refitted.values
        loss, summary = self.plain.evaluate(point.rows, values)
        if 0 < gamma < 1 and self.loss.has_intercept and not self.solved_on.loss.quadratic:
            summary[:k] = gamma * point.summary[:k] + (1 - gamma) * refitted.summary[:k]
            loss = self._loss_at(point._replace(values=values, summary=summary))
        self.losses.append(loss)
        is_used = values.any(axis=1)
        return point._replace(
            rows=point.rows[is_used],
            values=values[is_used],
            summary=summary,
            converged=point.converged and refitted.converged,
            gap=point.gap if refitted.converged else np.inf,
            passes=point.passes + refitted.passes,
        )

    def _loss_at(self, point: Point) -> float:
        """The loss plus the ridge, at the point's own intercepts, which are not the best ones."""
        design = self.units.design
        x = np.zeros((design.n, design.k))
        x[point.rows] = point.values
        predictors = design.forward(x) + point.summary[: design.k].repeat(self.samples.sizes)
        ridge = self.ridge / 2 * np.vdot(point.values, point.values)
        return float(self.fixed_loss.expand(predictors, 0)[0] + ridge)

    @cached_property
    def fixed_loss(self) -> Loss:
        return self.units.kernel(False)

    def _identified(self, found: Solutions, lambdas: Array) -> Solutions:
        """A constant can be added to a row whose entries were all refitted."""
        if not self._rows_may_shift:
            return found
        is_free = found.values.all(axis=1) & (self.staged.gamma < 1)
        return found._replace(values=found.values - (is_free * found.values.mean(axis=1))[:, None])

    def _warn(self, found: Solutions, lambdas: Array, tol: float) -> None:
        if not self.penalised.converged.all():
            return super()._warn(self.penalised, lambdas, tol)
        warn_caller(
            f"the refit at lam={lambdas[found.converged.argmin()]:.6g} missed tol={tol:g}; try a "
            f"max_iter above {self.max_iter}, a larger tol, or a ridge",
            ConvergenceWarning,
        )

    def _chosen_groups(self, found: Solutions) -> NDArray[np.bool_] | None:
        return super()._chosen_groups(self.penalised)


def _have_one_support(first: Point, second: Point) -> bool:
    return np.array_equal(first.rows, second.rows) and np.array_equal(
        first.values != 0, second.values != 0
    )
