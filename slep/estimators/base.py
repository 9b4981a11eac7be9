"""What the estimators share: scikit-learn's checks, units and shapes."""

import math
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from slep._core.coding import coding_in, has_words, is_frame
from slep._core.features import TaskFeatures, features_of, read_columns
from slep._core.labels import label_array
from slep._core.matrices import canonical
from slep._core.missing import missing_in
from slep._core.raw import has_no_gap, refuse_missing_response
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike
from slep._ext.core.arguments import nonnegative, switch
from slep.losses import LossLike, as_loss
from slep.losses.classes import distinct_classes, indicators, likeliest
from slep.penalties import L1
from slep.penalties.columns import Unpenalized
from slep.selection.fitter import by_position, class_weights, is_by_class, named, rebuilt_path
from slep.selection.protocols import ClassWeight, PenaltyLike
from slep.solve import Fit, Path
from slep.solve.naming import response_names_of

SPARSE_FORMATS = ("csc", "csr")
Named = TypeVar("Named", Fit, Path)


def mean_loss_path(
    A: MatrixLike, y: LabelArray, penalty: PenaltyLike, lambdas: Array, **options: Any
) -> Path:
    """slep.path with the loss averaged over the rows that it fits, and not summed."""
    if as_loss(options["loss"]).is_mean:
        return rebuilt_path(A, y, penalty, lambdas, **options)
    weights, rows = options.get("sample_weight", np.ones(len(y))), options["rows"]
    total = (weights if rows is None else weights[rows]).sum() / math.prod(weights.shape[1:])
    options["ridge"] *= total
    fits = rebuilt_path(
        A, y, penalty, lambdas if options["relative"] else lambdas * total, **options
    )
    return replace(
        fits,
        lambdas=fits.lambdas / total if options["relative"] else lambdas.copy(),
        lambda_max=fits.lambda_max / total,
        objective=fits.objective / total,
        gap=fits.gap / total,
    )


def _named_path(features: TaskFeatures, *arguments: Any, **options: Any) -> Path:
    return named(mean_loss_path(*arguments, **options), features)


