"""Folds, half-samples and bootstrap samples, as ascending row numbers.

All are drawn in the calling thread from one stream, so the number of workers cannot change them.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from slep._core.types import Indices, LabelArray
from slep._ext.core import arguments
from slep.selection.protocols import Seed

Split = tuple[Indices, Indices]


class Sampler:
    """Draws units evenly from each stratum. A unit is a row, or all rows of one of the `groups`.

    Both strata and groups are numbered from 0, with one number per row.
    """

    def __init__(
        self, strata: Indices, random_state: Seed = None, groups: Indices | None = None
    ) -> None:
        self.rng = generator(random_state)
        self.strata, self.unit_of_row, self.units = strata, groups, "rows"
        if groups is not None:
            self.strata, self.units = _commonest(strata, groups), "groups"
        self.count = len(self.strata)
        self.in_odd_stratum = np.flatnonzero((np.bincount(self.strata) % 2)[self.strata])

    def folds(self, k: object, name: str) -> "Folds":
        """Shuffle each stratum, and deal its units to the folds in turn."""
        k = arguments.count(k, name, 2)
        if k > self.count:
            raise ValueError(
                f"{name} is {k} but there are n_samples={self.count} {self.units}; every fold "
                "needs at least one"
            )
        fold = np.empty(self.count, np.intp)
        fold[self._shuffled()] = np.arange(self.count) % k
        return Folds(fold if self.unit_of_row is None else fold[self.unit_of_row])

    def halves(self, count: int, paired: bool) -> Iterator[Indices]:
        """Samples of half the units, rounded down. Paired ones come as two disjoint halves."""
        if self.count < 2:
            raise ValueError(
                f"there are n_samples={self.count} {self.units}; half-samples need at least 2"
            )
        return self._halves(count, paired)

    def _halves(self, count: int, paired: bool) -> Iterator[Indices]:
        for _ in range(count // 2 if paired else count):
            order = self._shuffled()
            if self.count % 2:
                spare = self.in_odd_stratum[self.rng.integers(len(self.in_odd_stratum))]
                order = order[order != spare]
            for side in (0, 1) if paired else (int(self.rng.integers(2)),):
                yield self._rows(order[side::2])

    def bootstraps(self, count: int) -> Iterator[Indices]:
        """Samples of as many rows as each stratum has, with replacement."""
        order, sizes = np.argsort(self.strata, kind="stable"), np.bincount(self.strata)
        stops = np.repeat(np.cumsum(sizes), sizes)
        starts = stops - np.repeat(sizes, sizes)
        for _ in range(count):
            yield np.sort(order[self.rng.integers(starts, stops)])

    def _shuffled(self) -> Indices:
        """The units, stratum after stratum, and in random order within each."""
        return np.argsort(self.strata + self.rng.random(self.count) / 2)

    def _rows(self, units: Indices) -> Indices:
        chosen = np.zeros(self.count, bool)
        chosen[units] = True
        return (chosen if self.unit_of_row is None else chosen[self.unit_of_row]).nonzero()[0]


class Folds(Sequence[Split]):
    """(train, test) for each fold, made on demand: leaving one out would hold m² numbers."""

    def __init__(self, fold_of_row: Indices) -> None:
        self.fold_of_row = fold_of_row

    def __len__(self) -> int:
        return int(self.fold_of_row.max()) + 1

    def __getitem__(self, i: Any) -> Any:
        if isinstance(i, slice):
            return [self[j] for j in range(len(self))[i]]
        held_out = self.fold_of_row == range(len(self))[i]
        return np.flatnonzero(~held_out), np.flatnonzero(held_out)

    def __repr__(self) -> str:
        return f"<{len(self)} folds of {len(self.fold_of_row)} rows>"


def strata_of(starts: Indices, classes: Indices | None) -> Indices:
    """A number for each task and class together. Task l has rows starts[l] to starts[l + 1]."""
    tasks = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
    return tasks if classes is None else crossed(tasks, classes)


def crossed(major: Indices, minor: Indices) -> Indices:
    """A number for each pair of numbers, in the order of the pairs."""
    return major * (minor.max() + 1) + minor


def renumbered(numbers: Indices) -> Indices:
    """From 0, without gaps."""
    return np.unique(numbers, return_inverse=True)[1]


def codes(labels: LabelArray, m: int, name: str) -> Indices:
    """Each of m labels as its place among the distinct ones."""
    if labels.shape not in ((m,), (m, 1)):
        raise ValueError(f"{name} has shape {labels.shape}; it needs {m} labels, one per sample")
    try:
        if (labels == labels).all():
            return np.unique(labels.ravel(), return_inverse=True)[1]
    except TypeError:
        pass
    raise ValueError(f"{name} holds missing labels, or labels of several types")


def _commonest(strata: Indices, unit_of_row: Indices) -> Indices:
    """The stratum of most of each unit's rows; of equals, the first."""
    pairs, counts = np.unique(crossed(unit_of_row, strata), return_counts=True)
    units, own = np.divmod(pairs, strata.max() + 1)
    return own[np.lexsort((-counts, units))][np.flatnonzero(np.diff(units, prepend=-1))]


def generator(random_state: Seed) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    if random_state is None or isinstance(random_state, np.random.Generator):
        return np.random.default_rng(random_state)
    if isinstance(random_state, int) and random_state >= 0:
        return np.random.default_rng(random_state)
    return np.random.default_rng(arguments.count(random_state, "random_state"))
