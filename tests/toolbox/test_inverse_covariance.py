import cvxpy as cp
import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import slep


def correlations(rng, m, n, common=0.0):
    samples = rng.standard_normal((m, n))
    samples[:, 1:] += 0.7 * samples[:, :-1]
    return np.corrcoef((samples + common * rng.standard_normal((m, 1))).T)


def both(S, lam, maxIter=1000, xtol=1e-4):
    n = len(S)
    return slep.invCov(np.empty((n, n)), np.empty((n, n)), S, lam, 0, n, 1, 1, 1, maxIter, xtol)


def assert_optimal(Theta, S, lam, tol=1e-6):
    assert_array_equal(Theta, Theta.T)
    assert np.linalg.eigvalsh(Theta)[0] > 0
    slope = (np.linalg.inv(Theta) - S) / lam
    assert np.abs(slope).max() <= 1 + tol
    assert_allclose(slope[Theta != 0], np.sign(Theta[Theta != 0]), atol=tol)


def plain_sweeps(S, lam, count):
    """W after some sweeps, each lasso being solved through its box-constrained dual."""
    W = S + lam * np.eye(len(S))
    for j in list(range(len(S))) * count:
        rest = np.arange(len(S)) != j
        whiten = np.linalg.inv(np.linalg.cholesky(W[rest][:, rest]))
        box = S[j, rest] - lam, S[j, rest] + lam
        fit = scipy.optimize.lsq_linear(whiten, np.zeros(len(whiten)), box, "bvls", tol=1e-14)
        W[j, rest] = W[rest, j] = fit.x
    return W


@pytest.mark.parametrize(
    ("m", "n", "common", "lam"),
    [
        (50, 8, 0, 0.1),
        (300, 120, 0, 0.45),
        (300, 120, 0, 0.1),
        (300, 120, 0, 0.003),
        (20, 70, 0, 0.01),
        (200, 70, 5, 0.01),
    ],
)
def test_the_result_meets_the_optimality_conditions(rng, m, n, common, lam):
    S = correlations(rng, m, n, common)
    assert_optimal(slep.sparseInverseCovariance(S, lam, xtol=0), S, lam)


def test_the_result_agrees_with_cvxpy(rng):
    S, Theta = correlations(rng, 5, 7), cp.Variable((7, 7), symmetric=True)
    objective = cp.log_det(Theta) - cp.trace(S @ Theta) - 0.1 * cp.sum(cp.abs(Theta))
    cp.Problem(cp.Maximize(objective)).solve("CLARABEL")
    assert_allclose(slep.sparseInverseCovariance(S, 0.1), Theta.value, atol=1e-3)


@pytest.mark.parametrize("count", [1, 2])
def test_a_short_run_makes_the_sweeps_of_exact_lassos(rng, count):
    S = correlations(rng, 10, 16)
    assert_allclose(both(S, 0.03, maxIter=count).W, plain_sweeps(S, 0.03, count + 1), atol=1e-10)


@pytest.mark.parametrize("xtol", [10, 0.1, 1e-4])
def test_rough_lassos_do_not_show_in_the_result(rng, xtol):
    S = correlations(rng, 300, 120)
    exact = slep.sparseInverseCovariance(S, 0.005, xtol=xtol, maxIter=99)
    rough = slep.sparseInverseCovariance(S, 0.005, xtol=xtol)
    assert_allclose(rough, exact, rtol=0, atol=5e-7 * exact.max())


def test_shuffled_blocks_are_solved_as_they_are_alone(rng):
    blocks = [correlations(rng, 80, n) for n in (40, 2, 25)] + [np.eye(5)]
    order = np.ix_(*[rng.permutation(72)] * 2)
    Theta, W = both(scipy.linalg.block_diag(*blocks)[order], 0.1, xtol=1e-10)
    alone = [slep.sparseInverseCovariance(block, 0.1, xtol=1e-10) for block in blocks]
    assert_allclose(Theta, scipy.linalg.block_diag(*alone)[order], atol=1e-9)
    assert_allclose(Theta @ W, np.eye(72), atol=1e-9)


def test_a_singular_S_with_a_tiny_lambda_gives_a_definite_result(rng):
    Theta = slep.sparseInverseCovariance(correlations(rng, 5, 50), 1e-5)
    assert np.linalg.eigvalsh(Theta)[0] > 0


