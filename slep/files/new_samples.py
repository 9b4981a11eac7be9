"""Read the columns that a fitted model needs from a file of new samples."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core import cells
from slep._core.drafts import FilePath
from slep._core.levels import ID_NAME
from slep._core.limits import check_fits
from slep._core.sparse import densified, is_sparse
from slep._core.types import Indices, LabelArray
from slep.files import formats, from_tables, from_variables
from slep.files.columns import framed, warn_of_blank_rows
from slep.files.data import Column
from slep.files.messages import listed
from slep.files.sample_ids import best_identifier
from slep.files.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

_ROWS_THAT_SHOW_IDS = 10


@dataclass(eq=False)
class NewSamples:
    """The columns that `load_columns` read.

    Attributes:
        A: A DataFrame of the columns that were asked for, under those names and in that order.
        rows: The row of each sample in the file, counted from 1.
        y: The response, which may have missing values. None if the file lacks any of its columns.
        sample_ids: The IDs of the samples as they are written, or None.
        id_name: The name of their column, or None.
    """

    A: DataFrame
    rows: Indices
    y: LabelArray | None = None
    sample_ids: LabelArray | None = None
    id_name: str | None = None


def load_columns(
    source: FilePath | Table,
    names: Sequence[Column],
    categorical: Collection[Column] | Mapping[Column, Sequence[str]] = (),
    response: Sequence[str] = (),
    *,
    labels: bool = False,
    features: str | None = None,
    n_features: int | None = None,
    **layout: Any,
) -> NewSamples:
    """Read the columns that a fitted model needs from a file of new samples.

    They may be in any order and letter case. Other columns are not checked. A missing cell is read
    as NaN.

    Args:
        source: The name of a file, or a `Table`.
        names: The columns to read. If the file has no names, give their numbers, counted from 1.
        categorical: The columns to read as text, exactly as written (default none). Give a dict
            from each to its levels, so that a level such as NA or a dash is not taken for a missing
            value.
        response: The names of the response's columns or variables (default none).
        labels: Whether the response may be text (default False).
        features: The variable that holds the matrix (default A or X).
        n_features: The number of features that the model was fitted to. If it is given, a matrix
            without names must have that many, besides the response's columns.
        layout: As in `read_table`.

    Returns:
        A `NewSamples`.

    Raises:
        ValueError: If a column is absent, or a cell that must be a number is not one.
    """
    known = categorical if isinstance(categorical, Mapping) else dict.fromkeys(categorical, ())
    levels = {k: known[name] for k, name in enumerate(names) if name in known}
    chosen: list[Column] = [features] if features else []
    if isinstance(source, Table):
        table = source
    elif (found := formats.table_in(source, chosen, layout)[0]) is not None:
        table = found
    else:
        transpose = bool(layout.get("transpose"))
        return _from_matrix(source, names, levels, response, chosen, n_features, transpose)
    if absent_names := [str(name) for name in names if str(name) not in table]:
        table.check_not_a_row(absent_names)
    numbered = [] if table.has_header else table.column_numbers.tolist()
    places = _places(table.names, numbered, names, table.source)
    targets = _targets(table, response)
    identifiers = [j for j in _identifiers(table) if j not in {*places, *targets}]
    numbers = table.values([j for k, j in enumerate(places) if k not in levels], missing=True)
    table.check_last_row(numbers, identifiers)
    if not table.is_transposed:
        warn_of_blank_rows(table)
    texts = {}
    for k, (codes, written) in zip(levels, table.written([places[k] for k in levels]), strict=True):
        absent = table.absent(places[k], written)
        if levels[k]:
            absent = [cells.is_missing(text) and text not in levels[k] for text in written]
        texts[k] = np.where(absent, np.nan, np.array(written, object))[codes]
    samples = NewSamples(framed(numbers, texts, names), table.rows)
    if targets:
        y = from_tables.response_of(table, targets, labels, missing=True)
        samples.y = None if all(entry is None or entry != entry for entry in y.flat) else y
    if identifiers:
        best = best_identifier(table, identifiers)
        samples.sample_ids = np.array(table.text(best, missing=True))
        samples.id_name = table.header[best] or "id"
    return samples


def _identifiers(table: Table) -> list[int]:
    """Prefer columns named like IDs. In a few rows, any column of text may be all different."""
    found = table.identifiers()
    called = [j for j in found if ID_NAME.fullmatch(table.header[j])]
    return called or [j for j in found if j == 0 or len(table) >= _ROWS_THAT_SHOW_IDS]


def _targets(table: Table, response: Sequence[str]) -> list[int]:
    return list(map(table.find, response)) if all(name in table for name in response) else []


def _places(
    present: Sequence[object], numbers: Sequence[int], names: Sequence[Column], source: str
) -> list[int]:
    """Each name's place: as it is written, or else in another case, or else among `numbers`."""
    alike = defaultdict(list)
    for j, name in enumerate(map(str, present)):
        alike[cells.folded(name)].append(j)
    by_number = {str(number): [j] for j, number in enumerate(numbers)}
    places, absent, wanted = [], [], set(map(str, names))
    for name in map(str, names):
        found = alike.get(cells.folded(name), by_number.get(name, []))
        # A column that has another of the names, letter for letter, belongs to that one.
        exact = [j for j in found if str(present[j]) == name]
        found = exact or [j for j in found if str(present[j]) not in wanted]
        if len(found) > 1:
            raise ValueError(f"{source} has {len(found)} columns named {name!r}; keep only one")
        places += found
        if not found:
            absent.append(name)
    if absent:
        raise ValueError(
            f"{source} has no column {listed(absent)}, which the model needs; it has "
            f"{listed(present)}"
        )
    return places


