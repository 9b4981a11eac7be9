"""Columns that all share one factor, where sweeps in a fixed order are very slow."""

import numpy as np
import pytest

import slep
from slep import penalties

M, N = 150, 1000
WINDOWS = [np.arange(j, j + 10) for j in range(0, N - 5, 5)]


def study(k):
    rng = np.random.default_rng(k)
    A = rng.standard_normal((M, N)) + rng.standard_normal((M, 1))
    signal = A[:, :60] @ rng.standard_normal((60, k))
    return A, signal + 0.5 * signal.std() * rng.standard_normal(signal.shape)


@pytest.mark.parametrize(
    ("penalty", "k", "most"),
    [
        (penalties.Group(np.arange(N) // 5), 1, 5500),
        (penalties.Group(), 10, 3000),
        (penalties.LatentGroup(WINDOWS), 1, 7000),
    ],
    ids=["groups", "rows", "latent groups"],
)
def test_a_path_needs_few_sweeps_and_is_the_same_in_each_run(penalty, k, most):
    """In a fixed order, each takes about 8,000 or more."""
    A, Y = study(k)
    first, second = (slep.path(A, Y, penalty, n_lambdas=10, min_ratio=0.01) for _ in range(2))
    assert first.converged.all()
    assert first.iterations.sum() < most
    np.testing.assert_array_equal(first.coef, second.coef)
