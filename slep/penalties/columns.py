"""A penalty that was given on a table's columns, as one on the features that code them."""

import difflib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from slep._core.coding import Coding, coding_in
from slep._core.features import TaskFeatures, names_in
from slep._core.labels import ABSENT, REPEATED, Labels, as_labels, places, quoted
from slep._core.types import Indices
from slep.penalties.base import Kernel, Penalty
from slep.penalties.column_map import ColumnMap
from slep.penalties.index_sets import IndexSets
from slep.penalties.terms import Terms

# Names of columns, or their indices from 0.
Unpenalized: TypeAlias = Iterable[Hashable] | str | None


@dataclass(frozen=True, eq=False, repr=False)
class OnColumns(Penalty):
    """`penalty` on the columns of `coding` at the indices `places`, except the free ones."""

    penalty: Penalty
    coding: Coding
    places: Indices
    is_free: NDArray[np.bool_]

    def resolved(self, k: int, is_seen: NDArray[np.bool_] | None = None) -> Penalty:
        """An ordinary penalty, for k responses. `is_seen` marks the features that vary."""
        return self.penalty.on_columns(self._map(is_seen), k)

    def __repr__(self) -> str:
        return f"<{type(self.penalty).__name__} with categorical, ID or unpenalised columns>"

    def _map(self, is_seen: NDArray[np.bool_] | None = None) -> ColumnMap:
        return ColumnMap(self.coding, self.places, self.is_free, is_seen)

    def kernel(self, n: int, k: int) -> Kernel:
        return self.resolved(k).kernel(n, k)

    def terms(self, live: Indices, n: int, k: int) -> Terms | None:
        return self.resolved(k).terms(live, n, k)

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        return self._of_one_response.excluded(n)

    @cached_property
    def _of_one_response(self) -> Penalty:
        return self.resolved(1)

    @property
    def clipping(self) -> Literal["before", "after"] | None:
        return self.penalty.clipping

    @property
    def ties_features(self) -> bool:
        return self.penalty.ties_features

    @cached_property
    def feature_groups(self) -> IndexSets | None:
        groups = self.penalty.feature_groups
        return None if groups is None else self._map().expanded(groups)


def placed(penalty: Penalty, features: TaskFeatures, n: int, unpenalized: Unpenalized) -> Penalty:
    """The penalty for a solver that is given the n features as a bare matrix."""
    first = next(filter(None, features), None)
    if isinstance(penalty, OnColumns):
        return penalty
    if unpenalized is None and (first is None or not first.goes_by_column):
        return penalty.for_features(names_in(features))
    coding = coding_in(features) or (
        Coding.of(first.names, [None] * n) if first else Coding.unnamed(n)
    )
    is_named = names_in(features) is not None
    labels = as_labels(coding.columns) if is_named else list[Hashable](range(n))
    is_free, is_id = _free(unpenalized, labels), np.diff(coding.starts) == 0
    if (is_free & is_id).any():
        ids = quoted(as_labels(coding.columns[is_free & is_id]))
        raise ValueError(
            f"unpenalized names {ids}, which looks like IDs, since nearly all its values differ; "
            "leave it out"
        )
    if not (is_free.any() or coding.goes_by_column):
        return penalty.for_features(names_in(features))
    # A penalty that goes by name need not mention the columns on which it does not act.
    spoken = penalty.mentioned
    is_kept = ~(is_free | is_id) | (places(labels, spoken) != ABSENT)
    if not penalty.has_labels or len(spoken) == len(labels):
        is_kept[:] = True
    own = np.flatnonzero(is_kept)
    by_position = penalty.for_features(
        [labels[j] for j in own] if is_named or len(own) < n else None
    )
    return OnColumns(by_position, coding, own, is_free)


def _free(unpenalized: Any, labels: Labels) -> NDArray[np.bool_]:
    is_free = np.zeros(len(labels), bool)
    if unpenalized is None:
        return is_free
    is_one = isinstance(unpenalized, str) or not np.iterable(unpenalized)
    wanted = as_labels([unpenalized] if is_one else unpenalized)
    if odd := [w for w in wanted if isinstance(w, bool | np.bool_) or not isinstance(w, Hashable)]:
        raise ValueError(
            f"unpenalized holds {odd[0]!r:.60}; it must list names of columns, or their indices "
            "from 0. For a mask use np.flatnonzero(mask)"
        )
    has_words = any(isinstance(label, str) for label in labels)
    for label, place in zip(wanted, places(wanted, labels), strict=True):
        if place == ABSENT and has_words and isinstance(label, int) and 0 <= label < len(labels):
            place = label
        if place == REPEATED:
            raise ValueError(
                f"unpenalized names {label!r:.60}, but several columns have that name; rename them"
            )
        if place == ABSENT:
            near = (
                difflib.get_close_matches(str(label), list(map(str, labels))) if has_words else []
            )
            raise ValueError(
                f"unpenalized names {label!r:.60}, but A has no such column; it has "
                f"{quoted(near or labels)}"
            )
        is_free[place] = True
    return is_free
