"""The folds that the argument cv stands for."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from slep._core.labels import label_array
from slep._core.limits import MOST_SPLITS
from slep._core.samples import among_kept
from slep._core.sparse import is_sparse
from slep._core.types import ArrayLike, Indices
from slep._ext.core import arguments
from slep.selection.draws import Folds, Split
from slep.selection.pool import SamplePool
from slep.selection.protocols import CountsSplits, Seed, Splitter


def read_folds(
    cv: Any, pool: SamplePool, groups: Indices | None, random_state: Seed
) -> Sequence[Split]:
    kept = pool.kept
    if isinstance(cv, Splitter) and not isinstance(cv, str):
        if kept is not None and not _is_predefined(cv):
            kept = None  # it numbers the samples that it is shown
        A = np.empty((pool.m, 1)) if pool.has_tasks else pool.A
        y = pool.y if pool.y.ndim == 1 or pool.kinds is None else pool.kinds
        if isinstance(cv, CountsSplits):
            _check_split_count(cv.get_n_splits(A, y, groups), pool.m)
        cv = cv.split(A, y, groups)
    elif isinstance(cv, str) and cv == "leave-one-out":
        return Folds(np.arange(pool.m) if groups is None else groups)
    elif cv is None or isinstance(cv, str) or is_sparse(cv):
        raise ValueError(f"cv is {cv!r:.60}; it must be a number of folds, a splitter or splits")
    elif not np.iterable(cv):
        return pool.sampler(random_state, groups, arguments.count(cv, "cv", 2)).folds(cv, "cv")
    splits = list(islice(cv, max(MOST_SPLITS, pool.m) + 1))
    _check_split_count(len(splits), pool.m)
    folds = [_read_split(split, pool) for split in splits]
    if not folds:
        raise ValueError("cv gives no folds; a generator of them can be used only once")
    if kept is not None:
        folds = [(among_kept(train, kept), among_kept(test, kept)) for train, test in folds]
    for train, test in folds:
        _check_sides(train, test, groups)
    return folds


def _is_predefined(splitter: Any) -> bool:
    """Whether its splits do not depend on the samples, so that it can split even none."""
    try:
        return any(map(len, next(iter(splitter.split(np.empty((0, 1)), None, None)))))
    except (ValueError, TypeError, IndexError, AttributeError, StopIteration):
        return False


def as_given(folds: Sequence[Split], pool: SamplePool) -> Sequence[Split]:
    """With the numbers that the rows had before any were dropped."""
    kept = pool.kept
    return folds if kept is None else [(kept[train], kept[test]) for train, test in folds]


def _check_split_count(count: int, m: int) -> None:
    if count > max(MOST_SPLITS, m):
        raise ValueError(
            f"cv gives {count:,} splits or more; the limit is {MOST_SPLITS:,}, or one per sample"
        )


def _read_split(split: Any, pool: SamplePool) -> Split:
    if not hasattr(split, "__len__") or is_sparse(split) or len(split) != 2:
        raise ValueError(
            f"cv holds {split!r:.60}; it must hold (train, test) pairs of rows. For one fold "
            "label per sample use sklearn.model_selection.PredefinedSplit"
        )
    train, test = (_read_side(rows, pool) for rows in split)
    return train, test


def _check_sides(train: Indices, test: Indices, groups: Indices | None) -> None:
    if np.isin(test, train).any():
        raise ValueError("cv has a fold that trains on a row that it holds out")
    if groups is not None and np.isin(groups[test], groups[train]).any():
        raise ValueError(
            "cv puts one of the groups on both sides of a fold; give a number of folds, or a "
            "splitter that reads groups, such as GroupKFold"
        )


def _read_side(rows: ArrayLike, pool: SamplePool) -> Indices:
    if label_array(rows, "cv").dtype != bool:
        return np.sort(arguments.indices(rows, "cv", 0, pool.given - 1))
    pool.check_pairing(rows, "a mask in cv")
    return np.flatnonzero(arguments.vector(rows, "a mask in cv", pool.given, "sample"))
