"""Every loss and penalty reaches its minimum at awkward sizes, however A is stored.

The sizes lie beside the widths of vectors and panels, and past the thresholds of the fast kernels.
"""

import numpy as np
import pytest
from bed_reader import to_bed
from drawn import LOSSES, PENALTIES, STAGED, STORAGES, counts, problem, response
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import slep
from slep._ext import tuning
from slep.genetics import call_files, read_plink
from slep.solve.cross_products import CrossProducts

seeds = st.integers(0, 2**31)
storages = st.sampled_from(list(STORAGES))
shapes = st.tuples(
    st.sampled_from([5, 7, 8, 15, 17, 33, 65, 129]),
    st.sampled_from([1, 2, 3, 7, 9, 17, 33, 65]),
    st.sampled_from([1, 1, 2, 3, 5, 8, 9]),
)
GRID = {"n_lambdas": 4, "min_ratio": 0.2}


@pytest.fixture(autouse=True, scope="module")
def _read_in_place():
    """As for large matrices, which are not copied into a faster form."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("COPIED_ENTRIES", "WIDENED_ENTRIES", "CONVERTED_NONZEROS"):
            patch.setattr(tuning, name, 0)
        patch.setattr(call_files, "COPIED_BYTES", 0)
        yield


def assert_solved(case, storage, **grid):
    """A path on this storage and a lone fit on plain columns bear out each other's gaps."""
    fits = case.call(slep.path, storage=storage, **GRID | grid)
    lone = case.call(slep.fit, fits.lambdas[-1])
    assert fits.converged.all()
    for fit, other in (fits[-1], lone), (lone, fits[-1]):
        assert fit.objective == pytest.approx(case.objective(fit), rel=1e-8)
        assert fit.objective - fit.gap <= other.objective * (1 + 1e-11)


@pytest.mark.parametrize("loss", LOSSES)
@given(st.sampled_from(list(PENALTIES)), storages, shapes, seeds)
def test_small_problems(loss, penalty, storage, shape, seed):
    assert_solved(problem(np.random.default_rng(seed), loss, penalty, *shape), STORAGES[storage])


@pytest.mark.filterwarnings("ignore::slep.ConvergenceWarning")
@given(st.sampled_from(LOSSES), st.sampled_from(list(STAGED)), storages, shapes, seeds)
def test_staged_penalties_start_from_the_model_without_features(
    loss, penalty, storage, shape, seed
):
    """Later fits may be different local minima, so only this much is common to all."""
    case = problem(np.random.default_rng(seed), loss, penalty, *shape)
    fits = case.call(slep.path, [2, 0.6, 0.3], storage=STORAGES[storage], relative=True)
    assert not fits[0].coef.any()
    assert np.isfinite(fits.coef).all()
    assert fits[0].objective == pytest.approx(case.call(slep.fit, fits.lambdas[0]).objective)
    assert (fits.objective <= fits[0].objective * (1 + 1e-9)).all()


LARGE = [
    ("squares", "groups", "rows", (151, 1499, 1)),
    ("squares", "tree", "singles", (131, 1031, 3)),
    ("squares", "rows", "strided", (151, 1031, 7)),
    ("squares", "rows", "genotypes", (67, 515, 17)),
    ("squares", "response tree", "bytes", (67, 515, 9)),
    ("squares", "overlapping", "columns", (67, 1031, 1)),
    ("squares", "lasso", "unaligned", (9001, 33, 3)),
    ("squares", "lasso", "csr with wide indices", (257, 1031, 1)),
    ("huber", "latent sets", "csr", (131, 1031, 2)),
    ("logistic", "feature graph", "csc", (67, 515, 1)),
    ("poisson", "latent windows", "genotypes", (131, 1031, 1)),
    ("multinomial", "lasso", "rows", (2049, 33, 9)),
    ("multinomial", "lasso + rows", "bytes", (131, 515, 17)),
    ("cox", "sparse groups", "singles", (1025, 131, 1)),
]


@pytest.mark.parametrize(("loss", "penalty", "storage", "shape"), LARGE, ids=str)
def test_large_problems(loss, penalty, storage, shape, rng):
    case = problem(rng, loss, penalty, *shape)
    assert_solved(case, STORAGES[storage], n_lambdas=10, min_ratio=0.1)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("m", [61, 62, 63, 1027])
def test_genotypes_in_two_mapped_files(loss, m, rng, tmp_path):
    def mapped(A):
        for c, part in enumerate(np.split(A, [3], axis=1)):
            markers = {"sid": [f"rs{c}_{j}" for j in range(part.shape[1])]}
            to_bed(tmp_path / f"{c}.bed", part.copy(), markers)
        return read_plink([str(tmp_path / f"{c}.bed") for c in (0, 1)])

    assert_solved(problem(rng, loss, "groups", m, 37, 1), mapped)


@pytest.mark.parametrize("storage", ["rows", "columns", "strided", "unaligned", "singles"])
def test_folds_that_share_a_gram_matrix_score_as_separate_fits(storage, rng, monkeypatch):
    subtracted, less = [], CrossProducts.less
    monkeypatch.setattr(CrossProducts, "less", lambda *a: subtracted.append(a) or less(*a))
    A = counts(rng, 9001, 23)
    given = response(rng, A, "squares", 1 + (storage == "rows")), slep.penalties.L1()
    options = {"cv": 3, "random_state": 0, "n_jobs": 1, "n_lambdas": 20, "tol": 1e-8}
    shared = slep.cross_validate(STORAGES[storage](A), *given, **options)
    assert len(subtracted) >= 3
    separate = slep.cross_validate(STORAGES["csc"](A), *given, **options)
    assert_allclose(shared.scores, separate.scores, rtol=1e-4)


@pytest.mark.parametrize("solver", ["LeastR", "LogisticR"])
@pytest.mark.parametrize("storage", ["rows", "columns", "strided", "singles"])
@pytest.mark.parametrize("shape", [(22_303, 9), (1027, 257), (23, 9001)], ids=str)
def test_one_sweep_for_both_products_gives_the_toolbox_the_same_iterates(
    solver, storage, shape, rng
):
    A = rng.binomial(2, 0.3, shape).astype(float)
    y, opts = response(rng, A, "logistic"), {"rFlag": 1, "tFlag": 5, "maxIter": 12}
    opts["nFlag"] = int(storage != "rows")
    swept, plain = (
        getattr(slep, solver)(STORAGES[form](A), y, 0.02, opts) for form in (storage, "csc")
    )
    assert_allclose(swept.funVal, plain.funVal, rtol=1e-9)
    assert_allclose(swept.x, plain.x, atol=1e-8 * abs(plain.x).max())
