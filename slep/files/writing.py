"""Write .mat and CSV files, whole or not at all."""

import csv
import re
import struct
from collections.abc import Iterator, Mapping

import numpy as np
import scipy

from slep._core.cells import Cell
from slep._core.drafts import FilePath, replacing
from slep._core.types import ArrayLike, LabelArray
from slep.files.messages import listed
from slep.files.variables import Value

# A spreadsheet would run a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@")
# The .mat format's codes of data types, and of classes of arrays.
_INT8, _INT32, _UINT32, _MATRIX, _UTF16 = 1, 5, 6, 14, 17
_CELL, _CHAR = 1, 4
_BEYOND_ONE_UNIT = re.compile("[^\0-\ud7ff\ue000-\uffff]")


def write_mat(path: FilePath, variables: Mapping[str, Value]) -> None:
    """Write variables to a .mat file, which MATLAB and Octave can load.

    A vector becomes a column, a dict a struct, and a list of strings a cell array. Integers become
    doubles, since MATLAB would round whatever is computed from them. In a list of strings, a
    character beyond U+FFFF, such as an emoji, becomes U+FFFD, because no form of it opens in both
    SciPy and Octave.

    Args:
        path: The name of the file. An existing file is replaced.
        variables: A dict from names to values.
    """
    values = _for_matlab(variables)
    texts = {name: values.pop(name) for name in list(values) if _is_text_list(values[name])}
    with replacing(path) as draft:
        try:
            scipy.io.savemat(str(draft), values, False, oned_as="column", long_field_names=True)
        except (scipy.io.matlab.MatWriteError, OverflowError):
            raise ValueError(f"{path} cannot hold a variable of over 4 GB; use .csv") from None
        with draft.open("ab") as file:
            file.writelines(_cell_array(name, strings.tolist()) for name, strings in texts.items())


def _for_matlab(value: Value) -> Value:
    if isinstance(value, Mapping):
        return {name: _for_matlab(entry) for name, entry in value.items() if entry is not None}
    if isinstance(value, str) or scipy.sparse.issparse(value):
        return value
    array = np.asarray(value)
    if array.dtype.kind == "U":
        return array.astype(object)
    return array.astype(float) if array.dtype.kind in "iu" else array


def _is_text_list(value: Value) -> bool:
    is_list = isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    return is_list and all(isinstance(entry, str) for entry in value)


def _cell_array(name: str, strings: list[str]) -> bytes:
    """A column of strings in UTF-16, as MATLAB has it. Octave cuts SciPy's UTF-8 ones short."""
    entries = []
    for string in strings:
        units = _BEYOND_ONE_UNIT.sub("\ufffd", string).encode("utf-16")[2:]
        entries.append(_matrix(_CHAR, (1, len(string)), "", _element(_UTF16, units)))
    return _matrix(_CELL, (len(strings), 1), name, b"".join(entries))


def _matrix(kind: int, shape: tuple[int, int], name: str, content: bytes) -> bytes:
    flags_and_shape = struct.pack("8I", _UINT32, 8, kind, 0, _INT32, 8, *shape)
    return _element(_MATRIX, flags_and_shape + _element(_INT8, name.encode()) + content)


def _element(kind: int, content: bytes) -> bytes:
    return struct.pack("2I", kind, len(content)) + content + bytes(-len(content) % 8)


def write_csv(path: FilePath, columns: Mapping[str, ArrayLike]) -> None:
    """Write columns to a CSV file in UTF-8, or with tabs if the name ends in .tsv.

    Numbers keep every digit. Text is quoted, and gets a leading apostrophe if a spreadsheet would
    take it for a formula.

    Args:
        path: The name of the file. An existing file is replaced.
        columns: A dict from names to columns of equal length.
    """
    header = list(map(_inert, columns))
    arrays = [np.asarray(column) for column in columns.values()]
    if len(lengths := sorted(set(map(len, arrays)))) > 1:
        raise ValueError(f"columns has the lengths {listed(lengths)}; all must have the same")
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        separator = "\t" if draft.suffix.lower() == ".tsv" else ","
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(header)
        writer.writerows(zip(*map(_cells, arrays), strict=True))


def _cells(column: LabelArray) -> Iterator[Cell]:
    """The cells, converted in blocks, as Python's numbers take more memory than an array's."""
    for start in range(0, len(column), 4096):
        block = column[start : start + 4096].tolist()
        yield from map(_inert, block) if column.dtype.kind in "OU" else block


def _inert(cell: Cell) -> Cell:
    return "'" + cell if isinstance(cell, str) and cell.lstrip()[:1] in _FORMULA_STARTS else cell
