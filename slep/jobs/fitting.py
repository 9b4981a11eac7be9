"""The problem that a FittingJob describes, and what to say of its fits."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse

from slep import penalties
from slep._core.limits import lambda_count
from slep._core.types import Array, Indices, MatrixLike
from slep.files.guards import check_fits
from slep.jobs import inputs, responses, tables
from slep.jobs.choices import PENALTIES, Groups
from slep.jobs.groups import read_groups, variable_of
from slep.jobs.monitor import Monitor
from slep.jobs.requests.fitting import FittingJob, ResamplingJob
from slep.jobs.result import Columns, Drawing, Facts
from slep.jobs.wording import count, phrase
from slep.losses import BY_NAME, Loss
from slep.selection.standardizing import suits_standardizing
from slep.selection.workers import Watcher
from slep.solve import Fit, Path

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PASSED_ON = ("intercept", "tol", "relative", "n_lambdas", "min_ratio", "ridge", "nonnegative")
# A path with more coefficients than this is saved as a sparse matrix.
_MOST_DENSE = 10**7


class Fitting:
    """Reads the data, and makes the loss and the penalty.

    Attributes:
        job: With the loss and `standardize` as they were chosen.
        keywords: The arguments of slep.path.
    """

    def __init__(self, job: FittingJob, monitor: Monitor, subjects: str | None = None) -> None:
        within_limit(lambda_count, job.n_lambdas, "n_lambdas")
        loss = _named_loss(job)
        self.data = data = inputs.read(
            job,
            job.data,
            monitor,
            labels=loss is None or loss.has_classes,
            weights=job.weights,
            extra=[subjects, variable_of(job)],
        )
        self.names = tables.names_of(data)
        loss, classes = loss or responses.loss_for(data), {}
        if loss.has_classes:
            many = not job.tasks and responses.has_many_classes(data, loss)
            classes = responses.to_signs(data, many)
        self._rows = inputs.task_rows(data, job.tasks) if job.tasks else None
        self.facts: Facts = inputs.describe(data, job) | classes
        penalty, standardize = self._penalty(job), job.standardize
        if standardize is None:
            standardize = suits_standardizing(data.A, penalty)
        self.job = replace(job, loss=loss.name, standardize=standardize)
        model = f"{loss.name} loss, {job.penalty} penalty"
        self.facts["model"] = f"{model}, standardized features" if standardize else model
        self.keywords: dict[str, Any] = {name: getattr(job, name) for name in _PASSED_ON} | {
            "A": self.by_task(data.A),
            "y": self.by_task(data.y),
            "penalty": penalty,
            "loss": loss,
            "lambdas": job.lambdas or None,
            "standardize": standardize,
        }
        if data.weights is not None:
            self.keywords["sample_weight"] = self.by_task(data.weights)

    def by_task(self, values: MatrixLike) -> MatrixLike:
        return values if self._rows is None else [values[rows] for rows in self._rows]

    def _penalty(self, job: FittingJob) -> penalties.Penalty:
        choice = PENALTIES[job.penalty]
        own = {name: job.parameters.get(name, value) for name, value in choice.defaults.items()}
        kind = getattr(penalties, choice.class_name)
        if choice.groups is Groups.UNUSED:
            return kind(**own)
        groups, weights = read_groups(job, self.data, must_cover=not own.get("l1_ratio"))
        several = self._rows or isinstance(self.data.y, list) or self.data.y.ndim > 1
        if groups is not None:
            self.facts["groups"] = f"{len(groups):,}"
        elif choice.groups is Groups.NEEDED or not several:
            raise ValueError(phrase(f"$penalty {job.penalty} needs $groups"))
        return kind(groups=groups, weights=weights, **own).for_features(self.names)

    def title(self, task: str) -> str:
        return f"{task} on {inputs.name_of(self.job.data)}"

    def headers(self, fit: Fit) -> list[str]:
        return tables.column_names(self.data, fit.coef[0].size)

    def chosen(self, fit: Fit) -> Columns:
        """The features in use, the most important first."""
        used = fit.support
        x = fit.coef[used].reshape(len(used), fit.coef[0].size)
        sizes = np.abs(x).max(axis=1) * self.spreads(used)
        order = np.argsort(-sizes, kind="stable")
        columns = tables.coefficient_columns(self.names[used[order]], x[order], self.headers(fit))
        return columns | ({"size per SD": sizes[order]} if self.job.standardize else {})

    def spreads(self, features: Indices) -> Array:
        """What makes coefficients comparable: the deviations of standardised features."""
        if not (self.job.standardize and len(features)):
            return np.ones(len(features))
        blocks = self.data.A if isinstance(self.data.A, list) else [self.data.A]
        if not hasattr(blocks[0], "toarray"):
            return np.vstack([A[:, features] for A in blocks]).std(axis=0, dtype=float)
        columns = scipy.sparse.vstack([A.tocsr()[:, features] for A in blocks], dtype=float)
        mean, mean_square = (np.ravel(columns.power(p).mean(axis=0)) for p in (1, 2))
        return np.sqrt(np.maximum(mean_square - mean**2, 0))

    def path_figure(self, fits: Path) -> dict[str, Drawing]:
        def draw(ax: "Axes") -> None:
            k = int(np.prod(fits.coef_shape[1:]))
            used = np.union1d(fits.sparse_coef.indices // k, [0])
            X = (np.stack([fit.coef[used].T for fit in fits]) * self.spreads(used)).T
            tables.drawing("path", X, fits.lambdas, names=self.names[used])(ax)

        scale = ", per standard deviation of each feature" if self.job.standardize else ""
        return {f"The coefficients along the path{scale}.": draw}

    def path_variables(self, fits: Path) -> dict[str, object]:
        """In the shapes of pathSolutionLogistic: X is n x p or n x k x p, and C is p x k."""
        size = len(fits) * fits.sparse_coef.shape[1]
        if size > _MOST_DENSE and len(fits.coef_shape) == 1:
            X = fits.sparse_coef.T
        else:
            check_fits(16 * size, "the path as a dense array")
            X = np.moveaxis(fits.coef, 0, -1)
        kept = ("lambdas", "lambda_max", "objective", "gap", "converged")
        return (
            {"X": X, "C": fits.intercept}
            | {name: getattr(fits, name) for name in kept}
            | tables.name_variables(self.data)
        )


def _named_loss(job: FittingJob) -> Loss | None:
    if job.loss is None:
        return None
    kind = BY_NAME[job.loss]
    own = {entry.name for entry in fields(kind)} & job.parameters.keys()
    return kind(**{name: job.parameters[name] for name in own})


def within_limit(limited: Callable[[object, str], int], number: int, name: str) -> int:
    """Apply one of the library's limits under the name of a setting."""
    try:
        return limited(number, f"${name}")
    except ValueError as error:
        raise ValueError(phrase(str(error))) from None


def resampling(fitting: Fitting, job: ResamplingJob, monitor: Monitor) -> dict[str, Any]:
    """The arguments that cross_validate and stability_selection share."""
    subjects = (
        fitting.by_task(inputs.per_sample(fitting.data, job.subjects)) if job.subjects else None
    )
    return fitting.keywords | {
        "groups": subjects,
        "class_weight": "balanced" if job.balanced else None,
        "random_state": job.seed,
        "n_jobs": job.jobs,
        "progress": Watcher(monitor.report, monitor.cancel),
    }


def convergence(fits: Path) -> str:
    size = count(len(fits), "fit")
    if failed := len(fits) - np.count_nonzero(fits.converged):
        return phrase(f"NO: {failed} of {size} did not reach $tol")
    return phrase(f"yes, {'all ' if len(fits) > 1 else ''}{size} within $tol of the optimum")


def at(fit: Fit, fits: Path) -> str:
    """A fit's lambda and size."""
    share = f" ({fit.lam / fits.lambda_max:.3g} of lambda_max)" if fits.lambda_max else ""
    return f"{fit.lam:.5g}{share}, {count(len(fit.support), 'feature')}"
