"""A and y, converted once for all resamples. The rows of several tasks are numbered in one run."""

import math
from collections.abc import Sequence
from copy import copy
from itertools import pairwise
from typing import Any

import numpy as np

from slep._core.coding import coding_in
from slep._core.display import counted
from slep._core.features import names_in
from slep._core.labels import check_order, is_pandas, label_array, row_labels
from slep._core.missing import read_choice
from slep._core.raw import refuse_gaps
from slep._core.samples import (
    Task,
    among_kept,
    check_alike,
    check_samples,
    is_task_list,
    read_tasks,
    task_list,
)
from slep._core.types import Array, Indices, LabelArray, MatrixLike, PerSample
from slep._ext.designs.narrow import KINDS
from slep.losses import Loss
from slep.selection.draws import Sampler, codes, crossed, renumbered, strata_of
from slep.selection.protocols import Seed, predicts_held_out
from slep.selection.rows import product, shareable
from slep.solve import Path
from slep.solve.naming import response_names_of

# Resamples keep matched sets of up to this many samples whole, if there are at least so many.
SMALL_SET, MANY_SETS = 20, 10


class SamplePool:
    """`blocks` has one matrix per task. `y`, its `targets` and `weights` have one row per sample.

    So has any `offset`. `kinds` are the loss's strata, and `matched` numbers the sets within which
    it compares samples, if it has such sets.
    If y holds labels and each sample has just one, `classes` has its place among the `labels`.
    Samples that were dropped for missing values are not here; `kept` is then the others' rows.
    """

    def __init__(
        self,
        A: MatrixLike,
        y: PerSample,
        loss: Loss,
        sample_weight: PerSample | None = None,
        on_missing: str = "error",
        offset: PerSample | None = None,
    ) -> None:
        on_missing = read_choice(on_missing)
        tasks, self.features = read_tasks(A, y, sample_weight, None, loss, on_missing, offset)
        self.loss, self.has_tasks = loss, is_task_list(A)
        self.feature_names = names_in(self.features)
        self.response_names = response_names_of(y, self.has_tasks)
        self.blocks = [task.A if _is_narrow(task.A) else shareable(task.A) for task in tasks]
        self.starts = np.cumsum([0, *(len(task.y) for task in tasks)], dtype=np.intp)
        self.m, self.n = int(self.starts[-1]), self.blocks[0].shape[1]
        self._tasks = [task._replace(A=A) for task, A in zip(tasks, self.blocks, strict=True)]
        self.given, self.kept = sum(task.given for task in tasks), _kept(tasks)
        coding = coding_in(self.features)
        self.coding = coding if coding and coding.goes_by_column else None
        if coding:  # the solver will not know the names
            refuse_gaps(self.blocks, self.features)
        self._row_labels: dict[str, dict[str, Any]] = {task.suffix: {} for task in tasks}
        self._check_order(A, "A")
        self._check_order(y, "y")
        for values, name in (sample_weight, "sample_weight"), (offset, "offset"):
            if values is not None:
                self._check_order(values, name)
        check_alike(tasks)
        self.y = _joined([task.y for task in tasks])
        self.weights = _filled([task.weights for task in tasks], self.starts, 1)
        self.offset = _filled([task.offset for task in tasks], self.starts, 0)
        self.targets, self.labels = loss.encode(self.y, self.weights)
        self.kinds, blocks = loss.strata(self.targets), loss.blocks(self.targets)
        self.strata = strata_of(self.starts, self.kinds)
        self.matched = None if blocks is None else renumbered(strata_of(self.starts, blocks))
        loss.check_blocks(self.targets, self.starts)
        self.classes = self.kinds if loss.has_classes else None
        if self.classes is not None and self.targets.size > self.m and not loss.joins_columns:
            self.labels = np.arange(self.targets.shape[1])

    def weights_of(self, rows: Indices) -> Array:
        return np.ones(len(rows)) if self.weights is None else self.weights[rows]

    def sampler(self, random_state: Seed, groups: Indices | None, parts: int) -> Sampler:
        """For resamples that cut the rows into so many parts.

        Large matched sets are shared out evenly. Many small ones each stay whole, since a sample
        that is parted from its set has nothing to be compared with.
        """
        if self.matched is None:
            return Sampler(self.strata, random_state, groups)
        sizes = np.bincount(self.matched)
        is_small = (sizes <= SMALL_SET)[self.matched]
        strata = renumbered(crossed(self.strata, np.where(is_small, 0, self.matched + 1)))
        if groups is None and np.count_nonzero(sizes <= SMALL_SET) >= MANY_SETS:
            units = renumbered(np.where(is_small, self.matched, len(sizes) + np.arange(self.m)))
            groups = units if units.max() + 1 >= parts else None
        return Sampler(strata, random_state, groups)

    def _by_task(self, values: Any, name: str) -> Sequence[Any]:
        return task_list(values, len(self.blocks), name) if self.has_tasks else [values]

    def _check_order(self, values: PerSample, name: str) -> None:
        parts = zip(self._by_task(values, name), self._row_labels.items(), strict=True)
        for part, (suffix, seen) in parts:
            seen[name + suffix] = row_labels(part)
            check_order(seen)

    def check_pairing(self, value: object, name: str) -> None:
        """That no pandas index in an argument of any kind has the samples in another order."""
        is_per_task = isinstance(value, list | tuple) and len(value) == len(self.blocks)
        parts: Any = value if self.has_tasks and is_per_task else [value] * len(self.blocks)
        for part, seen in zip(parts, self._row_labels.values(), strict=True):
            if is_pandas(part):
                check_order(seen | {name: row_labels(part)})

    def read_groups(self, groups: PerSample | None) -> Indices | None:
        """One number per sample, from one label per sample."""
        if groups is None:
            return None
        self._check_order(groups, "groups")
        parts = [label_array(part, "groups") for part in self._by_task(groups, "groups")]
        for part, task in zip(parts, self._tasks, strict=True):
            check_samples(part, task.given, "groups", self.has_tasks)
        joined = _joined([part.ravel() for part in parts]) if self.has_tasks else parts[0]
        return codes(joined if self.kept is None else joined[self.kept], self.m, "groups")

    def imputed_from(self, rows: Indices) -> "SamplePool":
        """With the means of these rows alone in the gaps of A."""
        if all(task.gaps is None for task in self._tasks):
            return self
        pool, parts = copy(self), zip(self._tasks, rows_by_task(rows, self.starts), strict=True)
        pool.blocks = [task.imputed(own)[0] for task, own in parts]
        return pool

    def columns_of(self, features: Indices) -> Indices:
        """The columns of the given table that these features code."""
        return features if self.coding is None else self.coding.column_of[features]

    @property
    def A(self) -> MatrixLike:
        return self.blocks if self.has_tasks else self.blocks[0]

    def as_given(self, values: LabelArray) -> LabelArray | list[LabelArray]:
        """One row per sample, or for tasks a list of such arrays."""
        return np.split(values, self.starts[1:-1]) if self.has_tasks else values

    def rows_as_given(self, rows: Indices) -> Indices | list[Indices]:
        return rows_by_task(rows, self.starts) if self.has_tasks else rows

    def check_training(self, rows: Indices) -> None:
        """That these rows have some weight in each task and class, and some event if y has."""
        events = self.loss.events(self.targets)
        if self.classes is None and events is None and not self.has_tasks:
            return
        weights = self.weights_of(np.arange(self.m)).reshape(self.m, -1)
        has_weight = weights.any(axis=1)
        strata = strata_of(self.starts, self.classes)[has_weight]
        check_strata(strata, among_kept(rows, np.flatnonzero(has_weight)))
        if events is None:
            return
        has_event = (events.reshape(self.m, -1) > 0) & (weights > 0)
        is_training = np.bincount(rows, minlength=self.m)[:, None] > 0
        whole, own = (
            np.add.reduceat(marks, self.starts[:-1], dtype=np.intp)
            for marks in (has_event, has_event & is_training)
        )
        if (missing := (own == 0) & (whole > 0)).any():
            where = f" in task or column {missing.argmax()}" if missing.size > 1 else ""
            raise ValueError(
                f"y has {counted(whole[missing][0], 'sample')} with an event or a count above 0"
                f"{where}, and a training set has none; at least two are needed, which must not "
                "all be held out together"
            )

    def predictions(self, fits: Path, rows: Indices) -> Array:
        """A[rows] @ coef + intercept + offset, as fits x rows, or fits x rows x responses."""
        if predicts_held_out(fits):
            return fits.held_out(self.rows_as_given(rows))
        used, k = fits.support, math.prod(fits.coef_shape[1:])
        x = fits.coef_of(used).reshape(len(fits), len(used), k).transpose(1, 0, 2)
        if not self.has_tasks:
            products = product(self.A, rows, used, x.reshape(len(used), len(fits) * k))
            scores = products.T.reshape(*fits.intercept.shape, len(rows))
            scores += fits.intercept[..., None]
        else:
            tasks = enumerate(zip(self.A, self.rows_as_given(rows), strict=True))
            parts = [
                product(A, own, used, x[:, :, t]) + fits.intercept[:, t] for t, (A, own) in tasks
            ]
            scores = np.hstack([part.T for part in parts])
        if self.offset is not None:
            scores += self.offset[rows].T
        return np.moveaxis(scores, -1, 1)


