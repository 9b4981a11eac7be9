from itertools import count

import cvxpy as cp
import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from scipy.special import expit

import slep
from slep._ext.penalties.spectrum import Spectrum
from slep._ext.penalties.trace import TraceNorm
from slep.toolbox.solvers import trace_primal_dual

SHAPES = [(9, 4), (4, 9), (6, 6), (7, 1), (1, 7), (60, 40)]
REGRESSIONS = [slep.accel_grad_mlr, slep.mat_primal, slep.mat_dual]


def by_svd(x, rule):
    P, sigma, Qt = np.linalg.svd(x, full_matrices=False)
    return P * rule(sigma) @ Qt


def shrunk(x, tau):
    return by_svd(x, lambda sigma: np.maximum(sigma - tau, 0))


def with_condition(rng, shape, condition):
    return by_svd(rng.standard_normal(shape), lambda s: np.geomspace(1, 1 / condition, len(s)))


def plain_run(loss, gradient, W, lam, iterations, intercept=False):
    """Ji and Ye's method as it is stated, on u = (W, b)."""
    u = before = np.append(W, 0)
    L, alphas, values = 100, (0, 1), []
    for _ in range(iterations):
        s = u + (alphas[0] - 1) / alphas[1] * (u - before)
        before, at_s = u, (s[:-1].reshape(W.shape), s[-1])[: 1 + intercept]
        g = np.append(*gradient(*at_s)) if intercept else np.append(gradient(*at_s), 0)
        while True:
            v = s - g / L
            at_u = (shrunk(v[:-1].reshape(W.shape), lam / L), v[-1])[: 1 + intercept]
            u = np.append(at_u[0], v[-1])
            if loss(*at_u) <= loss(*at_s) + g @ (u - s) + L / 2 * (u - s) @ (u - s):
                break
            L *= 1.1
        values.append(loss(*at_u) + lam * np.linalg.norm(at_u[0], "nuc"))
        alphas = alphas[1], (1 + np.sqrt(1 + 4 * alphas[1] ** 2)) / 2
    return at_u[0], values


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("condition", [3, 200, 1e9])
@pytest.mark.parametrize("scale", [1e-170, 1, 1e170])
def test_the_trace_norm_agrees_with_the_svd(rng, shape, condition, scale):
    x, penalty = with_condition(rng, shape, condition), TraceNorm(*shape)
    for tau in (2, 0.95, 0.5, 1e-7, 0, 0.01, 2, 0.01):
        assert_allclose(
            penalty.proximal(scale * x, scale * tau) / scale, shrunk(x, tau), atol=1e-12
        )
    assert penalty.evaluate(scale * x) / scale == pytest.approx(np.linalg.norm(x, "nuc"), 1e-12)
    assert penalty.dual(scale * x) / scale == pytest.approx(1, 1e-12)
    assert not penalty.proximal(scale * x, penalty.dual(scale * x)).any()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("condition", [3, 200, 1e4])
def test_clip_and_polar_agree_with_the_svd(rng, shape, condition):
    x, spectrum = 2 * with_condition(rng, shape, condition), Spectrum(*shape)
    assert_allclose(spectrum.clip(x), by_svd(x, lambda sigma: np.minimum(sigma, 1)), atol=1e-12)
    assert_allclose(spectrum.polar(x), by_svd(x, np.ones_like), atol=1e-10)


