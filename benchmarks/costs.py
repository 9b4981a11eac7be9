"""Measure the main costs of _ext/tuning.pxd again, and print each beside its value there."""

import argparse
import math
import time
from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np
import scipy.sparse

from benchmarks.harness import least_time
from slep._core.matrices import as_matrix
from slep._core.types import Indices, MatrixLike
from slep._ext import tuning
from slep._ext.core.tiled import cholesky
from slep._ext.designs.column_sums import column_sums
from slep._ext.designs.design import Design
from slep._ext.designs.matrix import Matrix
from slep._ext.designs.whitened import Whitened
from slep.genetics import Genotypes

Costs = Iterator[tuple[str, float]]


class Meter:
    """Times the engine on one thread. Each method yields names in tuning.pxd with measurements."""

    def __init__(self, repeats: int) -> None:
        self.repeats, self.rng = repeats, np.random.default_rng(0)

    def dense(self) -> Costs:
        for name, share in ("DENSE_ENTRY_NS", 0.05), ("UNCACHED_ENTRY_NS", 3):
            A = self.rng.standard_normal((int(share * tuning.CACHED_ENTRIES) // 500, 500)).T
            yield name, self._product(as_matrix(A)) / A.size
        yield "COLUMN_NS", self._product(as_matrix(np.ones((4, 4000), order="F"))) / 4000
        A = self.rng.standard_normal((1000, 2000))
        singles = as_matrix(np.asfortranarray(A, np.float32), most_widened=0)
        yield "NARROW_PRODUCT_NS", self._product(singles) / A.size
        gram = A @ A.T
        seconds = least_time(lambda: cholesky(gram.copy("F")), self.repeats)
        yield "TILED_MULTIPLICATIONS_PER_NS", len(gram) ** 3 / 6 / (1e9 * seconds)

    def sparse(self) -> Costs:
        A = scipy.sparse.random(5000, 2000, density=0.02, format="csc", random_state=self.rng)
        yield "SPARSE_ENTRY_NS", self._product(as_matrix(A)) / A.nnz
        yield "SPARSE_PRODUCT_NS", self._product(as_matrix(A.tocsr())) / A.nnz
        empty = scipy.sparse.csr_matrix((50_000, 10))
        yield "SPARSE_LINE_NS", self._product(as_matrix(empty)) / 50_000

    def genotypes(self) -> Costs:
        m, n = 1000, 1000
        packed = as_matrix(G := Genotypes(self.rng.integers(3, size=(m, n))))
        plain = self._product(packed)
        yield "GENOTYPE_PRODUCT_NS", plain / (m * n)
        whitened = Whitened(packed, np.empty((m, 0)), self.rng.standard_normal((m, m)), np.ones(m))
        yield "WHITENING_PRODUCT_NS", (self._product(whitened) - plain) / (m * m)
        columns = np.arange(256)
        for name, matrix in (
            ("GENOTYPE_PACK_NS", packed),
            ("LISTED_GENOTYPE_NS", as_matrix(G[::-1])),
        ):
            seconds = least_time(lambda matrix=matrix: matrix.dense(columns), self.repeats)
            yield name, 1e9 * seconds / (len(columns) * m)
        A = SimpleNamespace(compiled_matrix=lambda: whitened)
        yield "WHITENING_PACK_NS", self._packing(A, columns) / (len(columns) * m * m)

    def packing(self) -> Costs:
        A = self.rng.standard_normal((1000, 4000))
        some = np.sort(self.rng.choice(4000, 400, replace=False))
        yield "ROW_MAJOR_PACK_NS", self._packing(A, some) / A[:, some].size
        yield (
            "NARROW_PACK_NS",
            self._packing(np.asfortranarray(A, np.float32), some) / A[:, some].size,
        )
        S = scipy.sparse.csr_matrix(A * (A > 1.5))
        scan = self._packing(S, some[:1])
        yield "CSR_SCAN_NS", scan / S.nnz
        yield "CSR_PACK_NS", (self._packing(S, some) - scan) / S[:, some].nnz

    def _product(self, matrix: Matrix) -> float:
        """The nanoseconds of Aᵀr."""
        design, r = _design(matrix), np.ones(matrix.m)
        return 1e9 * least_time(lambda: design.adjoint(r), self.repeats)

    def _packing(self, A: MatrixLike, columns: Indices) -> float:
        """The nanoseconds by which the first reading of these columns exceeds a later one."""
        matrix, first = as_matrix(A, most_widened=0), math.inf
        for _ in range(self.repeats):
            design, start = _design(matrix), time.perf_counter()
            column_sums(design, columns)
            first = min(first, time.perf_counter() - start)
        return 1e9 * (first - least_time(lambda: column_sums(design, columns), self.repeats))


def _design(matrix: Matrix) -> Design:
    return Design(matrix, np.array([0, matrix.m]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.costs", description=__doc__)
    parser.add_argument("--repeats", type=int, default=7)
    meter = Meter(parser.parse_args().repeats)
    print("| Name | In the file | Measured | Ratio |\n|---|---|---|---|")
    for costs in meter.dense(), meter.sparse(), meter.genotypes(), meter.packing():
        for name, measured in costs:
            value = getattr(tuning, name)
            print(f"| {name} | {value:g} | {measured:.2g} | {measured / value:.2g} |", flush=True)


if __name__ == "__main__":
    main()
