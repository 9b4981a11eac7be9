"""What a fit keeps of its features, and how it finds them again in other data."""

from collections import Counter
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.labels import (
    ABSENT,
    REPEATED,
    Labels,
    as_labels,
    goes_by_position,
    is_numbering,
    is_pandas,
    places,
    quoted,
)
from slep._core.levels import declares_levels
from slep._core.matrices import canonical, is_compilable
from slep._core.missing import REMEDY
from slep._core.types import Array, Indices, MatrixLike
from slep._ext.core.arguments import finite_array, real_array

LEAVE_OUT = "fill in those entries, or leave their samples out"


@dataclass(frozen=True, eq=False)
class Features:
    """The names of a matrix's columns. A matrix that knows more has a method `features`."""

    names: NDArray[Any]

    # Whether some columns of the data are not one feature each.
    goes_by_column = False

    @property
    def labels(self) -> Labels:
        return as_labels(self.names)

    def take(self, A: MatrixLike, given: "Features", used: Indices, name: str) -> MatrixLike:
        """The `used` ones of these features from A, whose own are `given`, to be scored."""
        return _checked(
            taken(A, find(self.labels, given.labels, used, name)), self.names[used], name
        )

    def take_unnamed(self, A: MatrixLike, used: Indices, name: str) -> MatrixLike | None:
        """As `take`, from a matrix without names; None if its columns serve as they are."""
        return None

    def arrange(self, A: MatrixLike, given: "Features", name: str) -> MatrixLike:
        """All these features from A, still with their names, to be fitted as another task."""
        return taken(A, find(self.labels, given.labels, np.arange(len(self.names)), name))


# One entry per task, with None for a task without names. It is empty if no task has names.
TaskFeatures = tuple[Features | None, ...]


def features_of(A: MatrixLike) -> Features | None:
    if type(A) is np.ndarray:
        return None
    if _is_table(A):
        return Features(np.fromiter(A.columns, object))
    return A.features() if hasattr(type(A), "features") else None


def names_in(features: TaskFeatures) -> NDArray[Any] | None:
    """The names that the tasks share, or None."""
    first = next(filter(None, features), None)
    if first is None or (first.names.dtype.kind == "U" and is_numbering(first.names)):
        return None
    return first.names


def matched(
    tasks: list[MatrixLike], names: list[str], takes_raw: bool = False
) -> tuple[list[MatrixLike], TaskFeatures]:
    """The tasks with their columns in the order of the first that names them, tables as arrays.

    A caller that `takes_raw` tables has on_missing to offer, and has found no categorical here.
    """
    remedy = REMEDY if takes_raw else LEAVE_OUT
    features = list(map(features_of, tasks))
    if not any(features):
        return tasks, ()
    first, blocks = next(filter(None, features)), []
    for i, (A, given, name) in enumerate(zip(tasks, features, names, strict=True)):
        if given is not None and given is not first:
            if len(given.names) != len(first.names):
                raise ValueError(
                    f"{name} has {len(given.names)} columns but {names[features.index(first)]} "
                    f"has {len(first.names)}; all tasks have the same features"
                )
            A = first.arrange(A, given, name)
            features[i] = first if _is_table(A) else features_of(A)
        if not takes_raw and hasattr(A, "dtypes"):
            _refuse_categoricals(A, name)
        blocks.append(_numbers(A, first.names, name, remedy) if _is_table(A) else A)
    return blocks, tuple(features)


def _refuse_categoricals(table: MatrixLike, name: str) -> None:
    """Levels that are numbers would pass for a quantity."""
    if any(map(declares_levels, set(table.dtypes))):
        names = list(compress(table.columns, map(declares_levels, table.dtypes)))
        raise ValueError(
            f"the column {quoted(names)} of {name} is categorical, which this function does not "
            "take; leave it out, or code it in numbers"
        )


