"""Write the one row of doubles that ``private/transport.m`` and ``private/unpack_values.m`` read.

A reply is a status, the number of values, six numbers on each value, and then their data. The six
are where its data starts and ends (counting from 1), its rows, columns and pages, and its kind.
The data of a cell or a struct is again such a row; that of a sparse matrix is [i, j, value].
"""

from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol
from warnings import WarningMessage

import numpy as np

from slep._core.types import Array, ArrayLike
from slep._ext.toolbox.bridge import is_matrix, row
from slep.bridge.request import CELL, DOUBLE, SINGLE, SPARSE, STRUCT, TEXT

if TYPE_CHECKING:
    from scipy.sparse import coo_array

# A positive status counts the values, which are then the outputs and all double matrices. Under
# FULL they are cells of the warnings, the error and the outputs. RETRY asks for a packed call.
FULL, RETRY = 0, -1


class Sparse(Protocol):
    """A sparse matrix or array of SciPy's."""

    shape: tuple[int, int]

    def tocoo(self) -> "coo_array": ...


def answer(outputs: list[object], caught: Sequence[WarningMessage]) -> array:
    if caught or not all(map(is_matrix, outputs)):
        return full(caught, None, outputs)
    return row(len(outputs), outputs, _encoded)


def full(
    caught: Sequence[WarningMessage], error: Exception | None, outputs: Sequence[object] = ()
) -> array:
    notes = [_note(warning.message) for warning in caught]
    return row(FULL, [notes, _note(error) if error else [], list(outputs)], _encoded)


def _note(problem: Exception | str) -> list[str]:
    """The identifier and the message for MATLAB."""
    kind = type(problem).__name__
    return [f"slep:{kind.lstrip('_')}", str(problem) or kind]


def _encoded(
    value: Array | str | list[object] | dict[str, object] | Sparse,
) -> tuple[int, tuple[int, ...], ArrayLike]:
    if isinstance(value, np.ndarray):
        return SINGLE if value.dtype == np.float32 else DOUBLE, (*value.shape, 1)[:3], value
    if isinstance(value, str):
        codes = list(value.encode(errors="backslashreplace"))
        return TEXT, (1, len(codes), 1), codes
    if isinstance(value, list):
        return CELL, (1, len(value), 1), row(FULL, value, _encoded)
    if isinstance(value, dict):
        return STRUCT, (1, 1, 1), row(FULL, ["\n".join(value), *value.values()], _encoded)
    listed = value.tocoo()
    return SPARSE, (*value.shape, 1), np.concatenate([listed.row + 1, listed.col + 1, listed.data])
