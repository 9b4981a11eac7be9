"""Pictures of cross-validation, BIC and stability selection."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from slep._core.display import counted
from slep._core.types import ArrayLike
from slep._ext.core import arguments
from slep.plot.axes import Names, axes_or_new, curves, lambda_axis, literal, read_names
from slep.plot.results import HasStability
from slep.selection import CriterionCurve, CrossValidation, Stability

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# The legend of the chosen lambdas.
ABOVE: dict[str, Any] = {
    "loc": "lower left",
    "bbox_to_anchor": (0, 1),
    "ncols": 2,
    "frameon": False,
    "fontsize": "small",
}


def cross_validation(result: CrossValidation, *, ax: Axes | None = None) -> Axes:
    """Plot the mean held-out score against lambda, with a band of one standard error.

    Vertical lines mark the lambdas of the rules "best" and "one_se".

    Args:
        result: The result of `slep.cross_validate`.
        ax: The axes to draw on (default a new figure).
    """
    _check(result, CrossValidation, "cross_validate")
    ax, order = axes_or_new(ax), np.argsort(result.lambdas)
    x, mean, error = result.lambdas[order], result.mean[order], result.standard_error[order]
    lambda_axis(ax, x)
    (line,) = ax.plot(x, mean, marker=".", markersize=4)
    ax.fill_between(x, mean - error, mean + error, color=line.get_color(), alpha=0.2, linewidth=0)
    ax.set_ylabel(f"held-out {literal(result.scoring)}")
    mark_choices(ax, result)
    ax.legend(**ABOVE)
    return ax


def scores(z: ArrayLike, values: ArrayLike, name: str = "score", *, ax: Axes | None = None) -> Axes:
    """Plot the held-out scores of `slep.kFoldCV` or `slep.leave1OutCV` against z.

    Args:
        z: The values that were given as param1.
        values: One score per value of z, such as one column of their result.
        name: The name of the score, for the axis (default "score").
        ax: The axes to draw on (default a new figure).
    """
    x = arguments.vector(z, "z")
    y, order = arguments.vector(values, "values", len(x), "z"), np.argsort(x)
    ax = axes_or_new(ax)
    lambda_axis(ax, x)
    ax.plot(x[order], y[order], marker=".")
    ax.set(xlabel="z", ylabel=f"held-out {literal(name)}")
    return ax


def bic(result: CriterionCurve, *, ax: Axes | None = None) -> Axes:
    """Plot BIC or the extended BIC against lambda, and mark the chosen lambda.

    Fits whose criterion is Inf are left out.

    Args:
        result: The result of `slep.select_by_bic`.
        ax: The axes to draw on (default a new figure).
    """
    _check(result, CriterionCurve, "select_by_bic")
    ax, order = axes_or_new(ax), np.argsort(result.lambdas)
    x, values = result.lambdas[order], result.values[order]
    lambda_axis(ax, x[np.isfinite(values)])
    ax.plot(x, np.where(np.isfinite(values), values, np.nan), marker=".", markersize=4)
    ax.set_ylabel("BIC" if result.criterion == "bic" else "extended BIC")
    mark_choices(ax, result)
    ax.legend(**ABOVE)
    return ax


def mark_choices(ax: Axes, result: CrossValidation | CriterionCurve) -> list[Line2D]:
    """An upright line at each chosen lambda."""
    choices = [("best", result.best, "--")]
    if isinstance(result, CrossValidation):
        choices.append(("one standard error", result.one_se, ":"))
    return [
        ax.axvline(
            fit.lam,
            color="0.3",
            linestyle=style,
            linewidth=1,
            label=f"{name}: {counted(len(fit.selected_columns), 'feature')}",
        )
        for name, fit, style in choices
    ]


def stability(
    result: Stability | HasStability, *, names: Names | None = None, ax: Axes | None = None
) -> Axes:
    """Plot each feature's selection frequency against lambda. Selected features are coloured.

    Args:
        result: The result of `slep.stability_selection` or of `slep.stabilitySelection`.
        names: One name per feature (default those of the result).
        ax: The axes to draw on (default a new figure).
    """
    result = result.details if isinstance(result, HasStability) else result
    _check(result, Stability, "stability_selection")
    labels = read_names(result.feature_names if names is None else names, len(result.scores))
    chosen, ax = result.ranking[: len(result.selected)], axes_or_new(ax)
    lambda_axis(ax, result.lambdas, result.relative)
    curves(ax, result.lambdas, result.frequencies, chosen, labels)
    if result.score == "max":
        ax.axhline(result.threshold, color="0.3", linestyle="--", linewidth=1)
    ax.set(ylim=(-0.02, 1.02), ylabel="selection frequency")
    return ax


def _check(result: object, kind: type, maker: str) -> None:
    if not isinstance(result, kind):
        raise ValueError(f"result is {result!r:.60}; it must be what slep.{maker} returns")
