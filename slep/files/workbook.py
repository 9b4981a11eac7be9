"""Excel workbooks, through calamine."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from slep._core import cells
from slep._core.extras import require
from slep.files import sheet_xml
from slep.files.guards import reading
from slep.files.layout import HEAD_ROWS, Row, find_layout
from slep.files.messages import listed, refusal
from slep.files.table import Table

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook, CellError


def read_sheet(
    path: Path, sheet: str | None, header: int | None, decimal: str | None, by_columns: bool
) -> Table:
    pandas = require("pandas", "files")
    name, rows = _chosen(path, sheet)
    source = f"{path} (sheet {name})"
    layout = find_layout(
        rows[: HEAD_ROWS + (header or 0)], source, header, decimal, by_columns=by_columns
    )
    blanked = [
        [np.nan if cell in ("", " ") else cell for cell in row] for row in rows[layout.first :]
    ]
    frame = pandas.DataFrame(blanked, dtype=object)
    return Table(source, frame.infer_objects(), layout, lambda _: frame, bool(decimal))


def _chosen(path: Path, wanted: str | None) -> tuple[str, list[Row]]:
    """The sheet that is asked for, or else the only visible one with a table of numbers."""
    sheets, uncomputed = _sheets(path, wanted)
    tables = [name for name, rows in sheets.items() if _holds_numbers(rows) or name in uncomputed]
    if len(tables) > 1:
        raise refusal(f"{path} has tables on the sheets {listed(tables)}", "set $sheet to one")
    name = (tables or list(sheets))[0]
    if name in uncomputed and not _holds_numbers(sheets[name]):
        raise ValueError(
            f"{path} (sheet {name}) has formulas whose values were never stored; open it in a "
            "spreadsheet program and save it again"
        )
    return name, sheets[name]


def _holds_numbers(rows: list[Row]) -> bool:
    return sum(any(map(cells.is_number, row)) for row in rows[:HEAD_ROWS]) > 1


def _sheets(path: Path, wanted: str | None) -> tuple[dict[str, list[Row]], set[str]]:
    """The rows of the sheets that count, and the names of those with formulas that lack values."""
    if sys.version_info < (3, 11):  # the extra cannot install calamine there
        raise OSError(f"{path} is a workbook, which needs Python 3.11 or later; save it as CSV")
    calamine = require("python_calamine", "files")
    sheet_xml.check_unpacked_size(path)
    with reading(path, sheet_xml.KIND):
        book = calamine.CalamineWorkbook.from_path(path)
    with book:
        if wanted:
            names = [s for s in book.sheet_names if cells.folded(s) == cells.folded(wanted)]
        else:
            visible = calamine.SheetVisibleEnum.Visible
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
        if not names:
            absent = f"sheet {wanted!r}" if wanted else "visible sheet"
            fault = f"{path} has no {absent}; it has {listed(book.sheet_names)}"
            raise refusal(fault, "set $sheet to one")
        uncomputed = set()
        for name, pieces in sheet_xml.of_sheets(path, names):
            sheet_xml.check_extent(pieces, f"{path} (sheet {name})")
            if any(map(sheet_xml.lacks_values, pieces)):
                uncomputed.add(name)
        with reading(path, sheet_xml.KIND):
            return {name: _rows(book, name, calamine.CellError) for name in names}, uncomputed


def _rows(book: CalamineWorkbook, name: str, error: type[CellError]) -> list[Row]:
    """An error such as #DIV/0! is kept as that text, or it would pass for an empty cell."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [[cell.value if isinstance(cell, error) else cell for cell in row] for row in rows]
