"""A progress bar for paths that take long, where someone is watching."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, closing, nullcontext
from contextvars import ContextVar
from functools import wraps
from importlib.util import find_spec
from typing import Any, ParamSpec, TypeAlias, TypeVar

from slep._core.extras import require
from slep._core.streams import has_terminal
from slep._ext import on_poll
from slep._ext.core.arguments import switch

# Seconds before a bar appears unasked.
DELAY = 1.0

# Whether to show a bar, None to let that depend on the terminal, or a function of the count done.
Progress: TypeAlias = bool | Callable[[int], None] | None

Item = TypeVar("Item")
Given = ParamSpec("Given")

# Is told of steps instead of a bar: their task and, if known, how many are done and there are.
Listener: TypeAlias = Callable[[str, int | None, int | None], None]
on_step: ContextVar[Listener | None] = ContextVar("on_step", default=None)


def checked_progress(progress: Progress) -> Progress:
    return progress if progress is None or callable(progress) else switch(progress, "progress")


def reporting(
    total: int, progress: Progress, name: str = "slep.path", unit: str = "fit"
) -> AbstractContextManager[Callable[[int], None] | None]:
    """What to call with the number of fits done, given the `progress` argument of a path."""
    if callable(progress := checked_progress(progress)):
        return nullcontext(progress)
    if progress or (progress is None and threading.current_thread() is threading.main_thread()):
        return closing(_Bar(total, name, unit, at_once=bool(progress)))
    return nullcontext()


def steps(items: Sequence[Item], task: str) -> Iterator[Item]:
    """The items of a long loop beside the fits, with its progress. It can be cancelled."""
    listener = on_step.get()
    with reporting(len(items), False if listener else None, f"slep: {task}", "step") as bar:
        for done, item in enumerate(items):
            on_poll.get()()
            if listener and len(items) > 1:
                listener(task, done, len(items))
            elif bar:
                bar(done)
            yield item


def long_step(call: Callable[[], Item], task: str) -> Item:
    """A call of LAPACK, which cannot be stopped. Ctrl-C leaves it to end in a thread of its own."""
    outcome: Future[Item] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)

    if listener := on_step.get():
        listener(task, None, None)
    with reporting(1, False if listener else None, f"slep: {task}", "step") as bar:
        threading.Thread(target=work, name=f"slep {task}", daemon=True).start()
        while not wait([outcome], 0.1).done:
            on_poll.get()()
            if bar:
                bar(0)
    return outcome.result()


def with_own_steps(function: Callable[Given, Item]) -> Callable[Given, Item]:
    """The steps of the function follow its `progress`: a Watcher hears them, or they get no bar."""

    @wraps(function)
    def wrapped(*args: Given.args, **options: Given.kwargs) -> Item:
        is_silent = (progress := options.get("progress")) is False or callable(progress)
        listener = getattr(progress, "report", (lambda *_: None) if is_silent else None)
        token = on_step.set(on_step.get() or listener)
        try:
            return function(*args, **options)
        finally:
            on_step.reset(token)

    return wrapped


class _Bar:
    """Unless it is wanted `at_once`, it is made when first needed."""

    def __init__(self, total: int, name: str, unit: str, at_once: bool) -> None:
        self.total, self.name, self.unit = total, name, unit
        self.bar: Any = None
        self.due = time.monotonic() + DELAY
        if at_once and sys.stderr is not None:
            self._open(0)

    def __call__(self, done: int) -> None:
        if self.bar is not None:
            self.bar.update(done - self.bar.n)
        elif time.monotonic() > self.due:
            self.due = float("inf")
            if _is_watched() and find_spec("tqdm"):
                self._open(done)

    def _open(self, done: int) -> None:
        tqdm = require("tqdm.auto" if find_spec("ipywidgets") else "tqdm", "progress").tqdm
        self.bar = tqdm(total=self.total, initial=done, desc=self.name, unit=self.unit, leave=False)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or has_terminal()
