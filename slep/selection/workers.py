"""Run one job on many resamples: in threads that share its data, or on joblib's active back end."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any, TypeVar

from slep._extras import require
from slep._threads import blas_libraries
from slep._warnings import held, warn_caller
from slep.solve.progress import reporting

Task = TypeVar("Task")
Result = TypeVar("Result")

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


@dataclass(frozen=True)
class Workers:
    """`n_jobs` is joblib's, and `progress` is as in slep.path."""

    name: str
    n_jobs: int | None = -1
    progress: Any = None

    def __post_init__(self) -> None:
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise ValueError(
                f"n_jobs is {self.n_jobs!r:.60}; it must be a number of workers, or -1 for all"
            )

    def run(
        self,
        job: Callable[[Task], Result],
        tasks: Iterable[Task],
        count: int,
        collect: Callable[[Result], object],
    ) -> None:
        """Run the job on each of the `count` tasks. This thread collects the results, in order."""
        warned: Counter[type[Warning]] = Counter()
        examples: dict[type[Warning], str] = {}
        queue = _Queue(tasks, count)
        with ExitStack() as stack:
            report = stack.enter_context(reporting(count, self.progress, f"slep.{self.name}"))
            stack.enter_context(_one_blas_thread)
            for results, warnings in self._results(job, queue, stack):
                for result in results:
                    collect(result)
                for message, category in warnings:
                    warned[category] += 1
                    examples.setdefault(category, message)
                queue.done += len(results)
                if report:
                    report(queue.done)
        for category, message in examples.items():
            warn_caller(
                f"{self.name} met {warned[category]} such warnings in {count} fits, the first "
                f"being: {message}",
                category,
            )

    def _results(self, job: Any, queue: "_Queue", stack: ExitStack) -> Any:
        """What `_run_batch` gives for each batch. Leaving the stack ends the work."""
        joblib = require("joblib", "selection")
        backend, configured = joblib.parallel.get_active_backend(prefer="threads")
        n_jobs = (configured or 1) if self.n_jobs is None else self.n_jobs
        is_nested = _abandoned.get() is not None
        workers = 1 if is_nested else min(backend.effective_n_jobs(n_jobs), queue.count)
        batches = queue.batches(max(workers, 1))
        is_dask = hasattr(backend, "client") and not is_nested and n_jobs != 1
        if workers == 1 and not is_dask:
            return (_run_batch(job, batch) for batch in batches)
        abandoned = None
        if is_dask:
            from slep.selection.cluster import on_every_worker

            job = stack.enter_context(on_every_worker(job, backend.client))
        elif getattr(backend, "uses_threads", False):
            abandoned, n_jobs = threading.Event(), workers
            stack.callback(abandoned.set)
        parallel = joblib.Parallel(n_jobs, prefer="threads", batch_size=1, return_as="generator")
        results = parallel(
            joblib.delayed(_run_in_worker)(job, batch, abandoned) for batch in batches
        )
        stack.enter_context(_cancelling(results))
        return results


class _Queue:
    """The tasks, in batches whose size follows the pace at which they get `done`."""

    def __init__(self, tasks: Iterable[Any], count: int) -> None:
        self.tasks, self.count, self.done = iter(tasks), count, 0

    def batches(self, workers: int) -> Iterator[list[Any]]:
        start, size = time.perf_counter(), 1
        while batch := list(islice(self.tasks, size)):
            yield batch
            in_time = BATCH_SECONDS * self.done / (time.perf_counter() - start)
            size = max(int(min(in_time, self.count / BATCHES_PER_WORKER) / workers), 1)


@contextmanager
def _cancelling(results: Any) -> Iterator[None]:
    """Tell joblib's generator of an error. If merely closed, it would warn of unused results."""
    try:
        yield
    except BaseException as error:
        results.throw(error)
        raise


def _run_in_worker(job: Any, batch: list[Any], abandoned: threading.Event | None) -> Any:
    with _one_blas_thread, _setting(_abandoned, abandoned or threading.Event()):
        return _run_batch(job, batch)


def _run_batch(job: Any, batch: list[Any]) -> tuple[list[Any], list[Any]]:
    """The results, and the warnings that came with them."""
    results: list[Any] = []
    warnings: list[Any] = []
    with _setting(held, warnings):
        for task in batch:
            stop_if_abandoned()
            results.append(job(task))
    return results, warnings


@contextmanager
def _setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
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


_one_blas_thread = _OneBlasThread()
