"""Paths of stationary points under MCP and SCAD."""

from collections.abc import Callable, Iterator
from typing import Any, cast

import numpy as np

from slep._core.types import Array
from slep._core.warnings import warn_caller
from slep._ext.certified.reweighting import Reweighting
from slep._ext.certified.solver import Solutions, Solver
from slep.penalties.column_lasso import ColumnLasso
from slep.solve.columns import Columns
from slep.solve.results import ConvergenceWarning
from slep.solve.staged import Point, StagedProblem, solutions_of
from slep.solve.uncertified import StationaryPath, without_gap

# Which stationary point is found depends on the way there. So every path goes down in the steps of
# the default grid, as far as this share of lambda_max. It then halves lam, down to the least share.
STEP, FINE_RATIO, LEAST_RATIO = 0.01 ** (1 / 99), 1e-4, 1e-12
# The tolerance of the intermediate fits, which are not returned.
PASSING_TOL = 1e-4


class ConcaveProblem(StagedProblem):
    """Until `solve` returns, `gap` holds the first-order residual times the objective.

    That lets the code for duality gaps compare it with tol and allow for rounding.
    """

    first: ColumnLasso | None = None

    def _solver(self, columns: Columns) -> Solver:
        first = self.first = self.first or self._first_lasso()
        self.penalty = lasso = ColumnLasso(first.weights.copy(), first.columns)
        solver = super()._solver(columns)
        rounds = Reweighting(
            solver.newton,
            solver.working_set,
            lasso.weights,
            lasso.columns,
            self.lengths,
            self.spreads * self._null_curvatures(),
            self.staged.knee,
            self.staged.gamma,
        )
        self.follower = _Follower(solver, rounds, self.max_iter)
        return cast(Solver, self.follower)

    def solve(self, *arguments: Any, **options: Any) -> StationaryPath:
        fits = super().solve(*arguments, **options)
        residual = fits.gap / np.where(fits.objective > 0, fits.objective, 1)
        return StationaryPath(**without_gap(fits), residual=residual)

    def _warn(self, found: Solutions, lambdas: Array, tol: float) -> None:
        """On wide data every path ends in separation, so warn only if no good fit came first."""
        name, missed = type(self.staged).__name__, ~found.converged & ~found.unbounded
        if found.unbounded.any() and (len(lambdas) == 1 or not self.follower.has_sound_fit):
            warn_caller(
                f"at lam={lambdas[found.unbounded.argmax()]:.6g} there is no stationary point: "
                f"{self.loss.why_unbounded}, since {name} does not penalise large coefficients. "
                "Try a larger lam or gamma, or add a small ridge.",
                ConvergenceWarning,
            )
        elif missed.any():
            worst = np.argmax(np.where(missed, found.gap / found.objective, 0))
            is_short = found.passes[worst] >= self.max_iter
            remedy = f"a max_iter above {self.max_iter}" if is_short else "a ridge"
            warn_caller(
                f"{np.count_nonzero(missed)} of {len(missed)} fits under {name} missed "
                f"tol={tol:g}: at lam={lambdas[worst]:.6g} the residual is "
                f"{found.gap[worst] / found.objective[worst]:.3g}. Try {remedy}, or a larger tol.",
                ConvergenceWarning,
            )


class _Follower:
    """Has the interface of a Solver, but fits by reweighting with that Solver's parts."""

    def __init__(self, solver: Solver, rounds: Reweighting, budget: int) -> None:
        self.lambda_max, self.count_above = solver.lambda_max, solver.count_above
        self.rounds, self.budget, self.has_sound_fit = rounds, budget, False

    def follow(
        self,
        lambdas: Array,
        tol: float,
        start: Array | None,
        most: Array,
        report: Callable[[int], None] | None,
    ) -> Solutions:
        """A start is not used, so that it cannot change the result."""
        rounds, reached, points = self.rounds, self.lambda_max, []
        steps = sum(1 for _ in self._steps(reached, lambdas[-1]))
        rounds.expect_fits(max(steps, len(lambdas)))
        for lam, limit in zip(lambdas.tolist(), most, strict=True):
            passes = 0
            for step in self._steps(reached, lam):
                rounds.advance(step, tol if step == lam else max(tol, PASSING_TOL), self.budget)
                passes, reached = passes + rounds.passes, step
                self.has_sound_fit |= not rounds.is_unbounded
            is_unbounded, gap = rounds.is_unbounded, rounds.residual * rounds.objective
            converged = rounds.residual <= tol and not is_unbounded
            points.append(
                Point(*rounds.point(), rounds.objective, gap, converged, is_unbounded, passes)
            )
            if report is not None:
                report(len(points))
            if len(points[-1].rows) > limit:
                break
        return solutions_of(points)

    def _steps(self, reached: float, lam: float) -> Iterator[float]:
        if lam >= reached:
            return
        while reached > LEAST_RATIO * self.lambda_max:
            step = STEP if reached > FINE_RATIO * self.lambda_max else 0.5
            if lam > reached * step**1.5:
                break
            reached *= step
            yield reached
        yield lam
