"""Read A, y and the choice of samples, for one response, several responses or several tasks."""

from typing import Any, NamedTuple

import numpy as np

from slep._core.features import TaskFeatures, matched
from slep._core.labels import check_order, is_numbering, is_pandas, label_array, row_labels
from slep._core.types import Array, Indices
from slep._ext.core.arguments import finite_array, indices, vector
from slep._ext.core.small import are_rows, extent, gathered
from slep._ext.designs.matrix import Matrix
from slep.solve.storage import GATHERED, SMALL, matrix_of, stacked


class Samples(NamedTuple):
    """Task l has the entries starts[l] to starts[l + 1] of `y` and `weights`.

    It predicts them from all rows of the matrix if that is `shared`, and else from those rows.
    `classes` is None, or the two labels that `y` holds as -1 and +1. `A` is what the matrix was
    made from, which may hold only the chosen rows.
    """

    A: Any
    matrix: Matrix
    starts: Indices
    shared: bool
    y: Array
    weights: Array
    is_vector: bool
    classes: Any
    features: TaskFeatures = ()

    @property
    def blocks(self) -> list[Any]:
        return [self.A] if self.shared else self.A

    @property
    def sizes(self) -> Indices:
        return self.starts[1:] - self.starts[:-1]

    def by_task(self, entries: Array) -> Array:
        """The sum of each task's entries."""
        return np.add.reduceat(entries, self.starts[:-1])


def is_task_list(A: Any) -> bool:
    return isinstance(A, list | tuple) and len(A) > 0 and np.ndim(A[0]) == 2


def read_samples(A: Any, y: Any, sample_weight: Any, rows: Any, labels: bool) -> Samples:
    features: TaskFeatures = ()
    if is_task_list(A):
        tasks, features = _read_tasks(A, y, sample_weight, rows, labels)
        A = [task[0] for task in tasks]
        matrix = stacked(A)
        responses, weights = (np.concatenate([task[i] for task in tasks]) for i in (1, 2))
        starts = np.cumsum([0, *(len(task[1]) for task in tasks)], dtype=np.intp)
        shared, is_vector, responses = False, False, responses.ravel()
    else:
        check_pairing(A, y, sample_weight, rows)
        if type(A) is not np.ndarray:
            (A,), features = matched([A], ["A"])
        A, responses, weights = _read_task(A, y, sample_weight, rows, labels, "")
        matrix, is_vector = matrix_of(A), responses.ndim == 1
        starts = np.arange(0, responses.size + 1, matrix.m, dtype=np.intp)
        shared, responses = True, responses.T.ravel()
        if weights.size < responses.size:
            weights = np.tile(weights, len(starts) - 1)
        weights = weights.T.ravel()
    classes = None
    if labels:
        classes = two_classes(responses[weights > 0])
        responses = np.where(responses == classes[1], 1.0, -1.0)
    return Samples(A, matrix, starts, shared, responses, weights, is_vector, classes, features)


def check_pairing(
    A: Any, y: Any, sample_weight: Any = None, rows: Any = None, suffix: str = ""
) -> None:
    """That no labels speak against pairing one task's samples by position."""
    if not (is_pandas(y) or is_pandas(sample_weight) or hasattr(rows, "equals")):
        return
    given = {"A": A, "y": y, "sample_weight": sample_weight}
    if np.asarray(rows).dtype == bool:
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


def check_samples(values: Any, m: int, name: str, of_task: bool) -> None:
    """That an array has one entry for each of m samples, or one row unless it is a task's."""
    if values.ndim not in (1, 2) or len(values) != m or values.size == 0:
        raise ValueError(
            f"{name} has shape {values.shape} but A has {m} rows; give one entry, or one row of "
            "responses, a sample"
        )
    if of_task and values.size != m:
        raise ValueError(f"{name} has shape {values.shape}; a task has one response")


