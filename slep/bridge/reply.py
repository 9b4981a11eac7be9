"""Write the one row of doubles that ``private/transport.m`` and ``private/unpack_values.m`` read.

A reply is a status, the number of values, six numbers on each value, and then their data. The six
are where its data starts and ends (counting from 1), its rows, columns and pages, and its kind.
The data of a cell or a struct is again such a row; that of a sparse matrix is [i, j, value].
"""

from array import array
from collections.abc import Sequence
from typing import Any
from warnings import WarningMessage

import numpy as np

from slep.bridge.request import CELL, DOUBLE, SINGLE, SPARSE, STRUCT, TEXT

# A positive status counts the values, which are then the outputs and all double matrices. Under
# FULL they are cells of the warnings, the error and the outputs. RETRY asks for a packed call.
FULL, RETRY = 0, -1


def answer(outputs: list[Any], caught: Sequence[WarningMessage]) -> array:
    if caught:
        return full(caught, None, outputs)
    for output in outputs:
        if type(output) is not np.ndarray or output.ndim != 2 or output.itemsize != 8:
            return full(caught, None, outputs)
    return _row(outputs, len(outputs))


def full(
    caught: Sequence[WarningMessage], error: Exception | None, outputs: Sequence[Any] = ()
) -> array:
    notes = [_note(warning.message) for warning in caught]
    return _row([notes, _note(error) if error else [], list(outputs)], FULL)


def _note(problem: Exception | str) -> list[str]:
    """The identifier and the message for MATLAB."""
    kind = type(problem).__name__
    return [f"slep:{kind.lstrip('_')}", str(problem) or kind]


def _row(values: list[Any], status: int = FULL) -> array:
    table, data, end = [status, len(values)], [], 2 + 6 * len(values)
    for value in values:
        kind, shape, entries = _encoded(value)
        pages = shape[2] if len(shape) > 2 else 1
        table += (end + 1, end := end + len(entries) // 8, shape[0], shape[1], pages, kind)
        data.append(entries)
    row = array("d", table)
    for entries in data:
        row.frombytes(entries)
    return row


def _encoded(value: Any) -> tuple[int, tuple[int, ...], bytes]:
    if isinstance(value, np.ndarray):
        if value.itemsize == 8:
            return DOUBLE, value.shape, value.tobytes("F")
        return SINGLE, value.shape, value.astype(float).tobytes("F")
    if isinstance(value, str):
        codes = array("d", list(value.encode(errors="backslashreplace")))
        return TEXT, (1, len(codes)), codes.tobytes()
    if isinstance(value, list):
        return CELL, (1, len(value)), _row(value).tobytes()
    if isinstance(value, dict):
        return STRUCT, (1, 1), _row(["\n".join(value), *value.values()]).tobytes()
    listed = value.tocoo()
    triplets = np.array([listed.row + 1, listed.col + 1, listed.data], float).T
    return SPARSE, value.shape, triplets.tobytes("F")
