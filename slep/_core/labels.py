"""The rules for labels: what is matched by label, what by position, and what is ambiguous.

pandas is never imported. Its objects are known by their attribute `iloc`.
"""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Indices, LabelArray

Labels = Sequence[Hashable]

# What `places` gives for a label that does not have just one place.
ABSENT, REPEATED = -1, -2


def is_pandas(values: object) -> bool:
    return hasattr(values, "iloc")


def as_labels(labels: Any) -> list[Hashable]:
    """Python's own objects, with None for NaN, which equals nothing."""
    if isinstance(labels, np.ndarray) and labels.dtype.kind == "U":
        return labels.tolist()
    plain = (label.item() if isinstance(label, np.number | np.str_) else label for label in labels)
    return [None if isinstance(label, float) and label != label else label for label in plain]


def label_array(values: Any, name: str = "labels") -> LabelArray:
    """An array of the type that its entries share, or of objects if they share none."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; leave those samples out")
    try:
        array = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths; it must be an array") from None
    if array.dtype.kind == "O":
        if all(isinstance(entry, int | float | np.number | np.bool_) for entry in array.flat):
            return np.array(array.tolist())
    elif array.dtype.kind in "SU" and not isinstance(values, np.ndarray):
        entries = np.asarray(values, object)  # NumPy turns ["a", nan] into ["a", "nan"]
        if not all(isinstance(entry, str | bytes) for entry in entries.flat):
            return entries
    return array


def quoted(labels: Labels, most: int = 5) -> str:
    shown = ", ".join(f"{label!r:.60}" for label in labels[:most])
    return shown if len(labels) <= most else f"{shown} and {len(labels) - most} more"


def natural_order(name: str) -> list[str | int]:
    """A sort key under which chr2 comes before chr10, and both before chrX."""
    return [int(word) if i % 2 else word for i, word in enumerate(re.split(r"([0-9]+)", name))]


def places(wanted: Labels, given: Labels) -> Indices:
    """Where each wanted label is among the given ones."""
    found: dict[Hashable, int] = {}
    for i, label in enumerate(given):
        found[label] = REPEATED if label in found else i
    return np.array([found.get(label, ABSENT) for label in wanted], np.intp)


def is_numbering(labels: Labels | NDArray[Any]) -> bool:
    """Whether these are 0, 1, 2, ..., as pandas and Genotypes put where no labels were given."""
    return all(label in (i, str(i)) for i, label in enumerate(labels))


def goes_by_position(wanted: Labels, given: Labels) -> bool:
    """Whether the labels are equal, or one side is a mere numbering that says nothing else."""
    if len(wanted) != len(given):
        return False
    if list(wanted) == list(given):
        return True
    # 1 and "1" do not match, but they are too much alike to be passed over.
    pairs: list[tuple[set[Hashable], set[Hashable]]]
    pairs = [(set(wanted), set(given)), (set(map(str, wanted)), set(map(str, given)))]
    if is_numbering(given):
        return is_numbering(wanted) or all(ours != theirs for ours, theirs in pairs)
    return is_numbering(wanted) and all(ours.isdisjoint(theirs) for ours, theirs in pairs)


@dataclass(frozen=True, eq=False, repr=False)
class Keyed:
    """The values of a Series or a dict with their labels. Only a Series `has_order`."""

    labels: tuple[Hashable, ...]
    values: NDArray[Any]
    has_order: bool

    def __post_init__(self) -> None:
        object.__setattr__(self, "values", np.array(self.values))
        self.values.flags.writeable = False

    def arranged(self, wanted: Labels | None, name: str, of: str) -> NDArray[Any]:
        """The value of each wanted label. Things without labels are numbered from 0."""
        labels = range(len(self.labels)) if wanted is None else wanted
        if self.has_order and goes_by_position(labels, self.labels):
            return self.values
        found, known = places(labels, self.labels), set(labels)
        faults = {
            f"has no entry for the {of}": list(compress(labels, found == ABSENT)),
            "repeats the label": list(compress(labels, found == REPEATED)),
            "has the unknown label": [label for label in self.labels if label not in known],
        }
        if said := [f"{fault} {quoted(which)}" for fault, which in faults.items() if which]:
            numbered = f"the {of}s have no names, so their labels count from 0; "
            raise ValueError(
                f"{name} {', and '.join(said)}; {numbered if wanted is None else ''}give one "
                f"entry per {of} under its label, or a plain array, which is matched by position"
            )
        return self.values[found]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return Keyed, (self.labels, self.values, self.has_order)

    def _key(self) -> tuple[Any, ...]:
        return self.labels, self.values.tobytes(), self.has_order

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Keyed) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return f"<values for {quoted(self.labels, 3)}>"


def unzipped(given: Any) -> tuple[tuple[Hashable, ...] | None, Any]:
    """The labels and the values of a dict, a Series or a DataFrame's rows; else None and itself."""
    if isinstance(given, Mapping):
        return tuple(as_labels(given)), list(given.values())
    if is_pandas(given):
        return tuple(as_labels(given.index)), given.to_numpy()
    return None, given


def row_labels(values: Any) -> Any:
    """The index of a pandas object, the IDs of the samples of Genotypes, or None."""
    return values.index if is_pandas(values) else getattr(values, "sample_ids", None)


def check_order(labelled: Mapping[str, Any], axis: str = "index") -> None:
    """Refuse two arguments with the same labels in different orders. None stands for no labels.

    Pairing them by label and by position are both common, and give different results.
    """
    present = [(name, labels) for name, labels in labelled.items() if labels is not None]
    for (first, ours), (second, theirs) in combinations(present, 2):
        if len(ours) == len(theirs) and _is_shuffle(ours, theirs):
            raise ValueError(
                f"{second} has the labels of {first} in its {axis}, but in another order, so it "
                f"is not clear what belongs together; reorder {second} with .loc to pair them by "
                f"label, or give {second}.to_numpy() to pair them by position"
            )


def _is_shuffle(ours: Any, theirs: Any) -> bool:
    if not (hasattr(ours, "get_loc") and hasattr(theirs, "get_loc")):
        ours, theirs = list(map(str, ours)), list(map(str, theirs))  # the IDs of a file are text
    elif ours.equals(theirs):
        return False
    ours, theirs = as_labels(ours), as_labels(theirs)
    return set(ours) == set(theirs) and ours != theirs
