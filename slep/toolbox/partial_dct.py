"""Some rows of the discrete cosine transform, as a design that is never formed."""

import numpy as np
import scipy.fft
from scipy.sparse.linalg import LinearOperator

from slep._core.types import Array, ArrayLike, Indices
from slep._ext.core.arguments import count, indices, leading

__all__ = ["partialDCT"]


class PartialDCT(LinearOperator):
    """The rows J, counted from 1, of the orthonormal DCT-II of length n. There are m of them."""

    def __init__(self, n: int, rows: Indices) -> None:
        super().__init__(np.float64, (len(rows), n))  # type: ignore[call-arg]
        self.n, self.m, self.J = n, len(rows), rows + 1
        self._rows = rows

    def _matmat(self, x: Array) -> Array:
        in_double = np.asarray(x, np.result_type(x, float))
        return scipy.fft.dct(in_double, norm="ortho", axis=0)[self._rows]

    def _rmatmat(self, w: Array) -> Array:
        spread = np.zeros((self.n, *w.shape[1:]), np.result_type(w, float))
        spread[self._rows] = w
        return scipy.fft.idct(spread, norm="ortho", axis=0, overwrite_x=True)

    _matvec, _rmatvec = _matmat, _rmatmat

    def _transpose(self) -> LinearOperator:
        return _Transposed(self)

    _adjoint = _transpose


class _Transposed(LinearOperator):
    """Unlike SciPy's own transpose, it gives the original back when transposed again."""

    def __init__(self, original: PartialDCT) -> None:
        super().__init__(np.float64, original.shape[::-1])  # type: ignore[call-arg]
        self.original = original

    def _matmat(self, w: Array) -> Array:
        return self.original._rmatmat(w)

    def _rmatmat(self, x: Array) -> Array:
        return self.original._matmat(x)

    _matvec, _rmatvec = _matmat, _rmatmat

    def _transpose(self) -> LinearOperator:
        return self.original

    _adjoint = _transpose


def partialDCT(n: int, m: int, J: ArrayLike) -> PartialDCT:
    """An m x n design made of rows of the orthonormal DCT-II, for compressed sensing.

        A_ij = sqrt(k_i / n) cos(pi (J_i - 1) (2 j - 1) / (2 n)),  k_i = 1 if J_i = 1, else 2

    Products with A and with its transpose take O(n log n) time. A solver takes A in place of a
    matrix; with nFlag 1 or 2 it then needs both mu and nu.

    Args:
        n: the length of the transform.
        m: the number of rows.
        J: distinct row numbers from 1 to n. The first m are used, in the order given.

    Returns:
        A: the operator, with the attributes n, m and J. In Python it is a SciPy LinearOperator.
    """
    n, m = count(n, "n", 1), count(m, "m")
    rows = indices(leading(J, "J", m), "J", 1, n, 1)
    distinct, counts = np.unique(rows, return_counts=True)
    if len(distinct) < m:
        raise ValueError(f"J repeats row {distinct[counts.argmax()] + 1}; its rows must differ")
    return PartialDCT(n, rows)
