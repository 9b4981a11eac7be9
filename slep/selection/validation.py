"""Cross-validation of a path."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from slep._core.limits import lambda_count
from slep._core.types import Array, ArrayLike, MatrixLike, PerSample
from slep._core.warnings import held, warn_caller
from slep.losses import LossLike, as_loss
from slep.selection.curve import CrossValidation
from slep.selection.draws import Split
from slep.selection.fitter import PathFitter
from slep.selection.folds import as_given, read_folds
from slep.selection.grid_end import FIRST_RATIO, decades_to_add
from slep.selection.pool import SamplePool
from slep.selection.protocols import (
    ClassWeight,
    FoldsLike,
    PathSolver,
    PenaltyLike,
    ScoreFunction,
    Seed,
)
from slep.selection.scores import Score, read_score
from slep.selection.workers import Workers
from slep.solve import ConvergenceWarning, Path, StationaryPath, path
from slep.solve.functions import read_grid
from slep.solve.progress import Progress


def cross_validate(
    A: MatrixLike,
    y: PerSample,
    penalty: PenaltyLike,
    lambdas: ArrayLike | None = None,
    loss: LossLike = "squares",
    intercept: bool = True,
    tol: float = 1e-6,
    *,
    cv: FoldsLike = 10,
    groups: PerSample | None = None,
    scoring: str | ScoreFunction | Score | None = None,
    greater_is_better: bool | None = None,
    relative: bool = False,
    n_lambdas: int = 100,
    min_ratio: float | None = None,
    sample_weight: PerSample | None = None,
    offset: PerSample | None = None,
    class_weight: ClassWeight = None,
    on_missing: str = "error",
    solver: PathSolver = path,
    random_state: Seed = None,
    n_jobs: int | None = -1,
    progress: Progress = None,
    **options: Any,
) -> CrossValidation:
    """Choose lambda by how well each fold is predicted from the others.

    A fold's model learns nothing from its held-out rows: centring, scaling, imputed values,
    lambda_max, class weights and a penalty made by a function all come from its training rows.

    Args:
        A, y, loss, intercept, tol, offset, on_missing: As in `path`. A frame names the features.
        penalty: From slep.penalties, or a function that makes one from the training A and y.
        lambdas: Used as they stand in every fold. By default shares of each fold's own
            lambda_max: n_lambdas from 1 down to 0.01, and then more at the same spacing, until the
            score has turned or the fit explains 99.9% of the null deviance.
        min_ratio: End the n_lambdas shares here instead. If the least of given lambdas or shares
            scores best, there is a warning.
        cv: A number of random folds; "leave-one-out", for a fold per sample or group; a
            scikit-learn splitter; or (train, test) pairs of rows. The rows of several tasks are
            numbered in one run. Random folds are stratified by task, and by class, by event and
            stratum, or by whether a count is 0. They keep each of many small strata whole, such as
            matched pairs.
        groups: One label a sample. Samples that share a label are never on both sides of a fold.
        scoring: One of the loss's `scores`. For the squares "mse" (the default), "rmse", "mae" or
            "r2"; for classes "log_loss" (the default), "deviance", "brier", "error", "accuracy",
            "balanced_accuracy" or "auc"; for counts "deviance" (the default), "mse" or "mae"; for
            survival "deviance" (the default) or "concordance". Or a function of (y, prediction),
            and of sample_weight if that is given. Its predictions are those of `Fit.predict`, but
            for classes those of `Fit.decision`, such as log odds.
        greater_is_better: The direction of such a function. It has no default.
        relative: Whether lambdas are shares of each fold's own lambda_max.
        sample_weight: One a sample, or one an entry of y. It weighs both the fits and the scores.
        class_weight: "balanced", or a dict from labels to weights. It weighs the fits only.
        solver: A function to call in place of `path`, with its arguments, rows among them, and the
            penalty as given. If the result has a method held_out(rows), that gives the
            predictions, with one row a fit.
        random_state: A seed or a NumPy generator. It fixes the result on any number of workers.
        n_jobs: The number of threads, or -1 for one a core. joblib.parallel_config can send the
            work elsewhere, such as to a Dask cluster.
        progress: Whether to show a bar. By default one appears after a second, on a terminal or in
            a notebook.
        options: Others of `path`, such as unpenalized, standardize, ridge and nonnegative.

    Returns:
        A CrossValidation, with best_lambda and one_se_lambda and their fits best and one_se.
    """
    workers = Workers("cross_validate", n_jobs, progress)
    score = read_score(scoring, greater_is_better, as_loss(loss))
    pool = SamplePool(A, y, as_loss(loss), sample_weight, on_missing, offset)
    options |= {"loss": loss, "intercept": intercept, "tol": tol}
    n_lambdas = lambda_count(n_lambdas, "n_lambdas")
    grid = read_grid(lambdas, relative, n_lambdas, FIRST_RATIO if min_ratio is None else min_ratio)
    fitter = PathFitter(pool, penalty, *grid, class_weight, solver, options)
    folds = read_folds(cv, pool, pool.read_groups(groups), random_state)
    if not (is_usable := score.usable(pool, folds)).all():
        folds = [folds[int(i)] for i in np.flatnonzero(is_usable)]
    fitter = fitter.for_folds(len(folds))
    shares = np.array([pool.weights_of(test).sum() for _, test in folds])
    scores = np.empty((len(folds), 0))

    def validated(lambdas: Array) -> CrossValidation:
        """The folds need only the lambdas that they have not yet scored."""
        nonlocal scores
        whole, results = replace(fitter, lambdas=lambdas), list[Any]()
        job = partial(_fold, whole, replace(fitter, lambdas=lambdas[scores.shape[1] :]), score)
        workers.run(job, chain([None], folds), len(folds) + 1, results.append)
        scores = np.hstack([scores, results[1:]])
        if not np.isfinite(scores).all():
            raise ValueError(f"scoring {score.name} gave NaN or Inf in a fold; it must be finite")
        return CrossValidation(
            results[0],
            scores,
            *_mean_and_error(scores, shares / shares.sum()),
            score.name,
            score.greater_is_better,
            as_given(folds, pool),
            pool.feature_names,
        )

    if lambdas is None and min_ratio is None and n_lambdas > 1:
        with workers, _warning_once():
            return _checked(_until_turned(fitter, validated))
    result = _checked(validated(fitter.lambdas))
    if 0 < result.best_lambda == result.lambdas.min() < result.lambdas.max():
        warn_caller(
            "the least lambda of the given grid scores best, so a better model may lie below it; "
            "give a grid that goes lower, or none: the default goes on until the score turns"
        )
    return result


def _checked(result: CrossValidation) -> CrossValidation:
    """A path under MCP or SCAD may end in separation quietly. That matters if the end is chosen."""
    if isinstance(result.path, StationaryPath) and not result.path.converged[result.best_index]:
        warn_caller(
            f"the best fit, at lam={result.best_lambda:.6g}, is not a stationary point. Its "
            "coefficients may grow without end, as when they separate classes; add a small ridge.",
            ConvergenceWarning,
        )
    return result


def _until_turned(
    fitter: PathFitter, validated: Callable[[Array], CrossValidation]
) -> CrossValidation:
    """Extend the default grid for as long as that may find a better model."""
    ratios, step = fitter.lambdas, fitter.lambdas[1]
    per_decade = -1 / math.log10(step)
    while True:
        result = validated(ratios)
        margin = result.standard_error[result.best_index]
        if not (decades := decades_to_add(fitter, result.path, result.cost, margin, per_decade)):
            return result
        more = np.arange(1, math.ceil(decades * per_decade) + 1)
        ratios = np.append(ratios, ratios[-1] * step**more)


@contextmanager
def _warning_once() -> Iterator[None]:
    """Each stretch of a grid may warn of the same thing. Only the last of each kind is shown."""
    waiting: list[tuple[str, type[Warning]]] = []
    token = held.set(waiting)
    try:
        yield
    finally:
        held.reset(token)
    for category, message in {category: message for message, category in waiting}.items():
        warn_caller(message, category)


def _fold(whole: PathFitter, fitter: PathFitter, score: Score, split: Split | None) -> Path | Array:
    """A fold's scores under the model, or for None the whole path on all rows."""
    if split is None:
        return whole.fit(None)
    train, test = split
    fitter = fitter.imputed_from(train)
    return score.of_fold(fitter.pool, train, test, fitter.fit(train))


def _mean_and_error(scores: Array, shares: Array) -> tuple[Array, Array]:
    mean = shares @ scores
    # hypot, since the squares of squared errors may overflow.
    spread = np.hypot.reduce((scores - mean) * np.sqrt(shares)[:, None], axis=0, initial=0)
    return mean, spread / np.sqrt(max(len(scores) - 1, 1))
