"""Estimators that choose the weight of their penalty by cross-validation."""

from copy import copy
from dataclasses import KW_ONLY, dataclass, replace
from inspect import signature
from numbers import Integral
from typing import Any, Protocol

import numpy as np
from sklearn.metrics import get_scorer
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, StratifiedKFold

from slep._core.labels import label_array
from slep._core.limits import lambda_count
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike
from slep._core.warnings import warn_caller
from slep.estimators.fitted import Linear
from slep.estimators.kinds import Classifier, CoxRegressor, PoissonRegressor, Regressor
from slep.losses import as_loss
from slep.selection import cross_validate
from slep.selection.curve import check_choice
from slep.selection.pool import SamplePool
from slep.selection.protocols import FoldsLike
from slep.selection.scores import Score, is_known
from slep.solve import Path


class Scorer(Protocol):
    """As in scikit-learn: greater is better. It may take the keyword sample_weight."""

    def __call__(self, estimator: Linear, X: MatrixLike, y: LabelArray, /) -> float: ...


@dataclass(eq=False, repr=False)
class _Validated(Linear):
    alphas: Any = 100
    _: KW_ONLY
    min_ratio: float | None = None
    cv: FoldsLike = 5
    scoring: str | Scorer | None = None
    rule: str = "best"
    n_jobs: int | None = None

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Any:
        """Choose alpha by cross-validation, and fit the model to all samples.

        Args:
            X, y, sample_weight, offset: As in `SparseRegressor.fit`.
            groups: One label per sample (default none). Samples with the same label are always held
                out together.

        Returns:
            The estimator itself.
        """
        check_choice(self.rule)
        options = self._read_for_fit(X, y, sample_weight, offset)
        is_count = np.isscalar(self.alphas)
        result = cross_validate(
            lambdas=None if is_count else self.alphas,
            n_lambdas=lambda_count(self.alphas, "alphas") if is_count else 100,
            min_ratio=self.min_ratio,
            cv=self._splitter(groups),
            groups=None if groups is None else label_array(groups, "groups"),
            scoring=self._scoring(sample_weight is not None),
            random_state=0,  # the same folds each time, as scikit-learn's splitters give
            n_jobs=self.n_jobs,
            progress=False,
            **options,
        )
        fit = getattr(result, self.rule)
        self._keep(fit)
        self.cv_result_ = replace(
            result, path=self._named(result.path), feature_names=fit.feature_names
        )
        self.alpha_, self.alphas_ = fit.lam, result.lambdas
        return self

    def _splitter(self, groups: ArrayLike | None) -> FoldsLike:
        if self._has_rare_events:  # slep's folds share them out
            return 5 if self.cv is None else self.cv
        if groups is not None and isinstance(self.cv, Integral):
            return (StratifiedGroupKFold if self._has_classes else GroupKFold)(self.cv)
        if self.cv is None or isinstance(self.cv, Integral):
            return (StratifiedKFold if self._has_classes else KFold)(
                5 if self.cv is None else self.cv
            )
        return self.cv

    def _scoring(self, has_weights: bool) -> str | Score | None:
        """slep's own scores take a whole path at once, but judge a class against the rest."""
        loss = as_loss(self.loss_)
        is_against_rest = self._has_classes and len(self.classes_) > 2 and not loss.joins_columns
        if self.scoring is None:
            return None
        if not is_against_rest and is_known(self.scoring, loss):
            return str(self.scoring)
        return _Scorer(self, self.scoring, has_weights)


class _Scorer(Score):
    """A scikit-learn scorer, which is shown each fit as an estimator."""

    def __init__(self, estimator: Linear, scoring: str | Scorer, has_weights: bool) -> None:
        self.estimator, self.scorer = copy(estimator), get_scorer(scoring)
        self.name = scoring if isinstance(scoring, str) else "score"
        self.estimator.__dict__.pop("feature_names_in_", None)  # it is given bare arrays
        self.is_weighted = has_weights and _takes_weights(self.scorer)
        if has_weights and not self.is_weighted:
            warn_caller(
                f"scoring is {scoring!r:.60}, which takes no sample_weight; the fits are weighted, "
                "but the held-out scores are not"
            )

    def __call__(self, pool: SamplePool, rows: Indices, fits: Path) -> Array:
        X, y, fitted, scores = pool.A[rows], pool.y[rows], copy(self.estimator), []
        if pool.classes is not None:
            y = fitted.classes_[pool.classes[rows]]
        weights = self.weights_of(pool, rows) if self.is_weighted else {}
        fitted._held_out_offset = None if pool.offset is None else pool.offset[rows]
        for fit in fits:
            fitted._keep(fit)
            scores.append(self.scorer(fitted, X, y, **weights))
        return np.array(scores)


def _takes_weights(scorer: Scorer) -> bool:
    """By GridSearchCV's rule. What make_scorer returns takes them only if its metric does."""
    return "sample_weight" in signature(getattr(scorer, "_score_func", scorer)).parameters


@dataclass(eq=False, repr=False)
class SparseRegressorCV(Regressor, _Validated):
    """A `SparseRegressor` that chooses alpha by cross-validation.

    The arguments and attributes that are not listed here are those of `SparseRegressor`, without
    alpha and relative.

    Args:
        alphas: The weights to try, or how many to try (default 100). A number gives the default
            grid of `slep.cross_validate`: it starts where no feature is selected, goes down to 0.01
            of that, and is extended until the score has passed its best value.
        min_ratio: End that grid at this fraction of its start, with no extension.
        cv: The number of folds (default 5), a splitter, or (train, test) pairs of row indices. As
            elsewhere in scikit-learn, a number gives folds that are not shuffled.
        scoring: A scikit-learn scorer or its name. The default is the loss's own score, which for
            the squares is the mean squared error.
        rule: "best" (the default) takes the alpha with the best mean score. "one_se" takes the
            largest alpha that scores within one standard error of the best.
        n_jobs: The number of threads, or -1 for one per core. The default is one, unless
            `joblib.parallel_config` sets another.

    Attributes:
        alpha_: The chosen weight. `coef_` and `intercept_` are fitted to all samples with it.
        alphas_: All the weights that were tried.
        cv_result_: The scores as a `CrossValidation`, which can be plotted with `slep.plot`.
    """


@dataclass(eq=False, repr=False)
class SparseClassifierCV(Classifier, _Validated):
    """A `SparseClassifier` that chooses alpha by cross-validation.

    It takes loss and class_weight as `SparseClassifier` does, and has its `classes_` and `loss_`.
    The other arguments and attributes are those of `SparseRegressorCV`.

    The default score is the log loss. A number of folds gives stratified folds. Balanced class
    weights are computed from the training samples of each fold.
    """


@dataclass(eq=False, repr=False)
class SparsePoissonRegressorCV(PoissonRegressor, _Validated):
    """A `SparsePoissonRegressor` that chooses alpha by cross-validation.

    The arguments and attributes are those of `SparseRegressorCV`, without loss. The default score
    is the deviance. A number of folds gives the stratified random folds of `slep.cross_validate`,
    with a fixed seed.
    """


@dataclass(eq=False, repr=False)
class SparseCoxRegressorCV(CoxRegressor, _Validated):
    """A `SparseCoxRegressor` that chooses alpha by cross-validation.

    It takes y and ties as `SparseCoxRegressor` does. The other arguments and the attributes are
    those of `SparseRegressorCV`, without loss and fit_intercept.

    scoring may be "deviance" (the default) or "concordance". A number of folds gives the stratified
    random folds of `slep.cross_validate`, with a fixed seed.
    """
