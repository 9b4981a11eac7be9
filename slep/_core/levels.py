"""What a column of a table holds: numbers, the levels of a categorical, or IDs.

Neither pandas nor polars is imported. Their columns are known by their methods.
"""

import re
from collections.abc import Hashable, Sequence
from decimal import Decimal
from itertools import compress
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from slep._core import categories, cells
from slep._core.labels import is_pandas, quoted
from slep._core.types import Indices

MOST_LEVELS = 1000
# A declared categorical with no more levels than this is never taken for IDs.
FEW_LEVELS = 50
# So many distinct cells show what a column holds.
JUDGED = 1000
MISSING = -1
# What R and pandas call the row names, once these have become a column.
ROW_NAMES = r"(?i:row[ ._]?names?|index|level_\d|unnamed: 0(\.\d+)*|\.\.\.1)"
_IDS = r"(?i:#?([fi]?id|ids|sample|subject|patient|participant|.*[ _.-]id))|.*[a-z]I[Dd]"
ID_NAME = re.compile(f"{ROW_NAMES}|{_IDS}")


def is_id(distinct: int, filled: int) -> bool:
    """Whether words that fill so many cells nearly all differ."""
    return distinct >= 0.8 * filled > 0


class Factor(NamedTuple):
    """Entry i of a column is values[codes[i]], unless that code is MISSING."""

    codes: Indices
    values: list[Any]


def is_numeric(dtype: Any) -> bool:
    if hasattr(dtype, "kind"):
        return dtype.kind in "biuf"
    return dtype.is_numeric() or dtype.to_python() is bool


def is_missing(value: object) -> bool:
    """None, NaN, pandas' NA and NaT, or blank text."""
    if isinstance(value, str):
        return not value.strip()
    if type(value) in (float, int, bool):  # much faster than the test below
        return value != value
    return value is None or repr(value != value) not in ("False", "np.False_")


def factor_of(column: Any) -> Factor:
    codes, values = _factorised(column)
    is_kept = np.array([not is_missing(value) for value in values], bool)
    if declares_levels(column.dtype):  # some may not occur
        is_kept &= np.bincount(codes + np.intp(1), minlength=len(values) + 1)[1:] > 0
    if is_kept.all():
        return Factor(codes, values)
    places = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, MISSING), MISSING)
    return Factor(places[codes], list(compress(values, is_kept)))


def _factorised(column: Any) -> tuple[Indices, list[Any]]:
    if hasattr(column.dtype, "categories") and is_pandas(column):
        return column.array.codes, column.dtype.categories.tolist()
    if is_pandas(column):
        codes, distinct = column.factorize()
        return codes, distinct.tolist()
    if hasattr(column, "replace_strict") and column.dtype.to_python() is str:
        words = column.cast(str)
        values = words.drop_nulls().unique().to_list()
        return words.replace_strict(values, range(len(values)), default=MISSING).to_numpy(), values
    seen: dict[Any, int] = {}
    entries = column.tolist() if isinstance(column, np.ndarray) else column.to_list()
    return np.array([seen.setdefault(entry, len(seen)) for entry in entries], np.intp), list(seen)


def declares_levels(dtype: Any) -> bool:
    return bool(re.match("(?i)categor|enum|dictionary", str(dtype)))


def levels_of(
    factors: Sequence[Factor], dtypes: Sequence[Any], name: str
) -> tuple[str, ...] | None:
    """The sorted levels of a column that several tables share. None for numbers, and () for IDs."""
    values = list(dict.fromkeys(value for factor in factors for value in factor.values))
    are_numbers, is_declared = all(map(is_number, values)), any(map(declares_levels, dtypes))
    if not values or (are_numbers and not is_declared):
        return None
    # Tasks may share their samples, so each table has to show it.
    names_rows = all(is_id(len(factor.values), len(factor.codes)) for factor in factors)
    if is_declared:
        names_rows &= not are_numbers and len(values) > FEW_LEVELS
    else:
        _check_words(values[:JUDGED], names_rows, name)
    if names_rows:
        return ()
    if len(values) > MOST_LEVELS:
        raise ValueError(
            f"{name} has {len(values):,} levels, and the limit is {MOST_LEVELS:,}; leave it out if "
            "it names samples or subjects, or merge its rare levels"
        )
    return tuple(sorted(set(map(as_level, values)), key=_numbers_first))


def _numbers_first(level: str) -> tuple[bool, Any, str]:
    """A sort key under which 2 comes before 10."""
    key = _loosely(level)
    return isinstance(key, str), key, level


def is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal | np.bool_)


def _check_words(values: list[Any], names_rows: bool, name: str) -> None:
    """Check a column of text by the rules for a file's cells. Dates pass only as IDs."""
    texts = list(map(cells.text_of, values))
    if names_rows and categories.are_dates(texts):
        return
    if odd := [value for value in values if not (isinstance(value, str) or is_number(value))]:
        raise ValueError(f"{name} holds {odd[0]!r:.60}; it must hold numbers or text")
    if not categories.are_words(texts):
        shown = [text for text in texts if not cells.is_number(text)] or texts
        raise ValueError(
            f"{name} looks like numbers, measurements or dates, but has text such as "
            f"{quoted(shown, 3)}; convert it to numbers, make it a categorical if these are its "
            "levels, or leave it out"
        )


def _as_number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def as_level(value: object) -> str:
    """A column of whole numbers turns to floats when it has a gap, so 1.0 is the level 1."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def places_among(values: list[Any], levels: Sequence[str]) -> Indices:
    """The level of each value, or MISSING. Letter case and spaces count only where they must."""
    exact = {level: i for i, level in enumerate(levels)}
    loose: dict[Hashable, int] = {}
    for level, i in exact.items():
        loose[_loosely(level)] = MISSING if _loosely(level) in loose else i
    texts = map(as_level, values)
    return np.array([exact.get(t, loose.get(_loosely(t), MISSING)) for t in texts], np.intp)


def _loosely(text: str) -> Hashable:
    number = _as_number(text)
    return text.strip().casefold() if number is None or number != number else number
