"""Calls that version 0.1.0 can make too. Each returns numbers that both versions must agree on.

As a script, this times one call with the slep that its Python has installed.
"""

import json
import sys
import time
from functools import partial
from inspect import signature
from pathlib import Path

import numpy as np
import scipy.sparse
from numpy.lib.stride_tricks import sliding_window_view
from threadpoolctl import threadpool_limits

import slep

# At the end of the path, so that the checkout gives the benchmarks but not slep.
sys.path.append(str(Path(__file__).parent.parent))

from benchmarks.data import correlated_design, with_noise
from benchmarks.genetics import recipes
from benchmarks.harness import Settings


def regression(settings, m, n, used):
    """`used(rng, n)` lists the features of the truth."""
    rng = settings.rng()
    A = correlated_design(rng, *settings.shape(m, n), settings.correlation)
    features = used(rng, A.shape[1])
    return A, with_noise(rng, A[:, features] @ rng.standard_normal(len(features)))


def scattered(count):
    return lambda rng, n: rng.choice(n, count, replace=False)


def runs(count, length):
    return lambda rng, n: (rng.choice(n - length, count)[:, None] + np.arange(length)).ravel()


def gene_sets(rng, n, count):
    return [np.sort(rng.choice(n, size, replace=False)) for size in rng.integers(15, 121, count)]


def windows(n, width):
    return list(sliding_window_view(np.arange(n), width))


def objectives(*problem, **options):
    fits = slep.path(*problem, **options)
    assert fits.converged.all()
    return fits.objective


def gene_set_path(settings):
    rng = np.random.default_rng(settings.seed + 1)
    groups = gene_sets(rng, settings.shape(1, 4000)[1], 350)
    A, y = regression(settings, 250, 4000, lambda *_: np.unique(np.concatenate(groups[:3])))
    # A feature in no set would be unpenalised, so it joins one.
    rest = np.setdiff1d(np.arange(A.shape[1]), np.concatenate(groups))
    homes = rng.integers(len(groups), size=len(rest))
    groups = [np.union1d(group, rest[homes == i]) for i, group in enumerate(groups)]
    penalty = slep.penalties.Overlapping(groups)
    return partial(objectives, A, y, penalty, n_lambdas=30, min_ratio=0.1)


def window_path(settings, n):
    A, y = regression(settings, 250, n, runs(4, 12))
    penalty = slep.penalties.Overlapping(windows(A.shape[1], 8))
    return partial(objectives, A, y, penalty, n_lambdas=15, min_ratio=0.1)


