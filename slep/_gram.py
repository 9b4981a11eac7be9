"""Least squares on many more samples than features, as the same problem on few samples.

If RᵀR is the Gram matrix of [Â y], then ‖Â·x - y‖ = ‖R·[x; -1]‖ for every x. Making R costs as
much as n/15 passes over A, and after that A is not read again.
"""

from typing import Any

import numpy as np
from scipy.linalg.lapack import dpstrf

from slep._types import Array

# The entries of A that are normalised at a time.
CHUNK = 2**21
# The squares of a shorter column may have underflowed.
SHORTEST = 1e-140


def gram_matrix(A: Any, y: Array, centre: Any, scale: Any, row_scale: Any) -> Array:
    """The upper triangle, for Â = (A - centre)·scale·row_scale, where None leaves a step out."""
    (m, n), k = A.shape, y.shape[1]
    gram, height = np.zeros((n + k, n + k)), max(CHUNK // n, 2 * n)
    for first in range(0, m, height):
        rows: Any = slice(first, first + height)
        if row_scale is not None and not row_scale[rows].all():  # as in a fold
            rows = first + np.flatnonzero(row_scale[rows])
        block = A[rows].astype(float, copy=False)
        if centre is not None:
            block = block - centre
        if scale is not None:
            block = block * scale
        if row_scale is not None:
            block = block * row_scale[rows, None]
        gram[:n, :n] += block.T @ block
        gram[:n, n:] += block.T @ y[rows]
        gram[n:, n:] += y[rows].T @ y[rows]
    return gram


def gram_root(gram: Array, lengths: Array) -> Array:
    """R in Fortran order, given the lengths of the columns. Pivoting copes with dependent ones."""
    lengths = np.where(lengths > SHORTEST, lengths, 1)
    factor, pivots, rank, _ = dpstrf(gram / lengths / lengths[:, None])
    root = np.empty((max(rank, 1), len(gram)), order="F")
    root[:, pivots - 1] = np.triu(factor[: len(root)])
    return root * lengths
