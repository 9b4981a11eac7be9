"""The estimators of counts, several classes and survival times, and an offset in any."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import linear_model
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from studies import study

import slep
from slep.estimators import (
    SparseClassifier,
    SparseClassifierCV,
    SparseCoxRegressor,
    SparseCoxRegressorCV,
    SparsePoissonRegressor,
    SparsePoissonRegressorCV,
    SparseRegressor,
    SparseRegressorCV,
    StabilitySelector,
)
from slep.losses import Cox
from slep.penalties import L1
from slep.selection import evaluate

ESTIMATORS = {
    "squares": (SparseRegressor, SparseRegressorCV),
    "logistic": (SparseClassifier, SparseClassifierCV),
    "multinomial": (SparseClassifier, SparseClassifierCV),
    "poisson": (SparsePoissonRegressor, SparsePoissonRegressorCV),
    "cox": (SparseCoxRegressor, SparseCoxRegressorCV),
}
TIGHT = {"tol": 1e-11}


def structured(y):
    return np.array(list(zip(y[:, 1], y[:, 0], strict=True)), [("died", bool), ("days", float)])


def as_survival(y):
    if y is None:
        return None
    times = np.abs(np.asarray(y)).astype(float)
    return np.column_stack([times, np.ones(len(times))])


class GivenTimes:
    """scikit-learn's checks make a y of one column, which stands for uncensored times here."""

    def _read_for_fit(self, X, y, *others):
        return super()._read_for_fit(X, as_survival(y), *others)

    def _scored(self, X, y, *others):
        return super()._scored(X, as_survival(y), *others)


class CoxOfTimes(GivenTimes, SparseCoxRegressor):
    pass


class CoxOfTimesCV(GivenTimes, SparseCoxRegressorCV):
    pass


# Under Efron's rule a weight of 2 differs from two tied samples.
@pytest.mark.parametrize(
    "estimator", [CoxOfTimes(ties="breslow"), CoxOfTimesCV(alphas=5, ties="breslow")], ids=repr
)
@pytest.mark.filterwarnings("ignore:::sklearn")
def test_the_cox_estimators_pass_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_three_classes_are_multinomial_as_in_scikit_learn():
    X, y, _, weights = study("multinomial")
    ours = SparseClassifier(alpha=0, ridge=0.05, **TIGHT).fit(X, y, weights)
    theirs = linear_model.LogisticRegression(C=20 / weights.sum(), **TIGHT).fit(X, y, weights)
    assert ours.loss_ == "multinomial"
    assert ours.decision_function(X) == pytest.approx(theirs.decision_function(X), abs=1e-4)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=1e-5)
    assert ours.fit_.predict(X).tolist() == theirs.predict(X).tolist()


def test_the_logistic_loss_sets_each_class_against_the_rest():
    X, y, *_ = study("multinomial")
    ours = SparseClassifier(alpha=0.01, loss="logistic", **TIGHT).fit(X, y)
    one = SparseClassifier(alpha=0.03, **TIGHT).fit(X, y == "oak")
    assert ours.coef_[2] == pytest.approx(one.coef_[0], abs=1e-5)


def test_two_classes_may_have_the_multinomial_loss():
    X, y, *_ = study("logistic")
    two, one = (SparseClassifier(loss=loss, **TIGHT).fit(X, y) for loss in ("multinomial", None))
    assert (one.loss_, len(one.coef_), len(two.coef_)) == ("logistic", 1, 2)
    assert two.decision_function(X) == pytest.approx(one.decision_function(X), abs=1e-4)
    assert two.predict_proba(X) == pytest.approx(one.predict_proba(X), abs=1e-4)


def test_the_poisson_regressor_is_scikit_learns():
    X, y, offset, weights = study("poisson")
    ours = SparsePoissonRegressor(alpha=0, ridge=0.1, **TIGHT).fit(X, y, weights)
    theirs = linear_model.PoissonRegressor(alpha=0.1, **TIGHT).fit(X, y, weights)
    assert ours.predict(X) == pytest.approx(theirs.predict(X), rel=1e-5)
    assert ours.score(X, y, weights) == pytest.approx(theirs.score(X, y, weights))
    assert ours.score(X, 0 * y) == ours.score(X, 0 * y + 3) == 0
    # Counts with an offset are rates weighted by their exposures.
    exposure = np.exp(offset)
    ours.set_params(ridge=0).fit(X, y, offset=offset)
    theirs.set_params(alpha=0).fit(X, y / exposure, exposure)
    assert ours.predict(X, offset=0) == pytest.approx(theirs.predict(X), rel=1e-5)
    assert ours.score(X, y, offset=offset) == pytest.approx(theirs.score(X, y / exposure, exposure))


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_the_cox_regressor_is_the_fit(ties):
    X, y, *_ = study("cox")
    table = pd.DataFrame({"days": y[:, 0], "died": y[:, 1] > 0, "sex": np.where(y[:, 2], "f", "m")})
    model = pickle.loads(pickle.dumps(SparseCoxRegressor(ties=ties).fit(X, table)))
    fit = slep.fit(X, table, L1(), 0.01, Cox(ties), tol=1e-8)
    assert model.predict(X) == pytest.approx(fit.predict(X))
    assert model.score(X, table) == evaluate(fit, X, table)["concordance"]
    curves = model.predict_survival_function(X, strata=table.sex)
    assert curves == pytest.approx(fit.survival(X, model.event_times_, table.sex))
    with pytest.raises(ValueError, match="y has no concordance"):
        model.score(X, table.assign(died=False))


