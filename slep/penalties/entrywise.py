"""Penalties made of absolute values."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Indices
from slep._ext.core.arguments import choice, nonnegative
from slep._ext.penalties import fused
from slep._ext.penalties.columnwise import ColumnWise
from slep._ext.penalties.fused_rows import FusedRows
from slep._ext.penalties.weighted_l1 import WeightedL1
from slep.penalties.base import (
    Kernel,
    Penalty,
    Weighted,
    Weights,
    excluded_rows,
    feature_weights,
    rank_weights,
    row_weights,
)
from slep.penalties.column_map import ColumnMap
from slep.penalties.derived import EachResponse, on_penalised
from slep.penalties.grouped import Tree
from slep.penalties.terms import Norms


@dataclass(frozen=True, eq=False)
class L1(Weighted):
    """The lasso, which selects single features.

        Ω(x) = Σ_j weights[j]·|x_j|

    Args:
        weights: One weight per feature (default 1), or a Series or a dict from feature names to
            weights. A weight of 0 leaves the feature unpenalised, and Inf keeps it out of the
            model. With several responses or tasks, it applies to all coefficients of the feature.

    References:
        Tibshirani (1996). Regression shrinkage and selection via the lasso. Journal of the Royal
            Statistical Society B 58.
    """

    weights: Weights = None

    by_rows = True
    clipping = "before"

    def __post_init__(self) -> None:
        self._set(weights=feature_weights(self.weights))

    def kernel(self, n: int, k: int) -> Kernel:
        return WeightedL1(row_weights(self.weights, n), k)

    def unpenalised(self, kernel: Kernel) -> NDArray[np.bool_] | None:
        return None if self.weights is None else super().unpenalised(kernel)

    def terms(self, live: Indices, n: int, k: int) -> Norms:
        return Norms.of_entries(row_weights(self.weights, n)[live].repeat(k))

    def excluded(self, n: int) -> NDArray[np.bool_] | None:
        return excluded_rows(self.weights, n)

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        weights = rank_weights(self.weights, columns)
        if not columns.has_categoricals:
            return L1(columns.by_feature(weights))
        groups = Tree(*columns.norms((columns.singles(), weights)))
        return groups if k == 1 else EachResponse(groups)


@dataclass(frozen=True, eq=False)
class Fused(Penalty):
    """The fused lasso, which makes neighbouring coefficients equal, and many of them 0.

        Ω(x) = ‖x‖₁ + fusion·Σ_j |x_{j+1} - x_j|

    Use it for features that have an order, such as positions or wavelengths.

    Args:
        fusion: The weight of the differences between neighbours, at least 0.
        along: Which coefficients are neighbours. "features" (the default) compares consecutive
            features within each response or task. "tasks" compares each feature's coefficients in
            consecutive responses or tasks.

    References:
        Tibshirani, Saunders, Rosset, Zhu and Knight (2005). Sparsity and smoothness via the fused
            lasso. Journal of the Royal Statistical Society B 67.
    """

    fusion: float
    along: Literal["features", "tasks"] = "features"

    clipping = "after"

    def __post_init__(self) -> None:
        self._set(fusion=nonnegative(self.fusion, "fusion"))
        choice(self.along, "along", ("features", "tasks"))

    @property
    def by_rows(self) -> bool:
        return self.along == "tasks"

    @property
    def ties_features(self) -> bool:
        return self.along == "features" and self.fusion > 0

    def kernel(self, n: int, k: int) -> Kernel:
        if self.by_rows:
            return FusedRows(n, k, 1, self.fusion)
        chain = fused.Fused(n, 1, self.fusion)
        return chain if k == 1 else ColumnWise(chain, k)

    def terms(self, live: Indices, n: int, k: int) -> Norms:
        size = k if self.by_rows else n
        firsts = np.arange(size - 1, dtype=float)
        edges = np.column_stack([firsts, firsts + 1, np.ones(size - 1)])
        chain = Norms.of_entries(np.ones(size)) + Norms.of_edges(size, edges, self.fusion)
        if self.by_rows:
            return chain.restricted(np.arange(k)).in_each_row(len(live))
        return chain.restricted(live).in_each_column(k)

    def unpenalised(self, kernel: Kernel) -> None:
        return None

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        columns.refuse_categoricals("Fused")
        return on_penalised(self, columns)
