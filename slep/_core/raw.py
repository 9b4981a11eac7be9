"""Prepare raw samples for the reader: code their text, and drop or mark missing values."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core.coding import Coding, coded, coding_in, is_frame
from slep._core.features import LEAVE_OUT, TaskFeatures, missing_error
from slep._core.labels import as_labels, label_array, quoted
from slep._core.missing import REMEDY, Gaps, missing_in, suspects, with_gaps_findable
from slep._core.sparse import densified, is_sparse
from slep._core.types import Array, Indices, LabelArray, MatrixLike


class Complete(NamedTuple):
    """The `kept` ones of a task's samples, or None for all. Only their A may still have gaps.

    Attributes:
        is_observed: None, or which entries of several responses have a value of their own.
    """

    A: MatrixLike
    y: Any
    kept: Indices | None = None
    is_observed: NDArray[np.bool_] | None = None


def as_matrices(
    tables: list[MatrixLike], names: list[str]
) -> tuple[list[MatrixLike], Coding | None]:
    """The tables as matrices, with NaN where missing. Operators and genotypes get no coding."""
    if any(map(is_frame, tables)):
        return coded(tables, names)
    matrices = list(map(with_gaps_findable, tables))
    first = matrices[0]
    if not all(_holds_numbers(A) and A.shape[1] == first.shape[1] for A in matrices):
        return matrices, None
    return matrices, Coding.unnamed(first.shape[1])


def _holds_numbers(A: MatrixLike) -> bool:
    return (type(A) is np.ndarray or is_sparse(A)) and A.ndim == 2 and A.dtype.kind in "biuf"


def completed(
    A: MatrixLike,
    y: Any,
    coding: Coding | None,
    on_missing: str,
    suffix: str,
    is_joined: bool = False,
    offset: Any = None,
) -> Complete:
    """A sample with no response or offset is left out under "impute" too: those are never imputed.

    If the columns of y are joined, they are one response, which needs them all.
    """
    if on_missing == "error":  # the solver's own check of A finds any gap, and spares a pass
        return Complete(A, y)
    if coding is not None:  # Inf is no missing value
        _refuse_in(A, np.isinf, coding, "A" + suffix, LEAVE_OUT)
    is_absent = missing_in(y)
    if is_absent.ndim not in (1, 2) or is_absent.shape[:1] != np.shape(A)[:1] or not is_absent.size:
        return Complete(A, y)  # its reader says what is wrong
    is_kept: Any = ~is_absent if is_absent.ndim == 1 else np.any(~is_absent, axis=1)
    if is_joined and is_absent.ndim == 2:
        is_kept = ~is_absent.any(axis=1)
    if not is_kept.any():
        raise ValueError(f"y{suffix} holds no value; all its entries are missing")
    if offset is not None:
        is_kept &= ~np.isnan(offset).reshape(len(offset), -1).any(axis=1)
        if not is_kept.any():
            raise ValueError(f"offset{suffix} is missing for every sample that has a response")
    if on_missing == "drop" and coding is not None and (gaps := Gaps.of(A)) is not None:
        is_kept[gaps.rows] = False
        if not is_kept.any():
            worst = coding.columns[coding.column_of[np.bincount(gaps.columns).argmax()]]
            raise ValueError(
                f"every sample of A{suffix} has a missing value, most often in the column "
                f'{quoted(as_labels([worst]))}; leave that out, or give on_missing="impute"'
            )
    if is_kept.all() and not is_absent.any():
        return Complete(A, y)
    kept, is_observed = np.flatnonzero(is_kept), ~is_absent[is_kept]
    if len(kept) < len(is_kept):
        if not hasattr(A, "__getitem__"):
            raise ValueError(
                f"y{suffix} has missing entries, but samples cannot be dropped from a linear "
                "operator; fill them in"
            )
        A = A[kept]
    if type(y) is np.ndarray and is_observed.all() and y.dtype != object:
        return Complete(A, y[kept], kept)
    y = _stand_ins(np.asarray(y, object)[kept], is_observed, suffix)
    return Complete(A, y, kept, None if is_observed.all() else is_observed)


def has_no_gap(A: MatrixLike) -> NDArray[np.bool_]:
    """Which rows of a frame or a matrix "drop" would keep."""
    (matrix,), _ = as_matrices([A], ["X"])
    gaps, is_whole = Gaps.of(matrix), np.ones(matrix.shape[0], bool)
    if gaps is not None:
        is_whole[gaps.rows] = False
    return is_whole


def _refuse_in(
    A: MatrixLike,
    is_bad: Callable[[Array], NDArray[np.bool_]],
    coding: Coding,
    name: str,
    remedy: str,
) -> None:
    if faulty := [j for j in suspects(A) if is_bad(densified(A[:, [j]])).any()]:
        raise missing_error(coding.called(np.array(faulty)), name, remedy) from None


def _stand_ins(y: LabelArray, is_observed: NDArray[np.bool_], suffix: str) -> LabelArray:
    """An entry of weight 0 still needs a valid value, so it takes the first of its response."""
    if not (counts := np.atleast_1d(is_observed.sum(axis=0))).all():
        raise ValueError(
            f"column {counts.argmin()} of y{suffix} has no value for any sample in use"
        )
    firsts = np.take_along_axis(y, is_observed.argmax(axis=0, keepdims=True), axis=0)
    return label_array(np.where(is_observed, y, firsts).tolist(), "y" + suffix)


def empty_levels(coding: Coding, matrices: list[Array], weights: list[Array]) -> NDArray[np.bool_]:
    """Which features are indicators of a level that no sample of positive weight has."""
    is_empty = coding.is_categorical[coding.column_of]
    for j in np.flatnonzero(is_empty):
        is_empty[j] = not any(w[A[:, j] == 1].any() for A, w in zip(matrices, weights, strict=True))
    return is_empty


def without_empty_levels(tasks: list[Complete], coding: Coding) -> tuple[list[Complete], Coding]:
    """As if the dropped samples had never been in the table."""
    matrices = [task.A for task in tasks]
    is_empty = empty_levels(coding, matrices, [np.ones(A.shape[0]) for A in matrices])
    # A column whose every value is missing keeps its indicators, or it would pass for IDs.
    is_empty &= (np.bincount(coding.column_of, ~is_empty) > 0)[coding.column_of]
    if not is_empty.any():
        return tasks, coding
    return [task._replace(A=task.A[:, ~is_empty]) for task in tasks], coding.without(is_empty)


def refuse_gaps(blocks: list[MatrixLike], features: TaskFeatures) -> None:
    """Name the columns of each task's matrix that hold NaN or Inf, if any do."""
    for i, A in enumerate(map(with_gaps_findable, blocks)):
        if _holds_numbers(A):
            coding = coding_in(features) or Coding.unnamed(A.shape[1])
            name = "A" if len(blocks) == 1 else f"A[{i}]"
            _refuse_in(A, lambda column: ~np.isfinite(column), coding, name, REMEDY)


def refuse_missing_response(y: Any, name: str) -> None:
    """Name the columns of a response that could not be read, if it has missing entries."""
    try:
        is_absent = missing_in(y)
    except (TypeError, ValueError):
        return
    if not is_absent.any():
        return
    where = ""
    if is_absent.ndim == 2:
        labels = np.fromiter(getattr(y, "columns", range(is_absent.shape[1])), object)
        where = f" in the column {quoted(as_labels(labels[is_absent.any(axis=0)]))}"
    elif label := getattr(y, "name", None):
        where = f" in the column {label!r:.60}"
    raise ValueError(
        f"{name} holds NaN or missing labels{where}; fill in those entries, or give "
        'on_missing="drop"'
    ) from None
