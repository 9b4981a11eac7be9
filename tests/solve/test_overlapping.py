"""Overlapping groups in awkward layouts, whose proximal steps are solved only roughly."""

import numpy as np
import pytest
from convex import N, assert_certified, make_case
from numpy.lib.stride_tricks import sliding_window_view

import slep
from slep.penalties import Overlapping

pytestmark = [
    pytest.mark.filterwarnings("ignore:Solution may be inaccurate"),
    pytest.mark.filterwarnings("error::slep.ConvergenceWarning"),
]


def windows(n, width):
    return list(sliding_window_view(np.arange(n), width))


def random_sets(rng, n, count, size):
    """The first sets hold every feature once."""
    rest = (rng.choice(n, size, replace=False) for _ in range(count))
    return [*rng.permutation(n).reshape(-1, size), *rest]


LAYOUTS = {
    "windows": lambda rng, n: windows(n, 5),
    "shuffled windows": lambda rng, n: list(rng.permutation(n)[windows(n, 5)]),
    "sets": lambda rng, n: random_sets(rng, n, n // 2, 6),
    "copies": lambda rng, n: 3 * random_sets(rng, n, 3, n // 4),
    "nested": lambda rng, n: [np.arange(first, n) for first in range(0, n, 2)],
    "one huge": lambda rng, n: [np.arange(n), *random_sets(rng, n, n // 2, 3)],
}


@pytest.mark.parametrize("l1_ratio", [0, 0.3])
@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_raw_columns_and_weightless_groups_reach_the_optimum(layout, loss, l1_ratio, rng):
    groups = LAYOUTS[layout](rng, N)
    weights = rng.uniform(0.3, 3, len(groups))
    groups, weights = [*groups, np.arange(3, 11), np.arange(N)], [*weights, 0, 0]
    case = make_case(rng, Overlapping(groups, weights, l1_ratio), loss, m=40)
    case.A = case.A * 10 ** rng.uniform(-1.5, 1.5, N)
    assert_certified(case, share=0.05)


@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_tight_path_is_a_fixed_point_of_exact_steps(layout, loss, rng):
    A = rng.standard_normal((50, 120))
    y = np.sign(A[:, 10:20].sum(axis=1) + rng.standard_normal(50))
    penalty = Overlapping(LAYOUTS[layout](rng, 120))
    options = {"loss": loss, "n_lambdas": 6, "min_ratio": 0.05, "intercept": False}
    fits = slep.path(A, y, penalty, tol=1e-11, **options)
    assert fits.iterations.max() < 1000
    for x, lam in zip(fits.coef, fits.lambdas, strict=True):
        slope = A @ x - y if loss == "squares" else -y / (1 + np.exp(y * (A @ x))) / 50
        moved = penalty.kernel(120, 1).proximal(x - A.T @ slope / lam, 1)
        assert moved == pytest.approx(x, abs=1e-6)


@pytest.mark.parametrize("width", [30, 100])
def test_wide_windows_do_not_depend_on_the_order_of_the_features(width, rng):
    v, order, groups = rng.standard_normal(300), rng.permutation(300), windows(300, width)
    chain, shuffled = (Overlapping(g).kernel(300, 1) for g in (groups, list(order[groups])))
    for tau in np.array([0.2, 0.6, 0.9]) / width:
        theirs = shuffled.proximal(v[np.argsort(order)], tau)[order]
        assert chain.proximal(v, tau) == pytest.approx(theirs, abs=1e-9)


def test_rounding_in_a_sum_over_very_many_groups_does_not_stall_a_step():
    count = 50_000
    kernel = Overlapping(count * [[0, 1, 2, 3]]).kernel(4, 1)
    for share in 0.3, 0.5, 0.7:
        x, _, summary = kernel.reported_proximal(np.ones(4), 0, share / count)
        assert x == pytest.approx(1 - share, rel=1e-9)
        assert summary[3] < 100
