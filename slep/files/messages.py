"""Wording that the readers and the command line share."""

from collections.abc import Iterable
from typing import Any


def listed(names: Iterable[Any], most: int = 10) -> str:
    """Names for a message."""
    names = list(names)
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(f"{name!s:.60}" for name in names[:most]) + more
