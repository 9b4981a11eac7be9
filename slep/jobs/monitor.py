"""The progress of a running job, and the places where it can stop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Progress(NamedTuple):
    """The step that a job is in, with its fits so far and in all, as far as they are known.

    A count starts again at 0 if the step needs another round.
    """

    task: str
    done: int | None = None
    total: int | None = None


class Cancelled(Exception):
    """The job was cancelled. It has written no file."""


@dataclass(frozen=True)
class Monitor:
    progress: Callable[[Progress], object] | None = None
    cancel: threading.Event | None = None

    def report(self, task: str, done: int | None = None, total: int | None = None) -> None:
        if self.progress:
            self.progress(Progress(task, done, total))
        self.stop_if_cancelled()

    def stop_if_cancelled(self) -> None:
        if self.cancel and self.cancel.is_set():
            raise Cancelled("the job was cancelled")
