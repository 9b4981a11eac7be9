"""The forms in which data comes, and degenerate problems, for all solvers at once."""

import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from habits import (
    SHORT,
    assert_same,
    each,
    every,
    logistic,
    normalising,
    rejects,
    squares,
    start,
)
from numpy.testing import assert_array_equal, assert_equal
from scipy.sparse.linalg import aslinearoperator
from solvers import M, N, normalised

# The forms of the data.


def with_duplicates(A):
    """CSR with every entry stored as two halves, in descending order of column."""
    columns = np.tile(np.arange(N)[::-1].repeat(2), M)
    entries = A[:, ::-1].repeat(2, axis=1).ravel() / 2
    return scipy.sparse.csr_matrix((entries, columns, 2 * N * np.arange(M + 1)))


def read_only(array):
    return np.broadcast_to(array, array.shape)


FORMS_OF_A = [
    np.asfortranarray,
    np.float32,
    np.int8,
    read_only,
    np.ndarray.tolist,
    pd.DataFrame,
    lambda A: A.astype(">f8"),
    lambda A: A.repeat(2, axis=1)[:, ::2],
    lambda A: A[::-1].copy()[::-1],
    lambda A: scipy.sparse.csr_matrix(A).todense(),
    lambda A: scipy.sparse.csr_array(A.astype(int)),
    scipy.sparse.csc_matrix,
    scipy.sparse.coo_array,
    scipy.sparse.lil_matrix,
    with_duplicates,
]


@every
@pytest.mark.parametrize("nFlag", [0, 1, 2])
def test_every_form_of_A_gives_the_same_run(solver, nFlag):
    opts = SHORT | {"nFlag": nFlag * (solver.name != "teslaLeastLogistic")}
    A = np.round(2 * solver.data()[0]) * [1, 1, 1, 0, 1, 1]
    expected = solver(A, **opts)
    for form in FORMS_OF_A:
        assert_same(solver(form(A), **opts), expected, 1e-7 if solver.has("overlapping") else 1e-10)
    assert_same(solver(A > 0, **opts), solver((A > 0) * 1.0, **opts), 0)


@every
def test_a_sparse_A_is_not_put_in_order_in_place(solver):
    A = with_duplicates(solver.data()[0])
    before = A.copy()
    solver(A, **SHORT)
    assert_equal([A.data, A.indices, A.indptr], [before.data, before.indices, before.indptr])


@every
def test_an_operator_gives_the_run_of_its_matrix(solver):
    assert_same(solver(aslinearoperator(solver.data()[0]), **SHORT), solver(**SHORT), 1e-7)


@every
def test_every_form_of_y_gives_the_same_run(solver):
    y = np.round(solver.data()[1]).reshape(M, -1)
    forms = [np.float32, np.int16, np.asfortranarray, np.ndarray.tolist, read_only, pd.DataFrame]
    for form in [*forms, scipy.sparse.csc_matrix]:
        assert_same(solver(y=form(y), **SHORT), solver(y=y, **SHORT), 0)
    assert_same(solver(y=y > 0, **SHORT), solver(y=(y > 0) * 1.0, **SHORT), 0)


@normalising
@pytest.mark.parametrize("nFlag", [1, 2])
def test_implicit_normalisation_is_the_explicit_one(solver, nFlag):
    A = solver.data()[0]
    expected, mu = solver(normalised(A, nFlag), **SHORT), A.mean(axis=0)
    nu = np.sqrt(np.mean(A**2, axis=nFlag - 1))
    for given in [{}, {"mu": mu[:, None]}, {"nu": nu[None]}, {"mu": mu[None], "nu": nu[:, None]}]:
        assert_same(solver(nFlag=nFlag, **given, **SHORT), expected, 1e-7)


