"""Pictures of a solver's results."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from slep._core.extras import require
from slep._core.sparse import densified
from slep._core.types import Array, ArrayLike, MatrixLike
from slep._ext.core import arguments
from slep.plot.axes import (
    COLOURS,
    Names,
    axes_or_new,
    curves,
    lambda_axis,
    read_names,
    short_labels,
)
from slep.plot.pointer import ColumnPointer
from slep.plot.results import HasObjectives, HasPath, HasSolution
from slep.plot.selection import ABOVE, mark_choices
from slep.selection import CriterionCurve, CrossValidation
from slep.solve import Fit, Path

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# With more rows or columns than this, a picture has too few pixels to give each its own.
MOST_CELLS = 300
# So many names fit along a picture.
MOST_NAMES = 40


def path(
    fits: Path | CrossValidation | CriterionCurve | HasPath | ArrayLike,
    lambdas: ArrayLike | None = None,
    *,
    names: Names | None = None,
    standardize: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Plot each coefficient against lambda, with the sparsest fit on the left.

    With several responses, each curve is the norm of one feature's coefficients.

    Args:
        fits: A `Path`. Or a `CrossValidation` or a `CriterionCurve`, whose chosen lambdas are
            marked. Or the output X of `slep.pathwise`, whose last axis runs along the path.
        lambdas: The values of z that belong to such an X.
        names: One name per feature (default those of the fits). The legend names the largest
            curves.
        standardize: Whether to multiply each coefficient by its feature's standard deviation, so
            that units do not matter (default True). It has no effect on an X, or on a path that was
            fitted to a linear operator.
        ax: The axes to draw on (default a new figure).
    """
    standardize, deviations = arguments.switch(standardize, "standardize"), None
    choice = fits if isinstance(fits, CrossValidation | CriterionCurve) else None
    if isinstance(choice, CrossValidation) and names is None:
        names = choice.feature_names
    if choice is not None:
        fits = choice.path
    if isinstance(fits, Path):
        names = fits.feature_names if names is None else names
        n, x, used = fits.coef_shape[0], fits.lambdas, fits.support
        k, table = math.prod(fits.coef_shape[1:]), np.moveaxis(fits.coef_of(used), 0, -1)
        deviations = fits.deviations_of(used) if standardize else None
    else:
        table = arguments.finite_array(fits.X if isinstance(fits, HasPath) else fits, "fits")
        if table.ndim not in (2, 3) or lambdas is None:
            raise ValueError("fits must be a Path, or else an n x p array with its p lambdas")
        x = arguments.vector(lambdas, "lambdas", table.shape[-1], "column of fits")
        n, k, used = len(table), table[0].size // len(x), np.arange(len(table))
    table = table.reshape(len(used), k, len(x))
    if deviations is not None:
        table = table * deviations[:, :, None]
    rows = table[:, 0] if k == 1 else np.hypot.reduce(table, axis=1)
    sizes, labels = np.abs(rows).max(axis=1), read_names(names, n)
    largest = np.argsort(-sizes, kind="stable")[: min(len(COLOURS), np.count_nonzero(sizes))]
    ax = axes_or_new(ax)
    lambda_axis(ax, x)
    curves(ax, x, rows, largest, [labels[j] for j in used])
    if choice is not None:
        _name_above(ax, mark_choices(ax, choice))
    unit = "" if deviations is None else " per standard deviation"
    ax.set_ylabel(("coefficient" if k == 1 else "norm of coefficients") + unit)
    return ax


def _name_above(ax: Axes, lines: list[Line2D]) -> None:
    """Name the lines in a second legend, since `ax.legend` would replace that of the features."""
    labels = [str(line.get_label()) for line in lines]
    legend = require("matplotlib.legend", "plot").Legend(ax, lines, labels, **ABOVE)
    ax.add_artist(legend).set_clip_on(False)


