"""What every reader does about files that are damaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Name the file in a library's complaint, which on damaged input may be of any class."""
    try:
        yield
    except (ModuleNotFoundError, MemoryError):
        raise
    except Exception as error:
        raise OSError(f"{path} cannot be read as {kind}: {error}") from error
