"""The name of the feature under the pointer, which a window shows in place of the coordinates."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from slep._core.display import printable
from slep._core.types import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# How near the pointer must be, in inches.
_REACH = 0.08


@dataclass(eq=False)
class Pointer:
    """Becomes the `format_coord` of its axes. Name i belongs to y[i]."""

    ax: Axes
    names: Sequence[Hashable]
    x: Array
    y: Array

    def __post_init__(self) -> None:
        self.ax.format_coord = self  # type: ignore[method-assign]

    def __call__(self, x: float, y: float) -> str:
        return self.name_at(x, y) or type(self.ax).format_coord(self.ax, x, y)

    def name_at(self, x: float, y: float) -> str:
        j = self.index_at(x, y) if len(self.y) else None
        return "" if j is None else printable(self.names[j])

    def index_at(self, x: float, y: float) -> int | None:
        return self._nearest(np.column_stack([self.x, self.y]), x, y)

    def _nearest(self, points: Array, x: float, y: float) -> int | None:
        pixels = self.ax.transData.transform
        distances = np.hypot(*(pixels(points) - pixels((x, y))).T)
        j = int(distances.argmin())
        return j if distances[j] <= _REACH * self.ax.figure.dpi else None


class CurvePointer(Pointer):
    """Each row of y is a curve over the ascending x."""

    def index_at(self, x: float, y: float) -> int | None:
        scaled = self.ax.xaxis.get_transform().transform
        place = float(np.interp(scaled(np.array([x]))[0], scaled(self.x), range(len(self.x))))
        left, right = self.y[:, int(place)], self.y[:, int(np.ceil(place))]
        heights = left + place % 1 * (right - left)
        return self._nearest(np.column_stack([np.full(len(heights), x), heights]), x, y)


class ColumnPointer(Pointer):
    """Feature i is a stripe at x[i]. A wide map blurs its stripes, so a near y above 0 wins."""

    def index_at(self, x: float, y: float) -> int | None:
        used, under = np.flatnonzero(self.y), int(np.abs(self.x - x).argmin())
        if self.y[under] or not len(used):
            return under
        near = self._nearest(np.column_stack([self.x[used], np.full(len(used), y)]), x, y)
        return under if near is None else int(used[near])
