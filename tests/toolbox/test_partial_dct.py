import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from recorded import assert_recorded, cases_of, data_of

import slep

DATA = data_of("partialDCT")


def test_the_operator_is_its_stated_matrix():
    n, J = 11, np.array([7, 1, 11, 4])
    angles = np.pi * np.outer(J - 1, 2 * np.arange(1, n + 1) - 1) / (2 * n)
    D = np.sqrt(np.where(J == 1, 1, 2) / n)[:, None] * np.cos(angles)
    A = slep.partialDCT(n, 4, [*J, 7, np.nan])
    assert (A.n, A.m, A.shape, A.T.shape) == (11, 4, (4, 11), (11, 4))
    assert_array_equal(A.J, J)
    assert_allclose(A @ np.eye(n, dtype=np.float32), D, atol=1e-14)
    assert_allclose(A.T @ np.eye(4, dtype=int), D.T, atol=1e-14)
    assert_allclose(np.ones(n) @ A.T, D.sum(axis=1), atol=1e-14)
    assert A.T.T is A


def test_the_products_are_the_recorded_ones():
    A = slep.partialDCT(DATA["n"], DATA["m"], DATA["J"])
    assert_allclose(A @ DATA["x"], DATA["Dx"], atol=1e-13)
    assert_allclose(A.T @ DATA["y"], DATA["Dty"], atol=1e-13)


@pytest.mark.parametrize("case", [c for c in cases_of("partialDCT") if c.kind != "error"], ids=str)
def test_a_solver_gives_for_the_operator_what_is_recorded(case, tmp_path):
    A = slep.partialDCT(DATA["n"], DATA["m"], DATA["J"])
    assert_recorded(getattr(slep, case.fn)(A, *case.arguments(tmp_path)[1:]), case)


@pytest.mark.parametrize("given", [{}, {"mu": np.zeros(4)}, {"nu": np.ones(4)}])
def test_normalising_needs_both_mu_and_nu(given):
    with pytest.raises(ValueError, match=r"mu|nu"):
        slep.LeastR(slep.partialDCT(4, 2, [1, 3]), [1, 2], 0.1, given, nFlag=1)


@pytest.mark.parametrize("J", [[1, 2], [1, 2, 2], [0, 1, 2], [1, 2, 6], [1, 2, 2.5]])
def test_bad_row_numbers_are_rejected(J):
    with pytest.raises(ValueError, match="J"):
        slep.partialDCT(5, 3, J)
