"""A table whose columns are taken as numbers or as text, and whose faults are told by cell."""

from __future__ import annotations

import copy
import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from slep._core.types import Array
from slep._core.warnings import warn_caller
from slep.files import cells
from slep.files.layout import AMBIGUITY, ID_NAME, Layout, Row
from slep.files.messages import listed, refusal

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|mittelwert):?")
_REMARKS = re.compile(r"(remark|note|comment|description)s?")
_QUANTITY = re.compile(r"\W*\d[\d.,]*(\W*|\s+\S+)")  # such as $12, 45% and 3 kg


class Table:
    """The columns of a CSV file or a sheet. Empty rows, and empty nameless columns, are left out.

    Methods take a column as its place in `names`, which `find` gives.

    Attributes:
        source: The file, as messages name it.
        header, names: Of each column; one without a name has "" and "column 3".
        rows, column_numbers: Where each row and column stands in the file, from 1.
    """

    def __init__(
        self,
        source: str,
        frame: DataFrame,
        layout: Layout,
        records: Callable[[], Iterable[Row]],
        mark_is_given: bool,
    ) -> None:
        """`frame` has the rows below the header, NaN if blank; `records` has all, as written."""
        self.source, self.has_header, self.decimal = source, bool(layout.names), layout.decimal
        self._records, self._mark_is_given = records, mark_is_given
        header = layout.names
        if len(header) > frame.shape[1]:
            frame = frame.reindex(columns=range(len(header)))
        header = header + [""] * (frame.shape[1] - len(header))
        nameless = np.flatnonzero([not name for name in header])
        empty = nameless[frame.iloc[:, nameless].isna().all().to_numpy(bool)]
        self._places = np.delete(np.arange(len(header)), empty)
        frame = frame.iloc[:, self._places] if len(empty) else frame
        self._frame = frame.dropna(how="all") if frame.iloc[:, 0].hasnans else frame
        self.header = [header[j] for j in self._places]
        self._is_parsed = np.array([kind.kind in "fiub" for kind in self._frame.dtypes])
        self._unparsed = np.flatnonzero(~self._is_parsed).tolist()
        self.names = [header[j] or f"column {j + 1}" for j in self._places]
        self.column_numbers = self._places + 1
        self.rows = self._frame.index.to_numpy() + layout.first + 1
        if self.has_header and not self.header[-1]:
            row = self.rows[self._frame.iloc[:, -1].notna().argmax()]
            raise ValueError(
                f"{source}, row {row} has more cells than the header in row {layout.first} has "
                "names; name each column, and put quotes around a cell that holds the separator"
            )

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Table of {len(self)} rows and {len(self.names)} columns from {self.source}>"

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for j, name in enumerate(self.names):
            places[cells.folded(name)].append(j)
        return dict(places)

    def __contains__(self, name: str) -> bool:
        return cells.folded(name) in self._by_name

    def find(self, name: str | int) -> int:
        """The column of this name in any letter case, or else of this number in the file."""
        alike = self._by_name.get(cells.folded(name), []) if isinstance(name, str) else []
        found = [j for j in alike if self.names[j] == name] or alike
        if len(found) > 1:
            numbers = " and ".join(str(self.column_numbers[j]) for j in found[:2])
            raise refusal(f"{self.source} has {name!r} as columns {numbers}", "give one's number")
        if not found and str(name).isdecimal():
            found = np.flatnonzero(self.column_numbers == int(name)).tolist()
        if found:
            return found[0]
        if not self.has_header:
            raise refusal(
                f"{self.source} has no column {name!r}, as no header was found",
                f"give a number up to {self.column_numbers[-1]}, or set $header to the names' row",
            )
        near = difflib.get_close_matches(str(name), self.names)
        raise refusal(f"{self.source} has no column {name!r}; it has {listed(near or self.names)}")

    def is_text(self, j: int) -> bool:
        """Whether the column holds words and no number."""
        if self._is_parsed[j]:
            return False
        column = self.column(j).unique().tolist()
        return not any(map(cells.is_number, column)) and any(map(cells.is_word, column))

    def identifiers(self) -> list[int]:
        """The columns that name the rows: called ID or the like, or of words that all differ."""
        first = next((j for j, name in enumerate(self.header) if name), 0)
        named = (j for j, name in enumerate(self.header) if ID_NAME.fullmatch(name))
        found = {j for j in named if not (self._is_parsed[j] and (self.column(j) % 1).any())}
        found.update(range(first))  # row names, under no name
        others = (j for j in self._unparsed if j not in found and self.column(j).is_unique)
        return sorted(found | set(filter(self._is_wordy, others)))

    def remarks(self) -> list[int]:
        """The columns that are called notes or the like, or that say the same in every row."""
        named = {j for j in self._unparsed if _REMARKS.fullmatch(cells.folded(self.names[j]))}
        constant = (j for j in self._unparsed if self.column(j).nunique(dropna=False) == 1)
        return sorted(named | set(filter(self._is_wordy, constant)))

    def _is_wordy(self, j: int) -> bool:
        return self.is_text(j) and not _QUANTITY.fullmatch(str(self.column(j).iloc[0]))

    def column(self, j: int) -> Series:
        """As pandas parsed it."""
        return self._frame.iloc[:, j]

    def take(self, rows: Sequence[int]) -> Table:
        """These rows alone, so that a fault in another does not count."""
        part = copy.copy(self)
        part._frame, part.rows = self._frame.iloc[rows], self.rows[rows]
        return part

    def text(self, j: int, missing: bool = False) -> list[str]:
        """A column as it is written, so that 007 stays 007. With `missing`, cells may be empty."""
        texts = self._written(j)
        if "" in texts and not missing:
            self.refuse(texts.index(""), j, "is empty")
        return texts

    def _written(self, j: int) -> list[str]:
        parsed = self.column(j).tolist()
        if all(isinstance(cell, str) or cell != cell for cell in parsed):
            return list(map(cells.text_of, parsed))
        place = self._places[j]
        column = [row[place] if place < len(row) else "" for row in self._records()]
        return [cells.text_of(column[row - 1]) for row in self.rows]

    def numbers(self, columns: Sequence[int], missing: bool = False) -> Array:
        """Rows x columns, all finite. With `missing`, an empty cell or NA is NaN and no error."""
        chosen = np.asarray(columns, np.intp)
        parsed = self._is_parsed[chosen]
        values = self._frame.iloc[:, chosen[parsed]].to_numpy(float)
        if not parsed.all():
            values, ready = np.empty((len(self), len(chosen)), order="F"), values
            values[:, parsed] = ready
            for k in np.flatnonzero(~parsed):
                values[:, k] = self._converted(chosen[k], missing)
        bad = np.isinf(values) if missing else ~np.isfinite(values)
        if bad.any():
            i, k = np.unravel_index(bad.argmax(), bad.shape)
            self._refuse_number(int(i), columns[k], int(bad.sum()) - 1)
        self._check_last_row(values)
        return values if values.flags.writeable else values.copy("K")

    def _converted(self, j: int, missing: bool) -> Array:
        """The cells that the parser left as text. One that cannot be accepted is infinite."""
        codes, distinct = self.column(j).factorize(use_na_sentinel=False)
        distinct = distinct.tolist()
        doubtful = [] if self._mark_is_given else cells.doubtful_thousands(distinct, self.decimal)
        if doubtful:
            i = int(np.argmax(codes == doubtful[0]))
            self.refuse(i, j, f"holds {distinct[doubtful[0]]!r}", AMBIGUITY)
        values = np.array([cells.number(cell, self.decimal) for cell in distinct])
        for k in np.flatnonzero(np.isnan(values)):
            values[k] = np.nan if missing and cells.is_missing(distinct[k]) else np.inf
        return values[codes]

    def _refuse_number(self, i: int, j: int, others: int) -> NoReturn:
        cell = self._written(j)[i]
        fault = f"holds {cell!r:.40}, which is not a finite number" if cell else "is empty"
        if others:
            fault += f" (the first of {others + 1} such cells)"
        if cells.is_number(cell) and np.isnan(cells.number(cell, self.decimal)):
            self.refuse(
                i, j, fault, f'the decimal mark is taken to be "{self.decimal}"; set $decimal'
            )
        if not any(map(cells.is_number, self.column(j).unique().tolist())):
            self.refuse(i, j, fault, "code the column in numbers, or leave it out with $ignore")
        if not any(map(cells.is_number, self._frame.iloc[i].dropna().tolist())):
            self.refuse(i, j, fault, "delete a row of units or notes; for names, set $header")
        self.refuse(i, j, fault)

    def place(self, i: int, j: int) -> str:
        """Where a cell is, for a message."""
        name = f" ({self.header[j]:.60})" if self.header[j] else ""
        return f"{self.source}, row {self.rows[i]}, column {self.column_numbers[j]}{name}"

    def refuse(self, i: int, j: int, fault: str, remedy: str = "") -> NoReturn:
        raise refusal(f"{self.place(i, j)} {fault}", remedy)

    def _check_last_row(self, values: Array) -> None:
        """A row of totals would pass for a sample."""
        for j in self._unparsed:
            column = self.column(j)
            label = column.iloc[-1]
            if _TOTAL.fullmatch(cells.folded(label)) and (column == label).sum() == 1:
                self.refuse(-1, j, f"holds {label!r}; delete this row, which is not a sample")
        last, above = values[-1, :20], values[:-1, :20]
        with np.errstate(over="ignore", invalid="ignore"):
            is_sum = len(last) > 1 and last.all() and np.allclose(above.sum(axis=0), last, atol=0)
        if is_sum and len(above) > 2:
            warn_caller(f"{self.source}, row {self.rows[-1]} is the sum of the rows above it")
