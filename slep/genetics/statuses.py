"""Case-control traits: those with two values, which may be words."""

import re
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from slep._core import cells
from slep._core.features import features_of
from slep._core.labels import quoted
from slep._core.levels import as_level, is_missing
from slep._core.types import Array, ArrayLike, LabelArray
from slep.genetics.columns import check_size, read_traits
from slep.genetics.tables import TraitNames, trait_names

_CASE = re.compile(r"cases?|affected|diseased?|patient|ill|sick|yes|y|pos(itive)?|present|dead")
_CONTROL = re.compile(
    r"controls?|ctrl|unaffected|healthy|well|normal|no|n|neg(ative)?|absent|alive|no[nt]?[ _-].*"
)


class Status(NamedTuple):
    """The two labels of a case-control trait."""

    control: str
    case: str


def read_values(
    values: ArrayLike, traits: TraitNames, case: ArrayLike | None, missing: float | None
) -> tuple[Array, tuple[str, ...], dict[str, Status]]:
    """The traits as numbers, their names, and the labels of those that were words: now 0 and 1."""
    cases = [] if case is None else [cells.folded(str(word)) for word in np.ravel(case).tolist()]
    try:
        entries: LabelArray = read_traits(values, "values")
    except ValueError:
        entries = np.array(values, object)
        if entries.ndim not in (1, 2) or not any(map(_is_word, entries.flat)):
            raise
        entries = entries.reshape(len(entries), -1)
    names, columns = trait_names(traits, entries.shape[1]), features_of(values)
    if columns and sorted(heads := list(map(str, columns.names))) == sorted(names):
        entries = entries[:, [heads.index(name) for name in names]]
    statuses = {}
    if entries.dtype == object:
        for name, column in zip(names, entries.T, strict=True):
            column[[_is_gap(value) for value in column]] = np.nan
            if any(map(_is_word, column)):
                column[:], statuses[name] = _coded(column, name, cases, missing)
    if strays := set(cases) - {cells.folded(status.case) for status in statuses.values()}:
        raise ValueError(f"case holds {quoted(sorted(strays))}, which is not a label of any trait")
    return check_size(read_traits(entries, "values"), "values"), names, statuses


def case_among(words: Collection[str], cases: Collection[str] = ()) -> str | None:
    """Which of two folded words means a case, if the given `cases` or the words themselves tell."""
    for found in (
        [word for word in words if word in cases],
        [word for word in words if not _CONTROL.fullmatch(word)],
        [word for word in words if _CASE.fullmatch(word)],
    ):
        if len(found) == 1:
            return found[0]
    return None


def status_of(column: Array) -> Status | None:
    """The labels of a trait with two numbers, or None. The greater is the case, as in PLINK."""
    values = np.unique(column[~np.isnan(column)]).tolist()
    return Status(*map(as_level, values)) if len(values) == 2 else None


def _is_word(value: object) -> bool:
    return isinstance(value, str) and cells.is_word(value)


def _is_gap(value: object) -> bool:
    return cells.is_missing(value) if isinstance(value, str) else is_missing(value)


def _coded(
    column: LabelArray, name: str, cases: list[str], missing: float | None
) -> tuple[Array, Status]:
    texts, places = np.unique([as_level(value).strip() for value in column], return_inverse=True)
    gaps = {"nan"} if missing is None else {"nan", as_level(missing)}
    labels = {cells.folded(text): text for text in texts.tolist() if text not in gaps}
    if len(labels) != 2:
        raise ValueError(
            f"values holds {quoted(list(labels.values()))} for the trait {name!r}; a trait given "
            "as text needs exactly two labels, for cases and controls"
        )
    case = case_among(labels, cases) or max(labels)
    (control,) = labels.keys() - {case}
    codes = [{case: 1.0, control: 0.0}.get(cells.folded(text), np.nan) for text in texts.tolist()]
    return np.array(codes)[places], Status(labels[control], labels[case])
