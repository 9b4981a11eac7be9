"""The solvers of the engine against the floor, on large problems with sparse solutions."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import Any

from benchmarks.harness import Comparison, Settings, peak_memory
from benchmarks.toolbox_problems import SOLVERS, Call, against_floor, design, problem, share_nonzero

DESIGNS = [
    *((m, n, order) for m, n in ((500, 20000), (2000, 2000), (10000, 500)) for order in "FC"),
    (10000, 50000, "csc"),
    (10000, 50000, "csr"),
]
RATIOS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
# A small penalty is the hard case: most of x is non-zero for the first ten or twenty iterations.
LEAST_RATIOS = {"usual": 0.3, "hard": 0.05}


def sparse_call(name: str, A: Any, least: float, settings: Settings) -> Call:
    """At the least ratio from ``least`` up that leaves 3% of x non-zero after 100 iterations."""
    for ratio in RATIOS[RATIOS.index(least) :]:
        call = problem(name, A, settings, min(0.01, 0.05 * A.shape[0] / A.shape[1]), ratio, 100)
        if share_nonzero(call().x) <= 0.03:
            break
    return call


def measure(name: str, matrix: Callable[[], Any], least: float, settings: Settings) -> Comparison:
    A = matrix()
    call = sparse_call(name, A, least, settings)
    size = A.data.nbytes + A.indices.nbytes if hasattr(A, "indices") else A.nbytes
    return against_floor(call, settings, 2, f", memory {peak_memory(call) / size:.2f} of A")


def workloads(settings: Settings) -> Iterator[tuple[str, Callable[[], Comparison]]]:
    for m, n, storage in DESIGNS:
        matrix = cache(partial(design, settings, m, n, storage))
        for name, (label, least) in product(SOLVERS, LEAST_RATIOS.items()):
            workload = f"{name} {m}x{n} {storage} {label}"
            yield workload, partial(measure, name, matrix, least, settings)
