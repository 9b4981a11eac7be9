"""Show a result as text in a terminal, and as HTML in a notebook."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

MOST_ROWS, MOST_NUMBER_COLUMNS = 20, 5
LONGEST_CELL, LONGEST_LINE = 40, 300


def printable(text: object) -> str:
    """One line, in which no character can steer a terminal or spoil an SVG file."""
    return "".join(c if c.isprintable() else "?" for c in " ".join(str(text).split()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


@dataclass(frozen=True)
class Summary:
    """Lines above and below a table, whose first row has the headings. Any part may be empty."""

    above: Sequence[str] = ()
    table: Sequence[Sequence[object]] = ()
    below: Sequence[str] = ()

    def text(self) -> str:
        rows = self._cells()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        table = (
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in rows
        )
        return "\n".join([*_lines(self.above), *table, *_lines(self.below)])

    def html(self) -> str:
        above, below = (_tagged("p", _lines(lines)) for lines in (self.above, self.below))
        table = ""
        if rows := self._cells():
            body = "".join(f"<tr>{_tagged('td', row)}</tr>" for row in rows[1:])
            head = _tagged("th", rows[0])
            table = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        # These classes keep a notebook from reading a name with $ as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{above}{table}{below}</div>'

    def _cells(self) -> list[list[str]]:
        return [[_cell(value) for value in row] for row in self.table]


class Displayed:
    """A dataclass needs repr=False to inherit this."""

    def _summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        return self._summary().text()

    def _repr_html_(self) -> str:
        return self._summary().html()


def _cell(value: object) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else _shortened(value, LONGEST_CELL)


def _lines(lines: Sequence[str]) -> list[str]:
    return [_shortened(line, LONGEST_LINE) for line in lines]


def _shortened(value: object, most: int) -> str:
    """The end stays, since it often holds what tells names apart, such as a level."""
    text, end = str(value), most // 3
    return printable(text if len(text) <= most else f"{text[: most - end - 3]}...{text[-end:]}")


def _tagged(tag: str, texts: Sequence[str]) -> str:
    return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)
