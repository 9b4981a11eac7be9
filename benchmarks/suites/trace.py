"""The trace-norm solvers against a floor: their products and SVDs alone, in NumPy.

The floor counts one trial per iteration, and so none of the failed ones. The answers are checked
by their objective, computed afresh.
"""

from functools import partial

import numpy as np
import scipy.sparse

import slep
from benchmarks.data import correlated_design, with_noise
from benchmarks.harness import Comparison, least_time

RANK = 3


def low_rank(rng, n, k):
    return rng.standard_normal((n, RANK)) @ rng.standard_normal((RANK, k))


def regression(settings, shape, k, density=None):
    rng, (m, n) = settings.rng(), settings.shape(*shape)
    if density is None:
        A = correlated_design(rng, m, n, settings.correlation)
    else:
        A = scipy.sparse.csr_array(scipy.sparse.random(m, n, density, random_state=rng))
    Y = with_noise(rng, A @ low_rank(rng, n, k))
    return A, Y, 0.05 * np.linalg.norm(A.T @ Y, 2)


def decompose(W):
    P, _, Qt = np.linalg.svd(W, full_matrices=False)
    return P @ Qt


def compare(settings, solve, loss, lam, iteration):
    fit = solve()
    objective = loss(fit) + lam * np.linalg.norm(fit.W, "nuc")
    np.testing.assert_allclose(fit.fval_vec[-1], objective, rtol=1e-9)
    point = settings.rng().standard_normal(fit.W.shape)
    floor = least_time(lambda: iteration(decompose(point)), settings.repeats) * fit.itr_counter
    ours = least_time(solve, settings.repeats)
    return Comparison("floor", floor, ours, target=1, note=f"{fit.itr_counter} iterations")


def responses(settings, *problem):
    A, Y, lam = regression(settings, *problem)
    solve = partial(slep.accel_grad_mlr, A, Y, lam)
    return compare(
        settings, solve, lambda fit: np.sum((A @ fit.W - Y) ** 2) / 2, lam, lambda W: A.T @ (A @ W)
    )


def tasks(settings, shape, k):
    rng, (m, n) = settings.rng(), settings.shape(*shape)
    A = [correlated_design(rng, m, n, settings.correlation) for _ in range(k)]

    def fitted(W):
        return [part @ w for part, w in zip(A, W.T, strict=True)]

    def correlations(Y):
        return [part.T @ y for part, y in zip(A, Y, strict=True)]

    Y = with_noise(rng, np.array(fitted(low_rank(rng, n, k))))
    lam = 0.05 * np.linalg.norm(correlations(Y), 2)
    return compare(
        settings,
        partial(slep.accel_grad_mtl, A, list(Y), lam),
        lambda fit: np.sum((fitted(fit.W) - Y) ** 2) / 2,
        lam,
        lambda W: correlations(fitted(W)),
    )


def matrices(settings, shape):
    rng, (m, r) = settings.rng(), settings.shape(*shape)
    A = rng.standard_normal((r, r, m))
    flat = A.reshape(r * r, m)
    y = np.sign(with_noise(rng, low_rank(rng, r, r).ravel() @ flat))
    lam = 0.05 * np.linalg.norm(A @ y, 2)
    return compare(
        settings,
        partial(slep.accel_grad_mc, A, y, lam),
        lambda fit: np.logaddexp(0, -y * (fit.W.ravel() @ flat + fit.b)).sum(),
        lam,
        lambda W: flat @ (W.ravel() @ flat),
    )


def to_a_gap(settings, solver, shape, k):
    """The floor is the SVD of A, and one SVD per iteration."""
    A, Y, lam = regression(settings, shape, k)
    W, pobj = solver(A, Y, lam)
    objective = np.sum((A @ W - Y) ** 2) / (2 * lam) + np.linalg.norm(W, "nuc")
    np.testing.assert_allclose(pobj, objective, rtol=1e-9)
    iterations = count_iterations(partial(solver, A, Y, lam), pobj, solver is slep.mat_primal)
    point = settings.rng().standard_normal((min(A.shape), k))
    floor = least_time(partial(np.linalg.svd, A, full_matrices=False), settings.repeats)
    floor += iterations * least_time(partial(decompose, point), settings.repeats)
    ours = least_time(partial(solver, A, Y, lam), settings.repeats)
    return Comparison("floor", floor, ours, target=1, note=f"{iterations} iterations")


def count_iterations(solve, pobj, is_primal):
    """These solvers report no count, but any tol is met at the first test, which freq places."""
    stride = 5 if is_primal else 10
    for freq in range(10, 10**4, 10):
        if np.isclose(solve(tol=np.inf, freq=freq).pobj, pobj, rtol=1e-13, atol=0):
            return freq // 10 * stride
    raise AssertionError("no iteration gives the solver's objective")


def workloads(settings):
    regressions = [((30, 12), 5), ((5000, 500), 50), ((1000, 1000), 100), ((300, 5000), 30)]
    for shape, k in regressions:
        yield f"accel_grad_mlr {shape}, k = {k}", partial(responses, settings, shape, k)
    sparse = (5000, 3000), 20, 0.01
    yield "accel_grad_mlr (5000, 3000) at 1%, k = 20", partial(responses, settings, *sparse)
    for shape, k in [((20, 10), 4), ((2000, 200), 20), ((100, 2000), 20)]:
        yield f"accel_grad_mtl {shape}, k = {k}", partial(tasks, settings, shape, k)
    for m, r in [(40, 5), (10000, 4), (500, 30), (2000, 64)]:
        yield f"accel_grad_mc {m} of {r} x {r}", partial(matrices, settings, (m, r))
    for solver in (slep.mat_primal, slep.mat_dual):
        for shape, k in [regressions[0], regressions[1], regressions[3]]:
            name = f"{solver.__name__} {shape}, k = {k}"
            yield name, partial(to_a_gap, settings, solver, shape, k)
