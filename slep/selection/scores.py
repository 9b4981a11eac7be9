"""Scores of held-out predictions, for a whole path at once.

A measure takes the m targets (0 and 1 for labels), fits x m predictions (log odds for labels) and
m weights that sum to 1. It gives one value a fit.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from slep._core.types import Array, Indices
from slep.selection.pool import SamplePool
from slep.solve import Path


def _mse(y: Array, predictions: Array, weights: Array) -> Array:
    return (predictions - y) ** 2 @ weights


def _rmse(y: Array, predictions: Array, weights: Array) -> Array:
    return np.sqrt(_mse(y, predictions, weights))


def _mae(y: Array, predictions: Array, weights: Array) -> Array:
    return np.abs(predictions - y) @ weights


def _r2(y: Array, predictions: Array, weights: Array) -> Array:
    _need_variety(y, weights, "r2")
    return 1 - _mse(y, predictions, weights) / ((y - y @ weights) ** 2 @ weights)


def _log_loss(y: Array, odds: Array, weights: Array) -> Array:
    return np.logaddexp(0, (1 - 2 * y) * odds) @ weights


def _deviance(y: Array, odds: Array, weights: Array) -> Array:
    return 2 * _log_loss(y, odds, weights)


def _brier(y: Array, odds: Array, weights: Array) -> Array:
    return _mse(y, expit(odds), weights)


def _error(y: Array, odds: Array, weights: Array) -> Array:
    # Summed row by row, so that fits with the same mistakes tie exactly.
    return (((odds >= 0) != y) * weights).sum(axis=1)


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


_SIDES: Any = ("left", "right")


def _need_variety(y: Array, weights: Array, name: str) -> None:
    if np.ptp(y[weights > 0]) == 0:
        raise ValueError(
            f'scoring is "{name}", which a fold with one value of y does not have; use fewer folds '
            "or the default score"
        )


class Measure(NamedTuple):
    function: Callable[[Array, Array, Array], Array]
    greater_is_better: bool


SQUARES = {
    "mse": Measure(_mse, False),
    "rmse": Measure(_rmse, False),
    "mae": Measure(_mae, False),
    "r2": Measure(_r2, True),
}
LOGISTIC = {
    "log_loss": Measure(_log_loss, False),
    "deviance": Measure(_deviance, False),
    "brier": Measure(_brier, False),
    "error": Measure(_error, False),
    "accuracy": Measure(_accuracy, True),
    "balanced_accuracy": Measure(_balanced_accuracy, True),
    "auc": Measure(_auc, True),
}
_VOTES = (_error, _accuracy, _balanced_accuracy)
# scikit-learn's names. Those that start with neg_ turn the sign.
_SYNONYMS = {
    "neg_mean_squared_error": "mse",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
    "neg_log_loss": "log_loss",
    "neg_brier_score": "brier",
    "roc_auc": "auc",
}


def is_known(scoring: Any, logistic: bool) -> bool:
    known = LOGISTIC if logistic else SQUARES
    return isinstance(scoring, str) and _SYNONYMS.get(scoring, scoring) in known


class Score(ABC):
    """Judges each fit of a path on some held-out rows."""

    name: str
    greater_is_better = True

    @abstractmethod
    def __call__(self, pool: SamplePool, rows: Indices, fits: Path) -> Array: ...

    @staticmethod
    def weights_of(pool: SamplePool, rows: Indices) -> dict[str, Array]:
        """The keywords for a function that need not take sample_weight unless it is given."""
        return {} if pool.weights is None else {"sample_weight": pool.weights[rows]}


def read_score(scoring: Any, greater_is_better: bool | None, logistic: bool) -> Score:
    if isinstance(scoring, Score):
        return scoring
    if callable(scoring) != (greater_is_better is not None):
        raise ValueError(
            f"scoring is {scoring!r:.60} and greater_is_better is {greater_is_better}; give a name "
            "alone, or a function of (y, prediction) with greater_is_better True or False"
        )
    return (
        _Own(scoring, bool(greater_is_better)) if callable(scoring) else _Named(scoring, logistic)
    )


class _Own(Score):
    def __init__(self, function: Callable[..., float], greater_is_better: bool) -> None:
        self.greater_is_better = greater_is_better
        self.function, self.name = function, getattr(function, "__name__", "score")

    def __call__(self, pool: SamplePool, rows: Indices, fits: Path) -> Array:
        y, weights = pool.y[rows], self.weights_of(pool, rows)
        return np.array(
            [float(self.function(y, p, **weights)) for p in pool.predictions(fits, rows)]
        )


class _Named(Score):
    """A measure, averaged over the responses or tasks."""

    def __init__(self, scoring: Any, logistic: bool) -> None:
        known = LOGISTIC if logistic else SQUARES
        self.name = next(iter(known)) if scoring is None else scoring
        if not is_known(self.name, logistic):
            raise ValueError(
                f"scoring is {scoring!r:.60}; with this loss it must be one of "
                f"{', '.join(known)}, or a function of (y, prediction)"
            )
        self.measure = known[_SYNONYMS.get(self.name, self.name)]
        self.sign = -1 if self.name.startswith("neg_") else 1
        self.greater_is_better = self.sign < 0 or self.measure.greater_is_better

    def __call__(self, pool: SamplePool, rows: Indices, fits: Path) -> Array:
        weights = np.ones(len(rows)) if pool.weights is None else pool.weights[rows]
        targets = pool.targets[rows].reshape(len(rows), -1)
        weights = np.broadcast_to(weights.reshape(len(rows), -1), targets.shape)
        predictions = pool.predictions(fits, rows).reshape(len(fits), *targets.shape)
        if pool.classes is not None and targets.shape[1] > 1 and self.measure.function in _VOTES:
            return self._of_classes(pool.classes[rows], predictions, weights.sum(axis=1))
        cuts, values, shares = np.searchsorted(rows, pool.starts), [], []
        for task in map(slice, cuts[:-1], cuts[1:]):
            for column, own in enumerate(weights[task].T):
                if share := own.sum():
                    parts = targets[task, column], predictions[:, task, column], own / share
                    values.append(self.measure.function(*parts))
                    shares.append(share)
        return self.sign * np.average(values, axis=0, weights=shares)

    def _of_classes(self, classes: Indices, odds: Array, weights: Array) -> Array:
        """With one column a class, the prediction is the column with the greatest odds."""
        if self.measure.function is _balanced_accuracy:
            weights = weights / np.where(weights > 0, np.bincount(classes, weights)[classes], 1)
        wrong = ((odds.argmax(axis=2) != classes) * weights).sum(axis=1) / weights.sum()
        return 1 - wrong if self.greater_is_better else wrong
