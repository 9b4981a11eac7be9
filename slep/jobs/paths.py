"""What to say of a path and its fits."""

import math
from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.display import counted
from slep._core.limits import check_fits
from slep._core.missing import missing_in
from slep._core.types import Array, Indices
from slep.files.messages import listed
from slep.jobs import tables
from slep.jobs.fitting import Fitting
from slep.jobs.inputs import rows_of
from slep.jobs.result import Columns, Drawing, Facts, Steps
from slep.jobs.wording import phrase, shown
from slep.selection import CriterionCurve, CrossValidation
from slep.solve import Fit, Path, RelaxedFit, RelaxedPath, StationaryPath
from slep.solve.frames import descriptions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A path with more coefficients than this is saved as a sparse matrix.
_MOST_DENSE = 10**7
_MOST_LISTED = 10


class Description:
    """The facts, tables and figures that describe a path whose fits have names.

    Attributes:
        names, column_of: For each coefficient, its name and its column of the data.
        headers: One per response, task or class.
    """

    def __init__(self, fitting: Fitting, fits: Path) -> None:
        self.fits, self._data, self._job = fits, fitting.data, fitting.job
        self._has_groups = fitting.groups is not None  # the blocks of a mask have no names
        self._keywords = fitting.keywords
        self.names = np.asarray(fits.feature_names, object)
        coding = fits.coding
        self.column_of = np.arange(len(self.names)) if coding is None else coding.column_of
        self.headers = tables.column_names(fitting.data, math.prod(fits.coef_shape[1:]))

    def at(self, fit: Fit) -> str:
        """A fit's lambda and size."""
        most = self.fits.lambda_max
        share = f" ({fit.lam / most:.3g} of lambda_max)" if most else ""
        return f"{fit.lam:.5g}{share}, {counted(len(fit.selected_columns), 'feature')}"

    def facts(self, fit: Fit) -> Facts:
        """The intercept, the groups, and the ridge that a refit needed."""
        facts: Facts = {}
        if isinstance(fit, RelaxedFit) and fit.added_ridge:
            reason = "the refit has too many features, or no finite solution"
            facts["added ridge"] = f"{fit.added_ridge:.3g}, since {reason}"
        if self._job.intercept and fit.loss.has_intercept:
            pairs = zip(self.headers, np.ravel(fit.intercept).tolist(), strict=True)
            tails = [(shown(c), name.removeprefix("coefficient")) for name, c in pairs]
            facts["intercept"] = listed((c + (tail and f" for{tail}") for c, tail in tails), 5)
        if self._has_groups and fit.groups is not None:
            facts["selected groups"] = some_of(self._selected_groups(fit), len(fit.groups))
        return facts

    def _selected_groups(self, fit: Fit) -> list[Hashable]:
        """If there are too many to list, those with the largest effects come first."""
        members = fit.groups_among(fit.support)
        if len(members) <= _MOST_LISTED:
            return list(members)
        sizes, used = np.zeros(len(self.names)), self._with_all_levels(fit.support)
        sizes[used] = self.sizes(fit, used)
        return sorted(members, key=lambda label: -np.linalg.norm(sizes[members[label]]))

    def _with_all_levels(self, features: Indices) -> Indices:
        return np.flatnonzero(np.isin(self.column_of, self.column_of[features]))

    def sizes(self, fit: Fit, features: Indices) -> Array:
        """What ranks these ascending features: if they were standardised, their effects per SD.

        The levels of a categorical, which must all be given, share that of their column.
        """
        x = fit.coef.reshape(len(fit.coef), -1)[features]
        scales = self.fits.deviations_of(features) if self._job.standardize else None
        sizes = np.abs(x) if scales is None else np.abs(x) * scales
        is_centred = self._job.intercept or not fit.loss.has_intercept
        _, starts, counts = np.unique(self.column_of[features], True, return_counts=True)
        for own in map(slice, starts[counts > 1], (starts + counts)[counts > 1]):
            sizes[own] = sizes[own].max(axis=0)
            if scales is not None:
                sizes[own] = _spread(x[own], scales[own] ** 2, is_centred)
        return sizes.max(axis=1)

    def chosen(self, fit: Fit) -> Columns:
        """The features in use, the most important first, with all levels of a categorical."""
        used = self._with_all_levels(fit.support)
        sizes = self.sizes(fit, used)
        order = np.argsort(-sizes, kind="stable")
        columns = tables.coefficient_columns(
            self.names[used[order]], fit.coef[used[order]], self.headers
        )
        columns |= self.ratios(fit.coef[used[order]])
        columns |= {"size per SD": sizes[order]} if self._job.standardize else {}
        return columns | self.groups_of(used[order])

    def steps(self, chosen: int) -> Steps:
        return Steps("λ", self.fits.lambdas, chosen, lambda i: self.chosen(self.fits[i]))

    def coefficients(self, fit: Fit) -> Columns:
        c = fit.intercept if fit.loss.has_intercept else None
        columns = tables.coefficient_columns(self.names, fit.coef, self.headers, c)
        more = self.ratios(fit.coef) | self.groups_of(np.arange(len(self.names)))
        if c is not None:
            more = {name: np.append(np.array([""], object), own) for name, own in more.items()}
        return columns | more

    def ratios(self, coef: Array) -> Columns:
        """exp(coefficient), where the field has a name for it."""
        if not (ratio := self.fits.loss.ratio_name):
            return {}
        with np.errstate(over="ignore"):
            values = np.exp(coef).reshape(len(coef), len(self.headers)).T
        names = (ratio + header.removeprefix("coefficient") for header in self.headers)
        return dict(zip(names, values, strict=True))

    def groups_of(self, features: Indices) -> Columns:
        if not self._has_groups:
            return {}
        ascending, places = np.unique(features, return_inverse=True)
        owners = descriptions(self.fits, ascending)["group"]
        texts = ["; ".join(map(str, own)) if isinstance(own, tuple) else own for own in owners]
        return {"group": np.array(["" if t is None else str(t) for t in texts], object)[places]}

    def figure(self, result: Path | CrossValidation | CriterionCurve) -> dict[str, Drawing]:
        is_scaled = bool(self._job.standardize)
        scale = ", per standard deviation of each feature" if is_scaled else ""
        draw = tables.drawing("path", result, standardize=is_scaled)
        return {f"The coefficients along the path{scale}.": draw}

    def figures_of(self, fit: Fit) -> dict[str, Drawing]:
        """The figures of the chosen model."""
        figures: dict[str, Drawing] = {}
        if fit.coef[0].size > 1 and len(fit.support):
            caption = "The coefficients of the features in use, in their own units."
            figures[caption] = tables.drawing("sparsity", fit, selected=True)
        if fit.baseline is not None:
            caption = "The survival that the model predicts at a low, a middle and a high risk."
            figures[caption] = Drawing("survival", partial(_draw_survival, fit, self._keywords))
        return figures

    def variables_of(self, fit: Fit) -> dict[str, object]:
        """The .mat variables of the chosen model, and of its path."""
        variables: dict[str, object] = {"x": fit.coef, "c": fit.intercept, "lambda": fit.lam}
        if self._has_groups:
            variables["selected_groups"] = list(map(str, fit.selected_groups))
        return variables | self.variables()

    def variables(self) -> dict[str, object]:
        """The .mat variables, shaped as in pathSolutionLogistic: X is n x (k x) p, C is p x k."""
        fits = self.fits
        size = len(fits) * fits.sparse_coef.shape[1]
        if size > _MOST_DENSE and len(fits.coef_shape) == 1:
            X = fits.sparse_coef.T
        else:
            check_fits(16 * size, "the path as a dense array")
            X = np.moveaxis(fits.coef, 0, -1)
        kept = ("lambdas", "lambda_max", "objective", "gap", "converged")
        variables = {"X": X, "C": fits.intercept} | {name: getattr(fits, name) for name in kept}
        if isinstance(fits, StationaryPath | RelaxedPath):
            del variables["gap"]
        if isinstance(fits, StationaryPath):
            variables["residual"] = fits.residual
        variables |= tables.name_variables(self._data)
        if fits.coding is not None and fits.coding.goes_by_column:
            variables["feature_names"] = list(map(str, self.names))
        return variables


