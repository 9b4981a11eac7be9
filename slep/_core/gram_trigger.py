"""When least squares on a tall A turns to the root of its Gram matrix.

The rule is to turn once doing without costs as much as making the root. A toolbox run cannot know
its length, so it counts the columns that it has read. A path can foresee its work from its support.
"""

import math
from typing import NamedTuple

import numpy as np

from slep._core.types import Array
from slep._ext import tuning
from slep._ext.designs.matrix import Matrix

# The fitted costs are those of a Gram matrix from BLAS, which takes this many times as long.
GRAM_SPEED_UP = 1.8
# A path's fixed cost for a root is repaid past so many entries of A times fits. Starting a path
# counts as so many more fits.
SMALL_PATH_ENTRIES, SETUP_FITS = 2**21, 7


class GramTrigger(NamedTuple):
    """For k responses that share a matrix. A limit of Inf means that the root never pays."""

    matrix: Matrix
    k: int

    def column_limit(self) -> float:
        """The columns that a run reads in the time that the root takes."""
        if not self._suits(tuning.RUN_ROWS_PER_COLUMN):
            return math.inf
        m, n = self.matrix.m, self.matrix.n
        passes = n / (GRAM_SPEED_UP * tuning.GRAM_COLUMNS_PER_PASS) + tuning.GRAM_EXTRA_PASSES
        return (n * passes + tuning.GRAM_OVERHEAD_ENTRIES / m) * 2 / (1 + self.k)

    def support_limit(self, fits: int) -> float:
        """The last support of a path that takes as long as the root does."""
        m, n, k = self.matrix.m, self.matrix.n, self.k
        is_small = m * n * k * (fits + SETUP_FITS) <= SMALL_PATH_ENTRIES
        if is_small or not self._suits(tuning.PATH_ROWS_PER_COLUMN):
            return math.inf
        per_feature = tuning.PATH_COST_PER_FEATURE + tuning.FIT_COST_PER_FEATURE * fits
        final = n * n / (GRAM_SPEED_UP * per_feature * (1 + k))
        # Only a part of a row-major A can be kept as columns. Past that, each product reads it all.
        if not self.matrix.in_place and final < tuning.DISTANT_SUPPORT_FACTOR * n:
            return min(final, n * (tuning.PATH_PACKED_SHARE + tuning.FIT_PACKED_SHARE / fits))
        return final

    def _suits(self, rows_per_column: int) -> bool:
        matrix = self.matrix
        return matrix.array is not None and matrix.m >= rows_per_column * (matrix.n + self.k)


def turning_points(final: float, fits: int) -> Array:
    """For each fit, the support past which the root repays itself on the rest of the path."""
    done = np.arange(fits) / fits
    return final * np.maximum(done / (1 - done**2), tuning.EARLIEST_TURN_SHARE)
