"""Read A, y, the weights and the choice of rows: for one response, several, or several tasks."""

from dataclasses import replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from slep._core.coding import Coding, has_words, is_frame, warn_of_numbered_samples
from slep._core.features import TaskFeatures, matched
from slep._core.labels import check_order, is_numbering, is_pandas, label_array, row_labels
from slep._core.missing import Gaps, imputed
from slep._core.offsets import check_offset, read_offset
from slep._core.raw import (
    Complete,
    as_matrices,
    completed,
    empty_levels,
    refuse_missing_response,
    without_empty_levels,
)
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike, PerSample
from slep._ext.core.arguments import finite_array, indices, vector
from slep._ext.core.small import are_rows, extent


class ResponseReader(Protocol):
    """The part of a loss that checks one task's response."""

    @property
    def joins_columns(self) -> bool: ...

    def read(self, y: ArrayLike, name: str) -> LabelArray: ...


class Task(NamedTuple):
    """A matrix with its checked responses. The `suffix` is its place in a list, as in "[2]".

    Attributes:
        kept: None, or which of the `given` number of samples are left, without missing values.
        gaps: Where A has imputed values.
        offset: None, or one number or row per sample.
    """

    A: MatrixLike
    y: LabelArray
    weights: Array | None
    rows: Indices | None
    suffix: str
    given: int
    kept: Indices | None = None
    gaps: Gaps | None = None
    offset: Array | None = None

    def mass(self, rows: Indices | None) -> Array:
        """The weight of each sample in a fit on these rows."""
        m = len(self.y)
        counts: Array = np.ones(m) if rows is None else np.bincount(rows, minlength=m).astype(float)
        return counts if self.weights is None else counts * self.weights.reshape(m, -1).sum(axis=1)

    def imputed(self, rows: Indices | None) -> tuple[MatrixLike, Array]:
        """A with the means of these rows in its gaps, and those means."""
        mass = self.mass(rows)
        return imputed(self.A, self.gaps, mass if mass.any() else mass + 1)


class _Given(NamedTuple):
    """One task's arguments, unchecked."""

    A: MatrixLike
    y: Any
    sample_weight: PerSample | None
    rows: PerSample | None
    offset: PerSample | None
    suffix: str


def is_task_list(A: MatrixLike) -> bool:
    return isinstance(A, list | tuple) and len(A) > 0 and np.ndim(A[0]) == 2


def read_tasks(
    A: MatrixLike,
    y: PerSample,
    sample_weight: PerSample | None,
    rows: PerSample | None,
    loss: ResponseReader,
    on_missing: str | None = None,
    offset: PerSample | None = None,
) -> tuple[list[Task], TaskFeatures]:
    """One task for each matrix of a list, or else just one, and the names of their columns.

    A caller that gives no `on_missing` takes neither missing values nor categoricals.
    """
    given = [_Given(A, y, sample_weight, rows, offset, "")]
    if type(A) is np.ndarray and on_missing in (None, "error"):
        check_pairing(*given[0])
        return [_read_task(given[0], loss)], ()
    if is_task_list(A):
        options = (
            [None] * len(A) if values is None else task_list(values, len(A), name)
            for name, values in (
                ("sample_weight", sample_weight),
                ("rows", rows),
                ("offset", offset),
            )
        )
        suffixes = [f"[{i}]" for i in range(len(A))]
        given = list(
            map(_Given._make, zip(A, task_list(y, len(A), "y"), *options, suffixes, strict=True))
        )
    for task in given:
        check_pairing(*task)
    blocks, names = [task.A for task in given], ["A" + task.suffix for task in given]
    if on_missing is not None and is_frame(blocks[0]):
        warn_of_numbered_samples(blocks[0], names[0])
    if on_missing is not None and (on_missing != "error" or any(map(has_words, blocks))):
        return _read_raw(given, *as_matrices(blocks, names), loss, on_missing)
    blocks, features = matched(blocks, names, takes_raw=on_missing is not None)
    tasks = [_read_task(own._replace(A=a), loss) for a, own in zip(blocks, given, strict=True)]
    return _of_one_width(tasks), features


