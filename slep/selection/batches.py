"""Tasks in batches, and how a worker of any kind runs one."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Generic, TypeAlias, TypeVar

from slep._core.threads import blas_libraries
from slep._core.warnings import Heard, holding

Task = TypeVar("Task")
Result = TypeVar("Result")
Value = TypeVar("Value")
# The results of a batch, and the warnings that came with them.
Outcome: TypeAlias = tuple[list[Result], Heard]

# A batch takes about this long: joblib's cost for it then does not count, and the bar still moves.
BATCH_SECONDS = 0.1
# Each worker gets at least this many, so that they finish together.
BATCHES_PER_WORKER = 32

# In a worker, the event that is set when its results are no longer wanted.
_abandoned: ContextVar[threading.Event | None] = ContextVar("abandoned", default=None)


class Abandoned(Exception):
    """Ends a worker's batch after Ctrl-C, or after an error in another batch."""


def stop_if_abandoned(done: int = 0) -> None:
    """Only the main thread sees Ctrl-C, so a long job calls this now and then."""
    if (event := _abandoned.get()) is not None and event.is_set():
        raise Abandoned


def in_worker() -> bool:
    return _abandoned.get() is not None


class Queue(Generic[Task]):
    """The tasks, in batches whose size follows the pace at which they get `done`."""

    def __init__(self, tasks: Iterable[Task], count: int) -> None:
        self.tasks, self.count, self.done = iter(tasks), count, 0

    def batches(self, workers: Callable[[], int]) -> Iterator[list[Task]]:
        start, size = time.perf_counter(), 1
        while batch := list(islice(self.tasks, size)):
            yield batch
            in_time = BATCH_SECONDS * self.done / (time.perf_counter() - start)
            size = max(int(min(in_time, self.count / BATCHES_PER_WORKER) / workers()), 1)


def run_in_worker(
    job: Callable[[Task], Result], batch: list[Task], abandoned: threading.Event | None
) -> Outcome[Result]:
    with one_blas_thread, _setting(_abandoned, abandoned or threading.Event()):
        return run_batch(job, batch)


def run_batch(job: Callable[[Task], Result], batch: list[Task]) -> Outcome[Result]:
    results: list[Result] = []
    with holding([]) as warnings:
        for task in batch:
            stop_if_abandoned()
            results.append(job(task))
    return results, warnings


@contextmanager
def _setting(variable: ContextVar[Value], value: Value) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


class _OneBlasThread:
    """Holds BLAS to one thread while any thread is inside.

    The cores then go to whole fits, and rounding does not depend on the number of workers. The
    limit belongs to the process, so the last to leave lifts it.
    """

    def __init__(self) -> None:
        self.lock, self.inside = threading.Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if self.inside == 0:
                self.limit = blas_libraries().limit(limits=1)
            self.inside += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.inside -= 1
            if self.inside == 0:
                self.limit.restore_original_limits()


one_blas_thread = _OneBlasThread()
