"""Stability selection as a step of a pipeline."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from slep._core.coding import has_words, is_frame
from slep._core.features import features_of, names_in, taken
from slep._core.labels import label_array
from slep._core.missing import missing_in
from slep._core.types import ArrayLike, LabelArray, MatrixLike
from slep._ext.core.arguments import count
from slep.estimators.base import Penalised
from slep.losses import Cox, Logistic, LossLike, Squares, as_loss
from slep.selection import stability_selection
from slep.selection.protocols import ClassWeight, Seed
from slep.selection.responses import ResponseKind, response_kind
from slep.selection.standardizing import standardizing_as_suits

# A ranking needs frequencies also for features that do not stand out from noise.
_RANKING_RATIO = 0.2


@dataclass(eq=False, repr=False)
class StabilitySelector(SelectorMixin, Penalised):
    """Stability selection as a scikit-learn feature selector.

    It keeps the features that `slep.stability_selection` finds. In a Pipeline the selection is
    repeated inside each fold, so the held-out samples do not influence it.

    The arguments that are not listed here are those of `SparseClassifier`, without alpha and
    relative.

    Args:
        ratios: The lambdas, as fractions of each half-sample's own lambda_max. The default is the
            path of `slep.stability_selection`, or with n_features a path from 1 down to 0.2.
        loss: As in `slep.fit`. By default it is chosen from y. Text, two distinct values or up to
            20 distinct whole numbers are taken as classes, and get "logistic" or "multinomial". A
            structured array gets "cox", and anything else "squares".
        standardize: By default True, except for a penalty that compares the coefficients of
            different features, such as `Fused`.
        n_runs, threshold, max_features, false_positives, random_state: As in
            `slep.stability_selection`.
        ranking: A feature's score is the "max" (the default) or the "mean" of its frequencies along
            the path.
        n_features: Keep this many features with the highest scores. By default the threshold
            decides.
        n_jobs: The number of threads, or -1 for one per core. The default is one, unless
            `joblib.parallel_config` sets another.

    Attributes:
        loss_: The loss that was used.
        scores_: The score of each feature.
        n_iter_: The number of runs.
        support_: A boolean mask of the kept features.
        stability_: The whole result as a `Stability`, which has the error bound and can be plotted
            with `slep.plot`.
    """

    ratios: ArrayLike | None = None
    _: KW_ONLY
    loss: LossLike | None = None
    standardize: bool | None = None  # type: ignore[assignment]
    n_runs: int = 100
    threshold: float = 0.6
    ranking: str = "max"
    n_features: int | None = None
    max_features: int | None = None
    false_positives: float | None = None
    class_weight: ClassWeight = None
    random_state: Seed = None
    n_jobs: int | None = None

    def fit(
        self,
        X: MatrixLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Any:
        """Run the selection.

        Args:
            X, y, offset: As in `SparseRegressor.fit`.
            groups: One label per sample (default none). Samples with the same label are always in
                the same half.

        Returns:
            The estimator itself.
        """
        keep = None if self.n_features is None else count(self.n_features, "n_features", 1)
        options = self._read_with_loss(X, y, offset)
        if self.standardize is None:
            options["solver"] = partial(standardizing_as_suits, options["solver"])
        result = stability_selection(
            lambdas=self.ratios,
            relative=True,
            min_ratio=None if keep is None else _RANKING_RATIO,
            n_runs=self.n_runs,
            threshold=self.threshold,
            score=self.ranking,
            max_features=self.max_features,
            false_positives=self.false_positives,
            groups=None if groups is None else label_array(groups, "groups"),
            random_state=self.random_state,
            n_jobs=self.n_jobs,
            progress=False,
            **options,
        )
        self.stability_ = replace(result, feature_names=names_in(self._features))
        self.n_iter_, self.loss_ = self.n_runs, options["loss"]
        self.scores_ = result.scores
        # An ID has the frequency 0, like other features, and must not fill a place.
        ranking = result.ranking
        ranking = ranking[(result.max_score[ranking] > 0) | ~np.isin(ranking, result.uncounted)]
        kept = result.selected if keep is None else ranking[:keep]
        self.support_ = np.isin(np.arange(self.n_features_in_), kept)
        return self

    def transform(self, X: MatrixLike) -> MatrixLike:
        """Return the kept columns of X.

        Genotypes are matched to the markers and alleles of the fit, and missing calls get its
        means.
        """
        kept = self.get_support(indices=True)
        if is_frame(X) and len(kept) and (has_words(X) or self.on_missing != "error"):
            validate_data(self, X, reset=False, skip_check_array=True)
            return taken(X, kept)  # as they are, for a next step that reads such tables
        if features_of(X) is None or len(kept) == 0:
            return super().transform(X)
        return np.asarray(self._named_columns(X, len(self.support_), kept))

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> LabelArray:
        """Return the names of the kept columns or markers."""
        names = names_in(self._features)
        if input_features is None and names is not None and names.dtype.kind == "U":
            input_features = names  # scikit-learn knows only the names of a table
        return super().get_feature_names_out(input_features)

    def _read_with_loss(
        self, X: MatrixLike, y: ArrayLike | None, offset: ArrayLike | None
    ) -> dict[str, Any]:
        if self.loss is not None:
            return self._read(X, y, None, offset, self.loss, not as_loss(self.loss).has_classes)
        if isinstance(y, np.ndarray) and y.dtype.names:  # as scikit-survival makes them
            return self._read(X, y, None, offset, Cox.name, is_numeric=True)
        if y is None or (kind := response_kind(y)) is ResponseKind.QUANTITY:
            return self._read(X, y, None, offset, Squares.name, is_numeric=True)
        values = np.asarray(y)
        if values.ndim == 2 and values.shape[1] > 1:  # each column holds the two labels
            return self._read(X, y, None, offset, Logistic.name, is_numeric=True)
        has_label = ~missing_in(y)
        if values.dtype.kind == "f" and np.count_nonzero(values[has_label] % 1):
            # scikit-learn takes no fractions as classes.
            y = np.where(has_label, values.astype(str).astype(object), values)
        values = values[has_label]
        if kind is ResponseKind.EITHER and np.unique(values, return_counts=True)[1].min() < 2:
            raise ValueError(
                "y holds a few whole numbers, which are taken for classes, but one has a single "
                'sample; leave that out, or give loss="squares" if y is a measurement'
            )
        return self._read(X, y, None, offset, None, is_numeric=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.on_missing != "error"  # transform passes gaps on
        return tags

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self, "support_")
        return self.support_
