"""Allele counts at two bits each, and the blocks in which they are unpacked."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Indices
from slep._ext import tuning

Codes: TypeAlias = NDArray[np.uint8]

MISSING = 3


def column_blocks(m: int, n: int) -> Iterator[Indices]:
    """The indices of n columns of m entries, a few at a time."""
    width = max(1, tuning.BLOCK_ENTRIES // max(m, 1))
    return (np.arange(first, min(first + width, n)) for first in range(0, n, width))


def pack(blocks: Iterable[NDArray[np.number]]) -> Codes:
    """One row of bytes a marker, from blocks of samples x markers."""
    return np.concatenate([pack_rows(_encode(block).T) for block in blocks])


def _encode(counts: NDArray[np.number]) -> Codes:
    values = np.ma.getdata(counts)
    called = (values >= 0) & ~np.ma.getmask(counts)
    with np.errstate(invalid="ignore"):
        codes = values.astype(np.uint8)
    if (wrong := called & ((codes > 2) | (codes != values))).any():
        raise ValueError(
            f"counts holds {values[wrong][0]:g}; a call must be 0, 1 or 2, or NaN or negative if "
            "it is missing. Give fractional dosages to slep as a plain array"
        )
    return codes * called | ~called * np.uint8(MISSING)


def pack_rows(codes: Codes) -> Codes:
    """Quarter q of each row goes to bits 2q and 2q + 1, so that unpacking vectorises."""
    padded = np.pad(codes, ((0, 0), (0, -codes.shape[1] % 4)))
    a, b, c, d = np.split(padded, 4, axis=1)
    return np.ascontiguousarray(a + b * 4 + c * 16 + d * 64, np.uint8)


def unpack_rows(packed: Codes) -> Codes:
    return np.hstack([packed >> shift & 3 for shift in (0, 2, 4, 6)], dtype=np.uint8)
