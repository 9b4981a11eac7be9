"""Read A, y, the weights and the choice of rows: for one response, several, or several tasks."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from slep._core.features import TaskFeatures, matched
from slep._core.labels import check_order, is_numbering, is_pandas, label_array, row_labels
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike, PerSample
from slep._ext.core.arguments import finite_array, indices, vector
from slep._ext.core.small import are_rows, extent

# Checks one task's response, given that and the name of its argument.
ResponseReader = Callable[[ArrayLike, str], LabelArray]


class Task(NamedTuple):
    """A matrix with its checked responses. The `suffix` is its place in a list, as in "[2]"."""

    A: MatrixLike
    y: LabelArray
    weights: Array | None
    rows: Indices | None
    suffix: str


def is_task_list(A: MatrixLike) -> bool:
    return isinstance(A, list | tuple) and len(A) > 0 and np.ndim(A[0]) == 2


def read_tasks(
    A: MatrixLike,
    y: PerSample,
    sample_weight: PerSample | None,
    rows: PerSample | None,
    read: ResponseReader,
) -> tuple[list[Task], TaskFeatures]:
    """One task for each matrix of a list, or else just one, and the names of their columns."""
    features: TaskFeatures = ()
    if not is_task_list(A):
        check_pairing(A, y, sample_weight, rows)
        if type(A) is not np.ndarray:
            (A,), features = matched([A], ["A"])
        return [_read_task(A, y, sample_weight, rows, read, "")], features
    options = (
        [None] * len(A) if values is None else task_list(values, len(A), name)
        for name, values in (("sample_weight", sample_weight), ("rows", rows))
    )
    blocks, features = matched(list(A), [f"A[{i}]" for i in range(len(A))])
    tasks: list[Task] = []
    for i, (a, b, weights, chosen) in enumerate(
        zip(blocks, task_list(y, len(A), "y"), *options, strict=True)
    ):
        check_pairing(A[i], b, weights, chosen, f"[{i}]")
        tasks.append(_read_task(a, b, weights, chosen, read, f"[{i}]"))
        if (n := tasks[i].A.shape[1]) != tasks[0].A.shape[1]:
            raise ValueError(
                f"A[{i}] has {n} columns but A[0] has {tasks[0].A.shape[1]}; all tasks have the "
                "same features"
            )
    return tasks, features


def _read_task(
    A: MatrixLike,
    y: Any,
    sample_weight: PerSample | None,
    rows: PerSample | None,
    read: ResponseReader,
    suffix: str,
) -> Task:
    if not hasattr(A, "shape"):
        A = finite_array(A, "A" + suffix)
    if len(A.shape) != 2 or 0 in A.shape:
        raise ValueError(
            f"A{suffix} has shape {A.shape}; it must be samples x features, and not empty"
        )
    m, y = A.shape[0], read(y, "y" + suffix)
    check_samples(y, m, "y" + suffix, of_task=bool(suffix))
    return Task(
        A,
        y.ravel() if suffix else y,
        None
        if sample_weight is None
        else _weights(sample_weight, y.shape, "sample_weight" + suffix),
        None if rows is None else read_rows(rows, m, "rows" + suffix),
        suffix,
    )


def check_pairing(
    A: MatrixLike, y: Any, sample_weight: Any = None, rows: Any = None, suffix: str = ""
) -> None:
    """That no labels speak against pairing one task's samples by position."""
    if not (is_pandas(y) or is_pandas(sample_weight) or hasattr(rows, "equals")):
        return
    given = {"A": A, "y": y, "sample_weight": sample_weight}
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
            "responses, a sample"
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
