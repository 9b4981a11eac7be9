"""The compiled modules, built from the top-level ``_ext`` folder, and their stubs."""

from collections.abc import Callable
from contextvars import ContextVar
from importlib.util import find_spec

# Long loops call this wherever they look for Ctrl-C. It may raise, to end them in any thread.
on_poll: ContextVar[Callable[[], None]] = ContextVar("on_poll", default=lambda: None)

if find_spec(f"{__name__}.core.workspace") is None:
    raise ImportError(
        f"the slep in {__path__[0]} is not compiled; in its source folder run "
        '"pip install -e .", or leave that folder to use an installed slep'
    )
