"""Tell SciPy's sparse matrices from other input, in a way that a type checker can follow."""

from typing import TypeGuard

import scipy.sparse

from slep._core.types import MatrixLike


def is_sparse(A: MatrixLike) -> TypeGuard["scipy.sparse.coo_array"]:
    """Of any format. SciPy declares no methods for their common base, so one stands for all."""
    return scipy.sparse.issparse(A)


def densified(A: MatrixLike) -> MatrixLike:
    """A sparse matrix as an array, and anything else as it is."""
    return A.toarray() if is_sparse(A) else A
