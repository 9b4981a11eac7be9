"""The span of the unpenalised columns, to which a dual point must be orthogonal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dgecon

from slep._core.types import Array, Indices
from slep._ext import tuning
from slep._ext.designs.column_sums import column_sums
from slep.solve.columns import Columns, pivoted_qr


class Basis(NamedTuple):
    """`vectors`, which are orthonormal in each task, and the columns of some `sparse` features.

    `magnitudes` has the n x k weighted lengths of the columns before centring. Coefficients times
    those can be `condition` times as long as the prediction that they make. The `dependent`
    features add nothing to the span in any task.
    """

    vectors: Array
    sparse: Indices
    magnitudes: Array
    condition: float
    dependent: Indices


class FreeColumns:
    """Keeps the last basis, since the members seldom change."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.uses_sparse_columns = columns, not columns.design.matrix.opaque
        self.last: tuple[NDArray[np.bool_], Basis] | None = None

    def spanning(self, members: NDArray[np.bool_]) -> Basis:
        """The basis for these n x k entries."""
        if self.last is None or self.last[0].tobytes() != members.tobytes():
            self.last = members.copy(), self._basis(members)
        return self.last[1]

    def stop_using_sparse_columns(self) -> bool:
        """Factorise those too from now on, if that is affordable. They may be nearly dependent."""
        assert self.last is not None
        count, design = int(self.last[0].any(axis=1).sum()), self.columns.design
        if design.length * count * min(count, design.matrix.m) > tuning.AFFORDABLE_MULTIPLICATIONS:
            return False
        self.uses_sparse_columns, self.last = False, None
        return True

    def _basis(self, members: NDArray[np.bool_]) -> Basis:
        design, weights = self.columns.design, self.columns.loss.sample_weights
        features = np.flatnonzero(members.any(axis=1))
        is_sparse = self._are_sparse(features)
        sparse, dense = features[is_sparse], features[~is_sparse]
        magnitudes, condition = np.zeros(members.shape), 1.0
        if len(sparse):
            magnitudes[sparse] = np.sqrt(column_sums(design, sparse, weights))
        vectors = np.zeros((min(len(dense), design.matrix.m), design.length))
        is_needed, rank = np.zeros(len(dense), bool), 0
        for task, part in enumerate(self.columns.by_task(dense)):
            if not len(own := np.flatnonzero(members[dense, task])):
                continue
            roots = np.sqrt(weights[part.entries])
            q, r, order = pivoted_qr((part.values[own] * roots).T, part.given_sizes[own])
            vectors[: len(order), part.entries] = q.T / np.where(roots > 0, roots, np.inf)
            magnitudes[dense[own], task], kept = part.sizes[own], own[order]
            is_needed[kept], rank = True, max(rank, len(kept))
            if len(kept):
                r = r * (part.given_sizes[kept] / part.sizes[kept])
                # ‖r⁻¹‖₁, as r is its own LU factor. SciPy has dtrcon only from 1.15.
                condition = max(condition, 1 / dgecon(r, 1.0)[0])
        return Basis(vectors[:rank], sparse, magnitudes, condition, dense[~is_needed])

    def _are_sparse(self, features: Indices) -> NDArray[np.bool_]:
        design = self.columns.design
        if self.uses_sparse_columns and len(features) > tuning.MANY_SPARSE_COLUMNS:
            nonzeros = column_sums(design, features).sum(axis=1)
            is_sparse = nonzeros <= tuning.SPARSE_COLUMN_SHARE * design.length
            if np.count_nonzero(is_sparse) > tuning.MANY_SPARSE_COLUMNS:
                return is_sparse
        return np.zeros(len(features), bool)
