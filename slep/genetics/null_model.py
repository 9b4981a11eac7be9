"""The mixed model without markers, which estimates δ (Rakitsch et al., 2013)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from slep._core.types import Array, ArrayLike
from slep._ext.core.arguments import switch
from slep.genetics.cohorts import Cohort, cohorts, read_covariates
from slep.genetics.columns import check_rows, read_traits
from slep.genetics.relatedness import Spectrum, read_kinship

# The values of log δ that are scanned, for a kinship of mean diagonal 1.
GRID = np.linspace(-10, 10, 101)
# A gain in log-likelihood below this may be rounding, and is no evidence of heritability.
FLAT = 1e-6


@dataclass(frozen=True, eq=False)
class NullFit:
    """The best fit of N(W·α, variance·(K + δI)) to each trait.

    Each attribute but nll has one entry per trait. It is a single value if there is one trait, or
    if the traits share it.

    Attributes:
        delta: The variance of the noise over that of the confounder, for K as it was given.
        variance: σ².
        heritability: κ/(κ + δ), where κ is the mean of K's diagonal.
        nll: The negative log-likelihood of all traits, restricted under REML.
        at_limit: Whether δ/κ ended at exp(-10) or exp(10), the ends of the search. The heritability
            is then a bound, near 1 or 0, and not an estimate.
    """

    delta: Any
    variance: Any
    heritability: Any
    nll: float
    at_limit: Any

    def describe(self, traits: tuple[str, ...]) -> str:
        """The heritabilities in one line, with each that is at a limit marked."""
        shares, limits = np.atleast_1d(self.heritability, self.at_limit)
        texts = [
            f"{share:.2f}"
            + (f" (at the {'upper' if share > 0.5 else 'lower'} limit)" if end else "")
            for share, end in zip(shares, limits, strict=True)
        ]
        if len(texts) == 1:
            return texts[0]
        return ", ".join(f"{name} {text}" for name, text in zip(traits, texts, strict=True))


class Sharing(NamedTuple):
    """What the traits have in common."""

    delta: bool
    variance: bool

    @classmethod
    def of(cls, shared_delta: bool, separate_variances: bool | None) -> "Sharing":
        """One σ² brings one δ: an own δ under it would silence the traits of low heritability."""
        delta = variance = switch(shared_delta, "shared_delta")
        if separate_variances is not None:
            variance = not switch(separate_variances, "separate_variances")
        return cls(delta or variance, variance)


class _Terms:
    """What a cohort's likelihood needs at any δ. H is K + δI, and B the basis of the covariates."""

    def __init__(self, cohort: Cohort, reml: bool) -> None:
        spectrum, basis = cohort.spectrum, cohort.basis
        self.traits, self.reml, self.size = cohort.traits, reml, spectrum.size
        self.values = spectrum.all_values
        self.squares = spectrum.rotate(cohort.residuals()).T ** 2
        # The directions of the covariates are among those of eigenvalue 0.
        self.contrast_values = np.sort(self.values)[basis.shape[1] :]
        self.freedom = len(self.contrast_values) if reml else self.size
        self.within, self.across = basis.T @ spectrum.coupling, cohort.rotate(spectrum.coupling)
        self.trace = float(self.values.sum() + self.within.trace())

    def log_determinant(self, delta: float) -> float:
        """Of H on the contrasts. The plain likelihood adds that of its Schur complement on B."""
        result = np.log(self.contrast_values + delta).sum()
        if not self.reml:
            complement = self.within - (self.across.T / (self.values + delta)) @ self.across
            result += np.log(np.maximum(np.linalg.eigvalsh(complement), 0) + delta).sum()
        return float(result)

    def quadratic(self, delta: float, which: int | slice = slice(None)) -> Any:
        """eᵀH⁻¹e, for the generalised least-squares residual e of these traits of the cohort."""
        return self.squares[which] @ (1 / (self.values + delta))

    def nll(self, delta: float, which: int | slice = slice(None)) -> Any:
        """Of these traits, each with its own best σ²."""
        squares = self.quadratic(delta, which)
        return _nll(squares / self.freedom, self.freedom, self.log_determinant(delta))


def _nll(variance: Any, freedom: Any, log_determinant: Any) -> Any:
    """At the best σ². A trait that the covariates explain fully has none, and counts as 0."""
    with np.errstate(divide="ignore"):
        value = freedom * (np.log(2 * np.pi * variance) + 1) + log_determinant
    return np.where(variance > 0, value / 2, 0)


