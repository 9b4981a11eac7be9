"""Find the markers of a model in other files, where alleles may be swapped or on another strand."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Indices
from slep.genetics.markers import Markers, Texts

# Why a marker is left out.
ABSENT, OTHER_ALLELES, REPEATED, STRAND = "absent", "other alleles", "repeated", "unknown strand"
# If a greater share of the markers is on the other strand, so may any A/T or C/G marker be.
_STRAY_FLIPS = 0.01
_COMPLEMENTS = {"A": "T", "T": "A", "C": "G", "G": "C"}
_CHROMOSOMES = {"23": "X", "24": "Y", "25": "XY", "26": "MT", "M": "MT"}


class Matches(NamedTuple):
    """One entry per wanted marker.

    Attributes:
        columns: Its place among the new markers, or -1 if it is left out.
        reasons: Why it is left out, or "".
        swapped: Whether the new file counts its other allele.
        flipped: Whether the new file has it on the other strand.
        ambiguous: Whether it is A/T or C/G, so that the two cannot be told apart.
    """

    columns: Indices
    reasons: Texts
    swapped: NDArray[np.bool_]
    flipped: NDArray[np.bool_]
    ambiguous: NDArray[np.bool_]


def matches(model: Markers, used: Indices, new: Markers, by_position: bool) -> Matches:
    """Find the model's `used` markers in `new`, by name or else by chromosome and position."""
    ours, theirs = _candidates(model, used, new, by_position)
    wanted, offered = model[used[ours]], new[theirs]
    same, swapped = wanted.orientations(offered)
    same_flipped, swapped_flipped = wanted.orientations(_flipped(offered))
    is_direct = same | swapped
    # Among markers of one name, the same strand counts most, and then the same place.
    grades = (is_direct | same_flipped | swapped_flipped) * (
        1 + 2 * is_direct + (wanted.position == offered.position)
    )
    best = np.zeros(len(used), np.intp)
    np.maximum.at(best, ours, grades)
    is_best = (grades == best[ours]) & (grades > 0)
    winners = np.bincount(ours[is_best], minlength=len(used))
    chosen = np.flatnonzero(is_best & (winners[ours] == 1))

    columns, (swaps, flips) = np.full(len(used), -1), np.zeros((2, len(used)), bool)
    columns[ours[chosen]], flips[ours[chosen]] = theirs[chosen], ~is_direct[chosen]
    swaps[ours[chosen]] = ~np.where(is_direct, same, same_flipped)[chosen]
    ambiguous = _is_ambiguous(model[used])
    is_unsure = ambiguous & (flips.sum() > _STRAY_FLIPS * np.sum((columns >= 0) & ~ambiguous))
    is_absent = np.bincount(ours, minlength=len(used)) == 0
    reasons = np.select(
        [is_absent, winners == 0, winners > 1, is_unsure],
        [ABSENT, OTHER_ALLELES, REPEATED, STRAND],
        "",
    )
    is_kept = reasons == ""
    return Matches(
        np.where(is_kept, columns, -1), reasons, swaps & is_kept, flips & is_kept, ambiguous
    )


def vague_names(markers: Markers) -> set[str]:
    """The names that do not identify one marker."""
    return {name for name, count in Counter(markers.name.tolist()).items() if count > 1} | {"."}


def _candidates(
    model: Markers, used: Indices, new: Markers, by_position: bool
) -> tuple[Indices, Indices]:
    """Pairs of a place in `used` and a new marker. Where a name is vague, the position decides."""
    if model.equals(new):
        return np.arange(len(used)), used
    vague, names, places = vague_names(model), model.name[used].tolist(), _places(model[used])
    new_names = new.name.tolist()
    by_name = _index(new_names, set(names) - vague)
    has_all_names = not by_position and len(by_name) == len(names)
    by_place = {} if has_all_names else _index(_places(new), set(places) - {None})
    pairs = []
    for i, (name, place) in enumerate(zip(names, places, strict=True)):
        found = by_place.get(place, [])
        if not (by_position or name in vague):
            found = by_name.get(name) or [j for j in found if new_names[j] == "."]
        pairs += [(i, j) for j in found]
    ours, theirs = np.array(pairs, np.intp).reshape(-1, 2).T
    return ours, theirs


def _index(keys: list[Hashable], wanted: set[Hashable]) -> dict[Hashable, list[int]]:
    found = defaultdict(list)
    for j, key in enumerate(keys):
        if key in wanted:
            found[key].append(j)
    return found


def _places(markers: Markers) -> list[Hashable]:
    """None where the position is unknown. chr1 is 1, and 23 is X, as in PLINK."""
    names = markers.chromosome.tolist()
    plain = {name: name.upper().removeprefix("CHR") for name in set(names)}
    plain = {name: _CHROMOSOMES.get(text, text) for name, text in plain.items()}
    pairs = zip(names, markers.position.tolist(), strict=True)
    return [(plain[name], position) if position == position else None for name, position in pairs]


def _complements(alleles: Texts) -> Texts:
    """Only a single base has one. Any other allele stays as it is."""
    return np.array([_COMPLEMENTS.get(allele.upper(), allele) for allele in alleles.tolist()], str)


def _flipped(markers: Markers) -> Markers:
    other = None if markers.other_allele is None else _complements(markers.other_allele)
    return replace(markers, allele=_complements(markers.allele), other_allele=other)


def _is_ambiguous(markers: Markers) -> NDArray[np.bool_]:
    if markers.other_allele is None:
        return np.zeros(len(markers), bool)
    pairs = zip(markers.allele.tolist(), markers.other_allele.tolist(), strict=True)
    return np.array([_COMPLEMENTS.get(a.upper()) == b.upper() for a, b in pairs], bool)
