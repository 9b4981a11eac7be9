"""Convert the cells that a parser left as text, and report those that are not numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING, NoReturn

import numpy as np

from slep._core import cells
from slep._core.extras import require
from slep._core.types import Array
from slep.files.layout import AMBIGUITY

if TYPE_CHECKING:
    from pandas import Series

    from slep.files.table import Table


def converted(table: Table, j: int, missing: bool) -> Array:
    """The cells that the parser left as text. One that cannot be accepted is infinite."""
    column, values = table.column(j), np.full(len(table), np.nan)
    if column.dtype.kind == "O" and not table.is_factor(j):
        values = _plain_numbers(column, table.decimal)
    rest = np.flatnonzero(~np.isfinite(values))
    codes, distinct = column.iloc[rest].factorize()
    distinct = [*distinct.tolist(), ""]  # an empty cell has the code -1
    doubtful = [] if table.mark_is_given else cells.doubtful_thousands(distinct, table.decimal)
    if doubtful:
        i = int(rest[np.argmax(codes == doubtful[0])])
        table.refuse(i, j, f"holds {distinct[doubtful[0]]!r}", AMBIGUITY)
    others = np.array([cells.number(cell, table.decimal) for cell in distinct])
    for k in np.flatnonzero(np.isnan(others)):
        others[k] = np.nan if missing and cells.is_missing(distinct[k]) else np.inf
    values[rest] = others[codes]
    return values


def refuse_number(
    table: Table, i: int, j: int, others: int, if_missing: str, if_word: str
) -> NoReturn:
    cell = table.text(j, missing=True)[i]
    fault = f"holds {cell!r:.40}, which is not a finite number" if cell else "is empty"
    if others:
        fault += f" (the first of {others + 1} such cells)"
    if cells.is_number(cell) and np.isnan(cells.number(cell, table.decimal)):
        table.refuse(
            i, j, fault, f'the decimal mark is taken to be "{table.decimal}"; set $decimal'
        )
    row = table.row(i)
    has_numbers = any(map(cells.is_number, table.column(j).dropna().unique().tolist()))
    if has_numbers and any(map(cells.is_word, row)) and not any(map(cells.is_number, row)):
        remedy = "delete a row of units or notes; for names, set $header"
        other = if_missing if cells.is_missing(cell) else if_word
        table.refuse(i, j, fault, f"{remedy}; otherwise, {other}" if other else remedy)
    if cells.is_missing(cell):
        table.refuse(i, j, fault, if_missing)
    table.refuse(
        i, j, fault, if_word if cells.is_word(cell) and table.column(j).dtype.kind != "f" else ""
    )


def _plain_numbers(column: Series, decimal: str) -> Array:
    """NaN where it takes more than pandas to read a cell. One NA leaves a whole column as text."""
    if decimal == ",":
        column = column.astype(str).str.replace(".", "?").str.replace(",", ".")
    numbers = require("pandas", "files").to_numeric(column, errors="coerce")
    return numbers.to_numpy(float, copy=True, na_value=np.nan)
