"""Stability selection as a step of a pipeline."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from slep._ext.arguments import count
from slep.estimators.base import Penalised
from slep.selection import stability_selection


@dataclass(eq=False, repr=False)
class StabilitySelector(SelectorMixin, Penalised):
    """Keeps the features that random halves of the samples agree on.

    In a Pipeline the selection is repeated inside each fold, so held-out scores stay honest.

    Args:
        ratios: The path, as shares of each half-sample's own lambda_max. By default 20 values
            from 1 down to 0.2.
        loss: "squares", or "logistic" for two or more classes.
        ranking: "max" or "mean": the score of a feature's frequencies along the path.
        n_features: Keep this many of the best-ranked features, whatever the threshold.
        n_runs, threshold, max_features, false_positives, random_state: As in
            slep.stability_selection.
        n_jobs: The number of threads; -1 is one a core.

    The other arguments are those of SparseClassifier.

    Attributes:
        scores_: One a feature.
        n_iter_: The number of runs.
        support_: The mask of the kept features.
        stability_: The Stability, with its error_bound, for slep.plot.
    """

    ratios: Any = None
    _: KW_ONLY
    loss: str = "squares"
    n_runs: int = 100
    threshold: float = 0.6
    ranking: str = "max"
    n_features: int | None = None
    max_features: int | None = None
    false_positives: float | None = None
    class_weight: Any = None
    random_state: Any = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Any:
        """Run the selection, and return the estimator. A half-sample takes each group whole."""
        keep = None if self.n_features is None else count(self.n_features, "n_features", 1)
        result = stability_selection(
            lambdas=self.ratios,
            relative=True,
            n_runs=self.n_runs,
            threshold=self.threshold,
            score=self.ranking,
            max_features=self.max_features,
            false_positives=self.false_positives,
            groups=groups,
            random_state=self.random_state,
            n_jobs=self.n_jobs,
            progress=False,
            **self._read(X, y, None, self.loss),
        )
        self.stability_ = replace(result, feature_names=getattr(self, "feature_names_in_", None))
        self.n_iter_ = self.n_runs
        self.scores_ = result.scores
        kept = result.selected if keep is None else result.ranking[:keep]
        self.support_ = np.isin(np.arange(self.n_features_in_), kept)
        return self

    def _get_support_mask(self) -> Any:
        check_is_fitted(self, "support_")
        return self.support_
