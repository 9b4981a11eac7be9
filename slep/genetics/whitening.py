"""Turn a mixed model into plain least squares, and its solutions back."""

from typing import Any

import numpy as np

from slep._ext.designs.genotypes import Transformed
from slep._types import Array, Indices
from slep.genetics.columns import blocks
from slep.genetics.genotypes import Genotypes
from slep.genetics.null_model import Cohort

# Whitened genotypes are held as doubles up to this many entries, and else never formed.
EXPLICIT = 2**25


class Whitener:
    """Applies T = (I - QQᵀ)·H^(-1/2) to a cohort's rows, where Q spans the whitened covariates."""

    def __init__(self, cohort: Cohort, delta: float) -> None:
        self.cohort, self.delta = cohort, delta
        self.Q, R = np.linalg.qr(cohort.spectrum.whiten(cohort.basis, delta))
        roots = cohort.spectrum.whiten(self.Q, delta)
        # Generalised least squares: α = estimator·r.
        self.estimator = cohort.to_covariates @ np.linalg.solve(R, roots.T)

    def __call__(self, Z: Array) -> Array:
        white = self.cohort.spectrum.whiten(Z, self.delta)
        return white - self.Q @ (self.Q.T @ white)

    def precision(self, residuals: Array) -> Array:
        """H⁻¹(r - W·α) = TᵀT·r."""
        return self.cohort.spectrum.whiten(self(residuals), self.delta)

    def matrix(self, m: int) -> Array:
        """T with one column for each of all m samples."""
        T = np.zeros((len(self.cohort.rows), m))
        T[:, self.cohort.rows] = self(np.eye(len(T)))
        return T

    def responses(self) -> Array:
        """T·Y, and exactly 0 for a trait that the covariates explain fully."""
        return self(self.cohort.residuals())

    def columns(self, X: Any, means: Array, scales: Array) -> Array:
        """T·(X - means)·scales."""
        rows = self.cohort.rows
        # One product with T is half the work of two with the eigenvectors.
        worth_forming = 2 * len(rows) < min(X.shape[1], 3 * len(self.cohort.spectrum.values))
        T = self(np.eye(len(rows))) if worth_forming else None
        out = np.empty((len(rows), X.shape[1]), order="F")
        for index, block in blocks(X, "A"):
            block = block if len(rows) == len(block) else block[rows]
            block -= means[index]
            block *= scales[index]
            out[:, index[0] : index[-1] + 1] = self(block) if T is None else (block.T @ T.T).T
        return out


class WhitenedGenotypes:
    """T·G, which slep.path takes as a matrix."""

    def __init__(self, T: Array, G: Genotypes) -> None:
        self.T, self.G, self.shape = T, G, (len(T), G.shape[1])

    def compiled_matrix(self) -> Transformed:
        return Transformed(self.T, self.G.compiled_matrix())


def whitened_traits(whiteners: list[Whitener], shape: tuple[int, ...]) -> Array:
    """Samples x traits, with NaN where a trait is missing."""
    Y = np.full(shape, np.nan)
    for whitener in whiteners:
        Y[np.ix_(whitener.cohort.rows, whitener.cohort.traits)] = whitener.responses()
    return Y


def whitened_problem(
    whiteners: list[Whitener], X: Any, Y: Array, means: Array, scales: Array
) -> tuple[Any, Any, Array | None]:
    """A, y and sample_weight for slep.path, given the result of `whitened_traits`."""
    parts = [whitener.cohort for whitener in whiteners]
    height = len(parts[0].rows) if len(parts) == 1 else np.count_nonzero(~np.isnan(Y))
    if isinstance(X, Genotypes) and height * X.shape[1] > EXPLICIT:
        T = np.vstack([whitener.matrix(len(Y)) for whitener in whiteners])
        own = np.vstack([np.tile(_mask(p.traits, Y.shape[1]), (len(p.rows), 1)) for p in parts])
        stacked = np.vstack([Y[part.rows] for part in parts])
        A = WhitenedGenotypes(T, X.rescaled(means, scales))
        return A, np.where(own, stacked, 0), own * 1.0
    matrices = [whitener.columns(X, means, scales) for whitener in whiteners]
    if len(parts) == 1:
        return matrices[0], Y[parts[0].rows], None
    tasks = {t: (A, Y[p.rows, t]) for A, p in zip(matrices, parts, strict=True) for t in p.traits}
    A_list, y_list = zip(*(tasks[t] for t in range(Y.shape[1])), strict=True)
    return list(A_list), list(y_list), None


def _mask(chosen: Indices, size: int) -> Any:
    return np.isin(np.arange(size), chosen)