def find(wanted: Labels, given: Labels, used: Indices, name: str) -> Indices:
    """Where the `used` ones of the wanted columns are among those that `name` has."""
    if goes_by_position(wanted, given):
        return used
    if is_numbering(wanted) and is_numbering(given):
        raise ValueError(
            f"{name} has {len(given)} columns without names; it needs {len(wanted)}, one per "
            "coefficient"
        )
    needed, counts = [wanted[j] for j in used], Counter(wanted)
    found = places(needed, given)
    if absent := [needed[i] for i in np.flatnonzero(found == ABSENT)]:
        raise ValueError(
            f"{name} has no column {quoted(absent)}, which the model uses; columns are matched "
            "by name, and only those of a plain array by position"
        )
    pairs = zip(needed, found, strict=True)
    if repeated := [label for label, place in pairs if place == REPEATED or counts[label] > 1]:
        raise ValueError(
            f"several columns are called {quoted(list(dict.fromkeys(repeated)))}, so those of "
            f"{name} cannot be matched by name; rename them, or give all columns in the same order"
        )
    return found


def read_columns(
    A: MatrixLike, features: Features | None, n: int, used: Indices, name: str
) -> MatrixLike:
    """The `used` ones of a fit's n features, finite. The other columns of A are not read."""
    if is_pandas(A) and A.ndim == 1:  # one sample
        return read_columns(A.to_frame().T, features, n, used, name)[0]
    given = features_of(A)
    if features is not None and given is not None:
        return features.take(A, given, used, name)
    if given is None and not scipy.sparse.issparse(A) and not np.ma.is_masked(A):
        A = np.asarray(A) if hasattr(A, "shape") else np.asarray(A, object)
    if features is not None and (own := features.take_unnamed(A, used, name)) is not None:
        return own
    check_width(A, n, name)
    known = features or given
    return _checked(taken(A, used), used if known is None else known.names[used], name)


def check_width(A: MatrixLike, n: int, name: str) -> None:
    if A.shape[-1:] != (n,):
        raise ValueError(f"{name} has shape {A.shape}; it needs {n} columns, one per coefficient")


def _is_table(A: MatrixLike) -> bool:
    return hasattr(A, "columns") and len(getattr(A, "shape", ())) == 2


def taken(A: MatrixLike, columns: Indices) -> MatrixLike:
    if len(columns) == 0:
        return np.empty((*A.shape[:-1], 0))
    if scipy.sparse.issparse(A):
        A = canonical(A)
    if np.array_equal(columns, np.arange(A.shape[-1])):
        return A
    if is_pandas(A):
        return A.iloc[:, columns]
    return A[:, columns] if len(A.shape) == 2 else A[..., columns]


def _checked(A: MatrixLike, names: NDArray[Any], name: str) -> MatrixLike:
    if is_compilable(A) or (type(A) is np.ndarray and A.dtype.kind in "biu"):
        return A
    if not scipy.sparse.issparse(A):
        return _numbers(A, names, name)
    sparse: Any = A
    if not np.isfinite(real_array(sparse.data, name)).all():
        entries = sparse.tocoo()
        raise missing_error(names[np.unique(entries.col[~np.isfinite(entries.data)])], name)
    return sparse.astype(np.float64, copy=False)


def _numbers(A: MatrixLike, names: NDArray[Any], name: str, remedy: str = LEAVE_OUT) -> Array:
    """A dense matrix as finite doubles, or an error that names the columns at fault."""
    try:
        values = real_array(A, name)
    except ValueError:
        entries = np.asarray(A)
        gaps = np.asarray(A.isna()) if is_pandas(A) else np.ma.getmaskarray(A)
        if gaps.any():
            raise missing_error(
                names[gaps.reshape(-1, len(names)).any(axis=0)], name, remedy
            ) from None
        for j, label in enumerate(as_labels(names)):
            finite_array(entries[..., j], f"the column {label!r} of {name}")
        raise
    if not (finite := np.isfinite(values)).all():
        raise missing_error(names[~finite.reshape(-1, len(names)).all(axis=0)], name, remedy)
    return values


def missing_error(names: NDArray[Any], name: str, remedy: str = LEAVE_OUT) -> ValueError:
    return ValueError(
        f"{name} holds NaN or Inf in the column {quoted(as_labels(names))}, which the model uses; "
        + remedy
    )
