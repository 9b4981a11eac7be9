"""Copy as code: the command line, the Python and the MATLAB that repeat a run."""

from functools import partial

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from slep.bridge.script import Script, matlab_script
from slep.files import write_mat
from slep.jobs.monitor import Monitor
from slep.jobs.script import python_script
from slep.jobs.wording import explained
from slep.workbench.files import Files
from slep.workbench.session import Run, Session
from slep.workbench.tasks import TaskBar
from slep.workbench.widgets import having, label, laid_out, tab_bar
from slep.workbench.words import spelt

_MATLAB = 2
_PRINTING = "\nprint(result.facts)\nprint(result.chosen)"
_MAKES_FILES = (
    "The first steps recreate the data that the window made, as files in the current folder."
)
_NEEDS_FILE = "MATLAB needs these data as a .mat file. Copy asks where to save it."


class CodeDialog(QDialog):
    def __init__(
        self, parent: QWidget, session: Session, run: Run, files: Files, tasks: TaskBar
    ) -> None:
        super().__init__(parent)
        having(self, windowTitle=f"Run {run.number} as code")
        self._run, self._files, self._tasks = run, files, tasks
        steps = session.steps(run.job)
        note = _MAKES_FILES if len(steps) > 1 else ""
        self._pages = [(session.commands(run.job), note), (python_script(steps) + _PRINTING, note)]
        self._script: Script | None = None
        self._is_kept = not session.is_made(getattr(run.job, "data", None))
        self._file = f"run_{run.number}_data.mat"
        self.tabs = tab_bar("Command line", "Python", "MATLAB")
        self.text = having(QPlainTextEdit(readOnly=True), accessibleName="Code")
        self.note = label()
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.copy = buttons.addButton("&Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy)
        buttons.rejected.connect(self.reject)
        laid_out(QVBoxLayout(self), self.tabs, self.text, self.note, buttons)
        self.copy.setDefault(True)
        self.tabs.currentChanged.connect(self._show_page)
        self.resize(720, 340)
        self._show_page()

    def _show_page(self) -> None:
        if self.tabs.currentIndex() == len(self._pages):  # it needs the data, so it comes last
            self._pages.append(("", "Reading the data…"))
            self._tasks.start("Writing the call", self._translate, self._offer, self._refuse)
        text, note = self._pages[self.tabs.currentIndex()]
        self.text.setPlainText(text)
        self.note.setText(note)
        self.copy.setEnabled(bool(text))

    def _translate(self, _: Monitor) -> Script:
        return matlab_script(self._run.job, self._is_kept)

    def _offer(self, script: Script) -> None:
        self._script = script
        self._set_matlab(script.text(self._file), _NEEDS_FILE if script.variables else "")

    def _refuse(self, error: BaseException) -> None:
        self._set_matlab("", f"There is no MATLAB call: {explained(error, spelt)}.")

    def _set_matlab(self, text: str, note: str) -> None:
        self._pages[_MATLAB] = text, note
        if isValid(self):  # it may have been closed meanwhile
            self._show_page()

    def _copy(self) -> None:
        text, note = self._pages[self.tabs.currentIndex()]
        if self._script and note == _NEEDS_FILE:
            write, saved = partial(_write, self._script), partial(self._saved, self._script)
            self._files.ask_to_write(self._file.removesuffix(".mat"), [".mat"], write, saved, self)
        else:
            QGuiApplication.clipboard().setText(text)
            self.note.setText(f"Copied. {note}")

    def _saved(self, script: Script, path: str) -> None:
        QGuiApplication.clipboard().setText(script.text(path))
        self._set_matlab(script.text(path), "The data are saved, and the code is copied.")


def _write(script: Script, path: str, _: Monitor) -> None:
    write_mat(path, script.variables)
