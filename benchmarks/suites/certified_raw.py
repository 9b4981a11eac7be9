"""slep.path on a busy machine, on raw columns and with fixed effects, each against its easy case.

Set no limit on BLAS's threads when you run it.
"""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import numpy as np
import scipy.sparse
from threadpoolctl import threadpool_limits

import slep
from benchmarks.data import correlated_design, with_noise
from benchmarks.harness import Comparison, least_time
from slep.penalties import L1, Group


def table(settings, m, n, used, k=0):
    rng = settings.rng()
    A = correlated_design(rng, *settings.shape(m, n), settings.correlation)
    return A, with_noise(rng, A[:, :used] @ rng.standard_normal((used, k) if k else used))


def certified(*arguments, **options):
    assert slep.path(*arguments, **options).converged.all()


@contextmanager
def every_core_busy():
    loops = [subprocess.Popen([sys.executable, "-c", "while 1: 0"]) for _ in range(os.cpu_count())]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def mean_time(call):
    """The least time would hide the waits."""
    start, count = time.perf_counter(), 0
    while time.perf_counter() < start + 2:
        call()
        count += 1
    return (time.perf_counter() - start) / count


def busy(settings, shape, penalty, loss="squares", **options):
    A, y = table(settings, *shape)
    call = partial(certified, A, y > 0 if loss == "logistic" else y, penalty, loss=loss, **options)
    with every_core_busy():
        with threadpool_limits(1):
            single = mean_time(call)
        return Comparison("one thread", single, mean_time(call), 0.5)


def raw(settings, make_penalty):
    """Down to one lambda, at which the smallest columns are in the model too."""
    A, y = table(settings, 300, 60, 20)
    units = np.geomspace(1e-4, 1e4, A.shape[1])[settings.rng().permutation(A.shape[1])]
    call = partial(certified, A * units, y, make_penalty(A.shape[1]), min_ratio=1e-10)
    easy = least_time(partial(call, standardize=True), settings.repeats)
    return Comparison("standardised", easy, least_time(call, settings.repeats))


def fixed_effects(settings, loss):
    seconds = []
    for levels in 800, 8000:
        A, y = table(settings, 10 * levels, 20, 4)
        codes = settings.rng().integers(levels, size=len(A))
        indicators = scipy.sparse.csc_array((np.ones(len(A)), (np.arange(len(A)), codes)))
        A, y = scipy.sparse.hstack([A, indicators], "csc"), y + np.sin(codes)
        penalty = L1(np.arange(A.shape[1]) < A.shape[1] - indicators.shape[1])
        problem = A, y > 0 if loss == "logistic" else y, penalty, [0.1], loss
        seconds.append(least_time(partial(certified, *problem, relative=True), settings.repeats))
    return Comparison("10 x ours on a tenth", 10 * seconds[0], seconds[1], 0.5)


def workloads(settings):
    yield "busy, lasso", partial(busy, settings, (500, 2000, 50), L1())
    yield "busy, logistic", partial(busy, settings, (500, 2000, 50), L1(), "logistic")
    yield "busy, tall", partial(busy, settings, (5000, 300, 200), L1())
    yield "busy, 20 responses", partial(busy, settings, (300, 1000, 50, 20), Group(), n_lambdas=20)
    yield "raw units, lasso", partial(raw, settings, lambda n: L1())
    yield "raw units, groups", partial(raw, settings, lambda n: Group(np.arange(n) // 5))
    for loss in "squares", "logistic":
        yield f"8,000 fixed effects, {loss}", partial(fixed_effects, settings, loss)
