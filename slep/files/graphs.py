"""A graph on the features, from an adjacency matrix or a list of edges."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse

from slep._core import cells
from slep._core.drafts import FilePath
from slep._core.sparse import is_sparse
from slep._core.types import Array, Indices, MatrixLike
from slep._core.warnings import warn_caller
from slep.files import formats
from slep.files.data import FeatureNames
from slep.files.messages import listed
from slep.files.table import Table
from slep.files.variables import Value, is_matrix

_ABSENT = -1
_FORMS = "a square adjacency matrix, or one row per edge with two features and optionally a weight"


def read_graph(path: FilePath, features: FeatureNames, **layout: Any) -> scipy.sparse.csr_array:
    """Read a graph on the features, for `slep.penalties.GraphFused(features=...)`.

    The file holds an adjacency matrix, or one row per edge with two features and optionally a
    weight. An edge names its features, or gives their numbers counted from 1. It counts once,
    however often it is listed. Edges at unknown names are left out, with a warning.

    Args:
        path: A table; or a .mat or NumPy file with one variable, or with one called graph.
        features: The names of all features, in order.
        layout: As in `read_table`.

    Returns:
        The symmetric adjacency matrix, as a SciPy CSR array.
    """
    if not formats.is_table(path):
        return graph_of(formats.read_sole_variable(path, "graph"), len(features), str(path))
    table, ends = formats.read_table(path, **layout), _Ends(features)
    columns = table.without_row_names()
    if len(columns) == len(table) and (len(table) > 3 or len(table) == len(features)):
        return _from_square(table, columns, ends)
    if "weight" in table and len(columns) > 2:  # any other columns are remarks
        weight = table.find("weight")
        columns = [*[j for j in columns if j != weight][:2], weight]
    elif len(columns) == 3 and table.is_text(columns[2]):
        columns = columns[:2]
    if len(columns) not in (2, 3):
        raise ValueError(
            f"{table.source} has {len(table):,} rows of {len(columns):,} cells; it must be {_FORMS}"
        )
    first = [table.header[j] if table.has_header else table.text(j)[0] for j in columns[:2]]
    if table.has_header == bool((ends.find(first) != _ABSENT).any()):  # only the features tell
        layout.setdefault("header", 0 if table.has_header else int(table.rows[0]))
        table = formats.read_table(path, **layout)
    return _from_edge_table(table, columns, ends)


def graph_of(value: Value, n: int, what: str) -> scipy.sparse.csr_array:
    """The adjacency matrix of a variable, in which edges count the n features from 1."""
    if not is_matrix(value) or value.dtype.kind not in "fiub" or value.ndim != 2:
        raise ValueError(f"{what} is not a graph; it must be {_FORMS}")
    rows, columns = value.shape
    if rows == columns and (rows > 3 or rows == n or is_sparse(value)):
        return _from_matrix(value, np.arange(rows), range(1, rows + 1), what)
    if is_sparse(value) or columns not in (2, 3):
        raise ValueError(f"{what} is {rows:,} x {columns:,}; it must be {_FORMS}")
    if len(odd := np.setdiff1d(value[:, :2], np.arange(1, n + 1))):
        raise ValueError(f"{what} holds {odd[0]:g}, but the features are counted from 1 to {n:,}")
    weights = value[:, 2] if columns == 3 else np.ones(rows)
    return _adjacency(value[:, :2].astype(np.intp) - 1, weights, range(1, n + 1), what)


class _Ends:
    def __init__(self, features: FeatureNames) -> None:
        self.names = list(map(str, features))
        spellings = (cells.folded, str)
        self._places = {spelt(name): j for spelt in spellings for j, name in enumerate(self.names)}

    def find(self, texts: Sequence[str]) -> Indices:
        """Find features by name; or by number, if all texts are numbers that are not names."""
        get, n = self._places.get, len(self.names)
        places = [get(text, get(cells.folded(text), _ABSENT)) for text in texts]
        numbers = [cells.number(text, ".") for text in texts] if set(places) == {_ABSENT} else []
        if numbers and not np.isnan(numbers).any() and not all(map(str.isdecimal, self.names)):
            places = [int(k) - 1 if 1 <= k <= n and k % 1 == 0 else _ABSENT for k in numbers]
        return np.array(places, np.intp)


def _from_square(table: Table, columns: list[int], ends: _Ends) -> scipy.sparse.csr_array:
    """A header of the features' names gives the order, and else it is theirs."""
    matrix, names = table.values(columns), [table.header[j] for j in columns]
    places = ends.find(names)
    if (places == _ABSENT).all() or all(map(cells.is_number, names)):
        return _from_matrix(matrix, np.arange(len(table)), range(1, len(table) + 1), table.source)
    if columns[0] > 0 and not np.array_equal(ends.find(table.text(0)), places):
        raise ValueError(f"{table.source} must name its rows as its columns, in the same order")
    _tell_of_absent([names[k] for k in np.flatnonzero(places == _ABSENT)], table.source)
    return _from_matrix(matrix, places, ends.names, table.source)


