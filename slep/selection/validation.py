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
from slep._core.warnings import holding, warn_caller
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
    """Choose lambda by cross-validation, and fit the path on all samples.

    The samples are split into folds, and each fold is predicted by a path that is fitted to the
    others. That path learns nothing from the held-out samples: its centring, scaling, imputed
    values, lambda_max and class weights all come from its training samples.

    Args:
        A, y, loss, intercept, tol, offset, on_missing: As in `slep.fit`.
        penalty: An instance from `slep.penalties`. Or a function that builds one from A and y,
            which is called with the training samples of each fold.
        lambdas: The weights of the penalty to try, the same in every fold. The default is n_lambdas
            fractions of each fold's own lambda_max, from 1 down to 0.01. It is extended at the same
            spacing until the score has passed its best value, or the fit explains 99.9% of the null
            deviance.
        cv: The number of random folds (default 10). Or "leave-one-out", a scikit-learn splitter, or
            a list of (train, test) pairs of row indices. The rows of several tasks are numbered
            consecutively. Random folds are stratified: they keep the proportions of the tasks,
            classes, events, strata and zero counts. If there are many small strata, such as matched
            pairs, each stays in one fold.
        groups: One label per sample, such as the patient or the family (default none). Samples with
            the same label are always held out together.
        scoring: The name of one of the loss's `scores`, which each class in `slep.losses` lists.
            The default is "mse" for the squares, "huber" for Huber's loss, "log_loss" for classes,
            and "deviance" for counts and survival times. Or give a function of (y, prediction) that
            returns a number. It gets the result of `Fit.predict`, or for classes that of
            `Fit.decision`. If the samples have weights, it also gets the keyword sample_weight.
        greater_is_better: Whether a higher score is better. Give it if, and only if, scoring is a
            function.
        relative: Whether the given lambdas are fractions of each fold's own lambda_max (default
            False).
        n_lambdas: The number of default lambdas, before any extension (default 100).
        min_ratio: End the default lambdas at this fraction of lambda_max, with no extension. With
            min_ratio or lambdas, there is a warning if the smallest lambda scores best.
        sample_weight: As in `slep.fit`. The weights apply to both the fits and the scores.
        class_weight: "balanced", which gives every class the same total weight, or a dict from
            labels to weights (default none). It applies to the fits only.
        solver: The function that fits each path (default `slep.path`). It gets the arguments of
            `slep.path`, including rows, and the penalty as it was given. If its result has a method
            held_out(rows), that must return the predictions, with one row per fit.
        random_state: A seed or a NumPy generator for the folds. By default they differ from call to
            call. With a seed, the result is the same for any n_jobs.
        n_jobs: The number of threads. The default, -1, is one per core. `joblib.parallel_config`
            can send the work elsewhere, such as to a Dask cluster.
        progress: Whether to show a progress bar, as in `slep.path`.
        options: Other keywords of `slep.path`, such as unpenalized, standardize, ridge and
            nonnegative, but not rows, start or max_features.

    Returns:
        A `CrossValidation`, with the scores and the chosen fits `best` and `one_se`.

    Example:
        >>> import numpy as np, slep
        >>> rng = np.random.default_rng(0)
        >>> A = rng.standard_normal((100, 20))
        >>> y = 3 * A[:, 2] + rng.standard_normal(100)
        >>> cv = slep.cross_validate(A, y, slep.penalties.L1(), random_state=0)
        >>> cv.one_se.support.tolist()
        [2]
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
            "give a grid that goes lower, or use the default grid, which is extended as far as "
            "needed"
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
    with holding([]) as waiting:
        yield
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
