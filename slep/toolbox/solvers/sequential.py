"""LeastR and LogisticR on data that lies in several files and need not fit in memory."""

import tempfile
from collections.abc import Iterator
from functools import cached_property
from io import BufferedIOBase
from itertools import accumulate
from typing import TypeVar

import numpy as np
import scipy.sparse

from slep._core.libsvm import read_libsvm
from slep._core.matrices import LONGEST_SIDE
from slep._core.types import Array, MatrixLike, OptsLike
from slep._ext.core.arguments import count
from slep.toolbox.engine.functions import LeastResult, LogisticResult, Solver
from slep.toolbox.engine.options import Options
from slep.toolbox.engine.traits import Traits
from slep.toolbox.solvers.l1 import LeastR, LogisticR

__all__ = ["LeastR_seq", "LogisticR_seq"]

_FILE_FIELDS = {
    "fileName": "the path of the files, without their ending _<k>.txt",
    "fileNum": "the number of files",
    "m": "the number of lines in all files together",
    "n": "the number of columns",
}

Result = TypeVar("Result")


class _Spool:
    """An operator on blocks of rows in a binary file, of which one at a time is in memory.

    Reading a block back is much faster than parsing its text again.
    """

    def __init__(self, file: BufferedIOBase, m: int, n: int) -> None:
        self.file, self.shape = file, (m, n)
        self.layouts: list[list[tuple[int, np.dtype]]] = []

    def append(self, rows: MatrixLike) -> None:
        index = np.int32 if max(rows.nnz, *rows.shape) < 2**31 else np.int64
        parts = rows.data, rows.indices.astype(index), rows.indptr.astype(index)
        self.file.writelines(part.data for part in parts)
        self.layouts.append([(len(part), part.dtype) for part in parts])

    @cached_property
    def _views(self) -> list[tuple[memoryview, MatrixLike, MatrixLike]]:
        """Each block and its transpose on one buffer, since making them costs several products."""
        sizes = [[size * kind.itemsize for size, kind in layout] for layout in self.layouts]
        buffer, views = memoryview(bytearray(max(map(sum, sizes)))), []
        self.file.seek(0)
        for layout, lengths in zip(self.layouts, sizes, strict=True):
            ends = list(accumulate(lengths, initial=0))
            self.file.readinto(room := buffer[: ends[-1]])
            parts = tuple(
                np.frombuffer(room, kind, size, start)
                for (size, kind), start in zip(layout, ends, strict=False)
            )
            block = scipy.sparse.csr_array(parts, (len(parts[2]) - 1, self.shape[1]))
            views.append((room, block, block.T))
        return views

    def _blocks(self) -> Iterator[tuple[MatrixLike, MatrixLike]]:
        """Each block and its transpose, valid until the next."""
        views = self._views
        self.file.seek(0)
        for room, block, transposed in views:
            self.file.readinto(room)
            yield block, transposed

    def matvec(self, x: Array) -> Array:
        return np.concatenate([block @ x for block, _ in self._blocks()])

    def rmatvec(self, r: Array) -> Array:
        result, first = np.zeros(self.shape[1]), 0
        for block, transposed in self._blocks():
            result += transposed @ r[first : first + block.shape[0]]
            first += block.shape[0]
        return result


class _Moments:
    """The sums from which the default mu and nu come."""

    def __init__(self, n: int) -> None:
        self.sums, self.column_squares = np.zeros(n), np.zeros(n)
        self.row_squares: list[Array] = []

    def add(self, rows: MatrixLike) -> None:
        squares = rows.power(2)
        self.sums += rows.sum(axis=0)
        self.column_squares += squares.sum(axis=0)
        self.row_squares.append(squares.sum(axis=1))

    def defaults(self, nFlag: int) -> dict[str, Array]:
        row_squares = np.concatenate(self.row_squares)
        m, n = len(row_squares), len(self.sums)
        mean_squares = self.column_squares / m if nFlag == 1 else row_squares / n
        return {"mu": self.sums / m, "nu": np.sqrt(mean_squares)}


def _solve(solver: Solver[Result], z: float, opts: OptsLike, options: dict[str, object]) -> Result:
    recipe = solver.recipe
    given = Options(f"{recipe.name}_seq", opts, options, {*recipe.known, *_FILE_FIELDS})
    stem = given.text("fileName", _FILE_FIELDS["fileName"])
    files, m, n = (
        count(given.required(name, _FILE_FIELDS[name]), f"opts.{name}", 1)
        for name in ("fileNum", "m", "n")
    )
    if n > LONGEST_SIDE:
        raise ValueError(f"opts.n is {n}; it may not exceed {LONGEST_SIDE}")
    recipe.level(z, given)  # so that a bad z is rejected before the long read
    fields = {name: value for name, value in given.fields.items() if name in recipe.known}
    if files == 1:
        A, y = read_libsvm(f"{stem}_1.txt", n)
        return solver(A, _all_responses([y], m), z, fields)
    with tempfile.TemporaryFile() as file:
        spool, moments, responses = _Spool(file, m, n), _Moments(n), []
        for k in range(1, files + 1):
            rows, y = read_libsvm(f"{stem}_{k}.txt", n)
            spool.append(rows)
            responses.append(y)
            if given.nFlag:
                moments.add(rows)
            del rows
        y = _all_responses(responses, m)
        return solver(
            spool, y, z, moments.defaults(given.nFlag) | fields if given.nFlag else fields
        )


def _all_responses(parts: list[Array], m: int) -> Array:
    y = np.concatenate(parts)
    if len(y) != m:
        raise ValueError(f"opts.m is {m}, but the files hold {len(y)} samples")
    return y


@Traits.following(LeastR.recipe)
def LeastR_seq(z: float, opts: OptsLike = None, **options: object) -> LeastResult:
    """LeastR on data that is read from files, so that it need not fit in memory.

        minimise  1/2 ||A x - y||^2 + 1/2 rho ||x||^2 + lambda ||x||_1

    The files are in LIBSVM format. Each line is a sample: y_i, then pairs j:A_ij with j ascending
    from 1. One file at a time is in memory. The text is parsed once, into a temporary file of 12
    bytes per entry, which is removed at the end. The environment variable TMPDIR sets its folder.
    This needs scikit-learn.

    Args:
        z: as in LeastR.
        opts: the options of LeastR, and the four below.

    Options:
        fileName (required): file k is <fileName>_<k>.txt.
        fileNum (required): the number of files; k runs from 1.
        m, n (required): the number of samples in all files together, and of features.

    Returns:
        x, funVal, ValueL: as in LeastR.
    """
    return _solve(LeastR, z, opts, options)


@Traits.following(LogisticR.recipe)
def LogisticR_seq(z: float, opts: OptsLike = None, **options: object) -> LogisticResult:
    """LogisticR on data that is read from files, so that it need not fit in memory.

        minimise  sum_i w_i log(1 + exp(-y_i (a_i x + c))) + 1/2 rho ||x||^2 + lambda ||x||_1

    The files are those of LeastR_seq, with the labels -1 and +1, or 0 and 1.

    Args:
        z: as in LogisticR.
        opts: the options of LogisticR, and the four below.

    Options:
        fileName, fileNum, m, n (required): as in LeastR_seq.

    Returns:
        x, c, funVal, ValueL: as in LogisticR.
    """
    return _solve(LogisticR, z, opts, options)