def _from_matrix(
    matrix: MatrixLike, places: Indices, names: Sequence[object], what: str
) -> scipy.sparse.csr_array:
    """Row i stands for the feature places[i]. An edge may be on either side of the diagonal."""
    entries = scipy.sparse.csr_array(matrix, dtype=float).tocoo()
    pairs = places[np.column_stack([entries.row, entries.col])]
    is_kept = (pairs != _ABSENT).all(axis=1) & (entries.data != 0)
    return _adjacency(pairs[is_kept], entries.data[is_kept], names, what)


def _from_edge_table(table: Table, columns: list[int], ends: _Ends) -> scipy.sparse.csr_array:
    (first, own), (second, other) = table.written(columns[:2])
    texts, codes = own + other, np.column_stack([first, second + len(own)])
    places = ends.find(texts)
    pairs, are_numbers = places[codes], all(map(cells.is_number, texts))
    is_kept = (pairs != _ABSENT).all(axis=1)
    is_fault = (places == _ABSENT) & (are_numbers or not is_kept.any())
    for i, k in np.argwhere((is_fault | (np.array(texts) == ""))[codes])[:1].tolist():
        fault = (
            f"holds {texts[codes[i, k]]!r:.60}, which is neither among the features "
            f"{listed(ends.names, 3)} nor a number from 1 to {len(ends.names):,}"
        )
        table.refuse(i, columns[k], fault if texts[codes[i, k]] else "is empty")
    _tell_of_absent([texts[k] for k in np.flatnonzero(places == _ABSENT)], table.source)
    weights = table.values(columns[2:])[:, 0] if columns[2:] else np.ones(len(table))
    return _adjacency(pairs[is_kept], weights[is_kept], ends.names, table.source)


def _tell_of_absent(names: list[str], source: str) -> None:
    if names:
        absent = listed(dict.fromkeys(names), 5)
        warn_caller(f"the data has no feature {absent}, so those edges of {source} are left out")


def _adjacency(
    pairs: Indices, weights: Array, names: Sequence[object], what: str
) -> scipy.sparse.csr_array:
    """Symmetric, and without loops."""
    if not np.isfinite(weights).all():
        raise ValueError(f"{what} has the weight {weights[~np.isfinite(weights)][0]}")
    n, is_edge = len(names), pairs[:, 0] != pairs[:, 1]
    (a, b), weights = np.sort(pairs[is_edge]).T, weights[is_edge].astype(float)
    _, firsts, edge_of = np.unique(a * n + b, return_index=True, return_inverse=True)
    for i in np.flatnonzero(~np.isclose(weights, weights[firsts][edge_of], 1e-6, 0))[:1]:
        raise ValueError(
            f"{what} gives the edge between {names[a[i]]} and {names[b[i]]} the weights "
            f"{weights[firsts[edge_of[i]]]:g} and {weights[i]:g}; keep one"
        )
    upper = scipy.sparse.csr_array((weights[firsts], (a[firsts], b[firsts])), (n, n))
    return upper + upper.T
