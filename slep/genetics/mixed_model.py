"""A mixed model on its training samples: what is whitened, and how it predicts."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from slep._core.features import Features, features_of, read_columns
from slep._core.labels import check_order, is_pandas
from slep._core.limits import check_fits
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike
from slep._ext.core.arguments import finite_array
from slep.genetics import relatedness
from slep.genetics.cohorts import Cohort, cohorts, read_covariates
from slep.genetics.columns import as_columns, dense, means_and_scales
from slep.genetics.genotypes import Genotypes
from slep.genetics.packing import column_blocks
from slep.genetics.relatedness import Spectrum, kinship_factor, read_kinship
from slep.genetics.whitening import Whitener
from slep.solve.progress import steps


class NewSamples(NamedTuple):
    """New samples: their markers `used`, their kinship to the training ones, and covariates."""

    A: MatrixLike
    used: Indices
    K: Array | None
    W: Array


class MixedModel:
    """The model on some `rows` of A. The other rows are kept only for `held_out`.

    `kinship` is a matrix for all rows, None to build it from the training rows, or False for none.
    `ids` label all rows, if anything does.
    """

    # The labels of the training samples and the names of the covariates. Older pickles have none.
    ids: LabelArray | None = None
    covariates: Features | None = None

    def __init__(
        self,
        A: MatrixLike,
        Y: Array,
        rows: Indices | None,
        kinship: ArrayLike | Literal[False] | None,
        covariates: ArrayLike | None,
        intercept: bool,
        standardize: bool,
        ids: LabelArray | None,
    ) -> None:
        m = A.shape[0]
        self.A, self.intercept, self.standardize = A, intercept, standardize
        self.rows = np.arange(m) if rows is None else rows
        self.X, self.Y = (A, Y) if rows is None else (A[rows], Y[rows])
        self.W = read_covariates(covariates, m, intercept)
        self.ids = None if ids is None else ids[self.rows]
        self.covariates = features_of(covariates)
        self.from_markers = kinship is None
        self.K = None if kinship is None or kinship is False else read_kinship(kinship, m)
        self.means, self.scales = means_and_scales(self.X, standardize, "A")
        self.whiteners: list[Whitener] = []

    def __getstate__(self) -> dict[str, Any]:
        """A stored model holds its genotypes, so that it outlives their files."""
        if not isinstance(self.A, Genotypes):
            return vars(self)
        A = self.A.copy()
        return vars(self) | {"A": A, "X": A if self.X is self.A else self.X.copy()}

    def cohorts(self) -> list[Cohort]:
        (m, n), W = self.X.shape, self.W[self.rows]
        if self.K is not None or self.from_markers:
            check_mixed_memory(self.Y, n if self.from_markers and 2 * n < m else m)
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

    def predict(self, coef: Array, effects: Array, new: NewSamples) -> Array:
        """W·α + A·B + K·H⁻¹(Y - W·α - X·B)."""
        prediction = new.W @ effects + _product(new.A, coef[new.used])
        if new.K is None:
            return prediction
        residuals = self.residuals(coef)
        for whitener in self.whiteners:
            part = whitener.cohort
            weights = whitener.precision(residuals[np.ix_(part.rows, part.traits)])
            prediction[:, part.traits] += new.K[:, part.rows] @ weights
        return prediction

    def used(self, support: Indices) -> Indices:
        """The markers that a prediction reads, for a fit with this support."""
        return np.union1d(support, np.flatnonzero(self.scales)) if self.from_markers else support

    def held_out(self, rows: Indices) -> NewSamples:
        """These rows of A."""
        A, used = self.A[rows], np.arange(self.A.shape[1])
        K = self.kinship_to(A, used) if self.K is None else self.K[np.ix_(rows, self.rows)]
        return NewSamples(A, used, K, self.W[rows])

    def new_samples(
        self, A: MatrixLike, used: Indices, kinship: MatrixLike | None, covariates: ArrayLike | None
    ) -> NewSamples:
        """Check the user's new samples, whose A has been cut down to the markers `used`."""
        if len(A.shape) != 2:
            raise ValueError("A must be a matrix with one row per sample")
        A = as_columns(A, "A") if len(used) else A
        W = self._new_covariates(covariates, A.shape[0])
        if kinship is None and self.K is None:
            return NewSamples(A, used, self.kinship_to(A, used), W)
        shape = (A.shape[0], len(self.rows))
        if kinship is None or np.shape(kinship) != shape:
            raise ValueError(
                f"kinship must have shape {shape}, new samples x training samples; it is needed "
                "when the model was fitted with a given one"
            )
        if is_pandas(kinship):
            check_order({"the training samples": self.ids, "kinship": kinship.columns}, "columns")
        return NewSamples(A, used, finite_array(kinship, "kinship"), W)

    def _new_covariates(self, covariates: ArrayLike | None, m: int) -> Array:
        count = self.W.shape[1] - self.intercept
        if self.covariates is not None and features_of(covariates) is not None:
            used = np.arange(count)
            covariates = read_columns(covariates, self.covariates, count, used, "covariates")
        W = read_covariates(covariates, m, self.intercept)
        if W.shape[1] != self.W.shape[1]:
            raise ValueError(
                f"covariates has {W.shape[1] - self.intercept} columns, but the model was fitted "
                f"with {count}"
            )
        return W

    def kinship_to(self, A: MatrixLike, used: Indices) -> Array | None:
        """The kinship of new samples to the training ones, by the training means and scales."""
        if not self.from_markers:
            return None
        K = np.zeros((A.shape[0], self.X.shape[0]))
        for index in steps(list(column_blocks(max(K.shape), len(used))), "kinship"):
            means, squares = self.means[used[index]], self.scales[used[index]] ** 2
            training = dense(self.X, used[index], "A") - means
            K += ((dense(A, index, "A") - means) * squares) @ training.T
        return K / self.X.shape[1]


def check_mixed_memory(Y: Array, rank: int) -> None:
    """Each cohort keeps `rank` eigenvectors, and finding them takes three more such arrays."""
    count = len({np.isnan(trait).tobytes() for trait in Y.T})
    check_fits(
        8 * len(Y) * rank * (3 + count),
        f"a mixed model of {len(Y):,} samples",
        "use fewer samples, or a model without a kinship",
    )


def _product(A: MatrixLike, coef: Array) -> Array:
    """A·coef from the columns that matter, so that bytes are never widened whole."""
    if isinstance(A, Genotypes):
        return A.matmat(coef)
    used = np.flatnonzero(coef.any(axis=1))
    if isinstance(A, np.ndarray) and A.dtype == np.float64 and 8 * len(used) > len(coef):
        return A @ coef
    return dense(A, used, "A") @ coef[used]
