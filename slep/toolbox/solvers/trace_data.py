"""The arguments and the matrix products of the trace-norm solvers.

Every dense product here runs on SciPy's BLAS, as the SVDs do. NumPy has a thread pool of its own,
and taking turns between the two can cost milliseconds a call.
"""

import numpy as np
import scipy.sparse
from scipy.linalg import blas

from slep._core.types import Array, ArrayLike, MatrixLike
from slep._ext.core.arguments import finite_array, real_array, vector
from slep._ext.toolbox.trace.losses import matmul


def either_order(value: ArrayLike, name: str) -> Array:
    """A contiguous array of finite doubles, in the memory order given."""
    array = real_array(value, name)
    return finite_array(array.T, name).T if array.flags.f_contiguous else finite_array(array, name)


def read_design(value: MatrixLike, name: str = "A") -> MatrixLike:
    """A dense matrix, or a valid CSR matrix, of finite doubles."""
    sparse = scipy.sparse.issparse(value)
    A = value if sparse else either_order(value, name)
    if A.ndim != 2:
        raise ValueError(f"{name} has shape {A.shape}; it must be a matrix, one row per sample")
    if sparse:
        A = scipy.sparse.csr_array(A)
        A.check_format()
        A.data = finite_array(A.data, name)
    return A


def read_responses(value: ArrayLike, m: int) -> tuple[Array, bool]:
    """Y as an m x k matrix, and whether it came with one dimension."""
    Y = either_order(value, "Y")
    if Y.ndim < 2 or (m > 1 and Y.shape == (1, m)):
        return vector(Y, "Y", m, "row of A")[:, None], Y.ndim < 2
    if Y.ndim > 2 or len(Y) != m:
        raise ValueError(f"Y has shape {Y.shape}; it needs {m} rows, one per row of A")
    return Y, False


def times(A: MatrixLike, X: Array) -> Array:
    return matmul(A, X) if isinstance(A, np.ndarray) else A @ X


def gram(A: Array) -> Array:
    """The upper triangle of AᵀA, with zeros below it, in Fortran order."""
    return blas.dsyrk(1, A, trans=1) if A.flags.f_contiguous else blas.dsyrk(1, A.T)


def inner(a: Array, b: Array) -> float:
    return blas.ddot(a.ravel(), b.ravel()) if a.size else 0.0


def squared_norm(a: Array) -> float:
    entries = a.ravel("K")
    return inner(entries, entries)
