"""Find the header and the decimal mark of a table from its first rows."""

import re
from collections.abc import Sequence
from itertools import compress, islice
from statistics import median_high
from typing import NamedTuple

from slep._core import cells
from slep._core.warnings import warn_caller
from slep.files.messages import Advice, refusal

Row = Sequence[cells.Cell]

HEAD_ROWS = 100
# Of a wide table, so many columns at each end are looked at.
_END_COLUMNS = 12
# So many cells with a point or a comma decide which is the decimal mark.
_MARKED_CELLS = 1000
FEATURES_NAME = re.compile(r"(?i)gene(?!r)|probe|feature|transcript|entrez|id_ref")
AMBIGUITY = 'its mark may stand for decimals or for thousands, so set $decimal to "." or ","'
_EITHER = "set $header to {} if it names the columns, and to 0 if it is data"


class Layout(NamedTuple):
    names: list[str]  # one per cell of the header, if there is one
    first: int  # the rows above the data
    decimal: str


def find_layout(
    head: list[Row],
    source: str,
    header: int | None,
    decimal: str | None,
    semicolons: bool = False,
    by_columns: bool = True,
) -> Layout:
    """`header` counts rows from 1, and is 0 if there is none. What is None is found out.

    Unless the table is laid out `by_columns`, any row may hold words, so the header is the first.
    """
    cornered, is_doubtful = _with_corner(head)
    aligned = cornered if cornered and not is_doubtful else head
    ends = _ends(aligned)
    filled = {i: row for i, row in enumerate(ends) if any(map(cells.text_of, row))}
    if not filled:
        raise ValueError(f"{source} is empty")
    if header is None:
        header = _header(filled, head, bool(cornered), by_columns, source)
        if header and is_doubtful and cornered[header - 1] != head[header - 1]:
            raise refusal(
                f"the rows of {source} end in an empty cell that the header lacks, so it is not "
                "clear whether their first cell is a row name",
                f"if it is, start the header with a separator; if not, set $header to {header}",
            )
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
        raise refusal(f"{source} holds {doubtful!r}", AMBIGUITY)
    names = [" ".join(cells.text_of(c).split()) for c in aligned[first - 1] if header]
    names[:1] = [name.removeprefix("# ") for name in names[:1]]  # as numpy.savetxt writes it
    return Layout(names, first, mark or ".")


def _with_corner(head: list[Row]) -> tuple[list[Row], bool]:
    """The head with the empty cell above the row names, which R leaves out; [] if rows lack any.

    With it comes whether the rows end in an empty cell, which would explain their length as well.
    """
    rows = [row for row in head if any(map(cells.text_of, row))]
    lower = rows[len(rows) // 2 :]
    labels, widths = [cells.text_of(row[0]) for row in lower], set(map(len, lower))
    if len(widths) != 1 or not all(labels):
        return [], False
    are_measured = all(re.fullmatch(r"-?\d*[.,]\d+", label) for label in labels)
    is_named = len(set(labels)) == len(labels) and not are_measured
    cornered = [["", *row] if is_named and {len(row) + 1} == widths else row for row in head]
    return cornered, all(row[-1] == "" for row in lower)


def _ends(head: list[Row]) -> list[Row]:
    """The rows at one length, less the middle columns of a wide table."""
    width = max(map(len, head), default=0)
    columns = sorted({*range(width)[:_END_COLUMNS], *range(width)[-_END_COLUMNS:]})
    return [[row[j] if j < len(row) else "" for j in columns] for row in head]


def _header(
    rows: dict[int, Row], head: list[Row], has_corner: bool, by_columns: bool, source: str
) -> int:
    """The header: the row with the most words among those above the first full row of data."""
    top = next(iter(rows))
    texts = list(filter(None, map(cells.text_of, rows[top][:_END_COLUMNS])))
    if texts and texts == [str(j) for j in range(len(texts))]:  # pandas' columns without names
        if has_corner and head[top][0] == "":
            return top + 1
        if len(texts) > 2:
            raise refusal(f"row {top + 1} of {source} counts 0, 1, 2 ...", _EITHER.format(top + 1))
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
        if 2 * (sizes[i] + (has_corner and row[0] == "")) <= usual:
            continue
        if not (by_columns and any(numeric)):
            return i + 1
        names_numbers = any(map(cells.is_word, compress(row, numeric)))
        if names_numbers or cells.folded(row[0]) in ("id", "sample"):
            words[i] = sum(compress(worth, map(cells.is_word, row)))
        elif sizes[i] >= usual:
            break
    if not words:
        if usual == 2 and i and len(above := head[i - 1]) == 2 and cells.is_word(above[0]):
            fault = f"row {i} of {source} may be a title, or a header that lacks its second name"
            raise refusal(fault, "name both columns, or set $header to 0 to skip that row")
        return 0
    best = max(words, key=lambda i: (words[i], len(head[i])))
    if 2 * sum(map(cells.is_number, rows[best])) >= sizes[best]:
        fault = f"row {best + 1} of {source} is read as the header although it holds numbers"
        warn_caller(Advice(fault, _EITHER.format(best + 1)))
    return best + 1
