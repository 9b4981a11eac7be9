"""Stability selection on the certified solver."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from slep._core.limits import lambda_count, resample_count
from slep._core.types import ArrayLike, Indices, MatrixLike, PerSample
from slep.losses import LossLike, as_loss
from slep.penalties import L1, Penalty
from slep.penalties.columns import Unpenalized, placed
from slep.selection.fitter import PathFitter, rebuilt_path
from slep.selection.frequencies import Stability, Supports, Survey
from slep.selection.noise_level import lambdas_above_noise
from slep.selection.pool import SamplePool
from slep.selection.protocols import (
    ClassWeight,
    PathSolver,
    PenaltyLike,
    Seed,
)
from slep.selection.standardizing import standardizing_as_suits, suits_standardizing
from slep.selection.workers import Workers
from slep.solve import path
from slep.solve.functions import read_grid
from slep.solve.progress import Progress


def stability_selection(
    A: MatrixLike,
    y: PerSample,
    penalty: PenaltyLike,
    lambdas: ArrayLike | None = None,
    loss: LossLike = "squares",
    intercept: bool = True,
    tol: float = 1e-6,
    *,
    n_runs: int = 100,
    threshold: float = 0.6,
    score: str = "max",
    max_features: int | None = None,
    false_positives: float | None = None,
    pairs: bool | None = None,
    groups: PerSample | None = None,
    relative: bool = False,
    n_lambdas: int = 20,
    min_ratio: float | None = None,
    standardize: bool | None = None,
    sample_weight: PerSample | None = None,
    offset: PerSample | None = None,
    class_weight: ClassWeight = None,
    on_missing: str = "error",
    solver: PathSolver = path,
    random_state: Seed = None,
    n_jobs: int | None = -1,
    progress: Progress = None,
    **options: Any,
) -> Stability:
    """Find the features that random halves of the samples agree on.

    Each run solves the path on half the rows, drawn without replacement and stratified as folds are
    (Meinshausen and Bühlmann, 2010). A categorical column counts as one feature, and
    unpenalised features count neither towards max_features nor in the error bound.

    Args:
        lambdas: Used as they stand on every half-sample. By default n_lambdas values, from the
            usual lambda_max of a half-sample down to where permuted responses begin to select.
        min_ratio: Use instead n_lambdas shares, from 1 down to this, of each half-sample's own
            lambda_max.
        standardize: By default True, so that units do not matter; but False for an operator, and
            for a penalty that ties features to each other, such as Fused.
        n_runs: The number of half-samples, at most 10,000,000.
        threshold: The score that a selected feature reaches.
        score: "max" or "mean": of a feature's frequencies along the path.
        max_features: Cut each path before more than this many features have entered it.
        false_positives: Cut each path so that the error bound is at most this.
        pairs: Whether each shuffle gives two disjoint halves (Shah and Samworth, 2013). By default
            it does if n_runs is even.
        groups: One label a sample. A run then takes half the groups, each whole.

    The other arguments are those of `cross_validate`.

    Returns:
        A Stability, with selected, scores, frequencies, q and error_bound.
    """
    workers = Workers("stability_selection", n_jobs, progress)
    pool = SamplePool(A, y, as_loss(loss), sample_weight, on_missing, offset)
    n_runs = resample_count(n_runs, "n_runs")
    n_lambdas = lambda_count(n_lambdas, "n_lambdas")
    ends_at_noise = lambdas is None and min_ratio is None
    lambdas, relative = read_grid(
        lambdas, relative, n_lambdas, 1 if min_ratio is None else min_ratio
    )
    order = np.argsort(-lambdas, kind="stable")
    if standardize is None:
        standardize = suits_standardizing(pool.A, penalty)
        if solver is path and callable(penalty):
            solver = partial(standardizing_as_suits, rebuilt_path)
    options |= {"loss": loss, "intercept": intercept, "tol": tol, "standardize": standardize}
    fitter = PathFitter(pool, penalty, lambdas[order], relative, class_weight, solver, options)
    names = pool.feature_names if pool.coding is None else pool.coding.columns
    n = pool.n if names is None else len(names)
    k = len(pool.blocks) * pool.loss.predictor_count(pool.targets)
    uncounted = _uncounted(fitter, k, options.get("unpenalized"))
    survey = Survey(n, n_runs, threshold, score, max_features, false_positives, pairs, uncounted)
    sampler = pool.sampler(random_state, pool.read_groups(groups), 2)
    with workers:
        if ends_at_noise:
            lambdas, relative = lambdas_above_noise(fitter, n_lambdas, sampler, workers), False
            fitter = replace(fitter, lambdas=lambdas, relative=relative)
        return survey.run(
            partial(_supports, fitter, survey.most and survey.most + len(uncounted)),
            k,
            lambdas.copy(),
            order,
            sampler,
            workers,
            relative=relative,
            feature_names=names,
            left_out=tuple(pool.coding.left_out) if pool.coding else (),
        )


def _uncounted(fitter: PathFitter, k: int, unpenalized: Unpenalized) -> tuple[int, ...]:
    """The columns that are not up for selection: the unpenalised ones, and IDs."""
    pool, penalty = fitter.pool, fitter.penalty
    if not isinstance(penalty, Penalty):
        penalty = placed(L1(), pool.features, pool.n, unpenalized)
    is_free = penalty.unpenalised(penalty.kernel(pool.n, k))
    columns: set[int] = set()
    if is_free is not None:
        columns.update(pool.columns_of(np.flatnonzero(is_free.all(axis=1))).tolist())
    if pool.coding is not None:
        columns.update(np.flatnonzero(np.diff(pool.coding.starts) == 0).tolist())
    return tuple(sorted(columns))


def _supports(fitter: PathFitter, most: int | None, rows: Indices) -> Supports:
    pool = fitter.pool
    # The solver would count each level of a categorical.
    cut = {} if most is None or pool.coding is not None else {"max_features": most}
    fits = fitter.imputed_from(rows).fit(rows, **cut)
    offsets, entries = fits.nonzeros.indptr, fits.nonzeros.indices
    if pool.coding is None:
        return Supports(offsets, entries)
    k = math.prod(fits.coef_shape[1:])
    parts = np.split(pool.columns_of(entries // k) * k + entries % k, offsets[1:-1])
    columns = list(map(np.unique, parts))
    return Supports(np.cumsum([0, *map(len, columns)]), np.concatenate(columns))
