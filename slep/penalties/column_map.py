"""Which features code each of the columns that a penalty acts on."""

from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.coding import Coding
from slep._core.labels import as_labels, quoted
from slep._core.types import Array, Indices
from slep.penalties.index_sets import IndexSets


class ColumnMap:
    """The penalty's `count` columns are those at some `places` of a coding, which has n features.

    Attributes:
        is_penalised: For each of its columns. IDs and free columns are not.
        ranks: The dimension of each: one less than the levels that are seen, or 0 if unpenalised.
        free: The features of all free columns.
    """

    def __init__(
        self,
        coding: Coding,
        places: Indices,
        is_free: NDArray[np.bool_],
        is_seen: NDArray[np.bool_] | None,
    ) -> None:
        self.n, self.count, self._names = len(coding.names), len(places), coding.columns[places]
        self.free = np.flatnonzero(is_free[coding.column_of])
        self.is_penalised = (~is_free & (np.diff(coding.starts) > 0))[places]
        self._is_categorical = coding.is_categorical[places] & self.is_penalised
        seen = np.bincount(coding.column_of, is_seen, len(is_free))[places]
        self.ranks = np.maximum(seen - 1, 1) * self.is_penalised
        parts = np.ones(self.n), np.arange(self.n), coding.starts
        self._features = scipy.sparse.csr_array(parts, (len(is_free), self.n))[places]

    @property
    def has_categoricals(self) -> bool:
        return bool(self._is_categorical.any())

    def refuse_categoricals(self, taker: str) -> None:
        if self.has_categoricals:
            names = quoted(as_labels(self._names[self._is_categorical]))
            raise ValueError(
                f"the column {names} is categorical, which {taker} cannot handle; leave it out, "
                "convert it to numbers, or name it in unpenalized"
            )

    def check_cover(self, groups: IndexSets) -> None:
        groups.check_cover(self.count, names=self._names, needed=self.is_penalised)

    def by_feature(self, values: Array) -> Array:
        """Each feature has the value of its column if that is penalised, and else 0."""
        return np.ravel(self._features.T @ np.where(self.is_penalised, values, 0.0)).astype(float)

    def singles(self) -> IndexSets:
        """Each column as a group."""
        return IndexSets.of_runs(np.arange(self.count), np.arange(self.count + 1))

    def expanded(self, groups: IndexSets, only_penalised: bool = False) -> IndexSets:
        """Groups of columns as groups of features, some of which may be empty."""
        is_member = self.is_penalised[groups.members] | (not only_penalised)
        parts = is_member * 1.0, groups.members, groups.starts
        sets = scipy.sparse.csr_array(parts, (len(groups), self.count)) @ self._features
        sets.eliminate_zeros()
        sets.sort_indices()
        return IndexSets.of_runs(sets.indices, sets.indptr, groups.labels)

    def sum_over(self, groups: IndexSets, values: NDArray[Any]) -> Array:
        """Each group's sum of one value per column."""
        owners = np.arange(len(groups)).repeat(groups.sizes)
        return np.bincount(owners, values[groups.members], len(groups)).astype(float)

    def norms(self, *terms: tuple[IndexSets, Array]) -> tuple[IndexSets, Array]:
        """The groups of features and their weights, with one of weight 0 for the free features."""
        sets = [self.expanded(groups, only_penalised=True) for groups, _ in terms]
        members = [self.free, *(own.members for own in sets)]
        sizes = [np.array([len(self.free)]), *(own.sizes for own in sets)]
        weights = [np.zeros(1), *(own for _, own in terms)]
        size = np.concatenate(sizes)
        starts = np.append(0, np.cumsum(size[size > 0]))
        return IndexSets.of_runs(np.concatenate(members), starts), np.concatenate(weights)[size > 0]
