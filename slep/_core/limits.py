"""The greatest counts that are taken. Past them a call would run for days, or fill the memory."""

import math
import os
import sys
from functools import cache
from pathlib import Path

from slep._ext.core import arguments

MOST_RESAMPLES = 10_000_000
MOST_SPLITS = 100_000
MOST_LAMBDAS = 100_000


def memory() -> float:
    """The bytes that this process may use. Windows does not tell, but refuses what it lacks."""
    if sys.platform == "win32":
        return math.inf
    import resource

    limits = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_DATA, resource.RLIMIT_AS)]
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min(physical, *_group_limits(), *(limit for limit in limits if limit > 0), math.inf)


@cache
def _group_limits() -> list[int]:
    """The memory limits of Linux's control groups, which containers and job schedulers set."""
    if not (listing := Path("/proc/self/cgroup")).exists():
        return []
    group = Path("/sys/fs/cgroup" + listing.read_text().rpartition(":")[2].strip())
    files = [folder / "memory.max" for folder in (group, *group.parents)]
    texts = [file.read_text().strip() for file in files if os.access(file, os.R_OK)]
    return [int(text) for text in texts if text.isdecimal()]


def check_fits(size: float, what: str, advice: str = "") -> None:
    """Refuse `size` bytes before they are allocated, since swapping would be the only warning."""
    if size > (most := memory()):
        raise ValueError(
            f"{what} needs {size / 1e9:,.1f} GB, but this process may use {most / 1e9:,.1f} GB of "
            "memory" + (f"; {advice}" if advice else "")
        )


def resample_count(value: object, name: str) -> int:
    """A number of half-samples or bootstrap samples."""
    return _limited(value, name, MOST_RESAMPLES)


def lambda_count(value: object, name: str) -> int:
    return _limited(value, name, MOST_LAMBDAS)


def _limited(value: object, name: str, most: int) -> int:
    if (number := arguments.scalar(value, name)) > most:
        raise ValueError(f"{name} is {number:,.15g}; the limit is {most:,}")
    return arguments.count(value, name, 1)
