"""Separation, empty and huge counts, and raw columns give a right fit or a clear error."""

import numpy as np
import pytest
import scipy.sparse
from awkward import raw_case
from convex import PENALTIES, N, make_case
from numpy.testing import assert_allclose
from scipy.special import kl_div, logsumexp

import slep
from slep.losses import Cox
from slep.penalties import L1, Group

pytestmark = pytest.mark.filterwarnings("error::slep.ConvergenceWarning", "error::RuntimeWarning")
every_loss = pytest.mark.parametrize("loss", ["multinomial", "poisson", "cox"])
FIRST_FREE = L1(np.arange(N) > 0)


@every_loss
@pytest.mark.parametrize("penalty", [L1(), PENALTIES["group"], L1(np.arange(N) > 2)])
@pytest.mark.parametrize("seed", [0, 27, 55, 86])
def test_raw_columns_converge_at_the_defaults(seed, penalty, loss):
    case = raw_case(np.random.default_rng(seed), penalty, loss)
    fits = case.call(slep.path, np.geomspace(1, 1e-7, 8), relative=True)
    assert (np.diff(fits.objective) <= fits.gap[1:]).all()


def with_odd_carriers(case, loss):
    """A first column that marks five samples with one class, no count, or the first deaths."""
    case.A[:, 0] = np.arange(len(case.A)) < 5
    case.y[:5] = np.column_stack([np.arange(5) / 10, [1] * 5, [0] * 5]) if loss == "cox" else 0
    if loss == "cox":
        case.y[5:, 0] += 1
    return case


@every_loss
@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csc_array])
@pytest.mark.parametrize("penalty", [FIRST_FREE, Group(np.arange(N), np.arange(N) > 0)])
def test_an_infinite_coefficient_is_approached_with_a_moderate_one(penalty, storage, loss, rng):
    case = with_odd_carriers(make_case(rng, penalty, loss, m=80), loss)
    fits = slep.path(storage(case.A), case.y, penalty, loss=loss)
    assert 10 < np.abs(fits.coef[:, 0]).max() < 100
    fit = fits[40]
    assert fit.objective - fit.gap <= case.optimum(fit.lam) >= fit.objective * (1 - 2e-6)


@pytest.mark.parametrize(
    ("loss", "cause"), [("multinomial", "separate the classes"), ("cox", "exact order")]
)
@pytest.mark.parametrize("lam", [0, 0.1])
def test_complete_separation_is_named(lam, loss, cause, rng):
    A = rng.standard_normal((60, N))
    y = np.digitize(A[:, 0], [-0.5, 0.5])
    if loss == "cox":
        y = np.column_stack([np.exp(A[:, 0]), np.arange(60) % 3 > 0])
    with pytest.warns(slep.ConvergenceWarning, match=cause):
        fit = slep.fit(A, y, FIRST_FREE, lam, loss)
    assert not fit.converged
    assert np.isfinite(fit.coef).all()


@every_loss
@pytest.mark.parametrize("name", ["l1", "group"])
def test_a_wide_problem_converges_near_saturation(name, loss, rng):
    case = make_case(rng, PENALTIES[name], loss, m=16)
    if loss == "cox":
        case.y[:, 0] += rng.random(16)
    fits = case.call(slep.path, [1e-2, 1e-4, 1e-6], relative=True)
    assert fits.objective[-1] < 1e-3 * fits.objective[0]


@pytest.mark.parametrize("level", [1e-12, 1e6, 1e12, 1e25])
def test_counts_of_any_size_scale_the_objective_and_shift_the_intercept(level, rng):
    case = make_case(rng, FIRST_FREE, "poisson", m=50)
    plain = case.call(slep.fit, 0.05, tol=1e-10)
    fit = slep.fit(case.A, level * case.y, FIRST_FREE, 0.05 * level, "poisson", tol=1e-10)
    assert_allclose(fit.coef, plain.coef, atol=1e-5)
    assert fit.objective == pytest.approx(level * plain.objective, rel=1e-9)
    assert fit.intercept == pytest.approx(plain.intercept + np.log(level), abs=1e-4)


@pytest.mark.parametrize("level", [1e4, 1e9, 1e14])
def test_huge_counts_with_poisson_noise_are_fitted_to_that_noise(level, rng):
    A, truth = rng.standard_normal((200, 5)), rng.standard_normal(5) / 3
    fit = slep.fit(A, rng.poisson(level * np.exp(A @ truth)), L1(), 0, "poisson")
    assert_allclose(fit.coef, truth, atol=1 / np.sqrt(level))
    assert 0.3 < fit.objective < 0.7


@pytest.mark.parametrize("intercept", [True, False])
def test_one_giant_count_among_small_ones(intercept, rng):
    case = make_case(rng, L1(), "poisson", m=50, intercept=intercept)
    case.y[3] = 1e9
    for fit in case.call(slep.path, n_lambdas=10, min_ratio=1e-6):
        loss = kl_div(case.y, fit.predict(case.A)).mean()
        assert fit.objective == pytest.approx(loss + fit.lam * np.abs(fit.coef).sum(), rel=1e-7)


