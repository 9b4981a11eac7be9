"""The compiled set-up steps agree with NumPy."""

import numpy as np
import pytest

from slep._ext.core.small import are_rows, extent, gathered

FORMS = [
    np.ascontiguousarray,
    np.asfortranarray,
    lambda A: A[::-1, ::2],
    lambda A: A.astype(">f8"),
    lambda A: A.astype(np.float32),
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("count", [0, 1, 7, 8, 9, 16, 45])
def test_gathering_is_indexing(rng, form, count):
    A, rows = form(rng.standard_normal((20, 5))), rng.integers(20, size=count)
    for chosen in rows, rows[::-1], rows.astype(np.int16), rows - 20:
        assert np.array_equal(gathered(A, chosen), A[chosen])


def test_rows_outside_the_matrix_are_refused():
    assert [are_rows(np.array([0, i]), 3) for i in (-1, 2, 3)] == [False, True, False]
    with pytest.raises(IndexError):
        gathered(np.ones((3, 2)), np.array([3]))


@pytest.mark.parametrize("form", FORMS)
def test_the_extent_is_the_least_and_the_greatest(rng, form):
    values = form(rng.standard_normal((4, 6)))
    assert extent(values) == (values.min(), values.max())
