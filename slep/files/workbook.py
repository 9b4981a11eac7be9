"""Excel workbooks, through calamine."""

import re
import sys
import zipfile
from pathlib import Path
from typing import Any

from slep._extras import require
from slep.files import cells, guards
from slep.files.guards import check_fits, reading
from slep.files.layout import HEAD_ROWS, Row, find_layout
from slep.files.messages import listed
from slep.files.table import Table

_KIND = "an Excel workbook"
_BYTES_A_CELL = 64


def read_sheet(path: Path, sheet: str | None, header: int | None, decimal: str | None) -> Table:
    pandas = require("pandas", "files")
    name, rows = _chosen(path, sheet)
    source = f"{path} (sheet {name})"
    layout = find_layout(rows[: HEAD_ROWS + (header or 0)], source, header, decimal)
    frame = pandas.DataFrame(rows[layout.first :], dtype=object)
    frame = frame.mask(frame.isin(["", " "])).infer_objects()
    return Table(source, frame, layout, lambda: rows, mark_is_given=bool(decimal))


def _chosen(path: Path, wanted: str | None) -> tuple[str, list[Row]]:
    """The sheet that is asked for, or else the only one with a table of numbers."""
    sheets = _sheets(path, wanted)
    tables = [name for name, rows in sheets.items() if _holds_numbers(rows)]
    if len(tables) > 1:
        raise ValueError(f"{path} has tables on the sheets {listed(tables)}; set --sheet to one")
    name = (tables or list(sheets))[0]
    return name, sheets[name]


def _holds_numbers(rows: list[Row]) -> bool:
    return sum(any(map(cells.is_number, row)) for row in rows[:HEAD_ROWS]) > 1


def _sheets(path: Path, wanted: str | None) -> dict[str, list[Row]]:
    if sys.version_info < (3, 11):  # the extra cannot install calamine there
        raise OSError(f"{path} is a workbook, which needs Python 3.11 or later; save it as CSV")
    calamine = require("python_calamine", "files")
    if zipfile.is_zipfile(path):
        _check_size(path)
    with (
        reading(path, _KIND),
        calamine.CalamineWorkbook.from_path(path) as book,
    ):
        present = book.sheet_names
        names = [name for name in present if cells.folded(wanted or name) == cells.folded(name)]
        sheets = {name: _rows(book, name, calamine.CellError) for name in names}
    if not sheets:
        raise ValueError(f"{path} has no sheet {wanted!r}; it has {listed(present)}")
    return sheets


def _rows(book: Any, name: str, error: Any) -> list[Row]:
    """An error such as #DIV/0! is kept as that text, or it would pass for an empty cell."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [[cell.value if type(cell) is error else cell for cell in row] for row in rows]


def _check_size(path: Path) -> None:
    """calamine fills the rectangle up to the farthest cell, and aborts if it has no room."""
    with reading(path, _KIND), zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
    check_fits(4 * sum(part.file_size for part in parts), f"{path}, unpacked,")
    for part in parts:
        if "worksheets/" in part.filename:
            with reading(path, _KIND), zipfile.ZipFile(path) as archive:
                xml = archive.read(part)
            height = max(map(int, re.findall(rb'row r="(\d+)"', xml)), default=0)
            if _BYTES_A_CELL * height * _column(b"ZZZ") <= guards.memory():
                continue  # no column can be too far right, so spare the search
            # Only a stray cell far to the right makes the rectangle much larger than the file.
            letters = max(set(re.findall(rb' r="([A-Z]{2,3})\d', xml)), key=_column, default=b"Z")
            what = f"{path}, whose cells reach row {height:,} and column {letters.decode()},"
            check_fits(_BYTES_A_CELL * height * _column(letters), what)


def _column(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**i for i, letter in enumerate(reversed(letters)))
