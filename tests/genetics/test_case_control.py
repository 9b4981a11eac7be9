"""Traits with two values, as numbers or words."""

import numpy as np
import pandas as pd
import pytest
from recorded_study import IDS, simulated, write_plink

import slep
from slep import genetics, jobs
from slep.penalties import L1, Group

COUNTS, TRAITS, W = simulated()
IS_CASE = TRAITS["status"].to_numpy() == 2


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_plink("study", COUNTS)


def associate(values, model="lasso", **options):
    return genetics.associate("study", IDS, "status", values, model, **options)


def run(columns, **settings):
    pd.DataFrame({"id": IDS} | columns).to_csv("traits.csv", index=False)
    return jobs.run(jobs.AssociationJob("study", "traits.csv", **{"model": "lasso"} | settings))


@pytest.mark.parametrize("c", [0, 2], ids=["alone", "covariates"])
def test_the_fit_is_the_logistic_lasso_with_free_covariates(c):
    table = associate(IS_CASE, ratio=0.3, covariates=W if c else None, tol=1e-10)
    options = {"relative": True, "standardize": True, "tol": 1e-12}
    A, penalty = np.hstack([COUNTS, W[:, :c]]), L1([1] * 120 + [0] * c)
    fit = slep.fit(A, IS_CASE, penalty, 0.3, "logistic", **options)
    np.testing.assert_allclose(table.effects[:, 0], fit.coef[table.index], atol=1e-4)
    A[:, 120:] = W[:, :c].mean(axis=0)
    np.testing.assert_allclose(table.fit.predict_proba(COUNTS), fit.predict_proba(A), atol=1e-4)
    assert table.converged


def test_several_statuses_share_markers_with_weights_that_even_out_their_prevalences():
    Y = np.column_stack([IS_CASE, TRAITS["y"] > TRAITS["y"].quantile(0.9)]).astype(float)
    table = genetics.associate("study", IDS, ["a", "b"], Y, "multitask", ratio=0.4, tol=1e-10)
    options = {"relative": True, "standardize": True, "sample_weight": 0 * Y + 1 / Y.std(axis=0)}
    fit = slep.fit(COUNTS, Y, Group(), 0.4, "logistic", tol=1e-10, **options)
    np.testing.assert_allclose(table.effects, fit.coef[table.index], atol=1e-4)


@pytest.mark.parametrize("model", ["lasso", "lmm-lasso"])
@pytest.mark.parametrize(
    ("control", "case", "options"),
    [
        ("control", "case", {}),
        ("Unaffected", "Affected", {}),
        ("healthy", "asthma", {}),
        ("non-smoker", "Heavy smoker", {}),
        ("A", "B", {}),
        ("susceptible", "resistant", {"case": "Resistant"}),
    ],
)
def test_words_give_what_numbers_give(control, case, options, model):
    words = np.where(IS_CASE, case, control).astype(object)
    words[:4] = None, "NA", np.nan, " "
    words[5] = words[5].upper()
    wanted = associate(np.r_[[np.nan] * 4, IS_CASE[4:]], model)
    for values in words, list(words), pd.Series(words, dtype="category"):
        table = associate(values, model, **options)
        np.testing.assert_array_equal(table.effects, wanted.effects)
        assert table.statuses["status"].case.lower() == case.lower()
    assert words[0] is None


def test_least_squares_serves_on_request_in_a_mixed_model_and_beside_a_quantity():
    assert associate(IS_CASE, loss="squares").fit.loss.name == "squares"
    assert associate(IS_CASE, "tgslmm").fit.loss.name == "squares"
    result = run({"status": np.where(IS_CASE, "yes", "no"), "y": TRAITS["y"]})
    assert (result.job.loss, result.facts["cases"]) == ("squares", "status = yes, against no")
    assert "status is fitted by least squares" in result.warnings[-1]


def test_a_job_reads_words_with_plinks_missing_code():
    result = run({"disease": ["-9", "NA", *np.where(IS_CASE, "Case", "Control")[2:]]})
    np.testing.assert_array_equal(
        result.value.effects, associate(np.r_[np.nan, np.nan, IS_CASE[2:]]).effects
    )
    assert result.facts["cases"] == "disease = Case, against Control"
    assert result.model.classes.tolist() == ["Control", "Case"]
    assert (
        "row 2, column 2 (disease) is taken as a missing value, the first of 2"
        in result.warnings[0]
    )