def convergence(
    funVal: HasObjectives | ArrayLike,
    optimum: float | None = None,
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot how far a toolbox solver's objective is above the optimum after each iteration.

    Args:
        funVal: The result of a toolbox solver, or its output funVal.
        optimum: The minimum of the objective (default the lowest value in funVal). To compare
            several runs, give each the same.
        label: The name of the run in the legend (default no legend).
        ax: The axes to draw on (default a new figure).
    """
    given = funVal.funVal if isinstance(funVal, HasObjectives) else funVal
    values = arguments.vector(given, "funVal")
    if not values.size:
        raise ValueError("funVal is empty; it needs the objective of at least one iteration")
    excess = values - (values.min() if optimum is None else arguments.scalar(optimum, "optimum"))
    ax = axes_or_new(ax)
    above = np.flatnonzero(excess > 0)
    ax.plot(above + 1, excess[above], label=None if label is None else short_labels([label])[0])
    if above.size:
        ax.set_yscale("log")
    ax.set_xlabel("iteration")
    ax.set_ylabel(f"objective − {'its least value' if optimum is None else 'optimum'}")
    if label is not None:
        ax.legend(frameon=False)
    return ax


def sparsity(
    coef: Fit | HasSolution | MatrixLike,
    *,
    names: Names | None = None,
    selected: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Plot the coefficients as a heat map, with the features across. Only an exact 0 is white.

    With more than 300 features or responses, each cell shows the largest of the entries that it
    covers.

    Args:
        coef: A `Fit`, the result of a toolbox solver, a vector or an n x k matrix.
        names: One name per feature (default those of a `Fit`). They are shown if there are at most
            40.
        selected: Whether to show only the features with a non-zero coefficient (default False).
        ax: The axes to draw on (default a new figure).
    """
    table = _coefficients(coef)
    if names is None and isinstance(coef, Fit):
        names = coef.feature_names
    if table.ndim not in (1, 2) or table.size == 0:
        raise ValueError(f"coef has shape {table.shape}; it must be a vector or a matrix")
    table = table.reshape(len(table), -1).T
    labels = read_names(names, table.shape[1])
    if selected := arguments.switch(selected, "selected") and bool(table.any()):
        used = np.flatnonzero(table.any(axis=0))
        table, labels = table[:, used], [labels[j] for j in used]
    (k, n), largest = table.shape, np.abs(table).max() or 1
    ticks = short_labels(labels) if (names is not None or selected) and n <= MOST_NAMES else []
    room = 0.07 * max(map(len, ticks), default=0)  # inches, for the upright names
    ax = axes_or_new(ax, (6.4, min(1.6 + 0.2 * k, 4.5) + room))
    # Each half of the scale starts at a tint, so that the smallest non-zero still shows.
    shades = require("matplotlib", "plot").colormaps["RdBu_r"]
    tinted = shades(np.r_[np.linspace(0, 0.36, 128), np.linspace(0.64, 1, 128)])
    image = ax.imshow(
        np.ma.masked_equal(_coarse(_coarse(table).T).T, 0),
        cmap=require("matplotlib.colors", "plot").ListedColormap(tinted),
        vmin=-largest,
        vmax=largest,
        extent=(-0.5, n - 0.5, k - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    ColumnPointer(ax, labels, np.arange(n, dtype=float), np.abs(table).max(axis=0))
    ax.figure.colorbar(image, ax=ax, label="coefficient")
    ax.spines[:].set_visible(True)
    ax.locator_params(integer=True)
    ax.set_xlabel("selected feature" if selected else "feature")
    if k == 1:
        ax.set_yticks([])
    else:
        _name_outputs(ax, coef)
    if ticks:
        ax.set_xticks(range(n), ticks, rotation=90, fontsize="small")
    return ax


def _name_outputs(ax: Axes, fit: object) -> None:
    ax.set_ylabel("response or task")
    if isinstance(fit, Fit):
        if fit.has_class_columns:
            ax.set_ylabel("class")
        if len(labels := fit.output_labels) <= MOST_NAMES // 2:
            ax.set_yticks(range(len(labels)), short_labels(labels), fontsize="small")


def _coefficients(given: Fit | HasSolution | MatrixLike) -> Array:
    if isinstance(given, Fit):
        return given.coef
    x = given.x if isinstance(given, HasSolution) else given
    return arguments.finite_array(densified(x), "coef")


def _coarse(table: Array) -> Array:
    """At most MOST_CELLS rows, each with the entries of greatest size in a run of rows."""
    cells = min(len(table), MOST_CELLS)
    starts = np.arange(cells) * len(table) // cells
    high, low = np.maximum.reduceat(table, starts), np.minimum.reduceat(table, starts)
    return np.where(high >= -low, high, low)
