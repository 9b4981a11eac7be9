"""select_by_bic."""

import math

import numpy as np
import pytest
import scipy.stats
from biased import problem, table

import slep
from slep.penalties import L1, MCP, AdaptiveL1, Fused, Group, Relaxed

pytestmark = pytest.mark.filterwarnings("error")


def log_likelihood(fit, A, y, loss):
    p = fit.decision(A)
    if loss == "squares":
        return scipy.stats.norm.logpdf(y, p, np.sqrt(np.mean((y - p) ** 2, axis=0))).sum()
    if loss == "poisson":
        return scipy.stats.poisson.logpmf(y, np.exp(p)).sum()
    if loss == "cox":
        return y[:, 1] @ (p - np.log((y[:, 0] >= y[:, :1]) @ np.exp(p)))
    return np.log(fit.predict_proba(A)[np.arange(len(y)), y.astype(int)]).sum()


@pytest.mark.parametrize("criterion", ["bic", "ebic"])
@pytest.mark.parametrize("loss", ["squares", "logistic", "poisson", "multinomial", "cox", "two"])
def test_the_values_follow_the_true_likelihood(loss, criterion, rng):
    A, y = problem(rng, loss.replace("two", "squares"))
    if loss == "two":
        loss, y = "squares", np.column_stack([y, 30 * (A[:, 4] + rng.standard_normal(150))])
    curve = slep.select_by_bic(A, y, L1(), loss=loss, criterion=criterion, n_lambdas=20)
    outputs = 2 if curve.best.coef.ndim == 2 else 1
    size = y[:, 1].sum() if loss == "cox" else y.size
    expected = []
    for fit, freedom in zip(curve.path, curve.degrees_of_freedom, strict=True):
        chosen = np.minimum((fit.coef.reshape(12, -1) != 0).sum(axis=1), outputs).sum()
        assert freedom == chosen + outputs * (loss != "cox")
        ways = math.comb(12 * outputs, min(chosen, 6 * outputs)) if criterion == "ebic" else 1
        misfit = -2 * log_likelihood(fit, A, y, loss)
        expected.append(misfit + freedom * math.log(size) + 2 * math.log(ways))
    assert np.ptp(curve.values - expected) < 1e-6
    assert curve.best_index == np.argmin(expected)


def test_whole_weights_count_as_repeated_samples_and_offsets_count(rng):
    (A, y), counts = problem(rng, "poisson"), rng.integers(0, 3, 150)
    rows, offset = np.arange(150).repeat(counts), rng.random(150)
    options = {"loss": "poisson", "tol": 1e-11}
    weighted = slep.select_by_bic(A, y, L1(), sample_weight=counts, offset=offset, **options)
    repeated = slep.select_by_bic(A[rows], y[rows], L1(), offset=offset[rows], **options)
    np.testing.assert_allclose(weighted.values, repeated.values, atol=1e-3)
    likelihoods = scipy.stats.poisson.logpmf(y, weighted.path.predict(A, offset)) @ counts
    is_alike = weighted.degrees_of_freedom == 4
    assert is_alike.sum() > 1
    assert np.ptp((weighted.values + 2 * likelihoods)[is_alike]) < 1e-6


@pytest.mark.parametrize("penalty", [L1(), AdaptiveL1(), Relaxed(), MCP()], ids=repr)
@pytest.mark.parametrize("shape", [(100, 100), (100, 3000), (300, 20)])
def test_the_default_finds_the_true_features_and_none_in_noise(penalty, shape, rng):
    A = rng.standard_normal(shape)
    noise = rng.standard_normal(len(A))
    assert len(slep.select_by_bic(A, noise, penalty).best.support) <= 1
    found = set(slep.select_by_bic(A, A[:, :3] @ [3, -2, 2] + noise, penalty).best.support)
    assert found >= {0, 1, 2}
    assert len(found) <= 5


def test_a_plain_bic_warns_if_it_runs_towards_the_saturated_model(rng):
    with pytest.warns(UserWarning, match='near the limit.*criterion="ebic"'):
        slep.select_by_bic(*problem(rng, m=100, n=2000), MCP(), criterion="bic")


def test_the_grid_goes_on_to_weak_effects_unless_it_is_given(rng):
    A = rng.standard_normal((200, 10))
    y = A[:, :2] @ [1000, 1] + rng.standard_normal(200)
    assert slep.select_by_bic(A, y, AdaptiveL1()).best.support.tolist() == [0, 1]
    with pytest.warns(UserWarning, match="least lambda of the given grid"):
        slep.select_by_bic(A, y, L1(), min_ratio=0.1)


@pytest.mark.parametrize("standardize", [False, True])
def test_the_fused_lasso_counts_its_blocks(standardize, rng):
    A = rng.standard_normal((200, 40))
    y = A @ np.repeat([0, 2, 0, -1], 10) + rng.standard_normal(200)
    curve = slep.select_by_bic(A, y, Fused(5), standardize=standardize)
    x = np.round(curve.best.coef * (A.std(axis=0) if standardize else 1), 8)
    blocks = np.count_nonzero(x[np.append(True, np.diff(x) != 0)])
    assert curve.degrees_of_freedom[curve.best_index] == blocks + 1 < 16


def test_a_categorical_has_a_degree_less_than_its_levels_and_the_result_predicts(rng, tmp_path):
    frame, y = table(rng)
    curve = slep.select_by_bic(frame, y, Relaxed(Group()), unpenalized="shape")
    assert curve.best.selected_columns == ["x0", "x1", "x2", "colour", "shape"]
    assert curve.to_frame()["degrees_of_freedom"][curve.best_index] == 3 + 3 + 2 + 1
    assert "EBIC" in repr(curve)
    curve.save(tmp_path / "model.json")
    np.testing.assert_allclose(
        slep.load(tmp_path / "model.json").predict(frame), curve.predict(frame)
    )


@pytest.mark.parametrize(
    ("penalty", "options", "message"),
    [
        (Group(), {}, "not known under Group"),
        (Relaxed(Group(), 0.5), {}, "not known under Group"),
        (L1(), {"ridge": 1}, "not known under a ridge"),
        (L1(), {"loss": "huber"}, "Huber has no likelihood"),
        (L1(), {"criterion": "aic"}, "criterion is 'aic'"),
        (L1(), {"gamma": 2}, "gamma is 2"),
        (L1(), {"lambdas": [0.01]}, "no fit can be judged"),
        (L1, {}, "penalty is"),
    ],
)
def test_what_bic_cannot_judge_is_refused(penalty, options, message, rng):
    with pytest.raises(ValueError, match=message):
        slep.select_by_bic(*problem(rng, m=30, n=100), penalty, **options)
