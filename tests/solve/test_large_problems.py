"""Problems large enough for the gradient bound, the packed columns and the reduction."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
import scipy.special

import slep
from slep import penalties


def penalties_for(n):
    features = np.arange(n)
    return {
        "l1": penalties.L1(),
        "weighted": penalties.L1(features % 200),
        "group": penalties.Group(features % (n // 5)),
        "wide-group": penalties.SparseGroup(features // 250, 0.1),
        "sparse-group": penalties.SparseGroup(features // 10, 0.5),
        "tree": penalties.Tree([*features[:, None], *features.reshape(-1, 20)]),
        "rooted": penalties.Tree([*features[:, None], features]),
        "fused": penalties.Fused(1),
        "overlapping": penalties.Overlapping([features[i : i + 8] for i in range(0, n, 4)]),
    }


def data(rng, m, n, loss="squares", k=(), density=1, causes=12):
    A = rng.standard_normal((m, n)) + 0.3
    A[:, 1:] += 0.7 * A[:, :-1]
    A *= rng.random((m, n)) < density
    y = A[:, :causes] @ rng.standard_normal((causes, *k)) + rng.standard_normal((m, *k))
    return A, np.where(y > np.median(y), 1.0, -1.0) if loss == "logistic" else y


def independent_gap(A, y, penalty, fit, loss):
    """The duality gap from whole products in NumPy, for a penalty that is a norm."""
    prediction = A @ fit.coef + fit.intercept
    if loss == "squares":
        slope, value = prediction - y, np.sum((prediction - y) ** 2) / 2
    else:
        slope = -y * scipy.special.expit(-y * prediction) / y.size
        value = np.logaddexp(0, -y * prediction).mean()
    rounding = 1e-15 * np.abs(y).sum() if loss == "squares" else 0  # of the residuals themselves
    assert np.abs(slope.sum(axis=0)).max() <= 1e-9 * np.abs(slope).sum() + rounding
    dual = slope * min(1, fit.lam / penalty.dual_norm(A.T @ slope))
    chances = -y * dual * y.size
    entropy = (scipy.special.entr(chances) + scipy.special.entr(1 - chances)).mean()
    bound = entropy if loss == "logistic" else -np.sum(dual * y + dual**2 / 2)
    return value + fit.lam * penalty.value(fit.coef) - bound


@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("name", [name for name in penalties_for(20) if name != "weighted"])
@pytest.mark.parametrize(
    ("storage", "k"),
    [(np.ascontiguousarray, ()), (np.asfortranarray, (2,)), (scipy.sparse.csr_array, ())],
)
def test_the_gap_holds_over_the_features_that_were_never_read(storage, k, name, loss, rng):
    A, y = data(rng, 150, 4000, loss, k, 0.1 if storage is scipy.sparse.csr_array else 1)
    penalty = penalties_for(4000)[name]
    fits = slep.path(storage(A), y, penalty, loss=loss, n_lambdas=12, min_ratio=0.25, tol=1e-5)
    assert fits.converged.all()
    for fit in fits[1::5]:
        assert independent_gap(A, y, penalty, fit, loss) <= fit.gap + 1e-8 * fit.objective


@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.uint8, bool])
@pytest.mark.parametrize("view", [np.ascontiguousarray, np.asfortranarray, lambda A: A[::-1, ::2]])
def test_narrow_types_give_the_fits_of_their_doubles(dtype, view, rng):
    A, y = data(rng, 530, 1100, k=(2,))
    A = view((A > 0.5 if dtype is bool else 3 * np.abs(A)).astype(dtype))
    options = {"n_lambdas": 4, "min_ratio": 0.2, "sample_weight": rng.random(530), "tol": 1e-9}
    narrow, wide = (slep.path(a, y, penalties.Group(), **options) for a in (A, A.astype(float)))
    np.testing.assert_allclose(narrow.objective, wide.objective, rtol=1e-9)
    np.testing.assert_allclose(narrow.coef, wide.coef, atol=1e-6)


@pytest.mark.parametrize("loss", ["squares", "logistic"])
def test_tasks_may_be_stored_each_in_its_own_way(loss, rng):
    tasks = [data(rng, m, 3000, loss, density=0.5) for m in (90, 101, 95)]
    A, y = [a.astype(np.float32).astype(float) for a, _ in tasks], [b for _, b in tasks]
    mixed = [A[0], np.asfortranarray(A[1]), A[2].astype(np.float32)]
    sparse = [scipy.sparse.csr_array(A[0]), A[1], scipy.sparse.coo_array(A[2])]
    options = {"loss": loss, "n_lambdas": 5, "min_ratio": 0.4, "tol": 1e-9}
    first, *others = (slep.path(a, y, penalties.Group(), **options) for a in (A, mixed, sparse))
    for other in others:
        np.testing.assert_allclose(other.objective, first.objective, rtol=1e-9)


@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("name", ["l1", "weighted", "tree"])
def test_an_operator_gives_the_fit_of_its_matrix(name, loss, rng):
    A, y = data(rng, 50, 80, loss)
    operator, penalty = scipy.sparse.linalg.aslinearoperator(A), penalties_for(80)[name]
    hidden, plain = (slep.fit(a, y, penalty, 0.2, loss, relative=True) for a in (operator, A))
    assert hidden.objective == pytest.approx(plain.objective, rel=2e-6)


@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csc_array])
@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("name", ["l1", "weighted", "group"])
def test_rows_of_a_large_matrix_give_the_fit_of_their_copy(name, loss, storage, rng):
    A, y = data(rng, 200, 2000, loss)
    rows, penalty = rng.integers(200, size=180), penalties_for(2000)[name]
    options = {"relative": True, "standardize": True, "tol": 1e-9}
    copied = slep.fit(A[rows], y[rows], penalty, 0.3, loss, **options)
    left_out = np.setdiff1d(np.arange(200), rows)
    A[left_out] *= 1e3
    viewed = slep.fit(storage(A), y, penalty, 0.3, loss, rows=rows, **options)
    assert viewed.lam == pytest.approx(copied.lam)
    np.testing.assert_allclose(viewed.coef, copied.coef, atol=1e-6)


@pytest.mark.parametrize("name", ["l1", "weighted", "sparse-group"])
@pytest.mark.parametrize("k", [(), (2,)])
@pytest.mark.parametrize("plain", [True, False])
def test_a_tall_problem_equals_its_reduction(name, k, plain, rng):
    A, y = data(rng, 7000, 40, k=k, causes=40)
    A[:, 5], A[:, 6] = A[:, 4], 2
    options = {"n_lambdas": 20, "intercept": not plain}
    if not plain:
        options |= {"sample_weight": rng.integers(3, size=7000), "standardize": True, "ridge": 5}
    penalty = penalties_for(40)[name]
    reduced, direct = (slep.path(A, y, penalty, tol=tol, **options) for tol in (1e-7, 1e-10))
    assert reduced.converged.all()
    assert (reduced.objective - reduced.gap <= direct.objective).all()
    np.testing.assert_allclose(reduced.objective, direct.objective, rtol=1e-7)
    np.testing.assert_allclose(reduced[-1].predict(A), direct[-1].predict(A), atol=1e-3)
    assert penalty.value(reduced[0].coef) == 0


@pytest.mark.parametrize(("mean", "size"), [(0.5, 1), (0.5, 1e-150), (0.5, 1e140), (1e4, 1)])
@pytest.mark.parametrize("standardize", [False, True])
def test_one_tall_dense_fit_is_proved_whatever_the_means_of_its_columns(
    mean, size, standardize, rng
):
    A = rng.standard_normal((7000, 40))
    A /= A.std(axis=0)
    y = A @ rng.standard_normal(40) + rng.standard_normal(7000)
    options = {"relative": True, "standardize": standardize}
    fit = slep.fit((A + mean) * size, y, penalties.L1(), 0.02, **options)
    exact = slep.fit(A, y, penalties.L1(), 0.02, tol=1e-11, **options)
    assert fit.converged
    assert fit.objective - fit.gap <= exact.objective <= fit.objective + exact.gap + fit.gap
    np.testing.assert_allclose(fit.predict((A + mean) * size), exact.predict(A), atol=1e-5)


@pytest.mark.parametrize("count", [3000, 9000, 18_000])
def test_some_rows_of_a_tall_matrix_are_reduced_as_their_copy_is(count, rng):
    A, y = data(rng, 20_000, 30, k=(6,), causes=30)
    rows = rng.integers(len(A), size=count)
    viewed = slep.path(A, y, penalties.TraceNorm(), n_lambdas=5, rows=rows)
    copied = slep.path(A[rows], y[rows], penalties.TraceNorm(), n_lambdas=5, tol=1e-9)
    np.testing.assert_allclose(viewed.objective, copied.objective, rtol=1e-6)


@pytest.mark.parametrize("tol", [1e-8, 1e-10])
def test_one_huge_group_needs_few_passes_to_a_tight_gap(tol, rng):
    """Its steps are taken in single precision, from a guess that leaves little to gain."""
    A, y = data(rng, 100, 2400, causes=300)
    fits = slep.path(A, y, penalties.Group(np.zeros(2400)), tol=tol, n_lambdas=40, max_iter=1000)
    assert fits.converged.all()
    assert fits.iterations.max() < 500


def test_a_tall_problem_without_noise_is_not_left_to_the_rounding_of_its_gram_matrix(rng):
    A = rng.standard_normal((7000, 40))
    y = A @ rng.standard_normal(40)
    last = slep.path(A, y, penalties.L1(), n_lambdas=20, min_ratio=1e-8)[-1]
    assert last.converged
    assert independent_gap(A, y, penalties.L1(), last, "squares") <= 2e-6 * last.objective


@pytest.mark.parametrize(
    "storage",
    [
        np.ascontiguousarray,
        np.asfortranarray,
        lambda A: np.asfortranarray(A, np.float32),
        lambda A: [A[:200], A[200:]],
    ],
)
def test_a_large_matrix_is_not_copied(storage, rng):
    whole, y = data(rng, 400, 10_000)
    A = storage(whole)
    y = [y[:200], y[200:]] if isinstance(A, list) else y
    tracemalloc.start()
    slep.path(A, y, penalties.L1(), n_lambdas=10, min_ratio=0.2, standardize=True)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.6 * whole.nbytes


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_two_long_columns_in_row_order_are_enough(dtype, rng):
    A, y = data(rng, 140_000, 2, "logistic", causes=2)
    A, penalty = A.astype(dtype), penalties.Group([0, 0])
    fit = slep.fit(A, y, penalty, 0.5, "logistic", relative=True)
    assert independent_gap(A, y, penalty, fit, "logistic") <= 2e-6 * fit.objective


@pytest.mark.parametrize("size", [1e-100, 1e-145])
def test_a_minute_unpenalised_column_of_a_tall_matrix_is_fitted_as_any_other(size, rng):
    A = rng.standard_normal((4000, 80)) + rng.standard_normal((4000, 1))
    y = A @ rng.standard_normal(80) + rng.standard_normal(4000)
    penalty = slep.penalties.L1(weights=np.arange(80) > 0)
    usual, minute = (slep.fit(A * np.r_[s, np.ones(79)], y, penalty, 10) for s in (1, size))
    assert minute.converged
    assert minute.objective == pytest.approx(usual.objective, rel=2e-6)


@pytest.mark.parametrize("loss", ["squares", "logistic"])
@pytest.mark.parametrize("name", ["l1", "group"])
def test_one_fit_on_csr_is_proved_without_a_conversion(name, loss, rng, monkeypatch):
    A, y = data(rng, 600, 4000, loss, density=0.02)
    monkeypatch.setattr(scipy.sparse.csr_array, "tocsc", None)
    penalty = penalties_for(4000)[name]
    fit = slep.fit(scipy.sparse.csr_array(A), y, penalty, 0.05, loss, relative=True)
    assert fit.converged
    assert independent_gap(A, y, penalty, fit, loss) <= fit.gap + 1e-8 * fit.objective


def untidy_csr(A, flaw, rng):
    tidy = scipy.sparse.csr_array(A)
    values, places, starts = tidy.data, tidy.indices, tidy.indptr
    if flaw == "duplicates":
        values, places, starts = (values / 2).repeat(2), places.repeat(2), 2 * starts
    elif flaw == "unsorted":
        order = np.argsort(np.arange(len(A)).repeat(np.diff(starts)) + rng.random(tidy.nnz) / 2)
        values, places = values[order], places[order]
    elif flaw == "stored zeros":
        values[(places % 3 == 0) | (rng.random(tidy.nnz) < 0.1)] = 0
    untidy = scipy.sparse.csr_array((values, places, starts), A.shape)
    if flaw == "long indices":
        untidy.indices, untidy.indptr = places.astype(np.int64), starts.astype(np.int64)
    return untidy


@pytest.mark.parametrize("n", [300, 4000])
@pytest.mark.parametrize("count", [1, 10])
@pytest.mark.parametrize("flaw", ["duplicates", "unsorted", "stored zeros", "long indices"])
def test_an_untidy_csr_matrix_is_fitted_as_its_array_and_left_as_it_is(flaw, count, n, rng):
    A, y = data(rng, 600, n, "squares", density=0.02)
    A = untidy_csr(A, flaw, rng)
    before = [part.copy() for part in (A.data, A.indices, A.indptr)]
    options = {"relative": True, "standardize": True, "tol": 1e-10}
    fits, expected = (
        slep.path(form, y, penalties.L1(), np.geomspace(0.2, 0.9, count), **options)
        for form in (A, A.toarray())
    )
    assert fits.converged.all()
    assert fits.objective == pytest.approx(expected.objective, rel=1e-9)
    assert all(map(np.array_equal, before, (A.data, A.indices, A.indptr)))
