"""Least squares on many more samples than features, as the same problem on few samples.

If RᵀR is the Gram matrix of [Â y], then ‖Â·x - y‖ = ‖R·[x; -1]‖ for every x. Making R costs as
much as n/15 passes over A, and after that A is not read again.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpstrf

from slep._core.types import Array, Indices
from slep._ext import tuning
from slep._ext.core.thread_pool import ThreadPool
from slep._ext.core.tiled import cholesky, upper_gram

# Columns that are this far from dependence need no pivoting, for which LAPACK would start threads.
NO_PIVOTING = 1e-3


def gram_matrix(
    A: NDArray[np.generic],
    y: Array,
    centre: Array | None,
    scale: Array | None,
    row_scale: Array | None,
    *,
    pool: ThreadPool | None = None,
) -> Array:
    """The upper triangle, for Â = (A - centre)·scale·row_scale, where None leaves a step out.

    y must be 0 in the rows where `row_scale` is, which are passed over. A `pool` of several
    threads takes the place of BLAS's own, where those would wait for each other too often.
    """
    (m, n), k = A.shape, y.shape[1]
    is_plain = A.dtype == float and centre is None and scale is None and row_scale is None
    height = tuning.BLOCK_ENTRIES // n
    # A block that is copied must also be small beside A.
    height = max(height, 2048) if is_plain else max(min(height, m // 16), 256)
    is_tiled = pool is not None and pool.threads > 1 and n <= tuning.TILED_GRAM_COLUMNS
    gram = np.zeros((n + k, n + k), order="F")
    for first in range(0, m, height):
        rows: slice | Indices = slice(first, first + height)
        if row_scale is not None and not row_scale[rows].all():  # as in a fold
            rows = first + np.flatnonzero(row_scale[rows])
        block = A[rows].astype(float, copy=not is_plain and isinstance(rows, slice))
        if centre is not None:
            block -= centre
        if scale is not None:
            block *= scale
        if row_scale is not None:
            block *= row_scale[rows, None]
        if pool and is_tiled and min(block.shape) > 1:
            gram[:n, :n] += upper_gram(
                pool, block if A.flags.forc and block.flags.aligned else block.copy()
            )
        else:
            gram[:n, :n] += (block.T @ block).T
        gram[:n, n:] += block.T @ y[rows]
        gram[n:, n:] += y[rows].T @ y[rows]
    return gram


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