def _draw_survival(fit: Fit, keywords: dict[str, Any], ax: "Axes") -> None:
    """Draw the survival curves for the samples of the fit: those that kept their response."""
    has_tasks = isinstance(keywords["A"], list)

    def kept(values: Any) -> Any:
        parts = zip(values, keywords["y"], strict=True) if has_tasks else [(values, keywords["y"])]
        found = [rows_of(own, np.flatnonzero(~missing_in(y[:, 0]))) for own, y in parts]
        return found if has_tasks else found[0]

    more = {"offset": kept(keywords["offset"])} if fit.has_offset else {}
    if fit.baseline is not None and fit.baseline.strata is not None:
        y = kept(keywords["y"])
        more["strata"] = [own[:, 2] for own in y] if has_tasks else y[:, 2]
    tables.drawing("survival", fit, kept(keywords["A"]), **more)(ax)


def _spread(effects: Array, variances: Array, is_centred: bool) -> Array:
    """The SD of a categorical's effect, from the variances p(1 - p) of its levels' indicators."""
    if not is_centred:  # they are the mean squares, p
        return np.sqrt((variances * effects**2).sum(axis=0))
    shares = 0.5 - np.sqrt(np.maximum(0.25 - variances, 0))
    # Only the commonest level can have the other root.
    shares[variances.argmax(axis=0), range(shares.shape[1])] += 1 - shares.sum(axis=0)
    return np.sqrt((shares * (effects - (shares * effects).sum(axis=0)) ** 2).sum(axis=0))


def about_levels(facts: Facts) -> Facts:
    """Say how to read the effects of levels, since there is no reference level."""
    note = "(a level's effect is relative to the mean)"
    return (
        facts | {"categorical": f"{facts['categorical']} {note}"}
        if "categorical" in facts
        else facts
    )


def some_of(labels: list[Hashable], total: int) -> str:
    return (
        f"{len(labels):,} of {total:,}: {listed(labels, _MOST_LISTED)}"
        if labels
        else f"none of {total:,}"
    )


def convergence(fits: Path, fit: Fit) -> str:
    """Only a convex problem has a gap, which bounds the distance from the optimum."""
    size, failed = counted(len(fits), "fit"), len(fits) - np.count_nonzero(fits.converged)
    every = f"all {size}" if len(fits) > 1 else size
    if isinstance(fits, StationaryPath):
        if not fit.converged:
            return f"NO: the fit shown is not stationary; {failed} of {size} are not"
        part = f"{len(fits) - failed} of {size}, with the one shown" if failed else every
        return f"stationary ({part}), but not certified: the penalty is not convex"
    if failed:
        return phrase(f"NO: {failed} of {size} did not reach $tol")
    if isinstance(fits, RelaxedPath):
        return phrase(f"yes, {every} and the refits within $tol")
    return phrase(f"yes, {every} within $tol of the optimum")
