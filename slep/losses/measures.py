"""Measures of held-out predictions, for a whole path at once.

A measure takes the m targets (0 and 1 for labels), fits x m predictions (log odds for labels) and
m weights that sum to 1. It gives one value per fit. If the loss joins the columns of y, the targets
have one row per sample, and so have the predictions of several classes.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import scipy

from slep._core.types import Array, Indices
from slep.losses.classes import likelier, likeliest

# Expected counts are capped at exp of this, so that a wild prediction scores badly but finitely.
GREATEST_LOG = 300

Function: TypeAlias = Callable[[Array, Array, Array], Array]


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
            f'scoring is "{name}", but that is not defined for a fold in which y has only one '
            "value; use fewer folds or the default score"
        )


def _poisson_deviance(y: Array, logs: Array, weights: Array) -> Array:
    """y·(exp(d) - 1 - d) with d = log(μ/y), which does not cancel for huge counts; μ if y is 0."""
    has_count = y > 1e-100
    logs = np.minimum(logs, GREATEST_LOG)
    excess, shares = logs[:, has_count] - np.log(y[has_count]), (y * weights)[has_count]
    of_zeros = np.exp(logs[:, ~has_count]) @ weights[~has_count]
    return 2 * ((np.expm1(excess) - excess) @ shares + of_zeros)


def _of_counts(function: Function, y: Array, logs: Array, weights: Array) -> Array:
    return function(y, np.exp(np.minimum(logs, GREATEST_LOG)), weights)


def _softmax_loss(marks: Array, logits: Array, weights: Array) -> Array:
    shifted = _less_greatest(logits)
    own = shifted[marks.argmax(axis=1), :, np.arange(len(marks))]
    return (np.log(np.exp(shifted).sum(axis=0)) - own.T) @ weights


def _softmax_deviance(marks: Array, logits: Array, weights: Array) -> Array:
    return 2 * _softmax_loss(marks, logits, weights)


def _softmax_brier(marks: Array, logits: Array, weights: Array) -> Array:
    """Summed over the classes; for two, that of one of them, as in scikit-learn."""
    chances = np.exp(_less_greatest(logits))
    errors = ((chances / chances.sum(axis=0) - marks.T[:, None]) ** 2).sum(axis=0) @ weights
    return errors / 2 if marks.shape[1] == 2 else errors


def _softmax_auc(marks: Array, logits: Array, weights: Array) -> Array:
    """The mean over the classes that occur, of each one's probability against the rest."""
    shifted = _less_greatest(logits)
    logs = shifted - np.log(np.exp(shifted).sum(axis=0))
    present = np.flatnonzero(weights @ marks)
    return np.mean([_auc(marks[:, c], logs[c], weights) for c in present], axis=0)


def _less_greatest(logits: Array) -> Array:
    """As classes x fits x m, since NumPy is slow to reduce a short last axis."""
    by_class = np.moveaxis(logits, 2, 0).copy()
    by_class -= by_class.max(axis=0)
    return by_class


def _of_marks(
    function: Callable[[Indices, Array, Array], Array], marks: Array, logits: Array, weights: Array
) -> Array:
    return function(marks.argmax(axis=1), logits, weights)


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

    Attributes:
        needs: What samples must have, in words, if the measure is NaN for those that lack it.
        is_marginal: Whether the term of a sample depends on the others. Held-out rows then score
            what they add to the total of the training rows.
    """

    function: Function
    greater_is_better: bool
    of_classes: Callable[[Indices, Array, Array], Array] | None = None
    needs: str = ""
    is_marginal: bool = False


OF_QUANTITIES = {
    "mse": Measure(_mse, False),
    "rmse": Measure(_rmse, False),
    "mae": Measure(_mae, False),
    "r2": Measure(_r2, True),
}
OF_COUNTS = {
    "deviance": Measure(_poisson_deviance, False),
    "mse": Measure(partial(_of_counts, _mse), False),
    "mae": Measure(partial(_of_counts, _mae), False),
}
OF_CLASSES = {
    "log_loss": Measure(_log_loss, False),
    "deviance": Measure(_deviance, False),
    "brier": Measure(_brier, False),
    "error": Measure(_error, False, _error_of_classes),
    "accuracy": Measure(_accuracy, True, _accuracy_of_classes),
    "balanced_accuracy": Measure(_balanced_accuracy, True, _balanced_accuracy_of_classes),
    "auc": Measure(_auc, True),
}
OF_JOINT_CLASSES = {
    "log_loss": Measure(_softmax_loss, False),
    "deviance": Measure(_softmax_deviance, False),
    "brier": Measure(_softmax_brier, False),
    "error": Measure(partial(_of_marks, _error_of_classes), False),
    "accuracy": Measure(partial(_of_marks, _accuracy_of_classes), True),
    "balanced_accuracy": Measure(partial(_of_marks, _balanced_accuracy_of_classes), True),
    "auc": Measure(_softmax_auc, True),
}
