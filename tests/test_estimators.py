"""The estimators keep scikit-learn's conventions, and agree with its own where it has them."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model
from sklearn.datasets import load_iris
from sklearn.metrics import get_scorer, make_scorer, median_absolute_error
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import slep
from slep.estimators import (
    SparseClassifier,
    SparseClassifierCV,
    SparsePoissonRegressor,
    SparsePoissonRegressorCV,
    SparseRegressor,
    SparseRegressorCV,
    StabilitySelector,
)
from slep.penalties import L1, Fused, Group

TIGHT = {"tol": 1e-11, "max_iter": 10**6}


@pytest.fixture
def X(rng):
    return rng.standard_normal((60, 9)) + 1


@pytest.fixture
def y(X, rng):
    return X[:, :3] @ [2, -2, 1] + rng.standard_normal(60)


@pytest.mark.parametrize(
    "estimator",
    [
        SparseRegressor(),
        SparseRegressor(Group()),
        SparseClassifier(),
        SparseRegressorCV(alphas=5),
        SparseClassifierCV(alphas=5),
        SparsePoissonRegressor(),
        SparsePoissonRegressorCV(alphas=5),
        StabilitySelector(n_runs=4),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore:::sklearn")
def test_scikit_learns_checks_pass(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("positive", [False, True])
def test_the_regressor_is_the_elastic_net(X, y, rng, positive):
    weights = rng.uniform(0, 3, 60)
    ours = SparseRegressor(alpha=0.1, ridge=0.3, positive=positive, **TIGHT).fit(X, y, weights)
    theirs = linear_model.ElasticNet(0.4, l1_ratio=0.25, positive=positive, **TIGHT)
    assert ours.coef_ == pytest.approx(theirs.fit(X, y, weights).coef_, abs=1e-6)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-5)


def test_rows_as_groups_give_the_multi_task_lasso(X, y, rng):
    Y = y[:, None] + rng.standard_normal((60, 3))
    ours, theirs = SparseRegressor(Group(), 0.3), linear_model.MultiTaskLasso(0.3, **TIGHT)
    assert ours.fit(X, Y).coef_ == pytest.approx(theirs.fit(X, Y).coef_, abs=1e-5)


def test_the_classifier_is_logistic_regression(X, y):
    labels, weights = np.where(y > 1, "yes", "no"), {"yes": 3}
    ours = SparseClassifier(alpha=0, ridge=0.05, class_weight=weights, **TIGHT).fit(X, labels)
    total = 60 + 2 * np.sum(y > 1)
    theirs = linear_model.LogisticRegression(C=1 / (0.05 * total), class_weight=weights, **TIGHT)
    assert ours.predict_proba(X) == pytest.approx(theirs.fit(X, labels).predict_proba(X), abs=1e-5)


def test_several_classes_can_share_their_features():
    X, y = load_iris(return_X_y=True)
    model = SparseClassifier(Group(), 0.2, relative=True).fit(X, y)
    assert set(np.count_nonzero(model.coef_, axis=0)) == {0, 3}


def test_the_cv_regressor_is_lasso_cv(X, y):
    alphas = np.geomspace(1, 0.01, 12)
    ours = SparseRegressorCV(alphas=alphas, **TIGHT).fit(X, y)
    theirs = linear_model.LassoCV(alphas=alphas, **TIGHT).fit(X, y)
    assert ours.cv_result_.scores == pytest.approx(theirs.mse_path_.T, rel=1e-5)
    assert ours.alpha_ == theirs.alpha_
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-6)
    assert SparseRegressorCV(alphas=alphas, rule="one_se").fit(X, y).alpha_ > ours.alpha_


@pytest.mark.parametrize(
    ("classes", "scoring"),
    [
        (0, make_scorer(median_absolute_error, greater_is_better=False)),
        (0, lambda model, X, y: -np.abs(model.predict(X) - y).max() + X.shape[1]),
        (2, "roc_auc"),
        (2, "f1_macro"),
        (3, "accuracy"),
        (3, "neg_log_loss"),
    ],
)
@pytest.mark.filterwarnings("ignore:the least lambda of the given grid")
def test_a_cv_estimator_scores_as_a_grid_search_does(X, y, classes, scoring):
    alphas = [0.05, 0.02, 0.004]
    plain, validated = SparseRegressor(**TIGHT), SparseRegressorCV(**TIGHT)
    if classes:
        y = np.array(list("abc"))[y.argsort().argsort() * classes // 60]
        plain, validated = SparseClassifier(**TIGHT), SparseClassifierCV(**TIGHT)
    search = GridSearchCV(plain, {"alpha": alphas}, scoring=scoring).fit(X, y)
    validated.set_params(alphas=alphas, scoring=scoring).fit(X, y)
    assert validated.cv_result_.mean == pytest.approx(search.cv_results_["mean_test_score"], 1e-4)


def test_groups_of_samples_stay_on_one_side(X, y):
    groups = np.arange(60) % 10
    for train, test in SparseClassifierCV(alphas=2).fit(X, y > 1, groups=groups).cv_result_.folds:
        assert set(groups[train]).isdisjoint(groups[test])


def test_a_grid_search_can_choose_the_penalty_behind_a_selector(X, y):
    pipeline = make_pipeline(StabilitySelector(n_runs=10, random_state=0), SparseRegressor())
    grid = {
        "sparseregressor__penalty": [L1(), Fused(1000)],
        "stabilityselector__n_features": [1, 3],
    }
    search = GridSearchCV(pipeline, grid, cv=3).fit(pd.DataFrame(X, columns=list("abcdefghi")), y)
    assert search.best_params_["sparseregressor__penalty"] == L1()
    assert list(search.best_estimator_[0].get_feature_names_out()) == ["a", "b", "c"]


def test_the_selector_keeps_what_stability_selection_selects(X, y):
    options = {"loss": "logistic", "n_runs": 20, "random_state": 3, "tol": 1e-8}
    selector = StabilitySelector(**options).fit(X, y > 1)
    result = slep.stability_selection(X, y > 1, L1(), **options)
    assert np.array_equal(selector.scores_, result.scores)
    assert np.array_equal(selector.transform(X), X[:, result.selected])


def test_the_selector_minds_nan_only_in_the_columns_that_it_keeps(X, y):
    table = pd.DataFrame(X, np.arange(60)[::-1], list("abcdefghi"))
    selector = StabilitySelector(n_features=3, n_runs=10, random_state=0).fit(table, y)
    assert np.array_equal(selector.transform(table.assign(h=np.nan)), X[:, :3])
    with pytest.raises(ValueError, match="NaN or Inf in the column 'b'"):
        selector.transform(table.assign(b=np.nan))
    assert selector.set_output(transform="pandas").transform(table).equals(table[["a", "b", "c"]])


def test_single_precision_data_is_fitted_in_double(X, y):
    short = X.astype(np.float32)
    expected = SparseRegressorCV(alphas=5).fit(short.astype(float), y).coef_
    assert SparseRegressorCV(alphas=5).fit(short, y).coef_ == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("response", "loss"),
    [
        (lambda y: y, "squares"),
        (lambda y: (100 * y).round(), "squares"),
        (lambda y: np.where(y > 1, "yes", "no"), "logistic"),
        (lambda y: np.where(y > 1, 0.5, 2.5), "logistic"),
        (lambda y: pd.Series(np.digitize(y, [0, 2])), "multinomial"),
        (lambda y: np.column_stack([y > 0, y > 2]), "logistic"),
    ],
)
def test_the_selector_takes_its_loss_from_the_response_and_ignores_units(X, rng, response, loss):
    y = response(3 * X[:, 4] - 2 + 0.3 * rng.standard_normal(60))
    X[:, 4] /= 1000
    selector = StabilitySelector(n_runs=20, random_state=0).fit(X, y)
    assert selector.loss_ == loss
    assert selector.get_support(indices=True).tolist() == [4]


def test_the_selector_asks_about_whole_numbers_that_cannot_be_classes(X):
    with pytest.raises(ValueError, match='loss="squares"'):
        StabilitySelector().fit(X, np.append(np.arange(59) % 3, 7))


def test_the_selector_ranks_also_what_does_not_stand_out(X, rng):
    y = 4 * X[:, 8] + 1.2 * X[:, 6] + 0.1 * rng.standard_normal(60)
    selector = StabilitySelector(n_features=2, n_runs=20, random_state=0).fit(X, y)
    assert selector.get_support(indices=True).tolist() == [6, 8]


def worst_error(y, predicted):
    return np.abs(y - predicted).max()


@pytest.mark.parametrize(
    "scoring",
    ["neg_max_error", make_scorer(worst_error), lambda model, X, y: model.score(X, y)],
)
def test_a_scorer_that_takes_no_weights_scores_the_weighted_fits(X, y, rng, scoring):
    weights, split = rng.uniform(0.2, 3, 60), (np.arange(40), np.arange(40, 60))
    validated = SparseRegressorCV(alphas=[0.1], cv=[split], scoring=scoring, **TIGHT)
    with pytest.warns(UserWarning, match="takes no sample_weight"):
        validated.fit(X, y, weights)
    fitted = SparseRegressor(alpha=0.1, **TIGHT).fit(X[:40], y[:40], weights[:40])
    assert validated.cv_result_.mean == pytest.approx([get_scorer(scoring)(fitted, X[40:], y[40:])])
