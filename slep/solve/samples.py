"""The samples as the solver takes them: one compiled matrix, and the tasks' entries in one run."""

from typing import NamedTuple

import numpy as np

from slep._core.features import TaskFeatures
from slep._core.samples import Task, is_task_list, read_tasks
from slep._core.types import Array, Indices, LabelArray, MatrixLike, PerSample
from slep._ext import tuning
from slep._ext.core.small import gathered
from slep._ext.designs.matrix import Matrix
from slep.losses import Loss
from slep.solve.storage import matrix_of, stacked


class Samples(NamedTuple):
    """Task l has the entries starts[l] to starts[l + 1] of `y` and `weights`.

    It predicts them from all rows of the matrix if that is `shared`, and else from those rows.
    `y` and `classes` are as the `loss` encodes the response. `A` is what the matrix was made
    from, which may hold only the chosen rows.
    """

    A: MatrixLike
    matrix: Matrix
    starts: Indices
    shared: bool
    y: Array
    weights: Array
    is_vector: bool
    loss: Loss
    classes: LabelArray | None
    features: TaskFeatures = ()

    @property
    def blocks(self) -> list[MatrixLike]:
        return [self.A] if self.shared else self.A

    @property
    def sizes(self) -> Indices:
        return self.starts[1:] - self.starts[:-1]

    def by_task(self, entries: Array) -> Array:
        """The sum of each task's entries."""
        return np.add.reduceat(entries, self.starts[:-1])


def laid_out(
    A: MatrixLike,
    y: PerSample,
    sample_weight: PerSample | None,
    rows: PerSample | None,
    loss: Loss,
    on_missing: str | None = None,
) -> Samples:
    tasks, features = read_tasks(A, y, sample_weight, rows, loss.read, on_missing)
    if shared := not is_task_list(A):
        A, responses, weights = _chosen(tasks[0])
        matrix, is_vector = matrix_of(A), responses.ndim == 1
        starts = np.arange(0, responses.size + 1, matrix.m, dtype=np.intp)
        if weights.size < responses.size:
            weights = np.tile(weights, len(starts) - 1)
        responses, weights = responses.T.ravel(), weights.T.ravel()
    else:
        A, ys, ws = map(list, zip(*map(_chosen, tasks), strict=True))
        matrix, is_vector = stacked(A), False
        starts = np.cumsum([0, *map(len, ys)], dtype=np.intp)
        responses, weights = np.concatenate(ys), np.concatenate(ws)
    targets, classes = loss.encode(responses, weights)
    return Samples(A, matrix, starts, shared, targets, weights, is_vector, loss, classes, features)


def _chosen(task: Task) -> tuple[MatrixLike, LabelArray, Array]:
    """A matrix with its responses and weights, cut down to its rows or weighted to that effect."""
    A, y, weights, rows, suffix = task[:5]
    m, n = A.shape
    weights = np.ones(m) if weights is None else weights
    if rows is not None:
        if type(A) is np.ndarray and 0 < len(rows) * n <= (
            tuning.GATHERED_ENTRIES
            if len(rows) < tuning.GATHERED_ROW_SHARE * m
            else tuning.COPIED_ENTRIES
        ):
            A, y, weights = gathered(A, rows), y[rows], weights[rows]
        else:
            weights = (weights.T * np.bincount(rows, minlength=m)).T
    if not (np.count_nonzero(weights) if weights.ndim == 1 else weights.any(axis=0).all()):
        raise ValueError(
            f"rows{suffix} and sample_weight{suffix} leave no sample; at least one needs a weight"
        )
    return A, y, weights
