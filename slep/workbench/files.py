"""Files in and out: the dialogs, and the work that follows them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib.resources import files

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from slep import jobs
from slep.jobs import saving
from slep.jobs.monitor import Monitor
from slep.jobs.result import Drawing
from slep.jobs.wording import explained
from slep.workbench import sources
from slep.workbench.draft import Draft
from slep.workbench.form import ask_for
from slep.workbench.session import Run, Session
from slep.workbench.sources import Variable
from slep.workbench.tasks import TaskBar
from slep.workbench.widgets import show_dialog
from slep.workbench.words import spelt

_LAYOUT = [s.name for s in jobs.InfoJob.settings() if s.section is jobs.Section.TABLES]


class Files(QObject):
    opened = Signal(object)
    written = Signal(str)

    def __init__(self, window: QWidget, session: Session, tasks: TaskBar) -> None:
        super().__init__(window)
        self._window, self._session, self._tasks = window, session, tasks
        self._folder = os.getcwd()
        self._random = Draft(session, jobs.SimulationJob, {})

    def ask_to_open(self, with_options: bool = False) -> None:
        dialog = QFileDialog(self._window, "Open", self._folder)
        dialog.setFileMode(
            dialog.FileMode.ExistingFile if with_options else dialog.FileMode.ExistingFiles
        )
        if with_options:
            show_dialog(
                dialog, lambda: self._ask_for_layout(self._draft(dialog.selectedFiles()[0]))
            )
        else:
            show_dialog(dialog, lambda: self.open(dialog.selectedFiles()))

    def open(self, paths: Sequence[str]) -> None:
        for path in map(os.path.abspath, paths):
            self._folder = os.path.dirname(path)
            self._read(self._draft(path))

    def open_demo(self) -> None:
        self._read(self._draft(str(files("slep.datasets") / "breast_cancer.csv")))

    def _draft(self, path: str) -> Draft:
        return Draft(self._session, jobs.InfoJob, {"data": path, "top": 0})

    def _read(self, draft: Draft) -> None:
        assert isinstance(draft.job, jobs.InfoJob)
        title = f"Reading {os.path.basename(str(draft.job.data))}"
        work = partial(sources.read, draft.job)
        self._tasks.start(title, work, self.opened.emit, partial(self._cannot_read, draft))

    def _cannot_read(self, draft: Draft, error: BaseException) -> None:
        """If the error names a setting of the layout, such as the sheet, ask for it."""
        if any(spelt(name) in explained(error, spelt) for name in _LAYOUT):
            self._ask_for_layout(draft, explained(error, spelt))
        else:
            self._tasks.failed.emit(error)

    def _ask_for_layout(self, draft: Draft, message: str = "") -> None:
        ask_for(self._window, "How to read the table", draft, lambda _: self._read(draft), message)

    def ask_for_random_data(self) -> None:
        def make(job: jobs.SimulationJob) -> None:
            self._tasks.start("Drawing", partial(self._session.simulate, job), self.opened.emit)

        ask_for(self._window, "Random data", self._random, make)

    def ask_to_write(
        self,
        stem: str,
        suffixes: Sequence[str],
        write: Callable[[str, Monitor], object],
        done: Callable[[str], object] | None = None,
        parent: QWidget | None = None,
    ) -> None:
        """The dialog asks before a file is replaced. An input is never replaced."""
        dialog = QFileDialog(parent or self._window, "Export", self._folder)
        dialog.setAcceptMode(dialog.AcceptMode.AcceptSave)
        dialog.setNameFilters([f"*{suffix}" for suffix in suffixes])
        dialog.setDefaultSuffix(suffixes[0])
        dialog.filterSelected.connect(lambda pattern: dialog.setDefaultSuffix(pattern[1:]))
        dialog.selectFile(stem + suffixes[0])

        def work(path: str, monitor: Monitor) -> str:
            self._session.protect(path)
            write(path, monitor)
            return path

        def finish(path: str) -> None:
            self.written.emit(path)
            if done:
                done(path)

        def start() -> None:
            (path,) = dialog.selectedFiles()
            self._folder = os.path.dirname(path)
            self._tasks.start(f"Writing {os.path.basename(path)}", partial(work, path), finish)

        show_dialog(dialog, start)

    def export_run(self, run: Run, suffixes: Sequence[str], drawing: Drawing | None) -> None:
        """A figure is the one in view. It alone does not count as saving the run."""
        result, is_figure = run.result, suffixes == saving.PICTURES
        if is_figure and drawing:
            result = replace(result, figures={"": drawing})
        self.ask_to_write(
            f"run_{run.number}",
            suffixes,
            lambda path, monitor: result.save(path, cancel=monitor.cancel),
            None if is_figure else lambda _: setattr(run, "is_saved", True),
        )

    def export_variable(self, name: str, variable: Variable) -> None:
        from slep.workbench.contents import export

        suffixes = saving.VARIABLES + saving.TABLES
        suffixes = suffixes if variable.kind != "table" else saving.TABLES + saving.VARIABLES
        stem = f"{os.path.splitext(name)[0]}_export"
        self.ask_to_write(stem, suffixes, partial(export, name, variable))
