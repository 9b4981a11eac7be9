"""A progress bar for paths that take long, where someone is watching."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from typing import Any, TypeAlias

from slep._core.extras import require
from slep._core.streams import has_terminal
from slep._ext.core.arguments import switch

# Seconds before a bar appears unasked.
DELAY = 1.0

# Whether to show a bar, None to let that depend on the terminal, or a function of the count done.
Progress: TypeAlias = bool | Callable[[int], None] | None


def checked_progress(progress: Progress) -> Progress:
    return progress if progress is None or callable(progress) else switch(progress, "progress")


@contextmanager
def reporting(
    total: int, progress: Progress, name: str = "slep.path"
) -> Iterator[Callable[[int], None] | None]:
    """What to call with the number of fits done, given the `progress` argument of a path."""
    if callable(progress := checked_progress(progress)):
        yield progress
    elif progress or (progress is None and threading.current_thread() is threading.main_thread()):
        with closing(_Bar(total, name, at_once=bool(progress))) as bar:
            yield bar
    else:
        yield None


class _Bar:
    """Unless it is wanted `at_once`, it is made when first needed."""

    def __init__(self, total: int, name: str, at_once: bool) -> None:
        self.total, self.name = total, name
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
        self.bar = tqdm(total=self.total, initial=done, desc=self.name, unit="fit", leave=False)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or has_terminal()
