"""Traits with no signal, made by moving the noise of all traits together among the samples."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices
from slep.genetics.columns import lengths, reciprocal
from slep.genetics.null_traits import LinearNull
from slep.solve.progress import steps

# Samples that lack the same traits change places among themselves, if they are at least this many.
_LEAST_STRATUM = 20
# Permutations that are whitened in one product.
_BATCH = 20


def permuted_slopes(nulls: Sequence[LinearNull], out: Array, rng: np.random.Generator) -> None:
    """Fill `out`, samples x (1 + permutations) x traits of zeros. The observed slopes are first."""
    m, count, k = out.shape
    observed, measured = np.zeros((m, k)), np.zeros((m, len(nulls)), bool)
    for i, null in enumerate(nulls):
        observed[np.ix_(null.rows, null.traits)], measured[null.rows, i] = null.noise, True
        out[null.rows[:, None], 0, null.traits] = null.slopes(null.noise[:, None])[:, 0]
    strata = _strata(measured)
    root = _correlation_power(observed, 0.5) if len(nulls) > 1 else np.eye(k)
    for first in steps(range(1, count, _BATCH), "permutations"):
        slopes = out[:, first : first + _BATCH]
        noise, shuffles = np.zeros(slopes.shape), [_shuffle(strata, rng) for _ in slopes[0]]
        for null in nulls:
            moved = np.stack([null.moved(_induced(own, null.rows)) for own in shuffles], axis=1)
            places = np.ix_(null.rows, np.arange(len(shuffles)), null.traits)
            noise[places], slopes[places] = moved, null.slopes(moved)
        for i in range(len(shuffles)):
            # The covariates have taken some of the variance, and missing traits some correlation.
            mixing = _correlation_power(noise[:, i], -0.5) @ root if len(nulls) > 1 else root
            slopes[:, i] = (
                (slopes[:, i] * reciprocal(lengths(noise[:, i]))) @ mixing * lengths(observed)
            )


def _strata(measured: NDArray[np.bool_]) -> Indices:
    _, labels, sizes = np.unique(measured, axis=0, return_inverse=True, return_counts=True)
    labels = labels.ravel()
    return np.where(sizes[labels] < _LEAST_STRATUM, -1, labels)


def _shuffle(strata: Indices, rng: np.random.Generator) -> Indices:
    """Each sample's donor, from its own stratum."""
    donors, order = np.empty_like(strata), rng.permutation(len(strata))
    donors[np.argsort(strata, kind="stable")] = order[np.argsort(strata[order], kind="stable")]
    return donors


def _induced(donors: Indices, rows: Indices) -> Indices:
    """The donors as places among these rows. One that is not there passes on its own donor."""
    places = np.full(len(donors), -1)
    places[rows] = np.arange(len(rows))
    own = donors[rows]
    outside = np.flatnonzero(places[own] < 0)
    while len(outside):
        own[outside] = donors[own[outside]]
        outside = outside[places[own[outside]] < 0]
    return places[own]


def _correlation_power(noise: Array, power: float) -> Array:
    """The symmetric power of the traits' correlations, on their range."""
    units = noise * reciprocal(lengths(noise))
    values, vectors = np.linalg.eigh(units.T @ units)
    kept = values > 1e-10
    return (vectors[:, kept] * values[kept] ** power) @ vectors[:, kept].T
