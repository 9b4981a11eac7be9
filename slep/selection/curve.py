"""What cross-validation returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.display import Displayed, Summary, counted
from slep._core.drafts import FilePath
from slep._core.extras import require
from slep._core.labels import quoted
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike
from slep._ext.core.arguments import choice
from slep.selection.draws import Split
from slep.solve import Fit, Path
from slep.solve.summaries import about

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Displayed):
    """The result of `cross_validate`: a path, and the held-out score of each lambda.

    Print it for a summary. It offers two fits, which its methods choose by the argument `rule`.
    "best" has the best mean score. "one_se" has the largest lambda whose mean score is within one
    standard error of the best, so it is usually sparser.

    Attributes:
        path: The fits on all samples, as a `Path`.
        scores: The held-out scores, with one row per fold and one column per lambda.
        mean: The mean score of each lambda. Each fold counts by the total weight of its held-out
            samples.
        standard_error: The standard error of each mean.
        scoring: The name of the score.
        greater_is_better: Whether a higher score is better.
        folds: The (train, test) row indices of each fold. Folds with nothing to score are left out.
        feature_names: The names of the features, or None if A had none.
    """

    path: Path
    scores: Array
    mean: Array
    standard_error: Array
    scoring: str
    greater_is_better: bool
    folds: Sequence[Split] = field(repr=False)
    feature_names: LabelArray | None = None

    @property
    def lambdas(self) -> Array:
        """The lambdas of `path`. With a relative or default grid, the folds used `ratios`."""
        return self.path.lambdas

    @property
    def ratios(self) -> Array:
        """The lambdas as fractions of lambda_max."""
        return self.lambdas / (self.path.lambda_max or 1)

    @property
    def best_index(self) -> int:
        """The index of the best mean score. A tie goes to the largest lambda."""
        return self._sparsest_within(0)

    @property
    def one_se_index(self) -> int:
        """The index of the largest lambda that scores within one standard error of the best."""
        return self._sparsest_within(self.standard_error[self.best_index])

    @property
    def cost(self) -> Array:
        """The mean score, with the sign that makes lower better."""
        return -self.mean if self.greater_is_better else self.mean

    def _sparsest_within(self, margin: float) -> int:
        cost = self.cost
        least = cost.min()
        # Means that differ by rounding alone are equal.
        good = np.flatnonzero(cost <= least + margin + 1e-14 * abs(least))
        return int(good[np.argmax(self.lambdas[good])])

    @property
    def best_lambda(self) -> float:
        """The lambda at `best_index`."""
        return float(self.lambdas[self.best_index])

    @property
    def one_se_lambda(self) -> float:
        """The lambda at `one_se_index`."""
        return float(self.lambdas[self.one_se_index])

    @property
    def best(self) -> Fit:
        """The fit on all samples at `best_lambda`."""
        return self.path[self.best_index]

    @property
    def one_se(self) -> Fit:
        """The fit on all samples at `one_se_lambda`."""
        return self.path[self.one_se_index]

    @property
    def n_features(self) -> Indices:
        """The number of features that each fit of `path` uses. A categorical column counts once."""
        return np.array([len(fit.selected_columns) for fit in self.path])

    def chosen(self, rule: str = "best") -> Fit:
        """Return the fit that `rule` names: "best" (the default) or "one_se"."""
        check_choice(rule)
        return getattr(self, rule)

    def predict(self, A: MatrixLike, rule: str = "best", **given: Any) -> Any:
        """Predict new samples with the chosen fit, as `Fit.predict` does.

        Args:
            A: The new samples.
            rule: "best" (the default) or "one_se".
            given: Other keywords of the fit's method: offset, or for a mixed model kinship and
                covariates.
        """
        return self.chosen(rule).predict(A, **given)

    def predict_proba(self, A: MatrixLike, rule: str = "best", **given: Any) -> Any:
        """Return the chosen fit's class probabilities. The arguments are as in `predict`."""
        return self.chosen(rule).predict_proba(A, **given)

    def survival(
        self, A: MatrixLike, times: ArrayLike | None = None, *, rule: str = "best", **given: Any
    ) -> Any:
        """Return the chosen fit's survival curves. The other arguments are as in `Fit.survival`."""
        return self.chosen(rule).survival(A, times, **given)

    def save(self, path: FilePath, rule: str = "best") -> None:
        """Write the chosen fit to a JSON file, which `slep.load` reads."""
        self.chosen(rule).save(path)

    def with_names(self, **names: Any) -> "CrossValidation":
        """Return a copy whose fits have these names. The keywords are as in `Fit.with_names`."""
        path = self.path.with_names(**names)
        is_renamed = names.get("features") is not None
        features = path.feature_names if is_renamed else self.feature_names
        return replace(self, path=path, feature_names=features)

    def selected(self, rule: str = "best") -> dict[Any, Any]:
        """Return the chosen fit's non-zero coefficients in a dict, by feature name or index."""
        fit = self.chosen(rule)
        names = fit.support if self.feature_names is None else self.feature_names[fit.support]
        return dict(zip(names.tolist(), fit.coef[fit.support].tolist(), strict=True))

    def to_frame(self) -> "pandas.DataFrame":
        """Return the mean score and the size of each fit as a DataFrame, one row per lambda."""
        columns = {"lambda": self.lambdas, "ratio": self.ratios, "n_features": self.n_features}
        scores = {"mean": self.mean, "standard_error": self.standard_error}
        return require("pandas", "files").DataFrame(columns | scores)

    def _summary(self) -> Summary:
        title = (
            f"CrossValidation of {counted(len(self.lambdas), 'lambda')} in "
            f"{counted(len(self.scores), 'fold')}"
        )
        table: list[list[Any]] = [["rule", "lam", "features", self.scoring, "standard error"]]
        below = []
        for rule, i in ("best", self.best_index), ("one_se", self.one_se_index):
            fit = self.path[i]
            table.append(
                [rule, fit.lam, len(fit.selected_columns), self.mean[i], self.standard_error[i]]
            )
            below.append(f"{rule} uses {quoted(fit.selected_columns, 10) or 'no feature'}")
            if not fit.converged:
                below.append(f"{rule} has NOT converged")
        return Summary([title, *about(self.path)], table, below)


def check_choice(rule: str) -> None:
    choice(rule, "rule", ("best", "one_se"))
