"""Write the one row of doubles that ``private/transport.m`` and ``private/unpack_values.m`` read.

A reply is a status, the number of values, six numbers on each value, and then their data. The six
are where its data starts and ends (counting from 1), its rows, columns and pages, and its kind.
The data of a cell or a struct is again such a row; that of a sparse matrix is [i, j, value].
That of a logical array is the places of its true entries; that of a Scattered is [place, value].
That of a cell of char is a row with its distinct words and the number of the word at each place.
Large data stays here until MATLAB fetches it, and its start is then minus its key.
"""

from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol
from warnings import WarningMessage

import numpy as np

from slep._core.types import Array, ArrayLike, Indices
from slep._ext.toolbox.bridge import are_small_matrices, row
from slep.bridge.request import (
    CELL,
    DOUBLE,
    END_OF_WORD,
    LOGICAL,
    SINGLE,
    SPARSE,
    STRUCT,
    TEXT,
    WORDS,
)

if TYPE_CHECKING:
    from scipy.sparse import coo_array

# A positive status counts the values, which are then the outputs and all double matrices. Under
# FULL they are cells of the warnings, the error and the outputs. RETRY asks for a packed call.
FULL, RETRY = 0, -1
SCATTERED = 12  # a kind that only replies have

# From here on, the two further copies that the row costs outweigh a second call.
LARGE_ENTRIES = 20_000
_large: dict[int, Array] = {}


class Sparse(Protocol):
    """A sparse matrix or array of SciPy's."""

    shape: tuple[int, int]

    def tocoo(self) -> "coo_array": ...


class Scattered(NamedTuple):
    """A full array that is 0 but at these places, which count from 0 in Fortran order."""

    shape: tuple[int, ...]
    places: Indices
    values: Array


def answer(outputs: list[object], caught: Sequence[WarningMessage]) -> array:
    if caught or not are_small_matrices(outputs, LARGE_ENTRIES):
        return full(caught, None, outputs)
    return row(len(outputs), outputs)


def full(
    caught: Sequence[WarningMessage], error: Exception | None, outputs: Sequence[object] = ()
) -> array:
    _large.clear()  # of a call that Ctrl-C cut short
    notes = [_note(warning.message) for warning in caught]
    return _row_of([notes, _note(error) if error else [], list(outputs)])


def take_large(key: float) -> Array:
    return _large.pop(int(key))


def _row_of(values: list[Any]) -> array:
    entries: list[tuple[int, tuple[int, ...], Array | int]] = []
    for kind, shape, data in map(_encoded, values):
        numbers = np.asarray(data, float)
        if numbers.size < LARGE_ENTRIES:
            entries.append((kind, shape, numbers))
        else:
            _large[len(_large) + 1] = numbers if numbers.flags.forc else np.asfortranarray(numbers)
            entries.append((kind, shape, len(_large)))
    return row(FULL, entries)


def _note(problem: Exception | str) -> list[str]:
    """The identifier and the message for MATLAB."""
    kind = type(problem).__name__
    return [f"slep:{kind.lstrip('_')}", str(problem) or kind]


def _encoded(
    value: Array | str | list[object] | dict[str, object] | Scattered | Sparse,
) -> tuple[int, tuple[int, ...], ArrayLike]:
    if isinstance(value, np.ndarray):
        shape = (*value.shape, 1)[:3]
        if value.dtype == bool:
            return LOGICAL, shape, np.flatnonzero(value.T) + 1
        if value.dtype.kind in "OU":
            words, numbers = map(str, value.T.ravel().tolist()), dict[str, int]()
            codes = [numbers.setdefault(word, len(numbers) + 1) for word in words]
            return WORDS, shape, _row_of([END_OF_WORD.join(numbers), np.array([codes])])
        return SINGLE if value.dtype == np.float32 else DOUBLE, shape, value
    if isinstance(value, Scattered):
        return SCATTERED, (*value.shape, 1)[:3], np.concatenate([value.places + 1, value.values])
    if isinstance(value, str):
        codes = list(value.encode(errors="backslashreplace"))
        return TEXT, (1, len(codes), 1), codes
    if isinstance(value, list):
        return CELL, (1, len(value), 1), _row_of(value)
    if isinstance(value, dict):
        return STRUCT, (1, 1, 1), _row_of(["\n".join(value), *value.values()])
    listed = value.tocoo()
    return SPARSE, (*value.shape, 1), np.concatenate([listed.row + 1, listed.col + 1, listed.data])
