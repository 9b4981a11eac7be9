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
        """Choose alpha_, and keep the fit on all samples. No group is on both sides of a fold."""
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
    """SparseRegressor with alpha chosen by cross-validation along a path.

    Args:
        alphas: The weights to try. A number gives so many shares, from 1 down to 0.01, of the least
            weight that leaves no feature, which each fold finds from its own samples. More follow
            until the score has turned, as in slep.cross_validate.
        min_ratio: End the shares here instead.
        cv: A number of folds, a splitter or (train, test) pairs, as elsewhere in scikit-learn.
        scoring: A scikit-learn scorer or its name; by default the loss's own score, which for the
            squares is the mean squared error.
        rule: "best", or "one_se" for the greatest alpha within one standard error of the best.
        n_jobs: The number of threads; -1 is one a core.

    The other arguments are those of SparseRegressor.

    Attributes:
        alpha_, alphas_: The chosen weight, and all that were tried.
        cv_result_: The CrossValidation, for slep.plot.
        coef_, intercept_, dual_gap_, n_iter_: Of the fit on all samples at alpha_.
    """


@dataclass(eq=False, repr=False)
class SparseClassifierCV(Classifier, _Validated):
    """SparseClassifier with alpha chosen by cross-validation along a path.

    The arguments and attributes are those of SparseRegressorCV, with class_weight and classes_.
    The default score is the log loss. Balanced class weights come from each training set.
    """


@dataclass(eq=False, repr=False)
class SparsePoissonRegressorCV(PoissonRegressor, _Validated):
    """SparsePoissonRegressor with alpha chosen by cross-validation along a path.

    The arguments, without loss, and the attributes are those of SparseRegressorCV. The default
    score is the deviance. A number of folds gives those of slep.cross_validate, with a fixed seed.
    """


@dataclass(eq=False, repr=False)
class SparseCoxRegressorCV(CoxRegressor, _Validated):
    """SparseCoxRegressor with alpha chosen by cross-validation along a path.

    The arguments and attributes are those of SparseCoxRegressor and SparseRegressorCV. scoring may
    be "deviance" (the default) or "concordance". A number of folds gives those of
    slep.cross_validate, with a fixed seed.
    """
