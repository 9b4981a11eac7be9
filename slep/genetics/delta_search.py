"""Minimise likelihoods over δ, the ratio of the noise's variance to the confounder's."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices

# The values of log δ that are scanned, for a kinship of mean diagonal 1.
GRID = np.linspace(-10, 10, 101)
# A gain in log-likelihood below this may be rounding, and is no evidence of heritability.
FLAT = 1e-6
# Each step of a golden-section search keeps this fraction of the interval. STEPS of them find log δ
# to within 1e-7.
GOLDEN, STEPS = (5**0.5 - 1) / 2, 32


def best_deltas(
    nll: Callable[[Array, Indices | slice], Array], kappa: float
) -> tuple[Array, NDArray[np.bool_]]:
    """The best δ of each of some likelihoods, and whether it is at a limit.

    `nll` takes values of δ and the likelihoods that they are for. Each local minimum of a scan is
    refined, all at once, which is faster than a scalar search per trait.
    """
    if kappa == 0:
        return np.ones(1), np.zeros(1, bool)
    scans = np.array([nll(delta, slice(None)) for delta in kappa * np.exp(GRID[:, None])]).T
    padded = np.pad(scans, ((0, 0), (1, 1)), constant_values=np.inf)
    dips = (scans < padded[:, :-2]) & (scans <= padded[:, 2:])
    which, places = np.nonzero(dips & (np.ptp(scans, axis=1, keepdims=True) > FLAT))
    costs, points = np.where(dips, scans, np.inf), np.tile(GRID, (len(scans), 1))
    if len(which):
        low, high = GRID[np.clip([places - 1, places + 1], 0, len(GRID) - 1)]
        found = _golden_section(lambda x: nll(kappa * np.exp(x), which), low, high)
        points[which, places], costs[which, places] = found
    costs = np.column_stack([scans[:, -1] - FLAT, scans[:, 0], costs])
    points = np.column_stack([np.tile(GRID[[-1, 0]], (len(scans), 1)), points])
    best = points[np.arange(len(scans)), costs.argmin(axis=1)]
    return kappa * np.exp(best), np.abs(best) > GRID[-1] - 1e-4


def _golden_section(cost: Callable[[Array], Array], near: Array, far: Array) -> tuple[Array, Array]:
    """A local minimiser between each pair of ends, and its cost. It stays closer to `near`."""
    best = far + GOLDEN * (near - far)
    least = cost(best)
    for _ in range(STEPS):
        trial = near + GOLDEN * (far - near)
        costs = cost(trial)
        gains = costs < least
        near, far = np.where(gains, best, trial), np.where(gains, far, near)
        best, least = np.where(gains, trial, best), np.minimum(costs, least)
    return best, least
