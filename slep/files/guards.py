"""What every reader does about files that are too large or damaged."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def memory() -> float:
    """The bytes of physical memory. Windows does not tell, but it refuses what it cannot back."""
    if not hasattr(os, "sysconf"):
        return math.inf
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def check_fits(size: float, what: str) -> None:
    """Refuse `size` bytes before they are allocated, since swapping would be the only warning."""
    if size > memory():
        raise ValueError(
            f"{what} needs {size / 1e9:,.1f} GB, but this computer has {memory() / 1e9:,.1f} GB "
            "of memory"
        )


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Name the file in a library's complaint, which on damaged input may be of any class."""
    try:
        yield
    except (ModuleNotFoundError, MemoryError):
        raise
    except Exception as error:
        raise OSError(f"{path} cannot be read as {kind}: {error}") from error
