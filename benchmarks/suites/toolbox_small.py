"""The solvers of the engine against the floor, at 150 x 100 and 40 iterations."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.harness import Comparison, Settings
from benchmarks.toolbox_problems import SOLVERS, against_floor, design, problem


def measure(name: str, order: str, settings: Settings) -> Comparison:
    call = problem(name, design(settings, 150, 100, order), settings, 0.1, 0.1, 40)
    return against_floor(call, settings, 1)


def workloads(settings: Settings) -> Iterator[tuple[str, Callable[[], Comparison]]]:
    for name in SOLVERS:
        for order in "FC":
            yield f"{name} {order}", partial(measure, name, order, settings)