def _read_tasks(
    A: Any, y: Any, sample_weight: Any, rows: Any, labels: bool
) -> tuple[list[Any], TaskFeatures]:
    options = (
        [None] * len(A) if values is None else task_list(values, len(A), name)
        for name, values in (("sample_weight", sample_weight), ("rows", rows))
    )
    blocks, features = matched(list(A), [f"A[{i}]" for i in range(len(A))])
    tasks = []
    for i, (a, b, weights, chosen) in enumerate(
        zip(blocks, task_list(y, len(A), "y"), *options, strict=True)
    ):
        check_pairing(A[i], b, weights, chosen, f"[{i}]")
        a, b, weights = _read_task(a, b, weights, chosen, labels, f"[{i}]")
        if a.shape[1] != np.shape(A[0])[1]:
            raise ValueError(
                f"A[{i}] has {a.shape[1]} columns but A[0] has {np.shape(A[0])[1]}; all tasks "
                "have the same features"
            )
        tasks.append((a, b.ravel(), weights))
    return tasks, features


def _read_task(
    A: Any, y: Any, sample_weight: Any, rows: Any, labels: bool, suffix: str
) -> tuple[Any, Any, Array]:
    """A matrix with its responses and weights, cut down to `rows` or weighted to that effect."""
    if not hasattr(A, "shape"):
        A = finite_array(A, "A" + suffix)
    if len(A.shape) != 2 or 0 in A.shape:
        raise ValueError(
            f"A{suffix} has shape {A.shape}; it must be samples x features, and not empty"
        )
    m, n = A.shape
    y = _read_labels(y, "y" + suffix) if labels else finite_array(y, "y" + suffix)
    check_samples(y, m, "y" + suffix, of_task=bool(suffix))
    weights = read_weights(sample_weight, y.shape, "sample_weight" + suffix)
    if rows is not None:
        chosen = read_rows(rows, m, "rows" + suffix)
        if type(A) is np.ndarray and 0 < len(chosen) * n <= (
            GATHERED if len(chosen) < 0.6 * m else SMALL
        ):
            A, y, weights = gathered(A, chosen), y[chosen], weights[chosen]
        else:
            weights = (weights.T * np.bincount(chosen, minlength=m)).T
    if not (np.count_nonzero(weights) if weights.ndim == 1 else weights.any(axis=0).all()):
        raise ValueError(
            f"rows{suffix} and sample_weight{suffix} leave no sample; at least one needs a weight"
        )
    return A, y, weights


def _read_labels(y: Any, name: str) -> Any:
    labels = label_array(y.toarray() if hasattr(y, "toarray") else y)
    if labels.dtype.kind in "fc" or np.ma.is_masked(y):
        finite_array(y, name)
    return labels


def read_weights(sample_weight: Any, shape: tuple[int, ...], name: str) -> Array:
    if sample_weight is None:
        return np.ones(shape[0])
    weights = finite_array(sample_weight, name)
    if weights.shape != shape or weights.size == len(weights):
        weights = vector(weights, name, shape[0], "sample")
    if (least := extent(weights)[0]) < 0:
        raise ValueError(f"{name} holds {least:g}; every weight must be at least 0")
    return weights


def read_rows(rows: Any, m: int, name: str) -> Indices:
    if not are_rows(rows, m):
        if label_array(rows).dtype == bool:
            return np.flatnonzero(vector(rows, name, m, "sample"))
        rows = indices(rows, name, 0, m - 1)
    if len(rows) == m > 2 and rows.max() <= 1:
        raise ValueError(
            f"{name} has a 0 or a 1 for each sample, so it could be a mask or repeat the first two "
            "rows; give a mask as booleans, and repeats as a sample_weight"
        )
    return rows


def distinct_classes(labels: Any) -> Any:
    try:
        classes = np.unique(labels)
    except TypeError:
        classes = np.array([np.nan])
    if (classes != classes).any():
        raise ValueError("y holds missing labels, or labels of several types")
    return classes


def two_classes(labels: Any) -> Any:
    """The distinct labels, of which the second counts as positive."""
    classes = distinct_classes(labels)
    if len(classes) != 2:
        advice = "; for more classes give one column a class, as in y[:, None] == np.unique(y)"
        raise ValueError(
            f"y holds the labels {np.array2string(classes, threshold=8)} but the logistic loss "
            f"needs two{advice if len(classes) > 2 else ''}"
        )
    return classes
