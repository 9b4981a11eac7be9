"""Selection under the losses for counts, classes and survival, and with an offset under any."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn import metrics
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit
from studies import NEW_LOSSES, study

import slep
from slep.losses import Cox
from slep.penalties import L1, Group
from slep.selection import evaluate
from slep.selection.draws import Folds

pytestmark = pytest.mark.filterwarnings("ignore:the least lambda of the given grid")

LAMBDAS, FOLDS = [0.2, 0.05, 0.01], Folds(np.arange(120) % 4)
ALL_LOSSES = [*NEW_LOSSES, "squares", "logistic"]


def validated(A, y, loss, penalty=None, **options):
    options = {"cv": FOLDS, "tol": 1e-11, "n_jobs": 1} | options
    return slep.cross_validate(A, y, penalty or L1(), LAMBDAS, loss, **options)


def matched_pairs(count, rng, effect=1.5):
    """The case is always the first of its pair. Both share much of each feature."""
    A = rng.standard_normal((2 * count, 12)) + 3 * rng.standard_normal((count, 12)).repeat(2, 0)
    A[::2, 0] += effect
    return A, np.column_stack([np.ones(len(A)), np.arange(len(A)) % 2 == 0, np.arange(len(A)) // 2])


# From cv.glmnet 4.1-6 with these folds and lambdas, standardize=FALSE and thresh=1e-14.
@pytest.mark.parametrize(
    ("loss", "scoring", "expected"),
    [
        ("poisson", None, [1.43137806, 1.45203391, 1.49138803]),
        ("poisson", "mse", [3.91230923, 4.04852146, 4.32996239]),
        ("poisson", "mae", [1.27530798, 1.27677981, 1.29143907]),
        ("multinomial", "deviance", [2.05075821, 1.67161746, 1.78109836]),
        ("multinomial", "error", [0.484150372, 0.327085268, 0.383805252]),
        ("multinomial", "brier", [0.609545866, 0.488406993, 0.516455894]),
    ],
)
def test_the_curve_is_glmnets(loss, scoring, expected):
    A, y, offset, weights = study(loss)
    result = validated(A, y, loss, scoring=scoring, offset=offset, sample_weight=weights)
    assert result.mean == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [(2, [5.23887184, 5.09535147, 5.14975969]), (3, [4.8494056, 4.72704791, 4.80453038])],
)
def test_the_partial_likelihood_is_glmnets_which_is_per_event(columns, expected):
    A, y, offset, _ = study("cox")
    result = validated(A, y[:, :columns], Cox("breslow"), offset=offset)
    assert result.mean / y[:, 1].mean() == pytest.approx(expected, rel=5e-5)


def test_the_concordance_of_folds_is_glmnets():
    A, y, _, weights = study("cox")
    result = validated(A, y[:, :2], Cox("breslow"), scoring="concordance", sample_weight=weights)
    assert result.mean == pytest.approx([0.730950896, 0.762091121, 0.768282812], rel=1e-6)


@pytest.mark.parametrize("loss", ALL_LOSSES)
def test_a_fold_is_scored_as_a_model_of_its_training_rows(loss):
    A, y, offset, weights = study(loss)
    given = {"offset": offset, "sample_weight": weights}
    folds = list(TimeSeriesSplit(2).split(A))
    result = validated(A, y, loss, cv=folds, **given)

    def total(fits, rows):
        scores = evaluate(fits, A[rows], y[rows], **{key: given[key][rows] for key in given})
        return scores[result.scoring] * weights[rows].sum()

    for scores, (train, test) in zip(result.scores, folds, strict=True):
        fits = slep.path(A, y, L1(), LAMBDAS, loss, tol=1e-11, rows=train, **given)
        expected = total(fits, test)
        if loss == "cox":
            expected = total(fits, np.append(train, test)) - total(fits, train)
        assert scores == pytest.approx(expected / weights[test].sum(), rel=1e-6)


@pytest.mark.parametrize("loss", ["poisson", "cox"])
def test_tasks_under_the_lasso_are_scored_as_separate_studies(loss):
    parts = [study(loss, seed=seed) for seed in (1, 2)]
    A, y, offsets, _ = map(list, zip(*parts, strict=True))
    folds, halved = Folds(np.arange(240) % 4), np.divide(LAMBDAS, 2)
    both = slep.cross_validate(A, y, L1(), halved, loss, tol=1e-11, cv=folds, offset=offsets)
    alone = [validated(own.A, own.y, loss, offset=own.offset).scores for own in parts]
    assert both.scores == pytest.approx(np.mean(alone, axis=0), rel=1e-4)


@pytest.mark.parametrize("loss", ALL_LOSSES)
def test_the_offset_stays_with_its_sample_when_others_are_dropped(loss):
    A, y, offset, _ = study(loss)
    table = pd.DataFrame(A).assign(site=np.array(["north", "south"])[np.arange(120) % 7 % 2])
    y = pd.DataFrame(y) if y.ndim == 2 else pd.Series(y)
    if loss == "cox":
        y[1], y[2] = y[1] > 0, y[2].map({0: "a", 1: "b"})
    kept, options = np.setdiff1d(np.arange(120), [3, 50, 77]), {"cv": 4, "random_state": 0}
    expected = validated(table.iloc[kept], y.iloc[kept], loss, offset=offset[kept], **options)
    table.iloc[3, 0], offset[50], y = np.nan, np.nan, y.drop(index=77).reindex(range(120))
    result = validated(table, y, loss, offset=offset, on_missing="drop", **options)
    assert result.scores == pytest.approx(expected.scores)


def test_an_offset_in_another_order_is_refused():
    A, y, offset, _ = study("poisson")
    with pytest.raises(ValueError, match="offset"):
        validated(pd.DataFrame(A), y, "poisson", offset=pd.Series(offset)[::-1])


@pytest.mark.parametrize("loss", NEW_LOSSES)
def test_a_sparse_matrix_and_a_made_penalty_change_nothing(loss):
    A, y, offset, _ = study(loss)
    sizes = []

    def make(A, y):
        sizes.append((A.shape[0], len(y)))
        return L1()

    result = validated(scipy.sparse.csr_array(A), y, loss, make, offset=offset)
    assert result.scores == pytest.approx(validated(A, y, loss, offset=offset).scores, rel=1e-4)
    assert sorted(sizes) == [(90, 90)] * 4 + [(120, 120)]


@pytest.mark.parametrize(
    ("loss", "function", "name"),
    [
        ("poisson", metrics.mean_poisson_deviance, "deviance"),
        ("multinomial", lambda y, p: metrics.log_loss(y, scipy.special.softmax(p, 1)), "log_loss"),
        ("cox", lambda y, p: Cox().evaluate(y, p[None])["concordance"][0], "concordance"),
    ],
)
def test_an_own_score_gets_the_response_and_predictions_with_the_offset(loss, function, name):
    A, y, offset, _ = study(loss)
    own = validated(A, y, loss, offset=offset, scoring=function, greater_is_better=False)
    assert own.scores == pytest.approx(validated(A, y, loss, offset=offset, scoring=name).scores)


def test_class_weights_go_by_label_and_weigh_only_the_fits():
    A, y, *_ = study("multinomial")
    result = validated(A, y, "multinomial", Group(), class_weight={"elm": 3})
    train, test = FOLDS[0]
    options = {"sample_weight": np.where(y == "elm", 3, 1), "rows": train, "tol": 1e-11}
    fits = slep.path(A, y, Group(), LAMBDAS, "multinomial", **options)
    assert result.scores[0] == pytest.approx(evaluate(fits, A[test], y[test])["log_loss"])
    with pytest.raises(ValueError, match="gives the class 'elm' no weight"):
        validated(A, y, "multinomial", class_weight={"elm": 0})


def test_a_class_without_weight_is_as_if_absent():
    A, y, *_ = study("multinomial")
    y[::5], kept = "box", np.arange(120) % 5 > 0
    expected = validated(A[kept], y[kept], "multinomial", cv=Folds(FOLDS.fold_of_row[kept]))
    result = validated(A, y, "multinomial", sample_weight=kept)
    assert result.scores == pytest.approx(expected.scores, rel=1e-4)


@pytest.mark.parametrize(
    ("loss", "kind"),
    [
        ("poisson", lambda y: y > 0),
        ("multinomial", lambda y: y),
        ("cox", lambda y: y[:, 1]),
        ("cox", lambda y: y[:, 1] + 2 * y[:, 2]),
    ],
)
def test_random_folds_are_stratified(loss, kind):
    A, y, *_ = study(loss)
    folds = validated(A, y, loss, cv=7, random_state=0).folds
    counts = [[np.sum(kind(y)[test] == own) for own in np.unique(kind(y))] for _, test in folds]
    assert np.ptp(counts, axis=0).max() <= 1


def test_a_splitter_is_shown_the_events():
    A, y, *_ = study("cox")
    folds = validated(A, y, "cox", cv=StratifiedKFold(5)).folds
    assert np.ptp([y[test, 1].sum() for _, test in folds]) <= 1


def test_folds_without_an_event_have_a_deviance_but_no_concordance():
    A, y, *_ = study("cox")
    y[:, 1] *= np.arange(120) % 4 < 2
    assert validated(A, y, "cox").scores.shape == (4, 3)
    result = validated(A, y, "cox", scoring="concordance")
    assert [test[0] for _, test in result.folds] == [0, 1]


def test_one_sample_can_be_left_out_under_the_cox_loss():
    A, y, *_ = study("cox", m=40, signal=2)
    assert validated(A, y, "cox", cv=40).best.coef[0] > 0
    with pytest.raises(ValueError, match="no fold holds out an event and a sample"):
        validated(A, y, "cox", cv=40, scoring="concordance")


@pytest.mark.parametrize("select", [slep.cross_validate, slep.stability_selection])
def test_one_event_count_or_member_of_a_class_is_too_few(select):
    A, y, *_ = study("cox")
    y[:, 1] = is_first = np.arange(120) == 0
    for response, loss in (y, "cox"), (3 * is_first, "poisson"):
        with pytest.raises(ValueError, match="1 sample with an event or a count above 0"):
            select(A, response, L1(), loss=loss)
    with pytest.raises(ValueError, match="needs at least two samples"):
        select(A, np.where(is_first, 2, np.arange(120) % 2), L1(), loss="multinomial")


def test_ids_are_no_strata():
    A, y, *_ = study("cox")
    y[:, 2] = np.arange(120)
    with pytest.raises(ValueError, match="each stratum of y has one sample"):
        validated(A, y, "cox")


def test_two_counts_are_enough():
    A, *_ = study("poisson")
    result = slep.cross_validate(A, np.arange(120) < 2, L1(), loss="poisson", random_state=0)
    assert result.one_se.support.size == 0


def test_matched_pairs_stay_whole(rng):
    A, y = matched_pairs(80, rng)
    result = slep.cross_validate(A, y, L1(), loss="cox", scoring="concordance", random_state=0)
    assert len(result.folds) == 10
    assert all(set(y[train, 2]).isdisjoint(y[test, 2]) for train, test in result.folds)
    assert result.mean.max() > 0.75
    for groups in None, y[:, 2]:
        stable = slep.stability_selection(A, y, L1(), loss="cox", groups=groups, random_state=0)
        assert stable.selected.tolist() == [0]


@pytest.mark.parametrize("loss", NEW_LOSSES)
def test_the_default_grid_goes_on_to_a_column_of_small_scale(loss):
    A, y, offset, _ = study(loss, m=200, signal=1.5)
    A[:, 1] /= 1e4
    result = slep.cross_validate(A, y, L1(), None, loss, n_lambdas=10, cv=4, offset=offset)
    assert {0, 1} <= set(result.one_se.support)


def test_the_result_predicts_with_an_offset():
    A, y, offset, _ = study("cox")
    result, given = validated(A, y, "cox", offset=offset), {"strata": y[:, 2], "offset": offset}
    curves = result.survival(A, [2, 9], rule="one_se", **given)
    assert np.array_equal(curves, result.one_se.survival(A, [2, 9], **given))
    assert np.array_equal(result.predict(A, offset=offset), result.best.predict(A, offset))
    A, y, offset, _ = study("multinomial")
    result = validated(A, y, "multinomial", offset=offset)
    chances = result.predict_proba(A, offset=offset)
    assert np.array_equal(chances, result.best.predict_proba(A, offset))


@pytest.mark.parametrize("loss", ALL_LOSSES)
@pytest.mark.parametrize("known", ["offset", "unpenalized"])
def test_stability_selection_finds_the_signal_and_not_what_is_known(loss, known):
    def selected(seed, signal):
        A, y, offset, _ = study(loss, 200, 20, seed, signal)
        options = {"offset": offset} if known == "offset" else {"unpenalized": [19]}
        result = slep.stability_selection(
            A, y, L1(), loss=loss, n_runs=20, random_state=0, n_jobs=1, **options
        )
        return set(result.selected) - set(result.uncounted)

    assert sum(len(selected(seed, 0)) for seed in range(4)) <= 2
    assert selected(0, 1 if loss == "poisson" else 2) == {0, 1}
