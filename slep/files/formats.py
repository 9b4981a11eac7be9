"""Choose the reader of a file."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from slep._core import cells
from slep._core.drafts import FilePath
from slep._core.extras import require
from slep._core.libsvm import read_libsvm
from slep._core.limits import check_fits
from slep.files import arrays, frames, mat_objects, matlab
from slep.files.compression import Unpacked, is_compressed, start_of
from slep.files.delimited import read_delimited
from slep.files.messages import listed
from slep.files.r_objects import read_r
from slep.files.table import Table
from slep.files.transposing import transposed
from slep.files.variables import Value, Variable
from slep.files.workbook import read_sheet

Format = Literal["mat", "numpy", "libsvm", "workbook", "text", "parquet", "arff", "r"]

_SUFFIXES: dict[Format, str] = {
    "mat": ".mat",
    "numpy": ".npy .npz",
    "libsvm": ".libsvm .svm .svmlight",
    "workbook": ".xlsx .xlsm .xls",
    "text": ".csv .tsv",
    "parquet": ".parquet .pq",
    "arff": ".arff",
    "r": ".rds .rda .rdata",
}
_LIBSVM_LINE = re.compile(rb"^ *[-+\d.eE]+\s+(qid|\d+):[-+\d.]", re.MULTILINE)
# A solver holds about so many vectors with one entry per feature.
_VECTORS = 16


def format_of(path: FilePath) -> Format:
    """The format by extension. Otherwise LIBSVM if lines look like "1 3:0.5", or else text."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise OSError(f"{path} is not a file; data cannot come from a folder or a pipe")
    suffix, start = start_of(path) if path.stat().st_size else ("", b"")
    if not start:
        raise ValueError(f"{path} is empty")
    for name, suffixes in _SUFFIXES.items():
        if suffix in suffixes.split():
            if is_compressed(path) and name not in ("text", "libsvm", "arff"):
                raise ValueError(f"{path} holds a {suffix} file; unpack it first")
            return name
    return "libsvm" if _LIBSVM_LINE.search(start) else "text"


def is_table(path: FilePath) -> bool:
    """A .mat file is one if it has a table and no matrix."""
    if format_of(path) != "mat":
        return format_of(path) not in ("numpy", "libsvm")
    present = list_variables(path)
    arrays = [name for name, variable in present.items() if variable.kind != mat_objects.TABLE]
    return len(arrays) < len(present) and not any(
        name.upper() in ("A", "X") or min(present[name].shape, default=0) > 1 for name in arrays
    )


def table_in(
    path: FilePath, features: Sequence[str | int], layout: dict[str, Any]
) -> tuple[Table | None, list[str | int]]:
    """The table, unless the features are a matrix, and those of `features` that are its columns.

    In a .mat file, `features` may name a table as it would a matrix.
    """
    if format_of(path) != "mat":
        return read_table(path, **layout) if is_table(path) else None, list(features)
    kinds = {cells.folded(name): found.kind for name, found in list_variables(path).items()}
    named = kinds.get(cells.folded(features[0])) if len(features) == 1 else None
    if named == mat_objects.TABLE:
        layout = {**layout, "sheet": features[0]}
        return read_table(path, **layout), []
    is_meant = not named and bool(features or layout.get("sheet") or is_table(path))
    has_table = is_meant and mat_objects.TABLE in kinds.values()
    return read_table(path, **layout) if has_table else None, list(features)


