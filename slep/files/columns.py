"""The columns of a table as features: numbers, categoricals, and what to do about gaps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from slep._core import categories, cells
from slep._core.extras import require
from slep._core.types import Array
from slep._core.warnings import warn_caller
from slep.files.messages import listed
from slep.files.table import Table

if TYPE_CHECKING:
    from pandas import Categorical, DataFrame

IF_MISSING = "fill it in, or set $on_missing to drop or impute"
IF_WORD = (
    "if the column holds categories, name it in $categorical; if not, write it in plain numbers, "
    "or leave it out with $ignore"
)


def categoricals(
    table: Table, columns: Sequence[int], missing: bool, if_missing: str = IF_MISSING
) -> list[Categorical]:
    """Each with text for its levels. With `missing`, an empty cell or NA is NaN and no error."""
    found = []
    for j, (codes, texts) in zip(columns, table.written(columns), strict=True):
        absent = table.absent(j, texts)
        for k, text in enumerate(texts):
            if cells.is_failure(text):
                table.refuse(int(np.argmax(codes == k)), j, f"holds {text!r}, a failed formula")
        if not missing and any(absent):
            i = int(np.argmax(np.array(absent)[codes]))
            text = texts[codes[i]]
            fault = f"holds {text!r}, which marks a missing value" if text else "is empty"
            table.refuse(i, j, fault, if_missing)
        spelt = categories.spellings(texts, np.bincount(codes).tolist())
        levels = dict.fromkeys(compress(spelt, np.logical_not(absent)))
        order = list(levels) if table.is_factor(j) else sorted(levels)
        places = {level: k for k, level in enumerate(order)}
        recoded = np.array([places.get(text, -1) for text in spelt])[codes]
        found.append(require("pandas", "files").Categorical.from_codes(recoded, order))
        _check_lookalikes(table, j, set(compress(texts, np.logical_not(absent))), order)
    return found


def _check_lookalikes(table: Table, j: int, texts: set[str], levels: list[str]) -> None:
    column = f"{table.names[j]} in {table.source}"
    if len(levels) == 1 and len({text.strip() for text in texts}) > 1:
        raise ValueError(
            f"the levels of {column}, {listed(sorted(texts))}, differ only in letter case. If they "
            "are different, as genotypes are, rename them; if not, leave the column out"
        )
    keys = {cells.folded(level): level for level in levels}
    for key, level in keys.items():
        if key[-1] in ".,;" and key[:-1] in keys:
            warn_caller(f"{column} has both {keys[key[:-1]]!r} and {level!r}, which are two levels")


def warn_of_blank_rows(table: Table) -> None:
    """Where cells may be missing, a footnote or a row of dashes would pass for data."""
    rows = np.arange(len(table) if len(table.names) > 2 else 0)
    for j in range(1, len(table.names)):
        if not len(rows):
            return
        codes, distinct = table.column(j).iloc[rows].factorize()
        if table.column(j).dtype.kind not in "fiub":
            codes[np.isin(codes, np.flatnonzero(list(map(cells.is_missing, distinct))))] = -1
        rows = rows[codes < 0]
    if len(rows):
        warn_caller(
            f"{table.source} has no values in row {listed(table.rows[rows], 3)}; delete a row of "
            "notes or units"
        )


def framed(numbers: Array, others: Mapping[int, object], names: Sequence[str | int]) -> DataFrame:
    """`others` are columns by their places among the names, and `numbers` fill the other places."""
    pandas = require("pandas", "files")
    places = np.delete(np.arange(len(names)), list(others))
    parts = [pandas.DataFrame(numbers, columns=places, copy=False)]
    parts.append(pandas.DataFrame(dict(others), range(len(numbers)), np.array(list(others), int)))
    frame = pandas.concat(parts, axis=1)[list(range(len(names)))]
    return frame.set_axis(list(names), axis=1)
