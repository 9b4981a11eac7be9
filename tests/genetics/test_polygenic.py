"""A saved association model on other PLINK files."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from recorded_study import FOLDER, IDS, NAMES, N, new_samples, recorded, simulated, write_plink

import slep
from slep import genetics, jobs
from slep.cli import main
from slep.penalties import L1

COUNTS, TRAITS, W = simulated()
# The model has every marker. The last 12 are A/T.
FIRST, SECOND = np.array(["A"] * N), np.array(["G"] * (N - 12) + ["T"] * 12)


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("study")
    TRAITS.assign(id=IDS).to_csv("traits.csv", index=False)


@pytest.fixture
def model():
    return genetics.associate("study", IDS, "y", TRAITS["y"]).fit


def write(prefix, counts=COUNTS, markers=slice(None), **changes):
    write_plink(prefix, counts, markers, **{"allele_1": FIRST, "allele_2": SECOND} | changes)


def scored(model, counts=COUNTS, markers=slice(None), options=(), **changes):
    """Of a saved model, without the warning of markers that are left out."""
    write("new", counts, markers, **changes)
    model.save("model.json")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "the scores lack")
        return genetics.polygenic_scores(slep.load("model.json"), "new", **dict(options))


def assert_sums(found, model, kept=slice(None)):
    np.testing.assert_allclose(found.scores[:, 0], COUNTS[:, kept] @ model.coef[kept], atol=1e-12)


def test_the_stored_model_gives_the_scores_of_plink_from_the_files_that_it_read():
    stored, (counts, swapped) = slep.load(FOLDER / "model.json"), new_samples("new")
    genetics.write_weights(stored, "weights.txt")
    genetics.write_frequencies(stored, "weights.frq")
    for name in "weights.txt", "weights.frq":
        assert Path(name).read_text() == (FOLDER / name).read_text()
    with pytest.warns(UserWarning, match="lack 5 markers, such as 'rs0'"):
        found = genetics.polygenic_scores(stored, "new")
    plink = np.transpose([recorded()[f"score of {name}"]["values"] for name in found.traits])
    np.testing.assert_allclose(found.scores, plink, atol=1e-5)
    assert found.missing_calls == np.isnan(counts[:, 5:]).sum() > 0
    assert found.matching == (
        f"115 of 120 matched, {swapped[5:].sum()} swapped, 0 on the other strand; "
        "5 missing (5 absent)"
    )
    counts[:, :5] = np.nan
    imputed = np.where(np.isnan(counts), COUNTS.mean(axis=0), counts)
    np.testing.assert_allclose(found.predictors, imputed @ stored.coef + stored.intercept)


@pytest.mark.parametrize("standardize", [True, False])
def test_the_score_of_a_mixed_model_predicts_as_the_model_with_its_random_effect(standardize, rng):
    Y, new = TRAITS.to_numpy(float), rng.binomial(2, 0.3, (9, N))
    Y[::7, 1] = np.nan
    options = {"covariates": W, "standardize": standardize, "tol": 1e-11}
    table = genetics.associate("study", IDS, ["a", "b"], Y, ratio=0.5, **options)
    means, spreads = np.nanmean(Y, axis=0), np.nanstd(Y, axis=0)
    fit = genetics.mixed_fit(COUNTS, (Y - means) / spreads, L1(), 0.5, relative=True, **options)
    for t, own in enumerate(~np.isnan(Y.T)):
        wanted = fit.predict(new, covariates=np.tile(W[own].mean(axis=0), (9, 1))) * spreads + means
        np.testing.assert_allclose(table.fit.predict(new)[:, t], wanted[:, t], atol=1e-5)
    sparse = genetics.associate(
        "study", IDS, ["a", "b"], Y, ratio=0.5, sparse_score=True, **options
    )
    np.testing.assert_array_equal(sparse.fit.coef[sparse.index], table.effects)


def test_any_fit_on_genotypes_scores_as_it_predicts():
    G = genetics.read_plink("study").rescaled(np.full(N, 0.7), np.arange(1.0, N + 1))
    fit = slep.fit(G, TRAITS["y"], L1(), 0.2, relative=True)
    np.testing.assert_allclose(scored(fit).predictors[:, 0], fit.predict(G))


def test_the_order_and_the_letter_case_of_a_file_do_not_matter(model, rng):
    found = scored(
        model, 2 - COUNTS, rng.permutation(N), allele_1=np.char.lower(SECOND), allele_2=FIRST
    )
    assert_sums(found, model)
    assert set(found.status) == {"swapped"}


def test_flipped_markers_are_recounted_and_make_the_ambiguous_ones_unusable(model):
    first, second, counts = FIRST.copy(), SECOND.copy(), COUNTS.copy()
    first[:6], second[:6] = ["T"] * 3 + ["C"] * 3, ["C"] * 3 + ["T"] * 3
    counts[:, 3:6] = 2 - counts[:, 3:6]
    found = scored(model, counts, allele_1=first, allele_2=second)
    assert_sums(found, model, slice(-12))
    assert found.status[[0, 3, 6, -1]].tolist() == [
        "flipped",
        "flipped and swapped",
        "same",
        "unknown strand",
    ]


def test_an_ambiguous_marker_whose_frequency_has_turned_gets_a_warning(model):
    counts, j = COUNTS.copy(), N - 12 + COUNTS[:, -12:].mean(axis=0).argmin()
    counts[:, j] = 2 - counts[:, j]
    with pytest.warns(UserWarning, match=f"1 marker of A/T or C/G, such as 'rs{j}'"):
        scored(model, counts)


def test_other_alleles_leave_a_marker_out_and_an_unknown_one_does_not(model):
    found = scored(model, allele_1=["A", "AT", "0", *FIRST[3:]], allele_2=["C", *SECOND[1:]])
    assert found.status[:3].tolist() == ["other alleles", "other alleles", "same"]
    assert_sums(found, model, slice(2, None))


def test_among_markers_of_one_name_the_alleles_and_then_the_position_decide(model):
    names, second, places = NAMES.copy(), SECOND.copy(), 1000 * np.arange(1, N + 1)
    names[[1, 3, 5]], second[1], places[[1, 5]] = names[[0, 2, 4]], "C", places[[0, 4]]
    found = scored(model, sid=names, allele_2=second, bp_position=places)
    assert found.status[:6].tolist() == ["same", "absent", "same", "absent", "repeated", "absent"]
    assert_sums(found, model, np.r_[0, 2, 6:N])


def test_markers_without_a_name_go_by_position(model):
    assert_sums(scored(model, sid=["."] * N, chromosome=np.repeat(["chr1", "chr2"], N // 2)), model)
    write("nameless", sid=["."] * (N - 2) + ["twin"] * 2)
    nameless = genetics.associate("nameless", IDS, "y", TRAITS["y"]).fit
    assert_sums(scored(nameless, markers=np.arange(N)[::-1]), model)
    with pytest.warns(UserWarning, match="cannot score 120 markers called '.', 'twin'"):
        genetics.write_weights(nameless, "weights.txt")


def test_other_names_are_an_error_that_points_to_the_positions(model):
    renamed = {"sid": [f"snp{j}" for j in range(N)]}
    with pytest.raises(ValueError, match=r"0 of 120 matched.*match to position, which finds 120"):
        scored(model, options={"min_matched": 0}, **renamed)
    assert_sums(scored(model, options={"match": "position"}, **renamed), model)


def test_too_little_of_the_score_is_an_error(model):
    others = np.delete(np.arange(N), np.argsort(-np.abs(model.coef))[:20])
    with pytest.raises(ValueError, match=r"100 of 120 matched.*lower min_matched from 0.5"):
        scored(model, markers=others)
    found = scored(model, markers=others, options={"min_matched": 0.1})
    variances = model.coef**2 * COUNTS.mean(axis=0) * (2 - COUNTS.mean(axis=0))
    assert found.matched_share == pytest.approx([variances[others].sum() / variances.sum()])


def test_other_models_are_refused():
    y = TRAITS["y"].to_numpy()
    for fit, message in (
        (slep.fit(COUNTS, y, L1(), 1), "not fitted to genotypes"),
        (genetics.mixed_fit(genetics.read_plink("study"), y, L1(), 1), "MixedFit"),
        (slep.fit(genetics.read_plink("study"), y, L1(), 1, offset=W[:, 1]), "an offset"),
        ("model.json", "must be a Fit"),
    ):
        with pytest.raises(ValueError, match=message):
            genetics.polygenic_scores(fit, "study")


@pytest.mark.parametrize("n", [N, 600])
def test_a_score_without_markers_is_saved_with_a_warning_and_predicts_nothing(n, rng):
    to_bed("noise.bed", rng.binomial(2, 0.3, (200, n)).astype(float), {"iid": IDS})
    job = jobs.AssociationJob("noise", "traits.csv", traits="y", model="lasso", save="m.json")
    assert "the score has no marker" in jobs.run(job).warnings[-1]
    with pytest.raises(ValueError, match="no marker with an effect"):
        jobs.run(jobs.PredictJob("m.json", "noise"))


def test_the_command_line_saves_exports_and_scores(capsys):
    pd.DataFrame({"id": IDS, "ill": np.where(TRAITS["status"] == 2, "case", "control")}).to_csv(
        "ill.csv", index=False
    )
    saving = "associate study ill.csv --model stm --save m.json --weights w.txt --frequencies w.frq"
    assert main(saving.split()) == 0
    write("new", 2 - COUNTS, allele_1=SECOND, allele_2=FIRST)
    scoring = "predict m.json new --phenotypes ill.csv --out s.csv --out s.mat"
    assert main(scoring.split()) == 0
    printed, scores, fit = capsys.readouterr().out, pd.read_csv("s.csv"), slep.load("m.json")
    weights, size = pd.read_csv("w.txt", sep="\t"), len(fit.support)
    assert f"{size} of {size} matched, {size} swapped" in printed
    assert "ill = case\n" in printed
    assert weights["SNP"].tolist() == NAMES[fit.support].tolist()
    np.testing.assert_allclose(scores["score"], COUNTS[:, fit.support] @ weights["BETA_ill"])
    np.testing.assert_allclose(scores["probability case"], fit.predict_proba(COUNTS)[:, 1])
    assert scores["IID"].tolist() == IDS
    error = np.mean((scores["prediction"] == "case") != (TRAITS["status"] == 2))
    assert (
        f"{error:.5g}"
        == dict(line.split() for line in printed.splitlines() if "error " in line)["error"]
    )


def accuracy(columns, fitting, scoring):
    pd.DataFrame({"id": IDS} | columns).to_csv("own.csv", index=False)
    fit = jobs.run(jobs.AssociationJob("study", "own.csv", **fitting)).model
    return jobs.run(jobs.PredictJob(fit, "study", phenotypes="own.csv", **scoring))


@pytest.mark.parametrize(
    ("words", "reading", "question"),
    [
        ([0, 1, 2], {"zero": "count"}, "holds 0 in a trait of 0, 1 and 2"),
        (["susceptible", "resistant"], {"case": "resistant"}, "which of .* is a case of t"),
    ],
)
def test_the_meaning_of_traits_to_score_against_is_not_guessed(words, reading, question):
    y = pd.qcut(TRAITS["y"], len(words), labels=False).to_numpy()
    columns = {"t": np.array(words)[y]}
    with pytest.raises(ValueError, match=question):
        accuracy(columns, reading, {})
    result = accuracy(columns, reading, reading)
    assert result.facts["mse"] == pytest.approx(np.mean((result.value - y) ** 2))


def test_traits_to_score_against_may_have_their_own_missing_code():
    y = np.r_[999, -9, TRAITS["y"][2:]]
    result = accuracy({"t": y}, {"missing": 999}, {"missing": 999})
    assert result.facts["mse"] == pytest.approx(np.mean((result.value - y)[1:] ** 2))


def test_a_logistic_score_knows_its_case_however_it_is_spelt():
    columns = {"t": np.where(TRAITS["status"] == 2, "Resistant", "susceptible")}
    own = accuracy(columns, {"model": "lasso", "case": "resistant", "save": "m.json"}, {})
    pd.read_csv("own.csv").map(str.lower).to_csv("lower.csv", index=False)
    lower = jobs.run(jobs.PredictJob("m.json", "study", phenotypes="lower.csv"))
    assert lower.facts["auc"] == own.facts["auc"] > 0.5


def test_a_job_scores_several_traits_against_a_table():
    fit = genetics.associate("study", IDS, TRAITS.columns, TRAITS).fit
    TRAITS.assign(id=IDS)[:150][::-1].to_csv("some.csv", index=False)
    result = jobs.run(jobs.PredictJob(fit, "study.bed", phenotypes="some.csv"))
    np.testing.assert_allclose(result.value, fit.predict(COUNTS))
    assert result.facts["mse"] == pytest.approx(
        np.mean((result.value - TRAITS.to_numpy())[:150] ** 2)
    )
    assert list(result.table())[2:] == [
        "score y",
        "score status",
        "prediction y",
        "prediction status",
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("new", "set --match to position"),
        ("study --response y", "--phenotypes, which is not given"),
        ("traits.csv --missing 999", "--missing is for --phenotypes"),
        ("study --transpose", "--transpose has no meaning"),
        ("study --min-matched 50", "must be from 0 to 1"),
        ("traits.csv --phenotypes traits.csv", "--phenotypes is for PLINK files"),
        ("absent", "absent"),
    ],
)
def test_the_command_refuses_in_its_own_words_and_writes_nothing(flags, message, model, capsys):
    model.save("m.json")
    write("new", sid=np.char.upper(NAMES))
    assert main(f"predict m.json {flags} --out s.csv".split()) == 1
    assert message in capsys.readouterr().err
    assert not Path("s.csv").exists()
