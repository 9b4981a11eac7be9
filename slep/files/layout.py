"""Find the header and the decimal mark of a table from its first rows."""

import re
from itertools import compress, islice, pairwise
from statistics import median_high
from typing import Any, NamedTuple

from slep._warnings import warn_caller
from slep.files import cells

Row = list[Any]

HEAD_ROWS = 100
# Of a wide table, so many columns at each end are looked at.
_END_COLUMNS = 12
# So many cells with a point or a comma decide which is the decimal mark.
_MARKED_CELLS = 1000
_ID_NAME = re.compile(
    r"(?i:#?([fi]?id|ids|index|sample|subject|patient|participant|.*[ _.-]id))|.*[a-z]I[Dd]"
)


class Layout(NamedTuple):
    names: list[str] | None  # one a cell of the header; None without a header
    first: int  # the rows above the data
    decimal: str


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name))


def find_layout(
    head: list[Row], source: str, header: int | None, decimal: str | None, semicolons: bool = False
) -> Layout:
    """`header` counts rows from 1, and is 0 if there is none. What is None is found out."""
    ends = _ends(head)
    filled = {i: row for i, row in enumerate(ends) if any(map(cells.text_of, row))}
    if not filled:
        raise ValueError(f"{source} is empty")
    if header is None:
        header = _header(filled, source)
    elif header and header - 1 not in filled:
        raise ValueError(f"header is {header}, but that row of {source} holds no names")
    # Without a header only titles are skipped: a row with any number is data.
    first = header or next((i for i in filled if any(map(cells.is_number, filled[i]))), 0)
    if max(filled) < first:
        raise ValueError(f"{source} has no data below its header in row {header}")
    texts = (cell for row in head[first:] for cell in row if isinstance(cell, str))
    body = list(islice((cell for cell in texts if "." in cell or "," in cell), _MARKED_CELLS))
    mark = decimal or cells.shown_mark(body)
    if not mark and semicolons and (doubtful := next(filter(cells.is_ambiguous, body), None)):
        raise ValueError(f"{source} holds {doubtful!r}, {AMBIGUITY}")
    names = _names(head[header - 1], head[first:]) if header else None
    return Layout(names, first, mark or ".")


AMBIGUITY = 'whose mark may stand for decimals or for thousands; set --decimal to "." or ","'


def _ends(head: list[Row]) -> list[Row]:
    """The rows at one length, less the middle columns of a wide table."""
    width = max(map(len, head), default=0)
    columns = sorted({*range(width)[:_END_COLUMNS], *range(width)[-_END_COLUMNS:]})
    return [[row[j] if j < len(row) else "" for j in columns] for row in head]


def _header(rows: dict[int, Row], source: str) -> int:
    """Of the rows above the first full row of data, the one with the most words."""
    sizes = {i: sum(bool(cells.text_of(cell)) for cell in row) for i, row in rows.items()}
    usual = median_high(list(sizes.values())[len(rows) // 2 :])
    lower = list(zip(*list(rows.values())[len(rows) // 2 :], strict=True))
    # A tie counts as numeric: under a title, the lower half may be the header and one row.
    numeric = [
        sum(map(cells.is_number, column)) >= max(sum(map(cells.is_word, column)), 1)
        for column in lower
    ]
    # Words where the data has no column count against a row, as in a title cut at its spaces.
    worth = [1 if any(map(cells.text_of, column)) else -1 for column in lower]
    words: dict[int, int] = {}
    for i, row in rows.items():
        if 2 * sizes[i] <= usual:
            continue
        if not any(numeric):
            return i + 1
        if _names_columns(row, numeric):
            words[i] = sum(compress(worth, map(cells.is_word, row)))
        elif sizes[i] >= usual:
            break
    if not words:
        _refuse_column_numbers(rows, source)
        return 0
    best = max(words, key=words.__getitem__)
    if 2 * sum(map(cells.is_number, rows[best])) >= sizes[best]:
        warn_caller(
            f"row {best + 1} of {source} is read as the header although it holds numbers; set "
            f"--header to {best + 1} if it is, and to 0 if it is data"
        )
    return best + 1


def _names_columns(row: Row, numeric: list[bool]) -> bool:
    return cells.folded(row[0]) in ("id", "sample") or any(
        cells.is_word(cell) for cell, is_numeric in zip(row, numeric, strict=True) if is_numeric
    )


def _refuse_column_numbers(rows: dict[int, Row], source: str) -> None:
    """pandas writes 0, 1, 2 ... above columns that have no names."""
    i, row = next(iter(rows.items()))
    texts = list(filter(None, map(cells.text_of, row[:_END_COLUMNS])))
    if len(texts) > 2 and texts == [str(j) for j in range(len(texts))]:
        raise ValueError(
            f"row {i + 1} of {source} counts 0, 1, 2 ...; set --header to {i + 1} if it names the "
            "columns, and to 0 if it is data"
        )


def _names(header: Row, body: list[Row]) -> list[str]:
    """R leaves out the header's cell above the row names."""
    names = [" ".join(cells.text_of(cell).split()) for cell in header]
    names[0] = names[0].removeprefix("# ")  # as numpy.savetxt writes it
    body = [row for row in body if any(row)]
    if all(len(row) == len(names) + 1 for row in body) and any(row[-1] for row in body):
        labels = [row[0] for row in body]
        counted = all(map(str.isdecimal, labels)) and all(
            int(a) + 1 == int(b) for a, b in pairwise(labels)
        )
        if counted or (len(set(labels)) == len(labels) and all(map(cells.is_word, labels))):
            return ["", *names]
    return names
