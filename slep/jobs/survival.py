"""A time and a status as the response of the Cox loss: which statuses are events."""

import re
from collections.abc import Sequence

import numpy as np

from slep._core import cells
from slep._core.levels import MISSING, as_level, factor_of, places_among
from slep._core.missing import missing_in
from slep._core.types import Array, LabelArray
from slep._core.warnings import warn_caller
from slep.files.messages import listed
from slep.jobs.result import Facts
from slep.jobs.wording import phrase

_YES, _NO = {"1", "true", "t", "yes", "y"}, {"0", "false", "f", "no", "n"}
_EVENT = re.compile(
    r"(1:)?(event|dead|death|died|deceased|fail(ed|ure)|relapsed?|recurre(d|nce)|progress(ed|ion)"
    r"|recurred/progressed)"
)
_CENSORED = re.compile(r"(0:)?(censor(ed)?|alive|living|survived|no event|disease ?free)")
# In a column of such a name, 1 or yes may well mean that there was no event.
_REVERSED = re.compile(r"(?<![a-z])(cens|cnsr|alive|living|survived)")
# A column with more values than this is no status.
_MOST_STATUSES = 10


def looks_like_survival(y: LabelArray) -> bool:
    """Whether one of two columns could be a time, and the other a status."""
    if y.ndim != 2 or y.shape[1] != 2:
        return False
    return any(_is_time(y[:, j]) and _is_status(y[:, 1 - j]) for j in (0, 1))


def _is_time(column: LabelArray) -> bool:
    values = _distinct(column)
    return len(values) > 3 and values.dtype.kind in "fiu" and values.min() >= 0


def _is_status(column: LabelArray) -> bool:
    values = _distinct(column)
    if values.dtype.kind not in "fiub":
        return True
    return len(values) <= min(3, len(column) - 1) and not (values % 1).any()


def _distinct(column: LabelArray) -> LabelArray:
    if column.dtype == object:
        return np.array(factor_of(column).values)
    return np.unique(column[~missing_in(column)])


def times_and_events(
    y: LabelArray, names: Sequence[str], wanted: Sequence[object], *, is_new: bool = False
) -> tuple[Array, list[str]]:
    """The two columns that the Cox loss takes, and the statuses that are events.

    A row that lacks either is NaN in both. New samples need not have all `wanted` statuses.
    """
    if y.ndim != 2 or y.shape[1] != 2:
        raise ValueError(
            phrase(
                "the response is {}, but $loss cox needs two columns, as in $response time status. "
                "Strata go in $strata, and intervals with a start and a stop are not supported",
                listed(names),
            )
        )
    time, status = names[0], names[-1]
    if _is_status(y[:, 0]) and _is_time(y[:, 1]):
        raise ValueError(phrase("{} looks like the status; put the time first in $response", time))
    if y.dtype.kind != "f" and (words := [v for v in y[:, 0] if isinstance(v, str)]):
        raise ValueError(f"{time} holds {words[0]!r:.60}, but a time must be a number")
    codes, values = factor_of(y[:, 1])
    statuses = list(map(as_level, values))
    if len(statuses) > _MOST_STATUSES:
        raise ValueError(
            f"{status} has {len(statuses):,} different values, so it cannot be a status; the "
            "second response must say whether the event occurred"
        )
    events = _named(wanted, statuses, status, is_new) if wanted else _usual(statuses, status)
    marks = np.append(places_among(statuses, events) != MISSING, np.nan)[codes]
    pairs = np.column_stack([np.where(missing_in(y[:, 0]), np.nan, y[:, 0]), marks]).astype(float)
    pairs[np.isnan(pairs).any(axis=1)] = np.nan
    return pairs, events


def _named(wanted: Sequence[object], statuses: list[str], name: str, is_new: bool) -> list[str]:
    events = []
    for given in map(as_level, wanted):
        if (place := places_among([given], statuses)[0]) == MISSING:  # a table has True as 1
            place = places_among([cells.number(given, ".")], statuses)[0]
        if place == MISSING and not is_new:
            fault = "$event is {}, but {} holds {}"
            raise ValueError(phrase(fault, given, name, listed(sorted(statuses))))
        events.append(given if place == MISSING else statuses[place])
    return list(dict.fromkeys(events))


def _usual(statuses: list[str], name: str) -> list[str]:
    """The events under a coding that needs no question."""
    keys = {status: cells.folded(status) for status in statuses}
    if all(_EVENT.fullmatch(key) or _CENSORED.fullmatch(key) for key in keys.values()):
        return [status for status, key in keys.items() if _EVENT.fullmatch(key)]
    if not _REVERSED.search(cells.folded(name)):
        if set(keys.values()) <= _YES | _NO:
            return [status for status, key in keys.items() if key in _YES]
        if set(statuses) == {"1", "2"}:
            warn_caller(
                phrase(
                    "{} holds 1 and 2, and 2 is taken for the event, as in R; set $event to choose",
                    name,
                )
            )
            return ["2"]
    raise ValueError(
        phrase(
            "{} holds {}; which of them means that the event occurred? Give it with $event. The "
            "others count as censored",
            name,
            listed(sorted(statuses)),
        )
    )


def with_strata(pairs: Array, strata: LabelArray) -> LabelArray:
    are_words = strata.dtype.kind not in "fiub"
    return np.column_stack([pairs, strata.astype(object) if are_words else strata])


def event_facts(pairs: Array, status: str, events: list[str]) -> Facts:
    total, size = int(np.nansum(pairs[:, 1])), np.count_nonzero(~np.isnan(pairs[:, 1]))
    where = f", where {status} is {' or '.join(events)}" if events else ""
    return {"events": f"{total:,}{where}; {size - total:,} censored"}


def event_name(status: str, events: list[str]) -> str:
    """What a model calls its column of events: "status=2", as it calls a level."""
    return f"{status}={'|'.join(events)}" if events else status


def status_and_events(name: str) -> tuple[str, list[str]]:
    """The reverse of `event_name`."""
    status, equals, events = name.partition("=")
    return status, events.split("|") if equals else []
