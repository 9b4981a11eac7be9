"""Run the batches of a job on a Dask cluster whose workers may come and go.

The job is published on the scheduler, and a worker fetches it with its first batch. So nothing is
sent to a worker that must answer, and one that dies on the way costs only its batches. Scattered
data would not do: it needs a worker to hold it, and Dask drops its spare copies.
"""

import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from typing import Any, Protocol
from uuid import uuid4

import cloudpickle
import numpy as np
from distributed import Client, Future, get_worker
from numpy.typing import NDArray

from slep.selection.batches import Outcome, Queue, Result, Task, run_in_worker

Bytes = NDArray[np.uint8]

# An array of this many bytes travels apart from its job, so that later jobs can share it.
LARGE = 2**16
# Unfinished batches on the cluster. Those that wait are what makes an adaptive cluster grow.
BACKLOG = 32
BACKLOG_PER_THREAD = 3
# How often to look for new workers while no batch ends.
POLL_SECONDS = 0.5


class DaskBackend(Protocol):
    """joblib's back end "dask", which holds what the user gave to ``parallel_config``."""

    client: Client
    submit_kwargs: dict[str, Any]
    wait_for_workers_timeout: float

    def retrieval_context(self) -> AbstractContextManager[None]: ...


class Cluster:
    """What one call has published on a cluster. `close` takes it all back."""

    def __init__(self, backend: DaskBackend) -> None:
        self.backend, self.client = backend, backend.client
        self.name, self.threads = f"slep-{uuid4().hex}", 0
        # By address and size. Holding the bytes keeps their address from being used again.
        self.published: dict[tuple[int, int], tuple[str, Bytes]] = {}

    @contextmanager
    def running(
        self, job: Callable[[Task], Result], queue: Queue[Task]
    ) -> Iterator[Iterator[Outcome[Result]]]:
        """The outcome of each batch, in order. Leaving cancels the rest."""
        futures: deque[Future] = deque()
        try:
            # In a worker, this gives the caller's thread up to the batches.
            with self.backend.retrieval_context():
                yield self._outcomes(self._publish_job(job), queue, futures)
        finally:
            self.client.cancel(list(futures))

    def close(self) -> None:
        for name in set(self.client.list_datasets()) & {n for n, _ in self.published.values()}:
            self.client.unpublish_dataset(name)
        self.client.run(_forget, self.name, on_error="ignore")

    def _publish_job(self, job: object) -> list[str]:
        """The names of the job's pickle and of its large arrays."""
        apart: list[memoryview] = []

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            if buffer.raw().nbytes < LARGE:
                return True
            apart.append(buffer.raw())
            return False

        rest = cloudpickle.dumps(job, protocol=5, buffer_callback=stays_inside)
        return [self._publish(np.frombuffer(part, np.uint8)) for part in (rest, *apart)]

    def _publish(self, data: Bytes) -> str:
        place = data.ctypes.data, data.size
        if place not in self.published:
            name = f"{self.name}-{len(self.published)}"
            self.published[place] = name, data
            self.client.publish_dataset(data, name=name)
        return self.published[place][0]

    def _outcomes(
        self, parts: list[str], queue: Queue[Task], futures: deque[Future]
    ) -> Iterator[Outcome[Result]]:
        start, ended = time.monotonic(), threading.Event()
        batches, has_had_workers = queue.batches(lambda: max(self.threads, 1)), False
        while True:
            ended.clear()
            self.threads = sum(self.client.nthreads().values())
            if not (has_had_workers := has_had_workers or self.threads > 0):
                self._check_patience(time.monotonic() - start)
            unfinished = sum(not future.done() for future in futures)
            room = BACKLOG + BACKLOG_PER_THREAD * self.threads - unfinished
            for batch in islice(batches, max(room, 0)):
                futures.append(self._submit(parts, batch))
                futures[-1].add_done_callback(lambda _: ended.set())
            if not futures:
                return
            ready = []
            while futures and futures[0].done():
                ready.append(futures.popleft())
            if ready:
                yield from self.client.gather(ready)
            else:
                ended.wait(POLL_SECONDS)

    def _submit(self, parts: list[str], batch: list[Task]) -> Future:
        # As bytes, since Dask would search the lists and tuples of a batch for tasks of its own.
        arguments = self.name, parts, cloudpickle.dumps(batch)
        key = f"slep-{uuid4().hex}"
        return self.client.submit(_run, *arguments, key=key, **self.backend.submit_kwargs)

    def _check_patience(self, waited: float) -> None:
        """Workers that the cluster has asked for may take any time, as in a batch system."""
        limit = self.backend.wait_for_workers_timeout
        if limit and waited > limit and not getattr(self.client.cluster, "plan", None):
            raise TimeoutError(
                f"the Dask cluster has no worker after {limit:g} seconds; start one, or wait "
                'longer with joblib.parallel_config("dask", wait_for_workers_timeout=600)'
            )


class _Fetched:
    """What a worker holds of one call."""

    def __init__(self) -> None:
        self.lock, self.abandoned = threading.Lock(), threading.Event()
        self.parts: dict[str, Bytes] = {}
        self.jobs: dict[str, Callable[[object], object]] = {}

    def job(self, names: list[str]) -> Callable[[object], object]:
        with self.lock:
            if names[0] not in self.jobs:
                self.parts |= _fetch(set(names) - self.parts.keys())
                rest, *apart = (self.parts[name].data for name in names)
                self.jobs[names[0]] = pickle.loads(rest, buffers=apart)
            return self.jobs[names[0]]


_fetched: dict[str, _Fetched] = {}


def _fetch(names: set[str]) -> dict[str, Bytes]:
    # A worker in the caller's process would share its client, and warn of its cancelled futures.
    worker = get_worker()
    with Client(worker.scheduler.address, set_as_default=False, security=worker.security) as client:
        # A copy is aligned, which a piece of a message need not be.
        return {name: client.get_dataset(name).copy() for name in names}


def _run(call: str, parts: list[str], batch: bytes) -> Outcome[object]:
    fetched = _fetched.setdefault(call, _Fetched())
    return run_in_worker(fetched.job(parts), pickle.loads(batch), fetched.abandoned)


def _forget(call: str) -> None:
    if fetched := _fetched.pop(call, None):
        fetched.abandoned.set()