@dataclass(eq=False, repr=False)
class Penalised(BaseEstimator):
    """The parameters of every estimator. A dataclass's __init__ only stores them, as it must."""

    penalty: PenaltyLike | None = None
    _: KW_ONLY
    ridge: float = 0.0
    fit_intercept: bool = True
    standardize: bool = False
    positive: bool = False
    unpenalized: Unpenalized = None
    on_missing: str = "error"
    tol: float = 1e-8
    max_iter: int = 100_000

    _features = ()  # type: TaskFeatures  # an annotation would make it a parameter
    _response_names = None  # type: Any

    def _read(
        self,
        X: MatrixLike,
        y: Any,
        sample_weight: ArrayLike | None,
        loss: LossLike,
        is_numeric: bool,
    ) -> dict[str, Any]:
        """The arguments that slep's functions share.

        Unless y `is_numeric` it holds classes, of which more than two become columns.
        """
        features = self._features = tuple(filter(None, [features_of(X)]))
        self._response_names = response_names_of(y)
        penalty = L1() if self.penalty is None else self.penalty
        unpenalized, is_raw = self.unpenalized, self.on_missing != "error" or has_words(X)
        if is_raw:  # slep's reader takes it, and places the penalty
            validate_data(self, X, y, skip_check_array=True)
            X = X if is_frame(X) else self._checked(X, reset=True)
            y, features = _by_position(y, is_numeric, self.on_missing), ()
        elif (
            _is_plain(X, 2, "df")
            and _is_plain(y, 1, "d" if is_numeric else "dilq?")
            and len(X) == len(y)
        ):
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            if not is_numeric:
                _check_classes(y)
            X, y = validate_data(
                self,
                canonical(X) if scipy.sparse.issparse(X) else X,
                y,
                accept_sparse=SPARSE_FORMATS,
                dtype=[np.float64, np.float32],
                multi_output=is_numeric,
                y_numeric=is_numeric,
            )
        weights = _read_weights(sample_weight, np.shape(X)[0])
        class_weight = getattr(self, "class_weight", None)
        if not is_numeric:
            encode = partial(self._encode_observed, X) if is_raw else self._encode
            y, class_weight = encode(y, weights, class_weight)
        if not is_raw:
            penalty = by_position(penalty, features, self.n_features_in_, unpenalized)
        return {
            "A": X,
            "y": y,
            "penalty": penalty,
            "unpenalized": unpenalized if is_raw else None,
            "on_missing": self.on_missing,
            "sample_weight": weights,
            "class_weight": class_weight,
            "solver": partial(_named_path, features) if features else mean_loss_path,
            "loss": loss,
            "intercept": switch(self.fit_intercept, "fit_intercept"),
            "standardize": self.standardize,
            "nonnegative": switch(self.positive, "positive"),
            "ridge": nonnegative(self.ridge, "ridge"),
            "tol": self.tol,
            "max_iter": self.max_iter,
        }

    def _checked(self, X: MatrixLike, reset: bool) -> MatrixLike:
        """By scikit-learn, for a matrix that may have gaps."""
        return validate_data(
            self,
            canonical(X) if scipy.sparse.issparse(X) else X,
            reset=reset,
            accept_sparse=SPARSE_FORMATS,
            dtype=[np.float64, np.float32],
            ensure_all_finite="allow-nan" if reset or self.on_missing == "impute" else True,
        )

    def _encode_observed(
        self, X: MatrixLike, y: LabelArray, weights: Array | None, class_weight: ClassWeight
    ) -> tuple[LabelArray, ClassWeight]:
        """A missing label gives NaN. So does that of a dropped sample, which adds no class."""
        check_consistent_length(X, y, weights)
        has_label = ~missing_in(y)
        if self.on_missing == "drop":
            has_label &= has_no_gap(X)
        if not has_label.any():
            raise ValueError("no sample is left: each lacks its label, or is dropped for a gap")
        labels, weights = label_array(y[has_label]), None if weights is None else weights[has_label]
        marks, class_weight = self._encode(labels, weights, class_weight)
        if has_label.all():
            return marks, class_weight
        whole = np.full((len(y), *marks.shape[1:]), np.nan)
        whole[has_label] = marks
        return whole, class_weight

    def _encode(
        self, y: LabelArray, weights: Array | None, class_weight: ClassWeight
    ) -> tuple[LabelArray, ClassWeight]:
        if y.dtype.kind not in "fiub" or not np.isfinite(y).all() or np.count_nonzero(y % 1):
            check_classification_targets(y)
        self.classes_ = distinct_classes(y)
        labels = self.classes_.tolist()
        if len(labels) < 2:
            raise ValueError(f"y holds one class only, {labels[0]!r}; at least two are needed")
        marks = indicators(y, self.classes_)
        if weights is not None and not (totals := _class_totals(marks, weights)).all():
            raise ValueError(
                f"sample_weight gives the class {labels[np.argmin(totals != 0)]!r} no weight; "
                "leave its samples out instead"
            )
        if is_by_class(class_weight):
            class_weight = dict(enumerate(class_weights(class_weight, labels)))
        return marks, class_weight

    def _named_columns(self, X: MatrixLike, n: int, used: Indices) -> MatrixLike:
        """Only the columns in use are read. scikit-learn's checks forbid that for plain arrays."""
        if hasattr(X, "columns"):
            validate_data(self, X, reset=False, skip_check_array=True)
        return read_columns(X, next(iter(self._features), None), n, used, "X")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        tags.input_tags.allow_nan = self.on_missing == "impute"
        return tags


def _by_position(y: Any, is_numeric: bool, on_missing: str) -> LabelArray:
    if on_missing == "error":
        refuse_missing_response(y, "y")
    y = label_array(y, "y")
    return y if is_numeric else column_or_1d(y, warn=True)


