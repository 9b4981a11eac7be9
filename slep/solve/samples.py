"""The samples as the solver takes them: one compiled matrix, and the tasks' entries in one run."""

from typing import Any, NamedTuple

import numpy as np

from slep._core.features import TaskFeatures
from slep._core.offsets import check_offset
from slep._core.samples import Task, check_alike, is_task_list, read_tasks
from slep._core.types import Array, Indices, LabelArray, MatrixLike, PerSample
from slep._ext import tuning
from slep._ext.certified.losses.loss import Loss as Kernel
from slep._ext.core.small import gathered
from slep._ext.designs.matrix import Matrix
from slep.losses import Loss
from slep.solve.storage import matrix_of, stacked

# Under a loss with a link, an offset beyond this cannot be a logarithm of anything measured.
GREATEST_OFFSET = 200


class Samples(NamedTuple):
    """Task l has the entries starts[l] to starts[l + 1] of `y` and `weights`.

    It predicts them from all rows of the matrix if that is `shared`, and else from those rows.
    `y` and `classes` are as the `loss` encodes the `responses`; if it joins their columns, both
    have one row per sample. `A` is what the matrix was made from, which may hold only the chosen
    rows. A loss of residuals has the offset in `y` instead.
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
    features: TaskFeatures
    responses: LabelArray
    offset: Array | None

    @property
    def blocks(self) -> list[MatrixLike]:
        return [self.A] if self.shared else self.A

    @property
    def sizes(self) -> Indices:
        return self.starts[1:] - self.starts[:-1]

    @property
    def frequencies(self) -> Array:
        """The samples that each entry stands for: its weight if all are whole, else about 1."""
        weights = self.weights
        if (weights == np.round(weights)).all():
            return weights
        return weights * (np.count_nonzero(weights) / weights.sum())

    def kernel(self, loss: Loss, y: Array, weights: Array, intercept: bool) -> Kernel:
        """With the offset. The arguments are these samples' own, perhaps in other units."""
        kernel = loss.kernel(y, weights, self.starts, intercept)
        if self.offset is not None:
            kernel.set_offset(self.offset)
        return kernel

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
    offset: PerSample | None = None,
    few_fits: bool = False,
) -> Samples:
    tasks, features = read_tasks(A, y, sample_weight, rows, loss, on_missing, offset)
    if shared := not is_task_list(A):
        A, responses, weights, counts, offsets = _chosen(tasks[0])
        matrix = matrix_of(A, "A", few_fits)
    else:
        A, *parts = map(list, zip(*map(_chosen, tasks), strict=True))
        matrix, starts = stacked(A), np.cumsum([0, *map(len, parts[0])], dtype=np.intp)
        responses, weights, counts, offsets = _joined(tasks, *parts)
    is_vector, k = shared and responses.ndim == 1, responses[:1].size
    if loss.joins_columns:
        targets, classes = loss.encode(responses, weights)
        targets = targets if counts is None else loss.repeated(targets, counts)
        k = loss.predictor_count(targets)
        is_vector = shared and k == 1
        if k > 1 and not shared:
            raise ValueError(
                f"A is a list of tasks, but the {loss.name} loss has the columns of coef for its "
                "classes; give one matrix"
            )
    if shared:
        starts = np.arange(0, matrix.m * k + 1, matrix.m, dtype=np.intp)
    weights = _by_predictor(weights, k)
    if not loss.joins_columns:
        targets, classes = loss.encode(responses.T.ravel(), weights)
    if rows is None:  # a resample may split every stratum by chance
        loss.check_blocks(targets, starts)
    if offsets is not None:
        offsets = _by_predictor(_checked_offset(offsets, k, loss), k)
        if loss.is_of_residuals:
            targets, offsets = targets - offsets, None
    return Samples(
        A,
        matrix,
        starts,
        shared,
        targets,
        weights,
        is_vector,
        loss,
        classes,
        features,
        responses,
        offsets,
    )


class _Chosen(NamedTuple):
    """`counts` is None, or says how often `rows` takes each sample. The weights include that."""

    A: MatrixLike
    y: LabelArray
    weights: Array
    counts: Indices | None
    offset: Array | None


def _chosen(task: Task) -> _Chosen:
    """A task, cut down to its rows or weighted to that effect."""
    A, y, weights, rows, suffix = task[:5]
    (m, n), counts, offset = A.shape, None, task.offset
    weights = np.ones(m) if weights is None else weights
    if rows is not None:
        if type(A) is np.ndarray and 0 < len(rows) * n <= (
            tuning.GATHERED_ENTRIES
            if len(rows) < tuning.GATHERED_ROW_SHARE * m
            else tuning.COPIED_ENTRIES
        ):
            A, y, weights = gathered(A, rows), y[rows], weights[rows]
            offset = None if offset is None else offset[rows]
        else:
            counts = np.bincount(rows, minlength=m)
            weights = (weights.T * counts).T
    if not (np.count_nonzero(weights) if weights.ndim == 1 else weights.any(axis=0).all()):
        raise ValueError(
            f"rows{suffix} and sample_weight{suffix} leave no sample; at least one needs a weight"
        )
    return _Chosen(A, y, weights, counts, offset)


def _joined(
    tasks: list[Task],
    ys: list[LabelArray],
    weights: list[Array],
    counts: list[Indices | None],
    offsets: list[Array | None],
) -> tuple[LabelArray, Array, Indices | None, Array | None]:
    """The tasks' samples in one run."""
    check_alike(tasks)

    def filled(parts: list[Any], value: int) -> Any:
        if all(part is None for part in parts):
            return None
        pairs = zip(parts, ys, strict=True)
        return np.concatenate([np.full(len(y), value) if own is None else own for own, y in pairs])

    return np.concatenate(ys), np.concatenate(weights), filled(counts, 1), filled(offsets, 0)


def _by_predictor(values: Array, k: int) -> Array:
    """One number or one row per sample, as k runs of one number per sample."""
    return np.tile(values, k) if values.ndim == 1 and k > 1 else values.T.ravel()


def _checked_offset(offset: Array, k: int, loss: Loss) -> Array:
    check_offset(offset, k, "offset")
    if loss.joins_columns and k > 1 and offset.ndim == 1:
        raise ValueError(
            f"offset has one number per sample, which changes nothing under the {loss.name} loss; "
            f"give one column for each of the {k} classes"
        )
    if not loss.is_of_residuals and (size := np.abs(offset).max()) > GREATEST_OFFSET:
        raise ValueError(
            f"offset holds a value of size {size:g}, but under this loss it is a logarithm, of "
            f"size at most {GREATEST_OFFSET}; for an exposure give np.log(exposure)"
        )
    return offset
