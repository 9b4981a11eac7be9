"""What cross-validation returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.display import Displayed, Summary, counted
from slep._core.drafts import FilePath
from slep._core.labels import quoted
from slep._core.types import Array, ArrayLike, Indices, LabelArray, MatrixLike
from slep.selection.draws import Split
from slep.solve import Fit, Path
from slep.solve.summaries import about

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Displayed):
    """The held-out scores of a path, and the fits that they choose.

    Attributes:
        path: The fits on all rows.
        scores: One row a fold and one column a lambda.
        mean, standard_error: Over the folds, each weighted by its held-out samples.
        scoring, greater_is_better: The name of the score, and its direction.
        folds: The (train, test) rows of each fold that holds out something to score.
        feature_names: The columns of a DataFrame, or None.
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
        """On all rows. If they are relative, each fold used the same `ratios` instead."""
        return self.path.lambdas

    @property
    def ratios(self) -> Array:
        """The lambdas as shares of lambda_max."""
        return self.lambdas / (self.path.lambda_max or 1)

    @property
    def best_index(self) -> int:
        """Where the mean score is best; of equals, the greatest lambda."""
        return self._sparsest_within(0)

    @property
    def one_se_index(self) -> int:
        """The greatest lambda whose mean score is within one standard error of the best."""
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
        return float(self.lambdas[self.best_index])

    @property
    def one_se_lambda(self) -> float:
        return float(self.lambdas[self.one_se_index])

    @property
    def best(self) -> Fit:
        """The fit on all rows at `best_lambda`."""
        return self.path[self.best_index]

    @property
    def one_se(self) -> Fit:
        """The fit on all rows at `one_se_lambda`."""
        return self.path[self.one_se_index]

    @property
    def n_features(self) -> Indices:
        """How many features each fit on all rows uses. A categorical counts once."""
        return np.array([len(fit.selected_columns) for fit in self.path])

    def chosen(self, rule: str = "best") -> Fit:
        """The "best" or the "one_se" fit."""
        check_choice(rule)
        return getattr(self, rule)

    def predict(self, A: MatrixLike, rule: str = "best", **given: Any) -> Any:
        """That of the "best" or "one_se" fit, which is `given` any offset.

        A mixed model is given kinship and covariates.
        """
        return self.chosen(rule).predict(A, **given)

    def predict_proba(self, A: MatrixLike, rule: str = "best", **given: Any) -> Any:
        """That of the "best" or "one_se" fit, which is `given` any offset."""
        return self.chosen(rule).predict_proba(A, **given)

    def survival(
        self, A: MatrixLike, times: ArrayLike | None = None, *, rule: str = "best", **given: Any
    ) -> Any:
        """That of the "best" or "one_se" fit, which is `given` any strata and offset."""
        return self.chosen(rule).survival(A, times, **given)

    def save(self, path: FilePath, rule: str = "best") -> None:
        """Write the "best" or "one_se" fit as JSON, for slep.load."""
        self.chosen(rule).save(path)

    def with_names(self, **names: Any) -> "CrossValidation":
        """A copy whose fits have these names; see Fit.with_names."""
        path = self.path.with_names(**names)
        is_renamed = names.get("features") is not None
        features = path.feature_names if is_renamed else self.feature_names
        return replace(self, path=path, feature_names=features)

    def selected(self, rule: str = "best") -> dict[Any, Any]:
        """The non-zero coefficients of the "best" or "one_se" fit, by name or else by index."""
        fit = self.chosen(rule)
        names = fit.support if self.feature_names is None else self.feature_names[fit.support]
        return dict(zip(names.tolist(), fit.coef[fit.support].tolist(), strict=True))

    def to_frame(self) -> "pandas.DataFrame":
        """A pandas DataFrame with one row a lambda."""
        import pandas

        columns = {"lambda": self.lambdas, "ratio": self.ratios, "n_features": self.n_features}
        scores = {"mean": self.mean, "standard_error": self.standard_error}
        return pandas.DataFrame(columns | scores)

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
    if rule not in ("best", "one_se"):
        raise ValueError(f'rule is {rule!r:.60}; it must be "best" or "one_se"')
