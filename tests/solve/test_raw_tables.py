"""Raw tables: mixed units, large means, indicators, near-duplicates, rare classes."""

import numpy as np
import pytest
import scipy.sparse
from awkward import optimum, raw_case
from convex import BLOCKS, NESTED, PENALTIES, WINDOWS, N, make_case
from scipy.sparse.linalg import aslinearoperator
from sklearn.datasets import load_diabetes
from sklearn.preprocessing import PolynomialFeatures

import slep
from slep.estimators import SparseClassifier, SparseRegressor
from slep.penalties import L1, GraphFused, Group, Overlapping, ResponseTree, SparseGroup, Tree

pytestmark = pytest.mark.filterwarnings(
    "ignore:Solution may be inaccurate", "error::slep.ConvergenceWarning"
)

LOSSES = ["squares", "logistic"]
EDGES = [(j, (j + 5) % N, (-1) ** j * 0.7) for j in range(N)]
EVERY_PENALTY = PENALTIES | {
    "response-tree": ResponseTree([[0], [1], [2], [0, 1], [0, 1, 2]]),
    "graphs": GraphFused([(0, 1, 1), (1, 2, -0.5)], EDGES),
    "covariates": L1(np.arange(N) > 1),
}
FOR_RESPONSES = {"rows", "fused-tasks", "trace", "response-tree", "graphs"}


def case_and_lam(name, loss, seed, decades):
    rng = np.random.default_rng([seed, len(loss), *name.encode()])
    case = raw_case(rng, EVERY_PENALTY[name], loss, 3 if name in FOR_RESPONSES else 1, decades)
    return case, 0.01 * (len(case.A) if loss == "squares" else 1)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", EVERY_PENALTY)
def test_a_default_fit_converges_beats_zero_and_agrees_with_cvxpy(name, loss, seed):
    case, lam = case_and_lam(name, loss, seed, 8)
    fit = case.call(slep.fit, lam)
    at_zero = slep.fit(case.A, case.y, L1(), 1, loss, relative=True)
    assert fit.converged
    assert fit.objective <= at_zero.objective
    best = optimum(case, lam)
    assert fit.objective - fit.gap <= best * (1 + 1e-9)
    assert fit.objective == pytest.approx(best, rel=1e-4)
    assert fit.objective == pytest.approx(case.value_at(fit.coef, fit.intercept, lam), rel=1e-6)


@pytest.mark.parametrize("options", [{}, {"ridge": 1e-3}, {"intercept": False}], ids=str)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", EVERY_PENALTY)
def test_units_that_span_fourteen_decades_meet_a_tight_tolerance(name, loss, options):
    case, lam = case_and_lam(name, loss, 0, 14)
    fit = case.call(slep.fit, lam, tol=1e-8, **options)
    assert fit.gap <= 1e-8 * fit.objective


@pytest.mark.parametrize("name", ["l1", "group", "tree", "fused"])
def test_a_huge_column_leaves_the_zeros_and_ties_of_the_others_exact(name, rng):
    case = make_case(rng, PENALTIES[name], m=60)
    case.A[:, 0] *= 1e7
    lam = 0.2 * slep.lambda_max(case.A[:, 1:], case.y, L1())
    moderate = case.call(slep.fit, lam, tol=1e-9).coef[1:]
    case.A[:, 0] *= 1e9
    extreme = case.call(slep.fit, lam, tol=1e-9).coef[1:]
    np.testing.assert_allclose(extreme, moderate, atol=1e-4)
    assert (moderate == 0).any()
    assert not extreme[moderate == 0].any()
    assert ((np.diff(extreme) == 0) == (np.diff(moderate) == 0)).all()


@pytest.mark.parametrize("name", ["l1", "group", "fused"])
def test_the_bound_at_zero_holds_on_raw_columns(name):
    case, lam = case_and_lam(name, "squares", 1, 14)
    assert case.call(slep.fit, lam, nonnegative=True, tol=1e-8).coef.min() == 0


