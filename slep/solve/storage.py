"""How the certified solver reads A: a small one in its fastest form, a large one where it lies."""

import numpy as np
import scipy.sparse

from slep._core.display import counted
from slep._core.limits import check_fits
from slep._core.matrices import as_matrix
from slep._core.types import MatrixLike
from slep._ext import tuning
from slep._ext.designs.matrix import Matrix
from slep._ext.designs.narrow import KINDS
from slep._ext.designs.sparse import SparseRows
from slep._ext.designs.stacked import Stacked

# The least that the solver holds: for each coefficient, and for each sample of a live column.
BYTES_PER_COEFFICIENT = 150
BYTES_PER_LIVE_ENTRY = 4
# Up to so many non-zeros, converting CSR costs less than setting up any fit.
ALWAYS_CONVERTED = 20_000


def matrix_of(A: MatrixLike, name: str = "A", few_fits: bool = False) -> Matrix:
    """For a few fits, a large CSR matrix is not converted: they need few of its columns."""
    if isinstance(A, np.ndarray):
        if A.size <= tuning.COPIED_ENTRIES and not np.ma.is_masked(A):
            A = np.asfortranarray(A)
    elif scipy.sparse.issparse(A):
        matrix = as_matrix(A, name)
        most = ALWAYS_CONVERTED if few_fits else tuning.CONVERTED_NONZEROS
        if isinstance(matrix, SparseRows) and matrix.entries <= most:
            return matrix.by_columns()
        return matrix
    return as_matrix(A, name, tuning.COPIED_ENTRIES)


def stacked(blocks: list[MatrixLike]) -> Matrix:
    """The tasks' matrices, one above the other. If any is sparse, all are made so."""
    if any(scipy.sparse.issparse(block) for block in blocks):
        blocks = [scipy.sparse.csc_array(block) for block in blocks]
    matrices = [matrix_of(block, f"A[{i}]") for i, block in enumerate(blocks)]
    if any(matrix.opaque for matrix in matrices):
        raise ValueError("A is a list with an operator in it; each task needs an explicit matrix")
    return Stacked(matrices)


def check_memory(matrix: Matrix, responses: int, support: int = 0) -> None:
    """Genotypes may be far larger than the memory, so what a fit on them holds is checked."""
    if not matrix.compact:
        return
    m, n, support = matrix.m, matrix.n, min(support, matrix.m, matrix.n)
    size = BYTES_PER_COEFFICIENT * n * responses + BYTES_PER_LIVE_ENTRY * m * support
    what = f"{support:,} markers in the model" if support else counted(responses, "trait")
    check_fits(size, f"a fit of {m:,} samples, {n:,} markers and {what}", "ask for fewer")


def packed_share(A: MatrixLike, matrix: Matrix) -> float:
    """The share of A's entries that may be held again as doubles, in columns that were packed."""
    if matrix.sparse and matrix.entries <= tuning.CONVERTED_NONZEROS:
        return 1
    dtype = getattr(A[0] if isinstance(A, list | tuple) else A, "dtype", None)
    two_columns = 2 * matrix.m / max(matrix.entries, 1)  # so that any one of them always fits
    share = tuning.NARROW_PACKED_SHARE if dtype in KINDS else tuning.CERTIFIED_PACKED_SHARE
    return share + two_columns
