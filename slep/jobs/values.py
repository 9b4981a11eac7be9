"""Values that a user types, written as in MATLAB."""

import re
from typing import Any

import numpy as np

from slep._core.types import Array
from slep.jobs.wording import phrase

_MOST_ENTRIES = 10**7
_WORDS = {"true": 1.0, "false": 0.0, "inf": np.inf, "-inf": -np.inf}
_NUMERIC = re.compile(r"[-+.\d][-+.\de:;,\s]*")


def parse(text: object, name: str) -> Any:
    """A number, a vector, a matrix with ; between its rows, or else what was given."""
    if not isinstance(text, str):
        return text
    word = text.strip().lower()
    if word in _WORDS:
        return _WORDS[word]
    if not (word.startswith("[") or _NUMERIC.fullmatch(word)):
        return text
    if re.fullmatch(r"-?\d+,\d+(e[-+]?\d+)?", word):
        raise ValueError(
            phrase(
                "{} is {}; write a decimal with a point, and two numbers in brackets", name, text
            )
        )
    try:
        rows = [_row(row) for row in word.removeprefix("[").removesuffix("]").split(";")]
        matrix = np.array(rows)
    except (ValueError, ArithmeticError):
        raise ValueError(
            phrase(
                "{} is {}; it must be a number, a range such as 0:10:50, or a matrix such as "
                "[1 2; 3 4], of up to {:,} entries",
                name,
                text,
                _MOST_ENTRIES,
            )
        ) from None
    return matrix.item() if matrix.size == 1 else matrix[0] if len(rows) == 1 else matrix


def _row(text: str) -> Array:
    return np.concatenate([[], *map(_run, text.replace(",", " ").split())])


def _run(text: str) -> Array:
    """first, first:last or first:step:last."""
    first, *rest = map(float, text.split(":"))
    if not rest:
        return np.array([first])
    step, last = [1, *rest] if len(rest) == 1 else rest
    length = int((last - first) / step + 1 + 1e-9)
    if not 0 < length <= _MOST_ENTRIES:
        raise ValueError
    return first + step * np.arange(length)