def read_table(
    path: FilePath,
    *,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    transpose: bool = False,
) -> Table:
    """Read a table from a text, Excel, Parquet, ARFF, R or MATLAB file.

    The layout is detected, so give its arguments only if a message asks for one.

    Args:
        path: The name of the file.
        header: The row that has the column names, counted from 1, or 0 if there is none.
        separator: The character between cells. A space stands for any run of spaces and tabs.
        decimal: The decimal mark, "." or ",".
        encoding: The text encoding (default UTF-8, with or without a byte-order mark).
        sheet: The name of a sheet, or of an object in an R or MATLAB file, if there are several
            tables.
        transpose: Whether the rows are features and the columns are samples (default False). The
            first column must then name the features.

    Returns:
        A `Table`.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal is {decimal!r}; it must be "." or ","')
    if separator is not None and not re.fullmatch(r"[\t !#-~]", separator):
        raise ValueError(f"separator is {separator!r}; it must be one ASCII character, such as ;")
    if header is not None and header < 0:
        raise ValueError(f"header is {header}; it must be a row's number, or 0 for no header")
    kind, file, encoding = format_of(path), Path(path), checked_encoding(encoding)
    if kind in ("mat", "r"):
        objects = read_r(file) if kind == "r" else _mat_tables(file)
        return frames.table_among(objects, file, sheet, decimal, transpose)
    if kind in ("parquet", "arff"):
        frame = frames.read_parquet(file) if kind == "parquet" else frames.read_arff(file, encoding)
        return frames.table_of(frame, str(path), decimal, transpose)
    if kind == "workbook":
        table = read_sheet(file, sheet, header, decimal, not transpose)
    elif kind == "text":
        table = read_delimited(file, header, separator, decimal, encoding, not transpose)
    else:
        raise ValueError(f"{path} is not a table; it must be one such as a CSV or Excel file")
    return transposed(table) if transpose else table


def checked_encoding(encoding: str | None) -> str:
    try:
        "a".encode(encoding or "utf-8")
    except LookupError:
        raise ValueError(f"encoding is {encoding!r}; it must be one such as cp1252") from None
    return encoding or "utf-8"


def _mat_tables(path: Path) -> dict[str, Value]:
    """The tables, and the vectors that may be further columns."""
    present = list_variables(path)
    names = [name for name in present if present[name].kind == mat_objects.TABLE]
    if not names:
        raise ValueError(f"{path} is not a table, and holds none; it has {listed(present)}")
    objects = mat_objects.read_objects(path, names)
    if unread := [name for name in names if objects[name] is None]:
        raise ValueError(f"{unread[0]} in {path} {matlab.UNREADABLE}")
    vectors = [n for n in present if n not in names and min(present[n].shape, default=1) == 1]
    for name, value in read_variables(path, vectors).items():
        is_text = isinstance(value, list) and all(isinstance(entry, str) for entry in value)
        if is_text or isinstance(value, np.ndarray):
            objects[name] = require("pandas", "files").Series(np.ravel(value))
    return objects


def list_variables(path: FilePath) -> dict[str, Variable]:
    """List the variables of a .mat, .npy or .npz file without reading their data.

    Returns:
        A dict from each name to a named tuple of its shape, its kind and its size in bytes.
    """
    kind = format_of(path)
    if kind not in ("mat", "numpy"):
        raise ValueError(f"{path} has no variables; it must be a .mat, .npy or .npz file")
    return (matlab.list_mat if kind == "mat" else arrays.list_numpy)(Path(path))


def read_variables(path: FilePath, names: Iterable[str] | None = None) -> dict[str, Value]:
    """Read variables from a .mat, .npy or .npz file.

    Args:
        path: The name of the file.
        names: The variables to read (default all).

    Returns:
        A dict of the variables. Arrays keep their shape and type. A struct becomes a dict, a cell
        array a list, strings and categoricals text, and other MATLAB objects None. The single array
        of a .npy file, or of a file from `scipy.sparse.save_npz`, is named A.
    """
    present = list_variables(path)
    names = list(present if names is None else names)
    if absent := [name for name in names if name not in present]:
        raise ValueError(f"{path} has no variable {absent[0]!r}; it has {listed(present)}")
    check_fits(sum(present[name].size for name in names), f"{path} ({listed(names)})")
    return (matlab.read_mat if format_of(path) == "mat" else arrays.read_numpy)(Path(path), names)


def read_sole_variable(path: FilePath, name: str) -> Value:
    """The one of this name in any letter case, or the only one."""
    present = list(list_variables(path))
    found = [other for other in present if cells.folded(other) == name] or present
    if len(found) != 1:
        raise ValueError(
            f"{path} has {listed(present) or 'no variable'}; name the one to use {name}"
        )
    return read_variables(path, found)[found[0]]


class _InBlocks(io.BufferedReader):
    """After each small read the parser takes the GIL back at once, which starves other threads."""

    def __init__(self, file: io.FileIO) -> None:
        super().__init__(file, 2**16)

    def __str__(self) -> str:
        return str(self.name)


def libsvm_variables(path: FilePath) -> dict[str, Value]:
    """A, y, and as names the numbers that the file gives the features, from 0 or from 1."""
    check_fits(3 * Path(path).stat().st_size, str(path))
    source: Any = Unpacked(Path(path)) if is_compressed(Path(path)) else _InBlocks(io.FileIO(path))
    with source:
        A, y = read_libsvm(source)
    check_fits(8 * _VECTORS * A.shape[1], f"{path}, with {A.shape[1]:,} features,")
    first = int(A.indices.min(initial=1) > 0)
    return {"A": A[:, first:], "y": y, "names": np.arange(first, A.shape[1])}
