"""Missing values: where they are, and the means that stand for them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core.labels import is_pandas
from slep._core.levels import is_missing
from slep._core.matrices import canonical
from slep._core.sparse import is_sparse
from slep._core.types import Array, Indices, MatrixLike
from slep._ext.core.arguments import choice

CHOICES = ("error", "drop", "impute")
REMEDY = 'fill in those entries, or give on_missing="drop" or "impute"'


def read_choice(on_missing: object) -> str:
    return choice(on_missing, "on_missing", CHOICES)


def missing_in(values: Any) -> NDArray[np.bool_]:
    """Which entries of a response are missing."""
    if is_pandas(values):
        values = values.to_numpy(object if values.isna().any(axis=None) else None)
    array = np.asarray(values)
    if array.dtype.kind in "SU":  # NumPy turns ["a", nan] into ["a", "nan"]
        array = np.asarray(values, object)
    if array.dtype.kind == "O":
        return np.vectorize(is_missing, [bool])(array)
    return (array != array) | np.ma.getmask(values)


def suspects(A: MatrixLike) -> Indices:
    """The columns that may hold NaN or Inf."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.flatnonzero(~np.isfinite(A.sum(axis=0)))


class Gaps(NamedTuple):
    """The places of the NaN in a dense or CSC matrix. In the latter they are `stored` in data."""

    rows: Indices
    columns: Indices
    stored: Indices | None = None

    @classmethod
    def of(cls, A: MatrixLike) -> "Gaps | None":
        if is_sparse(A):
            matrix: Any = A
            stored = np.flatnonzero(np.isnan(matrix.data))
            columns = np.searchsorted(matrix.indptr, stored, "right") - 1
            return cls(matrix.indices[stored], columns, stored) if len(stored) else None
        if not isinstance(A, np.ndarray) or A.dtype.kind != "f":
            return None
        columns = suspects(A)
        rows, places = np.nonzero(np.isnan(A[:, columns]))
        return cls(rows, columns[places]) if len(rows) else None

    def write(self, A: Any, values: Array | float) -> None:
        if self.stored is None:
            A[self.rows, self.columns] = values
        else:
            A.data[self.stored] = values


def with_gaps_findable(A: MatrixLike) -> MatrixLike:
    """A matrix that is not a frame, in a form that `Gaps` takes."""
    if is_sparse(A):
        return canonical(A.tocsc()).astype(float, copy=False)
    if isinstance(A, np.ma.MaskedArray):
        return np.ma.filled(A.astype(float), np.nan)
    if isinstance(A, np.ndarray) and A.dtype.kind != "O":
        return np.asarray(A)
    if hasattr(A, "shape") and not isinstance(A, np.ndarray):
        return A
    entries = np.asarray(A, object)
    try:
        return np.where(missing_in(entries), np.nan, entries).astype(float)
    except (TypeError, ValueError):
        return A  # its reader says what is wrong


def imputed(A: MatrixLike, gaps: Gaps | None, weights: Array) -> tuple[MatrixLike, Array]:
    """A with each column's weighted mean in its gaps, and those means. It is 0 for an empty one.

    What the gaps held before is not read, so a matrix can be imputed anew for other weights.
    """
    weights = weights / weights.max()
    mass = np.full(A.shape[1], weights.sum())
    if gaps is None:
        return A, A.T @ weights / mass
    A = A.copy() if is_sparse(A) else np.array(A, float, order="F")
    gaps.write(A, 0.0)
    mass -= np.bincount(gaps.columns, weights[gaps.rows], A.shape[1])
    means = A.T @ weights / np.where(mass > 0, mass, np.inf)
    gaps.write(A, means[gaps.columns])
    return A, means
