"""CSV and its kin. The first rows give the layout, and pandas parses the rest."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from slep._core.extras import require
from slep._core.limits import check_fits
from slep._ext import tuning
from slep.files.compression import content_of, is_compressed, start_of
from slep.files.layout import HEAD_ROWS, Layout, Row, find_layout
from slep.files.not_text import not_text
from slep.files.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

# Of a wide table fewer rows are looked at: those within so many characters, but at least eight.
_HEAD_SIZE = 2**19


def read_delimited(
    path: Path,
    header: int | None,
    separator: str | None,
    decimal: str | None,
    encoding: str,
    by_columns: bool,
) -> Table:
    pandas = require("pandas", "files")
    check_fits(2 * path.stat().st_size, str(path))
    source = content_of(path) if is_compressed(path) else path
    try:
        lines = _first_lines(source, encoding, header or 0)
        separator = separator or _separator(lines, start_of(path)[0] not in (".csv", ".tsv"))
        head: list[Row] = list(_split(lines, separator))
        layout = find_layout(head, str(path), header, decimal, separator == ";", by_columns)
        frame = _body(source, encoding, separator, layout, max(map(len, head[layout.first :])))
    except UnicodeError:
        raise not_text(path, encoding) from None
    except (csv.Error, pandas.errors.ParserError) as error:
        raise ValueError(
            f"{path} has a row with too many cells or an open quote: {str(error).strip()}"
        ) from None
    as_written = partial(_body, source, encoding, separator, layout, frame.shape[1])
    return Table(str(path), frame, layout, as_written, mark_is_given=bool(decimal))


def _opened(source: Path | bytes, encoding: str) -> TextIO:
    if isinstance(source, Path):
        return source.open(encoding=encoding)
    return io.TextIOWrapper(io.BytesIO(source), encoding)


def _body(
    source: Path | bytes,
    encoding: str,
    separator: str,
    layout: Layout,
    width: int,
    as_text: list[int] | None = None,
) -> "DataFrame":
    """The rows below the header, in which only empty cells are NaN. `as_text` stay unparsed."""
    pandas = require("pandas", "files")
    with _opened(source, encoding) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pandas.errors.DtypeWarning)  # Table sorts out mixed cells
        above = list(islice(_split(file, separator), layout.first))
        # pandas reads a named file on all cores, but miscounts some titles that it is to skip.
        is_plain = len(above) < 2 and not any("\n" in cell for row in above for cell in row)
        is_plain &= file.newlines in ("\n", "\r\n")
        whole = source.absolute() if isinstance(source, Path) else io.BytesIO(source)
        return pandas.read_csv(
            whole if is_plain else file,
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


def _first_lines(source: Path | bytes, encoding: str, skipped: int) -> list[str]:
    lines, size = [], 0
    with _opened(source, encoding) as file:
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
