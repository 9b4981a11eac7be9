"""A table whose columns are taken as numbers or as text, and whose faults are told by cell."""

from __future__ import annotations

import copy
import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, NoReturn

import numpy as np

from slep._core import categories, cells
from slep._core.levels import ID_NAME, JUDGED, is_id
from slep._core.types import Array, Indices, LabelArray
from slep._core.warnings import warn_caller
from slep.files.conversion import converted, refuse_number
from slep.files.layout import Layout
from slep.files.messages import listed, refusal

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|mittelwert):?")
TRANSPOSE = "if its rows are features and its columns are samples, set $transpose"
_REMARKS = re.compile(r"(remark|note|comment|description)s?")


class Table:
    """The table in a file, as `read_table` returns it.

    Use `find` to get the index j of a column, and then `numbers` or `text` to read it. An error
    names the row and the column at fault. Empty rows, and empty columns without a name, are left
    out.

    Attributes:
        source: The name of the file, for messages.
        header: The name of each column as it is written, or "" if it has none.
        names: The same, but with a name such as "column 3" in place of "".
        rows: The number of each row in the file, counted from 1.
        column_numbers: The number of each column in the file, counted from 1.
        declared_ids: The indices of the columns that the file marks as its index.
        aside: The indices of columns that were stored beside the table. They are features only if
            they are asked for by name.
        is_transposed: Whether the table's rows are the file's columns.
    """

    def __init__(
        self,
        source: str,
        frame: DataFrame,
        layout: Layout,
        as_written: Callable[[list[int]], DataFrame],
        mark_is_given: bool,
        is_typed: bool = False,
    ) -> None:
        """`frame` has the rows below the header, NaN if blank; `as_written` has them unparsed.

        In a file that `is_typed`, a row of missing values is a sample and no empty line.
        """
        self.source, self.has_header, self.decimal = source, bool(layout.names), layout.decimal
        self._as_written, self.mark_is_given = as_written, mark_is_given
        self.declared_ids: list[int] = []
        self.aside: list[int] = []
        self.is_transposed = False
        self._counts: dict[int, tuple[int, int] | None] = {}
        header = layout.names
        if len(header) > frame.shape[1]:
            frame = frame.reindex(columns=range(len(header)))
        header = header + [""] * (frame.shape[1] - len(header))
        nameless = np.flatnonzero([not name for name in header])
        empty = nameless[frame.iloc[:, nameless].isna().all().to_numpy(bool)]
        self._places = np.delete(np.arange(len(header)), empty)
        frame = frame.iloc[:, self._places] if len(empty) else frame
        may_skip = not is_typed and frame.iloc[:, 0].hasnans
        self._frame = frame.dropna(how="all") if may_skip else frame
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
        """Return the index of a column, given its name in any letter case or its number from 1."""
        alike = self._by_name.get(cells.folded(name), []) if isinstance(name, str) else []
        found = [j for j in alike if self.names[j] == name] or alike
        if len(found) > 1:
            numbers = " and ".join(str(self.column_numbers[j]) for j in found[:2])
            raise refusal(f"{self.source} has {name!r} as columns {numbers}", "give one's number")
        if not found and str(name).isdecimal():
            found = np.flatnonzero(self.column_numbers == int(name)).tolist()
        if found:
            return found[0]
        self.check_not_a_row([name])
        if not self.has_header:
            raise refusal(
                f"{self.source} has no column {name!r}, as no header was found",
                f"give a number up to {self.column_numbers[-1]}, or set $header to the names' row",
            )
        near = difflib.get_close_matches(str(name), self.names)
        raise refusal(f"{self.source} has no column {name!r}; it has {listed(near or self.names)}")

    def check_not_a_row(self, names: Iterable[str | int]) -> None:
        """Raise a ValueError if a missing column is the name of a row, as in a transposed table."""
        labels = set() if self._is_parsed[0] else set(map(cells.folded, self.column(0).unique()))
        if rows := [name for name in names if cells.folded(name) in labels]:
            fault = f"{self.source} looks transposed, since {rows[0]!r} names a row and no column"
            if self.is_transposed:
                raise refusal(
                    f"{rows[0]!r} names a column of {self.source}", "leave out $transpose"
                )
            raise refusal(fault, TRANSPOSE)

    def is_text(self, j: int) -> bool:
        """Whether column j holds text and no number."""
        if self._is_parsed[j]:
            return False
        if any(map(cells.is_number, self.column(j).iloc[:10])):
            return False
        column = self.column(j).unique().tolist()
        return not any(map(cells.is_number, column)) and any(map(cells.is_word, column))

    def is_factor(self, j: int) -> bool:
        """Whether the file itself declares column j to be categorical."""
        return not self._is_parsed[j] and self.column(j).dtype.name == "category"

    def is_categorical(self, j: int) -> bool:
        """Whether column j holds categories, rather than numbers or IDs."""
        counts = self._word_counts(j)
        return counts is not None and not is_id(*counts)

    def _word_counts(self, j: int) -> tuple[int, int] | None:
        """How many distinct cells and filled cells a column of words has; None for any other."""
        if j not in self._counts and not self._is_parsed[j]:
            if not self.is_factor(j) and categories.shows_numbers(self.column(j).iloc[:10]):
                return None
            codes, distinct = self.column(j).factorize()
            texts = list(map(cells.text_of, distinct[:JUDGED].tolist()))
            absent = self.absent(j, texts)
            words = list(compress(texts, np.logical_not(absent)))
            filled = np.count_nonzero((codes >= 0) & ~np.isin(codes, np.flatnonzero(absent)))
            count = len(set(map(cells.folded, words))) + len(distinct) - len(texts)
            are_words = bool(words) and (self.is_factor(j) or categories.are_words(words))
            self._counts[j] = (count, int(filled)) if are_words else None
        return self._counts.get(j)

    def absent(self, j: int, texts: list[str]) -> list[bool]:
        """Tell which of these distinct texts from column j mark a missing value."""
        return [not text for text in texts] if self.is_factor(j) else categories.is_absent(texts)

    def identifiers(self) -> list[int]:
        """Return the indices of the columns of IDs: those named so, or of mostly distinct text."""
        first = next((j for j, name in enumerate(self.header) if name), 0)
        named = (j for j, name in enumerate(self.header) if ID_NAME.fullmatch(name))
        found = {j for j in named if not (self._is_parsed[j] and (self.column(j) % 1).any())}
        found.update(self.declared_ids, range(first))  # row names stand under no name
        others = {j: self._word_counts(j) for j in self._unparsed if j not in found}
        found.update(j for j, counts in others.items() if counts and is_id(counts[0], len(self)))
        return sorted(found - set(self.aside))

    def without_row_names(self) -> list[int]:
        """Return the indices of the columns that form a matrix, leaving out any row names."""
        first = next((j for j, name in enumerate(self.header) if name), 0)
        columns = [j for j in range(first, len(self.names)) if j not in self.declared_ids]
        is_labelled = len(columns) == len(self) + 1 > 3 and self.is_text(columns[0])
        return columns[1:] if is_labelled and not self.is_text(columns[1]) else columns

    def remarks(self, identifiers: Iterable[int] = ()) -> list[int]:
        """Return the indices of the columns of remarks, which are not useful as features.

        These are named notes or the like, or hold one word throughout, or hold text or dates that
        nearly all differ. The columns in `identifiers` are skipped.
        """
        found = []
        for j in sorted(set(self._unparsed) - set(identifiers)):
            counts = self._word_counts(j)
            is_idle = counts and (is_id(*counts) or self.column(j).nunique(dropna=False) == 1)
            if not counts and categories.are_dates((filled := self.column(j).dropna()).iloc[:10]):
                is_idle = is_id(filled.nunique(), len(filled))
            if is_idle or _REMARKS.fullmatch(cells.folded(self.names[j])):
                found.append(j)
        return found

    def column(self, j: int) -> Series:
        """Return column j as a pandas Series, with the type that pandas gave it."""
        return self._frame.iloc[:, j]

    def row(self, i: int) -> list[cells.Cell]:
        """Return the cells of row i that are not empty."""
        return list(self._frame.iloc[i].dropna())

    def cells_of(self, columns: Sequence[int], as_written: bool = False) -> LabelArray:
        """Return these columns as an array: of floats if all are numeric, and else of objects.

        With as_written, the cells are returned unparsed.
        """
        places = self._places[columns].tolist()
        frame = self._as_written(places).loc[self._frame.index] if as_written else self._frame
        return frame[places].to_numpy(
            float if self._is_parsed[columns].all() and not as_written else object
        )

    def beside(self, other: Table) -> Table:
        """Return a table that also has the columns of another, and lists those in `aside`."""
        frame = self._frame.join(other._frame.set_axis(other._places + len(self.names), axis=1))
        layout = Layout(self.header + other.header, 0, self.decimal)
        both = Table(self.source, frame, layout, lambda _: frame, self.mark_is_given, is_typed=True)
        both.rows, both.is_transposed = self.rows, self.is_transposed
        both.column_numbers = np.r_[
            self.column_numbers, self.column_numbers[-1] + other.column_numbers
        ]
        both.declared_ids = self.declared_ids
        both.aside = [*self.aside, *range(len(self.names), len(both.names))]
        return both

    def take(self, rows: Sequence[int]) -> Table:
        """Return a table of only these rows, so that errors in other rows are ignored."""
        part = copy.copy(self)
        part._frame, part.rows = self._frame.iloc[rows], self.rows[rows]
        part._counts = {}
        return part

    def text(self, j: int, missing: bool = False) -> list[str]:
        """Return column j as a list of texts, exactly as written, so that 007 stays 007.

        An empty cell is an error, unless missing is True.
        """
        codes, distinct = self.written([j])[0]
        texts: list[str] = np.array(distinct, object)[codes].tolist()
        if "" in texts and not missing:
            self.refuse(texts.index(""), j, "is empty")
        return texts

    def written(self, columns: Sequence[int]) -> list[tuple[Indices, list[str]]]:
        """Return each of these columns as (codes, texts), where cell i is `texts[codes[i]]`."""
        found = {j: self.column(j).factorize(sort=self.is_factor(j)) for j in columns}
        if parsed := [
            j for j in found if not all(isinstance(c, str) for c in found[j][1].tolist())
        ]:
            frame = self._as_written(self._places[parsed].tolist()).loc[self._frame.index]
            found |= {j: frame[self._places[j]].factorize(sort=self.is_factor(j)) for j in parsed}
        coded = []
        for codes, distinct in map(found.__getitem__, columns):
            texts = list(map(cells.text_of, distinct.tolist()))
            if (codes < 0).any():
                texts.append("")
            coded.append((codes % len(texts), texts))
        return coded

    def numbers(
        self, columns: Sequence[int], missing: bool = False, if_missing: str = "", if_word: str = ""
    ) -> Array:
        """Return these columns as an array of finite numbers, with one row per sample.

        The last row is checked by `check_last_row`.

        Args:
            columns: The indices of the columns.
            missing: Whether an empty cell or NA is read as NaN (default False: it is an error).
            if_missing, if_word: Advice to add to the error for a missing value, and for text.
        """
        values = self.values(columns, missing, if_missing, if_word)
        self.check_last_row(values, self._unparsed)
        return values

    def values(
        self, columns: Sequence[int], missing: bool = False, if_missing: str = "", if_word: str = ""
    ) -> Array:
        """As `numbers`, but without the check for a last row of totals."""
        chosen = np.asarray(columns, np.intp)
        parsed = self._is_parsed[chosen]
        values = self._frame.iloc[:, chosen[parsed]].to_numpy(float)
        if not parsed.all():
            values, ready = np.empty((len(self), len(chosen)), order="F"), values
            values[:, parsed] = ready
            for k in np.flatnonzero(~parsed):
                values[:, k] = converted(self, chosen[k], missing)
        bad = np.isinf(values) if missing else ~np.isfinite(values)
        if bad.any():
            i, k = np.unravel_index(bad.argmax(), bad.shape)
            refuse_number(self, int(i), columns[k], int(bad.sum()) - 1, if_missing, if_word)
        return values if values.flags.writeable else values.copy("K")

    def place(self, i: int, j: int) -> str:
        """Describe where the cell in row i and column j is in the file, for a message."""
        name = f" ({self.header[j]:.60})" if self.header[j] else ""
        if self.is_transposed:
            return f"{self.source}, row {self.column_numbers[j]}{name}, column {self.rows[i]}"
        return f"{self.source}, row {self.rows[i]}, column {self.column_numbers[j]}{name}"

    def refuse(self, i: int, j: int, fault: str, remedy: str = "") -> NoReturn:
        """Raise a ValueError that says where a cell is, what is wrong, and what to do."""
        raise refusal(f"{self.place(i, j)} {fault}", remedy)

    def check_last_row(self, values: Array, labelled: Iterable[int]) -> None:
        """Look for a last row of totals, given the values and the columns that may hold its label.

        A label such as "total" raises a ValueError. A row that is the sum of the others gives a
        warning.
        """
        for j in labelled:
            column = self.column(j)
            label = column.iloc[-1]
            if _TOTAL.fullmatch(cells.folded(label)) and (column == label).sum() == 1:
                self.refuse(-1, j, f"holds {label!r}; delete this row, which is not a sample")
        last, above = values[-1, :20], values[:-1, :20]
        with np.errstate(over="ignore", invalid="ignore"):
            is_sum = len(last) > 1 and last.all() and np.allclose(above.sum(axis=0), last, atol=0)
        if is_sum and len(above) > 2:
            warn_caller(f"{self.source}, row {self.rows[-1]} is the sum of the rows above it")
