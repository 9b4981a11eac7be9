"""Products with a task's columns that carry about five more digits than doubles do.

Nearly dependent columns get large coefficients that cancel. So each factor is split into a head,
which has so few bits that the product of the heads is exact, and a tail (Ozaki et al., 2012).
"""

import math

import numpy as np

from slep._core.types import Array
from slep.solve.columns import TaskColumns


class LongProducts:
    """Products whose error is `rounding` times the sum of the sizes of their terms."""

    def __init__(self, columns: TaskColumns) -> None:
        # The centre is one more sample, whose prediction is taken off all others.
        matrix = np.column_stack([columns.stored, columns.centre])
        self.bits = (52 - max(matrix.shape).bit_length()) // 2
        self.units, self.scale = _unit(np.abs(matrix).max(axis=1)), columns.scale
        matrix /= self.units[:, None]
        self.head = self._head(matrix, 1)
        self.tail = matrix - self.head
        self.rounding = math.ldexp(1, -50 - self.bits)

    def predict(self, x: Array) -> Array:
        products = self._product(x * self.scale * self.units, self.head, self.tail)
        return products[:-1] - products[-1]

    def correlate(self, dual: Array) -> Array:
        products = self._product(np.append(dual, -dual.sum()), self.head.T, self.tail.T)
        return products * self.units * self.scale

    def _product(self, vector: Array, head: Array, tail: Array) -> Array:
        own_head = self._head(vector, _unit(np.abs(vector).max()))
        return own_head @ head + ((vector - own_head) @ head + vector @ tail)

    def _head(self, values: Array, unit: Array | float) -> Array:
        step = unit * math.ldexp(1, -self.bits)
        return np.rint(values / step) * step


def _unit(sizes: Array) -> Array:
    """The next power of 2."""
    return np.ldexp(1.0, np.frexp(sizes)[1])
