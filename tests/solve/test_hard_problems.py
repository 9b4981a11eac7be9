"""Data on which solvers fail: dependent or badly scaled columns, separable classes, odd scales."""

import numpy as np
import pytest
import scipy.sparse
from convex import PENALTIES, Case, N, assert_certified, make_case

import slep
from slep.penalties import L1, Fused, Group

pytestmark = pytest.mark.filterwarnings("ignore:Solution may be inaccurate")

LOSSES = ["squares", "logistic"]


def duplicated(case, rng):
    case.A[:, N // 2 :] = case.A[:, : N // 2]
    case.A[:, 1] = case.A[:, 0]


def badly_scaled(case, rng):
    case.A *= 10 ** rng.uniform(-3, 3, N)


def nearly_parallel(case, rng):
    case.A = 0.01 * case.A + np.outer(rng.standard_normal(len(case.A)), rng.standard_normal(N))


def separable(case, rng):
    case.y = np.sign(case.A[:, 3] - case.A[:, 7] + 0.01)


def with_constant_columns(case, rng):
    case.A[:, 2], case.A[:, 9] = 0.1, 0


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", [name for name in PENALTIES if "-tasks" not in name])
@pytest.mark.parametrize(
    "spoil", [duplicated, badly_scaled, nearly_parallel, separable, with_constant_columns]
)
def test_hard_columns_are_certified_with_and_without_screening(spoil, name, loss, rng):
    case = make_case(rng, PENALTIES[name], loss)
    spoil(case, rng)
    options = {"n_lambdas": 5, "min_ratio": 1e-3, "tol": 1e-7}
    screened, whole = (case.call(slep.path, screening=on, **options) for on in (True, False))
    assert screened.converged.all()
    assert whole.converged.all()
    np.testing.assert_allclose(screened.objective, whole.objective, rtol=1e-7)
    last = screened[-1]
    assert last.objective - last.gap <= case.optimum(last.lam) * (1 + 1e-12)
    assert last.objective == pytest.approx(case.value_at(last.coef, last.intercept, last.lam))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", ["l1", "tree", "fused", "trace"])
@pytest.mark.parametrize(("a", "b"), [(1e-150, 1), (1e150, 1), (1e-100, 1e140), (1, 1e-150)])
def test_the_solution_scales_with_the_data(name, loss, a, b, rng):
    case = make_case(rng, PENALTIES[name], loss, m=40)
    b = b if loss == "squares" else 1
    plain = case.call(slep.fit, 0.1, relative=True, tol=1e-10)
    scaled = Case(a * case.A, b * case.y, case.penalty, case.options)
    fit = scaled.call(slep.fit, plain.lam * a * b, tol=1e-10)
    np.testing.assert_allclose(fit.coef * (a / b), plain.coef, atol=1e-6)
    assert fit.intercept / b == pytest.approx(plain.intercept, abs=1e-6)
    assert fit.objective / b / b == pytest.approx(plain.objective)


@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csc_array])
@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("penalty", [L1(), PENALTIES["group"]])
def test_large_means_move_only_the_intercept(penalty, standardize, storage, rng):
    case = make_case(rng, penalty, m=40, standardize=standardize)
    plain = case.call(slep.fit, 2, tol=1e-10)
    moved = slep.fit(storage(case.A + 1e5), case.y + 1e7, penalty, 2, standardize=standardize)
    np.testing.assert_allclose(moved.coef, plain.coef, atol=1e-4)
    np.testing.assert_allclose(moved.predict(case.A + 1e5) - 1e7, plain.predict(case.A), atol=1e-3)


@pytest.mark.parametrize("standardize", [False, True])
def test_an_unpenalised_constant_column_leaves_the_work_to_the_intercept(standardize, rng):
    case = make_case(rng, L1(np.arange(N) > 0), standardize=standardize)
    case.A[:, 0] = 0.7
    assert assert_certified(case).coef[0] == 0


def test_unpenalised_columns_may_depend_on_each_other_and_on_the_intercept(rng):
    case = make_case(rng, L1(np.arange(N) > 2), m=30)
    case.A[:, :3] = np.eye(3)[np.arange(30) % 3]
    assert_certified(case)


@pytest.mark.parametrize("name", PENALTIES)
def test_a_constant_response_is_its_own_intercept(name, rng):
    fits = slep.path(rng.standard_normal((9, N)), np.full(9, 0.1), PENALTIES[name], n_lambdas=3)
    assert fits.lambda_max == 0
    assert fits.converged.all()
    assert not fits.coef.any()
    assert (fits.intercept == 0.1).all()


@pytest.mark.parametrize("penalty", [L1(), Group(), Fused(1)])
@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (5, 1), (2, 2)])
@pytest.mark.parametrize("intercept", [False, True])
def test_the_smallest_shapes_work(penalty, shape, intercept, rng):
    case = Case(rng.standard_normal(shape), rng.standard_normal(shape[0]), penalty)
    case.options["intercept"] = intercept
    fit = case.call(slep.fit, 0.01)
    assert fit.converged
    assert fit.objective == pytest.approx(case.optimum(0.01), rel=1e-5, abs=1e-9)


def test_more_features_than_samples_interpolate_without_a_penalty(rng):
    case = make_case(rng, L1())
    fit = case.call(slep.fit, 0)
    assert fit.converged
    np.testing.assert_allclose(fit.predict(case.A), case.y, atol=1e-9)


@pytest.mark.parametrize("start", [260, -1e4, 1e100])
def test_a_start_that_saturates_every_margin_is_recovered_from(start):
    problem = [[1], [1.1], [-1], [-1.01]], [1, 1, 0, 0], L1(), 0.01, "logistic"
    fit = slep.fit(*problem, start=[start])
    assert fit.objective == pytest.approx(slep.fit(*problem).objective, rel=1e-6)


def test_weights_of_wildly_different_sizes_end():
    A, y = [[1], [1.1], [-1], [-1.01]], [1, 1, 0, 0]
    fit = slep.fit(A, y, L1(), 0.01, "logistic", sample_weight=[1, 1, 1e150, 1e150])
    assert fit.intercept == pytest.approx(np.log(1e-150))
