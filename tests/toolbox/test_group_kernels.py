import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import slep

EXPONENTS = [1, 1 + 1e-9, 1.01, 1.5, 2, 2.5, 3, 50, 1000, 9e5, np.inf]


def norm(v, q):
    largest = np.abs(v).max()
    return largest and largest * np.linalg.norm(v / largest, q)


def dual(q):
    return np.inf if q == 1 else 1 / (1 - 1 / q)


def vectors(rng):
    for n in (1, 2, 11, 300):
        yield rng.standard_normal(n)
        yield rng.lognormal(0, 5, n)
        yield np.r_[2, rng.integers(-2, 3, n - 1)]
        yield 1 + 1e-6 * rng.random(n)


@pytest.mark.parametrize("q", EXPONENTS)
@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_what_the_lq_step_removes_is_a_subgradient(rng, q, scale):
    for v in vectors(rng):
        v, slack = v / np.abs(v).max(), 1e-13 * len(v)
        for share in (1e-20, 1e-9, 0.1, 0.6, 0.999, 1 - 1e-12):
            rho = share * norm(v, dual(q))
            x = slep.epp(scale * v, len(v), scale * rho, q, 0).x / scale
            assert norm(v - x, dual(q)) <= rho + slack
            assert (v - x) @ x == pytest.approx(rho * norm(x, q), rel=0, abs=slack)
        assert not slep.epp(scale * v, len(v), scale * rho * (1 + 1e-11), q, 0).x.any()


@pytest.mark.parametrize("q", [1.2, 1.5, 3, 7])
def test_the_multiplier_solves_the_equation_of_each_entry(rng, q):
    v = rng.standard_normal(20)
    x, c, _ = slep.epp(v, 20, 0.8, q, 0)
    assert_allclose(np.abs(x) + c * np.abs(x) ** (q - 1), np.abs(v), rtol=1e-12)


@pytest.mark.parametrize("q", [1, 1.5, 2, 4, np.inf])
def test_blocks_and_rows_take_the_step_one_by_one(rng, q):
    V, rho, cuts = rng.standard_normal((4, 5)), [0.5, 9, 0, 1, 9], [0, 1, 1, 7, 17, 20]
    assert_allclose(slep.eppMatrix(V, 4, 5, 1, q), [slep.epp(v, 5, 1, q, 0).x for v in V])
    blocks = zip(np.split(V.ravel(), cuts[1:-1]), rho, strict=True)
    expected = np.concatenate([slep.epp(v, len(v), weight, q, 0).x for v, weight in blocks])
    assert_allclose(slep.eppVector(V.ravel(), cuts, 5, 20, rho, q), expected)


@pytest.mark.parametrize("q", EXPONENTS)
def test_a_block_takes_its_own_step_whatever_its_neighbours_are(rng, q):
    sizes = np.r_[rng.integers(1, 12, 70), rng.choice([1, 8, 9, 16, 48, 49, 130], 50)]
    blocks = [10 ** rng.uniform(-140, 140) * rng.standard_normal(size) for size in sizes]
    rho = [rng.choice([0, 1e-9, 0.3, 0.9, 1 - 1e-9, 2]) * norm(v, dual(q)) for v in blocks]
    cuts = np.r_[0, sizes.cumsum()]
    whole = slep.eppVector(np.concatenate(blocks), cuts, len(sizes), cuts[-1], rho, q)
    for x, v, weight in zip(np.split(whole, cuts[1:-1]), blocks, rho, strict=True):
        alone = slep.epp(v, len(v), weight, q, 0).x
        assert_allclose(x, alone, rtol=0, atol=1e-13 * np.abs(v).max())


@pytest.mark.parametrize(("pflag", "q"), [(2, 2), (0, np.inf)])
def test_the_sparse_group_step_agrees_with_cvxpy(rng, pflag, q):
    V, X = rng.standard_normal((12, 4)), cp.Variable((12, 4))
    sums = cp.hstack([cp.sum(cp.abs(X)), cp.sum(cp.norm(X, q, axis=1))])
    cp.Problem(cp.Minimize(cp.sum_squares(X - V) / 2 + sums @ [0.3, 0.9])).solve(cp.CLARABEL)
    ours, normx = slep.epsgLasso(V, 12, 4, 0.3, 0.9, pflag)
    assert_allclose(ours, X.value, atol=1e-3)
    X.value = ours
    assert_allclose(normx, sums.value)


@pytest.mark.parametrize("k", [1, 4])
@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_a_cone_projection_splits_a_point_between_the_cone_and_its_polar(rng, k, scale):
    U, v = rng.integers(-2, 3, (200, k)), rng.integers(-4, 5, 200)
    X, t = (part / scale for part in slep.ep21R(scale * U, scale * v, 200, k))
    assert (np.linalg.norm(X, axis=1) <= t + 1e-14).all()
    assert (np.linalg.norm(U - X, axis=1) <= t - v + 1e-14).all()
    assert_allclose(np.sum(X * (U - X), axis=1), t * (t - v), atol=1e-13)


def test_the_three_cone_projections_agree(rng):
    U, v = rng.standard_normal((2, 50, 3))
    X, t = slep.ep21R(U, v[:, 0], 50, 3)
    by_blocks = slep.eppVectorR(U.ravel(), v[:, 0], np.arange(0, 151, 3), 150, 50)
    assert_array_equal(np.append(*by_blocks), np.append(X, t))
    by_entries = slep.ep1R(U[:, 0], v[:, 0], 50)
    assert_array_equal(np.append(*by_entries), np.append(*slep.ep21R(U, v[:, 0], 50, 1)))


def test_the_row_ball_projection_is_that_of_the_row_norms(rng):
    V = rng.standard_normal((30, 3)) * (np.arange(30) > 0)[:, None]
    lengths = np.linalg.norm(V, axis=1)
    X, threshold, _ = slep.ep21d(V, 30, 3, 6, 0)
    shortened = slep.eplb(lengths, 30, 6, 0)
    assert threshold == pytest.approx(shortened.lambda_)
    assert_allclose(X * lengths[:, None], V * shortened.x[:, None])
