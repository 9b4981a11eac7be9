"""Scores and p-values of markers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import betaincinv

from slep._core.labels import natural_order
from slep._core.types import Array, ArrayLike, Indices
from slep._ext.core.arguments import count, switch
from slep.genetics import Association, MarkerTable
from slep.plot.axes import COLOURS, GREY, axes_or_new, legend_beside, literal, short_labels
from slep.plot.pointer import Pointer

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHADES, MARKED = ("#1f4e79", "#6baed6"), "#d95f02"


def manhattan(
    table: MarkerTable, *, labels: int = 5, p_values: bool = False, ax: Axes | None = None
) -> Axes:
    """Draw a Manhattan plot: each marker's score against its position in the genome.

    Markers of unknown position are at the right, under a question mark. For an `Association`, only
    the significant markers are filled and named.

    Args:
        table: The result of `slep.genetics.associate` or `slep.genetics.marker_table`.
        labels: The number of peaks to name (default 5). A marker close to a higher one is skipped.
        p_values: Whether to draw -log10 of each marker's smallest p-value among the traits, instead
            of its score (default False). This needs an `Association`.
        ax: The axes to draw on (default a new figure).
    """
    if not isinstance(table, MarkerTable):
        raise ValueError(f"table is {table!r:.60}; it must be a slep.genetics.MarkerTable")
    heights, height_name = table.score, literal(table.score_name)
    if p_values := switch(p_values, "p_values"):
        heights = np.nan_to_num(_logarithms(np.fmin.reduce(_p_values(table), axis=1)))
        height_name = "−log₁₀ p"
    labels, ax = count(labels, "labels"), axes_or_new(ax, (10, 3.6))
    x, parts = _lay_out(table)
    significant = getattr(table, "significant", None)
    passes = np.ones(len(table), bool) if significant is None else significant
    dots: dict[str, Any] = {"marker": "o", "linestyle": "none", "markersize": 4.5}
    for i, members in enumerate(parts.values()):
        colour, scored = SHADES[i % 2], members[heights[members] != 0]
        filled, hollow = scored[passes[scored]], scored[~passes[scored]]
        if p_values:
            small: dict[str, Any] = dots | {"markersize": 2.5, "rasterized": True}
            ax.plot(x[scored], heights[scored], color=colour, markeredgewidth=0, **small)
        else:
            ax.plot(x[filled], heights[filled], color=colour, markeredgewidth=0, **dots)
            if len(hollow):
                ax.plot(x[hollow], heights[hollow], color=GREY, fillstyle="none", zorder=1, **dots)
        ax.hlines(0, x[members].min(), x[members].max(), color=colour, linewidth=2.5)
    if p_values and significant is not None:
        ax.plot(x[passes], heights[passes], color=MARKED, markeredgewidth=0, **dots)
    if isinstance(table, Association) and significant is not None:
        ax.set_title(table.verdict, loc="left", fontsize="small")
    middles = [(x[members].min() + x[members].max()) / 2 for members in parts.values()]
    ax.set_xticks(middles, short_labels(parts), fontsize="small")
    ax.tick_params(axis="x", length=0)
    ax.set(xlabel="chromosome", ylabel=height_name)
    ax.margins(x=0.01, y=0.08)
    drawn = np.flatnonzero(heights)
    Pointer(ax, table.markers.name[drawn].tolist(), x[drawn], heights[drawn])
    if not heights.any():
        ax.set(ylim=(-0.08, 1), yticks=[0])
    free = passes & (heights > 0)
    for _ in range(labels):
        if free.any():
            j = np.where(free, heights, 0).argmax()
            (name,) = short_labels([table.markers.name[j]])
            ax.annotate(
                name,
                (x[j], heights[j]),
                (0, 4),
                textcoords="offset points",
                ha="center",
                fontsize="x-small",
            )
            free &= np.abs(x - x[j]) > 0.06 * np.ptp(x)
    return ax


def qq(table: Association, *, ax: Axes | None = None) -> Axes:
    """Draw a Q-Q plot: each trait's sorted p-values against those expected without any signal.

    The grey band is the 95% range at each rank, for independent markers. Points that leave it early
    suggest confounding, or many small effects. The legend gives each trait's genomic inflation.

    Args:
        table: The result of `slep.genetics.associate`.
        ax: The axes to draw on (default a new figure).
    """
    columns = [np.sort(own[~np.isnan(own)]) for own in _p_values(table).T]
    assert table.inflation is not None
    ax, lines = axes_or_new(ax), []
    n = max(*map(len, columns), 1)
    ranks = _ranks(n)
    expected = _logarithms(ranks / (n + 1))
    high, low = _logarithms(betaincinv(ranks, n + 1.0 - ranks, np.array([[0.025], [0.975]])))
    ax.fill_between(expected, low, high, color="0.9", linewidth=0)
    ax.plot(expected, expected, color="0.5", linewidth=0.8)
    for t, (name, own) in enumerate(zip(short_labels(table.traits), columns, strict=True)):
        ranks, is_named = _ranks(len(own)), t < len(COLOURS)
        lines += ax.plot(
            _logarithms(ranks / (len(own) + 1)),
            _logarithms(own[ranks - 1]),
            "o",
            color=COLOURS[t] if is_named else GREY,
            markersize=3,
            markeredgewidth=0,
            zorder=3 if is_named else 2,
            label=f"{name}: {table.inflation[t]:.2f}",
        )
    more = f",\nfirst {len(COLOURS)} of {len(lines)}" if len(lines) > len(COLOURS) else ""
    legend_beside(ax, lines[: len(COLOURS)], f"inflation{more}")
    ax.set(xlabel="expected −log₁₀ p", ylabel="observed −log₁₀ p")
    return ax


def _p_values(table: MarkerTable) -> Array:
    if not isinstance(table, Association) or table.p_values is None:
        raise ValueError("table has no p-values; it must come from slep.genetics.associate")
    return table.p_values


def _logarithms(p_values: ArrayLike) -> Array:
    """A p-value too small for a double is drawn at the least one."""
    return -np.log10(np.maximum(p_values, np.finfo(float).tiny))


def _ranks(n: int) -> Indices:
    """The ranks from 1 to n to draw: all small ones, and as many large ones as can be seen."""
    return np.unique(np.geomspace(1, n, 1000).round()).astype(np.intp) if n else np.arange(0)


def _lay_out(table: MarkerTable) -> tuple[Array, dict[str, Indices]]:
    """Each marker's abscissa, and the markers of each chromosome."""
    chromosome, position = table.markers.chromosome, table.markers.position
    placed = np.isfinite(position)
    names = sorted(np.unique(chromosome[placed]).tolist(), key=natural_order)
    parts = {name: np.flatnonzero(placed & (chromosome == name)) for name in names}
    gap = 0.006 * sum(np.ptp(position[members]) for members in parts.values()) or 1.0
    x, start = np.empty(len(table)), 0.0
    for members in parts.values():
        x[members] = start + position[members] - position[members].min()
        start = x[members].max() + gap
    if not placed.all():
        parts["?"] = np.flatnonzero(~placed)
        x[~placed] = start + 5 * gap * table.index[~placed] / len(table)
    return x, parts
