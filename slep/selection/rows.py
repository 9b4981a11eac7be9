"""Some rows of any kind of matrix."""

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator

from slep._core.matrices import as_matrix, canonical, is_compilable
from slep._core.sparse import is_sparse
from slep._core.types import Array, Indices, MatrixLike
from slep._ext.core.arguments import real_array
from slep._ext.core.small import gathered


def shareable(A: MatrixLike) -> MatrixLike:
    """A in a form that no fit needs to convert again. Each fit checks that it is finite."""
    if is_sparse(A):
        as_matrix(A)
        A = canonical(A.tocsc()).astype(np.float64, copy=False)
    elif not is_operator(A):
        A = real_array(A, "A")
        A = A if A.flags.forc else np.ascontiguousarray(A)
    if len(A.shape) != 2 or A.shape[0] == 0:
        raise ValueError(
            f"A has shape {A.shape}; it must be samples x features, with at least one sample"
        )
    return A


def is_operator(A: MatrixLike) -> bool:
    return hasattr(A, "matvec") or is_compilable(A)


def take_rows(A: MatrixLike, rows: Indices) -> MatrixLike:
    if not hasattr(A, "__getitem__"):
        picker = scipy.sparse.identity(A.shape[0], format="csr")[rows]
        return aslinearoperator(picker) @ aslinearoperator(A)
    return gathered(A, rows) if type(A) is np.ndarray else A[rows]


def product(A: MatrixLike, rows: Indices, columns: Indices, x: Array) -> Array:
    """A[rows][:, columns] @ x, reading no more of A than that."""
    if is_operator(A):
        whole = np.zeros((A.shape[1], x.shape[1]))
        whole[columns] = x
        return (A @ whole)[rows]
    if is_sparse(A):
        return A[:, columns][rows] @ x
    return (x.T @ gathered(A, rows, columns).T).T  # so that each column of it is contiguous
