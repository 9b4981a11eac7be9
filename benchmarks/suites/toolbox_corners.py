"""The solvers of the engine against the floor, on inputs of other kinds than the usual ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse

from benchmarks.harness import Comparison, Settings
from benchmarks.toolbox_problems import against_floor, block_table, design, problem


def dense(m: int, n: int, order: str, correlation: float | None = None) -> Callable[..., Any]:
    def make(settings: Settings) -> Any:
        changes = {} if correlation is None else {"correlation": correlation}
        return design(replace(settings, **changes), m, n, order)

    return make


def singles(order: str, settings: Settings) -> np.ndarray:
    return design(settings, 700, 9000, order).astype(np.float32, order="K")


def genotypes(settings: Settings) -> np.ndarray:
    m, n = settings.shape(1200, 8000)
    return settings.rng().binomial(2, np.linspace(0.05, 0.5, n), (m, n)).astype(np.int8)


def expression(settings: Settings) -> np.ndarray:
    """Positive and heavy-tailed, so that the columns' means dominate."""
    return np.exp(design(settings, 300, 12000, "C"))


def words(form: str, per_row: int, settings: Settings) -> Any:
    """Counts whose columns follow Zipf's law."""
    rng, (m, n) = settings.rng(), settings.shape(30_000, 200_000)
    places = np.arange(m).repeat(per_row), (n ** rng.random(m * per_row)).astype(int) - 1
    return scipy.sparse.coo_array((np.ones(m * per_row), places), (m, n)).asformat(form)


# The matrix, the share of the truth that is non-zero, z, and the iterations.
CORNERS: dict[str, tuple[Callable[..., Any], float, float, int]] = {
    "40 x 25": (dense(40, 25, "C"), 0.2, 0.1, 100),
    "60 x 7,000": (dense(60, 7000, "C"), 0.001, 0.2, 200),
    "400 x 300": (dense(400, 300, "C"), 0.05, 0.1, 100),
    "200,000 x 30, dense solution": (dense(200_000, 30, "C"), 1, 0.001, 100),
    "20,000 x 300, dense solution": (dense(20_000, 300, "F", 0.9), 1, 0.001, 300),
    "correlation 0.99": (dense(1500, 3000, "C", 0.99), 0.005, 0.1, 300),
    "float32, C": (partial(singles, "C"), 0.003, 0.2, 100),
    "float32, F": (partial(singles, "F"), 0.003, 0.2, 100),
    "int8 genotypes": (genotypes, 0.003, 0.2, 100),
    "log-normal": (expression, 0.001, 0.2, 100),
    "word counts, CSR": (partial(words, "csr", 60), 0.01, 0.01, 100),
    "5 words per row, CSC": (partial(words, "csc", 5), 0.01, 0.01, 100),
}
# Structures with a costly proximal step, or whose products are cut into tiny pieces.
STRUCTURES: dict[str, tuple[str, Callable[[int, int], Any]]] = {
    "30 short tasks": ("mtLeastR", lambda m, _: {"ind": np.linspace(0, m, 31).round()}),
    "the same, q = 1.5": (
        "mtLeastR",
        lambda m, _: {"ind": np.linspace(0, m, 31).round(), "q": 1.5},
    ),
    "sliding windows": (
        "overlapping_LeastR",
        lambda _, n: {"ind": block_table(n, 10, 1, 0.2)[:, :-9], "init": 2},
    ),
    "a chain of tails": (
        "tree_LeastR",
        lambda _, n: {"ind": np.array([np.arange(n, 0, -1), np.full(n, n), np.ones(n)])},
    ),
}
NAMES = ("LeastR", "LogisticR", "glLeastR", "mcLeastR", "mtLogisticR")


def measure(name: str, corner: str, settings: Settings) -> Comparison:
    make, *shape = CORNERS[corner]
    return against_floor(problem(name, make(settings), settings, *shape), settings, 1)


def many_tasks(name: str, k: int, settings: Settings) -> Comparison:
    A = design(settings, *((30 * k, 2000) if "mt" in name else (500, 3000)), "C")
    return against_floor(problem(name, A, settings, 0.005, 0.3, 100, k), settings, 1)


def structured(name: str, opts: Callable[[int, int], Any], settings: Settings) -> Comparison:
    A = design(settings, 200, 5000, "F")
    call = problem(name, A, settings, 0.01, 0.15, 60).but(**opts(*A.shape))
    return against_floor(call, settings, 1)


def workloads(settings: Settings) -> Iterator[tuple[str, Callable[[], Comparison]]]:
    for corner in CORNERS:
        for name in NAMES:
            yield f"{name}, {corner}", partial(measure, name, corner, settings)
    for name in ("mcLeastR", "mcLogisticR", "mtLeastR", "mtLogisticR"):
        for k in (10, 100):
            yield f"{name}, {k} tasks", partial(many_tasks, name, k, settings)
    for label, (name, opts) in STRUCTURES.items():
        yield f"structure: {name}, {label}", partial(structured, name, opts, settings)
