"""The problem that the flags of path, cv and stability describe, and what to say of its fits."""

import os
from argparse import Namespace
from typing import Any

import numpy as np
import scipy.sparse

from slep import penalties
from slep._core.limits import lambda_count
from slep._core.types import Array, Indices
from slep.cli import inputs, results
from slep.cli.groups import read_groups
from slep.cli.results import Columns, Drawing, Outputs, Result
from slep.cli.terminal import count
from slep.files.guards import check_fits
from slep.penalties.index_sets import IndexSets
from slep.selection.standardizing import suits_standardizing
from slep.solve import Fit, Path

_TAKEN_BY = {
    "groups": ("group", "sparse-group", "tree", "overlapping"),
    "l1_ratio": ("sparse-group", "overlapping"),
    "fusion": ("fused",),
}
_PASSED_ON = "lambdas loss intercept tol relative n_lambdas min_ratio ridge nonnegative standardize"
# A path with more coefficients than this is saved as a sparse matrix.
_MOST_DENSE = 10**7


class Model:
    """Checks the outputs, reads the data, and holds the arguments of the library's function."""

    def __init__(self, arguments: Namespace) -> None:
        self.arguments, groups = arguments, arguments.groups
        self.outputs = Outputs(arguments, [arguments.data, arguments.response_file, groups])
        _check_flags(arguments)
        subjects = getattr(arguments, "subjects", None)
        variable = groups if groups and not (groups.isdecimal() or _is_file(groups)) else None
        self.data = data = inputs.read(arguments, arguments.loss != "squares", [subjects, variable])
        self.names = results.names_of(data)
        # The report lists the settings, so what is chosen here goes into the arguments.
        arguments.loss = arguments.loss or inputs.loss_for(data)
        classes = {}
        if arguments.loss == "logistic":
            classes = inputs.encode_classes(
                data, not arguments.tasks and inputs.has_many_classes(data)
            )
        self._rows = inputs.task_rows(data, arguments.tasks) if arguments.tasks else None
        self.facts: dict[str, Any] = inputs.describe(data, arguments) | classes
        penalty = self._penalty()
        if arguments.standardize is None:
            arguments.standardize = suits_standardizing(data.A, penalty)
        self.keywords: dict[str, Any] = {
            name: getattr(arguments, name) for name in _PASSED_ON.split()
        } | {
            "A": self._by_task(data.A),
            "y": self._by_task(data.y),
            "penalty": penalty,
        }
        if arguments.weights:
            self.keywords["sample_weight"] = self._by_task(data.weights)

    def _by_task(self, values: Any) -> Any:
        return values if self._rows is None else [values[rows] for rows in self._rows]

    def resampling(self) -> dict[str, Any]:
        """The keywords of cross_validate and stability_selection."""
        given = self.arguments
        subjects = inputs.per_sample(self.data, given.subjects) if given.subjects else None
        return self.keywords | {
            "groups": self._by_task(subjects) if given.subjects else None,
            "class_weight": "balanced" if given.balanced else None,
            "random_state": given.seed,
            "n_jobs": given.jobs,
        }

    def _penalty(self) -> penalties.Penalty:
        given, kind = self.arguments, self.arguments.penalty
        l1_ratio = _or(given.l1_ratio, 0.5 if kind == "sparse-group" else 0)
        groups, weights = None, None
        if given.groups:
            groups, weights = read_groups(given, self.data, must_cover=l1_ratio == 0)
        if groups is not None:
            groups = IndexSets(groups)
            self.facts["groups"] = f"{len(groups):,}"
        several = self._rows or isinstance(self.data.y, list) or self.data.y.ndim > 1
        if groups is None and kind in _TAKEN_BY["groups"] and not (several and "group" in kind):
            raise ValueError(f"--penalty {kind} needs --groups")
        match kind:
            case "group":
                return penalties.Group(groups, weights)
            case "sparse-group":
                return penalties.SparseGroup(groups, l1_ratio, weights)
            case "tree":
                return penalties.Tree(groups, weights)
            case "overlapping":
                return penalties.Overlapping(groups, weights, l1_ratio)
            case "fused":
                return penalties.Fused(_or(given.fusion, 1))
            case "trace":
                return penalties.TraceNorm()
        return penalties.L1()

    def result(self, job: str, facts: dict[str, Any], **parts: Any) -> Result:
        given = self.arguments
        model = f"{given.loss} loss, {given.penalty} penalty"
        model += ", standardized features" * given.standardize
        return Result(f"{job} on {given.data}", self.facts | {"model": model} | facts, **parts)

    def headers(self, fit: Fit) -> list[str]:
        return results.column_names(self.data, fit.coef[0].size)

    def chosen(self, fit: Fit) -> Columns:
        """The features in use, the most important first."""
        used = fit.support
        x = fit.coef[used].reshape(len(used), fit.coef[0].size)
        sizes = np.abs(x).max(axis=1) * self.spreads(used)
        order = np.argsort(-sizes, kind="stable")
        columns = results.coefficient_columns(self.names[used[order]], x[order], self.headers(fit))
        return columns | ({"size per SD": sizes[order]} if self.arguments.standardize else {})

    def spreads(self, features: Indices) -> Array:
        """What makes coefficients comparable: the deviations of standardised features."""
        if not (self.arguments.standardize and len(features)):
            return np.ones(len(features))
        blocks = self.data.A if isinstance(self.data.A, list) else [self.data.A]
        if not hasattr(blocks[0], "toarray"):
            return np.vstack([A[:, features] for A in blocks]).std(axis=0, dtype=float)
        columns: Any = scipy.sparse.vstack([A.tocsr()[:, features] for A in blocks], dtype=float)
        mean, mean_square = (np.ravel(columns.power(p).mean(axis=0)) for p in (1, 2))
        return np.sqrt(np.maximum(mean_square - mean**2, 0))

    def path_figure(self, fits: Path) -> dict[str, Drawing]:
        def draw(ax: Any) -> None:
            k = int(np.prod(fits.coef_shape[1:]))
            used = np.union1d(fits.sparse_coef.indices // k, [0])
            X = (np.stack([fit.coef[used].T for fit in fits]) * self.spreads(used)).T
            results.drawing("path", X, fits.lambdas, names=self.names[used])(ax)

        scale = ", per standard deviation of each feature" * self.arguments.standardize
        return {f"The coefficients along the path{scale}.": draw}

    def path_variables(self, fits: Path) -> dict[str, Any]:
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
            | results.name_variables(self.data)
        )


def _or(value: float | None, default: float) -> float:
    return default if value is None else value


def _is_file(source: str) -> bool:
    return os.path.isfile(source) or bool(os.path.splitext(source)[1])


def _check_flags(arguments: Namespace) -> None:
    lambda_count(arguments.n_lambdas, "--n-lambdas")
    for name, kinds in _TAKEN_BY.items():
        if getattr(arguments, name) is not None and arguments.penalty not in kinds:
            raise ValueError(
                f"--{name.replace('_', '-')} has no effect on --penalty {arguments.penalty}; it "
                f"goes with {', '.join(kinds)}"
            )


def convergence(fits: Path) -> str:
    if failed := len(fits) - np.count_nonzero(fits.converged):
        return f"NO: {failed} of {count(len(fits), 'fit')} did not reach --tol"
    return f"yes, {'all ' * (len(fits) > 1)}{count(len(fits), 'fit')} within --tol of the optimum"


def at(fit: Fit, fits: Path) -> str:
    """A fit's lambda and size."""
    share = f" ({fit.lam / fits.lambda_max:.3g} of lambda_max)" if fits.lambda_max else ""
    return f"{fit.lam:.5g}{share}, {count(len(fit.support), 'feature')}"
