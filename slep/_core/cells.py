"""What one cell of a table means. A cell is text, or from a workbook also a number or a date."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import date, time, timedelta
from typing import TypeAlias

Cell: TypeAlias = str | float | date | time | timedelta

_MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-", ".", "?"})
_ERROR = re.compile(r"#\S+[!?]|##+|err:\d+")  # a spreadsheet's failed formula, such as #REF!
_TYPOGRAPHIC = {ord("−"): "-"} | {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
_TRUTH = {"true": 1.0, "false": 0.0}
_OTHER = {".": ",", ",": "."}
_PLAIN = {
    mark: re.compile(rf"[-+]?(\d+(\{mark}\d*)?|\{mark}\d+)(e[-+]?\d+)?", re.ASCII) for mark in ".,"
}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{other} '’])\d{{3}}(\1\d{{3}})*(\{mark}\d*)?")
    for mark, other in _OTHER.items()
}
_IN_NO_NUMBER = re.compile("[a-df-zA-DF-Z_]")
# In 1,234 the comma may mark either thousands or decimals.
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def text_of(cell: Cell) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else repr(float(cell)).removesuffix(".0")
    return str(cell).strip()


def folded(cell: Cell) -> str:
    """The form in which names and numbers are compared: one case, space and minus sign."""
    text = text_of(cell)
    if not text.isascii():
        # Only digits and spaces of other widths are folded: 10² is not 102.
        text = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHIC)
    return " ".join(text.casefold().split())


def is_missing(cell: Cell) -> bool:
    return folded(cell) in _MISSING


def is_ambiguous(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_AMBIGUOUS.fullmatch(folded(cell)))


def number(cell: Cell, mark: str) -> float:
    """The value under this decimal mark, or NaN."""
    if isinstance(cell, (int, float)):
        return float(cell)
    text = folded(cell)
    if _PLAIN[mark].fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED[mark].fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return _TRUTH.get(text, math.nan)


def is_number(cell: Cell) -> bool:
    """Whether the cell is a number under either decimal mark."""
    if isinstance(cell, str) and _IN_NO_NUMBER.search(cell):  # quickly, for a column of IDs
        return cell.strip().casefold() in _TRUTH
    return not (math.isnan(number(cell, ".")) and math.isnan(number(cell, ",")))


def is_failure(cell: Cell) -> bool:
    return bool(_ERROR.fullmatch(folded(cell)))


def is_word(cell: Cell) -> bool:
    return not (is_number(cell) or is_missing(cell) or is_failure(cell))


def shown_mark(cells: Iterable[Cell]) -> str | None:
    """The decimal mark under which more of the cells are numbers, or None for a tie."""
    lead = sum(
        math.isnan(number(cell, ",")) - math.isnan(number(cell, "."))
        for cell in cells
        if isinstance(cell, str)
    )
    return "." if lead > 0 else "," if lead < 0 else None


def doubtful_thousands(cells: Iterable[Cell], mark: str) -> list[int]:
    """Where a column has cells like 1,234, unless others like 1,234.5 show what they mean."""
    marked = {i: c for i, c in enumerate(cells) if isinstance(c, str) and _OTHER[mark] in c}
    is_shown = shown_mark(marked.values()) == mark
    return [] if is_shown else [i for i, cell in marked.items() if is_ambiguous(cell)]
