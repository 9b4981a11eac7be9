"""Measures of held-out predictions, for a whole path at once.

A measure takes the m targets (0 and 1 for labels), fits x m predictions (log odds for labels) and
m weights that sum to 1. It gives one value per fit.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import scipy

from slep._core.types import Array, Indices
from slep.losses.classes import likelier, likeliest


def _mse(y: Array, predictions: Array, weights: Array) -> Array:
    return (predictions - y) ** 2 @ weights


def _rmse(y: Array, predictions: Array, weights: Array) -> Array:
    return np.sqrt(_mse(y, predictions, weights))


def _mae(y: Array, predictions: Array, weights: Array) -> Array:
    return np.abs(predictions - y) @ weights


def _r2(y: Array, predictions: Array, weights: Array) -> Array:
    _need_variety(y, weights, "r2")
    return 1 - _mse(y, predictions, weights) / ((y - y @ weights) ** 2 @ weights)


def log_losses(y: Array, odds: Array) -> Array:
    return np.logaddexp(0, (1 - 2 * y) * odds)


def _log_loss(y: Array, odds: Array, weights: Array) -> Array:
    return log_losses(y, odds) @ weights


def _deviance(y: Array, odds: Array, weights: Array) -> Array:
    return 2 * _log_loss(y, odds, weights)


def _brier(y: Array, odds: Array, weights: Array) -> Array:
    return _mse(y, scipy.special.expit(odds), weights)


def _error(y: Array, odds: Array, weights: Array) -> Array:
    # Summed row by row, so that fits with the same mistakes tie exactly.
    return ((likelier(odds) != y) * weights).sum(axis=1)


def _accuracy(y: Array, odds: Array, weights: Array) -> Array:
    return 1 - _error(y, odds, weights)


def _balanced_accuracy(y: Array, odds: Array, weights: Array) -> Array:
    _need_variety(y, weights, "balanced_accuracy")
    return _accuracy(y, odds, weights / np.where(y, 2 * y @ weights, 2 * (1 - y) @ weights))


def _auc(y: Array, odds: Array, weights: Array) -> Array:
    """The chance that a positive sample scores above a negative one; a tie counts half."""
    _need_variety(y, weights, "auc")
    positive, areas = y == 1, []
    for scores in odds:
        order = np.argsort(scores[~positive])
        below = np.append(0, np.cumsum(weights[~positive][order]))
        ranked = scores[~positive][order]
        beaten = sum(below[ranked.searchsorted(scores[positive], s)] for s in _SIDES) / 2
        areas.append(beaten @ weights[positive] / below[-1])
    return np.array(areas) / (y @ weights)


_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


def _need_variety(y: Array, weights: Array, name: str) -> None:
    if np.ptp(y[weights > 0]) == 0:
        raise ValueError(
            f'scoring is "{name}", which a fold with one value of y does not have; use fewer folds '
            "or the default score"
        )


def _poisson_deviance(y: Array, logs: Array, weights: Array) -> Array:
    return 2 * (np.exp(logs) - y - y * logs + scipy.special.xlogy(y, y)) @ weights


def _error_of_classes(classes: Indices, odds: Array, weights: Array) -> Array:
    return ((likeliest(odds) != classes) * weights).sum(axis=1) / weights.sum()


def _accuracy_of_classes(classes: Indices, odds: Array, weights: Array) -> Array:
    return 1 - _error_of_classes(classes, odds, weights)


def _balanced_accuracy_of_classes(classes: Indices, odds: Array, weights: Array) -> Array:
    totals = np.where(weights > 0, np.bincount(classes, weights)[classes], 1)
    return _accuracy_of_classes(classes, odds, weights / totals)


class Measure(NamedTuple):
    """`of_classes` takes the place of `function` where y has one column per class.

    It is given the m classes, fits x m x classes log odds, and m weights.
    """

    function: Callable[[Array, Array, Array], Array]
    greater_is_better: bool
    of_classes: Callable[[Indices, Array, Array], Array] | None = None


OF_QUANTITIES = {
    "mse": Measure(_mse, False),
    "rmse": Measure(_rmse, False),
    "mae": Measure(_mae, False),
    "r2": Measure(_r2, True),
}
OF_COUNTS = {"deviance": Measure(_poisson_deviance, False)}
OF_SURVIVAL = OF_COUNTS
OF_CLASSES = {
    "log_loss": Measure(_log_loss, False),
    "deviance": Measure(_deviance, False),
    "brier": Measure(_brier, False),
    "error": Measure(_error, False, _error_of_classes),
    "accuracy": Measure(_accuracy, True, _accuracy_of_classes),
    "balanced_accuracy": Measure(_balanced_accuracy, True, _balanced_accuracy_of_classes),
    "auc": Measure(_auc, True),
}
