"""Kinship, and the covariance K + δI that it gives to the noise."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import scipy.linalg
from numpy.typing import NDArray
from scipy.linalg.blas import dsyrk
from scipy.linalg.lapack import dormqr

from slep._core.labels import check_order, is_pandas
from slep._core.limits import check_fits
from slep._core.threads import thread_count
from slep._core.types import Array, Indices, MatrixLike
from slep._ext.core.arguments import finite_array, switch
from slep._ext.core.eigen import eigh_in_place
from slep._ext.designs.kinship import add_products
from slep.genetics.columns import as_columns, means_and_scales, normalised_columns, project_out
from slep.genetics.genotypes import Genotypes
from slep.genetics.packing import column_blocks
from slep.solve.progress import long_step, steps

# A matrix saved with six decimals misses symmetry or definiteness by less than this share.
SLACK = 1e-4
# The kinship of this many samples takes 20 GB, and its eigenvectors three times that.
MOST_SAMPLES = 50_000
# Up to this many samples, the eigenvectors are found too quickly to need a progress bar.
BRIEF_SAMPLES = 1500
# The markers that are added to the kinship in one visit to its entries.
_SUMMED_MARKERS = 1536


def kinship(X: MatrixLike, standardize: bool = False) -> Array:
    """Compute the kinship matrix of the samples from their markers.

        K = Z·Zᵀ / p,  where Z holds the p centred columns of X

    Args:
        X: `Genotypes`, or a matrix with one row per sample. There may be at most 50,000 samples.
        standardize: Whether each column is also scaled to variance 1 (default False).

    Returns:
        K, with one row and one column per sample.
    """
    X, standardize = as_columns(X, "X"), switch(standardize, "standardize")
    if X.shape[0] > MOST_SAMPLES:
        raise ValueError(
            f"there are {X.shape[0]} samples, and a kinship may have at most {MOST_SAMPLES}; use "
            "fewer, or a model that is not mixed"
        )
    m, n = X.shape
    check_fits(8 * m * m, f"the kinship of {m:,} samples", "use fewer samples")
    upper = np.zeros((m, m), order="F")
    if isinstance(X, Genotypes):
        Z = X.rescaled(*means_and_scales(X, standardize)).compiled_matrix()
        for first in steps(range(0, n, _SUMMED_MARKERS), "kinship"):
            add_products(Z, first, min(_SUMMED_MARKERS, n - first), upper.T, thread_count(m * n))
    else:
        columns = normalised_columns(X, standardize)
        for index in steps(list(column_blocks(m, n)), "kinship"):
            upper = dsyrk(1, columns(index), 1, upper, overwrite_c=True)
    for j in range(m - 1):
        upper[j + 1 :, j] = upper[j, j + 1 :]
    upper /= n
    return upper


def read_kinship(K: MatrixLike, m: int) -> Array:
    if is_pandas(K) and K.ndim == 2:
        check_order({"its index": K.index, "kinship": K.columns}, "columns")
    matrix = finite_array(K, "kinship")
    if matrix.shape != (m, m):
        raise ValueError(
            f"kinship has shape {matrix.shape}; it needs {m} rows and columns, one per sample"
        )
    if np.abs(matrix - matrix.T).max() > SLACK * np.abs(matrix).max():
        raise ValueError("kinship is not symmetric; give the whole matrix, not one triangle")
    return matrix


@dataclass(frozen=True)
class Spectrum:
    """(I - BBᵀ)·K·(I - BBᵀ) = vectors·diag(values)·vectorsᵀ, for a basis B of the covariates.

    The vectors are orthonormal, and may be fewer than the samples. `coupling` is K·B, which holds
    the rest of K.
    """

    values: Array
    vectors: Array
    coupling: Array = field(repr=False)

    @classmethod
    def of(cls, K: Array, rows: Indices, B: Array) -> "Spectrum":
        """The spectrum of the part of K that belongs to these samples."""
        part = K[np.ix_(rows, rows)]
        coupling = part @ B
        half = coupling - B @ (B.T @ coupling) / 2
        part -= np.hstack([B, half]) @ np.hstack([half, B]).T
        decompose = partial(eigh_in_place, np.ascontiguousarray(part))
        is_long = len(rows) > BRIEF_SAMPLES
        values, vectors = long_step(decompose, "eigenvectors") if is_long else decompose()
        _check_semidefinite(values, B.T @ coupling, vectors.T @ project_out(B, coupling))
        return cls(np.maximum(values, 0), vectors, coupling)

    @classmethod
    def of_factor(cls, factor: Array, rows: Indices, basis: Array) -> "Spectrum":
        """As `of`, for K = factor·factorᵀ, which is never formed."""
        part = factor[rows]
        vectors, singular, _ = np.linalg.svd(project_out(basis, part), full_matrices=False)
        return cls(singular**2, vectors, part @ (part.T @ basis))

    @property
    def size(self) -> int:
        return len(self.vectors)

    @property
    def all_values(self) -> Array:
        """One eigenvalue for each row that `rotate` gives."""
        return np.pad(self.values, (0, self.size - len(self.values)))

    def rotate(self, Z: Array) -> Array:
        """The coordinates of Z in a full eigenbasis, which Householder reflections complete."""
        if len(self.values) == self.size:
            return (Z.T @ self.vectors).T
        if len(self.values) == 0 or Z.size == 0:
            return Z
        # LAPACK's blocked form needs this much room.
        return dormqr("L", "T", *self._reflections, Z, 64 * (Z.shape[1] + 65))[0]

    @cached_property
    def _reflections(self) -> tuple[NDArray[np.floating], ...]:
        return scipy.linalg.qr(self.vectors, mode="raw")[0]

    def whiten(self, Z: Array, delta: float | Array) -> Array:
        """(K + δI)^(-1/2)·Z, with one δ or one per column. The root is the symmetric one."""
        rest = delta**-0.5 if len(self.values) < self.size else 0
        factors = (self.values[:, None] + delta) ** -0.5 - rest
        return self.vectors @ (factors * (self.vectors.T @ Z)) + rest * Z


def _check_semidefinite(values: Array, within: Array, across: Array) -> None:
    """Check [[diag(values), across], [acrossᵀ, within]] by its Schur complement."""
    largest = max(np.abs(block).max(initial=0) for block in (values, within, across)) or 1
    shifted, within, across = values / largest + SLACK, within / largest, across / largest
    if shifted.min() > 0:
        complement = within - (across.T / shifted) @ across
        if np.linalg.eigvalsh(complement).min(initial=0) >= -SLACK:
            return
    raise ValueError(
        "kinship has a negative eigenvalue; it must be positive semi-definite, as the result of "
        "slep.genetics.kinship is"
    )


def kinship_factor(X: MatrixLike, standardize: bool) -> Array:
    """The matrix whose product with its own transpose is kinship(X, standardize)."""
    return normalised_columns(X, standardize)(np.arange(X.shape[1])) / np.sqrt(X.shape[1])
