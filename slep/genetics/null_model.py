"""The mixed model without markers, which estimates δ (Rakitsch et al., 2013)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar

from slep._ext.arguments import finite_array
from slep._types import Array, ArrayLike, Indices
from slep.genetics.columns import lengths, read_traits, reciprocal
from slep.genetics.relatedness import Spectrum, read_kinship

# The values of log δ that are scanned, for a kinship of mean diagonal 1.
GRID = np.linspace(-10, 10, 101)


@dataclass(frozen=True, eq=False)
class NullFit:
    """The best fit of N(W·α, variance·(K + δI)) to each trait.

    Attributes:
        delta: The variance of the noise over that of the confounder, for K as it was given.
        variance: σ², or one a trait.
        heritability: κ/(κ + δ), where κ is the mean of K's diagonal.
        nll: The negative log-likelihood, or the restricted one.
        at_limit: Whether δ/κ ended at exp(-10) or exp(10), the ends of the search.
    """

    delta: float
    variance: Any
    heritability: float
    nll: float
    at_limit: bool


@dataclass(eq=False)
class Cohort:
    """The samples on which some traits are all measured, with their kinship and covariates.

    `basis` is orthonormal and spans the covariates W; basis = W·to_covariates.
    """

    rows: Indices
    traits: Indices
    Y: Array
    spectrum: Spectrum
    basis: Array = field(init=False)
    to_covariates: Array = field(init=False)

    def adjust_for(self, W: Array) -> "Cohort":
        scales = reciprocal(lengths(W))
        left, singular, right = np.linalg.svd(W * scales, full_matrices=False)
        kept = singular > 1e-12
        self.basis = left[:, kept]
        self.to_covariates = scales[:, None] * right[kept].T / singular[kept]
        if len(self.rows) <= kept.sum():
            raise ValueError(
                f"trait {self.traits[0]} has {len(self.rows)} measured samples; it needs more than "
                f"the {W.shape[1]} covariates, the intercept included"
            )
        return self

    def residuals(self) -> Array:
        """Y less its projection on W, which changes no fit. What is only rounding becomes 0."""
        residuals = self.Y - self.basis @ (self.basis.T @ self.Y)
        residuals[:, lengths(residuals) <= 1e-14 * lengths(self.Y)] = 0
        return residuals


def cohorts(Y: Array, W: Array, spectrum_of: Callable[[Indices], Spectrum]) -> list[Cohort]:
    """One for each pattern of missing values in Y."""
    patterns, labels = np.unique(~np.isnan(Y), axis=1, return_inverse=True)
    result = []
    for label, pattern in enumerate(patterns.T):
        rows, traits = np.flatnonzero(pattern), np.flatnonzero(labels.ravel() == label)
        if len(rows) == 0:
            raise ValueError(f"trait {traits[0]} is missing in every sample; leave it out")
        cohort = Cohort(rows, traits, Y[np.ix_(rows, traits)], spectrum_of(rows))
        result.append(cohort.adjust_for(W[rows]))
    return result


def read_covariates(covariates: ArrayLike | None, m: int, intercept: bool) -> Array:
    """W, led by a column of ones if there is an intercept."""
    given = np.empty((m, 0)) if covariates is None else finite_array(covariates, "covariates")
    if given.ndim not in (1, 2) or len(given) != m:
        raise ValueError(f"covariates has shape {given.shape}; it needs {m} rows, one a sample")
    return np.column_stack([np.ones((m, int(intercept))), given])


class Likelihood:
    """The negative log-likelihood as a function of δ, with α and the variances at their best."""

    def __init__(self, parts: list[Cohort], reml: bool, separate: bool) -> None:
        self.parts, self.reml, self.separate = parts, reml, separate
        self.rotated = []
        self.freedom = np.empty(sum(len(part.traits) for part in parts))
        for part in parts:
            self.rotated.append(part.spectrum.rotate(np.hstack([part.basis, part.residuals()])))
            self.freedom[part.traits] = len(part.rows) - reml * part.basis.shape[1]
        traces = sum(part.spectrum.values.sum() for part in parts)
        self.kappa = float(traces / sum(part.spectrum.size for part in parts))

    def __call__(self, delta: float) -> tuple[float, Array]:
        """It, and each trait's variance. A trait that the covariates explain fully is left out."""
        squares, determinants = np.empty((2, len(self.freedom)))
        for part, (values, coordinates) in zip(self.parts, self.rotated, strict=True):
            white = coordinates / np.sqrt(values + delta)[:, None]
            W, Y = np.hsplit(white, [part.basis.shape[1]])
            Q, R = np.linalg.qr(W)
            squares[part.traits] = lengths(Y - Q @ (Q.T @ Y)) ** 2
            restriction = 2 * np.log(np.abs(R.diagonal())).sum() if self.reml else 0
            determinants[part.traits] = part.spectrum.log_determinant(delta) + restriction
        used = squares > 0
        variances = squares / self.freedom
        if not self.separate and used.any():
            variances[:] = squares.sum() / self.freedom[used].sum()
        terms = self.freedom[used] * (np.log(2 * np.pi * variances[used]) + 1) + determinants[used]
        return float(terms.sum() / 2), variances

    def at(self, delta: float, at_limit: bool = False) -> NullFit:
        nll, variances = self(delta)
        variance = variances if self.separate else float(variances[0])
        return NullFit(delta, variance, self.kappa / (self.kappa + delta), nll, at_limit)

    def best(self) -> NullFit:
        """Scan log δ, and refine each local minimum by Brent's method."""
        if self.kappa == 0:
            return self.at(1.0)

        def cost(log_delta: float) -> float:
            return self(self.kappa * np.exp(log_delta))[0]

        costs = np.array([cost(point) for point in GRID])
        padded = np.pad(costs, 1, constant_values=np.inf)
        candidates = [(costs[0], GRID[0]), (costs[-1], GRID[-1])]
        for i in np.flatnonzero((costs < padded[:-2]) & (costs <= padded[2:])).tolist():
            bounds = GRID[max(i - 1, 0)], GRID[min(i + 1, len(GRID) - 1)]
            found = minimize_scalar(cost, bounds=bounds, method="bounded", options={"xatol": 1e-9})
            candidates.append((found.fun, found.x))
        point = min(candidates)[1]
        return self.at(float(self.kappa * np.exp(point)), bool(abs(point) > GRID[-1] - 1e-4))


def null_fit(
    Y: ArrayLike,
    kinship: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    intercept: bool = True,
    reml: bool = False,
    separate_variances: bool = False,
) -> NullFit:
    """Estimate δ, which all traits share, in the model N(W·α, σ²(K + δI)) of each trait.

    Args:
        Y: One trait, or samples x traits. A trait is fitted on the samples where it is not NaN.
        kinship: K, symmetric and positive semi-definite.
        covariates: The columns of W, beside the intercept.
        intercept: Whether W holds a column of ones.
        reml: Whether to maximise the restricted likelihood, and not the plain one.
        separate_variances: Whether each trait has its own σ².
    """
    traits = read_traits(Y, "Y")
    K, W = read_kinship(kinship, len(traits)), read_covariates(covariates, len(traits), intercept)
    parts = cohorts(traits, W, lambda rows: Spectrum.of(K, rows))
    return Likelihood(parts, bool(reml), bool(separate_variances)).best()
