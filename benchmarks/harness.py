"""Timing, memory, and the comparison that a workload returns."""

import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    rows: float = 1
    columns: float = 1
    correlation: float = 0.5
    repeats: int = 5

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def shape(self, m: int, n: int) -> tuple[int, int]:
        return round(m * self.rows), round(n * self.columns)


@dataclass(frozen=True)
class Comparison:
    """A baseline's cost over ours, so that more is better. It should reach ``target``."""

    baseline: str
    theirs: float
    ours: float
    target: float | None = None
    note: str = ""
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def cells(self) -> list[str]:
        target = "" if self.target is None else f"{self.target:g}"
        if self.target is not None and self.ratio < self.target:
            target += " (missed)"
        costs = [_with_prefix(cost, self.unit) for cost in (self.theirs, self.ours)]
        return [self.baseline, *costs, f"{self.ratio:.3g}", target, self.note]


def _with_prefix(amount: float, unit: str) -> str:
    prefixes = (("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1), ("m", 1e-3))
    prefix, size = next((pair for pair in prefixes if amount >= pair[1]), ("µ", 1e-6))
    return f"{amount / size:.3g} {prefix}{unit}"


def least_time(call: Callable[[], object], repeats: int) -> float:
    """The least of several timings after a warm-up. Short calls are timed in batches of 5 ms."""

    def batch(size: int) -> float:
        start = time.perf_counter()
        for _ in range(size):
            call()
        return (time.perf_counter() - start) / size

    first = batch(1)
    size = max(1, round(5e-3 / batch(1))) if first < 0.05 else 1
    return min(batch(size) for _ in range(repeats))


def peak_memory(call: Callable[[], object]) -> int:
    """The most bytes that the call holds at once, as Python and NumPy report them."""
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
