"""The window: its panels, its menus, and what joins them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QSplitter, QStackedWidget, QWidget

from slep import __version__
from slep._core.display import counted
from slep.jobs import Job
from slep.jobs.monitor import Monitor
from slep.jobs.wording import explained, shown
from slep.workbench.files import Files
from slep.workbench.menus import Menus
from slep.workbench.runs import RunList
from slep.workbench.session import Run, Session
from slep.workbench.setup_panel import SetupPanel
from slep.workbench.sources import Source, Variable
from slep.workbench.tasks import TaskBar
from slep.workbench.widgets import AMBER, GREEN, RED, Banner, column, having, label, show_dialog
from slep.workbench.words import spelt
from slep.workbench.workspace import Preview, Workspace

if TYPE_CHECKING:
    from slep.workbench.results import ResultView

_WELCOME = """\
1.  Open a data file, or drop one here. Or try Demo or Random data.

2.  Check the response and the model, and press Run.

3.  Read the result, and save it with Report, Export or Copy as code."""


class Window(QMainWindow):
    """`fits` does the runs and `chores` all other slow work, so neither waits for the other."""

    def __init__(self, command_line: Callable[[Job], str]) -> None:
        super().__init__()
        having(self, windowTitle="slep workbench", acceptDrops=True)
        self.session, self.fits, self.chores = Session(command_line), TaskBar(), TaskBar()
        self.files = Files(self, self.session, self.chores)
        self.workspace, self.runs = Workspace(self.session), RunList(self.session)
        self.setup = SetupPanel(self.session)
        self.banner, self.preview = Banner(), Preview(self.chores)
        self.result: ResultView | None = None
        self._welcome, self.pages = label(_WELCOME), QStackedWidget()
        self._may_close = False
        self.menus = Menus(self)
        self._lay_out()
        self.files.opened.connect(self._add)
        self.files.written.connect(lambda path: self.banner.tell(f"Wrote {path}", GREEN))
        self.workspace.chosen.connect(self._show_variable)
        self.workspace.changed.connect(self.setup.refresh)
        self.runs.chosen.connect(self._show_run)
        for tasks in (self.fits, self.chores):
            tasks.failed.connect(self.complain)
            tasks.changed.connect(self.menus.refresh)
            self.statusBar().addPermanentWidget(tasks)
            tasks.hide()
        self.menus.refresh()

    def _lay_out(self) -> None:
        self._welcome.setMargin(48)
        self.pages.addWidget(self._welcome)
        self.pages.addWidget(self.preview)
        lists, panels = QSplitter(Qt.Orientation.Vertical), QSplitter(childrenCollapsible=False)
        lists.addWidget(self.workspace)
        lists.addWidget(self.runs)
        for panel in (lists, self.setup, column(self.banner, self.pages, grows=self.pages)):
            panels.addWidget(panel)
        panels.setStretchFactor(2, 1)
        panels.setSizes([290, 320, 600])
        panels.setContentsMargins(6, 4, 6, 0)
        self.setCentralWidget(panels)
        self.statusBar().setMinimumHeight(self.fits.sizeHint().height() + 6)
        room = self.screen().availableSize()
        self.resize(min(room.width(), 1440), min(room.height() - 30, 860))

    def _add(self, source: Source) -> None:
        self.banner.tell("\n".join(f"Warning: {shown(w, spelt)}" for w in source.warnings), AMBER)
        self.session.add(source)
        self.setup.draft.use(source)
        self.workspace.add(source, shows=True)

    def complain(self, error: BaseException) -> None:
        text = explained(error, spelt).replace(self.session.folder.name, "…")
        self.banner.tell(f"Error: {text}", RED)

    def run(self) -> None:
        job, task = self.setup.draft.job, self.setup.task.currentText()
        if job is None:
            self.banner.tell("Nothing was run. Correct the marked settings first.", RED)
            self.setup.show_fault()
        else:
            self.banner.hide()
            self.fits.start(task, partial(self._work, task, job), self._add_run, self._fail)

    def _work(self, task: str, job: Job, monitor: Monitor) -> Run:
        from slep.workbench import results  # noqa: F401 - loads matplotlib in this thread

        return self.session.run(task, job, monitor)

    def _fail(self, error: BaseException) -> None:
        self.complain(error)
        self.setup.blame(error)

    def _add_run(self, run: Run) -> None:
        if run.source:
            self.session.add(run.source)
            self.workspace.add(run.source, shows=False)
        self.runs.add(run)

    def _show_variable(self, title: str, variable: Variable | None) -> None:
        if variable:
            self.runs.tree.clearSelection()
            self.preview.display(title, variable)
            self.pages.setCurrentWidget(self.preview)
        elif self.pages.currentWidget() is self.preview:
            self.pages.setCurrentWidget(self._welcome)
        self.menus.refresh()

    def _show_run(self, run: Run) -> None:
        from slep.workbench.results import ResultView

        if self.result is None:
            self.result = ResultView()
            self.pages.addWidget(self.result)
        self.pages.setCurrentWidget(self.result)  # first, so that it is drawn at its size
        self.result.display(run)
        self.workspace.tree.clearSelection()
        if run.source in self.session.sources:
            self.setup.use_model(run.source)
        self.menus.refresh()

    def export_run(self, suffixes: tuple[str, ...]) -> None:
        assert self.result is not None
        self.files.export_run(self.result.run, suffixes, self.result.drawing)

    def export_variable(self) -> None:
        source, name = self.workspace.selected() or (None, None)
        if source and name:
            self.files.export_variable(name, source.variables[name])

    def show_code(self) -> None:
        from slep.workbench.code import CodeDialog

        assert self.result is not None
        show_dialog(CodeDialog(self, self.session, self.result.run, self.files, self.chores))

    def cancel(self) -> None:
        (self.chores if self.chores.is_busy else self.fits).cancel()

    def focus_view(self) -> None:
        page: QWidget = getattr(self.pages.currentWidget(), "tabs", self.pages)
        page.setFocus()

    def show_about(self) -> None:
        text = f"slep {__version__}\n\n{_WELCOME}"
        show_dialog(QMessageBox(QMessageBox.Icon.NoIcon, "slep workbench", text, parent=self))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the sender deletes it
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        unsaved = sum(not run.is_saved for run in self.session.runs)
        is_busy = self.fits.is_busy or self.chores.is_busy
        if self._may_close or not (unsaved or is_busy):
            self.chores.stop()
            self.fits.stop()
            self.session.folder.cleanup()
            return
        event.ignore()
        losses = [f"the results of {counted(unsaved, 'run')}"] if unsaved else []
        losses += ["the work in progress"] if is_busy else []
        standard, text = QMessageBox.StandardButton, f"Close, and lose {' and '.join(losses)}?"
        buttons = standard.Discard | standard.Cancel
        box = QMessageBox(QMessageBox.Icon.Warning, "Unsaved results", text, buttons, self)
        box.setDefaultButton(standard.Cancel)
        box.button(standard.Discard).clicked.connect(self._close_anyway)
        show_dialog(box)

    def _close_anyway(self) -> None:
        self._may_close = True
        self.close()
