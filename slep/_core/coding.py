"""A table as a matrix: one column per column of numbers, one indicator per level, none for IDs."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slep._core.features import (
    Features,
    TaskFeatures,
    features_of,
    find,
    missing_error,
    names_in,
    taken,
)
from slep._core.labels import Labels, as_labels, is_pandas, quoted
from slep._core.levels import (
    ID_NAME,
    MISSING,
    Factor,
    factor_of,
    is_id,
    is_numeric,
    levels_of,
    places_among,
)
from slep._core.sparse import densified
from slep._core.types import Array, Indices, MatrixLike
from slep._core.warnings import warn_caller
from slep._ext.core.arguments import real_array

Levels = tuple[str, ...] | None
# From so many rows on, copying a column costs more than finding it in its frame.
TALL = 20_000


@dataclass(frozen=True, eq=False)
class Coding(Features):
    """How a table's columns became features. `names` has one entry per feature, as in "sex=f".

    Attributes:
        columns: The names of the table's columns.
        levels: Those of each column: None if it holds numbers, and () if it holds IDs.
        on_missing: That of the fit.
        fills: Under "impute", each feature's mean, which stands for a missing value.
        unseen: The indicators of levels that only samples without weight had.
    """

    columns: NDArray[Any]
    levels: tuple[Levels, ...]
    on_missing: str = "error"
    fills: Array | None = None
    unseen: tuple[int, ...] = ()

    @classmethod
    def of(cls, columns: NDArray[Any], levels: Sequence[Levels]) -> "Coding":
        if all(own is None for own in levels):
            return cls(columns, columns, tuple(levels))
        names = (
            column if level is None else f"{column}={level}"
            for column, own in zip(columns, levels, strict=True)
            for level in ([None] if own is None else own)
        )
        return cls(np.fromiter(names, object), columns, tuple(levels))

    @classmethod
    def unnamed(cls, n: int) -> "Coding":
        """The coding of a bare matrix. Columns that are numbered in text count as unnamed."""
        return cls.of(np.arange(n).astype(str), [None] * n)

    def called(self, features: Indices) -> NDArray[Any]:
        """The columns of these features, for a message."""
        columns = np.unique(self.column_of[features])
        return columns if names_in((self,)) is None else self.columns[columns]

    @cached_property
    def starts(self) -> Indices:
        """Column j has the features starts[j] to starts[j + 1]."""
        return np.cumsum([0, *(1 if own is None else len(own) for own in self.levels)], 0, np.intp)

    @cached_property
    def column_of(self) -> Indices:
        """The index of the column that each feature comes from."""
        return np.arange(len(self.columns)).repeat(np.diff(self.starts))

    @cached_property
    def is_categorical(self) -> NDArray[np.bool_]:
        return np.array(list(map(bool, self.levels)), bool)

    @property
    def left_out(self) -> Labels:
        """The columns of IDs."""
        return as_labels(self.columns[np.diff(self.starts) == 0])

    @cached_property
    def goes_by_column(self) -> bool:  # type: ignore[override]
        return any(own is not None for own in self.levels)

    def without(self, is_dropped: NDArray[np.bool_]) -> "Coding":
        """The same coding without the levels of these indicators."""
        levels = (
            own and tuple(np.array(own, object)[~is_dropped[start:stop]])
            for own, (start, stop) in zip(self.levels, pairwise(self.starts), strict=True)
        )
        return replace(Coding.of(self.columns, list(levels)), on_missing=self.on_missing)

    def take(self, A: MatrixLike, given: Features, used: Indices, name: str) -> MatrixLike:
        wanted = np.unique(self.column_of[used])
        found = find(as_labels(self.columns), given.labels, wanted, name)
        part = Coding.of(self.columns[wanted], [self.levels[j] for j in wanted])
        features = np.flatnonzero(np.isin(self.column_of, wanted))
        table = densified(taken(A, found))
        matrix = part.matrix(table, name, np.isin(features, self.unseen))
        if self.fills is not None:
            np.copyto(matrix, self.fills[features], where=np.isnan(matrix))
        if not (is_finite := np.isfinite(matrix).all(axis=0)).all():
            raise missing_error(part.columns[np.unique(part.column_of[~is_finite])], name)
        return matrix[:, np.searchsorted(features, used)]

    def take_unnamed(self, A: MatrixLike, used: Indices, name: str) -> MatrixLike | None:
        if not self.goes_by_column and self.fills is None:
            return None
        if A.shape[-1:] != self.columns.shape:
            raise ValueError(
                f"{name} has shape {A.shape}; it needs the {len(self.columns)} columns of the fit"
            )
        if len(A.shape) == 1:
            return self.take(A[None], Features(self.columns), used, name)[0]
        return self.take(A, Features(self.columns), used, name)

    def matrix(
        self,
        table: MatrixLike,
        name: str,
        is_unseen: NDArray[np.bool_] | None = None,
        factors: dict[int, Factor] | None = None,
    ) -> Array:
        """A new one, with NaN for what is missing, from a table with just these columns.

        `factors` has those of the columns that are not numbers, if they were read before.
        """
        matrix, starts = np.zeros((table.shape[0], len(self.names)), order="F"), self.starts
        is_plain = np.array([own is None for own in self.levels], bool)
        is_plain &= np.array(list(map(is_numeric, _dtypes(table))), bool)
        # A slice of several columns is quick to make, but may be copied on the way.
        edges = np.flatnonzero(np.diff(is_plain, prepend=False, append=False))
        runs = edges.reshape(-1, 2) if len(matrix) < TALL else np.argwhere(is_plain) + np.arange(2)
        for first, stop in runs.tolist():
            matrix[:, starts[first] : starts[stop]] = _floats(table, first, stop)
        for j in np.flatnonzero(~is_plain & (np.diff(starts) > 0)).tolist():
            own = slice(starts[j], starts[j + 1])
            factor = factors[j] if factors else _factor(table, j, self.columns[j], name)
            unseen = None if is_unseen is None else is_unseen[own]
            _write(matrix[:, own], factor, self.levels[j], unseen, _column(self.columns[j], name))
        return matrix


def _write(
    out: Array, factor: Factor, levels: Levels, is_unseen: NDArray[np.bool_] | None, name: str
) -> None:
    if levels is None:
        out[:, 0] = np.append(real_array(factor.values, name), np.nan)[factor.codes]
        return
    places = places_among(factor.values, levels)
    is_new = places == MISSING if is_unseen is None else (places == MISSING) | is_unseen[places]
    if is_new.any():
        seen = [level for i, level in enumerate(levels) if is_unseen is None or not is_unseen[i]]
        raise ValueError(
            f"{name} has the level {quoted([factor.values[i] for i in np.flatnonzero(is_new)])}, "
            f"which the fit has not seen; its levels are {quoted(seen, 10)}"
        )
    # In Fortran order; a missing value marks the first level until its row is overwritten.
    entries = (np.append(places, 0) * len(out)).take(factor.codes)
    entries += np.arange(len(out))
    out.T.reshape(-1)[entries] = 1
    if factor.codes.min(initial=0) == MISSING:
        out[factor.codes == MISSING] = np.nan


def _factor(table: MatrixLike, j: int, label: Hashable, name: str) -> Factor:
    try:
        return factor_of(_at(table, j))
    except (TypeError, NotImplementedError):  # such as lists, which have no hash
        raise ValueError(f"{_column(label, name)} must hold numbers or text") from None


def _column(label: Hashable, name: str) -> str:
    return f"the column {as_labels([label])[0]!r:.60} of {name}"


def _dtypes(table: MatrixLike) -> list[Any]:
    return [table.dtype] * table.shape[1] if isinstance(table, np.ndarray) else list(table.dtypes)


def _at(table: MatrixLike, columns: int | slice) -> Any:
    return (table.iloc if is_pandas(table) else table)[:, columns]


def _floats(table: MatrixLike, first: int, stop: int) -> Array:
    """Some columns of numbers, with NaN for what is missing."""
    part = _at(table, first if stop == first + 1 else slice(first, stop))
    if is_pandas(part):
        part = part.to_numpy(float)
    elif not isinstance(part, np.ndarray):
        part = part.cast(float).to_numpy()
    return part.reshape(len(part), stop - first)


def coding_in(features: TaskFeatures) -> Coding | None:
    return next((own for own in features if isinstance(own, Coding)), None)


def is_frame(A: MatrixLike) -> bool:
    """Whether A is a data frame of pandas or polars."""
    return hasattr(A, "shape") and hasattr(A, "columns") and hasattr(type(A), "dtypes")


def has_words(A: MatrixLike) -> bool:
    """Whether A is a frame with a column whose type is not that of numbers."""
    return is_frame(A) and not all(map(is_numeric, set(np.asarray(A.dtypes, object))))


def warn_of_numbered_samples(table: MatrixLike, name: str) -> None:
    """Samples are often numbered in the order of their classes, which a fit would then learn."""
    for j, label in enumerate(table.columns):
        if not (isinstance(label, str) and ID_NAME.fullmatch(label)):
            continue
        if is_numeric(_at(table, j).dtype):
            values = _floats(table, j, j + 1)
            distinct = np.unique(values[np.isfinite(values)])
            if is_id(len(distinct), len(values)) and not (distinct % 1).any():
                warn_caller(
                    f"{_column(label, name)} looks like the IDs of the samples, but it is fitted "
                    "because it holds numbers; leave it out, or rename it if it is a feature"
                )


def coded(tables: list[MatrixLike], names: list[str]) -> tuple[list[Array], Coding]:
    """The matrices of one frame per task, which share their columns and levels."""
    given = list(map(features_of, tables))
    first = next(filter(None, given))
    for i, (table, own, name) in enumerate(zip(tables, given, names, strict=True)):
        if own is None or not is_frame(table) or len(own.names) != len(first.names):
            raise ValueError(
                f"{name} is not a data frame of {len(first.names)} columns; all tasks have the "
                "same ones"
            )
        tables[i] = first.arrange(table, own, name)
    kinds = list(zip(*map(_dtypes, tables), strict=True))
    factors = {
        j: [_factor(table, j, first.names[j], names[0]) for table in tables]
        for j, own in enumerate(kinds)
        if not all(map(is_numeric, own))
    }
    levels: list[Levels] = [None] * len(kinds)
    for j, own_factors in factors.items():
        levels[j] = levels_of(own_factors, kinds[j], _column(first.names[j], names[0]))
    coding = Coding.of(first.names, levels)
    if coding.left_out and not len(coding.names):
        raise ValueError(f"{names[0]} has no feature: {quoted(coding.left_out)} holds IDs")
    return [
        coding.matrix(table, name, factors={j: own[i] for j, own in factors.items()})
        for i, (table, name) in enumerate(zip(tables, names, strict=True))
    ], coding
