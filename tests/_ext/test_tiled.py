import numpy as np
import pytest

from slep._ext.core.thread_pool import ThreadPool
from slep._ext.core.tiled import cholesky, upper_gram


@pytest.mark.parametrize("n", [1, 7, 48, 49, 300])
def test_the_factor_is_lapacks_and_spares_the_upper_triangle(n, rng):
    A = rng.standard_normal((n + 5, n))
    gram = np.asfortranarray(A.T @ A)
    factor = gram.copy("F")
    assert cholesky(factor)
    np.testing.assert_allclose(factor, np.linalg.cholesky(gram) + np.triu(gram, 1), atol=1e-10)
    gram[-1, -1] = -1
    assert not cholesky(gram)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(2, 2), (900, 5), (700, 130)])
def test_a_gram_matrix_in_tiles_is_numpys(shape, order, rng):
    block = np.asarray(rng.standard_normal((shape[0] + 3, shape[1])), order=order)[3:]
    found = upper_gram(ThreadPool(2), block)
    np.testing.assert_allclose(np.triu(found), np.triu(block.T @ block), atol=1e-10)
