"""What tells markers apart: their names, places and alleles."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from slep._core.labels import quoted
from slep._core.types import Array, ArrayLike, Indices

Texts: TypeAlias = NDArray[np.str_]
Selection: TypeAlias = Indices | NDArray[np.bool_] | Sequence[int] | slice

# PLINK writes 0 for an allele that no sample has.
UNKNOWN_ALLELES = ("", "0", ".")


@dataclass(frozen=True, eq=False)
class Markers:
    """The names, positions and alleles of genetic markers. Index it like an array.

    Each attribute is an array with one entry per marker.

    Attributes:
        name: The marker's name, as text.
        chromosome: Its chromosome, as text.
        position: Its position in base pairs, or NaN if that is unknown.
        allele: The allele that the genotypes count.
        other_allele: The other allele. The attribute is None if the source does not give it.
    """

    name: Texts
    chromosome: Texts
    position: Array
    allele: Texts
    other_allele: Texts | None = None

    def __len__(self) -> int:
        return len(self.name)

    def __getitem__(self, index: Selection) -> "Markers":
        known = {name: values for name, values in vars(self).items() if values is not None}
        return Markers(**{name: values[index] for name, values in known.items()})

    def equals(self, other: "Markers") -> bool:
        """Whether these are the same markers in the same order, with the same counted alleles."""
        return self is other or (
            np.array_equal(self.name, other.name)
            and np.array_equal(self.chromosome, other.chromosome)
            and np.array_equal(self.position, other.position, equal_nan=True)
            and np.array_equal(self.allele, other.allele)
        )

    def called(self, names: set[str]) -> Indices:
        """Return the indices of the markers whose names are in the given set."""
        return np.flatnonzero([name in names for name in self.name.tolist()])

    def keys_beside(self, other: "Markers") -> tuple[list[str], list[str]]:
        """Return one list of keys for these markers and one for the others, to match them by.

        A key is the name. If that is "." or occurs twice, the position and the alleles are added.
        """
        ours, theirs = self.name.tolist(), other.name.tolist()
        counts = Counter(ours) | Counter(theirs)
        vague = {name for name, count in counts.items() if count > 1} | {"."}
        for keys, markers in (ours, self), (theirs, other):
            if vague.isdisjoint(keys):
                continue
            alleles = np.sort(markers._alleles(), axis=0)
            for j, name in enumerate(keys):
                if name in vague:
                    keys[j] += f" at {markers.chromosome[j]}:{markers.position[j]:.0f}"
                    keys[j] += "" if markers.other_allele is None else " " + "/".join(alleles[:, j])
        return ours, theirs

    def orientations(self, new: "Markers") -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Compare the alleles with those of the same markers in `new`.

        Returns:
            Two masks: where `new` may count the same allele, and where it may count the other. Both
                can be True if alleles are unknown.
        """
        ours, theirs = self._alleles(), new._alleles()
        return _may_be(ours, theirs), _may_be(ours, theirs[::-1])

    def swapped_in(self, new: "Markers") -> NDArray[np.bool_]:
        """Return the mask of the markers for which `new` counts the other allele.

        Raises a ValueError if the alleles match in neither order.
        """
        same, swapped = self.orientations(new)
        if len(wrong := np.flatnonzero(~same & ~swapped)):
            first, ours, theirs = wrong[0], self._alleles(), new._alleles()
            raise ValueError(
                f"the marker {quoted(self.name[wrong].tolist())} has other alleles than in the "
                f"fit: {'/'.join(theirs[:, first])} instead of {'/'.join(ours[:, first])}; put "
                "both files on the same strand and reference"
            )
        return ~same

    def _alleles(self) -> Texts:
        """The counted alleles above the others, in capitals, with "" for an unknown one."""
        other = np.full(len(self), "") if self.other_allele is None else self.other_allele
        alleles = np.char.upper(np.array([self.allele, other], str))
        return np.where(np.isin(alleles, UNKNOWN_ALLELES), "", alleles)


def as_text(labels: ArrayLike, name: str) -> Texts:
    """A new array of the labels as strings."""
    try:
        return np.array(labels).astype(str)
    except ValueError:
        raise ValueError(f"{name} is {labels!r:.60}; it must be a list of labels") from None


def _may_be(ours: Texts, theirs: Texts) -> NDArray[np.bool_]:
    """Whether the known alleles allow the two pairs to be the same, in this order."""
    differs = (ours != theirs) & (ours != "") & (theirs != "")
    crosses = (ours == theirs[::-1]) & (ours != "") & (ours != theirs)
    return ~(differs | crosses).any(axis=0)
