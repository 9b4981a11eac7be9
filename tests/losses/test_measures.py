"""The scores of a fitted model on new samples."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from studies import study

import slep
from slep.losses import Cox, Poisson
from slep.penalties import L1
from slep.selection import evaluate


# From concordance(Surv(time, event) ~ score + strata(...), reverse=TRUE) of R's package survival.
@pytest.mark.parametrize(
    ("columns", "is_weighted", "expected"),
    [
        (2, False, 0.707479964),
        (2, True, 0.712825345),
        (3, False, 0.711150132),
        (3, True, 0.72035842),
    ],
)
def test_the_concordance_is_rs_with_ties_in_time_and_score(columns, is_weighted, expected):
    A, y, _, weights = study("cox")
    found = Cox().evaluate(y[:, :columns], np.round(2 * A.T[:1]), weights if is_weighted else None)
    assert found["concordance"] == pytest.approx([expected], rel=1e-8)


@pytest.mark.parametrize("strata", [1, 3, 40])
def test_the_concordance_counts_every_pair(rng, strata):
    time, event, stratum, score, weight = (rng.integers(k, size=150) for k in (12, 2, strata, 9, 3))
    outlives = (time > time[:, None]) | ((time == time[:, None]) & (event == 0))
    pairs = np.outer(event * weight, weight) * outlives * (stratum == stratum[:, None])
    expected = np.average((1 + np.sign(score[:, None] - score)) / 2, weights=pairs)
    found = Cox().evaluate(np.column_stack([time, event, stratum]), 1.0 * score[None], 1.0 * weight)
    assert found["concordance"] == pytest.approx([expected])


@pytest.mark.parametrize("classes", [2, 3])
def test_the_scores_of_classes_are_scikit_learns(classes):
    A, y, _, weights = study("multinomial")
    y = y if classes == 3 else y == "ash"
    fit = slep.fit(A[:60], y[:60], L1(), 0.02, "multinomial")
    labels, chances, weighted = fit.predict(A), fit.predict_proba(A), {"sample_weight": weights}
    marks = y[:, None] == fit.classes
    expected = {
        "log_loss": metrics.log_loss(y, chances, **weighted),
        "brier": np.average(((chances - marks) ** 2).sum(1), weights=weights) / (4 - classes),
        "accuracy": metrics.accuracy_score(y, labels, **weighted),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, labels, **weighted),
        "auc": metrics.roc_auc_score(marks, chances, **weighted),
    }
    found = evaluate(fit, A, y, **weighted)
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_the_poisson_deviance_is_exact_for_huge_counts_and_finite_for_wild_predictions():
    y = np.array([1e18, 4e18])
    found = Poisson().evaluate(y, np.log(y) + np.array([[1e-8], [1e4], [-1e4]]))
    assert found["deviance"][0] == pytest.approx(y.mean() * 1e-16, rel=1e-5)
    assert np.isfinite(list(found.values())).all()
    assert (found["deviance"][1:] > 1e20).all()


def test_a_score_that_the_samples_do_not_define_is_left_out():
    A, y, *_ = study("cox")
    fit, censored = slep.fit(A, y, L1(), 0.05, "cox"), y[:, 1] == 0
    assert evaluate(fit, A[censored], y[censored]) == {"deviance": 0}
    A, y, *_ = study("multinomial")
    fit, elms = slep.fit(A, y, L1(), 0.05, "multinomial"), y == "elm"
    found = evaluate(fit, A[elms], y[elms])
    assert "auc" not in found
    assert found["log_loss"] == pytest.approx(-np.log(fit.predict_proba(A[elms])[:, 1]).mean())


def test_tasks_count_by_their_samples():
    A, y, offset, _ = study("poisson")
    A_parts, y_parts, offsets = (np.split(values, [40]) for values in (A, y, offset))
    fit = slep.fit(A_parts, y_parts, L1(), 0.05, "poisson", offset=offsets)
    expected = metrics.mean_poisson_deviance(y, np.concatenate(fit.predict(A_parts, offsets)))
    assert evaluate(fit, A_parts, y_parts, offset=offsets)["deviance"] == pytest.approx(expected)


def test_a_response_that_does_not_suit_the_model_is_refused():
    A, y, *_ = study("multinomial")
    fit = slep.fit(A, y, L1(), 0.05, "multinomial")
    with pytest.raises(ValueError, match="y holds 'box', but the classes of the fit are 'ash'"):
        evaluate(fit, A, np.where(y == "oak", "box", y))
    with pytest.raises(ValueError, match="A has 120 rows"):
        evaluate(fit, A, y[1:])
    with pytest.raises(ValueError, match="order"):
        evaluate(fit, pd.DataFrame(A), pd.Series(y)[::-1])
    with pytest.raises(ValueError, match="y has 2 responses"):
        evaluate(slep.fit(A, A[:, 0], L1(), 1), A, A[:, :2])
