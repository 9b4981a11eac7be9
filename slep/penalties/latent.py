"""The group lasso whose support is a union of groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.labels import Labels
from slep._core.types import Array, Indices
from slep._ext.penalties.latent import Latent
from slep.penalties.base import Kernel, Penalty, SparseFits, Weights, group_weights
from slep.penalties.column_map import ColumnMap
from slep.penalties.index_sets import Groups, IndexSets
from slep.penalties.latent_terms import MOST_GROUPS, LatentNorms

# The kernel takes the cubes of the weights' ratios.
WIDEST_RATIO = 1e30


@dataclass(frozen=True, eq=False)
class LatentGroup(Penalty):
    """The latent group lasso, which selects whole groups that may overlap, such as gene sets.

        Ω(x) = the minimum of Σ_g weights[g]·‖v_g‖
               over all v_g that are 0 outside group g and have Σ_g v_g = x

    The selected features are a union of groups. A feature that is in no group is kept out of the
    model. With several responses or tasks, a group is selected for all of them.

    Args:
        groups: Lists of features by index or by name, which may overlap, or a dict from group
            labels to such lists.
        weights: One weight per group, as in `Group` (default the square root of its size). A weight
            of 0 leaves the group's features unpenalised. Inf keeps the group out, but its features
            may still enter with other groups.

    References:
        Jacob, Obozinski and Vert (2009). Group lasso with overlap and graph lasso. ICML.
    """

    groups: Groups
    weights: Weights = None

    clipping = "before"

    def __post_init__(self) -> None:
        groups = IndexSets(self.groups)
        if not len(groups.members):
            raise ValueError("groups holds no feature, so none could enter the model")
        groups.check_distinct()
        self._set(groups=groups, weights=group_weights(self.weights, groups.labels, len(groups)))
        weights = self._weights()[self._is_weighed()]
        if len(weights) and weights.max() / WIDEST_RATIO > weights.min():
            raise ValueError(
                f"weights runs from {weights.min():g} to {weights.max():g}, and the limit of "
                f"their ratio is {WIDEST_RATIO:g}; use 0 to leave a group unpenalised, and Inf to "
                "keep it out"
            )

    @property
    def has_labels(self) -> bool:
        return self.groups.mentioned is not None

    @property
    def mentioned(self) -> Labels:
        return self.groups.mentioned or ()

    @property
    def feature_groups(self) -> IndexSets:
        return self.groups

    def _by_position(self, names: Labels | None) -> dict[str, Any]:
        return {"groups": self.groups.arranged(names)}

    def _weights(self) -> Array:
        return np.sqrt(self.groups.sizes) if self.weights is None else np.asarray(self.weights)

    def _is_weighed(self) -> NDArray[np.bool_]:
        return (self._weights() > 0) & (self._weights() < np.inf)

    def _members(self, is_wanted: NDArray[np.bool_], n: int) -> NDArray[np.bool_]:
        """The mask of the features of some groups."""
        self.groups.check_size(n)
        members = self.groups.members[is_wanted.repeat(self.groups.sizes)]
        return np.bincount(members, minlength=n) > 0

    def _parts(self, n: int) -> tuple[scipy.sparse.csr_array, Array, NDArray[np.bool_]]:
        """The penalised features x the weighed groups, their weights, and the free features."""
        is_free, is_weighed = self._members(self._weights() == 0, n), self._is_weighed()
        table = self.groups.incidence(n)[:, is_weighed]
        table.data[is_free[table.indices]] = 0
        table.eliminate_zeros()
        return table.tocsr(), self._weights()[is_weighed], is_free

    def kernel(self, n: int, k: int) -> Latent:
        return Latent(*self._parts(n), k)

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_] | None:
        is_free = self._members(self._weights() == 0, kernel.n)
        return is_free[:, None].repeat(kernel.k, axis=1) if is_free.any() else None

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        is_out = ~self._members(self._weights() < np.inf, n)
        return is_out if is_out.any() else None

    def terms(self, live: Indices, n: int, k: int) -> LatentNorms | None:
        table, weights, _ = self._parts(n)
        used = np.unique(table[live].indices)
        if len(used) > MOST_GROUPS:
            return None
        return LatentNorms(table[live][:, used].toarray(), weights[used], k)

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        """The groups keep their places, and one of weight 0 follows for the free features."""
        self.groups.check_size(columns.count)
        sets = columns.expanded(self.groups, only_penalised=True)
        members = np.append(sets.members, columns.free)
        ranks = columns.sum_over(self.groups, columns.ranks)
        weights = np.sqrt(ranks) if self.weights is None else self._weights()
        return LatentGroup(
            IndexSets.of_runs(members, np.append(sets.starts, len(members))), np.append(weights, 0)
        )

    def chosen_groups(self, fits: SparseFits, n: int, k: int) -> NDArray[np.bool_]:
        kernel, table = self.kernel(n, k), self.groups.incidence(n).tocsr()
        is_weighed, is_free = self._is_weighed(), self._weights() == 0
        chosen = []
        for rows, values in fits:
            lengths = np.zeros(len(self.groups))
            lengths[is_weighed] = kernel.part_lengths(rows, values)
            if is_free.any():
                lengths[is_free] = table[rows].sum(axis=0)[is_free]
            chosen.append(lengths > 0)
        return np.array(chosen, bool).reshape(-1, len(self.groups))