def test_counts_that_are_all_zero_need_no_intercept(rng):
    A, zeros = rng.random((30, 4)), np.zeros(30)
    assert (slep.fit(A, zeros, L1(), 0.1, "poisson", intercept=False).coef <= 0).all()
    with pytest.raises(ValueError, match="y is 0 for every sample"):
        slep.fit(A, zeros, L1(), 0.1, "poisson")
    with pytest.raises(ValueError, match="in task or column 1"):
        slep.fit(A, np.column_stack([zeros + 1, zeros]), L1(), 0.1, "poisson")


@pytest.mark.parametrize("spread", [10, 1000, 1e5])
@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_risks_beyond_the_range_of_doubles_keep_their_loss_and_slope(ties, spread, rng):
    loss, m = Cox(ties), 40
    y = np.column_stack([rng.integers(15, size=m), rng.random(m) < 0.7])
    p = spread * (rng.standard_normal(m) - y[:, 0])
    kernel = loss.kernel(loss.encode(y, None)[0], np.full(m, 1 / m), np.array([0, m]), True)
    expected, slope = -p @ y[:, 1], -1.0 * y[:, 1]
    for when in np.unique(y[y[:, 1] == 1, 0]):
        dead = (y[:, 0] == when) & (y[:, 1] == 1)
        for share in 1 - np.arange(dead.sum()) / dead.sum() * (ties == "efron"):
            logs = np.where(y[:, 0] >= when, p + np.log(share) * dead, -np.inf)
            expected += logsumexp(logs) - np.log(share * dead.sum())
            slope += np.exp(logs - logsumexp(logs))
    value, ours, _ = kernel.expand(p, 0)
    assert m * value == pytest.approx(expected, rel=1e-9)
    assert_allclose(m * ours, slope, atol=1e-8)


@every_loss
def test_the_hessian_is_the_derivative_of_the_slope(loss, rng):
    case, loss = make_case(rng, L1(), loss, m=50), slep.losses.as_loss(loss)
    targets = loss.encode(case.y, None)[0]
    k = loss.predictor_count(targets)
    weights = np.tile(rng.integers(0, 4, 50) / 100, k)
    kernel = loss.kernel(targets, weights, np.arange(k + 1) * 50, True)
    p, step = rng.standard_normal((2, 50 * k))
    ahead, behind = (kernel.expand(p + side * step, 0)[1].copy() for side in (1e-5, -1e-5))
    kernel.expand(p, 0)
    assert_allclose(kernel.weighed(step[None])[0], (ahead - behind) / 2e-5, atol=1e-9)


def test_matched_pairs_are_conditional_logistic_regression(rng):
    cases, controls = rng.standard_normal((2, 300, 6))
    cases[:, 0] += 0.7
    y = np.column_stack([np.ones(600), np.arange(600) < 300, np.arange(600) % 300])
    fit = slep.fit(np.vstack([cases, controls]), y, L1(), 0.01, "cox", tol=1e-11)
    signs = np.resize([1, -1], 300)
    A = (cases - controls) * signs[:, None]
    expected = slep.fit(A, signs, L1(), 0.02, "logistic", intercept=False, tol=1e-11)
    assert_allclose(fit.coef, expected.coef, atol=1e-6)


def test_a_free_column_that_is_constant_in_each_stratum_changes_nothing(rng):
    case = make_case(rng, FIRST_FREE, "cox", m=80)
    case.A[:, 0] = case.y[:, 2]
    fits = case.call(slep.path, n_lambdas=20)
    without = slep.path(case.A[:, 1:], case.y, L1(), fits.lambdas, "cox")
    assert_allclose(fits.objective, without.objective, rtol=2e-6)
    assert not fits.coef[:, 0].any()


@pytest.mark.parametrize(
    "y",
    [[[1, 0], [2, 0], [3, 1]], [[1, 1], [1, 1], [1, 1]], [[0, 1], [2, 0], [2, 0]]],
    ids=["last alone", "all tied", "one event"],
)
def test_next_to_no_information_on_survival_still_gives_a_path(y):
    fits = slep.path([[0.0, 1], [1, 0], [3, 1]], y, L1(), loss="cox", n_lambdas=5)
    assert np.isfinite(fits.survival([[0.0, 1]])).all()


def test_a_class_with_one_sample_and_many_classes(rng):
    A = rng.standard_normal((300, 10))
    y = np.append(99, (A[1:] @ rng.standard_normal((10, 30))).argmax(axis=1))
    fit = slep.fit(A, y, L1(), 0.05, "multinomial", relative=True)
    assert_allclose(fit.predict_proba(A).mean(axis=0), np.unique(y, return_counts=True)[1] / 300)


@every_loss
def test_a_wild_start_does_no_harm(loss, rng):
    case = make_case(rng, FIRST_FREE, loss, m=50)
    best = case.call(slep.fit, 0.05)
    for size in 30, 1e4, 1e30:
        fit = case.call(slep.fit, 0.05, start=size * rng.standard_normal(best.coef.shape))
        assert fit.objective == pytest.approx(best.objective, rel=2e-6)
