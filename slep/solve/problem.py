"""Check a problem, put its compiled parts together, and solve it."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from slep._core.coding import Coding
from slep._core.gram_trigger import turning_points
from slep._core.labels import as_labels, quoted
from slep._core.missing import read_choice
from slep._core.raw import refuse_gaps
from slep._core.types import Array, ArrayLike, Indices, MatrixLike, PerSample
from slep._core.warnings import warn_caller
from slep._ext.certified.iterate import Iterate
from slep._ext.certified.solver import Solutions, Solver
from slep._ext.core import arguments
from slep.losses import Baseline, LossLike, as_loss
from slep.penalties import L1, Penalty
from slep.penalties.columns import OnColumns, Unpenalized, placed
from slep.solve.advice import advice
from slep.solve.barrier import LastResort
from slep.solve.columns import Columns
from slep.solve.free_columns import Basis, FreeColumns
from slep.solve.identification import centred_rows
from slep.solve.inner_solvers import inner_solvers_for, is_narrow
from slep.solve.naming import response_names_of
from slep.solve.progress import Progress, reporting
from slep.solve.reduction import (
    ABOVE_LAMBDA_MAX,
    BELOW_LAMBDA_MAX,
    WELL_CONDITIONED,
    Reduction,
    break_even,
    looks_dense,
    products_for,
)
from slep.solve.results import ConvergenceWarning, Fit, Nonzeros, Path
from slep.solve.samples import laid_out
from slep.solve.storage import check_memory
from slep.solve.units import Units

# A loss may narrow the tolerance down to this, which rounding still allows.
LEAST_AIM = 1e-12
# For more fits, converting CSR to CSC costs less than finding their new columns in it.
FEW_FITS = 3


class Problem:
    """The arguments are those of `path`. Making one finds `lambda_max`; `solve` it once.

    It is set up for so many `fits` to this `tol`, which changes only the work.
    """

    # Whether each fit takes further work on the columns themselves.
    has_stages = False

    def __init__(
        self,
        A: MatrixLike,
        y: PerSample,
        penalty: Penalty,
        loss: LossLike,
        intercept: bool,
        *,
        ridge: float,
        nonnegative: bool,
        standardize: bool,
        sample_weight: PerSample | None,
        rows: PerSample | None,
        unpenalized: Unpenalized = None,
        on_missing: str = "error",
        offset: PerSample | None = None,
        screening: bool = True,
        max_iter: int = 100_000,
        fits: int = 0,
        tol: float = 0,
    ) -> None:
        intercept = arguments.switch(intercept, "intercept")
        nonnegative = arguments.switch(nonnegative, "nonnegative")
        standardize = arguments.switch(standardize, "standardize")
        _check_choices(penalty, nonnegative)
        self.loss, self.has_offset = as_loss(loss), offset is not None
        intercept |= not self.loss.has_intercept  # centring is then free of charge
        ridge = arguments.nonnegative(ridge, "ridge")
        self.max_iter = arguments.count(max_iter, "max_iter", 1)
        self.nonnegative, self.screening = nonnegative, screening
        on_missing, few = read_choice(on_missing), 0 < fits <= FEW_FITS and not self.has_stages
        samples = laid_out(A, y, sample_weight, rows, self.loss, on_missing, offset, few)
        self.samples, self.response_names = samples, response_names_of(y, not samples.shared)
        n, k = samples.matrix.n, len(samples.starts) - 1
        check_memory(samples.matrix, k)
        self.shape = (n,) if samples.is_vector else (n, k)
        if samples.features or unpenalized is not None or penalty.has_labels:
            penalty = placed(penalty, samples.features, n, unpenalized)
        self.groups = penalty.feature_groups
        coding = penalty.coding if isinstance(penalty, OnColumns) else None
        if nonnegative and coding is not None:
            _refuse_bound(coding)
        excluded = penalty.excluded(n)
        products = products_for(samples, fits, tol) if fits else None
        try:
            units = self.units = Units(samples, intercept, standardize, excluded, coding, products)
        except ValueError:
            refuse_gaps(samples.blocks, samples.features)
            raise
        if isinstance(penalty, OnColumns):
            penalty = penalty.resolved(k, units.indicators.seen(n) if units.indicators else None)
        factor, self.penalty = penalty.factored()
        units.lam /= factor
        self.kernel = units.kernel(intercept)
        self._columns: Columns | None = None
        self.ridge, self.free_condition = ridge / units.ridge, 1.0
        # Only the columns themselves tell how nearly dependent the unpenalised ones are.
        self.reduction = None
        if products and not (self.has_stages or self._has_unpenalised()):
            self.reduction = Reduction(units)
        self.solver = self._solver(self.reduction.columns if self.reduction else self.columns)
        self.lambda_max: float = self.solver.lambda_max * units.lam
        if self.reduction:
            self.lambda_max *= 1 + ABOVE_LAMBDA_MAX

    @property
    def columns(self) -> Columns:
        if self._columns is None:
            self._columns = Columns(self.units.design, self.kernel, self.units.normalisation)
        return self._columns

    def _has_unpenalised(self) -> bool:
        return self.penalty.unpenalised(self.penalty.kernel(self.units.n, self.units.k)) is not None

    def _solver(self, columns: Columns) -> Solver:
        penalty, nonnegative, design = self.penalty, self.nonnegative, columns.design
        kernel = penalty.kernel(design.n, design.k)
        unpenalised, free = penalty.unpenalised(kernel), FreeColumns(columns)
        self.unpenalised = unpenalised
        if unpenalised is not None and not (self.ridge or nonnegative) and columns is self.columns:
            self._exclude_dependent(free.spanning(unpenalised), unpenalised)
        bounded = penalty.nonnegative_kernel(kernel) if nonnegative else kernel
        state = Iterate(design, columns.loss, bounded, self.ridge)
        inner_solvers = inner_solvers_for(state, kernel, penalty.by_rows, nonnegative)
        screening = self.screening and not is_narrow(state, inner_solvers)
        last_resort = LastResort(columns, penalty, self.ridge, nonnegative)
        solver = Solver(
            state,
            inner_solvers,
            last_resort,
            free,
            unpenalised,
            nonnegative,
            screening,
            self.max_iter,
        )
        solver.find_lambda_max()
        return solver

    def _exclude_dependent(self, basis: Basis, unpenalised: NDArray[np.bool_]) -> None:
        """Or the fit would follow the rounding errors that tell such columns apart."""
        self.free_condition = basis.condition
        if len(dependent := basis.dependent[unpenalised[basis.dependent].all(axis=1)]):
            self.units.exclude(dependent)

    def solve(
        self,
        lambdas: Array,
        tol: float,
        start: Fit | ArrayLike | None = None,
        max_features: int | None = None,
        progress: Progress = False,
    ) -> Path:
        tol = arguments.positive(tol, "tol")
        most = self.shape[0] if max_features is None else max_features
        most = arguments.count(most, "max_features")
        if most < self.shape[0]:
            check_memory(self.samples.matrix, self.units.k, most)
        order = (-lambdas).argsort(kind="stable")
        falling = lambdas[order]
        share = self.units.loss.telling_share(self.units.y, self.units.weights, self.samples.starts)
        aim = max(share * tol, min(tol, LEAST_AIM))
        with reporting(len(lambdas), progress) as report:
            found = self._follow(falling / self.units.lam, aim, self._start(start), most, report)
        if aim < tol:
            is_within = (found.gap <= tol * found.objective) & ~found.unbounded
            found = found._replace(converged=found.converged | is_within)
        kernel, k = self.kernel, self.units.k
        found = self._identified(found, falling)
        baseline = self.loss.baseline(
            kernel, self.samples.responses, self.samples.starts, found.intercepts[:, k:]
        )
        chosen = self._chosen_groups(found)
        values, intercepts = self.units.restore(
            found.offsets, found.rows, found.values, found.intercepts[:, :k]
        )
        found = found._replace(intercepts=intercepts, values=values)
        if (unit := self.units.objective) != 1:
            found = found._replace(objective=found.objective * unit, gap=found.gap * unit)
        if np.count_nonzero(found.converged) < len(found.converged):
            self._warn(found, falling, tol)
        fits = self._in_given_order(lambdas, order[: len(found.gap)], found, baseline, chosen)
        if self.units.indicators is not None:
            fits = self.units.indicators.centred(fits, self.units.has_intercept)
        if kernel.couples_tasks:
            return replace(fits, intercept=fits.intercept - fits.intercept.mean(1, keepdims=True))
        if fits.baseline is None:
            return fits
        baseline = fits.baseline.absorbing(fits.intercept.reshape(len(fits), k))
        return replace(fits, baseline=baseline, intercept=np.zeros_like(fits.intercept))

    @property
    def _rows_may_shift(self) -> bool:
        """Whether only the penalty can settle a constant that is added to a row of classes."""
        return self.kernel.couples_tasks and not (self.ridge or self.nonnegative)

    def _identified(self, found: Solutions, lambdas: Array) -> Solutions:
        if not self._rows_may_shift:
            return found
        is_lasso = isinstance(self.penalty, L1)
        return found._replace(values=centred_rows(found, lambdas, self.unpenalised, is_lasso))

    def _warn(self, found: Solutions, lambdas: Array, tol: float) -> None:
        warn_caller(advice(found, self.loss, lambdas, tol, self.max_iter), ConvergenceWarning)

    def _follow(
        self,
        lambdas: Array,
        tol: float,
        start: Array | None,
        most: int,
        report: Callable[[int], None] | None,
    ) -> Solutions:
        """As `Solver.follow`, but on a reduction as soon as that promises to be faster."""
        limits = np.full(len(lambdas), float(most))
        reduction, solver = self.reduction, self.solver
        if reduction is None:
            final = break_even(self.units.samples, len(lambdas), tol)
            if final == math.inf or self.free_condition > WELL_CONDITIONED:
                return solver.follow(lambdas, tol, start, limits, report)
            if not self.units.products and (
                most < final or not looks_dense(solver, lambdas[-1], final, self.shape[0])
            ):
                turns = np.minimum(turning_points(final, len(lambdas)), most)
                direct = solver.follow(lambdas, tol, start, turns, report)
                if len(direct.gap) == len(lambdas) or np.diff(direct.offsets)[-1] > most:
                    return direct
            reduction = Reduction(self.units)
        if reduction.resolves(lambdas[-1]):
            shifted = np.where(
                lambdas < (1 - BELOW_LAMBDA_MAX) * solver.lambda_max, lambdas, np.inf
            )
            if self.reduction is None:
                solver = self._solver(reduction.columns)
            reduced = reduction.amended(
                solver.follow(shifted, 0.8 * tol, start, limits, report), tol
            )
            if reduced.converged.all():
                return reduced
        return self._solver(self.columns).follow(lambdas, tol, start, limits, report)

    def _start(self, start: Fit | ArrayLike | None) -> Array | None:
        if start is None:
            return None
        coef = arguments.finite_array(start.coef if isinstance(start, Fit) else start, "start")
        if coef.shape != self.shape:
            raise ValueError(f"start has shape {coef.shape}; it needs that of coef, {self.shape}")
        x = self.units.scaled_start(coef.reshape(len(coef), -1))
        return np.ascontiguousarray(np.maximum(x, 0) if self.nonnegative else x)

    def _chosen_groups(self, found: Solutions) -> NDArray[np.bool_] | None:
        if self.groups is None:
            return None
        fits = ((found.rows[a:b], found.values[a:b]) for a, b in pairwise(found.offsets))
        chosen = self.penalty.chosen_groups(fits, self.shape[0], found.values.shape[1])
        return None if chosen is None else chosen[:, : len(self.groups)]

    def _in_given_order(
        self,
        lambdas: Array,
        solved: Indices,
        found: Solutions,
        baseline: Baseline | None,
        chosen: NDArray[np.bool_] | None,
    ) -> Path:
        coef = _nonzeros(found.offsets, found.rows, found.values)
        back: Indices | slice = slice(None)
        if len(solved) > 1 and np.count_nonzero(solved[1:] < solved[:-1]):
            back = np.argsort(solved)
            coef = _reordered(coef, back)
        return Path(
            lambdas=lambdas[solved[back]],
            lambda_max=self.lambda_max,
            nonzeros=coef,
            coef_shape=self.shape,
            intercept=found.intercepts[back, 0 if self.samples.is_vector else slice(None)],
            objective=found.objective[back],
            gap=found.gap[back],
            converged=found.converged[back],
            iterations=found.passes[back],
            classes=self.samples.classes,
            features=self.samples.features,
            loss=self.loss,
            groups=self.groups,
            variances=self.units.variances,
            response_names=self.response_names,
            chosen_groups=None if chosen is None else chosen[back],
            has_offset=self.has_offset,
            baseline=baseline and baseline.of_fits(back),
        )


def _nonzeros(offsets: Indices, rows: Indices, values: Array) -> Nonzeros:
    """The entries of fits whose non-zero rows are cut at the offsets."""
    if (k := values.shape[1]) == 1:
        return Nonzeros(values.ravel(), rows, offsets)
    kept, tasks = values.nonzero()
    return Nonzeros(values[kept, tasks], rows[kept] * k + tasks, kept.searchsorted(offsets))


def _reordered(coef: Nonzeros, order: Indices) -> Nonzeros:
    sizes = np.diff(coef.indptr)[order]
    offsets = np.append(0, np.cumsum(sizes))
    places = np.arange(offsets[-1]) + (coef.indptr[order] - offsets[:-1]).repeat(sizes)
    return Nonzeros(coef.data[places], coef.indices[places], offsets)


def _refuse_bound(coding: Coding) -> None:
    if names := as_labels(coding.columns[coding.is_categorical]):
        raise ValueError(
            f"the column {quoted(names)} is categorical, and the effects of levels cannot all be "
            "nonnegative; leave it out, or convert it to numbers"
        )


def _check_choices(penalty: object, nonnegative: bool) -> None:
    if not isinstance(penalty, Penalty):
        raise ValueError(
            f"penalty is {penalty!r:.60}; it must be an instance from slep.penalties, such as "
            "slep.penalties.L1()"
        )
    if nonnegative and penalty.clipping is None:
        first = getattr(penalty, "penalties", [penalty])[0].factored()[1]
        raise ValueError(f"nonnegative is not available with {type(first).__name__}")
