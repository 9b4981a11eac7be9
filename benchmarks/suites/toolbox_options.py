"""Other schemes, norms and normalisations, and whole paths, on a dense 1,000 x 5,000 problem."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import slep
from benchmarks.harness import Comparison, Settings, least_time
from benchmarks.toolbox_problems import against_floor, design, problem

# The solver, its options and the target. The method of fusedLeastR's lFlag cannot skip.
VARIANTS: list[tuple[str, dict[str, Any], float | None]] = [
    ("LeastR", {"init": 2}, 2),
    ("LeastR", {"rsL2": 0.1}, 2),
    ("LeastR", {"nFlag": 1}, 2),
    ("LeastR", {"nFlag": 2}, 2),
    ("LeastR", {"mFlag": 1}, 2),
    ("LeastR", {"mFlag": 1, "lFlag": 1}, 2),
    ("LogisticR", {"mFlag": 1, "lFlag": 1}, 2),
    ("LeastC", {"lFlag": 1}, 2),
    ("glLeastR", {"mFlag": 1}, 2),
    *(("glLeastR", {"q": q}, 2) for q in (1, 1.5, 3, np.inf)),
    *(("mtLeastR", {"q": q}, 2) for q in (1.5, np.inf)),
    ("mc_sgLeastR", {"q": 0}, 2),
    ("orderLeast", {"treeFlag": 1}, 2),
    ("overlapping_LeastR", {"init": 2}, 1),
    ("fusedLeastR", {"lFlag": 1}, 1),
]


def variant(name: str, opts: dict[str, Any], target: float, settings: Settings) -> Comparison:
    A = design(settings, 1000, 5000, "F")
    call = problem(name, A, settings, 0.01, 0.25, 100).but(**opts)
    if "nFlag" in opts:  # the check on an operator needs them spelt out
        call = call.but(mu=A.mean(axis=0), nu=np.sqrt(np.mean(A**2, axis=opts["nFlag"] - 1)))
    return against_floor(call, settings, target)


def path(name: str, order: str, settings: Settings) -> Comparison:
    """pathSolution* against its own definition, a loop of warm-started calls."""
    call = problem(name, design(settings, 1000, 5000, order), settings, 0.01, 1, 100).but(tFlag=1)
    ratios, is_logistic = np.geomspace(0.9, 0.1, 30), "Logistic" in name
    opts = call.opts | {"tol": 1e-6, "fName": name}

    def loop() -> np.ndarray:
        start: dict[str, Any] = {}
        for z in ratios:
            result = getattr(slep, name)(call.A, call.y, z, opts | start)
            start = {"x0": result.x, "c0": result.c, "init": 1} if is_logistic else {"x0": result.x}
        return result.x

    def whole() -> np.ndarray:
        if is_logistic:
            return slep.pathSolutionLogistic(call.A, call.y, ratios, opts).X[..., -1]
        return slep.pathSolutionLeast(call.A, call.y, ratios, opts)[..., -1]

    np.testing.assert_allclose(whole(), loop(), atol=1e-8)
    times = (least_time(run, settings.repeats) for run in (loop, whole))
    return Comparison("a loop of our calls", *times, 1)


def workloads(settings: Settings) -> Iterator[tuple[str, Callable[[], Comparison]]]:
    for name, opts, target in VARIANTS:
        fields = ", ".join(f"{field} = {value}" for field, value in opts.items())
        yield f"{name}, {fields}", partial(variant, name, opts, target, settings)
    for name in ("LeastR", "LogisticR", "glLeastR"):
        for order in "FC":
            yield f"path of {name} {order}", partial(path, name, order, settings)