@pytest.mark.parametrize("form", [np.ascontiguousarray, np.asfortranarray, scipy.sparse.csc_array])
@pytest.mark.parametrize(
    "shape", [(80, 20, 12), (25, 40, 12), (15, 90, 12), (30, 5, 9), (30, 70, 1)]
)
@pytest.mark.parametrize("warm", [False, True])
def test_every_way_to_multiply_gives_the_plain_iterates(rng, form, shape, warm):
    m, n, k = shape
    A = 3 * rng.standard_normal((m, n))
    A -= A.mean(axis=0)  # so that a wide A has dependent rows
    Y = A @ rng.standard_normal((n, 2)) @ rng.standard_normal((2, k)) + rng.standard_normal((m, k))
    lam, start = 0.1 * np.linalg.norm(A.T @ Y, 2), warm * rng.standard_normal((n, k))
    W, values = plain_run(
        lambda W: np.sum((A @ W - Y) ** 2) / 2, lambda W: A.T @ (A @ W - Y), start, lam, 12
    )
    fit = slep.accel_grad_mlr(
        form(A), Y, lam, max_itr=11, epsilon=0, W_init=start if warm else None
    )
    assert_allclose(fit.W, W, atol=1e-10)
    assert_allclose(fit.fval_vec, values, rtol=1e-11)


def test_tasks_of_mixed_forms_give_the_plain_iterates(rng):
    A = [3 * rng.standard_normal((m, 8)) for m in (40, 3, 12)]
    Y = [rng.standard_normal(len(part)) for part in A]
    tasks = list(enumerate(zip(A, Y, strict=True)))
    W, values = plain_run(
        lambda W: sum(np.sum((a @ W[:, task] - y) ** 2) for task, (a, y) in tasks) / 2,
        lambda W: np.transpose([a.T @ (a @ W[:, task] - y) for task, (a, y) in tasks]),
        np.zeros((8, 3)),
        2,
        12,
    )
    mixed = [A[0], np.asfortranarray(A[1]), scipy.sparse.coo_matrix(A[2])]
    fit = slep.accel_grad_mtl(mixed, Y, 2, max_itr=11, epsilon=0)
    assert_allclose(fit.W, W, atol=1e-12)
    assert_allclose(fit.fval_vec, values, rtol=1e-12)


@pytest.mark.parametrize("order", "CF")
def test_matrix_samples_in_either_order_give_the_plain_iterates(rng, order):
    A, y = 5 * rng.standard_normal((3, 6, 50)), rng.choice([-1, 1], 50)

    def gradient(W, b):
        slopes = -y * expit(-y * (np.tensordot(W, A) + b))
        return A @ slopes, slopes.sum()

    def loss(W, b):
        return np.logaddexp(0, -y * (np.tensordot(W, A) + b)).sum()

    W, values = plain_run(loss, gradient, np.zeros((3, 6)), 5, 12, intercept=True)
    fit = slep.accel_grad_mc(np.asarray(A, order=order), y, 5, max_itr=12, epsilon=0)
    assert_allclose(fit.W, W, atol=1e-12)
    assert_allclose(fit.fval_vec, values, rtol=1e-12)


def test_the_objective_of_a_close_fit_keeps_its_digits(rng):
    A = rng.standard_normal((30, 4))
    Y = A @ rng.standard_normal((4, 3))
    for fit in (
        slep.accel_grad_mlr(A, Y, 0, max_itr=150),
        slep.accel_grad_mtl([A] * 3, list(Y.T), 0, max_itr=150),
    ):
        assert fit.fval_vec[-1] < 1e-12
        assert fit.fval_vec[-1] == pytest.approx(np.sum((A @ fit.W - Y) ** 2) / 2, 1e-3, abs=1e-26)


def test_rounding_fails_no_trial_of_a_fixed_step(rng):
    A, Y = with_condition(rng, (20, 6), 1), rng.standard_normal((20, 4))
    fit = slep.accel_grad_mlr(A, Y, 0.5, L0=1, gamma=1, epsilon=-1, max_itr=300)
    assert fit.itr_counter == 301
    assert_allclose(fit.W, shrunk(A.T @ Y, 0.5), atol=1e-12)


