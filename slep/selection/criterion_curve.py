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
    """An information criterion along a path, and the fit that it chooses.

    Attributes:
        path: The fits.
        criterion: "bic" or "ebic".
        values: One per fit, up to a constant; lower is better. It is Inf for a fit that has too
            many degrees of freedom to be judged, or that did not converge.
        degrees_of_freedom: One per fit, with the intercepts and the unpenalised coefficients.
        sample_size: The number of observations, or under the Cox loss of events.
    """

    path: Path
    criterion: str
    values: Array
    degrees_of_freedom: Indices
    sample_size: float

    @property
    def lambdas(self) -> Array:
        return self.path.lambdas

    @property
    def best_index(self) -> int:
        """Where the criterion is least; of equals, the greatest lambda."""
        good = np.flatnonzero(self.values <= self.values.min() + 1e-9 * self.sample_size)
        return int(good[np.argmax(self.lambdas[good])])

    @property
    def best_lambda(self) -> float:
        return float(self.lambdas[self.best_index])

    @property
    def best(self) -> Fit:
        return self.path[self.best_index]

    @property
    def n_features(self) -> Indices:
        """How many features each fit uses. A categorical counts once."""
        return np.array([len(fit.selected_columns) for fit in self.path])

    def predict(self, A: MatrixLike, **given: Any) -> Any:
        """That of the best fit, which is `given` any offset."""
        return self.best.predict(A, **given)

    def predict_proba(self, A: MatrixLike, **given: Any) -> Any:
        """That of the best fit, which is `given` any offset."""
        return self.best.predict_proba(A, **given)

    def survival(self, A: MatrixLike, times: ArrayLike | None = None, **given: Any) -> Any:
        """That of the best fit, which is `given` any strata and offset."""
        return self.best.survival(A, times, **given)

    def save(self, path: FilePath) -> None:
        """Write the best fit as JSON, for slep.load."""
        self.best.save(path)

    def to_frame(self) -> "pandas.DataFrame":
        """A pandas DataFrame with one row per lambda."""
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
