"""Real tables go from a raw file to a saved model, and on to predictions."""

from pathlib import Path

import cvxpy
import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose

import slep
from tests import raw_tables
from tests.clinical import needs_data, shipped

pytestmark = needs_data


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reordered(table):
    return table.sample(frac=1, random_state=0).iloc[:, ::-1].rename(columns=str.upper)


def test_birth_weight_is_predicted_for_a_reordered_file(command):
    table = shipped("MASS", "birthwt")
    fitted = command(
        "cv birthwt.rds --response bwt --ignore low --categorical race --save m.json --out x.csv"
    )
    reordered(table).to_csv("new.csv", index_label="mother id")
    printed = command("predict m.json new.csv --out p.csv")
    x, p = pandas.read_csv("x.csv", index_col=0)["coefficient"], pandas.read_csv("p.csv")
    design = pandas.get_dummies(table, prefix_sep="=", columns=["race"]).assign(**{x.index[0]: 1})
    expected = design[x.index].astype(float) @ x
    assert_allclose(p["prediction"], expected[p.iloc[:, 0].astype(str)], rtol=1e-12)
    assert f"{np.sqrt(np.mean((expected - table['bwt']) ** 2)):.5g}" in printed
    assert "189 samples, 8 features" in fitted
    assert max(x["smoke"], x["ui"], x["ht"], -x["race=1"], -x["lwt"]) < 0  # as in the textbooks


def test_the_group_lasso_on_birth_weight_matches_cvxpy(command, monkeypatch):
    table = shipped("MASS", "birthwt")
    y, table = table["bwt"].to_numpy(float) / 1000, table.drop(columns=["low", "bwt"])
    table.assign(kg=y).to_csv("kg.csv", index=False)
    groups = {"mother": ["age", "lwt"], "history": ["ptl", "ht"]}
    groups |= {name: [name] for name in ("race", "smoke", "ui", "ftv")}
    rows = [f"{name},{group}\n" for group, names in groups.items() for name in names]
    Path("groups.csv").write_text("feature,group\n" + "".join(rows))
    printed = command(
        "cv kg.csv --response kg --categorical race ptl ftv --penalty group --groups groups.csv "
        "--lambdas 10 --tol 1e-10 --save m.json"
    )
    command("predict m.json kg.csv --out p.csv")

    monkeypatch.setattr(raw_tables, "CATEGORICALS", ["race", "ptl", "ftv"])
    Q, places = raw_tables.orthonormal(table, standardize=True)
    x, c = cvxpy.Variable(Q.shape[1]), cvxpy.Variable()
    members = {g: np.concatenate([places[name] for name in names]) for g, names in groups.items()}
    omega = sum(np.sqrt(len(own)) * cvxpy.norm(x[own]) for own in members.values())
    problem = cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(Q @ x + c - y) / 2 + 10 * omega))
    problem.solve(cvxpy.CLARABEL)
    fit = slep.load("m.json")
    chosen = [group for group, own in members.items() if np.linalg.norm(x.value[own]) > 1e-5]
    assert fit.objective == pytest.approx(problem.value, rel=1e-7)
    assert_allclose(pandas.read_csv("p.csv")["prediction"], Q @ x.value + c.value, atol=1e-4)
    assert fit.selected_groups == chosen
    assert 0 < len(chosen) < len(groups)
    assert f"{len(chosen)} of 6: {', '.join(chosen)}" in printed


@pytest.mark.parametrize(
    ("on_missing", "said"),
    [("drop", "142 samples, which leaves 276"), ("impute", "106 samples, which leaves 312")],
)
def test_pbc_with_its_gaps_is_predicted_for_a_reordered_file(command, on_missing, said):
    table = shipped("survival", "pbc")
    table.to_csv("pbc.csv", index=False, na_rep="NA")
    fitted = command(
        f"cv pbc.csv --response hepato --ignore time status --unpenalized age sex --on-missing "
        f"{on_missing} --save m.json"
    )
    reordered(table).to_csv("new.tsv", sep="\t", index=False)
    printed = command("predict m.json new.tsv --out p.csv")
    p, fit = pandas.read_csv("p.csv", index_col="ID").sort_index(), slep.load("m.json")
    has_all = table[fit.selected_columns].notna().all(axis=1).to_numpy()
    is_known = has_all | (on_missing == "impute")
    assert p["prediction"].notna().tolist() == is_known.tolist()
    assert_allclose(p["probability 1"][is_known], fit.predict_proba(table[is_known])[:, 1])
    assert {"age", "sex", "stage"} <= set(fit.selected_columns)
    assert said in fitted
    assert float(printed.split("\n  auc")[1].split()[0]) > 0.75


# The numbers below are those of R's coxph, survfit and glm.
UNPENALISED = "--lambdas 0 --tol 1e-12 --folds 2 --save m.json"


def test_survival_in_lung_agrees_with_r(command):
    reordered(shipped("survival", "lung")).to_csv("new.csv", index_label="id")
    fitted = command(
        "cv lung.rds --response time status --loss cox --features age ph.ecog wt.loss --strata sex "
        f"--on-missing drop {UNPENALISED}"
    )
    command("predict m.json new.csv --times 180 365 --out p.csv")
    assert_allclose(slep.load("m.json").coef, [0.012690578, 0.517841739, -0.009523312], rtol=1e-4)
    second = pandas.read_csv("p.csv", index_col="id").loc[2]
    assert_allclose(second.iloc[1:], [0.787750370, 0.514581549], rtol=1e-5)
    assert "2 is taken for the event" in fitted


def test_deaths_in_pbc_agree_with_r_once_the_event_is_named(command, refused):
    shipped("survival", "pbc")
    line = f"cv pbc.rds --response time status --loss cox --features age bili albumin {UNPENALISED}"
    assert "--event" in refused(line)
    assert "161, where status is 2; 257 censored" in command(f"{line} --event 2")
    assert_allclose(slep.load("m.json").coef, [0.039805043, 0.131053975, -1.196167409], rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "counts", "exposure", "expected"),
    [
        ("ships", "incidents", "service", [0.278662288, 0.197259694, 2.967752099]),
        ("Insurance", "Claims", "Holders", [31.8635846, 35.2758671, 28.1808018]),
    ],
)
def test_expected_counts_agree_with_r(command, name, counts, exposure, expected):
    shipped("MASS", name)
    command(f"cv {name}.rds --response {counts} --loss poisson --exposure {exposure} {UNPENALISED}")
    command(f"predict m.json {name}.rds --out p.csv")
    assert_allclose(pandas.read_csv("p.csv")["prediction"][:3], expected, rtol=1e-4)