def _response_columns(response: Sequence[str]) -> list[int]:
    """A response that was taken from a matrix has names such as "column 1"."""
    return [int(found[1]) for name in response if (found := re.fullmatch(r"column (\d+)", name))]


def _from_matrix(
    path: FilePath,
    names: Sequence[Column],
    levels: Mapping[int, Sequence[str]],
    response: Sequence[str],
    chosen: list[Column],
    n_features: int | None,
    transpose: bool,
) -> NewSamples:
    is_libsvm = formats.format_of(path) == "libsvm"
    wanted: list[Column] = list(response) if from_variables.has_all(path, response) else []
    data = from_variables.data_in(path, wanted, chosen, [], True, transpose, checked=False)
    if numbers := _response_columns(response):
        n = len(data.feature_names)
        if n != n_features:
            from_variables.split_off(data, numbers, str(path), missing=True)
        elif isinstance(data.feature_names, range):  # the file lacks the response
            data.feature_names = [j for j in range(1, n + len(numbers) + 1) if j not in numbers]
    if isinstance(data.A, list) or data.A.ndim != 2:
        raise ValueError(f"{path} holds tasks or a stack of matrices; it needs one row per sample")
    m, n = data.A.shape
    check_fits(8 * m * len(names), f"{path}, as a table of {len(names):,} columns,")
    A, have = data.A, list(data.feature_names)
    if is_libsvm:  # it leaves out the features that are 0 in every row
        have += {int(name) for name in map(str, names) if name.isdecimal()} - set(have)
        A.resize(m, len(have))
    elif not any(isinstance(name, str) for name in have) and n_features not in (None, n):
        raise ValueError(
            f"{path} has {n:,} features without names, but the model was fitted to {n_features:,}"
        )
    places = _places(have, [], names, str(path))
    values = densified((A.tocsc() if is_sparse(A) else A)[:, places]).astype(float)
    if np.isinf(values).any():
        i, k = np.argwhere(np.isinf(values))[0]
        raise ValueError(f"{path} holds {values[i, k]} in row {i + 1}, column {names[k]}")
    texts = {k: np.asarray(from_variables.coded(values[:, k]), object) for k in levels}
    others = np.delete(values, list(levels), axis=1)
    y = None if data.y is None else np.asarray(data.y)
    return NewSamples(framed(others, texts, names), np.arange(1, m + 1), y)