def _of_one_width(tasks: list[Task]) -> list[Task]:
    for task in tasks:
        if (n := task.A.shape[1]) != tasks[0].A.shape[1]:
            raise ValueError(
                f"A{task.suffix} has {n} columns but A[0] has {tasks[0].A.shape[1]}; all tasks "
                "have the same features"
            )
    return tasks


def _read_raw(
    given: list[_Given],
    blocks: list[MatrixLike],
    coding: Coding | None,
    loss: ResponseReader,
    on_missing: str,
) -> tuple[list[Task], TaskFeatures]:
    features: TaskFeatures = ()
    if coding is None:
        blocks, features = matched(blocks, ["A" + own.suffix for own in given])
    given = [_with_offset_read(own._replace(A=A)) for A, own in zip(blocks, given, strict=True)]
    parts = [
        completed(own.A, own.y, coding, on_missing, own.suffix, loss.joins_columns, own.offset)
        for own in given
    ]
    if coding is not None and any(part.kept is not None for part in parts):
        parts, coding = without_empty_levels(parts, coding)
    tasks = _of_one_width([_read_kept(*pair, loss) for pair in zip(parts, given, strict=True)])
    if coding is None:
        return tasks, features
    coding = replace(coding, on_missing=on_missing)
    if any(task.weights is not None or task.rows is not None for task in tasks):
        matrices, masses = [t.A for t in tasks], [t.mass(t.rows) for t in tasks]
        unseen = np.flatnonzero(empty_levels(coding, matrices, masses))
        coding = replace(coding, unseen=tuple(unseen.tolist()))
    if on_missing != "impute":
        return tasks, (coding,) * len(tasks)
    for i, task in enumerate(tasks):
        task = task._replace(gaps=Gaps.of(task.A))
        A, fills = task.imputed(task.rows)
        tasks[i], features = task._replace(A=A), (*features, replace(coding, fills=fills))
    return tasks, features


def _with_offset_read(given: _Given) -> _Given:
    if given.offset is None or not (shape := np.shape(given.A)):
        return given
    return given._replace(offset=read_offset(given.offset, shape[0], "offset" + given.suffix))


def _read_kept(part: Complete, given: _Given, loss: ResponseReader) -> Task:
    """The weights, the rows and the offset speak of all samples."""
    if part.kept is None:
        return _read_task(given._replace(A=part.A, y=part.y), loss)
    m, suffix = np.shape(given.A)[0], given.suffix
    weights: Any = None
    if given.sample_weight is not None:
        shape = (m,) if loss.joins_columns else (m, *part.y.shape[1:])
        weights = _weights(given.sample_weight, shape, "sample_weight" + suffix)[part.kept]
    if part.is_observed is not None:
        weights = (part.is_observed.T * (1.0 if weights is None else weights.T)).T
    offset = None if given.offset is None else np.asarray(given.offset)[part.kept]
    task = _read_task(_Given(part.A, part.y, weights, None, offset, suffix), loss)
    task = task._replace(given=m, kept=part.kept)
    if given.rows is None:
        return task
    return task._replace(rows=among_kept(read_rows(given.rows, m, "rows" + suffix), part.kept))


def _read_task(given: _Given, loss: ResponseReader) -> Task:
    A, y, weights, rows, offset, suffix = given
    if not hasattr(A, "shape"):
        A = finite_array(A, "A" + suffix)
    if len(A.shape) != 2 or 0 in A.shape:
        raise ValueError(
            f"A{suffix} has shape {A.shape}; it must be samples x features, and not empty"
        )
    m, y, is_joined = A.shape[0], _response(y, loss, "y" + suffix), loss.joins_columns
    check_samples(y, m, "y" + suffix, of_task=bool(suffix) and not is_joined)
    if weights is not None:
        weights = _weights(weights, (m,) if is_joined else y.shape, "sample_weight" + suffix)
    if offset is not None:
        offset = read_offset(offset, m, "offset" + suffix)
    return Task(
        A,
        y.ravel() if suffix and not is_joined else y,
        weights,
        None if rows is None else read_rows(rows, m, "rows" + suffix),
        suffix,
        m,
        offset=offset,
    )