def rows_by_task(rows: Indices, starts: Indices) -> list[Indices]:
    """Ascending row numbers, counted anew in each task."""
    cuts = pairwise(np.searchsorted(rows, starts))
    return [rows[a:b] - start for (a, b), start in zip(cuts, starts, strict=False)]


def check_strata(strata: Indices, rows: Indices) -> None:
    sizes = np.bincount(strata)
    missing = (np.bincount(strata[rows], minlength=len(sizes)) == 0) & (sizes > 0)
    if missing.any():
        raise ValueError(
            f"a training set has none of the {sizes[missing][0]} samples of one class or task of "
            "y; each needs at least two samples, which must not all be held out together"
        )


def _kept(tasks: list[Task]) -> Indices | None:
    if all(task.kept is None for task in tasks):
        return None
    firsts = np.cumsum([0, *(task.given for task in tasks)])
    rows = (np.arange(task.given) if task.kept is None else task.kept for task in tasks)
    return np.concatenate([own + first for own, first in zip(rows, firsts, strict=False)])


def _is_narrow(A: MatrixLike) -> bool:
    """Whether the solver reads A as it is, where doubles would take several times the memory."""
    return type(A) is np.ndarray and A.ndim == 2 and A.size > 0 and A.dtype in KINDS


def _filled(parts: list[Array | None], starts: Indices, value: float) -> Array | None:
    """The tasks' values in one run, with `value` for the tasks that have none."""
    if all(part is None for part in parts):
        return None
    pairs = zip(parts, np.diff(starts), strict=True)
    return _joined([np.full(m, float(value)) if own is None else own for own, m in pairs])


def _joined(parts: list[LabelArray]) -> LabelArray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
