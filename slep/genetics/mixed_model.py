"""A mixed model on its training samples: what is whitened, and how it predicts."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from slep._ext.arguments import finite_array
from slep._types import Array, Indices
from slep.genetics import relatedness
from slep.genetics.cohorts import Cohort, cohorts, read_covariates
from slep.genetics.columns import as_columns, blocks, dense, means_and_scales
from slep.genetics.relatedness import Spectrum, kinship_factor, read_kinship
from slep.genetics.whitening import Whitener


class MixedModel:
    """The model on some `rows` of A. The other rows are kept only for `held_out`.

    `kinship` is a matrix for all rows, None to build it from the training rows, or False for none.
    """

    def __init__(
        self,
        A: Any,
        Y: Array,
        rows: Indices | None,
        kinship: Any,
        covariates: Any,
        intercept: bool,
        standardize: bool,
    ) -> None:
        m = A.shape[0]
        self.A, self.intercept, self.standardize = A, intercept, standardize
        self.rows = np.arange(m) if rows is None else rows
        self.X, self.Y = (A, Y) if rows is None else (A[rows], Y[rows])
        self.W = read_covariates(covariates, m, intercept)
        self.from_markers = kinship is None
        self.K = None if kinship is None or kinship is False else read_kinship(kinship, m)
        self.means, self.scales = means_and_scales(self.X, standardize, "A")
        self.whiteners: list[Whitener] = []

    def cohorts(self) -> list[Cohort]:
        (m, n), W = self.X.shape, self.W[self.rows]
        if self.K is not None:
            given = self.K
            return cohorts(self.Y, W, lambda rows, B: Spectrum.of(given, self.rows[rows], B))
        if not self.from_markers:
            return cohorts(self.Y, W, partial(Spectrum.of_factor, np.empty((m, 0))))
        if 2 * n < m:
            factor = kinship_factor(self.X, self.standardize)
            return cohorts(self.Y, W, partial(Spectrum.of_factor, factor))
        K = relatedness.kinship(self.X, self.standardize)
        return cohorts(self.Y, W, partial(Spectrum.of, K))

    def residuals(self, coef: Array) -> Array:
        return self.Y - _product(self.X, coef)

    def fixed_effects(self, coefs: Iterable[Array]) -> Array:
        """α for each of the coefs, as fits x covariates x traits."""
        parts = [(whitener.cohort, whitener.estimators()) for whitener in self.whiteners]
        result = []
        for coef in coefs:
            residuals, effects = self.residuals(coef), np.empty((self.W.shape[1], coef.shape[1]))
            for part, estimators in parts:
                own = residuals.T[np.ix_(part.traits, part.rows)]
                effects[:, part.traits] = np.einsum("tcm,tm->ct", estimators, own)
            result.append(effects)
        return np.array(result)

    def predict(self, coef: Array, effects: Array, A: Any, K: Array | None, W: Array) -> Array:
        """W·α + A·B + K·H⁻¹(Y - W·α - X·B), for the kinship K of new samples to training ones."""
        prediction = W @ effects + _product(A, coef)
        if K is None:
            return prediction
        residuals = self.residuals(coef)
        for whitener in self.whiteners:
            part = whitener.cohort
            weights = whitener.precision(residuals[np.ix_(part.rows, part.traits)])
            prediction[:, part.traits] += K[:, part.rows] @ weights
        return prediction

    def held_out(self, rows: Indices) -> tuple[Any, Array | None, Array]:
        """The last arguments of `predict`, for these rows of A."""
        A = self.A[rows]
        K = self.kinship_to(A) if self.K is None else self.K[np.ix_(rows, self.rows)]
        return A, K, self.W[rows]

    def new_samples(self, A: Any, kinship: Any, covariates: Any) -> tuple[Any, Array | None, Array]:
        """The last arguments of `predict`, from the user's."""
        A = as_columns(A, "A")
        if A.shape[1] != self.X.shape[1]:
            raise ValueError(f"A has shape {A.shape}; it needs {self.X.shape[1]} columns")
        W = read_covariates(covariates, A.shape[0], self.intercept)
        if W.shape[1] != self.W.shape[1]:
            raise ValueError(
                f"covariates has {W.shape[1] - self.intercept} columns, but the model was fitted "
                f"with {self.W.shape[1] - self.intercept}"
            )
        if kinship is None and self.K is None:
            return A, self.kinship_to(A), W
        shape = (A.shape[0], len(self.rows))
        if kinship is None or np.shape(kinship) != shape:
            raise ValueError(
                f"kinship must have shape {shape}, new samples x training samples; it is needed "
                "when the model was fitted with a given one"
            )
        return A, finite_array(kinship, "kinship"), W

    def kinship_to(self, A: Any) -> Array | None:
        """Of new samples to the training ones, with the training means and scales."""
        if not self.from_markers:
            return None
        K = np.zeros((A.shape[0], self.X.shape[0]))
        for index, block in blocks(self.X, "A"):
            means, squares = self.means[index], self.scales[index] ** 2
            K += ((dense(A, index, "A") - means) * squares) @ (block - means).T
        return K / self.X.shape[1]


def _product(A: Any, coef: Array) -> Array:
    """A·coef from the columns that matter, so that bytes are never widened whole."""
    used = np.flatnonzero(coef.any(axis=1))
    if isinstance(A, np.ndarray) and A.dtype == np.float64 and 8 * len(used) > len(coef):
        return A @ coef
    return dense(A, used, "A") @ coef[used]
