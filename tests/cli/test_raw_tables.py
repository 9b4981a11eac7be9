"""path, cv and stability on tables with words, gaps and IDs."""

from pathlib import Path

import numpy as np
import pandas
import pytest
import scipy.io
from numpy.testing import assert_allclose

import slep
from slep.penalties import L1, Group, Overlapping
from tests.raw_tables import with_gaps

pytestmark = pytest.mark.filterwarnings("ignore:the least lambda of the given grid")

QUICK = "--n-lambdas 6 --min-ratio 0.05"
GRID = {"n_lambdas": 6, "min_ratio": 0.05, "standardize": True}


def facts(printed):
    lines = printed.split("\n\n")[0].splitlines()[1:]
    return dict(map(str.strip, line.strip().split("  ", 1)) for line in lines)


def test_the_outputs_have_the_librarys_coefficients_under_their_names(ward, command):
    table, y = ward
    printed = command(f"cv ward.csv {QUICK} --folds 3 --out x.csv --out x.mat --report r.html")
    fit = slep.cross_validate(table, y, L1(), cv=3, random_state=0, **GRID).best
    x, saved = pandas.read_csv("x.csv", index_col=0), scipy.io.loadmat("x.mat", squeeze_me=True)
    assert x.index.tolist() == ["(intercept)", *fit.feature_names]
    assert saved["feature_names"].tolist() == fit.feature_names.tolist()
    assert_allclose(x["coefficient"], [fit.intercept, *fit.coef], atol=1e-6)
    assert_allclose(saved["x"], fit.coef, atol=1e-6)
    assert float(facts(printed)["intercept"]) == pytest.approx(fit.intercept, rel=1e-4)
    assert facts(printed)["chosen lambda"].endswith(f" {len(fit.selected_columns)} features")
    assert "<dt>intercept</dt>" in Path("r.html").read_text("utf-8")


def test_the_levels_stand_together_with_the_spread_of_their_effect(ward, command):
    table, _ = ward
    table["site"] = table["site"].replace({"south": "north"})  # one level has the majority
    table.assign(y=ward[1]).to_csv("ward.csv", index=False)
    rows = command(f"cv ward.csv {QUICK} --folds 3").split("per SD\n")[1].splitlines()
    places = [i for i, row in enumerate(rows) if "site=" in row]
    assert np.diff(places).tolist() == [1, 1]
    names, effects, sizes = zip(*(rows[i].split() for i in places), strict=True)
    effect = ("site=" + table["site"]).map(dict(zip(names, map(float, effects), strict=True)))
    assert_allclose(list(map(float, sizes)), effect.std(ddof=0), rtol=1e-3)
    assert effect.mean() == pytest.approx(0, abs=1e-3)


def test_a_path_and_stability_selection_take_a_categorical_whole(ward, command):
    table, y = ward
    command(f"path ward.csv {QUICK} --out p.csv --plot p.svg")
    expected = slep.path(table, y, L1(), **GRID).to_frame(selected=True)
    assert_allclose(pandas.read_csv("p.csv")[expected.columns], expected, atol=1e-6)
    command("stability ward.csv --runs 10 --out s.csv --out s.mat")
    ranking, saved = pandas.read_csv("s.csv"), scipy.io.loadmat("s.mat", squeeze_me=True)
    assert set(ranking["feature"][:3]) == {"age", "site", "stage"}
    chosen = saved["feature_names"][saved["selected"].astype(int) - 1]
    assert set(chosen) == set(ranking["feature"][ranking["selected"]])


@pytest.mark.parametrize("on_missing", ["drop", "impute"])
def test_what_is_dropped_and_imputed_is_counted(ward, command, refused, rng, on_missing):
    table, y = with_gaps(rng, ward[0]), ward[1].mask(np.arange(120) < 3)
    table.assign(y=y).to_csv("ward.csv", index=False)
    assert "set --on-missing to drop or impute" in refused("path ward.csv")
    said = facts(command(f"path ward.csv {QUICK} --on-missing {on_missing} --out p.mat"))
    fits = slep.path(table, y, L1(), on_missing=on_missing, **GRID)
    assert_allclose(scipy.io.loadmat("p.mat")["X"], fits.coef.T, atol=1e-6)
    if on_missing == "drop":
        assert f"which leaves {len(table.assign(y=y).dropna())}, " in said["dropped"]
        assert f"site ({table['site'].isna().sum()})" in said["dropped"]
    else:
        assert said["dropped"].startswith("3 samples, ")
        assert said["imputed"].startswith(f"{table[3:].isna().sum().sum()} values, ")


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        (["no", "yes"], "yes (+1) against no"),
        ([0, 1], "1 (+1) against 0"),
        (list("abc"), "a, b, c"),
    ],
)
def test_the_classes_are_those_of_the_samples_that_stay(ward, command, labels, said):
    table, y = ward
    table["y"] = pandas.qcut(y, len(labels), labels).astype(object).mask(np.arange(120) < 3)
    table.loc[3, ["age", "y"]] = np.nan, 7 if labels[0] == 0 else "other"
    table.to_csv("ward.csv", index=False)
    assert said in command(f"cv ward.csv {QUICK} --folds 3 --on-missing drop --balanced")


@pytest.mark.parametrize("names", ["AGE site", "age,Site", "2:3", "id:site"])
def test_unpenalized_takes_names_as_features_does(ward, command, names):
    command(f"path ward.csv --unpenalized {names} --lambdas 1e9 --out p.csv")
    used = pandas.read_csv("p.csv").columns[4:]
    assert {name.split("=")[0] for name in used} == {"age", "site"}


