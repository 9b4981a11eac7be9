"""Run a job: check its outputs, do its work, and write its files."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue

from slep._core.warnings import Heard, holding
from slep.jobs import saving
from slep.jobs.monitor import Monitor, Progress
from slep.jobs.result import Result
from slep.jobs.settings import Job, Kind
from slep.jobs.wording import FrontEnd

# Seconds between two checks of `cancel`.
_PATIENCE = 0.05


def run(
    job: Job,
    progress: Callable[[Progress], object] | None = None,
    *,
    cancel: threading.Event | None = None,
    front_end: FrontEnd | None = None,
) -> Result:
    """Do a job, and write the files that it names. If anything fails, no file is written.

    Args:
        job: The job, such as `PathJob("data.csv")`.
        progress: A function that is called with a `Progress` at each step and as fits finish
            (default none). It is called in the caller's thread.
        cancel: A `threading.Event` that any thread may set to stop the job (default none). If it is
            given, the work runs in a separate thread.
        front_end: A `FrontEnd`, for a program that shows warnings at once or has its own names for
            settings. By default the warnings are only collected in the result.

    Returns:
        A `Result`.

    Raises:
        Cancelled: If `cancel` is set.
        ValueError, OSError: If the settings or the data have an error.
    """
    if not isinstance(job, Job):
        raise TypeError(f"job is {job!r:.60}; it must be a job, such as PathJob('data.csv')")
    front_end, monitor = front_end or FrontEnd(), Monitor(progress, cancel)
    monitor.stop_if_cancelled()
    outputs = job.files(Kind.OUTPUT)
    saving.check(outputs, job)
    with holding(_Forwarding(front_end.warn)):
        result = _in_background(job, monitor, front_end.warn) if cancel else job.work(monitor)
        result = replace(result, front_end=front_end, files=tuple(path for _, path in outputs))
        saving.write(result, outputs, monitor)
    return result


class _Forwarding(Heard):
    """Passes on one thread's warnings at once. Python's filters would catch those of others too."""

    def __init__(self, warn: Callable[[str], object]) -> None:
        self.warn = warn

    def append(self, warning: tuple[str, type[Warning]]) -> None:
        self.warn(warning[0])


def _in_background(job: Job, monitor: Monitor, warn: Callable[[str], object]) -> Result:
    """Wait for the work, so that a cancelled run need not wait for a parser or a factorisation.

    The work sends its progress and warnings here as calls to make, and last of all its outcome.
    """
    messages: SimpleQueue[Callable[[], object] | Result | BaseException] = SimpleQueue()
    unwanted = threading.Event()

    def work() -> None:
        from slep._ext import on_poll

        relay = Monitor(lambda step: messages.put(partial(monitor.report, *step)), unwanted)
        on_poll.set(relay.stop_if_cancelled)
        try:
            with holding(_Forwarding(lambda message: messages.put(partial(warn, message)))):
                messages.put(job.work(relay))
        except BaseException as error:
            messages.put(error)

    try:
        threading.Thread(target=work, name="slep job", daemon=True).start()
        while True:
            monitor.stop_if_cancelled()
            try:
                message = messages.get(timeout=_PATIENCE)
            except Empty:
                continue
            if isinstance(message, Result):
                return message
            if isinstance(message, BaseException):
                raise message
            message()
    finally:
        unwanted.set()
