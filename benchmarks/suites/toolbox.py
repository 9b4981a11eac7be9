"""Solvers of the engine against the floor, on large problems with sparse solutions.

The geometric mean should reach 25. `toolbox_dense` and `toolbox_small` have every solver.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

from benchmarks.harness import Comparison, Settings, peak_memory
from benchmarks.toolbox_problems import against_floor, design, problem

DESIGNS = [
    *((m, n, order) for m, n in ((600, 16000), (3000, 3000), (12000, 700)) for order in "FC"),
    (10000, 50000, "csc"),
    (10000, 50000, "csr"),
]
SOLVERS = ["LeastR", "LogisticR", "glLogisticR", "sgLeastR", "tree_LeastR", "mcLeastR"]
RATIO = 0.15
ITERATIONS = 100
LEAST_SPEED_UP = 12


def measure(name: str, matrix: Callable[[], Any], settings: Settings) -> Comparison:
    A = matrix()
    call = problem(name, A, settings, min(0.01, 0.05 * A.shape[0] / A.shape[1]), RATIO, ITERATIONS)
    size = A.data.nbytes + A.indices.nbytes if hasattr(A, "indices") else A.nbytes
    memory = f", memory {peak_memory(call) / size:.2f} of A"
    return against_floor(call, settings, LEAST_SPEED_UP, memory)


def workloads(settings: Settings) -> Iterator[tuple[str, Callable[[], Comparison]]]:
    for m, n, storage in DESIGNS:
        matrix = cache(partial(design, settings, m, n, storage))
        for name in SOLVERS:
            yield f"{name} {m}x{n} {storage}", partial(measure, name, matrix, settings)
