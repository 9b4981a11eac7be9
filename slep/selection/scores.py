"""Score each fit of a path on held-out rows, by a measure of its loss or by a given function."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Array, Indices
from slep._ext.core.arguments import switch
from slep.losses import Loss
from slep.losses.scoring import averaged
from slep.selection.draws import Split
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

    def of_fold(self, pool: SamplePool, train: Indices, test: Indices, fits: Path) -> Array:
        return self(pool, test, fits)

    def usable(self, pool: SamplePool, folds: Sequence[Split]) -> NDArray[np.bool_]:
        """Which folds hold out something to score."""
        is_usable = np.array([pool.weights_of(test).any() for _, test in folds])
        if not is_usable.any():
            raise ValueError("no fold of cv holds out a sample of positive weight")
        return is_usable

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
        predictions = pool.predictions(fits, rows)
        if not pool.loss.has_classes:
            predictions = pool.loss.inverse_link(predictions)
        return np.array([float(self.function(y, p, **weights)) for p in predictions])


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
        return self.sign * self._mean(pool, rows, pool.predictions(fits, rows))

    def of_fold(self, pool: SamplePool, train: Indices, test: Indices, fits: Path) -> Array:
        """A marginal measure is that of all rows less that of the training rows.

        This is the cross-validated partial likelihood of Verweij and van Houwelingen (1993).
        """
        if not self.measure.is_marginal:
            return self(pool, test, fits)
        rows = np.sort(np.concatenate([train, test]))
        predictions, weights = pool.predictions(fits, rows), pool.weights_of(rows)
        trained = weights * np.isin(rows, train)
        whole, part = (
            own.sum() * self._mean(pool, rows, predictions, own) for own in (weights, trained)
        )
        return self.sign * (whole - part) / pool.weights_of(test).sum()

    def usable(self, pool: SamplePool, folds: Sequence[Split]) -> NDArray[np.bool_]:
        is_usable = super().usable(pool, folds)
        if not self.measure.needs:
            return is_usable
        is_usable &= [np.isfinite(self._mean(pool, t, np.zeros((1, len(t))))[0]) for _, t in folds]
        if not is_usable.any():
            raise ValueError(
                f'scoring is "{self.name}", but no fold holds out {self.measure.needs}; use fewer '
                "folds or the default score"
            )
        return is_usable

    def _mean(
        self, pool: SamplePool, rows: Indices, predictions: Array, weights: Array | None = None
    ) -> Array:
        return averaged(
            self.measure,
            pool.targets[rows],
            predictions,
            pool.weights_of(rows) if weights is None else weights,
            np.searchsorted(rows, pool.starts),
            pool.loss.joins_columns,
            None if pool.classes is None else pool.classes[rows],
        )
