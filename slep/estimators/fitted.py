"""An estimator that holds one fit, and its linear predictors for new samples."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import scipy.sparse
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from slep._core.coding import coding_in
from slep._core.features import features_of
from slep._core.matrices import canonical
from slep._core.offsets import check_offset, need_offset, read_offset
from slep._core.types import Array, ArrayLike, LabelArray, MatrixLike
from slep.estimators.base import WANTS_OFFSET, Penalised
from slep.estimators.inputs import (
    SPARSE_FORMATS,
    is_plain,
    read_weights,
)
from slep.losses import Loss, LossLike, as_loss
from slep.solve import Fit, Path

Named = TypeVar("Named", Fit, Path)


class Linear(Penalised):
    """An estimator that holds one fit. `coef_` has one row per response or class."""

    loss: LossLike
    _has_classes = False
    _has_rare_events = False
    # That of the rows which a scorer is shown, since it gives the estimator none.
    _held_out_offset: Array | None = None
    __metadata_request__predict = __metadata_request__score = WANTS_OFFSET

    def _check_loss(self, loss: Loss) -> None:
        """That a loss which the user chose suits the estimator."""

    def _read_for_fit(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None, offset: ArrayLike | None
    ) -> dict[str, Any]:
        if self.loss is not None or not self._has_classes:
            self._check_loss(as_loss(self.loss))
        options = self._read(X, y, sample_weight, offset, self.loss, not self._has_classes)
        self.loss_ = options["loss"]
        return options

    def _keep(self, fit: Fit) -> None:
        is_binary = self._has_classes and fit.coef.ndim == 1
        self.coef_ = fit.coef[None] if is_binary else fit.coef.T
        self.intercept_ = np.array([fit.intercept]) if is_binary else fit.intercept
        self.dual_gap_, self.n_iter_ = fit.gap, max(fit.iterations, 1)
        self.fit_, self._features = self._named(fit), fit.features

    def _named(self, fits: Named) -> Named:
        """With the labels and the names of y, which the solver did not see."""
        classes = self.classes_ if self._has_classes else None
        return replace(fits, classes=classes, response_names=self._response_names)

    @property
    def feature_importances_(self) -> Array:
        """The Euclidean norm of the coefficients of each column of X.

        It has one entry per column, also with categorical columns or several responses.
        """
        check_is_fitted(self, "coef_")
        squares = (np.atleast_2d(self.coef_) ** 2).sum(axis=0)
        coding = coding_in(self._features)
        if coding is not None:
            squares = np.bincount(coding.column_of, squares, len(coding.columns))
        return np.sqrt(squares)

    def _predictors(self, X: MatrixLike, offset: ArrayLike | None) -> Array:
        return self._with_offset(self._scores(X), offset)

    def _with_offset(self, scores: Array, offset: ArrayLike | None) -> Array:
        offset = self._held_out_offset if offset is None else offset
        need_offset(offset, hasattr(self, "fit_") and self.fit_.has_offset)
        if offset is None:
            return scores
        values = read_offset(offset, len(scores), "offset")
        check_offset(values, scores[:1].size, "offset")
        return (scores.T + values.T).T

    def _scored(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None, offset: ArrayLike | None
    ) -> tuple[Array, LabelArray, Array]:
        """The linear predictors, the responses and the weights of the samples to score."""
        predictors, response = self._predictors(X, offset), as_loss(self.loss).read(y, "y")
        check_consistent_length(predictors, response)
        weights = read_weights(sample_weight, len(response))
        return predictors, response, np.ones(len(response)) if weights is None else weights

    def _scores(self, X: MatrixLike) -> Array:
        check_is_fitted(self, "coef_")
        is_named = hasattr(self, "feature_names_in_")
        coding = coding_in(self._features)
        if features_of(X) is not None or (coding and coding.goes_by_column):
            return self._scores_of_named(X)
        if coding:
            return self._scores_of_named(self._checked(X, reset=False))
        if scipy.sparse.issparse(X):
            X = canonical(X)
        if is_named or not is_plain(X, 2, "df") or X.shape[1] != self.coef_.shape[-1]:
            X = validate_data(self, X, accept_sparse=SPARSE_FORMATS, reset=False)
        return X @ self.coef_.T + self.intercept_

    def _scores_of_named(self, X: MatrixLike) -> Array:
        coef = self.coef_.T
        used = np.flatnonzero(np.atleast_2d(self.coef_).any(axis=0))
        return self._named_columns(X, len(coef), used) @ coef[used] + self.intercept_