def _class_totals(marks: LabelArray, weights: Array) -> Array:
    return weights @ (np.column_stack([~marks, marks]) if marks.ndim == 1 else marks)


def _is_plain(array: object, ndim: int, types: str) -> bool:
    """Whether scikit-learn's checks would pass it as it is. They take longer than a small fit."""
    if type(array) is not np.ndarray or array.ndim != ndim or array.dtype.char not in types:
        return False
    if not (array.size and array.flags.forc):
        return False
    entries = array.ravel("K")
    return math.isfinite(np.vdot(entries, entries))


def _check_classes(y: ArrayLike) -> None:
    """scikit-learn takes the NaN in a list of words for a word, and fails to sort None."""
    if not scipy.sparse.issparse(y) and (labels := label_array(y, "y")).dtype == object:
        distinct_classes(labels)


def _read_weights(sample_weight: Any, m: int) -> Array | None:
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(m, sample_weight)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (m,):
        raise ValueError(f"sample_weight has shape {weights.shape}; it needs {m}, one a sample")
    if not weights.any():
        raise ValueError("every sample_weight is zero; at least one must be above zero")
    return weights


class Linear(Penalised):
    """Holds one fit, with one row of coef_ a response or class."""

    loss: LossLike
    _has_classes = False

    def _read_for_fit(
        self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> dict[str, Any]:
        if as_loss(self.loss).has_classes != self._has_classes:
            raise ValueError(
                f"loss is {self.loss!r:.60}, but {type(self).__name__} needs a loss for "
                + ("classes" if self._has_classes else "a quantity")
            )
        return self._read(X, y, sample_weight, self.loss, not self._has_classes)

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
        """The norm of each column's coefficients. Unlike coef_ it has one entry per column of X."""
        check_is_fitted(self, "coef_")
        squares = (np.atleast_2d(self.coef_) ** 2).sum(axis=0)
        coding = coding_in(self._features)
        if coding is not None:
            squares = np.bincount(coding.column_of, squares, len(coding.columns))
        return np.sqrt(squares)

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
        if is_named or not _is_plain(X, 2, "df") or X.shape[1] != self.coef_.shape[-1]:
            X = validate_data(self, X, accept_sparse=SPARSE_FORMATS, reset=False)
        return X @ self.coef_.T + self.intercept_

    def _scores_of_named(self, X: MatrixLike) -> Array:
        coef = self.coef_.T
        used = np.flatnonzero(np.atleast_2d(self.coef_).any(axis=0))
        return self._named_columns(X, len(coef), used) @ coef[used] + self.intercept_


@dataclass(eq=False, repr=False, kw_only=True)
class Regressor(MultiOutputMixin, RegressorMixin, Linear):
    loss: LossLike = "squares"

    def predict(self, X: MatrixLike) -> Array:
        """X @ coef_.T + intercept_, through the inverse link of a loss that has one."""
        return as_loss(self.loss).inverse_link(self._scores(X))


@dataclass(eq=False, repr=False, kw_only=True)
class Classifier(ClassifierMixin, Linear):
    loss: LossLike = "logistic"
    class_weight: ClassWeight = None

    _has_classes = True

    def decision_function(self, X: MatrixLike) -> Array:
        """The log odds of the second class; for more than two, of each against the rest."""
        odds = self._scores(X)
        return odds[:, 0] if odds.shape[1] == 1 else odds

    def predict(self, X: MatrixLike) -> LabelArray:
        """The likeliest classes."""
        odds = self.decision_function(X)
        return self.classes_[likeliest(odds)]

    def predict_proba(self, X: MatrixLike) -> Array:
        """One column a class. Those of more than two are scaled to sum to 1."""
        odds = self.decision_function(X)
        return as_loss(self.loss).probabilities(odds, self.classes_)

    def predict_log_proba(self, X: MatrixLike) -> Array:
        """The logarithm of predict_proba."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))
