"""Write .mat and CSV files, whole or not at all."""

import csv
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io

from slep.files.formats import FilePath

# A spreadsheet would run a cell that starts with one of these.
_FORMULA_STARTS = ("=", "+", "-", "@")


def draft_beside(path: FilePath) -> Path:
    """A new, empty file with the extension of `path`, or an OSError if that cannot be written."""
    target = Path(os.path.realpath(path))
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise OSError(f"{path} cannot be written: it is read-only, or not a file")
    draft = target.with_name(f".slep-{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        draft.touch(exist_ok=False)
    except OSError as error:
        raise OSError(f"{path} cannot be written in {target.parent}: {error.strerror}") from None
    return draft


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """A draft that takes the place of `path` if all goes well, and is removed if not."""
    target, draft = Path(os.path.realpath(path)), draft_beside(path)
    try:
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def write_mat(path: FilePath, variables: Mapping[str, Any]) -> None:
    """Write a v7 .mat file, which MATLAB and Octave load.

    A vector becomes a column, a dict a struct, and a list of strings a cell array. Integers become
    doubles, since MATLAB would round whatever is computed from them.
    """
    with replacing(path) as draft:
        try:
            scipy.io.savemat(
                str(draft),
                _for_matlab(variables),
                appendmat=False,
                oned_as="column",
                long_field_names=True,
            )
        except (scipy.io.matlab.MatWriteError, OverflowError):
            raise ValueError(f"{path} cannot hold a variable of over 4 GB; use .csv") from None


def _for_matlab(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _for_matlab(entry) for name, entry in value.items() if entry is not None}
    if isinstance(value, str) or hasattr(value, "nnz"):
        return value
    array = np.asarray(value)
    if array.dtype.kind == "U":
        return array.astype(object)
    return array.astype(float) if array.dtype.kind in "iu" else array


def write_csv(path: FilePath, columns: Mapping[str, Any]) -> None:
    """Write columns of one length under their names; to a .tsv file, with tabs.

    Numbers keep every digit. Text is quoted, and gets a leading apostrophe where a spreadsheet
    would take it for a formula. The encoding is UTF-8, with the mark that Excel needs for accents.
    """
    header = list(map(_inert, columns))
    arrays = [np.asarray(column) for column in columns.values()]
    is_ascii = "".join(header).isascii() and all(
        str(cell).isascii() for array in arrays if array.dtype.kind in "OU" for cell in array
    )
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file,
    ):
        separator = "\t" if draft.suffix.lower() == ".tsv" else ","
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(header)
        writer.writerows(zip(*map(_cells, arrays), strict=True))


def _cells(column: Any) -> Iterator[Any]:
    """In blocks, as Python's numbers take four times the room of an array's."""
    for start in range(0, len(column), 4096):
        block = column[start : start + 4096].tolist()
        yield from map(_inert, block) if column.dtype.kind in "OU" else block


def _inert(cell: Any) -> Any:
    return "'" + cell if isinstance(cell, str) and cell.lstrip()[:1] in _FORMULA_STARTS else cell
