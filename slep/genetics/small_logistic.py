"""Logistic regressions on the covariates and at most one marker, many at a time."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit

from slep._core.types import Array

# Keeps the Hessian regular where a level of a covariate has only cases or only controls.
_RIDGE = 1e-10
# The most that a step may change any log odds. A full Newton step can overshoot for a rare marker.
_LONGEST_STEP = 2.0
_MOST_STEPS = 60
# Newton's decrement at which a fit ends, in units of χ².
_DECREMENT = 1e-10
# An effect with a greater variance than this has no finite estimate.
_SEPARATED = 1e4


class _Fits(NamedTuple):
    log_odds: Array
    effects: Array
    variances: Array


def fitted_log_odds(y: Array, basis: Array, offset: Array) -> Array:
    """The offset plus the combination of the basis's columns that fits the 0 and 1 of y best."""
    return _fitted(y, basis, offset, np.zeros((1, len(y)))).log_odds[0]


def wald_p_values(y: Array, basis: Array, log_odds: Array, markers: Array) -> Array:
    """Test each row of `markers` beside the covariates, which alone give these log odds.

    Wald's test says nothing of a marker whose carriers are all cases or all controls, so such a
    marker gets the likelihood-ratio test.
    """
    fits = _fitted(y, basis, log_odds, markers - (markers @ basis) @ basis.T)
    squares = fits.effects**2 / fits.variances
    separated = fits.variances > _SEPARATED
    squares[separated] = deviance(y, log_odds) - deviance(y, fits.log_odds[separated])
    return chdtrc(1, np.maximum(squares, 0))


def deviance(y: Array, log_odds: Array) -> Array:
    return 2 * np.logaddexp(0, (1 - 2 * y) * log_odds).sum(axis=-1)


def _fitted(y: Array, basis: Array, offset: Array, markers: Array) -> _Fits:
    """One fit per marker, by Newton's method. The marker is the last parameter."""
    count, c = len(markers), basis.shape[1]
    fits = _Fits(np.tile(offset, (count, 1)), np.zeros(count), np.ones(count))
    live, columns = np.arange(count), np.ascontiguousarray(basis.T)
    for _ in range(_MOST_STEPS):
        x, chances = markers[live], expit(fits.log_odds[live])
        residuals, weights = y - chances, chances * (1 - chances)
        hessians = np.empty((len(live), c + 1, c + 1))
        for i, column in enumerate([*columns, x]):
            hessians[:, i, :c] = (weighted := weights * column) @ basis
        hessians[:, :c, c] = hessians[:, c, :c]
        hessians[:, c, c] = np.einsum("ji,ji->j", weighted, x)
        slopes = np.column_stack([residuals @ basis, np.einsum("ji,ji->j", residuals, x)])
        inverses = np.linalg.inv(hessians + _RIDGE * np.eye(c + 1))
        steps = np.einsum("jab,jb->ja", inverses, slopes)
        changes = steps[:, :c] @ columns + steps[:, c:] * x
        shares = _LONGEST_STEP / np.maximum(np.abs(changes).max(axis=1), _LONGEST_STEP)
        fits.log_odds[live] += shares[:, None] * changes
        fits.effects[live] += shares * steps[:, c]
        fits.variances[live] = inverses[:, c, c]
        if not len(live := live[np.einsum("ja,ja->j", steps, slopes) > _DECREMENT]):
            break
    return fits
