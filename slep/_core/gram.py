"""Least squares on many more samples than features, as the same problem on few samples.

If RᵀR is the Gram matrix of [Â y], then ‖Â·x - y‖ = ‖R·[x; -1]‖ for every x. Making R costs as
much as n/25 passes over A, and after that A is not read again.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpstrf

from slep._core.threads import thread_count
from slep._core.types import Array
from slep._ext import tuning
from slep._ext.core.thread_pool import ThreadPool
from slep._ext.core.tiled import cholesky
from slep._ext.simd.gram import BEATS_BLAS, upper_gram

# Columns that are this far from dependence need no pivoting, for which LAPACK would start threads.
NO_PIVOTING = 1e-3


def gram_matrix(
    A: NDArray[Any], y: Array, centre: Array | None, scale: Array | None, row_scale: Array | None
) -> Array:
    """The upper triangle, for Â = (A - centre)·scale·row_scale, where None leaves a step out.

    Rows where `row_scale` is 0 are passed over, so y must be 0 there.
    """
    (m, n), k = A.shape, y.shape[1]
    centre, scale, row_scale = _filled(centre, 0, n), _filled(scale, 1, n), _filled(row_scale, 1, m)
    rows, pool = np.flatnonzero(row_scale != 0), ThreadPool(thread_count(m * n))
    # Past that width the threads' own sums would take too much memory.
    is_own = BEATS_BLAS and n <= tuning.TILED_GRAM_COLUMNS
    if is_own and A.dtype == float and A.flags.aligned:
        return upper_gram(pool, A, y, rows, centre, scale, row_scale)
    # A block is a copy, so it must be small beside A.
    height = max(min(tuning.BLOCK_ENTRIES // n, m // 16), 256)
    gram = np.zeros((n + k, n + k), order="F")
    for some in np.split(rows, range(height, len(rows), height)):
        block = A[some].astype(float, copy=False)
        if is_own:
            every = np.arange(len(some))
            gram += upper_gram(pool, block, y[some], every, centre, scale, row_scale[some])
            continue
        block -= centre
        block *= scale
        block *= row_scale[some, None]
        gram[:n, :n] += (block.T @ block).T
        gram[:n, n:] += block.T @ y[some]
        gram[n:, n:] += y[some].T @ y[some]
    return gram


def _filled(values: Array | None, default: float, size: int) -> Array:
    return np.full(size, float(default)) if values is None else np.ravel(values)


def gram_root(gram: Array, lengths: Array, shortest: float = 0) -> tuple[Array, float]:
    """R in Fortran order, and how far the columns are from dependence, as a share of their length.

    The lengths are given, and `gram` is overwritten. Pivoting copes with dependent columns. One of
    at most the `shortest` length gets no pivot.
    """
    count = np.count_nonzero(lengths > shortest)
    lengths = np.where(lengths > shortest, lengths, 1)
    gram /= lengths
    gram /= lengths[:, None]
    factor, pivots, rank = np.array(gram.T, order="F"), np.arange(len(gram)), len(gram)
    if cholesky(factor) and factor.diagonal().min() > NO_PIVOTING:
        factor = factor.T
    else:
        del factor
        factor, pivots, rank, _ = dpstrf(gram, overwrite_a=True)
        pivots -= 1
    factor[np.tri(len(gram), k=-1, dtype=bool)] = 0
    root = np.empty((max(rank, 1), len(gram)), order="F")
    root[:, pivots] = factor[: len(root)]
    root *= lengths
    return root, float(factor.diagonal()[:rank].min(initial=1)) if rank >= count else 0.0
