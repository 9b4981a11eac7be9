"""Tell a column of categories from a column of numbers that has gone wrong, and find its levels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import filterfalse

from slep._core import cells

_BAND = re.compile(r"(0|[1-9]\d*)(?: ?\+| ?(?:-|–|to) ?([1-9]\d*))( ?[^\W\d]+)?")  # 2+, 20-29 years
_INTERVAL = re.compile(r"[(\[][^,]+,[^,]+[)\]]")  # as R and pandas cut a quantity: (20,30]
_BOUND = re.compile(r"[<>≤≥].*")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"(\d{4}[-/.]\d\d?([-/.]\d\d?)?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    rf"|\d\d?\W*{_MONTH}\W*(\d\d){{0,2}}|{_MONTH}\W+(\d\d?\W+)?(\d\d){{1,2}})"
)
_TIME = r"\d+:\d\d.*"
_MOMENT = re.compile(rf"{_DATE}(\W*t?{_TIME})?|{_TIME}")
# Such as $12, 45%, 3 kg, <5, 120/80, 1.2.3, 2024-01-02 and 5 ft 11.
_QUANTITY = re.compile(
    rf"\W*\d[\d.,]*(\W*|\s+\S+|\s*[/±]\s*[\d.,]+)|(usd|eur|gbp|chf) ?[\d.,]+"
    rf"|{_MOMENT.pattern}|-?\d+ ?[a-z]+,? \+?\d.*"
)
_WITH_SUFFIX = re.compile(r"\W*\d[\d.,]*(\D+\d?)")


def is_absent(texts: Sequence[str]) -> list[bool]:
    """Which of a column's distinct cells are missing. A dash is a level beside + or one word."""
    keys = list(map(cells.folded, texts))
    absent = list(map(cells.is_missing, keys))
    levels = {key for key, is_missing in zip(keys, absent, strict=True) if not is_missing}
    if "+" in levels or (len(levels) == 1 and cells.is_word(*levels)):
        return [is_missing and key != "-" for key, is_missing in zip(keys, absent, strict=True)]
    return absent


def shows_numbers(first: Iterable[cells.Cell]) -> bool:
    """Whether a column's first cells already settle that it holds no words."""
    return any(len(cells.text_of(cell)) > 1 and cells.is_number(cell) for cell in first)


def are_words(texts: Sequence[str]) -> bool:
    """Whether a column's distinct cells, none of them missing, are names and not measurements.

    They are if none is a number and fewer than half are quantities or dates. Numbers may stand
    only as the single digits below a band, as in 0, 1, 2+.
    """
    keys = {cells.folded(text) for text in texts if not cells.is_failure(text)}
    starts = {key: start for key in keys if (start := _band_start(key)) is not None}
    others = keys - set(starts)
    if any(map(cells.is_number, others)):
        return bool(starts) and others <= set("0123456789"[: min(starts.values())])
    if starts:  # <20 is a band too
        others = {key for key in others if not _BOUND.fullmatch(key)}
    rest = [key for key in others if _INTERVAL.fullmatch(key) or not _QUANTITY.fullmatch(key)]
    # A suffix is a unit if most cells share it: 12kg and 15kg, but not 1st and 2nd.
    plain = filterfalse(_INTERVAL.fullmatch, rest)
    suffixes = Counter(found[1] for found in map(_WITH_SUFFIX.fullmatch, plain) if found)
    has_unit = 2 * max(suffixes.values(), default=0) > len(keys)
    return 2 * (len(others) - len(rest)) < len(keys) and not has_unit


def are_dates(first: Iterable[cells.Cell]) -> bool:
    """Whether a column's first cells are dates or times."""
    return all(_MOMENT.fullmatch(cells.folded(cell)) for cell in first)


def _band_start(key: str) -> int | None:
    found = _BAND.fullmatch(key)
    return int(found[1]) if found and (not found[2] or int(found[1]) < int(found[2])) else None


def spellings(texts: Sequence[str], counts: Sequence[int]) -> list[str]:
    """For each text, the commonest of those that differ from it only in letter case or spaces."""
    chosen: dict[str, str] = {}
    for _, text in sorted(zip(counts, texts, strict=True), key=lambda pair: -pair[0]):
        chosen.setdefault(cells.folded(text), text)
    return [chosen[cells.folded(text)] for text in texts]
