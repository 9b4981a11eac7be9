"""Warnings that point at the user's own line, however deep they are raised."""

import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep

Heard = list[tuple[str, type[Warning]]]
# While this holds a list, the thread's warnings go there, so that many fits can warn once.
held: ContextVar[Heard | None] = ContextVar("held", default=None)


def warn_caller(message: str, category: type[Warning] = UserWarning) -> None:
    if (waiting := held.get()) is not None:
        waiting.append((message, category))
        return
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


@contextmanager
def holding(heard: Heard) -> Iterator[Heard]:
    """Within the block, this thread's warnings are appended to `heard` and not raised."""
    token = held.set(heard)
    try:
        yield heard
    finally:
        held.reset(token)


@contextmanager
def warnings_reworded(reword: Callable[[str], str]) -> Iterator[None]:
    """The block's warnings are raised at its end, in other words."""
    heard: Heard = []
    try:
        with holding(heard):
            yield
    finally:
        for message, category in heard:
            warn_caller(reword(message), category)
