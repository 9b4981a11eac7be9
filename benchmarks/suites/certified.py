"""slep.path at its default tolerance against the fastest peer, on one thread each.

A peer runs at the loosest tolerance of a ladder that brings every objective within 1e-6 of the best
known. A peer that is not installed is left out; adelie needs the Python of its own environment
in ADELIE_PYTHON. If PEER_TOLERANCES names a folder, the tolerances found are kept there.
"""

import os
import shutil
from bisect import bisect_left
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from math import inf
from pathlib import Path

from threadpoolctl import threadpool_limits

import slep
from benchmarks.genetics import real_data
from benchmarks.harness import Comparison, peak_memory
from benchmarks.peers import packages
from benchmarks.peers.workloads import dense, fused, logistic, mice, shares, words

ACCURACY = 1e-6
LONG = shares(100, 0.01)
WIDE = 500, 20_000

# Each peer's rung to try first, a rung r being the tolerance 10^(-r/2), and whether it is there.
PEERS = {
    "adelie": (21, "ADELIE_PYTHON" in os.environ),
    "adelie_gram": (16, "ADELIE_PYTHON" in os.environ),
    "glmnet": (21, shutil.which("Rscript")),
    "scikit_learn": (8, find_spec("sklearn")),
    "celer": (11, find_spec("celer")),
    "skglm": (9, find_spec("skglm")),
    "spams": (7, find_spec("spams")),
    "numpy_fista": (10, find_spec("condat_tv")),
    "scikit_learn_estimator": (8, find_spec("sklearn")),
    "celer_estimator": (8, find_spec("celer")),
    "scikit_learn_cv": (8, find_spec("sklearn")),
    "skglm_estimator": (8, find_spec("skglm")),
}

# The maker of each workload, its target and its peers.
WORKLOADS = {
    "lasso": (
        partial(dense, kind="lasso", shape=WIDE, grid=LONG, blocks=50),
        5,
        "adelie glmnet celer",
    ),
    "word counts": (words, 5, "adelie glmnet celer"),
    "word counts, unit columns": (partial(words, unit_columns=True), 5, "adelie glmnet"),
    "tall lasso": (
        partial(dense, kind="lasso", shape=(20_000, 500), grid=LONG, blocks=50),
        1.2,
        "adelie_gram scikit_learn",
    ),
    "logistic": (logistic, 5, "adelie glmnet"),
    "group": (
        partial(dense, kind="group", shape=WIDE, grid=LONG, blocks=10, size=10),
        5,
        "adelie celer",
    ),
    "multi-task": (
        partial(dense, kind="rows", shape=(300, 10_000), grid=LONG, blocks=30, responses=[10]),
        5,
        "adelie glmnet",
    ),
    "sparse group": (
        partial(dense, kind="sparse group", shape=WIDE, grid=LONG, blocks=10, size=10, filled=0.5),
        10,
        "skglm",
    ),
    "tree": (
        partial(
            dense,
            kind="tree",
            shape=(500, 10_000),
            grid=shares(20, 0.05),
            blocks=10,
            size=10,
            filled=0.5,
        ),
        10,
        "spams",
    ),
    "fused": (fused, 5, "numpy_fista"),
}
if real_data.available():
    WORKLOADS["mice, lasso"] = mice, 5, "adelie glmnet"
    WORKLOADS["mice, group"] = partial(mice, kind="group"), 5, "adelie"


def tolerance(rung):
    return 10 ** (-rung / 2)


def loosest_rung(is_accurate, rung, is_hopeless):
    """None if no rung is accurate, or if one that is not is already hopeless."""
    if is_accurate(rung):
        return bisect_left(range(rung), True, lo=2, key=is_accurate)
    while rung < 32 and not is_hopeless(rung):
        if is_accurate(rung := rung + 1):
            return rung
    return None


def least_seconds(solver, work, tol, first, repeats):
    """Of a `first` run and some more: fewer of a long call, and up to 30 of a short one."""
    again = max(min(repeats - 1, int(2 / first)), min(int(0.02 / first), 30))
    return min([first, *(solver(work, tol)[2] for _ in range(again))])


def time_to_accuracy(solver, work, best, rung, repeats, memo=None, limit=inf):
    """The least seconds at the loosest accurate rung, and that rung; Inf if it is past `limit`."""
    seconds = {}

    def is_accurate(rung):
        coefs, intercepts, seconds[rung] = solver(work, tolerance(rung))
        return (work.objectives(coefs, intercepts) <= best * (1 + ACCURACY)).all()

    if memo and memo.exists():
        rung = int(memo.read_text())
        assert is_accurate(rung)
    elif not (rung := loosest_rung(is_accurate, rung, lambda rung: seconds[rung] > limit)):
        return inf, None
    if memo:
        memo.write_text(str(rung))
    return least_seconds(solver, work, tolerance(rung), seconds[rung], repeats), rung


def measure(name, settings, make, target, peers, ours=packages.ours):
    work, times = make(settings), {}
    with threadpool_limits(1):
        best = work.objectives(*packages.ours(work, 1e-10)[:2])
        for peer in (peer for peer in peers.split() if PEERS[peer][1]):
            memo = None
            if folder := os.environ.get("PEER_TOLERANCES"):
                key = name, peer, settings.seed, work.A.shape, settings.correlation
                memo = Path(folder, " ".join(map(str, key)))
            solver, rung = getattr(packages, peer), PEERS[peer][0]
            limit = 1.5 * min(times.values(), default=inf)
            times[peer], _ = time_to_accuracy(
                solver, work, best, rung, settings.repeats, memo, limit
            )
        coefs, intercepts, first = ours(work, ACCURACY)
        assert (work.objectives(coefs, intercepts) <= best * (1 + ACCURACY)).all()
        seconds = least_seconds(ours, work, ACCURACY, first, settings.repeats)
    fastest, *others = sorted(times, key=times.get)
    note = "; ".join(f"{peer} {times[peer]:.3g} s" for peer in others if times[peer] < inf)
    return Comparison(fastest, times[fastest], seconds, target, note)


def growth(name, settings):
    """Ten times the time on a tenth of the columns, against the time on all of them."""
    works = [WORKLOADS[name][0](replace(settings, columns=settings.columns * c)) for c in (1, 10)]
    with threadpool_limits(1):
        seconds = [min(packages.ours(w, 1e-6)[2] for _ in range(settings.repeats)) for w in works]
        peaks = [
            peak_memory(partial(slep.path, w.A, w.y, w.penalty, w.lambdas, **w.options))
            for w in works
        ]
    note = f"{peaks[1] / peaks[0]:.2g} times the memory, {peaks[1] / works[1].A.nbytes:.0%} of A"
    return Comparison("10 x ours on a tenth", 10 * seconds[0], seconds[1], 1, note)


def with_a_peer(table, settings):
    for name, row in table.items():
        if any(PEERS[peer][1] for peer in row[2].split()):
            yield name, partial(measure, name, settings, *row)


def workloads(settings):
    yield from with_a_peer(WORKLOADS, settings)
    for name in "lasso", "group":
        yield f"ten times the columns, {name}", partial(growth, name, settings)
