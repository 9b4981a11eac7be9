"""A progress bar for paths that take long, where someone is watching."""

import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import ContextVar
from importlib.util import find_spec
from typing import Any, TypeAlias, TypeVar

from slep._core.extras import require
from slep._core.streams import has_terminal
from slep._ext import on_poll
from slep._ext.core.arguments import switch

# Seconds before a bar appears unasked.
DELAY = 1.0

# Whether to show a bar, None to let that depend on the terminal, or a function of the count done.
Progress: TypeAlias = bool | Callable[[int], None] | None

Item = TypeVar("Item")

# Who is told of `steps` instead of a bar: their task, how many are done, and how many there are.
on_step: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("on_step", default=None)


def checked_progress(progress: Progress) -> Progress:
    return progress if progress is None or callable(progress) else switch(progress, "progress")


@contextmanager
def reporting(
    total: int, progress: Progress, name: str = "slep.path", unit: str = "fit"
) -> Iterator[Callable[[int], None] | None]:
    """What to call with the number of fits done, given the `progress` argument of a path."""
    if callable(progress := checked_progress(progress)):
        yield progress
    elif progress or (progress is None and threading.current_thread() is threading.main_thread()):
        with closing(_Bar(total, name, unit, at_once=bool(progress))) as bar:
            yield bar
    else:
        yield None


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


@contextmanager
def hearing_steps(listener: Callable[[str, int, int], None] | None) -> Iterator[None]:
    token = on_step.set(listener)
    try:
        yield
    finally:
        on_step.reset(token)


def steps_shown(progress: Progress) -> AbstractContextManager[None]:
    """Given the `progress` argument of a path: False, or a function, allows no bar for `steps`."""
    is_silent = progress is False or callable(progress)
    return hearing_steps(on_step.get() or ((lambda *_: None) if is_silent else None))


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
