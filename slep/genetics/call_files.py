"""Files of calls that are mapped into memory, and that a pickle knows only by their paths."""

import mmap
import os
import tempfile
import weakref
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from slep._core.extras import require
from slep.genetics.packing import MISSING, Codes, column_blocks, pack_rows
from slep.solve.progress import steps

BED_HEADER = b"\x6c\x1b\x01"
# Calls of up to this many bytes are copied, so that a small study does not depend on its files.
COPIED_BYTES = 2**22


class CallFile:
    """The calls of m samples at n markers. It refuses a file whose size or time has changed."""

    def __init__(self, path: Path, m: int, n: int) -> None:
        self.path, self.m, self.shape = path.resolve(), m, (n, (m + 3) // 4)
        self.stamp = _stamp(os.stat(path))

    @cached_property
    def codes(self) -> Codes:
        try:
            self._compare(os.stat(self.path))
        except FileNotFoundError:
            raise FileNotFoundError(
                f"these genotypes are stored in {self.path}, which does not exist. Each process "
                "that uses them needs the file at that path; G.copy() gives genotypes that need "
                "no file"
            ) from None
        return self._open().reshape(self.shape)

    def _open(self) -> Codes:
        raise NotImplementedError

    def check(self) -> None:
        """Raise an OSError if `codes` is no longer safe to read."""

    def _compare(self, status: os.stat_result) -> None:
        if _stamp(status) != self.stamp:
            raise OSError(
                f"{self.path} has changed since its genotypes were read; read them again. "
                "G.copy() gives genotypes that need no file"
            )

    def __getstate__(self) -> dict[str, Any]:
        return {"path": str(self.path), "m": self.m, "shape": self.shape, "stamp": self.stamp}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, path=Path(state["path"]))


class BedFile(CallFile):
    """A .bed file. While it is open, it stays readable even if it is deleted or renamed."""

    def _open(self) -> Codes:
        self._descriptor = os.open(self.path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self.check()
        content = _mapped(self._descriptor)
        if content[: len(BED_HEADER)].tobytes() != BED_HEADER:
            raise ValueError(
                f"{self.path} is not a PLINK 1 .bed file with one row per marker; write it again "
                "with plink --make-bed"
            )
        return content[len(BED_HEADER) :]

    def check(self) -> None:
        self._compare(os.fstat(self._descriptor))


class PgenFile(CallFile):
    """A .pgen file. Its counts of the alternative allele are unpacked into a temporary file."""

    def _open(self) -> Codes:
        pgenlib, (m, n) = require("pgenlib", "pgen"), (self.m, self.shape[0])
        try:
            with (
                pgenlib.PgenReader(os.fsencode(self.path), m, n) as reader,
                tempfile.TemporaryFile() as unpacked,
            ):
                for index in steps(list(column_blocks(m, n)), f"unpacking {self.path.name}"):
                    counts = np.empty((len(index), m), np.int8)
                    reader.read_range(index[0], index[-1] + 1, counts)
                    unpacked.write(pack_rows(np.minimum(counts.view(np.uint8), MISSING)).data)
                unpacked.flush()
                self._compare(os.stat(self.path))
                return _mapped(unpacked.fileno())
        except RuntimeError as error:
            raise ValueError(
                f"{self.path} cannot be read as a .pgen file of {m} samples and {n} markers "
                f"({str(error).strip()}); the three files must belong together"
            ) from None


def parts_of(files: list[CallFile]) -> list[Codes | CallFile]:
    """Copies of the files' codes if those are small, and else the opened files."""
    if sum(file.codes.size for file in files) <= COPIED_BYTES:
        return [file.codes.copy() for file in files]
    return [*files]


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def _mapped(descriptor: int) -> Codes:
    return np.frombuffer(mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ), np.uint8)
