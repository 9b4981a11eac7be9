import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import slep
from slep._ext.penalties.fused import Fused
from slep._ext.penalties.fused_rows import FusedRows

# The smooth signals are those on which scanning gives way to the hulls.
SIGNALS = {
    "noise": lambda rng, n: rng.standard_normal(n),
    "ties": lambda rng, n: 0.1 * np.repeat(rng.integers(-3, 4, n), 3)[:n],
    "walk": lambda rng, n: rng.standard_normal(n).cumsum(),
    "offset": lambda rng, n: 1e6 + rng.standard_normal(n),
    "ramp": lambda rng, n: np.linspace(-1, 1, n),
    "wave": lambda rng, n: np.sin(np.linspace(0, 9, n)) + 1e-3 * rng.standard_normal(n),
    "stairs": lambda rng, n: np.round(np.sin(np.linspace(0, 9, n)), 2),
}


def flsa(v, lambda1, lambda2, n=None):
    return slep.flsa(v, None, lambda1, lambda2, len(v) if n is None else n, 1000, 1e-10, 1, 6)


def tesla_proj(V, lambda1, lambda2, p, n):
    return slep.tesla_proj(V, None, lambda1, lambda2, p, n, 1000, 1e-10, 1, 6)


@pytest.mark.parametrize("signal", SIGNALS)
@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_the_dual_certifies_the_total_variation_step(rng, signal, scale):
    for n in (1, 2, 3, 10, 100, 3000):
        v = scale * SIGNALS[signal](rng, n)
        slack = 1e-14 * n * np.abs(v).max()
        for weight in scale * np.array([0, 1e-3, 0.1, 0.3, 2, 30, 1e9]):
            x, z, infor = flsa(v, 0, weight)
            steps = np.sign(np.diff(x))
            assert_allclose(np.cumsum(x - v), [*z, 0], rtol=0, atol=slack)
            assert (np.abs(z) <= weight).all()
            assert_allclose(z[steps != 0], weight * steps[steps != 0], rtol=0, atol=slack)
            assert infor[3] == np.count_nonzero(steps)
            assert_allclose(Fused(n, 0, weight).proximal(v, 1), x, rtol=0, atol=slack)


def test_flsa_agrees_with_cvxpy(rng):
    v, x = rng.standard_normal(60).cumsum(), cp.Variable(60)
    problem = cp.Problem(cp.Minimize(cp.sum_squares(x - v) / 2 + 0.7 * cp.norm1(x) + 2 * cp.tv(x)))
    problem.solve(cp.CLARABEL)
    ours = flsa(v, 0.7, 2).x
    assert_allclose(ours, x.value, atol=1e-4)
    value = np.sum((ours - v) ** 2) / 2 + Fused(60, 0.7, 2).evaluate(ours)
    assert value == pytest.approx(problem.value)


@pytest.mark.parametrize("signal", ["ties", "stairs"])
@pytest.mark.parametrize("weight", [0.01, 0.1, 1, 10])
def test_equal_neighbours_stay_equal_to_the_last_bit(rng, signal, weight):
    v = SIGNALS[signal](rng, 5000)
    assert not np.diff(flsa(v, 0, weight).x)[np.diff(v) == 0].any()


def test_the_third_figure_is_the_least_weight_that_flattens(rng):
    for _ in range(50):
        v = rng.standard_normal(20)
        least = flsa(v, 0, 0).infor[2]
        assert np.ptp(flsa(v, 0, least).x) == 0 < np.ptp(flsa(v, 0, least * (1 - 1e-9)).x)


@pytest.mark.parametrize("shape", [(1, 1), (4, 1), (1, 2), (6, 9)])
def test_tesla_proj_is_flsa_on_each_row(rng, shape):
    V = np.asfortranarray(rng.standard_normal(shape))
    X, Z, gap = tesla_proj(V, 0.2, 0.4, *shape)
    assert_array_equal(X, [flsa(row, 0.2, 0.4).x for row in V])
    assert_array_equal(Z, [flsa(row, 0.2, 0.4).z for row in V])
    assert_array_equal(gap, np.zeros(shape[0]))


def test_a_row_gives_columns_and_is_left_alone():
    v = np.array([[1.0, 5.0, 3.0, np.nan]])
    x, z, infor = flsa(v, 0, 0.5, 3)
    assert (x.tolist(), z.tolist()) == ([[1.5], [4], [3.5]], [[0.5], [-0.5]])
    assert infor.tolist() == [0, 0, 2, 2]
    assert_array_equal(v, [[1, 5, 3, np.nan]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: flsa([1, 2], -1, 1), "lambda1 is -1"),
        (lambda: flsa([1, 2], 1, -1), "lambda2 is -1"),
        (lambda: flsa([1, np.nan], 1, 1), "v holds NaN"),
        (lambda: flsa([1, 2], 1, 1, 3), "v has 2 entries"),
        (lambda: flsa([], 1, 1), "n is 0"),
        (lambda: tesla_proj(np.eye(3), 1, 1, 2, 3), "V has shape"),
        (lambda: tesla_proj(np.eye(3), 1, 1, 3, 4), "V has shape"),
        (lambda: tesla_proj(np.eye(3), 1, 1, 0, 3), "p is 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("k", [1, 4, 8, 30])
@pytest.mark.parametrize(("l1", "fusion"), [(0, 1), (1.5, 0), (0.2, 3), (0.8, 0.5)])
def test_the_solvers_step_skips_only_rows_that_end_at_zero(rng, k, l1, fusion):
    V = rng.standard_normal((300, k))
    expected = slep.tesla_proj(V, 0, l1, fusion, 300, k, 1000, 1e-10, 1, 6)[0]
    step = FusedRows(300, k, l1 / 2, fusion / 2).proximal(V, 2)
    np.testing.assert_allclose(step, expected, rtol=0, atol=1e-14)
