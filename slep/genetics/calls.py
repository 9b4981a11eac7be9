"""Where the genotype calls are stored, and which samples and markers of them are in use."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from slep._core.limits import check_fits
from slep._core.threads import thread_count
from slep._core.types import Array, Indices
from slep._ext import tuning
from slep._ext.designs import genotypes as compiled
from slep.genetics.call_files import CallFile
from slep.genetics.packing import CODES, MISSING, Codes, column_blocks, pack_rows
from slep.solve.progress import steps

# What each call becomes if the other allele is counted.
SWAPPED = [2, 1, 0, MISSING]
_CALLS = np.argsort(CODES)


@dataclass(frozen=True, eq=False)
class Calls:
    """The `rows` among the samples of some parts, and the `columns` among all their markers.

    A part has one row of codes per marker, in memory or in a file. Choosing copies none of them.
    Markers that are `swapped` count the other allele.
    """

    parts: tuple[Codes | CallFile, ...]
    rows: Indices
    columns: Indices
    swapped: NDArray[np.bool_]

    @classmethod
    def of(cls, parts: list[Codes | CallFile], rows: Indices) -> "Calls":
        n = sum(part.shape[0] for part in parts)
        return cls(tuple(parts), rows, np.arange(n), np.zeros(n, bool))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @cached_property
    def _has_leading_rows(self) -> bool:
        return np.array_equal(self.rows, np.arange(len(self.rows)))

    def of_samples(self, rows: Indices) -> "Calls":
        is_all = np.array_equal(rows, np.arange(len(self.rows)))
        return self if is_all else replace(self, rows=self.rows[rows])

    def of_markers(self, columns: Indices) -> "Calls":
        chosen = replace(self, columns=self.columns[columns], swapped=self.swapped[columns])
        if "tallies" in vars(self):
            vars(chosen)["tallies"] = self.tallies[columns]
        return chosen

    def swapping(self, swapped: NDArray[np.bool_]) -> "Calls":
        return replace(self, swapped=self.swapped ^ swapped)

    def matrix(self, coding: Array) -> compiled.Genotypes:
        """`coding` has the number for each of the four calls: per marker, or one row for all."""
        values = np.where(self.swapped[:, None], coding[..., SWAPPED], coding)[:, _CALLS]
        files = [part for part in self.parts if isinstance(part, CallFile)]
        return compiled.Genotypes(
            [part.codes if isinstance(part, CallFile) else part for part in self.parts],
            self.columns,
            values,
            None if self._has_leading_rows else self.rows,
            len(self.rows),
            partial(_check, files) if files else None,
        )

    @cached_property
    def tallies(self) -> Indices:
        """Markers x 4: how many samples have each call."""
        (m, n), tallies = self.shape, np.zeros((len(self.columns), 4), np.intp)
        # Each count is a digit of a sum, and a double holds 53 bits of them exactly.
        bits, ones = m.bit_length(), np.ones((1, m))
        groups = np.array_split(np.arange(1, 4), -(-3 // (53 // bits)))
        for index in steps(list(column_blocks(m, n, tuning.POLLED_ENTRIES)), "counting alleles"):
            for calls in groups:
                coding, places = np.zeros(4), bits * np.arange(len(calls))
                coding[calls] = 2.0**places
                sums = self.of_markers(index).matrix(coding).adjoint(ones, thread_count(m * n))
                tallies[index[:, None], calls] = sums.astype(np.int64) >> places & 2**bits - 1
        tallies[:, 0] = m - tallies.sum(axis=1)
        return tallies

    def per_sample(self, call: int) -> Array:
        """At how many markers each sample has this call."""
        return self.matrix(np.eye(4)[call]).forward(np.ones((1, len(self.columns))))[:, 0]

    def in_memory(self) -> "Calls":
        """The same calls in a single part in memory, which holds nothing else."""
        (m, n), first = self.shape, self.parts[0]
        shape = n, (m + 3) // 4
        if len(self.parts) == 1 and isinstance(first, np.ndarray) and first.shape == shape:
            return self
        check_fits(shape[0] * shape[1], f"a copy of the calls of {m:,} samples at {n:,} markers")
        matrix, codes = self.matrix(np.arange(4.0)), np.empty(shape, np.uint8)
        for index in steps(list(column_blocks(m, n)), "copying genotypes"):
            codes[index] = pack_rows(matrix.dense(index).T.astype(np.uint8))
        return Calls.of([codes], np.arange(m))

    def __reduce__(self) -> tuple[Any, ...]:
        """Files go as their paths, and calls in memory without those that were not chosen."""
        has_files = any(isinstance(part, CallFile) for part in self.parts)
        calls = self if has_files else self.in_memory()
        return Calls, (calls.parts, calls.rows, calls.columns, calls.swapped)


def _check(files: list[CallFile]) -> None:
    for file in files:
        file.check()
