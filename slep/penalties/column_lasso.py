"""The lasso whose weights are learnt: one for each column of a table and each task."""

from dataclasses import dataclass

import numpy as np

from slep._core.types import Array, Indices
from slep._ext.penalties.column_norms import ColumnNorms
from slep._ext.penalties.weighted_l1 import WeightedL1
from slep.penalties.base import Kernel, Penalty, rank_weights
from slep.penalties.column_map import ColumnMap
from slep.penalties.entrywise import L1
from slep.penalties.terms import Norms


class FlatL1(L1):
    """An L1 that keeps one weight per feature on a table. The solver makes a ColumnLasso of it."""

    def on_columns(self, columns: ColumnMap, k: int) -> Penalty:
        return L1(columns.by_feature(rank_weights(self.weights, columns)))


@dataclass(frozen=True, eq=False)
class ColumnLasso(Penalty):
    """Σ_g Σ_l weights[g, l]·‖x_gl‖, where the features of a column g are neighbours.

    The kernels read the n x k `weights` in place, so that a solver can change them. `columns` has
    the first feature of each feature's column.
    """

    weights: Array
    columns: Indices

    clipping = "before"

    @property
    def by_rows(self) -> bool:
        return bool((self.columns == np.arange(len(self.columns))).all())

    def kernel(self, n: int, k: int) -> Kernel:
        if self.by_rows:
            return WeightedL1(self.weights, k)
        return ColumnNorms(self.weights, self.columns)

    def unpenalised(self, kernel: Kernel) -> np.ndarray | None:
        return None if self.weights.all() else self.weights == 0

    def terms(self, live: Indices, n: int, k: int) -> Norms:
        keys = (self.columns[live, None] * k + np.arange(k)).ravel()
        weights = self.weights[live].ravel()
        members = np.flatnonzero(weights)
        members = members[np.argsort(keys[members], kind="stable")]
        firsts = np.unique(keys[members], return_index=True)[1]
        starts = np.append(firsts, len(members))
        return Norms.of_sets(len(keys), members, starts, weights[members[firsts]])
