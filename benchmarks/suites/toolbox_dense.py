"""The solvers of the engine against the floor, at 1,000 x 1,000 with a third of x non-zero."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.harness import Comparison, Settings
from benchmarks.toolbox_problems import SOLVERS, against_floor, design, problem, share_nonzero


def measure(name: str, order: str, settings: Settings) -> Comparison:
    A = design(settings, 1000, 1000, order)
    for step in range(30):
        call = problem(name, A, settings, 0.4, 0.5 * 0.75**step, 200)
        if share_nonzero(call().x) >= 1 / 3:
            break
    return against_floor(call, settings, 1.2)


def workloads(settings: Settings) -> Iterator[tuple[str, Callable[[], Comparison]]]:
    for name in SOLVERS:
        for order in "FC":
            yield f"{name} {order}", partial(measure, name, order, settings)
