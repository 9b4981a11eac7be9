"""The struct that slep_path and slep_cv return. Its fits have rising lambdas, as in lasso."""

import math
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse

from slep._core.coding import Coding
from slep._core.types import Array, LabelArray
from slep.bridge.reply import Scattered
from slep.losses import Baseline
from slep.penalties.index_sets import IndexSets
from slep.selection.criterion_curve import CriterionCurve
from slep.selection.curve import CrossValidation
from slep.solve import Path
from slep.solve.uncertified import RelaxedPath

# Past so many entries, the B of a single response is a sparse matrix.
MOST_FULL_ENTRIES = 10_000_000
NOTHING = np.empty((0, 0))

Struct = dict[str, object]


def _scalar(value: float | bool) -> Array:
    return np.array([[value]])


def _column(labels: Any) -> LabelArray:
    return NOTHING if labels is None else np.array(list(labels))[:, None]


def of_path(
    fits: Path,
    count: int,
    *,
    penalty: str,
    alpha: float,
    standardize: bool,
    names: list[Hashable] | None,
    groups: Any,
    has_tasks: bool,
    has_marks: bool,
) -> Struct:
    """The struct of the first `count` fits. If y `has_marks`, its columns are the classes."""
    order = np.arange(count)[::-1]
    n, k = fits.coef_shape[0], math.prod(fits.coef_shape[1:])
    entries = fits.sparse_coef[order].tocoo()
    entries.eliminate_zeros()
    features, outputs = np.divmod(entries.col.astype(np.intp), k)
    # Of each feature in each fit, the sum of the sizes of its coefficients.
    used = scipy.sparse.csc_array((np.abs(entries.data), (features, entries.row)), (n, count))
    B: object = Scattered(
        (n, count) if k == 1 else (n, k, count),
        features + n * (outputs + k * entries.row.astype(np.intp)),
        entries.data,
    )
    added_ridge = fits.added_ridge if isinstance(fits, RelaxedPath) else np.zeros(count)
    sets = None if groups is None else IndexSets(groups)
    classes = fits.classes + 1 if has_marks and fits.classes is not None else fits.classes
    return {
        "B": entries.T if k == 1 and n * count > MOST_FULL_ENTRIES else B,
        "Intercept": fits.intercept[order].reshape(count, k).T,
        "Lambda": fits.lambdas[None, order],
        "LambdaMax": _scalar(fits.lambda_max),
        "DF": np.diff(used.indptr)[None],
        "Objective": fits.objective[None, order],
        "Gap": fits.gap[None, order],
        "Converged": fits.converged[None, order],
        "Certified": (fits.converged & np.isfinite(fits.gap))[None, order],
        "AddedRidge": added_ridge[None, order],
        "Loss": fits.loss.name,
        "Penalty": penalty,
        "Alpha": _scalar(alpha),
        "Standardize": _scalar(standardize),
        "PredictorNames": NOTHING if names is None else np.array([names], object),
        "ClassNames": _column(classes),
        "GroupNames": _column(sets and sets.labels),
        "SelectedGroups": NOTHING if sets is None else _selected(sets, used, fits, order),
        "HasTasks": _scalar(has_tasks),
        "HasOffset": _scalar(fits.has_offset),
        "ImputedMeans": _means(fits),
        "Baseline": NOTHING if fits.baseline is None else _baseline(fits.baseline.of_fits(order)),
    }


def _selected(sets: IndexSets, used: Any, fits: Path, order: Any) -> Any:
    selected = (sets.incidence(used.shape[0]).T @ used).toarray() > 0
    if fits.chosen_groups is None:
        return selected
    return selected & fits.chosen_groups[order, : len(sets)].T


def _means(fits: Path) -> Array:
    tables = [own for own in fits.features if isinstance(own, Coding)]
    means = [own.fills for own in tables if own.fills is not None]
    return np.column_stack(means) if means else NOTHING


def _baseline(baseline: Baseline) -> Struct:
    """One row per event time of each task and stratum."""
    sizes = np.diff(baseline.starts)
    strata = baseline.strata
    return {
        "Time": baseline.times[:, None],
        "LogHazard": baseline.log_hazards.T,
        "Task": baseline.tasks.repeat(sizes)[:, None] + 1,
        "Stratum": NOTHING if strata is None else _column(strata).repeat(sizes, axis=0),
    }


def of_criterion(curve: CriterionCurve, count: int) -> Struct:
    curve = replace(curve, values=curve.values[:count])
    return {
        "Scoring": curve.criterion,
        "Score": curve.values[None, ::-1],
        "IndexBest": _scalar(count - curve.best_index),
        "LambdaBest": _scalar(curve.best_lambda),
    }


def of_validation(result: CrossValidation, m: int) -> Struct:
    last = len(result.path)
    folds = np.zeros((m, 1))
    for number, (_, test) in enumerate(result.folds, 1):
        folds[test] = number
    return {
        "Scoring": result.scoring,
        "Score": result.mean[None, ::-1],
        "SE": result.standard_error[None, ::-1],
        "FoldScores": result.scores[:, ::-1],
        "IndexBest": _scalar(last - result.best_index),
        "LambdaBest": _scalar(result.best_lambda),
        "Index1SE": _scalar(last - result.one_se_index),
        "Lambda1SE": _scalar(result.one_se_lambda),
        "Folds": folds,
    }
