"""The adaptive lasso: a first estimate from the same rows, and the weights that it gives."""

import math
from typing import Any

import numpy as np
import scipy

from slep._core.features import names_in
from slep._core.types import Array
from slep._ext.certified.solver import Solutions, Solver
from slep._ext.core.arguments import switch
from slep.penalties.column_lasso import ColumnLasso
from slep.solve.columns import Columns
from slep.solve.identification import centred_rows
from slep.solve.staged import StagedProblem

# The number of pure-noise features that the first lasso admits, per sample and per feature. The
# smaller count applies.
NOISE_PER_SAMPLE, NOISE_PER_FEATURE = 0.25, 0.5
# Its lam is refitted to the noise level at most MOST_FITS times, and stops once the level stays
# above SETTLED times the last one.
MOST_FITS, SETTLED = 8, 0.9
FIRST_TOL = 1e-6
# This many standard errors are added to each first estimate, so that no feature is kept out.
FLOOR = 0.1
# The logarithm of the greatest ratio of two weights.
WIDEST = 60


class AdaptiveProblem(StagedProblem):
    def __init__(self, *arguments: Any, standardize: bool, **options: Any) -> None:
        switch(standardize, "standardize")
        super().__init__(*arguments, standardize=True, **options)

    def _solver(self, columns: Columns) -> Solver:
        if not isinstance(self.penalty, ColumnLasso):
            self.penalty = self._adapted(self._first_lasso())
        return super()._solver(columns)

    def _adapted(self, lasso: ColumnLasso) -> ColumnLasso:
        units, roots = self.units, lasso.weights  # of the columns' ranks, or 0 for a free one
        self.judge = units.kernel(units.has_intercept)
        null = self._spreads_of_slopes(np.zeros(roots.shape))
        null = np.where(null > 0, null, 1)
        if self.staged.first is None:
            first, errors = self._weak_lasso(lasso, null)
            sizes = self._sizes(first, lasso) + FLOOR * errors
        else:
            sizes = self._sizes(self._given(), lasso)
            if len(out := np.flatnonzero(roots.any(axis=1) & ~sizes.any(axis=1))):
                units.exclude(out)
        unit = null * units.y_scale if self.loss.is_least_squares else 1
        with np.errstate(divide="ignore"):
            logs = np.log(unit) - self.staged.power * np.log(sizes * units.coef / unit)
        finite = logs[(roots > 0) & (sizes > 0)]
        least = finite.min() if len(finite) else 0
        if abs(least) > 600:
            raise ValueError(
                "first is far too large or too small for the data; give it in the units of coef"
            )
        units.lam /= math.exp(least)
        return ColumnLasso(roots * np.exp(np.clip(logs - least, 0, WIDEST)), lasso.columns)

    def _spreads_of_slopes(self, x: Array) -> Array:
        """Each task's root mean square at x. Under least squares the slopes are the residuals."""
        weights = self.units.weights
        slopes = self.judge.expand(self.units.design.forward(x), 0)[1]
        squares = self.samples.by_task(slopes**2 / np.where(weights > 0, weights, np.inf))
        squares /= self.masses
        return np.sqrt(
            np.full_like(squares, squares.mean()) if self.judge.couples_tasks else squares
        )

    def _weak_lasso(self, lasso: ColumnLasso, null: Array) -> tuple[Array, Array]:
        """The coefficients of a weakly penalised lasso, and their standard error per task.

        As in the scaled lasso (Sun and Zhang, 2012), lam is a quantile of the gradient of noise,
        whose level comes from the residuals at that lam.
        """
        counts = self.samples.by_task(self.samples.frequencies)
        noise = null * self.masses / np.sqrt(counts)
        features = max(np.count_nonzero(lasso.weights.any(axis=1) & self.spreads.any(axis=1)), 1)
        share = min(NOISE_PER_SAMPLE * counts.mean() / features, NOISE_PER_FEATURE)
        quantile = -scipy.special.ndtri(share / 2)
        self.penalty = ColumnLasso(lasso.weights * (noise / noise.max()), lasso.columns)
        solver, level = super()._solver(self.columns), 1.0
        for _ in range(MOST_FITS):
            lam = np.array([quantile * level * noise.max()])
            found = self._identified(solver.follow(lam, FIRST_TOL, None, lam, None), lam)
            x = np.zeros(lasso.weights.shape)
            x[found.rows] = found.values
            reached = float(np.mean(self._spreads_of_slopes(x) / null))
            if not 0 < reached < SETTLED * level:
                break
            level = reached
        curvatures = self._null_curvatures()
        return x, level * noise / (curvatures.mean() if self.judge.couples_tasks else curvatures)

    def _given(self) -> Array:
        first = self.staged.for_features(names_in(self.samples.features)).first
        if first.shape != self.shape:
            raise ValueError(f"first has shape {first.shape}; it needs that of coef, {self.shape}")
        return self.units.scaled_start(first.reshape(len(first), -1))

    def _sizes(self, x: Array, lasso: ColumnLasso) -> Array:
        """The root mean square of each column's coefficients. Coupled classes share theirs."""
        if self.judge.couples_tasks:
            x = np.broadcast_to(x.std(axis=1, keepdims=True), x.shape)
        if lasso.by_rows:
            return np.abs(x)
        _, firsts, owners = np.unique(lasso.columns, return_index=True, return_inverse=True)
        return np.hypot.reduceat(np.abs(x), firsts)[owners] / np.maximum(lasso.weights, 1)

    def _identified(self, found: Solutions, lambdas: Array) -> Solutions:
        if not self._rows_may_shift:
            return found
        values = centred_rows(found, lambdas, self.unpenalised, self.penalty.by_rows)
        return found._replace(values=values)
