"""What select_by_bic returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.display import Displayed, Summary, counted
from slep._core.drafts import FilePath
from slep._core.extras import require
from slep._core.labels import quoted
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep.solve import Fit, Path
from slep.solve.summaries import about

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class CriterionCurve(Displayed):
    """The result of `select_by_bic`: a path, and the information criterion of each fit.

    Print it for a summary. `best` is the chosen fit.

    Attributes:
        path: The fits, as a `Path`.
        criterion: "bic" or "ebic".
        values: The criterion of each fit, up to a constant. Lower is better. It is Inf for a fit
            that has too many degrees of freedom, or that did not converge.
        degrees_of_freedom: Those of each fit, counting the intercepts and the unpenalised
            coefficients.
        sample_size: The number of observations, or under the Cox loss the number of events.
    """

    path: Path
    criterion: str
    values: Array
    degrees_of_freedom: Indices
    sample_size: float

    @property
    def lambdas(self) -> Array:
        """The lambda of each fit."""
        return self.path.lambdas

    @property
    def best_index(self) -> int:
        """The index of the fit with the lowest criterion. A tie goes to the largest lambda."""
        good = np.flatnonzero(self.values <= self.values.min() + 1e-9 * self.sample_size)
        return int(good[np.argmax(self.lambdas[good])])

    @property
    def best_lambda(self) -> float:
        """The lambda at `best_index`."""
        return float(self.lambdas[self.best_index])

    @property
    def best(self) -> Fit:
        """The fit with the lowest criterion."""
        return self.path[self.best_index]

    @property
    def n_features(self) -> Indices:
        """The number of features that each fit uses. A categorical column counts once."""
        return np.array([len(fit.selected_columns) for fit in self.path])

    def predict(self, A: MatrixLike, **given: Any) -> Any:
        """Predict with the best fit. The arguments are those of `Fit.predict`."""
        return self.best.predict(A, **given)

    def predict_proba(self, A: MatrixLike, **given: Any) -> Any:
        """Return the best fit's probabilities of the classes, as `Fit.predict_proba` does."""
        return self.best.predict_proba(A, **given)

    def survival(self, A: MatrixLike, times: ArrayLike | None = None, **given: Any) -> Any:
        """Return the best fit's survival curves. The arguments are those of `Fit.survival`."""
        return self.best.survival(A, times, **given)

    def save(self, path: FilePath) -> None:
        """Write the best fit to a JSON file, which `slep.load` reads."""
        self.best.save(path)

    def to_frame(self) -> "pandas.DataFrame":
        """Return the criterion and the size of each fit as a DataFrame, one row per lambda."""
        columns = {
            "lambda": self.lambdas,
            "ratio": self.lambdas / (self.path.lambda_max or 1),
            "n_features": self.n_features,
            "degrees_of_freedom": self.degrees_of_freedom,
            self.criterion: self.values,
        }
        return require("pandas", "files").DataFrame(columns)

    def _summary(self) -> Summary:
        name, i, fit = self.criterion.upper(), self.best_index, self.best
        title = f"Choice by {name} among {counted(len(self.lambdas), 'lambda')}"
        table: list[list[Any]] = [
            ["rule", "lam", "features", "degrees of freedom", name],
            [
                "best",
                fit.lam,
                len(fit.selected_columns),
                self.degrees_of_freedom[i],
                self.values[i],
            ],
        ]
        below = [f"best uses {quoted(fit.selected_columns, 10) or 'no feature'}"]
        return Summary([title, *about(self.path)], table, below)
