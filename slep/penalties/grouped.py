"""Sums of Euclidean norms over groups of features.

`groups` is a list of index arrays, or one label a feature. With several tasks a group holds whole
rows of the coefficients, under the Frobenius norm.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from slep._ext.arguments import nonnegative
from slep._ext.penalties import overlapping, tree
from slep._ext.penalties.nesting import blocks
from slep._types import Array, ArrayLike
from slep.penalties.base import Kernel, Penalty, checked_weights, row_weights
from slep.penalties.index_sets import IndexSets


class _SumOfNorms(Penalty):
    groups: Any
    weights: Any

    clipping = "before"

    def _set_groups(self) -> None:
        groups = IndexSets(self.groups)
        self._set(groups=groups, weights=checked_weights(self.weights, len(groups), "group"))

    def _weights_or_root_sizes(self) -> Array:
        return np.sqrt(self.groups.sizes) if self.weights is None else self.weights


class _Partition(_SumOfNorms):
    def __post_init__(self) -> None:
        if self.groups is None:
            self._set(weights=checked_weights(self.weights))
            return
        self._set_groups()
        members = np.sort(self.groups.members)
        if len(repeated := members[1:][members[1:] == members[:-1]]):
            raise ValueError(
                f"groups holds the index {repeated[0]} more than once, but they must be disjoint; "
                "for nested groups use Tree, and for others Overlapping"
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
            forest = self.groups.nesting(n, (1 - l1_ratio) * self._weights_or_root_sizes())
        return tree.Tree(forest, k, l1_ratio)


def _share(l1_ratio: Any) -> float:
    share = nonnegative(l1_ratio, "l1_ratio")
    if share > 1:
        raise ValueError(f"l1_ratio is {share:g}; it must be from 0 to 1")
    return share


@dataclass(frozen=True, eq=False)
class Group(_Partition):
    """The group lasso (Yuan and Lin, 2006), which keeps or drops each group whole.

        Σ_g weights[g]·‖x_g‖

    Args:
        groups: Disjoint index arrays, or one label a feature. A feature in no group is
            unpenalised. By default each feature is a group: the multi-task lasso.
        weights: One a group, in the sorted order of labels; by default the root of its size. A
            weight of 0 leaves the group unpenalised.
    """

    groups: Any = None
    weights: ArrayLike | None = None

    def kernel(self, n: int, k: int) -> Kernel:
        return self._mixed_kernel(n, k, 0)


@dataclass(frozen=True, eq=False)
class SparseGroup(_Partition):
    """The sparse-group lasso (Simon et al., 2013): few groups, and few features within them.

        l1_ratio·‖x‖₁ + (1 - l1_ratio)·Σ_g weights[g]·‖x_g‖

    Args:
        groups: Disjoint index arrays, one label a feature, or None for one group a feature.
        l1_ratio: From 0, the group lasso, to 1, the lasso.
        weights: One a group; by default the root of its size.
    """

    groups: Any
    l1_ratio: float
    weights: ArrayLike | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(l1_ratio=_share(self.l1_ratio))

    def kernel(self, n: int, k: int) -> Kernel:
        return self._mixed_kernel(n, k, self.l1_ratio)


@dataclass(frozen=True, eq=False)
class Tree(_SumOfNorms):
    """The tree-structured group lasso (Jenatton et al., 2011; Liu and Ye, 2010).

        Σ_g weights[g]·‖x_g‖

    Args:
        groups: Index arrays in any order, of which any two are disjoint or nested. No root is
            needed. A feature in no group of positive weight is unpenalised.
        weights: One a group, by default 1.
    """

    groups: Any
    weights: ArrayLike | None = None

    def __post_init__(self) -> None:
        self._set_groups()

    def kernel(self, n: int, k: int) -> Kernel:
        weights: Any = np.ones(len(self.groups)) if self.weights is None else self.weights
        return tree.Tree(self.groups.nesting(n, weights), k)


@dataclass(frozen=True, eq=False)
class Overlapping(_SumOfNorms):
    """The sum of norms over any groups (Yuan, Liu and Ye, 2011). Its zeros are a union of groups.

        l1_ratio·‖x‖₁ + (1 - l1_ratio)·Σ_g weights[g]·‖x_g‖

    Args:
        groups: Index arrays, which may overlap.
        weights: One a group; by default the root of its size.
        l1_ratio: From 0 to 1.
    """

    groups: Any
    weights: ArrayLike | None = None
    l1_ratio: float = 0.0

    def __post_init__(self) -> None:
        self._set_groups()
        self._set(l1_ratio=_share(self.l1_ratio))

    def kernel(self, n: int, k: int) -> Kernel:
        self.groups.check_size(n)
        members, starts = self.groups.members, self.groups.starts
        weights = (1 - self.l1_ratio) * self._weights_or_root_sizes()
        return overlapping.Overlapping(
            n, members, starts[:-1], starts[1:], weights, self.l1_ratio, k
        )
