"""The relaxed lasso: a penalised path, and a refit on each of its supports."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array
from slep._ext.certified.iterate import Iterate
from slep._ext.certified.losses.loss import Loss
from slep._ext.certified.refit import Refit
from slep._ext.certified.solver import Solutions, Solver
from slep.penalties.column_lasso import ColumnLasso
from slep.solve.columns import Columns
from slep.solve.inner_solvers import inner_solvers_for
from slep.solve.staged import Point, StagedProblem, points_of, solutions_of
from slep.solve.uncertified import RelaxedPath, without_gap

# A refit with more coefficients per sample than this has over ten times the variance of the noise.
MOST_PER_SAMPLE = 0.9
# No penalty holds a refit's weak directions, so it aims at this share of tol.
NARROWING = 0.01


class RelaxedProblem(StagedProblem):
    """Its Solutions keep the objective and the gap of the `penalised` fits, for the warning."""

    def _solver(self, columns: Columns) -> Solver:
        self._refuse_operator()
        self.solved_on = columns
        return super()._solver(columns)

    def solve(self, lambdas: Array, *arguments: Any, **options: Any) -> RelaxedPath:
        fits = super().solve(lambdas, *arguments, **options)
        back = np.argsort((-lambdas).argsort(kind="stable")[: len(fits)])
        objective = np.array(self.losses)[back] * self.units.objective
        fields = without_gap(fits) | {"objective": objective}
        return RelaxedPath(**fields, gamma=np.array(self.gammas)[back])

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
        self.refit, self.gammas = self._refit_on(self.solved_on), list[float]()
        self.losses = list[float]()
        points, earlier, refitted = [], None, None
        for point in points_of(self.penalised):
            if earlier is None or not _have_one_support(point, earlier):
                refitted = self._refitted(point, tol)
            points.append(self._blend(point, refitted))
            earlier = point
            if report is not None:
                report(len(found.gap))
        relaxed = solutions_of(points)
        if self.solved_on is self.columns:
            return relaxed
        return relaxed._replace(intercepts=found.intercepts)  # those of a reduction never change

    def _refit_on(self, columns: Columns) -> Refit:
        n, k = columns.design.n, columns.design.k
        lasso = ColumnLasso(np.zeros((n, k)), np.arange(n))
        kernel = lasso.kernel(n, k)
        bounded = lasso.nonnegative_kernel(kernel) if self.nonnegative else kernel
        state = Iterate(columns.design, columns.loss, bounded, self.ridge)
        solvers = inner_solvers_for(state, kernel, True, self.nonnegative)
        return Refit(state, solvers, lasso.weights, lasso.columns, self.lengths, self.nonnegative)

    def _refitted(self, point: Point, tol: float) -> Point | None:
        """The refit, with its loss as the objective; None if there is no sound one."""
        if self.staged.gamma == 1 or point.unbounded or self._is_saturated(point):
            return None
        refit = self.refit
        is_finite = refit.solve(point.rows, point.values, NARROWING * tol, self.max_iter)
        if not (is_finite and refit.residual <= max(tol, 1e-9)):
            return None
        rows, values, summary = refit.point()
        if len(rows) < len(point.rows):
            values, held = np.zeros_like(point.values), values
            values[point.rows.searchsorted(rows)] = held
        return point._replace(
            values=values, summary=summary, objective=refit.smooth_part, passes=refit.passes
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

    def _blend(self, point: Point, refitted: Point | None) -> Point:
        """It notes the gamma and the loss."""
        gamma, k = 1.0 if refitted is None else self.staged.gamma, point.values.shape[1]
        refitted = refitted or point._replace(passes=0)
        values, summary, loss = refitted.values, refitted.summary, refitted.objective
        if gamma:
            values = gamma * point.values + (1 - gamma) * refitted.values
            loss, summary = self.refit.evaluate(point.rows, values)
            if self.loss.has_intercept and not self.solved_on.loss.quadratic:
                best = summary[:k].copy()
                summary[:k] = gamma * point.summary[:k] + (1 - gamma) * refitted.summary[:k]
                if gamma < 1 and (best != summary[:k]).any():
                    loss = self._loss_at(point._replace(values=values, summary=summary))
        self.gammas.append(gamma)
        self.losses.append(loss)
        is_used = values.any(axis=1)
        return point._replace(
            rows=point.rows[is_used],
            values=values[is_used],
            summary=summary,
            passes=point.passes + refitted.passes,
        )

    def _loss_at(self, point: Point) -> float:
        """With the ridge, and with the point's own intercepts, which are not the best ones."""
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
        if not self.columns.loss.couples_tasks or self.ridge or self.nonnegative:
            return found
        is_relaxed = (np.array(self.gammas) < 1).repeat(np.diff(found.offsets))
        is_free = is_relaxed & found.values.all(axis=1)
        return found._replace(values=found.values - (is_free * found.values.mean(axis=1))[:, None])

    def _chosen_groups(self, found: Solutions) -> NDArray[np.bool_] | None:
        return super()._chosen_groups(self.penalised)


def _have_one_support(first: Point, second: Point) -> bool:
    return np.array_equal(first.rows, second.rows) and np.array_equal(
        first.values != 0, second.values != 0
    )
