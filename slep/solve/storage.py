"""How the certified solver reads A: a small one in its fastest form, a large one where it lies."""

from typing import Any, cast

import numpy as np
import scipy.sparse

from slep._core.matrices import as_matrix
from slep._core.types import MatrixLike
from slep._ext.designs.matrix import Matrix
from slep._ext.designs.narrow import KINDS
from slep._ext.designs.stacked import Stacked

# Up to this many entries, a dense matrix is copied where that makes it faster.
SMALL = 2**18
# Up to this many, half the rows are copied: weights of 0 on the rest take 1.2 to 1.7 times longer.
GATHERED = 2**22
# Up to this many, CSR is converted to CSC: that costs less than 20 gatherings of new columns.
FEW_NONZEROS = 2**23


def matrix_of(A: MatrixLike, name: str = "A") -> Matrix:
    if scipy.sparse.issparse(A):
        matrix = as_matrix(A, name)  # which checks the indices, as SciPy's conversion does not
        if not matrix.in_place and matrix.entries <= FEW_NONZEROS:
            return as_matrix(cast(Any, A).tocsc(), name)
        return matrix
    if isinstance(A, np.ndarray) and A.size <= SMALL and not np.ma.is_masked(A):
        A = np.asfortranarray(A)
    return as_matrix(A, name, SMALL)


def stacked(blocks: list[MatrixLike]) -> Matrix:
    """The tasks' matrices, one above the other. If any is sparse, all are made so."""
    if any(scipy.sparse.issparse(block) for block in blocks):
        blocks = [scipy.sparse.csc_array(block) for block in blocks]
    matrices = [matrix_of(block, f"A[{i}]") for i, block in enumerate(blocks)]
    if any(matrix.opaque for matrix in matrices):
        raise ValueError("A is a list with an operator in it; each task needs an explicit matrix")
    return Stacked(matrices)


def packed_share(A: MatrixLike, matrix: Matrix) -> float:
    """The share of A's entries that may be held again as doubles, in columns that were packed."""
    dtype = getattr(A[0] if isinstance(A, list | tuple) else A, "dtype", None)
    two_columns = 2 * matrix.m / max(matrix.entries, 1)  # so that any one of them always fits
    return (0.2 if dtype in KINDS else 0.3) + two_columns
