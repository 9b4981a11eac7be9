"""The progress of a running job, and the places where it can stop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Progress(NamedTuple):
    """How far a running job has come. `run` passes it to its argument `progress`.

    Attributes:
        task: The name of the present step.
        done: The number of fits done in this step, or None if it is not known. It starts again at 0
            if the step needs another round.
        total: The number of fits in this step, or None if it is not known.
    """

    task: str
    done: int | None = None
    total: int | None = None


class Cancelled(Exception):
    """Raised by `run` when the job is cancelled. The job has then written no file."""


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
