"""Turn a mixed model into weighted least squares, and its solutions back.

Take the covariates out of a cohort, and turn it into the eigenbasis of its kinship. Row i of trait
t then has the weight 1/(σ_t²(s_i + δ_t)), and all traits of the cohort have the same design.
"""

import numpy as np

from slep._core.types import Array, MatrixLike
from slep._ext import tuning
from slep._ext.designs.whitened import Whitened
from slep.genetics.cohorts import Cohort
from slep.genetics.columns import blocks, project_out
from slep.genetics.genotypes import Genotypes


class Whitener:
    """Whitens a cohort whose traits have the covariances variance·H, where H = K + delta·I.

    `delta` and `variance` have one entry per trait of the cohort. Q spans the whitened covariates.
    """

    def __init__(self, cohort: Cohort, delta: Array, variance: Array) -> None:
        self.cohort, self.delta, self.variance = cohort, delta, variance
        self.Q = cohort.basis  # its own attribute, since older pickles hold another Q

    def __call__(self, Z: Array) -> Array:
        """T·Z = (I - QQᵀ)·H^(-1/2)·Z, for one column per trait."""
        return project_out(self.Q, self.cohort.spectrum.whiten(Z, self.delta))

    def precision(self, residuals: Array) -> Array:
        """H⁻¹(r - W·α) = TᵀT·r, for one column per trait."""
        return self.cohort.spectrum.whiten(self(residuals), self.delta)

    def estimators(self) -> Array:
        """Generalised least squares, as traits x covariates x samples: α_t = estimators[t]·r_t.

        Since r - W·α = H·TᵀT·r, its part along the basis B is (K·B)ᵀ·TᵀT·r.
        """
        part, (deltas, which) = self.cohort, np.unique(self.delta, return_inverse=True)
        (m, c), whiten = part.basis.shape, part.spectrum.whiten
        coupling = np.tile(project_out(part.basis, part.spectrum.coupling), len(deltas))
        solved = whiten(whiten(coupling, deltas.repeat(c)), deltas.repeat(c))
        solved = project_out(part.basis, solved).T.reshape(len(deltas), c, m)
        return (part.to_covariates @ (part.basis.T - solved))[which]

    def weights(self) -> tuple[Array, Array]:
        """A factor for each row of the eigenbasis, and the weights, rows x traits, that remain.

        These are exactly 1 if the traits are alike, which the solver is faster for.
        """
        logs = -np.log(self.cohort.spectrum.all_values[:, None] + self.delta) - np.log(
            self.variance
        )
        common = logs.max(axis=1, keepdims=True)
        return np.exp(common / 2), np.exp(logs - common)


class WhitenedGenotypes:
    """factors·cohort.rotate(G), which slep.path takes as a matrix, and which is never formed."""

    ndim = 2

    def __init__(self, G: Genotypes, cohort: Cohort, factors: Array) -> None:
        self.G, self.cohort, self.factors, self.shape = G, cohort, factors, G.shape

    def compiled_matrix(self) -> Whitened:
        vectors = self.cohort.spectrum.vectors
        rotation = vectors if vectors.size else None
        return Whitened(self.G.compiled_matrix(), self.cohort.basis, rotation, self.factors.ravel())


def whitened_traits(whiteners: list[Whitener], shape: tuple[int, ...]) -> Array:
    """Samples x traits, with NaN where a trait is missing. Each row still belongs to its sample."""
    Y = np.full(shape, np.nan)
    for whitener in whiteners:
        part = whitener.cohort
        Y[np.ix_(part.rows, part.traits)] = whitener(part.residuals()) / np.sqrt(whitener.variance)
    return Y


def whitened_problem(
    whiteners: list[Whitener], X: MatrixLike, means: Array, scales: Array
) -> tuple[MatrixLike, Array | list[Array], Array | list[Array]]:
    """A, y and sample_weight for slep.path, for the columns (X - means)·scales."""
    parts = [whitener.cohort for whitener in whiteners]
    factors, weights = zip(*(whitener.weights() for whitener in whiteners), strict=True)
    Ys = [
        f * part.spectrum.rotate(part.residuals()) for f, part in zip(factors, parts, strict=True)
    ]
    is_large = sum(len(Y) for Y in Ys) * X.shape[1] > tuning.WHITENED_ENTRIES
    problems: list[tuple[MatrixLike, Array, Array]] = []
    for part, f, Y, w in zip(parts, factors, Ys, weights, strict=True):
        rank = len(part.spectrum.values)
        # The eigenvectors of any other rank are as large as the whitened columns.
        if isinstance(X, Genotypes) and is_large and rank in (0, len(Y)):
            G = X[part.rows].rescaled(means, scales)
            problems.append((WhitenedGenotypes(G, part, f), Y, w))
        else:
            problems.append(_condensed(rank, _columns(part, f, X, means, scales), Y, w))
    if len(parts) == 1:
        return problems[0]
    tasks = {
        trait: (A, Y[:, i], w[:, i])
        for part, (A, Y, w) in zip(parts, problems, strict=True)
        for i, trait in enumerate(part.traits)
    }
    A_list, y_list, w_list = zip(*(tasks[trait] for trait in sorted(tasks)), strict=True)
    return list(A_list), list(y_list), list(w_list)


def _columns(part: Cohort, factors: Array, X: MatrixLike, means: Array, scales: Array) -> Array:
    out = np.empty((len(part.rows), X.shape[1]), order="F")
    for index, block in blocks(X, "A"):
        block = block if len(part.rows) == len(block) else block[part.rows]
        block -= means[index]
        block *= scales[index]
        np.multiply(factors, part.rotate(block), out=out[:, index[0] : index[-1] + 1])
    return out


def _condensed(rank: int, A: Array, Y: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The same sums of squares from fewer rows: those past the kinship's rank share one weight.

    The solver has its own reduction only for traits with equal weights.
    """
    n, height = A.shape[1], rank + A.shape[1] + Y.shape[1]
    if 2 * height > len(A) or (weights == 1).all():
        return A, Y, weights
    root = np.asarray(np.linalg.qr(np.hstack([A[rank:], Y[rank:]]), mode="r"))
    return np.vstack([A[:rank], root[:, :n]]), np.vstack([Y[:rank], root[:, n:]]), weights[:height]
