"""Score each fit of a path on held-out rows, by a measure of its loss or by a given function."""

from abc import ABC, abstractmethod

import numpy as np

from slep._core.types import Array, Indices
from slep._ext.core.arguments import switch
from slep.losses import Loss
from slep.selection.pool import SamplePool
from slep.selection.protocols import ScoreFunction
from slep.solve import Path

# scikit-learn's names. Those that start with neg_ turn the sign.
_SYNONYMS = {
    "neg_mean_squared_error": "mse",
    "neg_root_mean_squared_error": "rmse",
    "neg_mean_absolute_error": "mae",
    "neg_log_loss": "log_loss",
    "neg_brier_score": "brier",
    "roc_auc": "auc",
}


def is_known(scoring: object, loss: Loss) -> bool:
    return isinstance(scoring, str) and _SYNONYMS.get(scoring, scoring) in loss.scores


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


def read_score(
    scoring: str | ScoreFunction | Score | None, greater_is_better: bool | None, loss: Loss
) -> Score:
    if isinstance(scoring, Score):
        return scoring
    if callable(scoring) != (greater_is_better is not None):
        raise ValueError(
            f"scoring is {scoring!r:.60} and greater_is_better is {greater_is_better}; give a name "
            "alone, or a function of (y, prediction) with greater_is_better True or False"
        )
    if callable(scoring):
        return _Own(scoring, switch(greater_is_better, "greater_is_better"))
    return _Named(scoring, loss)


class _Own(Score):
    def __init__(self, function: ScoreFunction, greater_is_better: bool) -> None:
        self.greater_is_better = greater_is_better
        self.function, self.name = function, getattr(function, "__name__", "score")

    def __call__(self, pool: SamplePool, rows: Indices, fits: Path) -> Array:
        y, weights = pool.y[rows], self.weights_of(pool, rows)
        return np.array(
            [float(self.function(y, p, **weights)) for p in pool.predictions(fits, rows)]
        )


class _Named(Score):
    """A measure, averaged over the responses or tasks."""

    def __init__(self, scoring: str | None, loss: Loss) -> None:
        known = loss.scores
        self.name = loss.default_score if scoring is None else scoring
        if not is_known(self.name, loss):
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
        if pool.classes is not None and targets.shape[1] > 1 and self.measure.of_classes:
            return self.measure.of_classes(pool.classes[rows], predictions, weights.sum(axis=1))
        cuts, values, shares = np.searchsorted(rows, pool.starts), [], []
        for task in map(slice, cuts[:-1], cuts[1:]):
            for column, own in enumerate(weights[task].T):
                if share := own.sum():
                    parts = targets[task, column], predictions[:, task, column], own / share
                    values.append(self.measure.function(*parts))
                    shares.append(share)
        return self.sign * np.average(values, axis=0, weights=shares)
