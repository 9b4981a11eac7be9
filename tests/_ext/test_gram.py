import numpy as np
import pytest

import slep._core.gram
from slep._core.gram import gram_matrix
from slep._ext.core.thread_pool import ThreadPool
from slep._ext.simd.gram import upper_gram

STORAGES = {
    "rows": np.ascontiguousarray,
    "columns": np.asfortranarray,
    "strided": lambda A: A.repeat(2, axis=1)[::-1, ::2],
    "singles": lambda A: A.astype(np.float32),
}


@pytest.mark.parametrize("is_own", [True, False])
@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("shape", [(2, 1), (129, 8), (900, 22), (5000, 61)])
def test_the_gram_matrix_is_that_of_the_normalised_rows(shape, storage, is_own, rng, monkeypatch):
    monkeypatch.setattr(slep._core.gram, "BEATS_BLAS", is_own)
    (m, n), A = shape, STORAGES[storage](rng.standard_normal(shape))
    centre, scale, row_scale = rng.random(n), rng.random(n), rng.integers(3, size=m) * 1.0
    y = rng.standard_normal((m, 3)) * row_scale[:, None]
    whole = np.hstack([(A - centre) * scale * row_scale[:, None], y])
    A[row_scale == 0] = np.nan
    found = gram_matrix(A, y, centre, scale, row_scale)
    np.testing.assert_allclose(np.triu(found), np.triu(whole.T @ whole), atol=1e-10)


def test_every_number_of_threads_gives_the_same_bits(rng):
    A, y, ones = rng.standard_normal((9000, 30)), rng.standard_normal((9000, 1)), np.ones(9000)
    parts = A, y, np.arange(9000), ones[:30], ones[:30], ones
    pools = ThreadPool(1), ThreadPool(3)
    np.testing.assert_array_equal(*(upper_gram(pool, *parts) for pool in pools))
    assert pools[1].started == 2


def test_factors_that_cannot_be_read_are_refused():
    A, rows, ones = np.ones((4, 4)), np.arange(4), np.ones(4)
    with pytest.raises(TypeError, match="matrix of doubles"):
        upper_gram(ThreadPool(), A.astype(np.float32), A, rows, ones, ones, ones)
    with pytest.raises(ValueError, match="lengths"):
        upper_gram(ThreadPool(), A, A[:3], rows, ones, ones, ones)
