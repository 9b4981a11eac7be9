"""cross_validate, against explicit loops and scikit-learn."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import lasso_path
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, StratifiedKFold

import slep
from benchmarks.harness import peak_memory
from slep._ext import tuning
from slep.penalties import L1, Fused, Group
from slep.selection.scores import Score

M, N = 47, 12
# These grids are short, so their end often scores best. test_grid_end.py expects that warning.
pytestmark = pytest.mark.filterwarnings("ignore:the least lambda of the given grid")

RATIOS = np.array([0.3, 1.0, 0.05, 0.6])
GRID = {"lambdas": RATIOS, "relative": True, "tol": 1e-11, "cv": 4, "random_state": 0}


@pytest.fixture
def A(rng):
    return rng.standard_normal((M, N)) * rng.uniform(0.5, 2, N) + 0.5


@pytest.fixture
def y(A, rng):
    return A[:, :3] @ [1, -1, 0.5] + rng.standard_normal(M)


def held_out(A, y, penalty, train, test, **options):
    fits = slep.path(A[train], y[train], penalty, RATIOS, relative=True, tol=1e-11, **options)
    return [fit.decision(A[test]) for fit in fits]


@pytest.mark.parametrize("form", [np.asfortranarray, scipy.sparse.coo_array, aslinearoperator])
@pytest.mark.parametrize("penalty", [L1(), Group(np.arange(N) // 3), Fused(0.5)], ids=repr)
def test_the_mean_is_that_of_all_held_out_predictions(A, y, penalty, form):
    result = slep.cross_validate(form(A), y, penalty, **GRID)
    errors = [held_out(A, y, penalty, train, test) - y[test] for train, test in result.folds]
    assert result.mean == pytest.approx(np.mean(np.hstack(errors) ** 2, axis=1), rel=1e-5)
    whole = slep.path(A, y, penalty, RATIOS, relative=True, tol=1e-11)
    assert result.path.coef == pytest.approx(whole.coef, abs=1e-5)
    assert result.ratios == pytest.approx(RATIOS)


@pytest.mark.parametrize("kind", [np.int8, np.float32])
def test_a_large_matrix_of_short_numbers_is_not_widened(rng, kind):
    A = rng.integers(3, size=(400, 5000)).astype(kind)
    y, options = A[:, 0] + rng.standard_normal(400), {"cv": 3, "random_state": 0, "n_jobs": 1}
    expected = slep.cross_validate(A.astype(float), y, L1(), [0.5], relative=True, **options).mean
    call = partial(slep.cross_validate, A, y, L1(), [0.5], relative=True, **options)
    assert call().mean == pytest.approx(expected)
    assert peak_memory(call) < 4 * A.size


def test_absolute_lambdas_agree_with_scikit_learn(A, y):
    lambdas = np.array([30.0, 10, 1])
    result = slep.cross_validate(A, y, L1(), lambdas, intercept=False, tol=1e-11, cv=KFold(3))
    for scores, (train, test) in zip(result.scores, KFold(3).split(A), strict=True):
        coef = lasso_path(A[train], y[train], alphas=lambdas / len(train), tol=1e-13)[1]
        assert scores == pytest.approx(np.mean((A[test] @ coef - y[test, None]) ** 2, 0), rel=1e-5)


ORACLES = {
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
    "neg_mean_squared_error": lambda *a, **k: -metrics.mean_squared_error(*a, **k),
}
LABEL_ORACLES = {
    "log_loss": lambda y, s, **k: metrics.log_loss(y, expit(s), **k),
    "deviance": lambda y, s, **k: 2 * metrics.log_loss(y, expit(s), **k),
    "brier": lambda y, s, **k: metrics.brier_score_loss(y, expit(s), **k),
    "error": lambda y, s, **k: metrics.zero_one_loss(y, s >= 0, **k),
    "accuracy": lambda y, s, **k: metrics.accuracy_score(y, s >= 0, **k),
    "balanced_accuracy": lambda y, s, **k: metrics.balanced_accuracy_score(y, s >= 0, **k),
    "auc": metrics.roc_auc_score,
}


@pytest.mark.parametrize("scoring", ORACLES | LABEL_ORACLES)
def test_each_score_is_scikit_learns(A, y, rng, scoring):
    loss = "squares" if scoring in ORACLES else "logistic"
    y, weights = y if loss == "squares" else y > 0.8, rng.uniform(0.1, 2, M)
    result = slep.cross_validate(
        A, y, L1(), loss=loss, scoring=scoring, sample_weight=weights, **GRID
    )
    oracle = (ORACLES | LABEL_ORACLES)[scoring]
    for scores, (train, test) in zip(result.scores, result.folds, strict=True):
        predictions = held_out(A, y, L1(), train, test, loss=loss, sample_weight=weights[train])
        expected = [oracle(y[test], p, sample_weight=weights[test]) for p in predictions]
        assert scores == pytest.approx(expected, rel=1e-6)
    assert result.best_index != 1  # the fit with no feature


def test_the_two_lambdas_follow_their_rules(A, y):
    result = slep.cross_validate(A[:45], y[:45], L1(), cv=5, random_state=1)
    assert result.standard_error == pytest.approx(result.scores.std(axis=0, ddof=1) / np.sqrt(5))
    best = result.scores.mean(axis=0).argmin()
    good = result.mean <= result.mean[best] + result.standard_error[best]
    assert result.best.lam == result.best_lambda == result.lambdas[best]
    assert result.one_se.lam == result.lambdas[good].max() > result.best_lambda


def test_a_function_can_be_the_score(A, y):
    score = {"scoring": metrics.mean_squared_error, "greater_is_better": False}
    own = slep.cross_validate(A, y, L1(), **score, **GRID)
    usual = slep.cross_validate(A, y, L1(), **GRID)
    assert own.scores == pytest.approx(usual.scores)
    assert own.best_index == usual.best_index


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "error"])
def test_with_one_column_a_class_the_likeliest_is_predicted(A, y, scoring):
    classes = np.digitize(y, [-0.5, 1])
    Y = classes[:, None] == np.arange(3)
    result = slep.cross_validate(A, Y, Group(), loss="logistic", scoring=scoring, **GRID)
    oracle = getattr(metrics, "zero_one_loss" if scoring == "error" else f"{scoring}_score")
    for scores, (train, test) in zip(result.scores, result.folds, strict=True):
        odds = held_out(A, Y, Group(), train, test, loss="logistic")
        assert scores == pytest.approx([oracle(classes[test], p.argmax(axis=1)) for p in odds])


def test_a_fold_that_holds_out_no_weight_is_left_out(A, y):
    options = {"lambdas": RATIOS, "relative": True, "tol": 1e-11}
    result = slep.cross_validate(
        A[:40], y[:40], L1(), cv=KFold(4), sample_weight=np.arange(40) > 9, **options
    )
    without = slep.cross_validate(A[10:40], y[10:40], L1(), cv=KFold(3), **options)
    assert result.scores == pytest.approx(without.scores, rel=1e-5)


def test_responses_and_tasks_pool_their_errors(A, y, rng):
    Y = y[:, None] + rng.standard_normal((M, 3))
    result = slep.cross_validate(A, Y, Group(), **GRID)
    errors = [held_out(A, Y, Group(), train, test) - Y[test] for train, test in result.folds]
    assert result.mean == pytest.approx(np.mean(np.hstack(errors) ** 2, axis=(1, 2)), rel=1e-6)

    result = slep.cross_validate([A[:20], A[20:]], [y[:20], y[20:]], Group(), **GRID)
    total = 0
    for split in result.folds:
        train, test = ([rows[rows < 20], rows[rows >= 20]] for rows in split)
        assert len(test[0]) == 5
        data = [A[rows] for rows in train], [y[rows] for rows in train]
        fits = slep.path(*data, Group(), RATIOS, relative=True, tol=1e-11)
        predictions = [np.concatenate(fit.predict([A[rows] for rows in test])) for fit in fits]
        total += np.sum((predictions - y[split[1]]) ** 2, axis=1)
    assert result.mean == pytest.approx(total / M, rel=1e-6)


def test_an_entry_of_y_with_no_weight_counts_for_nothing(A, y, rng):
    Y, known = y[:, None] + rng.standard_normal((M, 2)), rng.random((M, 2)) < 0.8
    result = slep.cross_validate(A, np.where(known, Y, 1e6), Group(), sample_weight=known, **GRID)
    total = 0
    for train, test in result.folds:
        errors = held_out(A, Y, Group(), train, test, sample_weight=known[train]) - Y[test]
        total += np.sum(errors**2 * known[test], axis=(1, 2))
    assert result.mean == pytest.approx(total / known.sum(), rel=1e-5)


def test_a_solver_builds_its_own_penalty(A, y):
    def solver(A, y, penalty, *arguments, **options):
        assert penalty is adaptive
        return slep.path(A, y, L1(), *arguments, **options)

    expected = slep.cross_validate(A, y, L1(), **GRID).mean
    assert slep.cross_validate(A, y, adaptive, solver=solver, **GRID).mean == pytest.approx(
        expected
    )


def adaptive(A, y):
    return L1(1 / (np.abs((A - A.mean(axis=0)).T @ y) + 1))


@pytest.mark.parametrize("copies_rows", [True, False])
@pytest.mark.parametrize("penalty", [L1(), adaptive], ids=["fixed", "rebuilt"])
def test_held_out_rows_cannot_alter_their_folds_model(A, y, penalty, copies_rows, monkeypatch):
    monkeypatch.setattr(tuning, "COPIED_ENTRIES", tuning.COPIED_ENTRIES * copies_rows)
    paths, labels = [], y > 0.5

    class Spy(Score):
        name = "spy"

        def __call__(self, data, rows, fits):
            paths.append(fits)
            return fits.objective

    for _ in range(2):
        result = slep.cross_validate(
            A,
            labels,
            penalty,
            loss="logistic",
            cv=[(np.arange(35), np.arange(35, M))],
            n_lambdas=5,
            standardize=True,
            class_weight="balanced",
            scoring=Spy(),
        )
        paths.append(result.path)
        A[35:], labels[35:] = 100 * A[35:] + 7, True
    fold, whole, other_fold, other_whole = paths
    assert other_fold.lambdas == pytest.approx(fold.lambdas, rel=1e-11)
    assert other_fold.coef == pytest.approx(fold.coef, abs=1e-9)
    assert other_whole.coef != pytest.approx(whole.coef, abs=1e-3)


def test_balanced_classes_weigh_the_same_in_each_training_set(A, y):
    labels = np.where(y > 1.5, "ill", "well")
    result = slep.cross_validate(A, labels, L1(), loss="logistic", class_weight="balanced", **GRID)
    assert result.scores[:, 1] == pytest.approx(np.log(2))  # no feature, and even odds
    named = slep.cross_validate(A, labels, L1(), loss="logistic", class_weight={"ill": 3}, **GRID)
    odds = np.sum(labels == "well") / (3 * np.sum(labels == "ill"))
    assert named.path.intercept[1] == pytest.approx(np.log(odds))


def test_a_solver_may_predict_its_own_held_out_rows(A, y):
    class Offset(slep.Path):
        def held_out(self, rows):
            return np.tile(y[rows] + 2, (len(self), 1))

    def solver(*arguments, **options):
        return Offset(**vars(slep.path(*arguments, **options)))

    assert slep.cross_validate(A, y, L1(), solver=solver, **GRID).mean == pytest.approx(4)


@pytest.mark.parametrize("cv", [4, GroupKFold(4)], ids=repr)
def test_no_group_is_on_both_sides(A, y, rng, cv):
    groups = rng.choice(list("abcdefghi"), M)
    folds = slep.cross_validate(A, y, L1(), cv=cv, groups=groups, n_lambdas=2).folds
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(M))
    assert all(set(groups[train]).isdisjoint(groups[test]) for train, test in folds)


def test_a_data_frame_names_the_features(A, y):
    table = pd.DataFrame(A, columns=[f"gene{j}" for j in range(N)])
    result = pickle.loads(pickle.dumps(slep.cross_validate(table, pd.Series(y), L1(), **GRID)))
    assert result.selected("one_se")["gene1"] == result.one_se.coef[1] < 0
    assert len(result.selected()) == result.to_frame()["n_features"][result.best_index]
    assert "4 folds" in repr(result)


@pytest.mark.parametrize("scale", [1e-140, 1e140])
def test_the_choice_does_not_depend_on_the_scale_of_y(A, y, scale):
    usual, scaled = (slep.cross_validate(A, y * s, L1(), **GRID) for s in (1, scale))
    assert scaled.standard_error / scale**2 == pytest.approx(usual.standard_error, rel=1e-5)
    assert scaled.one_se_index == usual.one_se_index


LABELS = {"y": np.arange(M) % 2, "loss": "logistic"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cv": 1}, "cv is 1"),
        ({"cv": M + 1}, "every fold needs"),
        ({"cv": []}, "no folds"),
        ({"cv": np.arange(M) % 3}, "PredefinedSplit"),
        ({"cv": [([0, 1, 2], [2, 3])]}, "trains on a row"),
        ({"cv": [([0, 1, 2], [M])]}, "cv"),
        ({"cv": KFold(3), "groups": np.arange(M) % 5}, "both sides"),
        ({"groups": [1, 2]}, "groups has shape"),
        ({"groups": np.full(M, np.nan)}, "missing"),
        ({"scoring": "auc"}, "one of mse"),
        ({"scoring": lambda y, p: np.nan, "greater_is_better": True}, "NaN"),
        ({"scoring": metrics.mean_squared_error}, "greater_is_better"),
        ({"cv": "loo"}, "splitter"),
        ({"y": np.ones(M - 1)}, "y has shape"),
        ({"y": np.full(M, np.nan)}, "y"),
        ({"A": np.full((M, N), np.inf)}, "A"),
        ({"penalty": L1}, "instance"),
        ({"loss": "hinge"}, "loss is"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"random_state": -1}, "random_state"),
        ({"class_weight": "balanced"}, "logistic"),
        ({"sample_weight": np.zeros(M)}, "positive weight"),
        (LABELS | {"class_weight": {2: 1}}, "names 2"),
        (LABELS | {"y": np.arange(M) == 3}, "none of the 1 samples"),
        (LABELS | {"y": np.arange(M) % 3}, "needs two"),
        (LABELS | {"cv": LeaveOneOut(), "scoring": "auc"}, "fewer folds"),
        (LABELS | {"cv": StratifiedKFold(3), "scoring": "mse"}, "one of log_loss"),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_bad_input_is_named(A, y, change, message):
    with pytest.raises(ValueError, match=message):
        slep.cross_validate(**{"A": A, "y": y, "penalty": L1(), "n_lambdas": 3} | change)


@pytest.mark.parametrize("option", ["start", "rows", "max_features", "standardise"])
def test_options_that_a_fold_cannot_take_are_refused(A, y, option):
    with pytest.raises(TypeError, match=option):
        slep.cross_validate(A, y, L1(), **{option: 1})
