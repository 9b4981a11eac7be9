"""A penalty's terms are the penalty, and their smoothing has the derivatives that it states."""

import numpy as np
import pytest
from convex import PENALTIES, N

from slep.penalties import GraphFused, ResponseTree

K = 3
EVERY_PENALTY = PENALTIES | {
    "response-tree": ResponseTree([[0], [2], [0, 1], [0, 1, 2]], [1, 0, 2, 0.5]),
    "graphs": GraphFused([(0, 2, -2)], [(j, j + 3, (-1) ** j) for j in range(N - 3)], 0.5, 2),
}


@pytest.mark.parametrize("count", [2, 9, N])
@pytest.mark.parametrize("name", EVERY_PENALTY)
def test_terms_match_the_kernel_and_their_own_differences(name, count, rng):
    penalty, live = EVERY_PENALTY[name], np.sort(rng.choice(N, count, replace=False))
    whole, direction = np.zeros((N, K)), rng.standard_normal(count * K)
    whole[live] = rng.standard_normal((count, K))
    terms, x, h = penalty.terms(live, N, K), whole[live].ravel(), 1e-6
    assert terms.value(x) == pytest.approx(penalty.value(whole))
    assert terms.gradient(x, 2, 1e-12) @ x == pytest.approx(2 * terms.value(x))
    drift, root = terms.expand(x, 2, 0.7)
    assert len(root) == terms.height
    along_x = terms.gradient(x + h * direction, 2, 0.7) - terms.gradient(x - h * direction, 2, 0.7)
    along_mu = terms.gradient(x, 2, 0.7 + h) - terms.gradient(x, 2, 0.7 - h)
    np.testing.assert_allclose(root.T @ root @ direction, along_x / (2 * h), atol=1e-7)
    np.testing.assert_allclose(drift, along_mu / (2 * h), atol=1e-7)
