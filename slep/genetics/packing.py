"""Allele counts at two bits each, laid out as in a .bed file, and the blocks that are unpacked."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from slep._core.types import Indices
from slep._ext import tuning

Codes: TypeAlias = NDArray[np.uint8]

# A call is an allele count of 0, 1 or 2, or this.
MISSING = 3
# PLINK's code for each call.
CODES = np.array([3, 2, 0, 1], np.uint8)


def column_blocks(m: int, n: int, entries: int | None = None) -> Iterator[Indices]:
    """The indices of n columns of m entries, a few at a time."""
    width = max(1, (entries or tuning.BLOCK_ENTRIES) // max(m, 1))
    return (np.arange(first, min(first + width, n)) for first in range(0, n, width))


def pack(blocks: Iterable[NDArray[np.number]]) -> Codes:
    """One row of bytes per marker, from blocks of samples x markers."""
    return np.concatenate([pack_rows(_calls(block).T) for block in blocks])


def _calls(counts: NDArray[np.number]) -> Codes:
    values = np.ma.getdata(counts)
    called = (values >= 0) & ~np.ma.getmask(counts)
    with np.errstate(invalid="ignore"):
        calls = values.astype(np.uint8)
    if (wrong := called & ((calls > 2) | (calls != values))).any():
        raise ValueError(
            f"counts holds {values[wrong][0]:g}; a call must be 0, 1 or 2, or NaN or negative if "
            "it is missing. Give fractional dosages to slep as a plain array"
        )
    return calls * called | ~called * np.uint8(MISSING)


def pack_rows(calls: Codes) -> Codes:
    """Each four calls of a row become a byte of codes, with the first in its lowest bits."""
    padded = np.zeros((len(calls), (calls.shape[1] + 3) // 4 * 4), np.uint8)
    padded[:, : calls.shape[1]] = calls
    # The product moves the two bits of each of a word's bytes to its highest byte.
    packed = (padded.view("<u4") * np.uint32(0x01041040) >> 24).astype(np.uint8)
    return _BYTES_OF_CODES.take(packed)


_BYTES_OF_CODES = np.bitwise_or.reduce(
    [CODES[np.arange(256) >> shift & 3] << shift for shift in (0, 2, 4, 6)]
).astype(np.uint8)


def from_quarters(packed: Codes, m: int) -> Codes:
    """Convert the layout of older pickles, where bits 2q and 2q + 1 hold quarter q of the calls."""
    blocks = (packed[index] for index in column_blocks(m, len(packed)))
    rows = (np.hstack([block >> shift & 3 for shift in (0, 2, 4, 6)]) for block in blocks)
    return np.concatenate([pack_rows(calls[:, :m]) for calls in rows])
