"""Check a problem, put its compiled parts together, and solve it."""

import math
from typing import Any

import numpy as np

from slep._ext import arguments
from slep._ext.designs.design import Design
from slep._ext.penalties.nonnegative import Nonnegative
from slep._ext.working_set.fidelity import Fidelity, Logistic, Squares
from slep._ext.working_set.iterate import Iterate
from slep._ext.working_set.solver import Solver
from slep._threads import thread_count
from slep._types import Array, Indices
from slep._warnings import warn_caller
from slep.penalties import Penalty
from slep.solve.models import is_narrow, models_for
from slep.solve.progress import reporting
from slep.solve.reduction import Reduction, break_even, looks_dense, turning_points
from slep.solve.results import ConvergenceWarning, Fit, Nonzeros, Path
from slep.solve.samples import Samples, read_samples
from slep.solve.storage import packed_share
from slep.solve.units import Units

LOSSES = {"squares": Squares, "logistic": Logistic}


class Problem:
    """The arguments are those of `path`. Making one finds `lambda_max`; `solve` it once."""

    def __init__(
        self,
        A: Any,
        y: Any,
        penalty: Penalty,
        loss: str,
        intercept: bool,
        *,
        ridge: float,
        nonnegative: bool,
        standardize: bool,
        sample_weight: Any,
        rows: Any,
        screening: bool = True,
        max_iter: int = 100_000,
    ) -> None:
        _check_switches(intercept=intercept, nonnegative=nonnegative, standardize=standardize)
        _check_choices(penalty, loss, nonnegative)
        ridge = arguments.nonnegative(ridge, "ridge")
        self.max_iter = arguments.count(max_iter, "max_iter", 1)
        self.penalty, self.nonnegative, self.screening = penalty, nonnegative, screening
        samples = self.samples = read_samples(A, y, sample_weight, rows, loss == "logistic")
        if loss == "logistic" and intercept:
            _check_both_classes(samples)
        matrix, responses = samples.matrix, len(samples.starts) - 1 if samples.shared else 1
        design = self.design = Design(
            matrix,
            samples.starts,
            samples.shared,
            packed_share(A, matrix),
            threads=thread_count(matrix.entries * responses),
        )
        self.shape = (design.n,) if samples.is_vector else (design.n, design.k)
        units = self.units = Units(samples, design, intercept, standardize)
        self.fidelity = LOSSES[loss](units.y, units.weights, samples.starts, intercept)
        self.ridge = ridge / units.ridge
        self.solver = self._solver(design, self.fidelity)
        self.lambda_max: float = self.solver.lambda_max * units.lam

    def _solver(self, design: Design, fidelity: Fidelity) -> Solver:
        penalty, nonnegative = self.penalty, self.nonnegative
        kernel = penalty.kernel(design.n, design.k)
        unpenalised = penalty.unpenalised(kernel)
        bounded = Nonnegative(kernel, penalty.clipping == "before") if nonnegative else kernel
        at = Iterate(design, fidelity, bounded, self.ridge)
        models = models_for(at, kernel, penalty.by_rows, nonnegative)
        screening = self.screening and not is_narrow(at, models)
        solver = Solver(at, models, unpenalised, nonnegative, screening, self.max_iter)
        solver.find_lambda_max()
        return solver

    def solve(
        self,
        lambdas: Array,
        tol: float,
        start: Any = None,
        max_features: int | None = None,
        progress: Any = False,
    ) -> Path:
        tol = arguments.positive(tol, "tol")
        most = self.shape[0] if max_features is None else max_features
        most = arguments.count(most, "max_features")
        order = (-lambdas).argsort(kind="stable")
        with reporting(len(lambdas), progress) as report:
            table, offsets, rows, values = self._follow(
                lambdas[order] / self.units.lam, tol, self._start(start), most, report
            )
        values, table[:, 4:] = self.units.restore(offsets, rows, values, table[:, 4:])
        table[:, :2] *= self.units.objective
        fits = self._in_given_order(lambdas, order[: len(table)], table, offsets, rows, values)
        if np.count_nonzero(fits.converged) < len(table):
            warn_caller(_advice(fits, tol, self.max_iter), ConvergenceWarning)
        return fits

    def _follow(
        self, lambdas: Array, tol: float, start: Array | None, most: int, report: Any
    ) -> tuple[Array, Indices, Indices, Array]:
        """As `Solver.follow`, but on a reduction as soon as that promises to be faster."""
        limits = np.full(len(lambdas), float(most))
        final = break_even(self.samples, len(lambdas), tol)
        if final == math.inf:
            return self.solver.follow(lambdas, tol, start, limits, report)
        if most < final or not looks_dense(self.solver, lambdas[-1], final, self.design.n):
            turns = np.minimum(turning_points(final, len(lambdas)), most)
            direct = self.solver.follow(lambdas, tol, start, turns, report)
            if len(direct[0]) == len(lambdas) or direct[1][-1] - direct[1][-2] > most:
                return direct
        reduction = Reduction(self.samples.A, self.units, len(self.samples.starts) - 1)
        solver = self._solver(reduction.design, reduction.fidelity)
        # Rounding must not move the lambda at which the coefficients vanish.
        shifted = np.where(lambdas < self.solver.lambda_max, lambdas, np.inf)
        reduced = solver.follow(shifted, 0.8 * tol, start, limits, report)
        reduction.amend(*reduced, tol)
        if reduced[0][:, 2].all():
            return reduced
        solver = self._solver(self.design, self.fidelity)
        return solver.follow(lambdas, tol, start, limits, report)

    def _start(self, start: Any) -> Array | None:
        if start is None:
            return None
        coef = arguments.finite_array(start.coef if isinstance(start, Fit) else start, "start")
        if coef.shape != self.shape:
            raise ValueError(f"start has shape {coef.shape}; it needs that of coef, {self.shape}")
        x = self.units.scaled_start(coef.reshape(len(coef), -1))
        return np.ascontiguousarray(np.maximum(x, 0) if self.nonnegative else x)

    def _in_given_order(
        self,
        lambdas: Array,
        solved: Indices,
        table: Array,
        offsets: Indices,
        rows: Indices,
        values: Array,
    ) -> Path:
        coef = _nonzeros(offsets, rows, values)
        if np.count_nonzero(solved[1:] < solved[:-1]):
            back = np.argsort(solved)
            solved, table, coef = solved[back], table[back], _reordered(coef, back)
        return Path(
            lambdas=lambdas[solved],
            lambda_max=self.lambda_max,
            nonzeros=coef,
            coef_shape=self.shape,
            intercept=table[:, 4] if self.samples.is_vector else table[:, 4:],
            objective=table[:, 0],
            gap=table[:, 1],
            converged=table[:, 2] != 0,
            iterations=table[:, 3].astype(np.intp),
            classes=self.samples.classes,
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


def _check_choices(penalty: Any, loss: Any, nonnegative: bool) -> None:
    if not isinstance(penalty, Penalty):
        raise ValueError(
            f"penalty is {penalty!r:.60}; it must be an instance from slep.penalties, such as "
            "slep.penalties.L1()"
        )
    if not isinstance(loss, str) or loss not in LOSSES:
        raise ValueError(f'loss is {loss!r:.60}; it must be "squares" or "logistic"')
    if nonnegative and penalty.clipping is None:
        raise ValueError(f"nonnegative is not available with {type(penalty).__name__}")


def _check_switches(**switches: Any) -> None:
    for name, value in switches.items():
        if not isinstance(value, (int, np.bool_)) or value not in (0, 1):
            raise ValueError(f"{name} is {value!r:.60}; it must be True or False")


def _check_both_classes(samples: Samples) -> None:
    if len(samples.starts) == 2:
        return
    used = np.sign(samples.weights)
    lopsided = np.abs(samples.by_task(samples.y * used)) == samples.by_task(used)
    if lopsided.any():
        raise ValueError(
            f"y holds one class only in task or column {np.argmax(lopsided)}, so no intercept is "
            "best; leave it out, or set intercept=False"
        )


def _advice(fits: Path, tol: float, max_iter: int) -> str:
    missed = np.flatnonzero(~fits.converged)
    shares = fits.gap[missed] / fits.objective[missed]
    worst = missed[np.argmax(shares)]
    who = "the fit" if len(fits) == 1 else f"{len(missed)} of {len(fits)} fits"
    remedy = "Rounding may allow no less: try a larger tol or lam, standardize=True or a ridge"
    if fits.iterations[worst] >= max_iter:
        remedy = f"Try a max_iter above {max_iter}, a larger tol or lam, or standardize=True"
    return (
        f"{who} missed tol={tol:g}: at lam={fits.lambdas[worst]:.6g} the duality gap is "
        f"{fits.gap[worst]:.3g}, or {shares.max():.3g} of the objective. {remedy}."
    )
