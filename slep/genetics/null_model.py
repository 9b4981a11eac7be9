"""The mixed model without markers, which estimates δ (Rakitsch et al., 2013)."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from slep._core.display import MOST_ROWS, Displayed, Summary
from slep._core.types import Array, ArrayLike, Indices
from slep._ext.core.arguments import switch
from slep.genetics.cohorts import Cohort, cohorts, read_covariates
from slep.genetics.columns import check_rows, check_size, read_traits
from slep.genetics.delta_search import best_deltas
from slep.genetics.relatedness import Spectrum, read_kinship


@dataclass(frozen=True, eq=False, repr=False)
class NullFit(Displayed):
    """The variance components of traits in a mixed model without markers; see `null_fit`.

    Each attribute except nll has one entry per trait. It is a single value if there is one trait,
    or if the traits share it.

    Attributes:
        delta: δ, the variance of the noise divided by that of the random effect. It depends on the
            scale of K.
        variance: σ², the variance of the random effect.
        heritability: κ/(κ + δ), where κ is the mean of the diagonal of K.
        nll: The negative log likelihood of all traits. Under REML it is the restricted one.
        at_limit: Whether δ/κ ended at exp(-10) or exp(10), the limits of the search. The
            heritability is then a bound near 1 or 0, and not an estimate.
    """

    delta: float | Array
    variance: float | Array
    heritability: float | Array
    nll: float
    at_limit: bool | NDArray[np.bool_]

    def describe(self, traits: tuple[str, ...]) -> str:
        """Return the heritabilities as one line of text, given the names of the traits."""
        shares, limits = np.atleast_1d(self.heritability, self.at_limit)
        texts = [
            f"{share:.2f}"
            + (f" (at the {'upper' if share > 0.5 else 'lower'} limit)" if end else "")
            for share, end in zip(shares, limits, strict=True)
        ]
        if len(texts) == 1:
            return texts[0]
        return ", ".join(f"{name} {text}" for name, text in zip(traits, texts, strict=True))

    def _summary(self) -> Summary:
        heads = "heritability", "delta", "variance", "at_limit"
        columns = np.broadcast_arrays(*(np.atleast_1d(getattr(self, head)) for head in heads))
        count = len(columns[0])
        rows = [
            [t if count > 1 else "all", *(column[t] for column in columns)]
            for t in range(min(count, MOST_ROWS))
        ]
        below = (
            [f"these are the first {len(rows)} of {count:,} traits"] if count > len(rows) else []
        )
        return Summary([f"NullFit with nll {self.nll:.6g}"], [["trait", *heads], *rows], below)


class Sharing(NamedTuple):
    """What the traits have in common."""

    delta: bool
    variance: bool

    @classmethod
    def of(cls, shared_delta: bool, separate_variances: bool | None) -> "Sharing":
        """A shared σ² implies a shared δ. Otherwise traits of low heritability get no weight."""
        delta = variance = switch(shared_delta, "shared_delta")
        if separate_variances is not None:
            variance = not switch(separate_variances, "separate_variances")
        return cls(delta or variance, variance)


class _CohortLikelihood:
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

    def log_determinant(self, deltas: Array) -> Array:
        """log det H on the contrasts. The plain likelihood adds its Schur complement on B."""
        column = deltas[:, None]
        result = np.log(self.contrast_values + column).sum(axis=1)
        if not self.reml:
            weighted = self.across.T / (self.values + column)[:, None]
            values = np.linalg.eigvalsh(self.within - weighted @ self.across)
            result += np.log(np.maximum(values, 0) + column).sum(axis=1)
        return result

    def quadratic(self, deltas: Array, which: Indices | slice = slice(None)) -> Array:
        """eᵀH⁻¹e, for the generalised least-squares residual e of these traits of the cohort.

        `deltas` has one entry for all of them, or one per trait.
        """
        weights = 1 / (self.values + deltas[:, None])
        if len(deltas) == 1:
            return self.squares[which] @ weights[0]
        return np.einsum("ti,ti->t", self.squares[which], weights)

    def nll(self, deltas: Array, which: Indices | slice) -> Array:
        """The negative log likelihood of these traits, each with its own best σ²."""
        squares = self.quadratic(deltas, which)
        return _nll(squares / self.freedom, self.freedom, self.log_determinant(deltas))


def _nll(variance: Array, freedom: float | Array, log_determinant: Array) -> Array:
    """The negative log likelihood at the best σ². It is 0 for a trait with no residual."""
    with np.errstate(divide="ignore"):
        value = freedom * (np.log(2 * np.pi * variance) + 1) + log_determinant
    return np.where(variance > 0, value / 2, 0)


class Likelihood:
    """The negative log-likelihood as a function of δ, with α and the variances at their best."""

    def __init__(self, parts: list[Cohort], reml: bool, shared: Sharing) -> None:
        self.cohorts, self.shared = [_CohortLikelihood(part, reml) for part in parts], shared
        self.count = sum(len(part.traits) for part in parts)
        self.kappa, self.freedom = np.empty((2, self.count))
        for cohort in self.cohorts:
            self.kappa[cohort.traits] = cohort.trace / cohort.size
            self.freedom[cohort.traits] = cohort.freedom
        if shared.delta:
            self.kappa[:] = sum(t.trace for t in self.cohorts) / sum(t.size for t in self.cohorts)

    def __call__(self, delta: float | Array) -> tuple[float, Array]:
        """The negative log likelihood and each trait's variance, at one δ or at one per trait."""
        squares, determinants = np.empty((2, self.count))
        given = np.atleast_1d(delta)
        for cohort in self.cohorts:
            deltas = given if len(given) == 1 else given[cohort.traits]
            squares[cohort.traits] = cohort.quadratic(deltas)
            determinants[cohort.traits] = cohort.log_determinant(deltas)
        used, variances = squares > 0, squares / self.freedom
        if self.shared.variance and used.any():
            variances[:] = squares.sum() / self.freedom[used].sum()
        return float(_nll(variances, self.freedom, determinants)[used].sum()), variances

    def estimates(self, delta: float | Array, at_limit: ArrayLike = False) -> NullFit:
        nll, variances = self(delta)

        def shown(values: ArrayLike, is_shared: bool) -> Any:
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
            return self.estimates(*best_deltas(self._total, self.kappa[0]))
        deltas, limits = np.empty(self.count), np.empty(self.count, bool)
        for cohort in self.cohorts:
            kappa = self.kappa[cohort.traits[0]]
            deltas[cohort.traits], limits[cohort.traits] = best_deltas(cohort.nll, kappa)
        return self.estimates(deltas, limits)

    def _total(self, deltas: Array, _which: Indices | slice) -> Array:
        return np.array([self(delta)[0] for delta in deltas])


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
    """Estimate the heritability of traits, in a linear mixed model without markers.

        y ~ N(W·α, σ²·(K + δ·I))

    K is the kinship, and W holds the intercept and the covariates.

    Args:
        Y: One trait, or a matrix with one column per trait. Each trait is fitted on the samples
            where it is not NaN.
        kinship: K, a symmetric and positive semi-definite matrix, such as `kinship` returns.
        covariates: A matrix with one row per sample (default none).
        intercept: Whether W includes a column of ones (default True).
        reml: Whether to maximise the restricted likelihood (default True). The papers on LMM-Lasso
            and TgSLMM use the plain likelihood. If K is centred, that grows without bound as δ
            falls to 0.
        shared_delta: Whether all traits have one δ and one σ², as in those papers (default False).
        separate_variances: True gives each trait its own σ², even if δ is shared. False is the same
            as shared_delta=True. By default σ² is shared if δ is.

    Returns:
        A `NullFit`, with δ, σ² and the heritability.
    """
    check_rows(Y=Y, kinship=kinship, covariates=covariates)
    traits = check_size(read_traits(Y, "Y"), "Y")
    K = read_kinship(kinship, len(traits))
    W = read_covariates(covariates, len(traits), switch(intercept, "intercept"))
    parts = cohorts(traits, W, partial(Spectrum.of, K))
    return Likelihood(
        parts, switch(reml, "reml"), Sharing.of(shared_delta, separate_variances)
    ).best()
