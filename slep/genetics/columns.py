"""Read the columns of genotypes, or of any matrix, a block at a time."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from slep._core.features import features_of
from slep._core.labels import check_order, is_pandas, row_labels
from slep._core.sparse import densified, is_sparse
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core.arguments import finite_array, real_array
from slep.genetics.genotypes import Genotypes
from slep.genetics.packing import column_blocks

# Sums of the squares of larger entries overflow.
LARGEST = 1e150


def as_columns(X: MatrixLike, name: str) -> MatrixLike:
    """X in a form that `dense` reads. It keeps its type of entry, so that bytes stay bytes."""
    if is_sparse(X):
        X = X.tocsc()
    elif not isinstance(X, Genotypes | np.ndarray) or isinstance(X, np.matrix | np.ma.MaskedArray):
        X = real_array(X, name)
    if len(X.shape) != 2 or 0 in X.shape:
        raise ValueError(f"{name} has shape {X.shape}; it must be a matrix with one row per sample")
    return X


def dense(X: MatrixLike, index: Indices, name: str = "X") -> Array:
    """A new array of these columns."""
    if isinstance(X, Genotypes):
        return X.compiled_matrix().dense(np.ascontiguousarray(index, np.intp))
    return check_size(finite_array(densified(X[:, index]), name), name)


def check_size(values: Array, name: str) -> Array:
    """The values, if their squares can be summed. NaN is passed over."""
    ends = (extreme.reduce(values, None, initial=0) for extreme in (np.fmin, np.fmax))
    if (largest := max(map(abs, ends))) > LARGEST:
        raise ValueError(
            f"{name} has an entry of size {largest:.3g}, and the limit is {LARGEST:g}; rescale it"
        )
    return values


def blocks(X: MatrixLike, name: str = "X") -> Iterator[tuple[Indices, Array]]:
    return ((index, dense(X, index, name)) for index in column_blocks(*X.shape))


def centre(block: Array) -> Array:
    """Centre the columns in place and return their means. A constant one becomes exactly 0."""
    first = block[0].copy()
    block -= first
    rest = block.mean(axis=0)
    block -= rest
    return first + rest


def lengths(block: Array) -> Array:
    return np.sqrt(np.einsum("ij,ij->j", block, block))


def project_out(basis: Array, Z: Array) -> Array:
    """Z minus its projection on these orthonormal columns."""
    return Z - ((Z.T @ basis) @ basis.T).T


def reciprocal(values: Array) -> Array:
    """1/values, with 0 for 0."""
    return np.divide(1, values, out=np.zeros_like(values), where=values != 0)


def unit_columns(X: MatrixLike, index: Indices, name: str = "X") -> Array:
    """Centred columns of length 1, whose products are correlations. A constant one is 0."""
    block = dense(X, index, name)
    centre(block)
    block *= reciprocal(lengths(block))
    return block


def means_and_scales(
    X: MatrixLike, standardize: bool, name: str = "X", centred: bool = True
) -> tuple[Array, Array]:
    """Each column's mean, and the factor that makes its variance 1 if that is wanted.

    The factor of a constant column is 0. Unless `centred`, every mean is taken to be 0.
    """
    if isinstance(X, Genotypes):
        means, spreads = X.moments(centred)
    else:
        means, spreads = np.empty((2, X.shape[1]))
        for index, block in blocks(X, name):
            means[index] = centre(block) if centred else 0
            spreads[index] = lengths(block) / np.sqrt(len(block))
    return means, reciprocal(spreads) if standardize else np.sign(spreads)


def normalised_columns(X: MatrixLike, standardize: bool) -> Callable[[Indices], Array]:
    """What gives these columns centred, and with variance 1 if wanted. A constant one is 0."""
    if isinstance(X, Genotypes):
        return partial(dense, X.rescaled(*means_and_scales(X, standardize)))

    def columns(index: Indices) -> Array:
        centre(block := dense(X, index))
        if standardize:
            block *= np.sqrt(len(block)) * reciprocal(lengths(block))
        return block

    return columns


def check_rows(**given: ArrayLike | None) -> None:
    """Raise a ValueError if these arguments label the same samples in different orders."""
    check_order({name: row_labels(values) for name, values in given.items()})


def check_markers(X: MatrixLike, **given: ArrayLike | None) -> None:
    """As `check_rows`, for arguments with one entry per column of X."""
    labels = {name: row_labels(values) for name, values in given.items() if is_pandas(values)}
    if labels:
        features = features_of(X)
        check_order({"the markers": None if features is None else features.names, **labels})


def read_traits(Y: MatrixLike, name: str) -> Array:
    """A new samples x traits array, with NaN where a value is missing."""
    values = np.array(real_array(np.ma.filled(Y * 1.0, np.nan) if np.ma.isMA(Y) else Y, name))
    if values.ndim not in (1, 2) or values.size == 0 or np.isinf(values).any():
        raise ValueError(
            f"{name} has shape {values.shape}, or holds Inf; it must be samples x traits, with "
            "finite numbers and NaN for the missing ones"
        )
    return values.reshape(len(values), -1)
