"""Named columns and indexed rows, through the solver, selection and the estimators."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator

import slep
from slep.estimators import (
    SparseClassifier,
    SparseRegressor,
    SparseRegressorCV,
    StabilitySelector,
)
from slep.penalties import L1, Group

# The grid of CV is short, so its end scores best.
pytestmark = pytest.mark.filterwarnings("ignore:the least lambda of the given grid")

NAMES = ["rain", "sun", "wind", "clay", "slope"]
CV = {"cv": 3, "n_lambdas": 4, "min_ratio": 0.3, "random_state": 0, "n_jobs": 1}
STABLE = {"lambdas": [0.9], "relative": True, "n_runs": 4, "random_state": 0, "n_jobs": 1}
FITS = {
    "fit": partial(slep.fit, lam=0.3, relative=True),
    "path": lambda *given: slep.path(*given, [0.3], relative=True)[0],
    "cross_validate": lambda *given: slep.cross_validate(*given, **CV).best,
    "estimator": lambda X, y, penalty: (
        SparseRegressorCV(penalty, 4, min_ratio=0.3, cv=3).fit(X, y).cv_result_.best
    ),
}


@pytest.fixture
def X(rng):
    return pd.DataFrame(rng.standard_normal((60, 5)), 100 + np.arange(60), NAMES)


@pytest.fixture
def y(X, rng):
    return 3 * X.sun - 2 * X.clay + 0.1 * rng.standard_normal(60)


@pytest.fixture
def fit(X, y):
    fit = FITS["fit"](X, y, L1())
    assert fit.support.tolist() == [1, 3]
    return fit


@pytest.mark.parametrize("solve", FITS)
def test_a_prediction_finds_its_columns_by_name(solve, X, y):
    fit = pickle.loads(pickle.dumps(FITS[solve](X, y, L1())))
    want = X.to_numpy() @ fit.coef + fit.intercept
    assert fit.feature_names.tolist() == NAMES
    others = X.assign(farm="north", rain=np.nan, wind=None, slope=pd.NA).iloc[:, ::-1]
    unnamed = X.to_numpy(), X.to_numpy().tolist(), pd.DataFrame(X.to_numpy())
    for new in X, others, X[["clay", "sun"]], X.astype(object), X.astype("Float64"), *unnamed:
        predicted = fit.predict(new)
        assert (type(predicted), predicted.dtype) == (np.ndarray, np.float64)
        assert predicted == pytest.approx(want)
    assert fit.predict(others.iloc[7]) == pytest.approx(want[7])
    with pytest.raises(ValueError, match="no column 'clay'"):
        fit.predict(X.rename(columns={"clay": "Clay"}))


@pytest.mark.parametrize("labels", [range(5), [9, 4, 0, 7, 1], [(c, 1) for c in "abcde"]])
def test_any_labels_are_names(labels, X, y):
    X.columns = pd.Index(labels)
    fit = FITS["fit"](X, y, L1())
    assert fit.predict(X.iloc[:, ::-1]) == pytest.approx(fit.predict(X.to_numpy()))


def test_columns_that_are_merely_numbered_must_all_be_there(X, y):
    fit = FITS["fit"](pd.DataFrame(X.to_numpy()), y, L1())
    assert fit.predict(X) == pytest.approx(fit.predict(X.to_numpy()))
    with pytest.raises(ValueError, match="6 columns without names; it needs 5"):
        fit.predict(pd.DataFrame(X.reset_index().to_numpy()))


def test_repeated_names_serve_only_in_the_same_order(X, y, fit):
    twice = X.rename(columns={"rain": "sun"})
    other = FITS["fit"](twice, y, L1())
    assert other.predict(twice) == pytest.approx(fit.predict(X))
    for model, new in (other, twice.iloc[:, ::-1]), (other, X), (fit, twice):
        with pytest.raises(ValueError, match="several columns are called 'sun'"):
            model.predict(new)


@pytest.mark.parametrize("gap", [np.nan, np.inf, None, pd.NA, "high"])
def test_a_gap_in_a_column_in_use_is_an_error_that_names_it(gap, X, y, fit):
    holed = X.astype(object)
    holed.loc[107, "clay"] = gap
    for call in fit.predict, partial(slep.lambda_max, y=y, penalty=L1()):
        with pytest.raises(ValueError, match="column 'clay'"):
            call(holed)


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        np.float32,
        np.ma.masked_invalid,
        scipy.sparse.csr_matrix,
        scipy.sparse.csc_array,
        scipy.sparse.coo_array,
    ],
)
def test_only_the_columns_in_use_of_a_plain_matrix_must_be_finite(form, X, y):
    A = X.to_numpy(copy=True)
    fit = slep.fit(A, y > 0, L1(), 0.5, "logistic", relative=True)
    want = fit.decision(A)
    A[:2, 0] = np.nan, np.inf
    assert fit.decision(form(A)) == pytest.approx(want, abs=1e-6)
    assert fit.decision(A[0]) == pytest.approx(want[0])
    A[5, 1] = np.nan
    with pytest.raises(ValueError, match="NaN or Inf in the column 1,"):
        fit.predict(form(A))


def test_an_operator_and_an_empty_model_predict(X, y, fit):
    assert fit.predict(aslinearoperator(X.to_numpy())) == pytest.approx(fit.predict(X))
    assert slep.fit(X, y, L1(), 1e9).predict(X * np.nan) == pytest.approx(np.full(60, y.mean()))


def test_numbers_that_came_as_objects_are_predicted_as_numbers(X, y):
    labels = (y > 0).astype(float).astype(object)
    assert slep.fit(X, labels, L1(), 0.01, "logistic").predict(X).dtype == np.float64


@pytest.mark.parametrize("solve", ["fit", "path", "cross_validate"])
def test_tasks_are_matched_by_name(solve, X, y):
    tasks, responses = [X[:30], X[30:].iloc[:, ::-1]], [y[:30], y[30:]]
    fit = FITS[solve](tasks, responses, Group())
    plain = [X[:30].to_numpy(), X[30:].to_numpy()]
    assert fit.coef == pytest.approx(FITS[solve](plain, responses, Group()).coef)
    assert np.hstack(fit.predict(tasks)) == pytest.approx(np.hstack(fit.predict(plain)))
    for other in X[30:].rename(columns={"rain": "snow"}), X[30:].assign(snow=0):
        with pytest.raises(ValueError, match=r"A\[1\] has (no column 'rain'|6 columns)"):
            FITS[solve]([X[:30], other], responses, Group())


LABELLED = {
    "weights": (L1(pd.Series([0, 9, 9, 9, 9], NAMES[::-1])), L1([9, 9, 9, 9, 0])),
    "groups": (
        Group(dict(zip(NAMES[::-1], "zyyxx", strict=True)), {"z": 0, "y": 9, "x": 1}),
        Group(list("xxyyz"), [1, 9, 0]),
    ),
}


@pytest.mark.parametrize("name", LABELLED)
def test_a_penalty_finds_its_features_by_name_in_every_routine(name, X, y):
    labelled, plain = LABELLED[name]
    routines = [
        *(lambda penalty, solve=solve: solve(X, y, penalty).coef for solve in FITS.values()),
        lambda penalty: slep.lambda_max(X, y, penalty),
        lambda penalty: slep.cross_validate(X, y, lambda A, y: penalty, **CV).mean,
        lambda penalty: slep.stability_selection(X, y, penalty, **STABLE).scores,
        lambda penalty: SparseRegressor(penalty, 0.1).fit(X, y).coef_,
        lambda penalty: SparseClassifier(lambda X, y: penalty).fit(X, y > 0).coef_,
        lambda penalty: (
            StabilitySelector(penalty, [0.9], n_runs=4, random_state=0).fit(X, y).scores_
        ),
    ]
    for routine in routines:
        assert routine(labelled) == pytest.approx(routine(plain))


def test_a_start_goes_by_name(X, y):
    solve = partial(slep.fit, y=y, penalty=L1(), lam=0.01, tol=1e-9)
    first, turned = solve(X), X.iloc[:, ::-1]
    right = solve(turned, start=first.coef[::-1])
    assert right.iterations < solve(turned, start=first.coef).iterations
    for start in first, pd.Series(first.coef, NAMES), dict(zip(NAMES, first.coef, strict=True)):
        assert solve(turned, start=start).iterations == right.iterations


def test_class_weights_may_be_a_series(X, y):
    labels, weights = np.where(y > 0, "wet", "dry"), {"wet": 4, "dry": 1}
    want, got = (
        SparseClassifier(class_weight=given).fit(X, labels).coef_
        for given in (weights, pd.Series(weights))
    )
    assert (got == want).all()


@pytest.mark.parametrize(
    ("routine", "name"),
    [
        *((partial(slep.fit, lam=1), name) for name in ("y", "sample_weight", "rows")),
        *((slep.cross_validate, name) for name in ("y", "sample_weight", "groups")),
        (slep.stability_selection, "groups"),
    ],
)
@pytest.mark.parametrize("layout", ["table", "array", "tasks"])
def test_an_index_in_another_order_is_refused(routine, name, layout, X, y):
    given = {"A": X, "y": y, name: (y > 0)[::-1]}
    if layout == "array":
        given = given | {"A": X.to_numpy()} | ({"sample_weight": y**2} if name == "y" else {})
    elif layout == "tasks":
        given = {key: [values.sort_index(), values] for key, values in given.items()}
    with pytest.raises(ValueError, match="index, but in another order"):
        routine(penalty=L1(), **given)


def test_weights_of_responses_in_another_order_are_refused(X):
    Y = X[["sun", "clay"]]
    for routine in slep.path, slep.cross_validate:
        with pytest.raises(ValueError, match="columns, but in another order"):
            routine(X, Y, L1(), sample_weight=Y.iloc[:, ::-1] ** 2)


def test_other_indexes_go_by_position(X, y, fit):
    for A, b in (X, y.reset_index(drop=True)), (X.set_axis([0, 1] * 30), y.set_axis([0, 1] * 30)):
        assert FITS["fit"](A, b, L1()).coef == pytest.approx(fit.coef)


def test_the_labels_of_rows_are_not_taken_for_positions(X, y):
    X = X.set_axis(range(60)[::-1])
    with pytest.raises(ValueError, match="rows are positions"):
        slep.fit(X, y, L1(), 1, rows=X.index[:20])


def test_the_estimators_keep_the_rules_of_scikit_learn(X, y):
    model = SparseRegressor(alpha=0.5).fit(X, y.set_axis(y.index[::-1]))
    assert np.flatnonzero(model.coef_).tolist() == [1, 3]
    with pytest.raises(ValueError, match="same order"):
        model.predict(X.iloc[:, ::-1])
    assert model.predict(X.assign(rain=np.nan)) == pytest.approx(X @ model.coef_ + model.intercept_)
    with pytest.raises(ValueError, match="X holds NaN or Inf in the column 'sun'"):
        model.predict(X.assign(sun=np.nan))


@pytest.mark.parametrize("gap", [np.nan, None, 1])
def test_a_gap_in_a_list_of_words_is_no_class(gap, X, y):
    words = ["wet", gap] * 30
    for call in (
        lambda: slep.fit(X, words, L1(), 0.1, "logistic"),
        lambda: slep.cross_validate(X, words, L1(), loss="logistic"),
        lambda: slep.cross_validate(X, y, L1(), groups=words, cv=2),
        lambda: SparseClassifier().fit(X, words),
    ):
        with pytest.raises(ValueError, match="missing labels"):
            call()


@pytest.mark.parametrize("layout", ["coo", "csr", "csc"])
@pytest.mark.parametrize("dtype", [bool, np.uint8, float])
def test_duplicate_sparse_entries_count_as_in_the_dense_matrix(layout, dtype, rng):
    places, starts = rng.integers(12, size=60), np.arange(0, 61, 5)
    parts = np.full(60, 200).astype(dtype), places, starts
    A = (scipy.sparse.csc_array if layout == "csc" else scipy.sparse.csr_array)(parts, (12, 12))
    A, dense, y = A.asformat(layout), A.toarray().astype(float), rng.standard_normal(12)
    for solve in FITS["fit"], FITS["cross_validate"], FITS["estimator"]:
        assert solve(A, y, L1()).predict(A) == pytest.approx(solve(dense, y, L1()).predict(dense))
    model = SparseRegressor().fit(A, y)
    assert model.predict(A) == pytest.approx(model.predict(dense))
    assert A.nnz == 60


@pytest.mark.parametrize("dtype", [np.int8, np.intp, float])
def test_zeros_and_ones_are_not_taken_for_rows(dtype, X, y):
    with pytest.raises(ValueError, match="mask as booleans"):
        slep.fit(X, y, L1(), 1, rows=(y > 0).to_numpy(dtype))


@pytest.mark.parametrize("value", ["False", 2, [True]])
def test_a_switch_takes_only_true_or_false(value, X, y):
    shared = "intercept", "relative", "nonnegative", "standardize", "screening"
    for routine in slep.path, slep.cross_validate, slep.stability_selection:
        for name in *shared, *(["progress"] if routine is slep.path else []):
            with pytest.raises(ValueError, match=f"{name} is .* True or False"):
                routine(X, y, L1(), **{name: value})
    for name in "fit_intercept", "relative", "positive", "standardize":
        with pytest.raises(ValueError, match=f"{name} is .* True or False"):
            SparseRegressor(**{name: value}).fit(X, y)