def test_an_indefinite_S_is_solved_exactly_when_it_has_a_maximiser():
    # W is definite when its off-diagonal entries, -0.9 + λ, are above -(1 + λ)/2.
    S, least = 1.9 * np.eye(3) - 0.9, 0.8 / 3
    assert_optimal(slep.sparseInverseCovariance(S, least + 0.01, xtol=0), S, least + 0.01)
    with pytest.raises(ValueError, match="no maximiser"):
        slep.sparseInverseCovariance(S, least - 0.01)


@pytest.mark.parametrize("n", [1, 9, 70])
def test_lambda_zero_gives_the_inverse(rng, n):
    S = np.atleast_2d(correlations(rng, 200, n))
    assert_allclose(slep.sparseInverseCovariance(S, 0) @ S, np.eye(n), atol=1e-12)


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_the_units_do_not_matter(rng, scale):
    S = correlations(rng, 30, 12)
    scaled = slep.sparseInverseCovariance(scale * S, scale * 0.05, xtol=0)
    assert_allclose(scale * scaled, slep.sparseInverseCovariance(S, 0.05, xtol=0), atol=1e-11)


@pytest.mark.parametrize("scale", [1e-150, 1e-8, 1e5])
@pytest.mark.parametrize(("m", "n", "lam"), [(30, 12, 0.02), (8, 20, 0.01), (200, 90, 0.3)])
def test_the_default_stop_is_that_of_a_correlation_matrix_in_any_unit(rng, scale, m, n, lam):
    S = correlations(rng, m, n)
    scaled = slep.sparseInverseCovariance(scale * S, scale * lam)
    assert_allclose(scale * scaled, slep.sparseInverseCovariance(S, lam, xtol=1e-4), atol=1e-8)


def test_large_variances_do_not_end_the_sweeps_of_small_ones(rng):
    S = correlations(rng, 30, 12, common=2)
    mixed = scipy.linalg.block_diag(1e6 * np.eye(13), 1e-6 * S)
    Theta = slep.sparseInverseCovariance(mixed, 0.02e-6)[13:, 13:]
    assert_optimal(1e-6 * Theta, S, 0.02, tol=1e-3)


def test_variances_may_differ_widely(rng):
    roots = np.logspace(-1, 4, 12)
    S = correlations(rng, 30, 12) * np.outer(roots, roots)
    Theta, W = both(S, 0.01, xtol=0)
    assert_allclose(roots[:, None] * (Theta @ W) / roots, np.eye(12), atol=1e-10)
    assert np.abs(W - S).max() <= 0.01 + 1e-6


@pytest.mark.parametrize("form", [scipy.sparse.csr_array, np.float32, np.int64, np.ndarray.tolist])
def test_other_forms_of_S_are_converted(form):
    S = np.array([[4.0, 2, 0], [2, 5, 1], [0, 1, 3]])
    assert_array_equal(
        slep.sparseInverseCovariance(form(S), 0.5), slep.sparseInverseCovariance(S, 0.5)
    )


def test_a_slight_asymmetry_is_averaged(rng):
    S = correlations(rng, 30, 6) + 1e-9 * rng.standard_normal((6, 6))
    assert_array_equal(both(S, 0.1).Theta, both((S + S.T) / 2, 0.1).Theta)


def test_invCov_overwrites_its_first_two_arguments_only(rng):
    S = correlations(rng, 30, 6)
    Theta, W, before = np.full((6, 6), np.nan), np.full((6, 6), np.nan, order="F"), S.copy()
    result = slep.invCov(Theta, W, S, 0.1, 0, 6, 1000, 1e-6, 1e-4, 1000, 1e-4)
    assert result.Theta is Theta
    assert result.W is W
    assert_array_equal(Theta, slep.sparseInverseCovariance(S, 0.1))
    assert_allclose(W @ Theta, np.eye(6), atol=1e-5)
    assert_array_equal(S, before)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda W: W,
        lambda W: W.T,
        lambda W: W.tolist(),
        lambda W: np.float32(W),
        lambda W: np.zeros((3, 4)),
        lambda W: np.broadcast_to(0.0, (3, 3)),
    ],
)
def test_invCov_rejects_arrays_that_it_cannot_fill(spoil):
    W = np.zeros((3, 3))
    with pytest.raises(ValueError, match="Theta"):
        slep.invCov(spoil(W), W, np.eye(3), 0.1, 0, 3, 1000, 1e-6, 1e-4, 1000, 1e-4)


def test_invCov_rejects_another_n():
    with pytest.raises(ValueError, match="n is 4"):
        slep.invCov(np.eye(4), np.eye(4), np.eye(3), 0.1, 0, 4, 1000, 1e-6, 1e-4, 1000, 1e-4)
