"""Stability selection on the certified solver."""

import math
from collections.abc import Callable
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
from slep.selection.small_lasso import SmallLasso, suits_small_lasso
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
    """Find the features that are selected again and again on random halves of the samples.

    Each run fits a path to half of the samples, drawn without replacement and stratified like the
    folds of `cross_validate`. A feature's frequency at a lambda is the fraction of the runs that
    select it there. A categorical column counts as one feature. Unpenalised features count neither
    towards max_features nor in the error bound.

    The arguments that are not listed here are those of `cross_validate`.

    Args:
        lambdas: The weights of the penalty, the same in every run. The default is n_lambdas values,
            from the typical lambda_max of a half-sample down to the level at which randomly
            permuted responses begin to select the same features.
        n_runs: The number of half-samples (default 100, at most 10,000,000).
        threshold: The score that a feature needs to be selected, above 0 and at most 1 (default
            0.6). The error bound needs one above 0.5.
        score: A feature's score is the "max" (the default) or the "mean" of its frequencies along
            the path.
        max_features: Stop each run's path before more than this many features have entered it
            (default no limit).
        false_positives: Stop each run's path early enough that the bound on the expected number of
            false selections is at most this (default no limit).
        pairs: Whether the runs come in pairs, on two disjoint halves of the samples. By default
            they do if n_runs is even.
        groups: One label per sample, such as the patient or the family (default none). Each run
            then takes half of the groups, with all their samples.
        relative: Whether the given lambdas are fractions of each run's own lambda_max (default
            False).
        n_lambdas: The number of default lambdas (default 20).
        min_ratio: If it is given, the default lambdas are fractions of each run's own lambda_max
            instead, from 1 down to this.
        standardize: As in `slep.fit`, but True by default, so that the units of the columns do not
            matter. The default is False for a linear operator, and for a penalty that compares the
            coefficients of different features, such as `Fused`.

    Returns:
        A `Stability`, with the selected features, their frequencies and the error bound.

    References:
        Meinshausen and Bühlmann (2010). Stability selection. Journal of the Royal Statistical
            Society B 72.
        Shah and Samworth (2013). Variable selection with error control: another look at stability
            selection. Journal of the Royal Statistical Society B 75.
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
            _supports_of(fitter, survey.most and survey.most + len(uncounted)),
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


def _supports_of(fitter: PathFitter, most: int | None) -> Callable[[Indices], Supports]:
    general = partial(_supports, fitter, most)
    return SmallLasso(fitter, most, general) if suits_small_lasso(fitter) else general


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