@pytest.mark.parametrize("solver", [slep.mat_primal, slep.mat_dual])
@pytest.mark.parametrize("shape", [(20, 8), (8, 20)])
@pytest.mark.parametrize("condition", [10, 1e3, 1e12])
def test_the_gap_bounds_the_error_at_any_condition(rng, solver, shape, condition):
    A, Y = with_condition(rng, shape, condition), rng.standard_normal((shape[0], 3))
    if solver is slep.mat_dual and condition == 1e3:
        A, Y = A[:, :2], Y[:, :2]  # the dual method needs about condition² iterations
    W, pobj = solver(A, Y, 0.3, tol=1e-6)
    best = slep.accel_grad_mlr(A, Y, 0.3, L0=1, epsilon=1e-15, max_itr=20000).fval_vec.min() / 0.3
    assert pobj == pytest.approx(np.sum((A @ W - Y) ** 2) / 0.6 + np.linalg.norm(W, "nuc"), 1e-9)
    assert pobj - best <= 1e-6 * (best + 1)


@pytest.mark.parametrize("solver", REGRESSIONS)
def test_the_shape_of_W_follows_Y(rng, solver):
    A, y = rng.standard_normal((9, 4)), rng.standard_normal(9)
    assert solver(A, y, 1).W.shape == (4,)
    assert_allclose(solver(A, y[None], 1).W, solver(A, y, 1).W[:, None])
    assert solver(A[:1], y[None], 1).W.shape == (4, 9)
    assert solver(A[:, :0], y, 1).W.shape == (0,)


@pytest.mark.parametrize("solver", REGRESSIONS)
@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_the_units_of_the_data_do_not_matter(rng, solver, scale):
    A, Y = rng.standard_normal((20, 5)), rng.standard_normal((20, 3))
    opts = {"tol": 1e-12, "epsilon": 1e-15, "max_itr": 1000, "L0": min(scale, 1) ** 2}
    W = solver(scale * A, scale * Y, scale**2, opts).W
    assert_allclose(W, slep.mat_primal(A, Y, 1, tol=1e-12).W, atol=1e-5)


@pytest.mark.parametrize("solver", REGRESSIONS)
def test_overflow_is_rejected(rng, solver):
    with pytest.raises(ValueError, match="overflow"):
        solver(1e200 * rng.standard_normal((9, 4)), 1e200 * rng.standard_normal((9, 3)), 1)


def test_a_corrupt_sparse_matrix_is_rejected():
    A = scipy.sparse.csr_array(np.eye(3))
    A.indices[1] = 7
    with pytest.raises(ValueError, match=r"ind(ex|ices)"):
        slep.accel_grad_mlr(A, np.eye(3), 1)


def in_mixed_units(rng):
    units = np.geomspace(1e-3, 1e3, 10)
    A = (rng.standard_normal((50, 10)) + 3) * units
    return A, A @ np.outer(1 / units, [1, -1, 2, 0.5]) + rng.standard_normal((50, 4))


@pytest.mark.parametrize(
    ("solver", "opts"), [(slep.mat_primal, {}), *((slep.mat_dual, {"alg": alg}) for alg in (2, 3))]
)
@pytest.mark.parametrize(("lam", "tol"), [(1, 1e-3), (300, 1e-3), (1, 1e-7)])
@pytest.mark.filterwarnings("error")
def test_columns_in_mixed_units_reach_the_minimum_promptly(
    rng, monkeypatch, solver, opts, lam, tol
):
    calls = count()

    class Counted(Spectrum):
        def shrink(self, x, tau):
            assert next(calls) < 40_000
            return super().shrink(x, tau)

        def clip(self, x):
            assert next(calls) < 40_000
            return super().clip(x)

    monkeypatch.setattr(trace_primal_dual, "Spectrum", Counted)
    A, Y = in_mixed_units(rng)
    W, pobj = solver(A, Y, lam, opts, tol=tol)
    units, Z = np.linalg.norm(A, axis=0), cp.Variable(W.shape)
    objective = cp.sum_squares(A / units @ Z - Y) / (2 * lam) + cp.normNuc(np.diag(1 / units) @ Z)
    best = cp.Problem(cp.Minimize(objective)).solve("CLARABEL")
    assert pobj == pytest.approx(np.sum((A @ W - Y) ** 2) / (2 * lam) + np.linalg.norm(W, "nuc"))
    assert pobj == pytest.approx(best, abs=max(tol, 1e-6) * (best + 1))