@every
def test_vectors_in_opts_may_be_rows_or_columns_of_any_type(solver):
    fields = solver.required | {"init": 1, "x0": start(solver), "c0": [0.1] * solver.k}
    fields |= {"gWeight": [1, 2, 3], "sWeight": [1, 2]}
    vectors = {name: np.ravel(v) for name, v in fields.items() if np.squeeze(v).ndim == 1}
    z, expected = np.array(solver.z), solver(**fields, **SHORT)
    for shape in [(1, -1), (-1, 1)]:
        shaped = {name: vector.reshape(shape) for name, vector in vectors.items()}
        shaped_z = z if solver.has("tesla") else z.reshape(shape)
        assert_same(solver(z=shaped_z, **fields | shaped, **SHORT), expected, 0)
    for kind in (np.uint8, np.int32, np.float32):
        typed = {name: kind(vectors[name]) for name in solver.required if name in vectors}
        assert_same(solver(**fields | typed, **SHORT), expected, 0)


@logistic
def test_labels_zero_and_one_mean_minus_one_and_one(solver):
    y = solver.data()[1]
    for labels in (y > 0, (y > 0) * 1, (y + 1) / 2):
        assert_same(solver(y=labels), solver(), 0)


# Degenerate problems.


@every
def test_z_may_be_zero_unless_it_is_a_radius(solver):
    z = np.zeros(np.shape(solver.z))
    if solver.constrained:
        with rejects("z"):
            solver(z=z)
    else:
        opts = {"tFlag": 5, "maxIter": 100}
        assert solver(z=z, **opts).funVal[-1] < solver(**opts).funVal[-1]


@each(lambda solver: not solver.constrained)
def test_a_huge_penalty_gives_zero(solver):
    assert not solver(z=np.full(np.shape(solver.z), 1e8), init=2).x.any()


@normalising
@pytest.mark.parametrize("rFlag", [0, 1])
def test_an_all_zero_A_gives_zero(solver, rFlag):
    z = np.full(np.shape(solver.z), 0.5)
    for A in (np.zeros((M, N)), scipy.sparse.csr_array((M, N))):
        assert not solver(A, z=z, rFlag=rFlag, nFlag=rFlag).x.any()


@squares
@pytest.mark.parametrize("rFlag", [0, 1])
def test_an_all_zero_y_gives_zero(solver, rFlag):
    fit = solver(y=0 * solver.data()[1], z=np.full(np.shape(solver.z), 0.5), rFlag=rFlag)
    assert not fit.x.any()
    assert_array_equal(fit.funVal, [0])


@squares
def test_a_column_may_be_zero_or_equal_to_y(solver):
    A, y = solver.data()
    A[:, -1], A[:, 0] = 0, y.reshape(M, -1)[:, 0]
    x = solver(A, z=np.full(np.shape(solver.z), 0.3), rFlag=1, nFlag=1).x
    assert x[0].any()
    assert not x[-1].any()


@normalising
def test_one_column_will_do(solver):
    node = {"ind": [[1], [1], [1]], "G": [1]} if solver.required and solver.k == 1 else {}
    structure = {"ind": [0, 1]} if solver.has("gl") else node
    fit = solver(solver.data()[0][:, :1], **structure)
    assert len(fit.x) == 1
    assert (fit.x > 0).any()


@squares
def test_one_row_will_do(solver):
    A, y = solver.data()
    tasks = {"ind": [0, 0, 1, 1]} if solver.layout == "mt" else {}
    fit = solver(np.abs(A[:1]), 9 + y[:1], **tasks)
    assert fit.funVal[-1] < np.sum((9 + y[:1]) ** 2) / 2


@each(lambda solver: solver.name in ("LeastR", "LogisticR"))
@pytest.mark.parametrize("rFlag", [0, 1])
def test_no_column_gives_an_empty_x(solver, rFlag):
    assert solver(np.zeros((M, 0)), z=0.5, rFlag=rFlag).x.shape == (0,)


@every
@pytest.mark.parametrize("scale", [1e-150, 1e150, 1e200])
def test_extreme_scales_give_a_finite_result_or_an_error(solver, scale):
    A, y = solver.data()
    for data in [(scale * A, y), (A, y if solver.logistic else scale * y)]:
        try:
            fit = solver(*data, maxIter=50)
        except ValueError as error:
            assert scale > 1 and "overflow" in str(error)  # noqa: PT017, PT018
        else:
            assert np.isfinite(np.r_[fit.x.ravel(), fit.funVal]).all()
