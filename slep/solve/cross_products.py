"""The sums of squares and products of A and y, which are all that least squares needs of the rows.

They are taken in one pass. Those of a training set are those of all rows, less the held-out ones.
"""

from typing import NamedTuple

import numpy as np

from slep._core.gram import gram_matrix
from slep._core.types import Array, MatrixLike
from slep.solve.samples import Samples

# The origin is the median of so many rows, and so lies within about a deviation of the mean.
PILOT_ROWS = 31
# A variance must keep this share of the squares that were summed for it.
LEAST_KEPT = 1 / 8
# Within this factor of 1, no product of two entries that matter can overflow or underflow.
SAFE_SQUARES = 2.0**200


class CrossProducts(NamedTuple):
    """`gram` is the upper triangle of the weighted Gram matrix of [A y] - origin, and a 1.

    `rounded` has each column's sum of squares over every row that went into it, which includes
    rows that were subtracted again. The rounding errors are in proportion to it.
    """

    origin: Array
    gram: Array
    rounded: Array

    @classmethod
    def of(cls, samples: Samples) -> "CrossProducts | None":
        """None if they would be inaccurate, or if a row that has weight is not finite."""
        n, weights = samples.matrix.n, samples.weights[: samples.matrix.m]
        used = np.flatnonzero(weights)
        pilot = used[np.linspace(0, len(used) - 1, PILOT_ROWS).astype(np.intp)]
        rows = np.hstack([samples.A[pilot], _responses(samples)[pilot]])
        origin = np.sort(rows, axis=0)[PILOT_ROWS // 2]
        gram = _gram(samples, origin, weights)
        rounded = gram.diagonal()[:-1]
        sizes = np.append(rounded[rounded != 0], gram[-1, -1])
        is_safe = sizes.min() > 1 / SAFE_SQUARES and sizes.max() < SAFE_SQUARES
        # The squares of a response may have underflowed, though its fit is not 0.
        if is_safe and np.abs(origin).max() < SAFE_SQUARES and rounded[n:].all():
            return cls(origin, gram, rounded)._if_accurate()
        return None

    def less(self, samples: Samples, weights: Array) -> "CrossProducts | None":
        """With these weights taken off the rows. None if too much would cancel."""
        part = _gram(samples, self.origin, weights)
        return self._replace(gram=self.gram - part)._if_accurate()

    def _if_accurate(self) -> "CrossProducts | None":
        return self if (self.mass * self.variances >= LEAST_KEPT * self.rounded).all() else None

    @property
    def mass(self) -> float:
        return self.gram[-1, -1]

    @property
    def means(self) -> Array:
        return self.origin + self.gram[:-1, -1] / self.mass

    @property
    def variances(self) -> Array:
        return self.gram.diagonal()[:-1] / self.mass - (self.gram[:-1, -1] / self.mass) ** 2

    def about(self, centre: Array | None) -> tuple[Array, Array]:
        """The Gram matrix of [A y] - centre, and the lengths that its rounding is in proportion to.

        None stands for the means.
        """
        sums = self.gram[:-1, -1]
        gram = self.gram[:-1, :-1] - np.outer(sums / self.mass, sums).T
        if centre is not None:
            away = self.means - centre
            gram += np.outer(self.mass * away, away).T
        return gram, np.sqrt(np.maximum(self.rounded, gram.diagonal()))


class SharedProducts(NamedTuple):
    """The `products` of some Samples with this A, y and weights, for fits on part of them."""

    A: MatrixLike
    y: Array
    weights: Array
    products: CrossProducts

    def covers(self, samples: Samples) -> bool:
        """Whether these samples differ in their weights alone."""
        return samples.A is self.A and np.array_equal(samples.y, self.y)

    def of(self, samples: Samples) -> CrossProducts | None:
        m = samples.matrix.m
        weights, removed = samples.weights[:m], self.weights[:m] - samples.weights[:m]
        if not removed.any():
            return self.products
        is_most = weights.sum() > removed.sum() and removed.min() >= 0
        return (is_most and self.products.less(samples, removed)) or CrossProducts.of(samples)


def _responses(samples: Samples) -> Array:
    return samples.y.reshape(-1, samples.matrix.m).T


def _gram(samples: Samples, origin: Array, weights: Array) -> Array:
    n, y = samples.matrix.n, _responses(samples)
    with np.errstate(over="ignore", invalid="ignore"):
        others, roots = np.ones((y.shape[1] + 1, len(y))), np.sqrt(weights)
        np.subtract(y.T, origin[n:, None], out=others[:-1])
        others *= roots
        return gram_matrix(np.asarray(samples.A), others.T, origin[:n], None, roots)
