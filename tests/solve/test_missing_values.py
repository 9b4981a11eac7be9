"""on_missing, in fits, resampling and the estimators."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from raw_tables import NUMBERS, clinic, with_gaps
from sklearn.feature_selection import SelectFromModel
from sklearn.model_selection import KFold, PredefinedSplit, check_cv
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import slep
from slep.estimators import (
    SparseClassifier,
    SparseClassifierCV,
    SparseRegressor,
    SparseRegressorCV,
    StabilitySelector,
)
from slep.penalties import L1, Group


@pytest.fixture
def raw(rng):
    table, y = clinic(rng, 150)
    return with_gaps(rng, table), y.mask(rng.random(150) < 0.05).rename("outcome")


def complete(table, y):
    return table.notna().all(axis=1) & y.notna()


def test_a_missing_value_is_an_error_that_names_its_column(raw):
    table, y = raw
    for A, column in ((table, "'age', 'site', 'stage'"), (table[NUMBERS].to_numpy(float), "0")):
        with pytest.raises(ValueError, match=f"column {column},.*on_missing"):
            slep.fit(A, y.fillna(0), L1(), 1)
        with pytest.raises(ValueError, match=f"column {column},.*on_missing"):
            slep.cross_validate(A, y.fillna(0), L1())
    with pytest.raises(ValueError, match=r"y holds.*column 'outcome'.*on_missing"):
        slep.fit(table[["bmi"]], y, L1(), 1)
    with pytest.raises(ValueError, match=r"y holds.*on_missing"):
        slep.fit(np.eye(3), ["a", "b", None], L1(), 1, "logistic")
    with pytest.raises(ValueError, match="Inf in the column 'bmi'"):
        slep.fit(table.assign(bmi=np.inf), y, L1(), 1, on_missing="impute")
    with pytest.raises(ValueError, match=r"every sample.*'bmi'"):
        slep.fit(table.assign(bmi=np.nan), y, L1(), 1, on_missing="drop")
    with pytest.raises(ValueError, match="on_missing is 'mean'"):
        slep.fit(table, y, L1(), 1, on_missing="mean")


def test_to_drop_is_to_fit_the_complete_samples(raw, rng):
    table, y = raw
    table.loc[y.isna(), "ward"] = "only here"
    kept, weights, rows = complete(table, y), rng.uniform(1, 2, 150), rng.random(150) < 0.8
    before = table.copy()
    fit = slep.fit(table, y, L1(), 5, sample_weight=weights, rows=rows, on_missing="drop")
    expected = slep.fit(table[kept], y[kept], L1(), 5, sample_weight=weights[kept], rows=rows[kept])
    assert list(fit.feature_names) == list(expected.feature_names)
    assert fit.coef == pytest.approx(expected.coef)
    assert table.equals(before)
    with pytest.raises(ValueError, match="NaN or Inf in the column 'age'"):
        fit.predict(table[y.notna()])


@pytest.mark.parametrize(
    "form",
    [np.array, np.ndarray.tolist, scipy.sparse.csr_array, np.ma.masked_invalid, pd.DataFrame],
)
def test_the_means_of_the_fitted_samples_stand_for_gaps_also_in_predictions(form, raw, rng):
    A, y = raw[0][NUMBERS].to_numpy(float), raw[1].to_numpy()
    weights = rng.uniform(1, 2, 150) * (np.arange(150) < 100) * ~np.isnan(y)
    means = np.ma.average(np.ma.masked_invalid(A), 0, weights).data
    filled, given = np.where(np.isnan(A), means, A), form(A)
    fit = slep.fit(given, y, L1(), 2, sample_weight=weights, on_missing="impute")
    expected = slep.fit(filled, np.nan_to_num(y), L1(), 2, sample_weight=weights)
    assert fit.predict(given) == pytest.approx(expected.predict(filled), rel=1e-5)
    assert np.isnan(A).any()


def test_a_missing_level_has_the_mean_effect(raw):
    table, y = raw
    fit = slep.fit(table[["site"]], y, L1(), 1, on_missing="impute")
    blanks = pl.DataFrame({"site": [None, "", "east"]})
    assert fit.predict(blanks) == pytest.approx([y.mean(), y.mean(), y.mean() + fit.coef[0]])
    # The one group is orthonormal, so its least-squares fit shrinks by λ·√3 in length.
    free = slep.fit(table[["site"]], y, L1(), 0, on_missing="impute").predict(table) - y.mean()
    length = np.sqrt(y.count() * np.sum(free[y.notna()] ** 2))
    assert fit.predict(table) - y.mean() == pytest.approx(
        free * (1 - np.sqrt(3) / length), abs=1e-4
    )


@pytest.mark.parametrize("loss", ["squares", "logistic"])
def test_a_missing_entry_of_one_response_has_weight_0(loss, rng):
    table, y = clinic(rng)
    Y = np.column_stack([y > 5, table.bmi + y > 30]) * 1.0
    seen = rng.random(Y.shape) < 0.8
    fit = slep.fit(
        table, np.where(seen, Y, np.nan), Group(), 0.1, loss, relative=True, on_missing="drop"
    )
    expected = slep.fit(table, Y, Group(), 0.1, loss, relative=True, sample_weight=seen)
    assert fit.objective == pytest.approx(expected.objective)


def test_each_fold_learns_its_own_means_and_basis(raw):
    table, y = raw[0], raw[1].fillna(5)
    options = {"on_missing": "impute", "unpenalized": "sex", "standardize": True, "tol": 1e-11}
    cv = slep.cross_validate(table, y, L1(), [40, 9, 0], cv=3, random_state=0, **options)
    for scores, (train, test) in zip(cv.scores, cv.folds, strict=True):
        fits = slep.path(table.iloc[train], y[train], L1(), cv.lambdas, **options)
        errors = [np.mean((fit.predict(table.iloc[test]) - y[test]) ** 2) for fit in fits]
        assert scores == pytest.approx(errors, rel=1e-5)
    assert np.isfinite(cv.best.predict(table)).all()


def test_a_level_that_only_the_held_out_rows_have_is_no_error(rng):
    table, y = clinic(rng)
    table.loc[0, "site"] = "rare"
    assert {"site=east", "age"} <= slep.cross_validate(table, y, L1()).selected().keys()


@pytest.mark.parametrize("kind", ["count", "groups", "splitter", "predefined", "pairs", "early"])
def test_folds_skip_the_dropped_samples_and_keep_the_rows_numbers(kind, raw):
    table, y = raw
    kept, labels = np.flatnonzero(complete(table, y)), np.arange(150) % 7

    def run(rows, **options):
        split = PredefinedSplit(labels[rows])
        cv = {"splitter": KFold(4), "predefined": split, "pairs": split.split()}.get(kind, 4)
        if kind == "early":  # fixed splits, none of which reaches the last rows
            cv = check_cv(
                [np.flatnonzero(s) for s in (rows < k, rows // 20 == k // 20)] for k in (40, 60)
            )
        groups = labels[rows] if kind == "groups" else None
        return slep.cross_validate(
            table.iloc[rows], y[rows], L1(), cv=cv, groups=groups, random_state=1, **options
        )

    ours, expected = run(np.arange(150), on_missing="drop"), run(kept)
    assert ours.scores == pytest.approx(expected.scores)
    assert list(ours.folds[1][1]) == list(kept[expected.folds[1][1]])


@pytest.mark.parametrize("options", [{}, {"max_features": 3}], ids=str)
def test_stability_selection_chooses_whole_columns(options, rng):
    table, y = clinic(rng, 400)
    table = with_gaps(rng, table).assign(name=[f"p{i}" for i in range(400)])
    result = slep.stability_selection(
        table, y, L1(), n_runs=20, on_missing="impute", random_state=0, **options
    )
    assert list(result.feature_names) == list(table)
    assert set(result.feature_names[result.selected]) == {"age", "site", "stage"}


@pytest.mark.parametrize("budget", [{"false_positives": 1}, {"max_features": 3}], ids=str)
def test_unpenalised_columns_use_none_of_the_budget_of_stability_selection(budget, rng):
    table = pd.DataFrame(rng.standard_normal((120, 60))).add_prefix("x")
    y, free = 3 * (table.x0 + table.x1) + rng.standard_normal(120), list(table)[10:15]
    result = slep.stability_selection(table, y, L1(), unpenalized=free, n_runs=20, **budget)
    assert result.selected_names == ["x0", "x1", *free]
    assert result.error_bound == pytest.approx(result.q**2 / (0.2 * 55))
    assert 2 <= result.q <= 3


@parametrize_with_checks(
    [
        SparseRegressor(on_missing="impute", unpenalized=[0]),
        SparseClassifier(on_missing="impute"),
        SparseRegressor(unpenalized=[0]),
    ]
)
def test_scikit_learns_checks_pass_with_the_options_for_tables(estimator, check):
    check(estimator)


def test_a_class_that_only_dropped_samples_have_is_no_class(raw):
    table, y = raw
    labels = np.where(table.age.isna(), "odd", np.where(y > 5, "yes", "no"))
    assert list(SparseClassifier(on_missing="drop").fit(table, labels).classes_) == ["no", "yes"]


def test_scikit_learn_can_select_columns_by_their_importances(rng):
    table, y = clinic(rng, 400)
    table.insert(0, "name", [f"p{i}" for i in range(400)])
    model = SparseRegressor(alpha=0.3, standardize=True)
    chooser = SelectFromModel(model, threshold=1e-9, importance_getter="feature_importances_")
    assert list(chooser.fit(table, y).get_feature_names_out()) == ["age", "site", "stage"]
    assert "name" not in StabilitySelector(n_features=8, n_runs=4).fit(table, y).transform(table)


def test_an_estimator_gives_the_fit_of_the_function(raw):
    table, y = raw
    options = {"unpenalized": ["bmi"], "on_missing": "impute"}
    model = SparseRegressor(alpha=0.1, **options).fit(table, y.set_axis(y.index[::-1]))
    expected = slep.fit(table, y, L1(), 0.1 * y.count(), tol=1e-8, **options)
    assert model.predict(table) == pytest.approx(expected.predict(table), abs=1e-3)
    assert (list(model.feature_names_in_), model.fit_.response_names) == (list(table), ("outcome",))
    assert list(model.fit_.feature_names) == list(expected.feature_names)


@pytest.mark.parametrize("scoring", [None, "f1_macro"])
@pytest.mark.parametrize("cuts", [[5], [4.3, 5.7]], ids=["two", "three"])
def test_a_classifier_drops_samples_without_a_label(cuts, scoring, raw):
    table, y = raw
    labels = pd.Series(np.array(["low", "mid", "top"])[np.searchsorted(cuts, y)]).mask(y.isna())
    kept, options = (
        complete(table, y),
        {"alphas": 10, "scoring": scoring, "class_weight": "balanced"},
    )
    ours = SparseClassifierCV(on_missing="drop", **options).fit(table, labels)
    expected = SparseClassifierCV(**options).fit(table[kept], labels[kept])
    assert ours.predict_proba(table[kept]) == pytest.approx(expected.predict_proba(table[kept]))
    assert ours.score(table[kept], labels[kept]) > 0.6
    assert list(ours.cv_result_.predict(table[kept])) == list(ours.predict(table[kept]))


def test_a_pipeline_passes_raw_columns_on(rng):
    table, y = clinic(rng, 400)
    table = with_gaps(rng, table)
    selector = StabilitySelector(n_runs=20, random_state=0, on_missing="impute")
    pipeline = make_pipeline(selector, SparseRegressorCV(on_missing="impute")).fit(table, y)
    assert list(pipeline[-1].feature_names_in_) == ["age", "site", "stage"]
    assert pipeline.score(table, y) > 0.5
