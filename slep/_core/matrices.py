"""Wrap what a user gives as A, without copying it where that can be avoided."""

from typing import Protocol, TypeGuard

import numpy as np
import scipy.sparse

from slep._core.types import MatrixLike
from slep._ext import tuning
from slep._ext.core.arguments import real_array
from slep._ext.designs.dense import Dense
from slep._ext.designs.matrix import Matrix
from slep._ext.designs.narrow import KINDS, Narrow
from slep._ext.designs.operator import Operator
from slep._ext.designs.sparse import SparseColumns, SparseRows

# BLAS and the sparse kernels count rows and columns in 32 bits.
LONGEST_SIDE = 2**31 - 1


class Compilable(Protocol):
    """A matrix with a storage of its own, such as packed genotypes."""

    def compiled_matrix(self) -> Matrix: ...


def is_compilable(A: object) -> TypeGuard[Compilable]:
    """Not isinstance, which is slow for a protocol."""
    return hasattr(A, "compiled_matrix")


def as_matrix(A: MatrixLike, name: str = "A", most_widened: int = tuning.WIDENED_ENTRIES) -> Matrix:
    """A dense array, a SciPy sparse matrix or a LinearOperator. A `Design` checks its entries.

    Singles and bytes are copied as doubles only up to `most_widened` entries.
    """
    if not isinstance(A, np.ndarray):
        if is_compilable(A):
            return A.compiled_matrix()
        if scipy.sparse.issparse(A):
            return _sparse(A, name)
        if hasattr(A, "matvec"):
            _check_shape(A.shape, name)
            real_array(np.empty(0, getattr(A, "dtype", None)), name)
            return Operator(A)
    elif A.size > most_widened and A.dtype in KINDS and A.flags.aligned and not np.ma.is_masked(A):
        _check_shape(A.shape, name)
        return Narrow(np.asarray(A))
    array = real_array(A, name)
    if array.ndim == 0:
        array = array.reshape(1, 1)
    _check_shape(array.shape, name)
    return Dense(array)


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2 or shape[0] == 0:
        raise ValueError(
            f"{name} has shape {shape}; it must be samples x features, with at least one sample"
        )
    if max(shape) > LONGEST_SIDE:
        raise ValueError(f"{name} has shape {shape}; neither side may exceed {LONGEST_SIDE}")


def canonical(A: MatrixLike) -> MatrixLike:
    """A sparse matrix as CSR or CSC without duplicate entries. Its type of entry stays.

    So duplicates add up as in A.toarray(), where True + True is True, and not as in A @ x.
    """
    if A.format not in ("csr", "csc"):
        return A.tocsc() if A.ndim == 2 else A.tocsr()
    if not A.has_canonical_format:
        A = A.copy()
        A.sum_duplicates()
    return A


def _sparse(A: MatrixLike, name: str) -> Matrix:
    _check_shape(A.shape, name)
    if A.format not in ("csr", "csc"):
        A = A.tocsc()
    matrix = _compressed(A, name)
    if not matrix.is_canonical():
        A = A.copy()
        if A.indices.min() < 0 or A.indices.max() >= A.shape[A.format == "csr"]:
            raise ValueError(f"{name} is not a valid sparse matrix: an index is out of range")
        A.has_sorted_indices = A.has_canonical_format = False
        A.sum_duplicates()
        matrix = _compressed(A, name)
    matrix.count_columns()
    return matrix


def _compressed(A: MatrixLike, name: str) -> SparseColumns | SparseRows:
    by_column = A.format == "csc"
    starts = np.ascontiguousarray(A.indptr, np.intp)
    if (
        len(starts) != A.shape[by_column] + 1
        or starts[0] != 0
        or starts[-1] > min(len(A.data), len(A.indices))
        or (starts[1:] < starts[:-1]).any()
    ):
        raise ValueError(f"{name} is not a valid sparse matrix: its indptr does not fit its data")
    values = np.ascontiguousarray(real_array(A.data, name))
    places = np.ascontiguousarray(A.indices, np.int32)
    return (SparseColumns if by_column else SparseRows)(A.shape, values, places, starts)
