"""What the estimators share: their parameters, and the arguments that they give to slep."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, cast

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, validate_data

from slep._core.coding import has_words, is_frame
from slep._core.features import TaskFeatures, features_of, read_columns
from slep._core.labels import label_array
from slep._core.matrices import canonical
from slep._core.missing import missing_in
from slep._core.offsets import read_offset
from slep._core.raw import has_no_gap
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike
from slep._ext.core.arguments import nonnegative, switch
from slep.estimators.inputs import (
    SPARSE_FORMATS,
    check_classes,
    class_totals,
    is_plain,
    is_plain_sparse,
    read_weights,
    response_by_position,
)
from slep.estimators.mean_loss import mean_loss_path, named_path
from slep.losses import Logistic, LossLike, Multinomial, as_loss
from slep.losses.classes import distinct_classes, indicators
from slep.penalties import L1
from slep.penalties.columns import Unpenalized
from slep.selection.fitter import by_position, class_weights, is_by_class
from slep.selection.protocols import ClassWeight, PenaltyLike
from slep.solve.naming import response_names_of

# Under metadata routing, an offset that is given reaches each method without being asked for.
WANTS_OFFSET = {"offset": True}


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

    _features = cast(TaskFeatures, ())  # an annotation would make it a parameter
    _response_names = None  # type: Any
    __metadata_request__fit = WANTS_OFFSET

    def _read(
        self,
        X: MatrixLike,
        y: Any,
        sample_weight: ArrayLike | None,
        offset: ArrayLike | None,
        loss: LossLike | None,
        is_numeric: bool,
    ) -> dict[str, Any]:
        """The arguments that slep's functions share.

        Unless y `is_numeric` it holds classes, of which more than two become columns. Their
        loss may be None: logistic for two, and multinomial for more.
        """
        features = self._features = tuple(filter(None, [features_of(X)]))
        self._response_names = response_names_of(y)
        penalty = L1() if self.penalty is None else self.penalty
        unpenalized, is_raw = self.unpenalized, self.on_missing != "error" or has_words(X)
        is_joined = is_numeric and loss is not None and as_loss(loss).joins_columns
        if is_raw:  # slep's reader takes it, and places the penalty
            validate_data(self, X, y, skip_check_array=True)
            X = X if is_frame(X) else self._checked(X, reset=True)
            y, features = response_by_position(y, is_numeric, self.on_missing), ()
        elif is_joined:
            validate_data(self, X, y, skip_check_array=True)
            X, y = self._checked(X, reset=True), response_by_position(y, True, self.on_missing)
        elif (
            (is_plain(X, 2, "df") or is_plain_sparse(X))
            and is_plain(y, 1, "d" if is_numeric else "dilq?")
            and X.shape[0] == len(y)
        ):
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            if not is_numeric:
                check_classes(y)
            X, y = validate_data(
                self,
                canonical(X) if scipy.sparse.issparse(X) else X,
                y,
                accept_sparse=SPARSE_FORMATS,
                dtype=[np.float64, np.float32],
                multi_output=is_numeric,
                y_numeric=is_numeric,
            )
        weights = read_weights(sample_weight, np.shape(X)[0])
        class_weight = getattr(self, "class_weight", None)
        if not is_numeric:
            encode = partial(self._encode_observed, X) if is_raw else self._encode
            y, class_weight = encode(y, weights, class_weight)
        if loss is None:
            loss = Logistic.name if len(self.classes_) == 2 else Multinomial.name
        if not is_raw:
            penalty = by_position(penalty, features, self.n_features_in_, unpenalized)
        return {
            "A": X,
            "y": y,
            "penalty": penalty,
            "unpenalized": unpenalized if is_raw else None,
            "on_missing": self.on_missing,
            "sample_weight": weights,
            "offset": None if offset is None else read_offset(offset, np.shape(X)[0], "offset"),
            "class_weight": class_weight,
            "solver": partial(named_path, features) if features else mean_loss_path,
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
            raise ValueError(
                "no sample is left: each lacks its label, or is dropped for a missing value"
            )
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
        if weights is not None and not (totals := class_totals(marks, weights)).all():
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
