"""Tables, names, probabilities and the predictions of paths."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from raw_tables import clinic, with_gaps
from saved_models import genotypes, waves
from scipy.sparse.linalg import aslinearoperator
from scipy.special import expit

import slep
from slep.estimators import SparseClassifier
from slep.genetics import mixed_path
from slep.penalties import L1, Group, Overlapping

A = waves(5)
Y = A[:, :2] + A[:, 2:4] / 2
GROUPS = {"body": ["age", "bmi"], "place": ["site"], "rest": ["stage", "smokes", "sex"]}
GROUPS["junk"] = ["noise", "ward"]


def test_the_table_gives_the_predictions(rng):
    T, y = clinic(rng)
    fit = slep.fit(T, y, Group(GROUPS), 0.3, relative=True, standardize=True)
    frame = fit.to_frame()
    terms = [
        row.coef * (T[row.column] if row.level is None else T[row.column].astype(str) == row.level)
        for row in frame[1:].itertuples()
    ]
    np.testing.assert_allclose(frame.coef["(intercept)"] + sum(terms), fit.predict(T))
    assert frame.loc["site=east"].tolist()[1:] == ["site", "east", "place"]
    used = fit.to_frame(selected=True)
    assert used.equals(frame[frame.coef != 0])
    assert fit.selected_groups == ["body", "place", "rest"]
    assert fit.selected_columns == [name for name in T if name not in GROUPS["junk"]]


def test_features_and_groups_without_names_go_by_their_places():
    fit = slep.fit(A, A[:, 1], Overlapping([[0, 1], [1, 2], [3]], l1_ratio=0.9), 1.0)
    assert fit.to_frame().index.tolist() == ["(intercept)", 0, 1, 2, 3, 4]
    assert fit.to_frame().group.tolist() == [None, 0, (0, 1), 1, 2, None]
    assert (fit.selected_columns, fit.selected_groups) == ([1], [0, 1])
    assert slep.fit(A, A[:, 1], L1(), 1.0).selected_groups == []


def test_each_response_has_a_column_even_if_it_is_called_group():
    responses = pd.DataFrame(Y, columns=["group", 7])
    fit = slep.fit(A, responses, Group([0, 0, 1, 1, 2]), 1.0)
    assert fit.to_frame().columns.tolist() == ["group", 7, "group"]
    assert np.array_equal(fit.to_frame().iloc[:, :2], np.vstack([fit.intercept, fit.coef]))


@pytest.mark.parametrize(
    ("X", "y", "names"),
    [
        (A, pd.Series(Y[:, 0], name="bwt"), ("bwt",)),
        (A, pd.Series(Y[:, 0], ["columns", *range(39)], name=0), (0,)),
        (A, pd.Series(Y[:, 0]), None),
        (A, pl.Series("bwt", Y[:, 0]), ("bwt",)),
        (A, pl.Series(Y[:, 0]), None),
        (A, pl.DataFrame({"a": Y[:, 0], "b": Y[:, 1]}), ("a", "b")),
        (A, [row for _, row in pd.DataFrame(Y).iterrows()], None),
        ([A, A], [pd.Series(y, name="y") for y in Y.T], ("y",)),
        ([A, A], [pd.Series(Y[:, 0], name="a"), pd.Series(Y[:, 1], name="b")], ("a", "b")),
        ([A, A], [pd.Series(Y[:, 0], name="a"), Y[:, 1]], None),
    ],
)
def test_a_fit_knows_the_names_of_its_responses(X, y, names):
    assert slep.fit(X, y, L1(), 1.0).response_names == names
    assert slep.cross_validate(X, y, L1(), [1.0], cv=2).best.response_names == names


def test_probabilities_follow_the_classes():
    fit = slep.fit(A, np.where(Y[:, 0] > 0, "a", "b"), L1(), 0.01, "logistic")
    chances = fit.predict_proba(A)
    np.testing.assert_allclose(chances[:, 1], expit(A @ fit.coef + fit.intercept))
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert np.array_equal(fit.classes[chances.argmax(axis=1)], fit.predict(A))
    assert slep.fit(A, Y > 0, L1(), 0.01, "logistic").predict_proba(A).shape == (40, 2, 2)
    tasks = slep.fit([A, A], list(Y.T > 0), L1(), 0.01, "logistic").predict_proba([A[:3], A])
    assert [own.shape for own in tasks] == [(3, 2), (40, 2)]


def test_a_quantity_has_no_probabilities():
    cv = slep.cross_validate(A, Y, L1(), [1.0], "huber", cv=2)
    for result in cv, cv.path, cv.best:
        with pytest.raises(ValueError, match="Huber is for a numeric response"):
            result.predict_proba(A)


def test_a_fit_of_each_class_against_the_rest_predicts_as_the_classifier():
    classes = np.array(["ash", "elm", "oak"])
    y = classes[A[:, :3].argmax(axis=1)]
    model = SparseClassifier(alpha=0.01, loss="logistic").fit(A, y)
    bare = slep.fit(A, y[:, None] == classes, L1(), 0.01, "logistic", tol=1e-8)
    chances = expit(bare.decision(A))
    for fit in model.fit_, bare.with_names(classes=classes):
        np.testing.assert_allclose(fit.predict_proba(A), chances / chances.sum(1)[:, None])
        assert np.array_equal(fit.predict(A), model.predict(A))
        assert fit.predict(A[0]) == model.predict(A)[0]
        assert fit.to_frame().columns.tolist() == list(classes)
    with pytest.raises(ValueError, match="one of classes"):
        fit.predict([A, A, A])


def path_cases(rng):
    T, y = clinic(rng)
    T, G = with_gaps(rng, T), genotypes(5)
    yield A, Y[:, 0], {}, [A, A[0], A[:0], scipy.sparse.csr_array(A), aslinearoperator(A)]
    yield A, Y, {}, [A, A[0], aslinearoperator(A), [A, A[:3]]]
    yield A, Y > 0, {"loss": "logistic"}, [A]
    yield A, Y, {"lambdas": [1e9, 1e8]}, [A]
    yield G, Y, {}, [G[:, ::-1]]
    yield T, y > 5, {"loss": "logistic", "on_missing": "impute"}, [T.iloc[:, ::-1], T.iloc[0]]
    yield [T[:60], T[60:]], [y[:60], y[60:]], {"on_missing": "impute"}, [[T, T[:5]]]


def test_a_path_predicts_as_its_fits(rng):
    for X, y, options, new in path_cases(rng):
        fits = slep.path(X, y, L1(), n_lambdas=4, **options)
        for method in ["predict", *(["predict_proba"] if "loss" in options else [])]:
            for given in new:
                whole = getattr(fits, method)(given)
                each = [getattr(fit, method)(given) for fit in fits]
                pairs = [(whole, each)]
                if isinstance(given, list):
                    pairs = zip(whole, zip(*each, strict=True), strict=True)
                for found, wanted in pairs:
                    assert found.shape == np.shape(wanted)
                    np.testing.assert_allclose(found, wanted, atol=1e-12)


def test_a_path_reads_a_table_once(rng, monkeypatch):
    T, y = clinic(rng)
    fits, reads = slep.path(T, y, L1(), n_lambdas=10), []
    take = type(fits.coding).take
    monkeypatch.setattr(type(fits.coding), "take", lambda *a: reads.append(a) or take(*a))
    fits.predict(T)
    assert len(reads) == 1


def test_a_path_as_a_table_has_a_row_per_fit():
    responses = pd.DataFrame(Y, columns=["u", "v"])
    fits = slep.path(pd.DataFrame(A, columns=list("abcde")), responses, L1(), [15, 5])
    frame = fits.to_frame()
    assert frame.index.tolist() == [15, 5]
    assert frame.loc[5, "v"].to_dict() == fits[1].to_frame().v.to_dict()
    single = slep.path(A, A[:, 3], L1(), [15, 5]).to_frame(selected=True)
    assert single.columns.tolist() == ["(intercept)", 3]


def test_a_cross_validation_predicts_by_its_rule(rng):
    T, y = clinic(rng)
    cv = slep.cross_validate(T, y > 5, L1(), loss="logistic", cv=3, random_state=0)
    assert cv.best_lambda != cv.one_se_lambda
    assert np.array_equal(cv.predict(T), cv.best.predict(T))
    assert np.array_equal(cv.predict_proba(T, "one_se"), cv.one_se.predict_proba(T))
    with pytest.raises(ValueError, match='"best" or "one_se"'):
        cv.predict(T, "path")


def test_a_mixed_path_predicts_with_its_random_effects_and_lists_its_covariates():
    G, W = genotypes(30), pd.DataFrame(A[:, 3:], columns=["age", "sex"])
    fits = mixed_path(G, pd.DataFrame(Y, columns=["u", "v"]), L1(), covariates=W, n_lambdas=3)
    each = [fit.predict(G[:9], covariates=W[:9]) for fit in fits]
    np.testing.assert_allclose(fits.predict(G[:9], covariates=W[:9]), each)
    assert np.array_equal(fits[1].to_frame().loc[["age", "sex"]], fits[1].covariate_coef)
    assert np.array_equal(fits.to_frame()["v", "age"], fits.covariate_coef[:, 0, 1])


@pytest.mark.parametrize("on_missing", ["error", "impute"])
def test_names_that_are_given_later_match_a_frame(on_missing):
    bare = slep.cross_validate(A, Y[:, 0] > 0, L1(), [0.1], "logistic", on_missing=on_missing)
    named = bare.with_names(features=list("abcde"), responses="ill", classes=["no", "yes"])
    T = pd.DataFrame(A, columns=list("abcde")).iloc[:, ::-1]
    assert np.array_equal(named.predict(T), np.where(bare.predict(A), "yes", "no"))
    assert list(named.selected()) == named.best.selected_columns == ["a"]
    assert (named.best.response_names, bare.best.response_names) == (("ill",), None)


@pytest.mark.parametrize(
    ("loss", "names", "message"),
    [
        ("squares", {"features": ["a"]}, "features has 1 entries, but the fit needs 5"),
        ("squares", {"responses": list("abc")}, "needs 1 or 2"),
        ("squares", {"tasks": [[1], [2]]}, "must be text or a number"),
        ("squares", {"classes": [0, 1]}, "for a numeric response"),
        ("logistic", {"classes": [0, 1, 2]}, "needs 2"),
        ("logistic", {"classes": ["a", "a"]}, "must all differ"),
    ],
)
def test_names_that_do_not_fit_are_refused(loss, names, message):
    with pytest.raises(ValueError, match=message):
        slep.fit(A, Y > 0, L1(), 0.1, loss).with_names(**names)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_the_results_that_the_release_pickled_print_predict_and_save(tmp_path):
    stored = pickle.loads((Path(__file__).parent.parent / "stored/bc9b915.pickle").read_bytes())
    things = [pickle.loads(data) for data, _ in stored.values()]
    assert all(own._repr_html_() for own in things if hasattr(own, "_summary"))
    paths = [getattr(own, "path", own) for own in things]
    paths = [own for own in paths if type(own) is slep.Path]
    fits = [own for own in things if type(own) is slep.Fit]
    assert paths
    assert fits
    for path in paths:
        X = waves(path.coef_shape[0])
        np.testing.assert_allclose(path.decision(X)[-1], path[-1].decision(X))
    for fit in fits + [path[-1] for path in paths]:
        X = waves(len(fit.coef))
        fit.save(tmp_path / "m.json")
        assert np.array_equal(slep.load(tmp_path / "m.json").predict(X), fit.predict(X))
        assert len(fit.to_frame()) == len(fit.coef) + 1
