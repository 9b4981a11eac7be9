"""How a model of quantities, classes, counts or survival times predicts, and how it is scored."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from slep._core.types import Array, ArrayLike, LabelArray, MatrixLike
from slep._ext.core.arguments import vector
from slep.estimators.base import WANTS_OFFSET
from slep.estimators.fitted import Linear
from slep.losses import Cox, Logistic, Loss, LossLike, Poisson, as_loss
from slep.losses.classes import likeliest
from slep.selection.protocols import ClassWeight

# A deviance below this share of the mean count is the rounding error of an exact fit.
ROUNDING = 1e-24


@dataclass(eq=False, repr=False, kw_only=True)
class Regressor(MultiOutputMixin, RegressorMixin, Linear):
    loss: LossLike = "squares"

    def _check_loss(self, loss: Loss) -> None:
        if loss.has_classes or loss.joins_columns:
            raise ValueError(
                f"loss is {self.loss!r:.60}, but {type(self).__name__} needs a loss for a numeric "
                "response; for others there are SparseClassifier and SparseCoxRegressor"
            )

    def predict(self, X: MatrixLike, offset: ArrayLike | None = None) -> Array:
        """Predict the response of each row of X. Give an offset if the fit had one.

        The prediction is `X @ coef_.T + intercept_ + offset`, passed through the inverse link if
        the loss has one.
        """
        return as_loss(self.loss).inverse_link(self._predictors(X, offset))

    def score(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> float:
        """Return R², the fraction of the variance of y that the predictions for X explain."""
        return float(r2_score(y, self.predict(X, offset), sample_weight=sample_weight))


@dataclass(eq=False, repr=False, kw_only=True)
class Classifier(ClassifierMixin, Linear):
    loss: LossLike | None = None  # type: ignore[assignment]
    class_weight: ClassWeight = None

    _has_classes = True
    __metadata_request__decision_function = WANTS_OFFSET
    __metadata_request__predict_proba = __metadata_request__predict_log_proba = WANTS_OFFSET

    def _check_loss(self, loss: Loss) -> None:
        if not loss.has_classes:
            raise ValueError(
                f"loss is {self.loss!r:.60}, but {type(self).__name__} needs a loss for classes"
            )

    def decision_function(self, X: MatrixLike, offset: ArrayLike | None = None) -> Array:
        """Return the log odds of the second class, or with more classes one score per class."""
        odds = self._predictors(X, offset)
        if len(self.classes_) > 2:
            return odds
        return odds[:, 0] if odds.shape[1] == 1 else odds[:, 1] - odds[:, 0]

    def predict(self, X: MatrixLike, offset: ArrayLike | None = None) -> LabelArray:
        """Predict the most probable class of each row of X. Give an offset if the fit had one."""
        odds = self.decision_function(X, offset)
        return self.classes_[likeliest(odds)]

    def predict_proba(self, X: MatrixLike, offset: ArrayLike | None = None) -> Array:
        """Return the probabilities, with one row per sample and one column per class.

        If each class was set against the rest, they are scaled to sum to 1.
        """
        odds = self._predictors(X, offset)
        loss = as_loss(getattr(self, "loss_", Logistic.name))  # the first release stored none
        return loss.probabilities(odds[:, 0] if odds.shape[1] == 1 else odds, self.classes_)

    def predict_log_proba(self, X: MatrixLike, offset: ArrayLike | None = None) -> Array:
        """Return the logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X, offset))

    def score(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> float:
        """Return the accuracy: the fraction of the samples whose class is predicted correctly."""
        return float(accuracy_score(y, self.predict(X, offset), sample_weight=sample_weight))


class PoissonRegressor(RegressorMixin, Linear):
    loss = Poisson.name
    _has_rare_events = True

    def _read_for_fit(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None, offset: ArrayLike | None
    ) -> dict[str, Any]:
        """A single column is a vector, as in scikit-learn's PoissonRegressor."""
        options = super()._read_for_fit(X, y, sample_weight, offset)
        if options["y"].shape[1:] == (1,):
            options["y"] = column_or_1d(options["y"], warn=True)
        return options

    def predict(self, X: MatrixLike, offset: ArrayLike | None = None) -> Array:
        """Predict the expected counts, `exp(X @ coef_.T + intercept_ + offset)`."""
        return np.exp(self._predictors(X, offset))

    def score(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> float:
        """Return D², the fraction of the null deviance that the predictions for X explain.

        The null model has only the offset and an intercept. If it fits exactly, as when all counts
        are 0, the score is 0.
        """
        logs, counts, weights = self._scored(X, y, sample_weight, offset)
        logs, counts = logs.reshape(len(logs), -1), counts.reshape(len(logs), -1)
        null = self._with_offset(np.zeros_like(logs), offset)
        with np.errstate(divide="ignore"):
            null += np.log(weights @ counts / (weights @ np.exp(null)))
        own, whole = Poisson().evaluate(counts, np.stack([logs, null]), weights)["deviance"]
        return float(1 - own / whole) if whole > ROUNDING * np.mean(counts) else 0.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags


@dataclass(eq=False, repr=False, kw_only=True)
class CoxRegressor(Linear):
    ties: str = "efron"
    fit_intercept: ClassVar[bool] = False  # type: ignore[misc]  # so it is no parameter

    _has_rare_events = True

    @property
    def loss(self) -> Cox:  # type: ignore[override]
        return Cox(self.ties)

    @property
    def event_times_(self) -> Array:
        """The distinct event times of the training data, where the survival curves step down."""
        check_is_fitted(self, "coef_")
        return self.fit_.event_times

    def predict(self, X: MatrixLike, offset: ArrayLike | None = None) -> Array:
        """Predict the risk scores `X @ coef_ + offset`. A higher one means an earlier event."""
        return self._predictors(X, offset)

    def predict_survival_function(
        self,
        X: MatrixLike,
        times: ArrayLike | None = None,
        strata: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Array:
        """Predict each sample's probability of having no event up to each time.

        Args:
            X: The new samples.
            times: The times of interest (default `event_times_`).
            strata: One label for all samples, or one per sample. Give it if y had strata.
            offset: One value per sample. Give it if the fit had an offset.

        Returns:
            An array with one row per sample and one column per time.
        """
        scores = self._predictors(X, offset)
        times = self.event_times_ if times is None else vector(times, "times")
        assert self.fit_.baseline is not None
        return self.fit_.baseline.survival(scores, times, strata, 0)

    def score(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> float:
        """Return Harrell's concordance index, where 0.5 is chance and 1 is perfect.

        It is the fraction of the comparable pairs within a stratum whose risk scores are in the
        right order.
        """
        risks, table, weights = self._scored(X, y, sample_weight, offset)
        if "concordance" not in (scores := self.loss.evaluate(table, risks[None], weights)):
            needs = self.loss.scores["concordance"].needs
            raise ValueError(f"y has no concordance, which needs {needs}")
        return float(scores["concordance"][0])
