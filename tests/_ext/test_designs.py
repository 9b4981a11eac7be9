import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator

import slep
from slep._core.matrices import as_matrix
from slep._ext.designs.design import Design

M, N = 197, 171  # too many entries to be copied into column order


def unsorted_with_duplicates(A):
    """CSR with every entry split in two, and the columns of each row in reverse."""
    halves = np.tile(A[:, ::-1] / 2, 2).ravel()
    places = np.tile(np.arange(A.shape[1])[::-1], 2 * len(A))
    return scipy.sparse.csr_array((halves, places, np.arange(len(A) + 1) * 2 * A.shape[1]), A.shape)


def with_long_indices(A):
    sparse = scipy.sparse.csc_array(A)
    sparse.indices, sparse.indptr = sparse.indices.astype(np.int64), sparse.indptr.astype(np.int64)
    return sparse


FORMS = {
    "C": np.ascontiguousarray,
    "F": np.asfortranarray,
    "part of C": lambda A: np.pad(A, 2)[2:-2, 2:-2],
    "part of F": lambda A: np.asfortranarray(np.pad(A, 2))[2:-2, 2:-2],
    "strided": lambda A: A.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "reversed": lambda A: A[::-1].copy()[::-1],
    "big-endian": lambda A: A.astype(">f8"),
    **{
        form: lambda A, form=form: scipy.sparse.coo_matrix(A).asformat(form)
        for form in ("csc", "csr", "coo", "lil", "dok", "bsr", "dia")
    },
    "duplicates": unsorted_with_duplicates,
    "int64": with_long_indices,
    "operator": aslinearoperator,
}
LAYOUTS = {
    "single": ([0, M], False),
    "tasks": ([0, 3, 3, 20, M], False),
    "shared": ([0, M, 2 * M, 3 * M], True),
}


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")  # a full DIA matrix
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("normalised", [False, True])
def test_a_design_acts_as_its_explicit_matrix(form, layout, normalised, rng):
    A = rng.standard_normal((M, N)) * (rng.random((M, N)) < 0.6)
    starts, shared = LAYOUTS[layout]
    design = Design(as_matrix(FORMS[form](A)), np.array(starts, np.intp), shared)
    centre, scale, row_scale = np.zeros((design.k, N)), np.ones((design.k, N)), np.ones(M)
    if normalised:
        centre, scale, row_scale = (rng.normal(size=a.shape) for a in (centre, scale, row_scale))
        design.normalise(centre, scale, row_scale)
    rows = [slice(None) if shared else slice(*starts[t : t + 2]) for t in range(design.k)]
    blocks = [((A - centre[t]) * scale[t] * row_scale[:, None])[r] for t, r in enumerate(rows)]

    for density in (0, 0.1, 0.1, 0.3, 0.3, 0.3, 1):  # repeats go on to packed columns
        x = rng.standard_normal((N, design.k)) * (rng.random((N, 1)) < density)
        expected = np.concatenate([block @ x[:, t] for t, block in enumerate(blocks)])
        np.testing.assert_allclose(design.forward(x), expected, atol=1e-12)
    r = rng.standard_normal(design.length)
    expected = [
        block.T @ part for block, part in zip(blocks, np.split(r, starts[1:-1]), strict=True)
    ]
    np.testing.assert_allclose(design.adjoint(r).T, expected, atol=1e-12)
    if form != "operator":
        norms = np.array([np.linalg.norm(block, axis=0) for block in blocks]).T
        assert (design.norms() >= norms * (1 - 1e-14)).all()
        np.testing.assert_allclose(design.norms(), norms, atol=1e-4)


@pytest.mark.parametrize("form", ["C", "csr"])
def test_a_small_store_serves_supports_that_keep_changing(form, rng):
    A = rng.standard_normal((300, 1000))
    design = Design(as_matrix(FORMS[form](A)), np.array([0, 300], np.intp), share=0.05)
    for _ in range(100):
        x = np.zeros(1000)
        x[rng.choice(120, rng.integers(60))] = 1
        np.testing.assert_allclose(design.forward(x), A @ x, atol=1e-11)


def test_a_sparse_matrix_is_never_made_dense():
    n = 300_000
    x = slep.LeastR(scipy.sparse.identity(n), np.arange(n) % 3, 1, nFlag=0, init=2).x
    np.testing.assert_array_equal(x, np.arange(n) % 3 == 2)


@pytest.mark.parametrize("form", ["csc", "csr"])
@pytest.mark.parametrize(
    ("array", "value"), [("indices", -1), ("indices", 999), ("indptr", 10**6), ("indptr", -4)]
)
def test_a_corrupt_sparse_matrix_is_rejected(form, array, value, rng):
    A = FORMS[form](rng.standard_normal((M, N)))
    getattr(A, array)[5] = value
    with pytest.raises(ValueError, match="A is not a valid sparse matrix"):
        slep.LeastR(A, np.ones(M), 0.1)


@pytest.mark.parametrize(
    ("products", "message"),
    [
        ({"matvec": lambda x: np.ones(3)}, "rmatvec"),
        ({"matvec": lambda x: np.full(3, np.nan), "rmatvec": lambda r: np.ones(2)}, "NaN"),
        ({"matvec": lambda x: np.ones(3), "rmatvec": lambda r: np.full(2, 1j)}, "complex"),
    ],
)
def test_a_faulty_operator_is_reported(products, message):
    with pytest.raises(ValueError, match=message):
        slep.LeastR(LinearOperator((3, 2), dtype=float, **products), np.ones(3), 0.1)
