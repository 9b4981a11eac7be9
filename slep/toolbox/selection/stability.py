"""SLEP's routines that keep the features on which many resamples agree (Thulasiram, 2011)."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from slep._core.features import features_of, names_in
from slep._core.labels import is_pandas
from slep._core.limits import resample_count
from slep._core.types import Array, ArrayLike, Indices, MatrixLike, OptsLike
from slep.selection.frequencies import Stability, Supports, Survey, check_rule
from slep.toolbox.engine.options import as_text
from slep.toolbox.engine.structs import Struct
from slep.toolbox.selection.named_solver import RESAMPLING_FIELDS, NamedSolver
from slep.toolbox.selection.refit import refit, take_columns
from slep.toolbox.selection.solving import has_stopping_rule, runs, solve

__all__ = ["bolasso", "stabilitySelection"]

_SURVEY_DEFAULTS = {"threshold": 0.6, "score": "max"} | dict.fromkeys(
    ("max_features", "false_positives", "pairs")
)


class _StabilityOutputs(NamedTuple):
    reducedDimensionA: MatrixLike
    xProbabilities: Array


class StabilitySelection(_StabilityOutputs):
    """A result that unpacks into SLEP's two outputs. `info` is `details` as a MATLAB struct."""

    details: Stability
    on_request = ("info",)

    @property
    def info(self) -> Struct:
        names = ("frequencies", "entry_frequencies", "mean_score", "q", "error_bound")
        fields = {name: getattr(self.details, name) for name in names}
        return Struct(selected=self.details.selected + 1.0, **fields)


def stabilitySelection(
    nRuns: int,
    A: MatrixLike,
    y: ArrayLike,
    z: ArrayLike,
    opts: OptsLike,
    method_name: str,
    **options: Any,
) -> StabilitySelection:
    """Stability selection: keep the features that random halves of the samples select.

    Each run solves the path z on floor(m/2) rows, drawn without replacement and stratified by task
    and class. It selects the features whose coefficients are not all exactly 0. The method is that
    of Meinshausen and Buehlmann (2010).

    Args:
        nRuns: the number of half-samples.
        A, y: as the solver takes them.
        z: p values; for a solver with two weights, p x 2.
        opts, method_name: as in kFoldCV.

    Options:
        threshold (0.6): the score that a feature needs to be kept.
        score ('max'): a feature's score is the 'max' or the 'mean', over z, of the fraction of the
            runs that select it.
        max_features: stop each path before more than this many features have entered it.
        false_positives: stop each path early enough that the error bound is at most this.
        pairs (1 if nRuns is even): 1 makes the runs come in pairs, on two disjoint halves.
        random_state, n_jobs: as in kFoldCV.

    Returns:
        reducedDimensionA: the columns of A whose score reaches the threshold, not normalised.
        xProbabilities: the n scores.
        info: selected (their indices, from 1), frequencies (n x p), entry_frequencies (n x k x p),
            mean_score, q (the mean number of features on a path) and error_bound (on the expected
            false selections). In Python the result unpacks into the first two, and has the
            attributes info and details, a slep.selection.Stability.
    """
    extras = (*RESAMPLING_FIELDS, *_SURVEY_DEFAULTS)
    solver = NamedSolver("stabilitySelection", method_name, A, y, opts, options, extras)
    settings = {name: solver.extras.get(name, usual) for name, usual in _SURVEY_DEFAULTS.items()}
    settings["score"] = as_text(settings["score"], "opts.score")
    survey = Survey(solver.n, resample_count(nRuns, "nRuns"), **settings)
    levels = solver.levels(z, "z")
    order = solver.sparsest_first(levels)
    details = survey.run(
        partial(_supports, solver, levels[order]),
        solver.k,
        levels[:, 0].copy(),
        order,
        solver.sampler(),
        solver.workers(),
        relative=solver.is_relative,
        feature_names=names_in((features_of(A),)),
    )
    kept = details.selected
    reduced = A.iloc[:, kept] if is_pandas(A) else take_columns(solver.A, kept)
    result = StabilitySelection(reduced, _shaped_like_x(details.scores.copy(), y))
    result.details = details
    return result


def _supports(solver: NamedSolver, levels: Array, rows: Indices) -> Supports:
    X = solve(solver.recipe, solver.subproblem(rows), levels).X
    steps, entries = np.nonzero(X.reshape(-1, len(levels)).T)
    return Supports(np.searchsorted(steps, np.arange(len(levels) + 1)), entries)


def _shaped_like_x(values: Array, y: ArrayLike) -> Array:
    return values[:, None] if np.ndim(y) == 2 else values


class Bolasso(NamedTuple):
    x: Array
    funVal: Array
    valueL: Array


def bolasso(
    A: MatrixLike,
    y: ArrayLike,
    lambda_: ArrayLike,
    opts: OptsLike,
    method_name: str,
    nRuns: int,
    **options: Any,
) -> Bolasso:
    """Bolasso: least squares on the features that all bootstrap samples select (Bach, 2008).

    Args:
        A, y: as the solver takes them.
        lambda: the solver's z.
        opts: as in kFoldCV.
        method_name: any least-squares solver that is called as (A, y, z, opts).
        nRuns: the number of bootstrap samples, each of m rows drawn with replacement.

    Options:
        threshold (1): the fraction of the bootstrap samples that must select a feature.
        random_state, n_jobs: as in kFoldCV.

    Returns:
        x: the fit on all rows and the kept features, and 0 elsewhere. It has no sparsity penalty,
            but keeps rsL2, and x >= 0 for the nn solvers. If the fit is not unique, it is the one
            of smallest norm.
        funVal: the final objective on each sample.
        valueL: the final step constant on each. After a certified fit it is that of one further
            iteration.
    """
    solver = NamedSolver(
        "bolasso", method_name, A, y, opts, options, (*RESAMPLING_FIELDS, "threshold")
    )
    if solver.recipe.logistic:
        raise ValueError(f"method_name is {solver.recipe.name}; bolasso is for least squares only")
    count, level = resample_count(nRuns, "nRuns"), solver.levels(lambda_, "lambda")
    if len(level) != 1:
        raise ValueError(f"lambda gives {len(level)} fits; it must be one z of the solver")
    threshold = check_rule(solver.extras.get("threshold", 1))
    votes, finals = np.zeros(solver.n), []

    def collect(run: tuple[Indices, float, float]) -> None:
        votes[run[0]] += 1
        finals.append(run[1:])

    samples = solver.sampler().bootstraps(count)
    solver.workers().run(partial(_bootstrap_fit, solver, level), samples, count, collect)
    x = refit(solver, level[0], np.flatnonzero(votes / count >= threshold))
    return Bolasso(x[:, 0] if solver.gives_vector else x, *np.transpose(finals).copy())


def _bootstrap_fit(
    solver: NamedSolver, level: Array, rows: Indices
) -> tuple[Indices, float, float]:
    """The support, the objective and the step constant."""
    recipe, sample = solver.recipe, solver.subproblem(rows)
    inputs, solution = sample.inputs, None
    if not has_stopping_rule(inputs):
        solution = solve(recipe, sample, level)
        inputs = inputs.under(x0=solution.X[:, :, 0], init=1, maxIter=1)
    (run,) = runs(recipe, inputs, level)
    x, objective = (run.x, run.funVal) if solution is None else (solution.X, solution.objective)
    return np.flatnonzero(x.reshape(solver.n, solver.k).any(axis=1)), objective[-1], run.ValueL[-1]
