"""Traits under a model without markers: their exchangeable noise, and the test of one marker.

Each model has a factor F by which its noise e, which is orthogonal to `basis`, gives the slope
F·e of the loss in the predictions. The gradient at no effects is then Xᵀ·F·e.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, expit, fdtrc

from slep._core.types import Array, Indices
from slep.genetics.cohorts import Cohort
from slep.genetics.columns import lengths, project_out, reciprocal
from slep.genetics.small_logistic import fitted_log_odds, wald_p_values
from slep.genetics.whitening import Whitener

# Where a marker's own δ is looked for, over the mean of the kinship's diagonal.
_DELTAS = np.exp(np.linspace(-10, 10, 161))


class LinearNull:
    """Least squares on the covariates, for the `traits` that are measured on these `rows`.

    Attributes:
        noise: Rows x traits.
        weights, weighted_basis: The gradient of a marker x has a variance in proportion to
            weights·x² - ‖xᵀ·weighted_basis‖².
        exact_cost: The multiplications per marker of `exact_p_values`; 0 if they add nothing.
    """

    exact_cost = 0

    def __init__(self, cohort: Cohort) -> None:
        self.rows, self.traits, self.basis = cohort.rows, cohort.traits, cohort.basis
        self.noise = cohort.residuals()
        self.weights, self.weighted_basis = np.ones(len(self.rows)), self.basis

    @property
    def freedom(self) -> int:
        """The residual degrees of freedom, after the covariates and one marker."""
        return len(self.rows) - self.basis.shape[1] - 1

    def moved(self, donors: Indices) -> Array:
        """The noise when row i gets the trait of row donors[i] (Freedman and Lane, 1983)."""
        return project_out(self.basis, self.noise[donors])

    def slopes(self, noise: Array) -> Array:
        """F·noise, for rows x permutations x traits."""
        return noise

    def p_values(self, gradients: Array, variances: Array) -> Array:
        """The p-values of the F test. Both arguments are markers x traits."""
        explained = gradients**2 / variances
        with np.errstate(divide="ignore", invalid="ignore"):
            rest = np.maximum(lengths(self.noise) ** 2 - explained, 0)
            return fdtrc(1, self.freedom, self.freedom * explained / rest)

    def variance_ratios(self, markers: Callable[[], Array], variances: Array) -> Array | float:
        """What the variances are to be multiplied by, judging from a sample of markers."""
        return 1.0

    def exact_p_values(self, markers: Array) -> Array:
        """Markers x traits, from rows x markers."""
        raise NotImplementedError


class MixedNull(LinearNull):
    """The noise is whitened with the symmetric root, so that each entry still is one sample's.

    In the eigenbasis a skewed trait looks normal, and its outliers would meet no rare marker.
    """

    def __init__(self, whitener: Whitener) -> None:
        super().__init__(whitener.cohort)
        self.whitener, self.deviations = whitener, np.sqrt(whitener.variance)
        self.noise = whitener(self.noise) / self.deviations
        rank = len(whitener.cohort.spectrum.values)
        self.exact_cost = len(self.rows) * (rank + len(_DELTAS) * (1 + len(self.traits)))

    def slopes(self, noise: Array) -> Array:
        deltas = np.tile(self.whitener.delta, noise.shape[1])
        white = self.whitener.cohort.spectrum.whiten(noise.reshape(len(noise), -1), deltas)
        return project_out(self.basis, white).reshape(noise.shape) / self.deviations

    def variance_ratios(self, markers: Callable[[], Array], variances: Array) -> Array:
        """The ratios are nearly the same for all markers (Svishcheva et al., 2012)."""
        factors, weights = self.whitener.weights()
        exact = ((factors * self.whitener.cohort.rotate(markers())) ** 2).T @ weights
        return np.mean(exact / variances[:, None], axis=0)

    def exact_p_values(self, markers: Array) -> Array:
        """Wald's test at each marker's own δ by REML (Zhou and Stephens, 2012)."""
        weights, determinants, traits = self._on_grid
        rotated, p_values = self.whitener.cohort.rotate(markers).T, []
        squares = rotated**2 @ weights
        for y in traits.T:
            total = y**2 @ weights
            explained = ((rotated * y) @ weights) ** 2 / squares
            rest = np.maximum(total - explained, 1e-15 * total + 1e-300)
            deviances = determinants + np.log(squares) + self.freedom * np.log(rest)
            ratios = np.maximum(_at_least(deviances, explained / rest), 0)
            p_values.append(fdtrc(1, self.freedom, self.freedom * ratios))
        return np.transpose(p_values)

    @cached_property
    def _on_grid(self) -> tuple[Array, Array, Array]:
        """In the eigenbasis: 1/(s + δ) and log det(K + δI) for each δ, and the traits."""
        cohort = self.whitener.cohort
        values = cohort.spectrum.all_values
        shifted = values[:, None] + (values.mean() or 1) * _DELTAS
        # The directions of the covariates are among those of eigenvalue 0.
        determinants = np.log(shifted[values.argsort()[self.basis.shape[1] :]]).sum(axis=0)
        return 1 / shifted, determinants, cohort.rotate(cohort.residuals())


class LogisticNull(LinearNull):
    """Logistic regression of one trait of 0 and 1 on the covariates.

    Attributes:
        trait_weight: Of its loss. It puts the gradients of rare and common diseases on one scale.
    """

    def __init__(self, cohort: Cohort, place: int, draws: Array) -> None:
        """`draws` are uniform, one per sample. Traits share them, and so keep their joint cases."""
        self.rows, self.traits, self.covariates = cohort.rows, cohort.traits[[place]], cohort.basis
        self.y = cohort.Y[:, place]
        self.trait_weight = 1 / self.y.std()
        self.log_odds = fitted_log_odds(self.y, self.covariates, np.zeros(len(self.y)))
        self.chances = expit(self.log_odds)
        self.weights = self.chances * (1 - self.chances)
        self.roots = np.sqrt(self.weights)[:, None]
        self.basis = np.linalg.qr(self.roots * self.covariates)[0]
        self.weighted_basis = self.roots * self.basis
        # Uniform, and below its sample's chance exactly for a case (Warton et al., 2017).
        low, high = np.where(self.y, 0, self.chances), np.where(self.y, self.chances, 1)
        self.quantiles = low + draws[self.rows] * (high - low)
        self.noise = self._noise_of(self.y)
        # Five Newton steps, each with an exponential and a pass per covariate, outside of BLAS.
        self.exact_cost = 200 * len(self.y) * (8 + self.basis.shape[1])

    def _noise_of(self, y: Array) -> Array:
        return project_out(self.basis, (y - self.chances)[:, None] * reciprocal(self.roots))

    def moved(self, donors: Indices) -> Array:
        """Each sample keeps its own chance of being a case. Without covariates, labels move."""
        return self._noise_of((self.quantiles[donors] < self.chances).astype(float))

    def slopes(self, noise: Array) -> Array:
        return self.trait_weight * self.roots[:, None] * noise

    def p_values(self, gradients: Array, variances: Array) -> Array:
        """The p-values of the score test."""
        return chdtrc(1, (gradients / self.trait_weight) ** 2 / variances)

    def exact_p_values(self, markers: Array) -> Array:
        return wald_p_values(self.y, self.covariates, self.log_odds, markers.T)[:, None]


def _at_least(objectives: Array, values: Array) -> Array:
    """Each row's value where its objective is least, from parabolas through three columns."""
    best = objectives.argmin(axis=1)
    middle = best.clip(1, objectives.shape[1] - 2)
    near = np.arange(len(best)), middle + np.array([[-1], [0], [1]])
    (a, b, c), (u, v, w) = objectives[near], values[near]
    x = np.where(best == middle, (a - c) / 2 * reciprocal(a - 2 * b + c), best - middle)
    return v + x * (w - u) / 2 + x**2 * (u - 2 * v + w) / 2
