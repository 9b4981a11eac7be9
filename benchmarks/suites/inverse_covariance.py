"""sparseInverseCovariance against scikit-learn's graphical_lasso, one thread each.

Each runs at the loosest tolerance of a ladder that brings Θ within the stated distance of the
maximiser, relative to its largest entry.
"""

import time
import warnings
from functools import partial

import numpy as np
from sklearn.covariance import graphical_lasso
from threadpoolctl import threadpool_limits

import slep
from benchmarks.data import correlated_design
from benchmarks.harness import Comparison, least_time


def chain(rng, m, n, correlation):
    return correlated_design(rng, m, n, correlation)


def factors(rng, m, n, correlation):
    """Five common factors on top of the chain, so that the lassos are ill-conditioned."""
    common = rng.standard_normal((m, 5)) @ rng.standard_normal((5, n))
    return chain(rng, m, n, correlation) + 0.3 * common


def ours(S, lam, tol):
    return slep.sparseInverseCovariance(S, lam, xtol=tol * len(S))


def theirs(S, lam, tol):
    # scikit-learn leaves the diagonal out of the penalty, and stops on a gap that is crude unless
    # its lassos are tighter than it.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        shifted = S + lam * np.eye(len(S))
        return graphical_lasso(shifted, lam, tol=tol, enet_tol=tol / 1000, max_iter=30)[1]


def time_to_accuracy(solver, S, lam, best, accuracy, repeats):
    for tol in 10.0 ** -np.arange(10):
        start = time.perf_counter()
        Theta = solver(S, lam, tol)
        seconds = time.perf_counter() - start
        if np.abs(Theta - best).max() <= accuracy * best.max():
            return seconds if seconds > 1 else least_time(partial(solver, S, lam, tol), repeats)
    raise AssertionError(f"{solver.__name__} did not reach the maximiser")


def measure(settings, samples, shape, lam, accuracy):
    m, n = settings.shape(*shape)
    S = np.corrcoef(samples(settings.rng(), m, n, settings.correlation).T)
    with threadpool_limits(1):
        best = ours(S, lam, 1e-9)
        seconds = [
            time_to_accuracy(f, S, lam, best, accuracy, settings.repeats) for f in (theirs, ours)
        ]
    note = f"{np.count_nonzero(best) / best.size:.1%} non-zero"
    return Comparison("scikit-learn", *seconds, target=2, note=note)


def workloads(settings):
    for samples, shape, lam in [
        (chain, (200, 20), 0.1),
        (chain, (1000, 500), 0.5),
        (chain, (1000, 500), 0.1),
        (chain, (1000, 500), 0.02),
        (chain, (1000, 500), 0.005),
        (chain, (200, 500), 0.05),
        (factors, (1000, 500), 0.1),
        (factors, (1000, 500), 0.02),
    ]:
        name = f"{samples.__name__}, {shape[0]} samples of {shape[1]}, lambda {lam}"
        for accuracy in (1e-4, 1e-5):
            yield (
                f"{name}, to {accuracy:g}",
                partial(measure, settings, samples, shape, lam, accuracy),
            )
