"""Groups of indices, as users give them and as kernels take them."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set, Sized
from itertools import chain, compress, islice
from typing import Any, TypeAlias, overload

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.labels import (
    ABSENT,
    Keyed,
    Labels,
    as_labels,
    is_numbering,
    is_pandas,
    label_array,
    places,
    quoted,
    unzipped,
)
from slep._core.types import Array, ArrayLike, Indices
from slep._ext.core.arguments import indices
from slep._ext.penalties.nesting import Nesting, OverlapError, nested

LARGEST_INDEX = 2**31 - 2

# A field has one type for what is given, lists of indices or labels, and what is kept, IndexSets.
Groups: TypeAlias = Any


class IndexSets(Sequence[Indices]):
    """An immutable list of index arrays: set i is members[starts[i]:starts[i + 1]].

    It is made from such a list, or from one label per index; the sets then come in the sorted order
    of their labels, and `labelled` is the number of labels.

    Attributes:
        labels: That of each set, or None.
        by_name: The number of each index's set under the index's name, if a Series or a dict gave
            one label per name. Until `arranged`, the indices are in that order.
        names: What the indices stand for, if the sets were lists of names, or were `arranged`.
        lists_names: Whether they were such lists, and are not yet `arranged`.
    """

    labels: Labels | None = None
    by_name: Keyed | None = None
    names: Labels | None = None
    lists_names = False

    def __init__(self, groups: Groups) -> None:
        self.labelled: int | None = None
        if is_pandas(groups) and groups.shape[1:] == (1,):
            groups = groups.iloc[:, 0]
        keys, values = unzipped(groups)
        if isinstance(groups, IndexSets):
            self.labels, self.by_name = groups.labels, groups.by_name
            self.names, self.lists_names = groups.names, groups.lists_names
            members, sizes, self.labelled = groups.members, groups.sizes, groups.labelled
        elif (
            isinstance(groups, str | set)
            or scipy.sparse.issparse(groups)
            or not _has_length(groups)
        ):
            raise ValueError(
                f"groups is {groups!r:.60}; it must be a list of index arrays, or one label per "
                "feature, such as np.arange(n) // 10"
            )
        elif _has_names(values, keys is not None):
            self.labels, self.lists_names = keys, True
            self.names, members, sizes = _from_names(values)
        elif len(values) and not _is_list(next(iter(values))):
            self.labels, codes = _from_labels(values)
            members, sizes = np.argsort(codes, kind="stable"), np.bincount(codes)
            self.labelled = len(members)
            if keys is not None:
                self.by_name = Keyed(keys, codes, not isinstance(groups, Mapping))
        else:
            self.labels = keys
            members, sizes = _from_lists(values)
        self.members: Indices = members
        self.starts: Indices = np.concatenate([[0], np.cumsum(sizes)]).astype(np.intp)
        self.members.flags.writeable = self.starts.flags.writeable = False

    @classmethod
    def of_runs(
        cls, members: ArrayLike, starts: ArrayLike, labels: Labels | None = None
    ) -> "IndexSets":
        sets = cls([])
        sets.members, sets.starts = np.array(members, np.intp), np.array(starts, np.intp)
        sets.labels = labels
        return sets

    @property
    def mentioned(self) -> Labels | None:
        """The names of the features, if the sets go by name."""
        if self.by_name is not None:
            return self.by_name.labels
        return self.names if self.lists_names else None

    @property
    def sizes(self) -> Indices:
        return np.diff(self.starts)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @overload
    def __getitem__(self, i: int) -> Indices: ...
    @overload
    def __getitem__(self, i: slice) -> list[Indices]: ...
    def __getitem__(self, i: int | slice) -> Indices | list[Indices]:
        if isinstance(i, slice):
            return [self[j] for j in range(len(self))[i]]
        i = range(len(self))[i]
        return self.members[self.starts[i] : self.starts[i + 1]]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, IndexSets) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<{len(self)} groups>"

    def _key(self) -> tuple[Hashable, ...]:
        listed = tuple(self.names or ()) if self.lists_names else None
        return self.members.tobytes(), self.starts.tobytes(), self.by_name, listed

    def arranged(self, names: Labels | None) -> "IndexSets":
        """The same sets, in the same order, of the positions of these features."""
        if self.by_name is not None:
            sets = IndexSets(self.by_name.arranged(names, "groups", "feature"))
        elif self.lists_names:
            sets = IndexSets.of_runs(_found(self.names or [], names)[self.members], self.starts)
        else:
            return self
        sets.labels, sets.names = self.labels, names
        return sets

    def check_size(self, n: int, of: str = "feature") -> None:
        """Raise a ValueError unless these are sets of n things."""
        if self.labelled not in (None, n):
            raise ValueError(
                f"groups has {self.labelled} labels but there are {n} {of}s; give one per {of}"
            )
        if self.members.max(initial=-1) >= n:
            raise ValueError(
                f"groups holds the index {self.members.max()} but there are {n} {of}s, which are "
                f"counted from 0 to {n - 1}"
            )

    def check_cover(
        self,
        n: int,
        of: str = "feature",
        names: Labels | NDArray[Any] | None = None,
        needed: NDArray[np.bool_] | bool = True,
    ) -> None:
        """Raise a ValueError unless each of n things that is `needed` is in a set."""
        if alone := np.flatnonzero((np.bincount(self.members, minlength=n) == 0) & needed).tolist():
            names, which = (
                self.names if names is None else names,
                f"{quoted(alone)} (counted from 0)",
            )
            if names is not None and not is_numbering(names):
                which = quoted(as_labels([names[j] for j in alone]))
            raise ValueError(
                f"the {of} {which} is in no group, so it would go unpenalised; put each {of} in a "
                "group. To leave some unpenalised on purpose, give them a group of weight 0, "
                "or name them in unpenalized"
            )

    def incidence(self, n: int) -> scipy.sparse.csc_array:
        """The n things x the sets, with 1 for a member."""
        self.check_size(n)
        parts = np.ones(len(self.members)), self.members, self.starts
        return scipy.sparse.csc_array(parts, (n, len(self)), copy=True)

    def check_distinct(self) -> None:
        """Raise a ValueError if a set holds an index twice."""
        pairs = np.sort(np.arange(len(self)).repeat(self.sizes) * 2**31 + self.members)
        if len(repeated := pairs[1:][pairs[1:] == pairs[:-1]]):
            group, index = divmod(repeated[0], 2**31)
            raise ValueError(f"groups[{group}] holds the index {index} more than once")

    def nesting(self, n: int, weights: Array, of: str = "feature") -> Nesting:
        """The forest of these sets of n things, or a ValueError if they make none."""
        self.check_size(n, of)
        try:
            return nested(n, self.starts[:-1], self.starts[1:], weights, self.members)
        except OverlapError as error:
            raise ValueError(
                f"groups[{error.args[0]}] repeats an index, or overlaps another group although "
                "neither contains the other; for such groups use Overlapping or LatentGroup"
            ) from None


def _has_length(groups: Sized) -> bool:
    try:
        return len(groups) >= 0
    except TypeError:
        return False


def _is_list(entry: Sized) -> bool:
    return not np.isscalar(entry) and _has_length(entry)


def _has_names(values: Any, has_keys: bool) -> bool:
    """Whether the sets are lists of names. Beside such a list, a name under a key is a set too."""
    if getattr(values, "ndim", 0) == 1 and values.dtype != object:
        return False
    lists = (entry for entry in (values if has_keys else islice(values, 1)) if _is_list(entry))
    return isinstance(next(chain.from_iterable(lists), None), str)


def _from_names(groups: Iterable[Any]) -> tuple[Labels, Indices, Indices]:
    """The distinct names in the order met, and the sets of their places."""
    seen: dict[Hashable, int] = {}
    lists = (as_labels(group if _is_list(group) else [group]) for group in groups)
    try:
        parts = [sorted({seen.setdefault(name, len(seen)) for name in names}) for names in lists]
    except TypeError:
        raise ValueError(
            "groups holds a list within a group; give each group as one flat list of names"
        ) from None
    members = np.fromiter(chain.from_iterable(parts), np.intp)
    return list(seen), members, np.array(list(map(len, parts)), np.intp)


def _found(wanted: Labels, names: Labels | None) -> Indices:
    if names is None:
        raise ValueError(
            f"groups lists names such as {quoted(wanted, 2)}, but the features have none; give A "
            "as a frame, or give indices"
        )
    found = places(wanted, names)
    if absent := list(compress(wanted, found == ABSENT)):
        raise ValueError(f"groups lists {quoted(absent)}, but there is no such column")
    if repeated := list(compress(wanted, found < 0)):
        raise ValueError(
            f"groups lists {quoted(repeated)}, but several columns have that name; rename them"
        )
    return found


def _from_labels(groups: ArrayLike) -> tuple[Labels, Indices]:
    """The distinct labels in sorted order, and the place of each entry among them."""
    try:
        labels = label_array(groups)
        distinct, codes = np.unique(labels, return_inverse=True)
    except (TypeError, ValueError):
        raise ValueError(
            "groups mixes kinds of entries, or has missing ones; give only index arrays, only "
            "numbers or only strings"
        ) from None
    if (labels != labels).any():
        raise ValueError("groups holds NaN; every feature needs a label")
    return distinct.tolist(), codes


def _as_indices(group: ArrayLike | Set[int], i: int) -> NDArray[np.number]:
    try:
        part = np.asarray(sorted(group) if isinstance(group, Set) else group)
    except ValueError:  # ragged
        part = None
    if part is None or part.ndim != 1 or part.dtype.kind not in "iuf":
        raise ValueError(
            f"groups[{i}] is {group!r:.60}; it must be a list of indices. For a mask use "
            "np.flatnonzero(mask)"
        )
    return part


def _from_lists(groups: Iterable[ArrayLike | Set[int]]) -> tuple[Indices, Indices]:
    parts = [_as_indices(group, i) for i, group in enumerate(groups)]
    members = indices(np.concatenate(parts or [np.empty(0)]), "groups", 0, LARGEST_INDEX)
    return members, np.array([len(part) for part in parts], np.intp)