def stm(settings, m, n, tasks):
    m, hundreds = settings.shape(m, n // 100)
    X, y, _ = recipes.stm(settings.rng(), m, 100 * hundreds, tasks)
    penalty = recipes.layered_tree(100 * hundreds)
    return partial(objectives, X, y, penalty, intercept=False, min_ratio=0.05)


def trait_tree(settings):
    X, Y, _ = recipes.grouped_responses(settings.rng(), *settings.shape(500, 2500), 32)
    return partial(objectives, X, Y, slep.genetics.TreeGuided()(X, Y), n_lambdas=20, min_ratio=0.01)


def tgslmm(settings):
    X, Y, _ = recipes.confounded(settings.rng(), *settings.shape(1000, 5000))
    fit, options = slep.genetics.mixed_path, {"n_lambdas": 20, "min_ratio": 0.01, "tol": 1e-4}
    if "shared_delta" in signature(fit).parameters:  # version 0.1.0 has only the published form
        options |= {"reml": False, "shared_delta": True}
    return lambda: fit(X, Y, slep.genetics.TreeGuided(), **options).lambdas


def tall_validation(settings):
    A, y = regression(settings, 30_000, 250, scattered(100))
    folds = [
        (np.flatnonzero(~held), np.flatnonzero(held))
        for held in np.arange(len(y)) % 10 == np.c_[:10]
    ]
    options = {"cv": folds, "min_ratio": 0.01, "n_jobs": 1, "progress": False}
    return lambda: slep.cross_validate(A, y, slep.penalties.L1(), **options).mean


def sparse_fit(settings):
    rng, (m, n) = settings.rng(), settings.shape(6000, 25_000)
    A = scipy.sparse.random(m, n, 2e-3, "csr", None, rng, rng.standard_normal)
    y = with_noise(rng, A[:, :100] @ rng.standard_normal(100))
    alpha = 0.05 * slep.lambda_max(A, y, slep.penalties.L1()) / m
    return lambda: slep.estimators.SparseRegressor(alpha=alpha).fit(A, y).coef_.sum()


def stability(settings):
    A, y = regression(settings, 250, 300, scattered(20))
    options = {"relative": True, "random_state": 0, "n_jobs": 1, "progress": False}
    options |= {"n_runs": 1000, "standardize": False}
    call = partial(slep.stability_selection, A, y, slep.penalties.L1(), np.geomspace(1, 0.2, 20))
    return lambda: call(**options).frequencies.mean()


def overlapping_least_r(settings, make_groups):
    A, y = regression(settings, 200, 5000, runs(4, 12))
    groups = make_groups(settings.rng(), A.shape[1])
    sizes = np.array([len(group) for group in groups])
    table = np.array([sizes.cumsum() - sizes + 1, sizes.cumsum(), np.sqrt(sizes)])
    opts = {"G": np.concatenate(groups) + 1, "ind": table, "tFlag": 5, "maxIter": 100}
    z = np.abs(A.T @ y).max() * np.array([0.05, 0.02])
    return lambda: slep.overlapping_LeastR(A, y, z, opts).funVal[-1]


def dense_solution(settings, name, m, n):
    A, y = regression(settings, m, n, lambda _, n: np.arange(n))
    y, opts = np.sign(y) if name == "LogisticR" else y, {"rFlag": 1, "tFlag": 5, "maxIter": 200}
    return lambda: getattr(slep, name)(A, y, 0.01, opts).funVal[-1]


# Each call's maker, the ratio to reach, and the relative difference that its numbers may have.
CERTIFIED = {
    "Overlapping, gene sets": (gene_set_path, 3, 2e-6),
    "Overlapping, windows of 8, 1,000 columns": (partial(window_path, n=1000), 3, 2e-6),
    "Overlapping, windows of 8, 4,000 columns": (partial(window_path, n=4000), 3, 2e-6),
    "STM, 6 tasks of 300 x 6,000": (partial(stm, m=300, n=6000, tasks=6), 3, 2e-6),
    "STM, 8 tasks of 600 x 20,000": (partial(stm, m=600, n=20_000, tasks=8), 3, 2e-6),
    "a tree over 32 traits": (trait_tree, 3, 2e-6),
    "TgSLMM, 1,000 x 5,000": (tgslmm, 3, 1e-2),
    "cross_validate, 30,000 x 250": (tall_validation, 3, 1e-3),
    "SparseRegressor, CSR": (sparse_fit, 3, 1e-3),
    "stability_selection, 1,000 runs": (stability, 3, 0.05),
}
TOOLBOX = {
    "overlapping_LeastR, windows of 10": (
        partial(overlapping_least_r, make_groups=lambda _, n: windows(n, 10)),
        3,
        1e-6,
    ),
    "overlapping_LeastR, gene sets": (
        partial(overlapping_least_r, make_groups=partial(gene_sets, count=300)),
        3,
        1e-6,
    ),
    "LogisticR, 20,000 x 300": (
        partial(dense_solution, name="LogisticR", m=20_000, n=300),
        1.5,
        1e-8,
    ),
    "LeastR, 1,000 x 1,000": (partial(dense_solution, name="LeastR", m=1000, n=1000), 1.5, 1e-8),
}
CALLS = CERTIFIED | TOOLBOX


def timed(name, settings):
    """The least seconds, and the call's numbers. Repeats stop after five seconds in all.

    The certified solver has one thread, and the toolbox its default threads.
    """
    call, times = CALLS[name][0](settings), []
    clock = time.perf_counter if name in TOOLBOX else time.process_time
    time.sleep(0.25)  # the threads of NumPy's BLAS still spin
    with threadpool_limits(None if name in TOOLBOX else 1):
        while len(times) <= settings.repeats and sum(times) < 5:
            start = clock()
            numbers = call()
            times.append(clock() - start)
    return min(times), np.ravel(numbers).tolist()


if __name__ == "__main__":
    print(json.dumps(timed(sys.argv[1], Settings(**json.loads(sys.argv[2])))))
