"""Kinship, and the covariance K + δI that it gives to the noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.linalg
from scipy.linalg.blas import dsyrk

from slep._ext.arguments import finite_array
from slep._types import Array, Indices
from slep.genetics.columns import as_columns, blocks, centre, dense, lengths, reciprocal

# A matrix saved with six decimals misses symmetry or definiteness by less than this share.
SLACK = 1e-4
# The kinship of this many samples takes 20 GB, and its eigenvectors three times that.
MOST_SAMPLES = 50_000


def kinship(X: Any, standardize: bool = False) -> Array:
    """Z·Zᵀ/p, where Z holds the p centred columns of X.

    Args:
        X: Genotypes, or a matrix of samples x markers.
        standardize: Whether to scale each column to unit variance too.
    """
    X = as_columns(X, "X")
    if X.shape[0] > MOST_SAMPLES:
        raise ValueError(
            f"there are {X.shape[0]} samples, and a kinship may have {MOST_SAMPLES}; use fewer, or "
            "a model that is not mixed"
        )
    upper = np.zeros((X.shape[0], X.shape[0]), order="F")
    for _, block in blocks(X):
        upper = dsyrk(1 / X.shape[1], _normalised(block, standardize), 1, upper, overwrite_c=True)
    upper += np.triu(upper, 1).T
    return upper


def _normalised(block: Array, standardize: bool) -> Array:
    centre(block)
    if standardize:
        block *= np.sqrt(len(block)) * reciprocal(lengths(block))
    return block


def read_kinship(K: Any, m: int) -> Array:
    matrix = finite_array(K, "kinship")
    if matrix.shape != (m, m):
        raise ValueError(
            f"kinship has shape {matrix.shape}; it needs one row and column a sample, {m}"
        )
    if np.abs(matrix - matrix.T).max() > SLACK * np.abs(matrix).max():
        raise ValueError("kinship is not symmetric; give the whole matrix, not one triangle")
    return matrix


@dataclass(frozen=True)
class Spectrum:
    """K = vectors·diag(values)·vectorsᵀ. The vectors are orthonormal, and may be fewer than n."""

    values: Array
    vectors: Array

    @classmethod
    def of(cls, K: Array, rows: Indices) -> "Spectrum":
        """Of the part of K that belongs to these samples."""
        part = K[np.ix_(rows, rows)]
        values, vectors = scipy.linalg.eigh(part.T, overwrite_a=True, driver="evd")
        if values[0] < -SLACK * values[-1]:
            raise ValueError(
                f"kinship has the eigenvalue {values[0]:.3g} beside {values[-1]:.3g}; it must be "
                "positive semi-definite, as the result of slep.genetics.kinship is"
            )
        return cls(np.maximum(values, 0), vectors)

    @classmethod
    def of_factor(cls, factor: Array) -> "Spectrum":
        """Of factor·factorᵀ, which is never formed."""
        vectors, singular, _ = scipy.linalg.svd(factor, full_matrices=False)
        return cls(singular**2, vectors)

    @property
    def size(self) -> int:
        return len(self.vectors)

    def rotate(self, Z: Array) -> tuple[Array, Array]:
        """Eigenvalues s and coordinates C such that Zᵀ·f(K)·Z = Cᵀ·diag(f(s))·C for every f."""
        inside = self.vectors.T @ Z
        if len(inside) == self.size:
            return self.values, inside
        outside = np.linalg.qr(Z - self.vectors @ inside, mode="r")
        return np.append(self.values, np.zeros(len(outside))), np.vstack([inside, outside])

    def log_determinant(self, delta: float) -> float:
        return np.log(self.values + delta).sum() + (self.size - len(self.values)) * np.log(delta)

    def whiten(self, Z: Array, delta: float) -> Array:
        """(K + δI)^(-1/2)·Z. With the symmetric root, each row still belongs to its sample."""
        rest = delta**-0.5 if len(self.values) < self.size else 0
        factors = (self.values + delta) ** -0.5 - rest
        return self.vectors @ (factors[:, None] * (self.vectors.T @ Z)) + rest * Z


def kinship_factor(X: Any, standardize: bool) -> Array:
    """The matrix whose product with its own transpose is kinship(X, standardize)."""
    return _normalised(dense(X, np.arange(X.shape[1])), standardize) / np.sqrt(X.shape[1])
