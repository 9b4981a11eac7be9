"""A figure with zoom. It stays white in a dark theme, as it will be in a file or a report."""

from typing import Any

from matplotlib.backend_bases import MouseButton
from matplotlib.backends.backend_qt import NavigationToolbar2QT
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QHBoxLayout, QToolTip, QWidget

from slep.jobs.result import Drawing
from slep.plot.pointer import Pointer
from slep.workbench.widgets import having, laid_out, tooltip


class _Tools(NavigationToolbar2QT):
    toolitems = tuple(  # type: ignore[assignment]
        item for item in NavigationToolbar2QT.toolitems if item[0] in ("Home", "Pan", "Zoom")
    )


class _Canvas(FigureCanvasQTAgg):
    """A canvas that draws after a short delay, so that the window can respond in between."""

    def __init__(self) -> None:
        super().__init__(Figure(dpi=90, layout="tight"))  # faster than "constrained"
        self._soon = QTimer(self, interval=15, singleShot=True)
        self._soon.timeout.connect(self.draw)

    def draw_idle(self) -> None:
        if not self._soon.isActive():
            self._soon.start()


class FigureView(QWidget):
    """`dragged` gives the λ under the pointer while its button is down."""

    dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        having(self, minimumHeight=200)
        self.canvas = _Canvas()
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tools = _Tools(self.canvas, self, coordinates=False)
        self.tools.setOrientation(Qt.Orientation.Vertical)
        self.tools.setIconSize(QSize(18, 18))
        layout = laid_out(QHBoxLayout(self), self.canvas, self.tools, grows=self.canvas)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self._mark: Line2D | None = None
        self.canvas.mpl_connect("motion_notify_event", self._point)
        self.canvas.mpl_connect("button_press_event", self._point)

    def display(self, drawing: Drawing) -> None:
        figure = self.canvas.figure
        figure.clear()
        self.ax, self._mark = figure.subplots(), None
        self.ax.spines[["top", "right"]].set_visible(False)
        drawing(self.ax)
        self.tools.update()  # forgets the zooms
        self.canvas.draw_idle()

    def mark(self, level: float) -> None:
        """Mark this λ with a vertical line, if the figure is one along the path."""
        if self.ax.get_xlabel() not in ("λ", "z"):
            return
        self._mark = self._mark or self.ax.axvline(level, color="C3", alpha=0.4, linewidth=3)
        self._mark.set_xdata([level, level])
        self.canvas.draw_idle()

    def _point(self, event: Any) -> None:
        pointer = event.inaxes and event.inaxes.format_coord
        name = pointer.name_at(event.xdata, event.ydata) if isinstance(pointer, Pointer) else ""
        QToolTip.showText(QCursor.pos(), tooltip(name), self.canvas)
        if event.inaxes and self._mark and event.button is MouseButton.LEFT and not self.tools.mode:
            self.dragged.emit(event.xdata)
