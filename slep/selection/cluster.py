"""Keep a job and its data on each worker of a Dask cluster.

Scattered data would not do: Dask drops spare copies of it, and loses it with the worker that holds
the last. A plugin is sent once to each worker, also to those that join or restart later.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from uuid import uuid4

from distributed import WorkerPlugin, get_worker


class _Holder(WorkerPlugin):
    def __init__(self, job: Any) -> None:
        self.job = job


def _run_held(name: str, task: Any) -> Any:
    holder: Any = get_worker().plugins[name]
    return holder.job(task)


@contextmanager
def on_every_worker(job: Any, client: Any) -> Iterator[Any]:
    """A stand-in for the job, which holds only its name."""
    name = f"slep-{uuid4().hex}"
    client.register_plugin(_Holder(job), name=name)
    try:
        yield partial(_run_held, name)
    finally:
        client.unregister_worker_plugin(name)
