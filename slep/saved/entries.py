"""The parts of a JSON document, each checked as it is read."""

import json
import math
import sys
from collections import Counter
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np

from slep._core.labels import quoted
from slep._core.types import Array


@dataclass(frozen=True)
class Entry:
    """A value, and where it stands, as in "columns[2].coef"."""

    value: Any
    place: str = ""

    @classmethod
    def parsed(cls, data: bytes) -> "Entry":
        try:
            return cls(json.loads(data.decode("utf-8-sig"), object_pairs_hook=_without_repeats))
        except RecursionError:
            raise ValueError("its brackets are nested too deeply") from None
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise ValueError(f"it is cut short or is not JSON ({error})") from None

    def fault(self, wanted: str) -> ValueError:
        if isinstance(self.value, list | dict):
            shown = f"a list of {len(self.value)}" if isinstance(self.value, list) else "an object"
        else:
            shown = f"{json.dumps(self.value):.40}"
        return ValueError(f"{self.place} is {shown}; it must be {wanted}")

    @property
    def is_null(self) -> bool:
        return self.value is None

    def __contains__(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def __getitem__(self, key: str) -> "Entry":
        if not isinstance(self.value, dict):
            raise self.fault("an object")
        place = f"{self.place}.{key}" if self.place else key
        if key not in self.value:
            raise ValueError(f"{place} is missing")
        return Entry(self.value[key], place)

    def entries(self, *lengths: int) -> list["Entry"]:
        """The entries of a list. If lengths are given, it must have one of them."""
        if not isinstance(self.value, list):
            raise self.fault("a list")
        if lengths and len(self.value) not in lengths:
            raise self.fault(f"a list of {' or '.join(map(str, sorted(set(lengths))))}")
        return [Entry(value, f"{self.place}[{i}]") for i, value in enumerate(self.value)]

    def integer(self, least: int, most: int) -> int:
        if type(self.value) is not int or not least <= self.value <= most:
            raise self.fault(f"a whole number from {least:,} to {most:,}")
        return self.value

    def number(self) -> float:
        # An int is compared exactly, so that one too large for a float does not overflow.
        if type(self.value) not in (int, float) or not abs(self.value) <= sys.float_info.max:
            raise self.fault("a finite number")
        return float(self.value)

    def number_or_nan(self) -> float:
        return math.nan if self.is_null else self.number()

    def numbers(self, length: int) -> Array:
        return np.array([entry.number() for entry in self.entries(length)])

    def matrix(self, rows: int, columns: int) -> Array:
        return np.array([row.numbers(columns) for row in self.entries(rows)])

    def flag(self) -> bool:
        if not isinstance(self.value, bool):
            raise self.fault("true or false")
        return self.value

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.fault("text")
        return self.value

    def choice(self, choices: Collection[str]) -> str:
        if not isinstance(self.value, str) or self.value not in choices:
            raise self.fault(f"one of {quoted(sorted(choices), 20)}")
        return self.value

    def name(self) -> Hashable:
        if isinstance(self.value, list):
            return tuple(entry._plain_name() for entry in self.entries())
        return self._plain_name()

    def _plain_name(self) -> Hashable:
        if isinstance(self.value, list | dict):
            raise self.fault("text or a number")
        return self.number() if isinstance(self.value, float) else self.value

    def names(self, *lengths: int) -> tuple[Hashable, ...]:
        return tuple(entry.name() for entry in self.entries(*lengths))

    def check_distinct(self, values: Collection[Hashable]) -> None:
        if repeated := _repeated(values):
            raise ValueError(f"{self.place} repeats {quoted(repeated)}")


def _repeated(values: Collection[Hashable]) -> list[Hashable]:
    return [value for value, count in Counter(values).items() if count > 1]


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON's readers differ in which of two equal keys they take."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError(f"an object repeats the key {quoted(_repeated([k for k, _ in pairs]))}")
    return found
