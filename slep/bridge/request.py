"""Read the arguments that ``private/pack_values.m`` wrote.

A list of values is a layout, then the parts of each value in turn. The layout is a row: the
number of values, then their kinds, their rows, their columns and their pages.

An array may come as a float, an array.array, a memoryview or an ndarray, flat or in its shape,
according to MATLAB's release. It is read in place, and neither changed nor kept.
"""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

import slep
from slep._core.types import Array, ArrayLike

if TYPE_CHECKING:
    from scipy.sparse import csc_array

DOUBLE, SINGLE, EMPTY, COMPLEX, TEXT, SPARSE, CELL, STRUCT, PARTIAL_DCT = range(9)
# Those of ``private/pack_typed.m``: an array in its own type, a logical one, and a cell of char.
STORED, LOGICAL, WORDS = range(9, 12)
END_OF_WORD = "\x1f"


def unpack(parts: Iterator[ArrayLike]) -> tuple[list[Any], list[bool]]:
    """The next list of values, and which of them were in single precision."""
    layout = np.asarray(next(parts), np.intp).ravel()[1:].reshape(4, -1).T.tolist()
    values = [
        _value(parts, kind, (rows, columns) if pages == 1 else (rows, columns, pages))
        for kind, rows, columns, pages in layout
    ]
    return values, [kind == SINGLE for kind, *_ in layout]


def _value(parts: Iterator[ArrayLike], kind: int, shape: tuple[int, ...]) -> Any:
    if kind in (DOUBLE, SINGLE):
        return np.asarray(next(parts), float).reshape(shape, order="F")
    if kind == EMPTY:
        return np.empty(shape if 0 in shape else (0, 0))  # the empty string "" has size 1 x 1
    if kind == COMPLEX:
        return np.full((1, 1), 1j)  # refused where it is read, and only there
    if kind == TEXT:
        return next(parts)
    if kind in (STORED, LOGICAL, WORDS):
        return _typed(next(parts), kind, shape)
    entries, _ = unpack(parts)
    if kind == SPARSE:
        return _listed(*(entry.ravel() for entry in entries), shape=shape)
    if kind == STRUCT:
        return {next(parts): entry for entry in entries}
    if kind == PARTIAL_DCT:
        *definition, transposed = entries
        operator = slep.partialDCT(*definition)
        return operator.T if transposed else operator
    return entries


def _typed(part: Any, kind: int, shape: tuple[int, ...]) -> Any:
    if hasattr(part, "nnz"):
        return part
    if kind != WORDS:
        return np.asarray(part, bool if kind == LOGICAL else None).reshape(shape, order="F")
    words = np.array(part.split(END_OF_WORD)[:-1], object)
    if len(words) == math.prod(shape):
        return words.reshape(shape, order="F")
    raise ValueError("a label or name holds char(31), which is a control character; take it out")


def _listed(i: Array, j: Array, entries: Array, *, shape: tuple[int, ...]) -> "csc_array":
    """The matrix that MATLAB's find listed, column by column and counting from 1."""
    last = np.flatnonzero(np.append(j[1:] != j[:-1], True)[: j.size])  # of each column's entries
    starts = np.zeros(shape[1] + 1, np.intp)
    starts[j[last].astype(np.intp)] = last + 1
    matrix = sparse_matrix(entries, i, np.maximum.accumulate(starts), shape)
    matrix.indices -= 1
    return matrix


def sparse_matrix(
    entries: ArrayLike, rows: ArrayLike, starts: ArrayLike, shape: tuple[int, ...]
) -> "csc_array":
    """A CSC matrix with its own indices. Octave's gateway calls this on the arrays as stored."""
    from scipy.sparse import csc_array

    index: type[np.integer] = np.int32 if max(*shape, np.size(entries)) < 2**31 else np.int64
    parts = np.asarray(entries, float), np.array(rows, index), np.array(starts, index)
    return csc_array(parts, shape=(shape[0], shape[1]))
