"""The list of variables, and the view of one of them."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTreeWidgetItem, QVBoxLayout, QWidget

from slep.jobs.monitor import Monitor
from slep.jobs.result import Drawing
from slep.workbench.grids import GridView, grid_of
from slep.workbench.session import Session
from slep.workbench.sources import Source, Variable
from slep.workbench.tasks import TaskBar
from slep.workbench.widgets import label, laid_out, listing, tab_bar, tooltip

if TYPE_CHECKING:
    from slep.workbench.figure import FigureView

_PLACE = Qt.ItemDataRole.UserRole


class Workspace(QWidget):
    """A file with one variable takes one line. Any other has a line with its variables below."""

    chosen = Signal(str, object)
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tree = listing("Workspace", ["Name", "Size", "Kind"])
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.tree.itemSelectionChanged.connect(self._choose)
        self._items: dict[Source, QTreeWidgetItem] = {}
        layout = laid_out(QVBoxLayout(self), label("Workspace", bold=True), self.tree)
        layout.setContentsMargins(0, 0, 0, 0)

    def add(self, source: Source, shows: bool) -> None:
        """Show a source that the session has."""
        for replaced in self._items.keys() - set(self._session.sources):
            self._forget(replaced)
        top = self._items[source] = QTreeWidgetItem(self.tree, [source.label])
        is_single = len(source.variables) == 1
        for name, variable in source.variables.items():
            item = top if is_single else QTreeWidgetItem(top, [name])
            item.setText(1, variable.size)
            item.setText(2, variable.kind)
            item.setToolTip(0, tooltip(name))
            item.setData(0, _PLACE, name)
        files = [path for path in source.paths.values() if not self._session.is_made(path)]
        top.setToolTip(0, tooltip("".join(files) or source.label))
        top.setFirstColumnSpanned(not is_single)
        top.setExpanded(shows)
        if shows:
            names = list(source.variables)
            main = source.suggested.get("features")
            self.tree.setCurrentItem(top.child(names.index(main) if main else 0) or top)
        self.changed.emit()

    def selected(self) -> tuple[Source, str | None] | None:
        """The file, and the name of the variable unless the line is that of a whole file."""
        for item in self.tree.selectedItems():
            top = item.parent() or item
            source = next(source for source, own in self._items.items() if own is top)
            return source, item.data(0, _PLACE)
        return None

    def remove(self) -> None:
        """Remove the selection from the window. No file is changed."""
        if not (selected := self.selected()):
            return
        (source, name), item = selected, self.tree.selectedItems()[0]
        if name is not None and len(source.variables) > 1:
            del source.variables[name]
            source.suggested = {k: text for k, text in source.suggested.items() if text != name}
            with QSignalBlocker(self.tree):
                self._items[source].removeChild(item)
        else:
            self._session.sources.remove(source)
            self._forget(source)
        self._choose()
        self.changed.emit()

    def _forget(self, source: Source) -> None:
        with QSignalBlocker(self.tree):
            self.tree.invisibleRootItem().removeChild(self._items.pop(source))

    def _choose(self) -> None:
        source, name = self.selected() or (None, None)
        if source and source.variables:
            name = name or next(iter(source.variables))
            title = source.label if len(source.variables) == 1 else f"{name} in {source.label}"
            self.chosen.emit(title, source.variables[name])
        else:
            self.chosen.emit("", None)


class Preview(QWidget):
    def __init__(self, tasks: TaskBar) -> None:
        super().__init__()
        self._tasks, self.title, self.table = tasks, label(bold=True), GridView("Values")
        self.figure: FigureView | None = None
        self.tabs = tab_bar("Values", "Non-zeros")
        self.tabs.currentChanged.connect(self._show_tab)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        layout = laid_out(QVBoxLayout(self), self.title, self.tabs, self._pages, grows=self._pages)
        layout.setContentsMargins(0, 0, 0, 0)

    def display(self, title: str, variable: Variable) -> None:
        self._variable = variable
        self.title.setText(f"{title}: {variable.size}, {variable.kind}")
        self.table.display(grid_of(variable))
        is_empty = "0" in variable.size.split()
        has_pattern = variable.kind in ("dense", "sparse", "table") and not is_empty
        with QSignalBlocker(self.tabs):
            self.tabs.setTabEnabled(1, has_pattern)
        self._show_tab()

    def _show_tab(self) -> None:
        self._pages.setCurrentIndex(0)
        if self.tabs.currentIndex():
            work, done = partial(_pattern, self._variable), partial(self._draw, self._variable)
            self._tasks.start("Finding the non-zeros", work, done)

    def _draw(self, variable: Variable, drawing: Drawing) -> None:
        from slep.workbench.figure import FigureView

        if variable is self._variable and self.tabs.currentIndex():
            self.figure = self.figure or FigureView()
            self._pages.addWidget(self.figure)
            self._pages.setCurrentWidget(self.figure)
            self.figure.display(drawing)


def _pattern(variable: Variable, monitor: Monitor) -> Drawing:
    from slep.workbench import contents, figure  # noqa: F401 - loads matplotlib in this thread

    return contents.pattern(variable.value, monitor)