def test_a_matrix_has_categorical_and_unpenalized_features_by_number(ward, command, rng):
    A, y = np.c_[rng.standard_normal((120, 3)), rng.integers(1, 4, 120)], ward[1].to_numpy()
    A[0, 0] = np.nan
    np.savez("m.npz", A=A, y=y)
    flags = "--categorical 4 --unpenalized 3:4 --on-missing impute --lambdas 1e9 --out p.csv"
    assert "1 value, in 1 (1)" in command(f"path m.npz {flags}")
    assert pandas.read_csv("p.csv").columns[4:].tolist() == ["3", "4=1", "4=2", "4=3"]


def test_tasks_subjects_and_weights_follow_the_dropped_samples(ward, command, rng):
    table, y = with_gaps(rng, ward[0]), ward[1]
    w, who, arm = (
        rng.random(120),
        (np.arange(120) // 4).astype(str),
        np.array(["x", "z"] * 59 + ["NA"] * 2),
    )
    table.assign(w=w, who=who, arm=arm).to_csv("ward.csv", index=False)
    y.to_frame("y").to_csv("y.csv", index=False)
    command(
        f"cv ward.csv {QUICK} --response-file y.csv --tasks arm --subjects who --weights w "
        "--on-missing drop --penalty group --folds 3 --out x.mat"
    )
    A, y, w, who = ([part[arm == "x"], part[arm == "z"]] for part in (table, y, w, who))
    options = {"groups": who, "sample_weight": w, "on_missing": "drop", "random_state": 0}
    cv = slep.cross_validate(A, y, Group(), cv=3, **options, **GRID)
    assert_allclose(scipy.io.loadmat("x.mat")["scores"], cv.scores, rtol=1e-6)


@pytest.fixture
def genes(tmp_path, monkeypatch, rng):
    """Genes in rows, the response in a second file, and sets that leave out G5 and G6."""
    monkeypatch.chdir(tmp_path)
    ids, names = [f"s{i}" for i in range(40)], [f"G{j}" for j in range(7)]
    table = pandas.DataFrame(rng.standard_normal((40, 7)), ids, names)
    y = table["G0"] + table["G1"] + table["G5"] + 0.1 * rng.standard_normal(40)
    table.T.to_csv("genes.tsv.gz", sep="\t", index_label="gene")
    y[::-1].to_frame("y").to_csv("y.csv", index_label="sample")
    Path("sets.gmt").write_text("repair\t\tg0\tG1\tTP53\ngrowth\t\tG2\tG3\tG4\nother\t\tMYC\n")
    return table, y


def test_gene_sets_keep_out_the_genes_that_they_lack(genes, command, refused):
    table, y = genes
    line = "cv genes.tsv.gz --transpose --response-file y.csv --groups sets.gmt --lambdas 15"
    said = facts(command(f"{line} --penalty group --unpenalized g5 --out x.csv"))
    sets = {"repair": ["G0", "G1"], "growth": ["G2", "G3", "G4"]}
    fit = slep.fit(table.iloc[:, :6], y, Group(sets), 15, standardize=True, unpenalized="G5")
    x = pandas.read_csv("x.csv", index_col=0)
    assert_allclose(x["coefficient"][1:], fit.coef, atol=1e-6)
    assert x["group"].dropna().to_dict() == {g: name for name in sets for g in sets[name]}
    assert said["in no set"] == "1 feature, kept out of the model: G6"
    assert said["selected groups"] == "1 of 2: repair"

    Path("sets.gmt").write_text("repair\t\tG0\tG1\ngrowth\t\tG1\tG2\n")
    message = refused(f"{line} --penalty group")
    assert "G1 is in repair, growth" in message
    assert "use --penalty latent-group" in message
    assert "the group growth" in refused(f"{line} --penalty tree")
    command(f"{line} --penalty overlapping --out x.csv")
    fit = slep.fit(table.iloc[:, :3], y, Overlapping([[0, 1], [1, 2]]), 15, standardize=True)
    assert_allclose(pandas.read_csv("x.csv")["coefficient"][1:], fit.coef, atol=1e-4)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("path ward.csv --unpenalized y", "y of ward.csv is not among the features"),
        ("path ward.csv --unpenalized agee", "no column 'agee'; it has age"),
        ("path ward.csv --penalty fused", "which --penalty fused cannot handle"),
        ("path ward.csv --nonnegative", "'site', 'stage', 'sex', 'ward' is categorical"),
        ("cv ward.csv --folds 200", "--folds is 200 but there are 120 rows"),
        ("path gaps.csv --on-missing drop", "every sample of gaps.csv has a missing value"),
        ("path gaps.csv --on-missing drop", "'A'; leave that out, or give --on-missing impute"),
        ("path ward.csv --tasks arm", "no column 'arm'"),
        ("run LeastR ward.csv --z 1", "has categories in site, stage, sex, ward"),
        ("run LeastR gaps.csv --z 1", "column 1 (A) is empty (the first of 3 such cells); SLEP's"),
    ],
)
def test_a_fault_is_told_in_flags_and_columns(ward, refused, line, message):
    Path("gaps.csv").write_text("A,b,y\n,1,1.5\n,2,2.5\n3,,4\n")
    assert message in refused(line)


def test_codes_that_all_differ_are_said_to_be_left_out(ward, command):
    said = facts(command("path ward.csv --categorical noise --lambdas 9"))
    assert said["left out"].startswith("id, noise ")
    assert said["data"] == "120 samples, 7 features"


def test_info_tells_kinds_levels_and_gaps_in_any_format(ward, command):
    table = ward[0].assign(site=ward[0]["site"].mask(np.arange(120) < 5))
    table.to_parquet("ward.parquet")
    printed = command("info ward.parquet")
    assert "categorical with 4 levels (east, north, south, west), 5 missing" in printed
    assert "whole numbers (0, 1)" in printed