def test_two_words_that_name_no_status_are_a_trait_only_if_asked_for():
    columns = {"y": TRAITS["y"], "leaf": np.where(IS_CASE, "hairy", "smooth")}
    with pytest.raises(ValueError, match="words in leaf: hairy, smooth; name the traits"):
        run(columns)
    assert run(columns, traits="leaf").facts["cases"] == "leaf = smooth, against hairy"
    assert run(columns, case="hairy").facts["cases"] == "leaf = hairy, against smooth"


def test_a_level_of_a_covariate_may_have_no_case():
    site = ~IS_CASE & (np.arange(200) % 7 == 0)
    table = associate(IS_CASE, covariates=site)
    without = associate(np.where(site, np.nan, IS_CASE))
    np.testing.assert_allclose(
        table.p_values[np.argsort(table.index)], without.p_values[np.argsort(without.index)], 1e-4
    )
    assert (table.markers.name[0], table.converged) == ("rs7", True)


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (
            np.resize(["a", "b", "c"], 200),
            {},
            "'a', 'b', 'c' for the trait 'status'; a trait given as text needs exactly two",
        ),
        (["case"] * 200, {}, "a trait given as text needs exactly two"),
        (np.where(IS_CASE, "a", "b"), {"case": "c"}, "case holds 'c'"),
        (IS_CASE, {"model": "lmm-lasso", "loss": "logistic"}, "without a kinship"),
        (TRAITS["y"], {"loss": "logistic"}, "more than two values"),
        (IS_CASE, {"covariates": IS_CASE}, "alone separate all cases of 'status'"),
    ],
)
def test_a_bad_status_is_refused(values, options, message):
    with pytest.raises(ValueError, match=message):
        associate(values, **options)


def test_the_missing_code_may_stand_among_the_words_of_a_covariate():
    sex = np.array(["F", "M"] * 100, object)
    coded, empty = (
        run({"y": TRAITS["y"], "sex": np.r_[[gap] * 5, sex[5:]]}, covariates="sex").value
        for gap in ("-9", "")
    )
    assert coded.samples.tolist() == IDS[5:]
    np.testing.assert_array_equal(coded.p_values, empty.p_values)


@pytest.mark.parametrize("model", ["lasso", "lmm-lasso"])
def test_a_covariate_that_repeats_a_quantity_is_pointed_out(model):
    with pytest.warns(UserWarning, match="the covariates alone explain the trait 'status'"):
        associate(TRAITS["y"], model, covariates=2.54 * TRAITS["y"] + 1)


def test_a_factor_of_numbers_is_a_covariate_with_levels():
    batch = pd.Categorical([None, *np.arange(199) % 3])
    words = batch.rename_categories(list("abc"))
    pd.DataFrame({"id": IDS, "y": TRAITS["y"], "batch": batch, "word": words}).to_parquet(
        "t.parquet"
    )
    found = [
        jobs.run(jobs.AssociationJob("study", "t.parquet", traits="y", covariates=name))
        for name in ("batch", "word")
    ]
    np.testing.assert_allclose(found[0].value.p_values, found[1].value.p_values)
    assert found[0].value.samples.tolist() == IDS[1:]


@pytest.mark.parametrize(("trait", "model"), [("y", "lmm-lasso"), ("ill", "lasso")])
def test_a_covariate_of_text_acts_as_its_indicators(trait, model):
    values = IS_CASE if trait == "ill" else TRAITS["y"]
    site = pd.Series([None, *np.resize(["east", "north", "west"], 199)])
    indicators = pd.get_dummies(site, drop_first=True, dtype=float).where(site.notna())
    found, expected = (associate(values, model, covariates=W) for W in (site, indicators))
    assert found.samples.tolist() == IDS[1:]
    np.testing.assert_allclose(found.p_values, expected.p_values, rtol=1e-5)
    np.testing.assert_allclose(found.effects, expected.effects, atol=1e-5)
    with pytest.raises(ValueError, match="the covariate 'who' holds IDs"):
        associate(values, model, covariates=pd.DataFrame({"site": site, "who": IDS}))
