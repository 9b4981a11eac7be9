"""Run one job on many resamples: in threads that share its data, or on joblib's active back end."""

import threading
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral
from typing import TYPE_CHECKING

from slep._core.extras import require
from slep._core.warnings import warn_caller
from slep.selection.batches import (
    Outcome,
    Queue,
    Result,
    Task,
    in_worker,
    one_blas_thread,
    run_batch,
    run_in_worker,
    stop_if_abandoned,
)
from slep.solve.progress import Progress, checked_progress, reporting

if TYPE_CHECKING:
    from slep.selection.cluster import Cluster

__all__ = ["Watcher", "Workers", "stop_if_abandoned"]

# A back end that returns all its results at once gets this many batches per worker at a time.
ROUND = 8


@dataclass(frozen=True)
class Watcher:
    """As a `progress`: hears (name, done, count) in every round, and ends its fits on `cancel`."""

    report: Callable[[str, int, int], None]
    cancel: threading.Event | None = None

    def round(self, name: str, count: int) -> Callable[[int], None]:
        self.report(name, 0, count)
        return lambda done: self.report(name, done, count)


class _Abandonment(threading.Event):
    """Counts as set also when `cancel` is."""

    def __init__(self, cancel: threading.Event | None) -> None:
        super().__init__()
        self.cancel = cancel

    def is_set(self) -> bool:
        return super().is_set() or (self.cancel is not None and self.cancel.is_set())


@dataclass
class Workers:
    """`n_jobs` is joblib's, and `progress` is as in slep.path, or a Watcher.

    Runs inside ``with workers:`` send an array that their jobs share to a Dask cluster only once,
    so it must not change between them.
    """

    name: str
    n_jobs: int | None = -1
    progress: Progress | Watcher = None
    _depth: int = field(default=0, init=False, repr=False)
    _clusters: "dict[object, Cluster]" = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.progress, Watcher):
            self.progress = checked_progress(self.progress)
        if self.n_jobs is not None and (not isinstance(self.n_jobs, Integral) or self.n_jobs == 0):
            raise ValueError(
                f"n_jobs is {self.n_jobs!r:.60}; it must be a number of workers, or -1 for all"
            )

    def __enter__(self) -> "Workers":
        self._depth += 1
        return self

    def __exit__(self, *error: object) -> None:
        self._depth -= 1
        while self._clusters and not self._depth:
            self._clusters.popitem()[1].close()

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
        queue = Queue(tasks, count)
        with self, ExitStack() as stack:
            given = self.progress
            progress = given.round(self.name, count) if isinstance(given, Watcher) else given
            report = stack.enter_context(reporting(count, progress, f"slep.{self.name}"))
            stack.enter_context(one_blas_thread)
            for results, warnings in self._outcomes(job, queue, stack):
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

    def _outcomes(
        self, job: Callable[[Task], Result], queue: Queue[Task], stack: ExitStack
    ) -> Iterator[Outcome[Result]]:
        """That of each batch, in order. Leaving the stack ends the work."""
        joblib = require("joblib", "selection")
        backend, configured = joblib.parallel.get_active_backend(prefer="threads")
        n_jobs = (configured or 1) if self.n_jobs is None else self.n_jobs
        is_alone = in_worker() or n_jobs == 1
        if hasattr(backend, "client") and not is_alone:
            from slep.selection.cluster import Cluster

            cluster = self._clusters.setdefault(backend.client, Cluster(backend))
            return stack.enter_context(cluster.running(job, queue))
        workers = 1 if is_alone else max(min(backend.effective_n_jobs(n_jobs), queue.count), 1)
        batches = queue.batches(lambda: workers)
        cancel = self.progress.cancel if isinstance(self.progress, Watcher) else None
        if workers == 1 and cancel:
            return (run_in_worker(job, batch, cancel) for batch in batches)
        if workers == 1:
            return (run_batch(job, batch) for batch in batches)
        abandoned = None
        if getattr(backend, "uses_threads", False):
            abandoned, n_jobs = _Abandonment(cancel), workers
            stack.callback(abandoned.set)
        calls = (joblib.delayed(run_in_worker)(job, batch, abandoned) for batch in batches)
        if not backend.supports_return_generator:
            parallel = stack.enter_context(joblib.Parallel(n_jobs, batch_size=1))
            rounds = iter(lambda: list(islice(calls, ROUND * workers)), [])
            return (outcome for some in rounds for outcome in parallel(some))
        parallel = joblib.Parallel(n_jobs, prefer="threads", batch_size=1, return_as="generator")
        return stack.enter_context(_cancelling(parallel(calls)))


@contextmanager
def _cancelling(results: Generator[Result, None, None]) -> Iterator[Iterator[Result]]:
    """Tell joblib's generator of an error. If merely closed, it would warn of unused results."""
    try:
        yield results
    except BaseException as error:
        results.throw(error)
        raise
