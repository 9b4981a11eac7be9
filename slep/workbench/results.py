"""One run: its figures and summary, and its table at the λ of a slider."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QHBoxLayout,
    QScrollArea,
    QSlider,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from slep._core.display import counted
from slep.jobs.result import Columns, Drawing
from slep.jobs.wording import shown
from slep.workbench.figure import FigureView
from slep.workbench.grids import GridView, SortedGrid
from slep.workbench.session import Run
from slep.workbench.widgets import AMBER, Banner, column, having, label, laid_out, tab_bar
from slep.workbench.words import spelt

_TABS = {
    "cross_validation": "Held-out score",
    "scores": "Held-out score",
    "bic": "BIC",
    "qq": "Q-Q",
}


class ResultView(QWidget):
    run: Run
    _has_figures: bool | None = None

    def __init__(self) -> None:
        super().__init__()
        self.title, self.headline, self.warnings = label(bold=True), label(), Banner()
        self.tabs = tab_bar()
        self.figure, self.caption = FigureView(), label()
        self.summary = QScrollArea(widgetResizable=True)
        self._pages = QStackedWidget()
        self._pages.addWidget(column(self.figure, self.caption, grows=self.figure))
        self._pages.addWidget(self.summary)
        self.slider = having(QSlider(Qt.Orientation.Horizontal), accessibleName="λ")
        self.level, self.table = label(wraps=False), GridView("Coefficients")
        self.level.setMinimumWidth(self.fontMetrics().horizontalAdvance("x" * 52))
        self.table.setSortingEnabled(True)
        row = laid_out(QHBoxLayout(), self.slider, self.level, grows=self.slider)
        self._halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._halves.addWidget(self._pages)
        self._halves.addWidget(column(row, self.table))
        parts = self.title, self.headline, self.warnings, self.tabs, self._halves
        laid_out(QVBoxLayout(self), *parts, grows=self._halves).setContentsMargins(0, 0, 0, 0)
        self.tabs.currentChanged.connect(self._show_tab)
        self.slider.valueChanged.connect(self._show_step)
        self.figure.dragged.connect(self._slide_to)

    @property
    def drawing(self) -> Drawing | None:
        """The drawing of the tab in view, or the main one if the summary is in view."""
        drawings = list(self.run.result.figures.values())
        return drawings[self.tabs.currentIndex() % len(drawings)] if drawings else None

    def display(self, run: Run) -> None:
        if self._has_figures != bool(run.result.figures):
            self._has_figures = bool(run.result.figures)
            self._halves.setSizes([620, 380] if self._has_figures else [400, 600])
        self.run, result, steps = run, run.result, run.result.steps
        self.title.setText(f"Run {run.number}: {shown(result.title)}")
        scores = [f"{name} {shown(fact)}" for name, fact in result.facts.items() if "held" in name]
        self.headline.setText("; ".join([*scores, f"took {run.seconds:.2f} s"]).capitalize())
        self.warnings.tell("\n".join(f"Warning: {shown(w, spelt)}" for w in result.warnings), AMBER)
        self._show_summary()
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.slider.setVisible(bool(steps and len(steps.levels) > 1))
        with QSignalBlocker(self.tabs), QSignalBlocker(self.slider):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for drawing in result.figures.values():
                self.tabs.addTab(_TABS.get(drawing.name, drawing.name.capitalize()))
            self.tabs.addTab("Summary")
            if steps:  # falling, as along the figures
                self._order = np.argsort(-steps.levels, kind="stable")
                self.slider.setMaximum(len(self._order) - 1)
                self.slider.setValue(self._order.tolist().index(steps.chosen))
        self._show_tab()
        self._show_step()

    def _show_summary(self) -> None:
        page = QWidget()
        rows = having(QFormLayout(page), verticalSpacing=3)
        for name, fact in self.run.result.facts.items():
            text = label(shown(fact, spelt))
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            rows.addRow(label(name, bold=True, wraps=False), text)
        self.summary.setWidget(page)

    def _show_tab(self) -> None:
        figures, steps = list(self.run.result.figures.items()), self.run.result.steps
        self._pages.setCurrentIndex(int(self.tabs.currentIndex() == len(figures)))
        if not self._pages.currentIndex():
            caption, drawing = figures[self.tabs.currentIndex()]
            self.caption.setText(caption)
            self.figure.display(drawing)
            if steps:
                self.figure.mark(steps.levels[self._order[self.slider.value()]])

    def _show_step(self) -> None:
        if not (steps := self.run.result.steps):
            self.level.setText(counted(self._show_table(self.run.result.chosen), "row"))
            return
        i = int(self._order[self.slider.value()])
        rows = self._show_table(steps.table_at(i))
        note = "the chosen fit" if i == steps.chosen else "exports keep the chosen fit"
        self.level.setText(f"{steps.name} = {steps.levels[i]:.4g}, {rows:,} in use ({note})")
        if not self._pages.currentIndex():
            self.figure.mark(steps.levels[i])

    def _show_table(self, columns: Columns) -> int:
        grid, header = SortedGrid(columns), self.table.horizontalHeader()
        grid.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self.table.display(grid)
        return grid.rowCount()

    def _slide_to(self, level: float) -> None:
        if steps := self.run.result.steps:
            self.slider.setValue(int(np.abs(steps.levels[self._order] - level).argmin()))
