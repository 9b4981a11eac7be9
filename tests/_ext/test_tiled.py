import numpy as np
import pytest

from slep._ext.core.tiled import cholesky


@pytest.mark.parametrize("n", [1, 7, 48, 49, 300])
def test_the_factor_is_lapacks_and_spares_the_upper_triangle(n, rng):
    A = rng.standard_normal((n + 5, n))
    gram = np.asfortranarray(A.T @ A)
    factor = gram.copy("F")
    assert cholesky(factor)
    np.testing.assert_allclose(factor, np.linalg.cholesky(gram) + np.triu(gram, 1), atol=1e-10)
    gram[-1, -1] = -1
    assert not cholesky(gram)
