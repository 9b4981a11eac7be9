"""SLEP's routines that keep the features on which many resamples agree (Thulasiram, 2011)."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg
import scipy.optimize
import scipy.sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from slep._core.limits import resample_count
from slep._core.types import Array, ArrayLike, Indices, MatrixLike, OptsLike
from slep.selection.frequencies import Stability, Supports, Survey, check_rule
from slep.selection.rows import is_operator
from slep.toolbox.engine.options import as_text
from slep.toolbox.engine.structs import Struct
from slep.toolbox.selection.named_solver import RESAMPLING_FIELDS, Method, Subproblem
from slep.toolbox.selection.solving import has_stopping_rule, runs, solve, terms_at

__all__ = ["bolasso", "stabilitySelection"]

_SURVEY_DEFAULTS = {"threshold": 0.6, "score": "max"} | dict.fromkeys(
    ("max_features", "false_positives", "pairs")
)


class _StabilityOutputs(NamedTuple):
    reducedDimensionA: Any
    xProbabilities: Array


class StabilitySelection(_StabilityOutputs):
    """It unpacks into SLEP's two outputs. MATLAB gets `info`, the `details` as a struct."""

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
    """The features that random halves of the samples agree on (Meinshausen and Buehlmann, 2010).

    Each run solves the path z on floor(m/2) rows, drawn without replacement and stratified by task
    and class. It selects the features whose coefficients are not all exactly 0.

    Args:
        nRuns: the number of half-samples.
        A, y: as the solver takes them.
        z: p values; for a solver with two weights, p x 2.
        opts, method_name: as in kFoldCV.

    Options:
        threshold (0.6): the share of runs that a kept feature reaches.
        score ('max'): 'mean' takes each feature's mean share over z instead of its greatest.
        max_features: cut each path before more than this many features have entered it.
        false_positives: cut each path so that the error bound is at most this.
        pairs (1 if nRuns is even): 1 makes each shuffle give two disjoint halves.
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
    method = Method("stabilitySelection", method_name, A, y, opts, options, extras)
    settings = {name: method.extras.get(name, usual) for name, usual in _SURVEY_DEFAULTS.items()}
    settings["score"] = as_text(settings["score"], "opts.score")
    survey = Survey(method.n, resample_count(nRuns, "nRuns"), **settings)
    levels = method.levels(z, "z")
    order = method.sparsest_first(levels)
    details = survey.run(
        partial(_supports, method, levels[order]),
        method.k,
        levels[:, 0].copy(),
        order,
        method.sampler(),
        method.workers(),
        relative=method.is_relative,
        feature_names=np.fromiter(A.columns, object) if hasattr(A, "columns") else None,
    )
    kept = details.selected
    reduced = A.iloc[:, kept] if hasattr(A, "iloc") else _columns(method.A, kept)
    result = StabilitySelection(reduced, _shaped_like_x(details.scores.copy(), y))
    result.details = details
    return result


def _supports(method: Method, levels: Array, rows: Indices) -> Supports:
    X = solve(method.recipe, method.on(rows), levels).X
    steps, entries = np.nonzero(X.reshape(-1, len(levels)).T)
    return Supports(np.searchsorted(steps, np.arange(len(levels) + 1)), entries)


def _columns(A: MatrixLike, kept: Indices) -> MatrixLike:
    if not is_operator(A):
        return A[:, kept]
    picker = scipy.sparse.identity(A.shape[1], format="csc")[:, kept].toarray()
    return A @ picker if len(kept) else np.empty((A.shape[0], 0))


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
    """Least squares on the features that all bootstrap samples select (Bach, 2008).

    Args:
        A, y: as the solver takes them.
        lambda: the solver's z.
        opts: as in kFoldCV.
        method_name: any least-squares solver that is called as (A, y, z, opts).
        nRuns: the number of samples, each of m rows drawn with replacement.

    Options:
        threshold (1): the share of the samples that must select a feature.
        random_state, n_jobs: as in kFoldCV.

    Returns:
        x: the fit on all rows and the kept features, and 0 elsewhere. It has no sparsity penalty,
            but keeps rsL2, and x >= 0 for the nn solvers. If several fit, it is the shortest.
        funVal: the final objective on each sample.
        valueL: the final step constant on each. After a certified fit it is that of one further
            iteration.
    """
    method = Method("bolasso", method_name, A, y, opts, options, (*RESAMPLING_FIELDS, "threshold"))
    if method.recipe.logistic:
        raise ValueError(f"method_name is {method.recipe.name}; bolasso is for least squares only")
    count, level = resample_count(nRuns, "nRuns"), method.levels(lambda_, "lambda")
    if len(level) != 1:
        raise ValueError(f"lambda gives {len(level)} fits; it must be one z of the solver")
    threshold = check_rule(method.extras.get("threshold", 1))
    votes, finals = np.zeros(method.n), []

    def collect(run: tuple[Indices, float, float]) -> None:
        votes[run[0]] += 1
        finals.append(run[1:])

    samples = method.sampler().bootstraps(count)
    method.workers().run(partial(_bootstrap_fit, method, level), samples, count, collect)
    x = _refit(method, level[0], np.flatnonzero(votes / count >= threshold))
    return Bolasso(x[:, 0] if method.gives_vector else x, *np.transpose(finals).copy())


def _bootstrap_fit(method: Method, level: Array, rows: Indices) -> tuple[Indices, float, float]:
    """The support, the objective and the step constant."""
    recipe, sample = method.recipe, method.on(rows)
    inputs, solution = sample.inputs, None
    if not has_stopping_rule(inputs):
        solution = solve(recipe, sample, level)
        inputs = inputs.under(x0=solution.X[:, :, 0], init=1, maxIter=1)
    (run,) = runs(recipe, inputs, level)
    x, objective = (run.x, run.funVal) if solution is None else (solution.X, solution.objective)
    return np.flatnonzero(x.reshape(method.n, method.k).any(axis=1)), objective[-1], run.ValueL[-1]


def _refit(method: Method, level: Array, kept: Indices) -> Array:
    x = np.zeros((method.n, method.k))
    if not len(kept):
        return x
    whole = method.on(None)
    ridge = terms_at(method.recipe, whole.inputs, level).ridge
    columns = _columns(method.A, kept)
    nonnegative = method.recipe.is_nonnegative
    for task in range(method.k):
        rows = slice(*method.starts[task : task + 2]) if method.has_tasks else slice(None)
        A = _normalised(whole, columns[rows], rows, kept)
        y = method.y[rows, 0 if method.has_tasks else task]
        x[kept, task] = _least_squares(A, y, ridge**0.5, nonnegative)
    return x


def _normalised(whole: Subproblem, block: MatrixLike, rows: slice, kept: Indices) -> MatrixLike:
    """A block of Â: an array, or an operator if the block of A is sparse."""
    mu, scale, row_scale = whole.inputs.normalisation
    if mu is None:
        return block
    left = np.ones(block.shape[0]) if row_scale is None else row_scale[rows]
    mu, right = mu[kept], np.ones(len(kept)) if scale is None else scale[kept]
    if isinstance(block, np.ndarray):
        return left[:, None] * (block - mu) * right
    return LinearOperator(
        block.shape,
        lambda x: left * (block @ (right * x.ravel()) - mu @ (right * x.ravel())),
        lambda r: right * (block.T @ (left * r.ravel()) - mu * (left @ r.ravel())),
        dtype=float,
    )


def _least_squares(A: MatrixLike, y: Array, damping: float, nonnegative: bool) -> Array:
    """The shortest minimiser of ‖Ax - y‖² + damping²·‖x‖²."""
    n = A.shape[1]
    if not isinstance(A, np.ndarray):
        x = lsqr(A, y, damping, atol=1e-15, btol=1e-15, conlim=0, iter_lim=100 + 50 * n)[0]
        if not nonnegative or x.min() >= 0:
            return x
        A = A @ np.eye(n)
    if damping:
        A, y = np.vstack([A, damping * np.eye(n)]), np.append(y, np.zeros(n))
    x = scipy.linalg.lstsq(A, y, cond=max(A.shape) * np.finfo(float).eps)[0]
    return scipy.optimize.nnls(A, y)[0] if nonnegative and x.min() < 0 else x