@pytest.mark.parametrize("on_missing", ["error", "impute"])
def test_survival_times_may_be_a_structured_array(on_missing):
    X, y, *_ = study("cox")
    model = SparseCoxRegressorCV(alphas=5, on_missing=on_missing)
    assert np.array_equal(clone(model).fit(X, structured(y)).coef_, model.fit(X, y[:, :2]).coef_)
    assert model.score(X, structured(y)) == model.score(X, y[:, :2])
    assert StabilitySelector(n_runs=2).fit(X, structured(y)).loss_ == "cox"


@pytest.mark.parametrize("loss", ESTIMATORS)
def test_an_offset_is_that_of_the_fit_and_is_needed_to_predict(loss):
    X, y, offset, _ = study(loss)
    model = ESTIMATORS[loss][0](**TIGHT).fit(X, y, offset=offset)
    fit = slep.fit(X, y, L1(), 1.2 if loss == "squares" else 0.01, loss, offset=offset, **TIGHT)
    method = "predict_proba" if fit.loss.has_classes else "predict"
    assert getattr(model, method)(X, offset) == pytest.approx(getattr(fit, method)(X, offset), 1e-4)
    with pytest.raises(ValueError, match="fitted with an offset"):
        model.score(X, y)
    with pytest.raises(ValueError, match="offset has shape"):
        model.predict(X, offset[1:])


@pytest.mark.parametrize("loss", ESTIMATORS)
@pytest.mark.filterwarnings("ignore:the least lambda of the given grid")
def test_a_grid_search_routes_the_offset_and_scores_as_the_cv_estimator(loss):
    X, y, offset, _ = study(loss)
    (plain, validated), alphas = ESTIMATORS[loss], [0.1, 0.02]
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(plain(**TIGHT), {"alpha": alphas}, cv=KFold(3), error_score="raise")
        search.fit(X, y, offset=offset)
    model = validated(alphas=alphas, cv=KFold(3), scoring=plain.score, **TIGHT)
    model.fit(X, y, offset=offset)
    assert model.cv_result_.mean == pytest.approx(search.cv_results_["mean_test_score"], 1e-4)


@pytest.mark.parametrize(("loss", "least"), [("poisson", 0.3), ("multinomial", 0.6), ("cox", 0.7)])
def test_a_pipeline_selects_and_predicts(loss, least):
    X, y, *_ = study(loss, m=200, signal=1.5)
    selector = StabilitySelector(loss=loss, n_runs=10, random_state=0)
    pipeline = make_pipeline(StandardScaler(), selector, ESTIMATORS[loss][1](alphas=10))
    assert cross_val_score(pipeline, X, y, cv=2, error_score="raise").mean() > least
    assert pipeline.fit(X, y)[1].get_support()[:2].all()


def test_a_pipeline_routes_the_offset_to_probabilities():
    X, y, offset, _ = study("multinomial")
    with sklearn.config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(StandardScaler(), SparseClassifier()).fit(X, y, offset=offset)
        chances = pipeline.predict_proba(X, offset=offset)
    assert np.array_equal(chances, pipeline[1].predict_proba(pipeline[0].transform(X), offset))


def test_the_cv_estimators_share_out_rare_events():
    X, y, *_ = study("cox")
    y[:, 1] = is_early = np.arange(120) < 10
    for model in (
        SparseCoxRegressorCV(alphas=3).fit(X, y),
        SparsePoissonRegressorCV(alphas=3).fit(X, 2 * is_early),
    ):
        assert [is_early[test].sum() for _, test in model.cv_result_.folds] == [2] * 5


def test_a_loss_of_another_kind_is_refused():
    X, y, *_ = study("cox")
    with pytest.raises(ValueError, match="SparseCoxRegressor"):
        SparseRegressor(loss="cox").fit(X, y)
    with pytest.raises(ValueError, match="columns time and event"):
        SparseCoxRegressor().fit(X, y[:, 0])