def test_the_default_estimators_converge_on_products_of_raw_measurements():
    X, y = load_diabetes(return_X_y=True, scaled=False)
    X = PolynomialFeatures(3, include_bias=False).fit_transform(X[:, :6])
    assert SparseRegressor().fit(X, y).score(X, y) > 0.5
    assert SparseClassifier().fit(X, y > 140).score(X, y > 140) > 0.75


@pytest.mark.parametrize("layout", ["single", "tasks"])
@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csr_array])
@pytest.mark.parametrize("loss", LOSSES)
def test_time_stamps_fit_as_their_differences_do(loss, storage, layout, rng):
    case = make_case(rng, L1(), loss, layout, m=50)
    blocks = [np.round(1024 * a) / 1024 for a, _, _ in case.tasks()]
    fits = []
    for origin in 0, 2.0**40:
        moved = [storage(a + origin * (np.arange(N) < 3)) for a in blocks]
        case.A = moved if layout == "tasks" else moved[0]
        fits.append(case.call(slep.fit, 0.1, relative=True, tol=1e-10))
    np.testing.assert_allclose(fits[1].coef, fits[0].coef, atol=1e-6)
    shift = 2.0**40 * fits[1].coef[:3].sum(axis=0)
    # Both terms of the sum are near 1e12, and each is rounded a few times.
    rounding = 3 * np.spacing(2.0**40 * np.abs(fits[1].coef[:3]).sum(axis=0).max())
    np.testing.assert_allclose(fits[1].intercept + shift, fits[0].intercept, atol=rounding)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize(("weight", "standardize"), [(1, True), (0, False)])
def test_shares_that_sum_to_one_are_a_constant(kind, weight, standardize, rng):
    case = make_case(rng, L1([weight] + [1] * (N - 1)), m=200, standardize=standardize)
    parts = rng.random((200, 9)).astype(kind)
    case.A = case.A.astype(kind)
    case.A[:, 0] = (parts / parts.sum(axis=1, keepdims=True)).sum(axis=1)
    assert np.ptp(case.A[:, 0]) > 0
    assert not case.call(slep.path, min_ratio=1e-4, n_lambdas=5).coef[:, 0].any()


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("scale", [30, 1e6, 1e200])
def test_a_poor_start_is_no_worse_than_none(loss, scale, rng):
    case = make_case(rng, Group(BLOCKS), loss, m=60)
    at_zero, best = case.call(slep.path, [1, 0.1], relative=True)
    start = scale * rng.standard_normal(N)
    assert case.call(slep.fit, best.lam, start=start).objective == pytest.approx(best.objective)
    with pytest.warns(slep.ConvergenceWarning):
        assert case.call(slep.fit, best.lam, start=start, max_iter=1).objective <= at_zero.objective


@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csc_array, aslinearoperator])
@pytest.mark.parametrize(
    ("make", "out"),
    [
        (lambda w: L1([w] * 3 + [1] * (N - 3)), np.arange(3)),
        (lambda w: Group(BLOCKS, [w, 1, 1, 1, 1, 1]), BLOCKS[0]),
        (lambda w: SparseGroup(BLOCKS, 0.3, [1, w, 1, 1, 1, 1]), BLOCKS[1]),
        (lambda w: Tree(NESTED, [1, w] + [1] * (len(NESTED) - 2)), NESTED[1]),
        (lambda w: Overlapping(WINDOWS, [w] + [1] * (len(WINDOWS) - 1)), WINDOWS[0]),
    ],
)
def test_an_infinite_weight_acts_as_a_column_of_zeros(make, out, storage, rng):
    case = make_case(rng, make(np.inf), m=40)
    fits = slep.path(storage(case.A), case.y, case.penalty, [5, 0.5, 0], start=np.ones(N))
    case.A[:, out] = 0
    assert not fits.coef[:, out].any()
    wanted = slep.path(case.A, case.y, make(1), fits.lambdas)
    np.testing.assert_allclose(fits.objective, wanted.objective, rtol=2e-6)
    assert fits.lambda_max == pytest.approx(wanted.lambda_max)
