import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from slep._ext.penalties.ball import Ball
from slep.toolbox.kernels.ball import eplb, epsp


def vectors(rng):
    for n in (1, 2, 7, 300):
        yield rng.standard_normal(n)
        yield rng.integers(-2, 3, n).astype(float)
        yield rng.lognormal(0, 6, n)
        yield -np.ones(n)


def threshold_by_sorting(v, z):
    return np.max((np.cumsum(np.sort(v)[::-1]) - z) / np.arange(1, len(v) + 1))


@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
@pytest.mark.parametrize("share", [0, 1e-6, 0.3, 1, 2])
def test_the_thresholds_are_those_found_by_sorting(rng, scale, share):
    for v in vectors(rng):
        v = scale * v
        z, close = share * np.abs(v).sum(), {"rtol": 0, "atol": 1e-14 * np.abs(v).max()}
        x, threshold, _ = epsp(v, len(v), z, 0)
        assert_allclose(threshold, threshold_by_sorting(v, z), **close)
        assert_array_equal(x, np.maximum(v - threshold, 0))
        x, threshold, _ = eplb(v, len(v), z, 0)
        assert_allclose(threshold, max(threshold_by_sorting(np.abs(v), z), 0), **close)
        assert_array_equal(x, np.sign(v) * np.maximum(np.abs(v) - threshold, 0))


def test_a_radius_of_zero_gives_exact_zeros():
    v = np.full(7, 0.1)
    assert not eplb(v, 7, 0, 0).x.any()
    assert not epsp(v, 7, 0, 0).x.any()


@pytest.mark.parametrize("nonnegative", [False, True])
@pytest.mark.parametrize("k", [1, 3])
def test_no_point_of_the_ball_makes_an_acute_angle_with_the_residual(rng, k, nonnegative):
    V = rng.standard_normal((40, k))
    ball = Ball(40, k, 3.0, nonnegative)
    X = ball.proximal(V, 1)
    pull = np.maximum(V - X, 0) if nonnegative else V - X
    assert np.linalg.norm(X, axis=1).sum() == pytest.approx(3)
    assert np.linalg.norm(pull, axis=1).max() == pytest.approx(ball.threshold)
    assert np.vdot(V - X, X) == pytest.approx(3 * ball.threshold)
    assert (X.min() >= 0) == nonnegative


@pytest.mark.parametrize("kernel", [eplb, epsp])
def test_the_first_n_entries_are_used_and_the_input_is_kept(kernel):
    v = np.array([[3.0, -1.0, np.nan]])
    assert kernel(v, 2.0, 1, None).x.tolist() == [[1], [0]]
    assert_array_equal(v, [[3, -1, np.nan]])


@pytest.mark.parametrize("kernel", [eplb, epsp])
@pytest.mark.parametrize(
    ("v", "n", "z", "message"),
    [
        ([1, 2], 3, 1, "v has 2 entries"),
        ([1, np.inf], 2, 1, "v holds NaN or Inf"),
        ([1, 2], 1.5, 1, "n is 1.5"),
        ([1, 2], 2, -1, "z is -1"),
        ([1, 2], 2, np.nan, "z is NaN"),
        (np.eye(2), 4, 1, "a row or a column"),
    ],
)
def test_bad_input_is_named(kernel, v, n, z, message):
    with pytest.raises(ValueError, match=message):
        kernel(v, n, z, 0)


def test_an_empty_vector_is_in_the_ball_but_has_no_simplex():
    assert eplb([], 0, 1, 0).x.size == 0
    with pytest.raises(ValueError, match="n is 0"):
        epsp([], 0, 1, 0)
