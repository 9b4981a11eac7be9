"""What every reader does about files that are too large or damaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from slep._core.limits import check_fits as check_fits


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Name the file in a library's complaint, which on damaged input may be of any class."""
    try:
        yield
    except (ModuleNotFoundError, MemoryError):
        raise
    except Exception as error:
        raise OSError(f"{path} cannot be read as {kind}: {error}") from error