class Likelihood:
    """The negative log-likelihood as a function of δ, with α and the variances at their best."""

    def __init__(self, parts: list[Cohort], reml: bool, shared: Sharing) -> None:
        self.terms, self.shared = [_Terms(part, reml) for part in parts], shared
        self.count = sum(len(part.traits) for part in parts)
        self.kappa, self.freedom = np.empty((2, self.count))
        for terms in self.terms:
            self.kappa[terms.traits] = terms.trace / terms.size
            self.freedom[terms.traits] = terms.freedom
        if shared.delta:
            self.kappa[:] = sum(t.trace for t in self.terms) / sum(t.size for t in self.terms)

    def __call__(self, delta: Any) -> tuple[float, Array]:
        """It and each trait's variance, at one δ or at one per trait."""
        squares, determinants = np.empty((2, self.count))
        for terms in self.terms:
            if np.ndim(delta) == 0:
                squares[terms.traits] = terms.quadratic(delta)
                determinants[terms.traits] = terms.log_determinant(delta)
                continue
            for i, trait in enumerate(terms.traits):
                squares[trait] = terms.quadratic(delta[trait], i)
                determinants[trait] = terms.log_determinant(delta[trait])
        used, variances = squares > 0, squares / self.freedom
        if self.shared.variance and used.any():
            variances[:] = squares.sum() / self.freedom[used].sum()
        return float(_nll(variances, self.freedom, determinants)[used].sum()), variances

    def at(self, delta: Any, at_limit: Any = False) -> NullFit:
        nll, variances = self(delta)

        def shown(values: Any, is_shared: bool) -> Any:
            entries = np.full(self.count, values)
            return entries[0].item() if is_shared or self.count == 1 else entries

        return NullFit(
            shown(delta, self.shared.delta),
            shown(variances, self.shared.variance),
            shown(self.kappa / (self.kappa + delta), self.shared.delta),
            nll,
            shown(at_limit, self.shared.delta),
        )

    def best(self) -> NullFit:
        if self.shared.delta:
            return self.at(*_search(lambda delta: self(delta)[0], self.kappa[0]))
        deltas, limits = np.empty(self.count), np.empty(self.count, bool)
        for terms in self.terms:
            kappa = self.kappa[terms.traits[0]]
            scans = np.array([terms.nll(delta) for delta in (kappa or 1) * np.exp(GRID)]).T
            for i, trait in enumerate(terms.traits):
                deltas[trait], limits[trait] = _search(partial(terms.nll, which=i), kappa, scans[i])
        return self.at(deltas, limits)


def _search(
    nll: Callable[[float], float], kappa: float, scan: Array | None = None
) -> tuple[float, bool]:
    """The best δ, and whether it is at a limit. `scan` is nll on the grid, if that is known.

    Brent's method refines each local minimum of the scan.
    """
    if kappa == 0:
        return 1.0, False

    def cost(log_delta: float) -> float:
        return float(nll(kappa * np.exp(log_delta)))

    costs = np.array([cost(point) for point in GRID]) if scan is None else scan
    padded = np.pad(costs, 1, constant_values=np.inf)
    candidates = [(costs[0], GRID[0]), (costs[-1] - FLAT, GRID[-1])]
    dips = (costs < padded[:-2]) & (costs <= padded[2:]) & (np.ptp(costs) > FLAT)
    for i in np.flatnonzero(dips).tolist():
        bounds = GRID[max(i - 1, 0)], GRID[min(i + 1, len(GRID) - 1)]
        found = minimize_scalar(cost, bounds=bounds, method="bounded", options={"xatol": 1e-9})
        candidates.append((found.fun, found.x))
    point = min(candidates)[1]
    return float(kappa * np.exp(point)), bool(abs(point) > GRID[-1] - 1e-4)


def null_fit(
    Y: ArrayLike,
    kinship: ArrayLike,
    covariates: ArrayLike | None = None,
    *,
    intercept: bool = True,
    reml: bool = True,
    shared_delta: bool = False,
    separate_variances: bool | None = None,
) -> NullFit:
    """Estimate δ and σ² for each trait, in the model N(W·α, σ²(K + δI)).

    Args:
        Y: One trait, or samples x traits. A trait is fitted on the samples where it is not NaN.
        kinship: K, symmetric and positive semi-definite.
        covariates: The columns of W, beside the intercept.
        intercept: Whether W holds a column of ones.
        reml: Whether to maximise the restricted likelihood. The plain one, which the papers use,
            grows without bound as δ falls to 0 if K is centred.
        shared_delta: Whether all traits have one δ and one σ², as in the papers.
        separate_variances: True gives each trait its own σ² under a shared δ. False is the same
            as shared_delta=True.
    """
    check_rows(Y=Y, kinship=kinship, covariates=covariates)
    traits = read_traits(Y, "Y")
    K, W = read_kinship(kinship, len(traits)), read_covariates(covariates, len(traits), intercept)
    parts = cohorts(traits, W, partial(Spectrum.of, K))
    return Likelihood(
        parts, switch(reml, "reml"), Sharing.of(shared_delta, separate_variances)
    ).best()
