"""Pair the rows of two tables by the columns that name their samples."""

import re
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from slep._core import cells
from slep._core.levels import ROW_NAMES
from slep._core.types import ArrayLike, LabelArray
from slep.files.messages import listed, refusal
from slep.files.table import TRANSPOSE, Table


class SampleIds(np.ndarray[Any, Any]):
    """A table's best column of IDs. It carries them all, since another table may have any one.

    An array that is made from it, such as a slice, has only its own values.
    """

    columns: tuple[tuple[str, LabelArray], ...] = ()  # the name and the values of each
    header: Sequence[str] = ()  # of the table, to tell if it is transposed


def ids_in(table: Table, identifiers: list[int]) -> SampleIds | None:
    if not identifiers:
        return None
    names = {j: _name(table, j) for j in identifiers}
    values = {j: table.column(j).to_numpy(copy=True) for j in identifiers}
    ids = values[best_identifier(table, identifiers)].view(SampleIds)
    ids.columns = tuple((names[j], values[j]) for j in identifiers)
    ids.header = table.header
    return ids


def best_identifier(table: Table, identifiers: list[int]) -> int:
    if len(identifiers) == 1:
        return identifiers[0]
    return max(identifiers, key=lambda j: (table.column(j).is_unique, bool(_name(table, j))))


def _name(table: Table, j: int) -> str:
    """Empty for row names. Without a header, words that all differ count as those too."""
    return "" if re.fullmatch(ROW_NAMES, table.header[j]) else table.header[j]


class _Column(NamedTuple):
    name: str  # empty for row names
    keys: list[str]
    distinct: set[str]

    @property
    def counts_rows(self) -> bool:
        """R and pandas number the rows afresh at many steps, so such names prove nothing."""
        first = int(self.keys[:1] == ["1"])
        return not self.name and all(key == str(i) for i, key in enumerate(self.keys, first))

    @property
    def is_unique(self) -> bool:
        return len(self.distinct) == len(self.keys)


def _columns(ids: ArrayLike) -> list[_Column]:
    columns = []
    carried = ids.columns if isinstance(ids, SampleIds) else ()
    for name, values in carried or [("id", ids)]:
        keys = list(map(cells.text_of, np.asarray(values).tolist()))
        columns.append(_Column(cells.folded(name), keys, set(keys)))
    return columns


def matching_rows(sample_ids: ArrayLike, own_ids: SampleIds, source: str) -> list[int]:
    """For each of sample_ids, its row in the table `source`, whose IDs are own_ids."""
    pairs = list(product(_columns(sample_ids), _columns(own_ids)))
    header = set(getattr(sample_ids, "header", ()))
    if all(
        len(own.distinct & header) > max(len(own.distinct & wanted.distinct), len(header) / 2)
        for wanted, own in pairs
    ):
        fault = f"the table of features looks transposed: its header names the samples of {source}"
        raise refusal(fault, TRANSPOSE)
    usable = [(wanted, own) for wanted, own in pairs if own.is_unique or own.keys == wanted.keys]
    if not usable:
        raise ValueError(f"{source} repeats an ID; it needs one row per sample")
    rows = _rows(*max(usable, key=lambda pair: _trust(*pair)), source)
    for wanted, own in pairs:
        if own.name and own.name == wanted.name and [own.keys[i] for i in rows] != wanted.keys:
            raise ValueError(
                f"{source} and the features disagree in the column {own.name}; give both files "
                "one column of IDs that all differ"
            )
    return rows


def _trust(wanted: _Column, own: _Column) -> tuple[int, ...]:
    """IDs count for more than row names, and numbers in columns of two kinds agree by chance."""
    shared = wanted.distinct & own.distinct
    are_named = bool(wanted.name and own.name)
    return (
        bool(shared) and (are_named or not all(map(str.isdecimal, shared))) and own.is_unique,
        are_named and wanted.name == own.name and own.is_unique,
        not (wanted.name or own.name),
        own.is_unique,
        -wanted.counts_rows - own.counts_rows,
        len(shared),
    )


def _rows(wanted: _Column, own: _Column, source: str) -> list[int]:
    m, remedy = len(wanted.keys), "give both files a column of IDs"
    if wanted.keys == own.keys:
        return list(range(m))
    if m == len(own.keys) and (wanted.counts_rows or own.counts_rows):
        # Dropping rows leaves their numbers rising. Any other order shows that they were moved.
        numbers = [[cells.number(key, ".") for key in column.keys] for column in (wanted, own)]
        if (np.diff(numbers) <= 0).any():
            raise ValueError(
                f"of {source} and the file of features, one has only row numbers, and the other "
                "has numbers out of order, so it is not clear which rows belong together; "
                f"{remedy}, or to pair them by order, save the response alone"
            )
        return list(range(m))
    if wanted.counts_rows or (own.counts_rows and wanted.name):
        raise ValueError(
            f"{source} has {len(own.keys):,} rows but the features have {m:,}, and the row names "
            f"of one file are only row numbers; {remedy}"
        )
    if absent := [key for key in wanted.keys if key not in own.distinct]:
        raise ValueError(f"{source} has no row for the samples {listed(absent, 3)}")
    rows = {key: i for i, key in enumerate(own.keys)}
    return [rows[key] for key in wanted.keys]
