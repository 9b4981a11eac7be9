"""Work off the window's thread, with its progress, its time and Cancel."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from slep.jobs import Progress
from slep.jobs.monitor import Monitor
from slep.workbench.widgets import having, label, laid_out

_MILLISECONDS_BETWEEN_LOOKS = 25
_SECONDS_TO_STOP = 2


@dataclass
class _Task:
    """Work in a thread that touches nothing of Qt's. The window polls it."""

    title: str
    work: Callable[[Monitor], Any]
    done: Callable[[Any], object]
    failed: Callable[[BaseException], object]
    outcome: Future[Any] = field(default_factory=Future)
    cancel: threading.Event = field(default_factory=threading.Event)
    progress: Progress = field(default=Progress(""))
    start: float = 0

    def run(self) -> None:
        monitor = Monitor(lambda step: setattr(self, "progress", step), self.cancel)
        try:
            self.outcome.set_result(self.work(monitor))
        except BaseException as error:
            self.outcome.set_exception(error)


class TaskBar(QWidget):
    """Does its tasks one after another, and is hidden while it has none."""

    changed = Signal()
    failed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        having(self, visible=False)
        self._tasks = deque[_Task]()
        self.text = label(wraps=False)
        self.bar = having(QProgressBar(textVisible=False), maximumWidth=160)
        self.button = QPushButton("Cancel")
        self.button.clicked.connect(self.cancel)
        laid_out(
            QHBoxLayout(self), self.text, self.bar, self.button, grows=self.text
        ).setContentsMargins(0, 0, 0, 0)
        self._timer = QTimer(self, interval=_MILLISECONDS_BETWEEN_LOOKS)
        self._timer.timeout.connect(self._look)

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def start(
        self,
        title: str,
        work: Callable[[Monitor], Any],
        done: Callable[[Any], object],
        failed: Callable[[BaseException], object] | None = None,
    ) -> None:
        """Unless it is cancelled, `done` gets what the work returns, in the window's thread."""
        self._tasks.append(_Task(title, work, done, failed or self.failed.emit))
        if len(self._tasks) == 1:
            self._begin()

    def cancel(self) -> None:
        """Cancel without waiting. The work ends by itself after its current step."""
        if self._tasks:
            self._tasks[0].cancel.set()
            self._tasks.clear()
            self._begin()

    def stop(self) -> None:
        """Cancel, and give an export the time to remove its draft."""
        tasks = list(self._tasks)[:1]
        self.cancel()
        for task in tasks:
            with suppress(Exception):
                task.outcome.result(_SECONDS_TO_STOP)

    def _begin(self) -> None:
        if self._tasks:
            self._tasks[0].start = time.monotonic()
            threading.Thread(target=self._tasks[0].run, name="slep task", daemon=True).start()
            self._show(self._tasks[0])
            self._timer.start()
        else:
            self._timer.stop()
        self.setVisible(self.is_busy)
        self.changed.emit()

    def _look(self) -> None:
        task = self._tasks[0]
        if not task.outcome.done():
            self._show(task)
            return
        self._tasks.popleft()
        self._begin()
        if error := task.outcome.exception():
            task.failed(error)
        else:
            task.done(task.outcome.result())

    def _show(self, task: _Task) -> None:
        _, done, total = task.progress
        count = f", {done or 0:,} of {total:,} fits" if total else ""
        self.text.setText(f"{task.title:.60}{count}, {time.monotonic() - task.start:.0f} s")
        self.bar.setMaximum(total or 0)
        self.bar.setValue(done or 0)
