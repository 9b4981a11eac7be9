"""Choose the reader of a file."""

import re
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Literal

import numpy as np

from slep._core.libsvm import read_libsvm
from slep.files import arrays, matlab
from slep.files.delimited import read_delimited
from slep.files.guards import check_fits
from slep.files.messages import listed
from slep.files.table import Table
from slep.files.variables import Value, Variable
from slep.files.workbook import read_sheet

FilePath = str | PathLike[str]
Format = Literal["mat", "numpy", "libsvm", "workbook", "text"]

_SUFFIXES: dict[Format, str] = {
    "mat": ".mat",
    "numpy": ".npy .npz",
    "libsvm": ".libsvm .svm .svmlight",
    "workbook": ".xlsx .xlsm .xls",
    "text": ".csv .tsv",
}
_LIBSVM_LINE = re.compile(rb"^ *[-+\d.eE]+\s+(qid|\d+):[-+\d.]", re.MULTILINE)
# A solver holds about so many vectors with one entry a feature.
_VECTORS = 16


def format_of(path: FilePath) -> Format:
    """By its extension. Other files are LIBSVM if they have lines like "1 3:0.5", or else text."""
    path = Path(path)
    if path.exists() and not path.is_file():
        raise OSError(f"{path} is not a file; data cannot come from a folder or a pipe")
    with path.open("rb") as file:
        start = file.read(4096)
    if not start:
        raise ValueError(f"{path} is empty")
    for name, suffixes in _SUFFIXES.items():
        if path.suffix.lower() in suffixes.split():
            return name
    if path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip"):
        raise ValueError(f"{path} is compressed; unpack it first")
    return "libsvm" if _LIBSVM_LINE.search(start) else "text"


def is_table(path: FilePath) -> bool:
    return format_of(path) in ("text", "workbook")


def read_table(
    path: FilePath,
    *,
    header: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Read delimited text or a sheet of a workbook. What is left at None is found out.

    Args:
        header: The row of the names, from 1, or 0 if there is none.
        separator: One character; a space stands for any run of spaces and tabs.
        decimal: "." or ",".
        encoding: By default UTF-8, with or without a byte-order mark.
        sheet: Its name, needed if several hold tables.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal is {decimal!r}; it must be "." or ","')
    if separator is not None and not re.fullmatch(r"[\t !#-~]", separator):
        raise ValueError(f"separator is {separator!r}; it must be one ASCII character, such as ;")
    if header is not None and header < 0:
        raise ValueError(f"header is {header}; it must be a row's number, or 0 for no header")
    if not is_table(path):
        raise ValueError(f"{path} is not a table; it must be a CSV, TSV or Excel file")
    if format_of(path) == "workbook":
        return read_sheet(Path(path), sheet, header, decimal)
    return read_delimited(Path(path), header, separator, decimal, encoding or "utf-8")


def list_variables(path: FilePath) -> dict[str, Variable]:
    """The shape and kind of each variable of a .mat, .npy or .npz file, without reading it."""
    kind = format_of(path)
    if kind not in ("mat", "numpy"):
        raise ValueError(f"{path} has no variables; it must be a .mat, .npy or .npz file")
    return (matlab.list_mat if kind == "mat" else arrays.list_numpy)(Path(path))


def read_variables(path: FilePath, names: Iterable[str] | None = None) -> dict[str, Value]:
    """The named variables, or all, of a .mat, .npy or .npz file.

    Arrays keep their shape and type. A struct is a dict, a cell array is a list, and a MATLAB
    object is None. The one array of a .npy file, or of scipy.sparse.save_npz, is named A.
    """
    present = list_variables(path)
    names = list(present if names is None else names)
    if absent := [name for name in names if name not in present]:
        raise ValueError(f"{path} has no variable {absent[0]!r}; it has {listed(present)}")
    check_fits(sum(present[name].size for name in names), f"{path} ({listed(names)})")
    return (matlab.read_mat if format_of(path) == "mat" else arrays.read_numpy)(Path(path), names)


def libsvm_variables(path: FilePath) -> dict[str, Value]:
    """A, y, and as names the numbers that the file gives the features, from 0 or from 1."""
    check_fits(3 * Path(path).stat().st_size, str(path))
    A, y = read_libsvm(path)
    check_fits(8 * _VECTORS * A.shape[1], f"{path}, with {A.shape[1]:,} features,")
    first = int(A.indices.min(initial=1) > 0)
    return {"A": A[:, first:], "y": y, "names": np.arange(first, A.shape[1])}
