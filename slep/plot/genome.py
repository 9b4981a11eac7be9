"""Scores along the genome."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np

from slep._core.types import Array, Indices
from slep._ext.core.arguments import count
from slep.genetics import MarkerTable
from slep.plot.axes import axes_or_new, literal, short_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHADES = ("#1f4e79", "#6baed6")


def manhattan(table: MarkerTable, *, labels: int = 5, ax: Axes | None = None) -> Axes:
    """Each marker's score against its place, chromosome by chromosome.

    Markers of unknown position stand together at the right, under a question mark.

    Args:
        table: From slep.genetics.associate or slep.genetics.marker_table.
        labels: How many peaks to name. A marker close to a higher one is passed over.
        ax: The axes to draw on; by default a new figure's.
    """
    if not isinstance(table, MarkerTable):
        raise ValueError(f"table is {table!r:.60}; it must be a slep.genetics.MarkerTable")
    labels, ax = count(labels, "labels"), axes_or_new(ax, (10, 3.6))
    x, parts = _lay_out(table)
    for i, members in enumerate(parts.values()):
        colour, scored = SHADES[i % 2], members[table.score[members] != 0]
        ax.plot(
            x[scored], table.score[scored], "o", color=colour, markersize=4.5, markeredgewidth=0
        )
        ax.hlines(0, x[members].min(), x[members].max(), color=colour, linewidth=2.5)
    middles = [(x[members].min() + x[members].max()) / 2 for members in parts.values()]
    ax.set_xticks(middles, short_labels(parts), fontsize="small")
    ax.tick_params(axis="x", length=0)
    ax.set(xlabel="chromosome", ylabel=literal(table.score_name))
    ax.margins(x=0.01, y=0.08)
    free = table.score > 0
    for _ in range(labels):
        if free.any():
            j = free.argmax()
            (name,) = short_labels([table.markers.name[j]])
            ax.annotate(
                name,
                (x[j], table.score[j]),
                (0, 4),
                textcoords="offset points",
                ha="center",
                fontsize="x-small",
            )
            free &= np.abs(x - x[j]) > 0.06 * np.ptp(x)
    return ax


def _lay_out(table: MarkerTable) -> tuple[Array, dict[str, Indices]]:
    """Each marker's abscissa, and the markers of each chromosome."""
    chromosome, position = table.markers.chromosome, table.markers.position
    placed = np.isfinite(position)
    names = sorted(np.unique(chromosome[placed]).tolist(), key=_natural)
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


def _natural(name: str) -> list[int | str]:
    """A key under which 2 comes before 10, and numbers before X."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name))]
