"""Sums of Euclidean norms over groups of features. `Group` describes their arguments."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slep._core.labels import Labels
from slep._core.types import Array, Indices
from slep._ext.core.arguments import nonnegative
from slep._ext.penalties import overlapping, tree
from slep._ext.penalties.nesting import blocks
from slep.penalties.base import (
    Kernel,
    Penalty,
    Weighted,
    Weights,
    excluded_rows,
    feature_weights,
    finite,
    group_weights,
    infinite,
    rank_weights,
    row_weights,
)
from slep.penalties.column_map import ColumnMap
from slep.penalties.derived import on_penalised
from slep.penalties.index_sets import Groups, IndexSets
from slep.penalties.terms import Norms

# The relative gap of a proximal step on overlapping groups. Their dual norm errs by its root.
STEP_ACCURACY = 1e-24


class _SumOfNorms(Weighted):
    groups: Groups

    clipping = "before"

    @property
    def _l1_share(self) -> float:
        """The weight of ‖x‖₁ beside the groups."""
        return 0.0

    def _set_groups(self) -> None:
        groups = IndexSets(self.groups)
        self._set(groups=groups, weights=group_weights(self.weights, groups.labels, len(groups)))

    @property
    def has_labels(self) -> bool:
        return super().has_labels if self.groups is None else self.groups.mentioned is not None

    @property
    def mentioned(self) -> Labels:
        return super().mentioned if self.groups is None else self.groups.mentioned or ()

    @property
    def feature_groups(self) -> IndexSets | None:
        return self.groups

    def _by_position(self, names: Labels | None) -> dict[str, Any]:
        if self.groups is None:
            return super()._by_position(names)
        return {"groups": self.groups.arranged(names)}

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_] | None:
        if self.groups is not None and not self._l1_share:
            self.groups.check_cover(kernel.n)
        return super().unpenalised(kernel)

    def finite_weights(self) -> Array:
        """Return the weight of each group, as given or by default, with 1 in place of Inf."""
        return np.sqrt(self.groups.sizes) if self.weights is None else finite(self.weights)

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        l1_ratio, groups = self._l1_share, self.groups
        if groups is None:
            groups, weights = columns.singles(), rank_weights(self.weights, columns)
        else:
            groups.check_size(columns.count)
            if not l1_ratio:
                columns.check_cover(groups)
            weights = self._default_weights(columns, groups)
            weights = weights if self.weights is None else np.asarray(self.weights)
        if l1_ratio and k > 1:
            # Here the lasso term acts on single entries, which no group of rows can stand for.
            columns.refuse_categoricals(f"{type(self).__name__} on several responses")
            sets, weights = columns.norms((groups, weights))
            own = slice(1 if len(columns.free) else 0, None)
            members = [group - np.searchsorted(columns.free, group) for group in sets[own]]
            inner = copy(self)
            inner._set(groups=IndexSets(members), weights=weights[own])
            return on_penalised(inner, columns)
        terms = [(groups, np.where(infinite(weights), np.inf, (1 - l1_ratio) * finite(weights)))]
        if l1_ratio:
            terms.append((columns.singles(), l1_ratio * rank_weights(None, columns)))
        return (Overlapping if isinstance(self, Overlapping) else Tree)(*columns.norms(*terms))

    def _default_weights(self, columns: ColumnMap, groups: IndexSets) -> Array:
        return np.sqrt(columns.sum_over(groups, columns.ranks))

    def terms(self, live: Indices, n: int, k: int) -> Norms:
        l1_ratio = self._l1_share
        if self.groups is None:
            groups = Norms.of_entries((1 - l1_ratio) * row_weights(self.weights, n))
        else:
            weights = (1 - l1_ratio) * self.finite_weights()
            groups = Norms.of_sets(n, self.groups.members, self.groups.starts, weights)
        entries = Norms.of_entries(np.full(len(live) * k, l1_ratio))
        return groups.restricted(live).of_whole_rows(k) + entries

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        if self.groups is None:
            return excluded_rows(self.weights, n)
        if self.weights is None or not infinite(self.weights).any():
            return None
        self.groups.check_size(n)
        members = self.groups.members[infinite(self.weights).repeat(self.groups.sizes)]
        return np.bincount(members, minlength=n) > 0


class _Partition(_SumOfNorms):
    def __post_init__(self) -> None:
        if self.groups is None:
            self._set(weights=feature_weights(self.weights))
            return
        self._set_groups()
        members = np.sort(self.groups.members)
        if len(repeated := members[1:][members[1:] == members[:-1]]):
            j, names = repeated[0], self.groups.names
            twice = repr(names[j]) if names else f"the index {j}"
            raise ValueError(
                f"groups holds {twice} more than once, but they must be disjoint; for nested "
                "groups use Tree, and for others Overlapping or LatentGroup"
            )

    @property
    def by_rows(self) -> bool:
        return self.groups is None and self.weights is None

    def _mixed_kernel(self, n: int, k: int, l1_ratio: float) -> Kernel:
        if self.by_rows:
            row = blocks(k, np.array([0, k], np.intp), np.array([1.0 - l1_ratio]))
            return tree.RowTrees(row, n, l1_ratio)
        if self.groups is None:
            forest = blocks(n, None, (1 - l1_ratio) * row_weights(self.weights, n))
        else:
            forest = self.groups.nesting(n, (1 - l1_ratio) * self.finite_weights())
        return tree.Tree(forest, k, l1_ratio)


def _share(l1_ratio: float) -> float:
    share = nonnegative(l1_ratio, "l1_ratio")
    if share > 1:
        raise ValueError(f"l1_ratio is {share:g}; it must be from 0 to 1")
    return share


@dataclass(frozen=True, eq=False)
class Group(_Partition):
    """The group lasso, which selects or drops each group of features as a whole.

        Ω(x) = Σ_g weights[g]·‖x_g‖

    Here x_g holds the coefficients of group g, and ‖·‖ is the Euclidean norm. With several
    responses or tasks, x_g holds the group's coefficients for all of them.

    Args:
        groups: Disjoint groups that together hold every penalised feature. Give one group label per
            feature, such as [0, 0, 1, 1, 1], or a Series or a dict from feature names to group
            labels. Or list the members of each group by index or by name, such as [[0, 1], [2, 3,
            4]], or give a dict from group labels to such lists. By default each feature is its own
            group, which with several responses is the multi-task lasso.
        weights: One weight per group (default the square root of its size). They follow the order
            of the lists, or the sorted order of the labels; a Series or a dict is matched by label.
            A weight of 0 leaves the group unpenalised, and Inf keeps it out of the model.

    References:
        Yuan and Lin (2006). Model selection and estimation in regression with grouped variables.
            Journal of the Royal Statistical Society B 68.
    """

    groups: Groups = None
    weights: Weights = None

    def kernel(self, n: int, k: int) -> Kernel:
        return self._mixed_kernel(n, k, 0)


@dataclass(frozen=True, eq=False)
class SparseGroup(_Partition):
    """The sparse-group lasso, which selects few groups and few features within each.

        Ω(x) = l1_ratio·‖x‖₁ + (1 - l1_ratio)·Σ_g weights[g]·‖x_g‖

    Args:
        groups: Disjoint groups of features, as in `Group`. None makes each feature its own group.
        l1_ratio: The weight of the lasso term, from 0 (the group lasso) to 1 (the lasso).
        weights: One weight per group, as in `Group` (default the square root of its size).

    References:
        Simon, Friedman, Hastie and Tibshirani (2013). A sparse-group lasso. Journal of
            Computational and Graphical Statistics 22.
    """

    groups: Groups
    l1_ratio: float
    weights: Weights = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(l1_ratio=_share(self.l1_ratio))

    @property
    def _l1_share(self) -> float:
        return self.l1_ratio

    def kernel(self, n: int, k: int) -> Kernel:
        return self._mixed_kernel(n, k, self.l1_ratio)


@dataclass(frozen=True, eq=False)
class Tree(_SumOfNorms):
    """The tree-structured group lasso, for groups that are nested inside each other.

        Ω(x) = Σ_g weights[g]·‖x_g‖

    Dropping a group drops all the groups inside it.

    Args:
        groups: The nodes of the tree in any order, each as a list of its features, such as [[0, 1,
            2], [0, 1], [2]]. Names and dicts work as in `Group`. Any two groups must be disjoint,
            or one must contain the other. No root is needed, but every penalised feature must be in
            a group.
        weights: One weight per group (default 1). A feature is unpenalised if all its groups have
            the weight 0. It is kept out of the model if one of them has the weight Inf.

    References:
        Liu and Ye (2010). Moreau-Yosida regularization for grouped tree structure learning. NIPS.
        Jenatton, Mairal, Obozinski and Bach (2011). Proximal methods for hierarchical sparse
            coding. Journal of Machine Learning Research 12.
    """

    groups: Groups
    weights: Weights = None

    def __post_init__(self) -> None:
        self._set_groups()

    def finite_weights(self) -> Array:
        return np.ones(len(self.groups)) if self.weights is None else finite(self.weights)

    def _default_weights(self, columns: ColumnMap, groups: IndexSets) -> Array:
        """The root of the mean rank, which is 1 for columns of numbers."""
        sizes = columns.sum_over(groups, columns.is_penalised)
        return np.sqrt(columns.sum_over(groups, columns.ranks) / np.maximum(sizes, 1))

    def kernel(self, n: int, k: int) -> Kernel:
        return tree.Tree(self.groups.nesting(n, self.finite_weights()), k)


@dataclass(frozen=True, eq=False)
class Overlapping(_SumOfNorms):
    """The overlapping group lasso, which drops whole groups that may share features.

        Ω(x) = l1_ratio·‖x‖₁ + (1 - l1_ratio)·Σ_g weights[g]·‖x_g‖

    A feature stays in the model only if none of its groups is dropped. To select whole groups
    instead, such as gene sets, use `LatentGroup`.

    Args:
        groups: Lists of features, which may overlap. Names and dicts work as in `Group`. If
            l1_ratio is 0, every penalised feature must be in a group.
        weights: One weight per group (default the square root of its size). Inf keeps the group's
            features out of the model.
        l1_ratio: The weight of the lasso term, from 0 (the default) to 1.

    References:
        Yuan, Liu and Ye (2011). Efficient methods for overlapping group lasso. NIPS.
    """

    groups: Groups
    weights: Weights = None
    l1_ratio: float = 0.0

    def __post_init__(self) -> None:
        self._set_groups()
        self._set(l1_ratio=_share(self.l1_ratio))

    @property
    def _l1_share(self) -> float:
        return self.l1_ratio

    def kernel(self, n: int, k: int) -> Kernel:
        self.groups.check_size(n)
        members, starts = self.groups.members, self.groups.starts
        weights = (1 - self.l1_ratio) * self.finite_weights()
        return overlapping.Overlapping(
            n, members, starts[:-1], starts[1:], weights, self.l1_ratio, k, STEP_ACCURACY
        )
