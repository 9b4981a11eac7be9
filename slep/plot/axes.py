"""What the pictures share: their axes, the direction of a path, and named curves."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from os.path import commonprefix
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from slep._core.display import printable
from slep._core.extras import require
from slep._core.types import Array, Indices
from slep.plot.pointer import CurvePointer

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

Names: TypeAlias = Collection[Hashable]

GREY = "0.72"
# Matplotlib's usual colours, without its grey.
COLOURS = [f"C{i}" for i in (0, 1, 2, 3, 4, 5, 6, 8, 9)]
# The characters of a name. More would leave the axes little room.
LONGEST_NAME = 28


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6.4, 4.0)) -> Axes:
    if ax is None:
        pyplot = require("matplotlib.pyplot", "plot")
        ax = pyplot.subplots(figsize=size, layout="constrained")[1]
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def literal(name: object) -> str:
    """One line that matplotlib will not read as a formula, and that is valid in an SVG file."""
    return printable(name).replace("$", r"\$")


def short_labels(names: Iterable[object]) -> list[str]:
    """Long names lose their middle; or, if they differ only there, the start that they share."""
    texts = list(map(str, names))
    alike = defaultdict(set)
    for text in texts:
        alike[_cut(text)].add(text)
    labels = {text: label for label, group in alike.items() for text in group}
    for group in (group for group in alike.values() if len(group) > 1):
        shared = commonprefix(list(group))  # noqa: RUF071 - these are no paths
        start = max(len(shared) - 6, 0)  # a few characters give the context
        labels |= {text: _cut("…" + text[start:]) for text in group}
    return [literal(labels[text]) for text in texts]


def _cut(text: str) -> str:
    end = LONGEST_NAME // 3
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - end - 1]}…{text[-end:]}"


def lambda_axis(ax: Axes, lambdas: Array, relative: bool = False) -> None:
    """The sparsest fit stands on the left."""
    if lambdas.min() > 0:
        ax.set_xscale("log")
        ticker = require("matplotlib.ticker", "plot")
        # Within two decades, the powers of 10 alone are too few to read the axis by.
        steps = (1, 2, 5) if lambdas.max() <= 101 * lambdas.min() else (1,)
        is_short = lambdas.max() < 5 * lambdas.min()
        ticks = ticker.MaxNLocator(5) if is_short else ticker.LogLocator(subs=steps)
        ax.xaxis.set_major_locator(ticks)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter(ticker.NullFormatter())
    ax.xaxis.set_inverted(True)
    ax.set_xlabel("λ / lambda_max" if relative else "λ")


def curves(ax: Axes, x: Array, rows: Array, named: Indices, names: list[Hashable]) -> None:
    """One curve and name per row. The `named` ones are coloured and listed, and the rest grey."""
    order = np.argsort(x)
    x, rows = x[order], rows[:, order]
    others = np.delete(rows, named, axis=0)
    segments = np.stack(np.broadcast_arrays(x, others[others.any(axis=1)]), axis=-1)
    collection = require("matplotlib.collections", "plot").LineCollection
    ax.add_collection(collection(segments, colors=GREY, linewidths=0.6))
    marker = "o" if len(x) == 1 else None
    lines = [
        ax.plot(x, rows[j], color=COLOURS[i % len(COLOURS)], marker=marker, label=label)[0]
        for i, (j, label) in enumerate(
            zip(named, short_labels(names[j] for j in named), strict=True)
        )
    ]
    ax.autoscale_view()
    drawn = np.flatnonzero(rows.any(axis=1))
    CurvePointer(ax, [names[j] for j in drawn], x, rows[drawn])
    if shown := lines[: len(COLOURS)]:
        title = None if len(shown) == len(lines) else f"first {len(shown)} of {len(lines)}"
        legend_beside(ax, shown, title)


def legend_beside(ax: Axes, lines: list[Line2D], title: str | None = None) -> None:
    ax.legend(
        lines,
        [str(line.get_label()) for line in lines],
        title=title,
        frameon=False,
        fontsize="small",
        loc="upper left",
        bbox_to_anchor=(1, 1),
    )


def read_names(names: Names | None, n: int) -> list[Hashable]:
    if names is not None and len(names) != n:
        raise ValueError(f"names has {len(names)} entries but there are {n} features")
    return list(range(n) if names is None else names)
