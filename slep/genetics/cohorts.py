"""Group the traits by the samples that have them, and take the covariates out of each group."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from slep._core.types import Array, ArrayLike, Indices
from slep._ext.core.arguments import finite_array
from slep.genetics.columns import check_size, lengths, project_out, reciprocal
from slep.genetics.relatedness import Spectrum


@dataclass(eq=False)
class Cohort:
    """The samples on which some traits are all measured, with their kinship and covariates.

    `basis` is orthonormal and spans the covariates W; basis = W·to_covariates. `spectrum` is that
    of the kinship with the basis projected out.
    """

    rows: Indices
    traits: Indices
    Y: Array
    spectrum: Spectrum
    basis: Array
    to_covariates: Array

    def rotate(self, Z: Array) -> Array:
        """Z less its projection on W, in the eigenbasis. There, a trait's rows are independent."""
        return self.spectrum.rotate(project_out(self.basis, Z))

    def residuals(self) -> Array:
        """Y less its projection on W, which changes no fit. What is only rounding becomes 0."""
        residuals = project_out(self.basis, self.Y)
        residuals[:, lengths(residuals) <= 1e-14 * lengths(self.Y)] = 0
        return residuals


def cohorts(Y: Array, W: Array, spectrum_of: Callable[[Indices, Array], Spectrum]) -> list[Cohort]:
    """One for each pattern of missing values in Y. `spectrum_of` takes its rows and its basis."""
    patterns, labels = np.unique(~np.isnan(Y), axis=1, return_inverse=True)
    result = []
    for label, pattern in enumerate(patterns.T):
        rows, traits = np.flatnonzero(pattern), np.flatnonzero(labels.ravel() == label)
        if len(rows) == 0:
            raise ValueError(f"trait {traits[0]} is missing in every sample; leave it out")
        basis, to_covariates = _orthonormal(W[rows])
        if len(rows) <= basis.shape[1]:
            raise ValueError(
                f"trait {traits[0]} has {len(rows)} measured samples; it needs more than "
                f"the {W.shape[1]} covariates, the intercept included"
            )
        spectrum = spectrum_of(rows, basis)
        result.append(Cohort(rows, traits, Y[np.ix_(rows, traits)], spectrum, basis, to_covariates))
    return result


def _orthonormal(W: Array) -> tuple[Array, Array]:
    """A basis of W's columns, and the matrix that makes it from them."""
    scales = reciprocal(lengths(W))
    left, singular, right = np.linalg.svd(W * scales, full_matrices=False)
    kept = singular > 1e-12
    return left[:, kept], scales[:, None] * right[kept].T / singular[kept]


def read_covariates(covariates: ArrayLike | None, m: int, intercept: bool) -> Array:
    """W, led by a column of ones if there is an intercept."""
    given = np.empty((m, 0)) if covariates is None else finite_array(covariates, "covariates")
    if given.ndim not in (1, 2) or len(given) != m:
        raise ValueError(f"covariates has shape {given.shape}; it needs {m} rows, one per sample")
    return np.column_stack([np.ones((m, int(intercept))), check_size(given, "covariates")])
