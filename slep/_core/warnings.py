"""Warnings that point at the user's own line, however deep they are raised."""

import os
import sys
import warnings
from contextvars import ContextVar

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep

# While this holds a list, the thread's warnings go there, so that many fits can warn once.
held: ContextVar[list[tuple[str, type[Warning]]] | None] = ContextVar("held", default=None)


def warn_caller(message: str, category: type[Warning] = UserWarning) -> None:
    if (waiting := held.get()) is not None:
        waiting.append((message, category))
        return
    frame, level = sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
