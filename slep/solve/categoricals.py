"""Indicators that act as an orthonormal basis of their categorical.

Let level l have the share p_l. The centred indicators over √p_l are Z, with ZᵀZ = m·(I - √p·√pᵀ).
That is m times a projection, so Z = Q·Uᵀ with QᵀQ = m·I and orthonormal U. A Euclidean norm as the
penalty keeps the coefficients in the range of U, where the problem is the one on Q. So a centre and
a scale per column are enough, and each resample has its own with no copy of A.
"""

from dataclasses import replace

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from slep._core.coding import Coding
from slep._core.types import Array
from slep.solve.results import Nonzeros, Path


class Indicators:
    """The indicators of a coding. `shares` has each level's proportion, per block of samples."""

    def __init__(self, coding: Coding, means: Array, variances: Array) -> None:
        self.features = np.flatnonzero(coding.is_categorical[coding.column_of])
        _, self._firsts, self._owners = np.unique(coding.column_of[self.features], True, True)
        self.shares, self._variances = means[:, self.features], variances[:, self.features]
        totals = np.add.reduceat(self.shares, self._firsts, axis=1)
        if not (np.isclose(totals, 1) | (totals == 0)).all():
            raise ValueError(
                "categorical columns need a solver that leaves the rows of A as they are"
            )

    @property
    def squared_scales(self) -> Array:
        """p_l, or less where missing values stand at the mean. It is 0 for a constant."""
        return self._variances / np.where(self.shares < 1, 1 - self.shares, 1)

    def seen(self, n: int) -> NDArray[np.bool_]:
        """All n features but the indicators of levels without a sample."""
        is_seen = np.ones(n, bool)
        is_seen[self.features] = (self.shares > 0).any(axis=0)
        return is_seen

    def centred(self, fits: Path, has_intercept: bool) -> Path:
        """The same predictions, from effects whose mean over the samples is 0.

        A penalty leaves them nearly so, but an unpenalised categorical could have any constant.
        """
        k = int(np.prod(fits.coef_shape[1:]))
        entries = (self.features[:, None] * k + np.arange(k)).ravel()
        effects = fits.sparse_coef[:, entries].toarray().reshape(len(fits), -1, k)
        means = np.add.reduceat(effects * self.shares.T, self._firsts, axis=1)
        changes = (means[:, self._owners] * (self.shares.T > 0)).reshape(len(fits), -1)
        fit, place = changes.nonzero()
        parts = changes[fit, place], (fit, entries[place])
        coef = fits.sparse_coef - scipy.sparse.csr_array(parts, fits.sparse_coef.shape)
        coef.sort_indices()
        intercept = fits.intercept + means.sum(axis=1).reshape(fits.intercept.shape)
        nonzeros = Nonzeros(coef.data, coef.indices.astype(np.intp), coef.indptr.astype(np.intp))
        return replace(fits, nonzeros=nonzeros, intercept=intercept * has_intercept + 0.0)