def check_alike(tasks: list[Task]) -> None:
    """That the responses and offsets of several tasks can be put in one run."""
    for task in tasks:
        if task.y.shape[1:] != tasks[0].y.shape[1:]:
            raise ValueError(f"y{task.suffix} has other columns than y[0]; give all tasks the same")
        if task.suffix and task.offset is not None:
            check_offset(task.offset, 1, "offset" + task.suffix)


def among_kept(rows: Indices, kept: Indices) -> Indices:
    """The places among the kept samples of those rows that were kept."""
    return np.searchsorted(kept, rows[np.isin(rows, kept)])


def _response(y: Any, loss: ResponseReader, name: str) -> LabelArray:
    try:
        response = loss.read(y, name)
    except ValueError:
        refuse_missing_response(y, name)
        raise
    if response.dtype == object:
        refuse_missing_response(y, name)
    return response


def check_pairing(
    A: MatrixLike,
    y: Any,
    sample_weight: Any = None,
    rows: Any = None,
    offset: Any = None,
    suffix: str = "",
) -> None:
    """That no labels speak against pairing one task's samples by position."""
    if not (
        is_pandas(y) or is_pandas(sample_weight) or is_pandas(offset) or hasattr(rows, "equals")
    ):
        return
    given = {"A": A, "y": y, "sample_weight": sample_weight, "offset": offset}
    if label_array(rows, "rows" + suffix).dtype == bool:
        given["rows"] = rows
    elif hasattr(rows, "get_loc") and is_pandas(A) and not is_numbering(A.index):
        raise ValueError(
            f"rows{suffix} is a pandas index, but rows are positions and not labels; give "
            f"A{suffix}.index.get_indexer(rows{suffix})"
        )
    check_order({name + suffix: row_labels(values) for name, values in given.items()})
    if is_pandas(y) and is_pandas(sample_weight) and y.ndim == sample_weight.ndim == 2:
        check_order({"y": y.columns, "sample_weight": sample_weight.columns}, "columns")
    if is_pandas(y) and is_pandas(offset) and y.ndim == offset.ndim == 2:
        check_order({"y": y.columns, "offset": offset.columns}, "columns")


def task_list(values: Any, count: int, name: str) -> Any:
    """The values, if they are a list with one entry for each of `count` tasks."""
    if not hasattr(values, "__len__") or len(values) != count:
        raise ValueError(f"A is a list of {count} tasks, so {name} must be one too")
    return values


def check_samples(values: LabelArray, m: int, name: str, of_task: bool) -> None:
    """That an array has one entry for each of m samples, or one row unless it is a task's."""
    if values.ndim not in (1, 2) or len(values) != m or values.size == 0:
        raise ValueError(
            f"{name} has shape {values.shape} but A has {m} rows; give one entry, or one row of "
            "responses, per sample"
        )
    if of_task and values.size != m:
        raise ValueError(f"{name} has shape {values.shape}; a task has one response")


def _weights(sample_weight: PerSample, shape: tuple[int, ...], name: str) -> Array:
    weights = finite_array(sample_weight, name)
    if weights.shape != shape or weights.size == len(weights):
        weights = vector(weights, name, shape[0], "sample")
    if (least := extent(weights)[0]) < 0:
        raise ValueError(f"{name} holds {least:g}; every weight must be at least 0")
    return weights


def read_rows(rows: Any, m: int, name: str) -> Indices:
    if not are_rows(rows, m):
        if label_array(rows, name).dtype == bool:
            return np.flatnonzero(vector(rows, name, m, "sample"))
        rows = indices(rows, name, 0, m - 1)
    if len(rows) == m > 2 and rows.max() <= 1:
        raise ValueError(
            f"{name} has a 0 or a 1 for each sample, so it could be a mask or repeat the first two "
            "rows; give a mask as booleans, and repeats as a sample_weight"
        )
    return rows
