"""CSV and its kin. The first rows give the layout, and pandas parses the rest."""

import csv
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from slep._core.extras import require
from slep._ext import tuning
from slep.files.guards import check_fits
from slep.files.layout import HEAD_ROWS, Layout, Row, find_layout
from slep.files.messages import refusal
from slep.files.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

# Of a wide table fewer rows are looked at: those within so many characters, but at least eight.
_HEAD_SIZE = 2**19


def read_delimited(
    path: Path, header: int | None, separator: str | None, decimal: str | None, encoding: str
) -> Table:
    pandas = require("pandas", "files")
    check_fits(2 * path.stat().st_size, str(path))
    try:
        lines = _first_lines(path, encoding, header or 0)
        separator = separator or _separator(lines, path.suffix.lower() not in (".csv", ".tsv"))
        head: list[Row] = list(_split(lines, separator))
        layout = find_layout(head, str(path), header, decimal, separator == ";")
        frame = _body(path, encoding, separator, layout, max(map(len, head[layout.first :])))
    except UnicodeError:
        remedy = "save it as CSV UTF-8, or set $encoding, such as to cp1252 or utf-16"
        raise refusal(f"{path} is not text in {encoding}", remedy) from None
    except (csv.Error, pandas.errors.ParserError) as error:
        raise ValueError(
            f"{path} has a row with too many cells or an open quote: {str(error).strip()}"
        ) from None
    as_written = partial(_body, path, encoding, separator, layout, frame.shape[1])
    return Table(str(path), frame, layout, as_written, mark_is_given=bool(decimal))


def _body(
    path: Path,
    encoding: str,
    separator: str,
    layout: Layout,
    width: int,
    as_text: list[int] | None = None,
) -> "DataFrame":
    """The rows below the header, in which only empty cells are NaN. `as_text` stay unparsed."""
    pandas = require("pandas", "files")
    with path.open(encoding=encoding) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pandas.errors.DtypeWarning)  # Table sorts out mixed cells
        above = list(islice(_split(file, separator), layout.first))
        # pandas reads a named file on all cores, but miscounts some titles that it is to skip.
        is_plain = len(above) < 2 and not any("\n" in cell for row in above for cell in row)
        is_plain &= file.newlines in ("\n", "\r\n")
        return pandas.read_csv(
            path.absolute() if is_plain else file,
            skiprows=layout.first if is_plain else 0,
            encoding=encoding,
            compression=None,
            sep=r"\s+" if separator == " " else separator,
            decimal=layout.decimal,
            header=None,
            names=range(width),
            dtype=as_text and dict.fromkeys(as_text, object),
            skipinitialspace=True,
            skip_blank_lines=False,  # so that rows keep their numbers
            keep_default_na=False,
            na_values=[""],
            low_memory=width < tuning.WIDE_TABLE_COLUMNS,
        )


def _first_lines(path: Path, encoding: str, skipped: int) -> list[str]:
    lines, size = [], 0
    try:
        file = path.open(encoding=encoding)
    except LookupError:
        raise ValueError(f"encoding is {encoding!r}; it must be one such as cp1252") from None
    with file:
        for count, line in enumerate(file, 1 - skipped):
            if "\0" in line:  # no text holds this
                raise UnicodeError
            lines.append(line)
            size += len(line)
            if count >= (HEAD_ROWS if size < _HEAD_SIZE else 8) and line.strip():
                break
    return lines


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    lines = (line.removeprefix("\ufeff") for line in lines)  # a byte-order mark
    if separator == " ":
        lines = (line.replace("\t", " ").strip().removeprefix("# ") for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(lines: list[str], may_be_spaces: bool) -> str:
    """The one that cuts most rows alike. Commas come last, as they also stand in numbers."""
    marks = "\t;|, " if may_be_spaces else "\t;|,"
    counts = {mark: _rows_cut_alike(lines, mark) for mark in marks}
    most = max(counts.values())
    return next((mark for mark in counts if most and counts[mark] >= 0.6 * most), ",")


def _rows_cut_alike(lines: list[str], separator: str) -> int:
    try:
        rows = _split([line for line in lines if separator in line], separator)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
    except csv.Error:  # a cell of over 128 kB, so this is not the separator
        return 0
