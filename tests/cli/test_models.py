"""path, cv, stability and associate give the library's results."""

import numpy as np
import pandas
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_allclose

import slep
from slep import penalties
from slep.cli.help import ASSOCIATE
from slep.genetics import MODELS

GROUPS = {
    "blocks.csv": "feature,group\nGRÖSSE,x\nb,x\nc,x\nd,y\ne,y\nf,y\n",
    "nested.csv": "Group;Feature;Weight\n1;größe;2,5\n1;b;2,5\n2;b;1\n3;c;1\n3;d;1\n3;e;1\n3;f;1\n",
}
NESTED, WEIGHTS, BLOCKS = [[0, 1], [1], [2, 3, 4, 5]], [2.5, 1, 1], [0, 0, 0, 1, 1, 1]
PENALTIES = {
    "l1": penalties.L1(),
    "group --groups 3": penalties.Group(BLOCKS),
    "sparse-group --groups blocks.csv --l1-ratio 0.3": penalties.SparseGroup(BLOCKS, 0.3),
    "tree --groups nested.csv": penalties.Tree(NESTED, WEIGHTS),
    "overlapping --groups nested.csv": penalties.Overlapping(NESTED, WEIGHTS),
    "fused --fusion 0.5": penalties.Fused(0.5),
    "trace": penalties.TraceNorm(),
}


@pytest.mark.parametrize("flags", PENALTIES)
def test_a_path_is_that_of_its_penalty(study, command, tmp_path, flags):
    A, y, _ = study
    for name, text in GROUPS.items():
        (tmp_path / name).write_text(text, "utf-8")
    command(f"path data.csv --penalty {flags} --n-lambdas 5 --out p.mat --out p.csv")
    fits = slep.path(A, y, PENALTIES[flags], n_lambdas=5, standardize="fused" not in flags)
    saved, table = scipy.io.loadmat("p.mat"), pandas.read_csv("p.csv")
    assert_allclose(saved["X"], fits.coef.T, atol=1e-4)
    assert_allclose(saved["C"][:, 0], fits.intercept, atol=1e-4)
    assert_allclose(table[["lambda", "d"]], np.c_[fits.lambdas, fits.coef[:, 3]], atol=1e-4)


def test_a_path_lists_the_features_as_they_enter(study, command):
    rows = command("path data.csv --min-ratio 0.1").split("coefficient\n")[1].splitlines()
    assert [row.split()[0] for row in rows] == ["d", "größe"]


def test_groups_and_weights_may_be_variables(study, command, rng):
    A, y, _ = study
    cells, w = np.array([np.array(group) + 1 for group in NESTED], object), rng.random(60)
    variables = {"A": scipy.sparse.csc_array(A), "y": y, "w": w, "labels": BLOCKS, "cells": cells}
    scipy.io.savemat("data.mat", variables)
    for flags, penalty in {
        "group --groups labels": penalties.Group(BLOCKS),
        "tree --groups cells": penalties.Tree(NESTED),
    }.items():
        command(
            f"path data.mat --penalty {flags} --weights w --no-standardize --lambdas 9 --out p.mat"
        )
        fit = slep.fit(A, y, penalty, 9, sample_weight=w)
        assert_allclose(scipy.io.loadmat("p.mat")["X"][:, 0], fit.coef, atol=1e-4)


@pytest.mark.parametrize("rule", ["best", "one-se"])
def test_cv_saves_the_model_that_its_rule_chooses(study, command, rule):
    A, y, frame = study
    subjects = [f"p{i // 2}" for i in range(60)]
    frame.assign(y=np.where(y > 0, "yes", "no"), who=subjects).to_csv("data.csv", index=False)
    printed = command(
        f"cv data.csv --loss logistic --subjects who --balanced --folds 3 --seed 4 --n-lambdas 8 "
        f"--rule {rule} --standardize --out x.csv --out x.mat"
    )
    options = {"groups": subjects, "class_weight": "balanced", "standardize": True}
    cv = slep.cross_validate(
        A, y > 0, penalties.L1(), loss="logistic", cv=3, random_state=4, n_lambdas=8, **options
    )
    fit = cv.best if rule == "best" else cv.one_se
    assert_allclose(pandas.read_csv("x.csv")["coefficient"], [fit.intercept, *fit.coef], atol=1e-6)
    assert_allclose(scipy.io.loadmat("x.mat")["scores"], cv.scores, atol=1e-6)
    assert f"{fit.lam:.5g}" in printed


def test_standardized_features_are_ranked_whatever_their_units(study, command):
    frame = study[2]
    frame.assign(d=1000 * frame["d"]).to_csv("data.csv", index=False)
    printed = command("cv data.csv --standardize --n-lambdas 8")
    assert printed.split("size per SD\n")[1].split()[0] == "d"


def test_tasks_get_a_model_each(study, command):
    A, y, frame = study
    frame.assign(site=[2, 1] * 30, who=np.arange(60) // 4).to_csv("data.csv", index=False)
    flags = "data.csv --tasks site --penalty group --lambdas 5 --no-standardize"
    command(f"cv {flags} --subjects who --folds 3 --out x.csv")
    fit = slep.fit([A[::2], A[1::2]], [y[::2], y[1::2]], penalties.Group(), 5)
    table = pandas.read_csv("x.csv")[["coefficient 2", "coefficient 1"]]
    assert_allclose(table[1:], fit.coef, atol=1e-4)
    command(f"path {flags} --ignore who --standardize --out p.csv --plot p.svg")
    assert {"(intercept) 2", "d 1"} <= set(pandas.read_csv("p.csv"))


def test_stability_selects_the_true_features_and_counts_them_from_one(study, command):
    command("stability data.csv --runs 10 --out s.csv --out s.mat")
    table = pandas.read_csv("s.csv")
    assert table["feature"][table["selected"]].tolist() == ["d", "größe"]
    assert scipy.io.loadmat("s.mat")["selected"].tolist() == [[1], [4]]


@pytest.mark.parametrize("job", ["cv", "stability --runs 20", "path --min-ratio 0.3"])
@pytest.mark.parametrize(
    ("labels", "said"),
    [
        (None, "squares loss"),
        (["low", "high"], "low (+1) against high (-1)"),
        ([1.5, 4], "logistic loss"),
        (["low", "middle", "high"], "multinomial loss"),
    ],
)
def test_a_raw_table_needs_no_flags(study, command, job, labels, said):
    A, y, frame = study
    y = A[:, 3] + 0.05 * y
    if labels:
        y = np.array(labels)[y.argsort().argsort() * len(labels) // 60]
    frame.assign(y=y, d=frame["d"] / 1e4).to_csv("data.csv", index=False)
    name, *flags = job.split()
    printed = command(f"{name} data.csv", *flags)
    assert said in printed
    assert printed.split("\n  feature ")[1].splitlines()[1].split()[0] == "d"


def test_a_few_whole_numbers_need_the_loss(study, command, refused):
    study[2].assign(y=np.digitize(study[1], [-2, 0, 2])).to_csv("data.csv", index=False)
    assert "--loss multinomial if they are classes" in refused("path data.csv")
    assert "each against the rest" in command("path data.csv --loss logistic --n-lambdas 3")
    assert "squares loss" in command("path data.csv --loss squares --n-lambdas 3")


def test_a_misspelt_class_is_named(study, refused):
    study[2].assign(y=["ill", "well"] * 29 + ["ill", "wlel"]).to_csv("data.csv", index=False)
    assert "holds wlel only once" in refused("path data.csv")


def test_stability_prints_only_a_bound_that_says_something(study, command):
    assert "false selections" not in command("stability data.csv --runs 10 --min-ratio 0.01")
    assert "at most 0.667" in command("stability data.csv --runs 10 --threshold 1 --lambdas 20")


def test_a_groups_file_must_say_what_becomes_of_each_feature(study, command, refused, tmp_path):
    rows = "feature,group,weight\ngröße,x,1\nb,x,1\nc,y,0\n"
    (tmp_path / "g.csv").write_text(rows, "utf-8")
    line = "path data.csv --groups g.csv --lambdas 1e9 0.1 --out p.mat --penalty"
    assert "d, e, f in no group" in refused(line, "group")
    command(line, "sparse-group")  # whose L1 term covers them
    (tmp_path / "g.csv").write_text(rows + "d,z,Inf\ne,z,inf\nf,w,1\n", "utf-8")
    command(line, "group")
    penalty = penalties.Group([0, 0, 1, 2, 2, 3], [1, 0, np.inf, 1])
    fits = slep.path(*study[:2], penalty, [1e9, 0.1], standardize=True)
    assert fits[0].support.tolist() == [2]
    assert_allclose(scipy.io.loadmat("p.mat")["X"], fits.coef.T, atol=1e-4)


def test_a_model_without_features_is_still_reported(study, command, tmp_path):
    for job in ("cv", "stability --runs 2", "path"):
        name, *flags = job.split()
        command(f"{name} data.csv --lambdas 1e9 --standardize --report r.html", *flags)
        assert "None was chosen" in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("path data.csv --penalty tree", "needs --groups"),
        ("path data.csv --groups 2", "no effect on --penalty l1"),
        ("path data.csv --penalty group --groups 0", "from 1 to all 6"),
        ("path data.csv --penalty group --groups data.csv", "columns feature and group"),
        ("cv data.csv --folds 1", "1"),
        ("cv data.csv --folds 1000000000000", "60 rows"),
        ("cv data.csv --loss logistic", "two classes"),
        ("path data.csv --n-lambdas 1000000000", "the limit is 100,000"),
        ("stability data.csv --runs 1000000000000", "the limit is 10,000,000"),
        ("cv data.csv --scoring luck", "luck"),
        ("stability data.csv --threshold 2", "threshold"),
    ],
)
def test_a_mistake_is_one_line(study, refused, line, message):
    assert message in refused(line)


@pytest.mark.parametrize("model", MODELS)
def test_every_genetics_model_is_explained_and_finds_the_marker(cohort, command, model):
    command(f"associate mice traits.csv --model {model} --ratio 0.3 --out m.csv")
    table = pandas.read_csv("m.csv")
    assert table.iloc[0, :3].tolist() == ["rs7", 1, 10_000_007]
    assert f"\n  {model} " in ASSOCIATE


def test_plinks_table_has_missing_codes_and_covariates_of_words(cohort, command):
    frame = cohort.rename(columns={"ID": "IID"}).assign(FID=cohort["ID"], sex=list("MF") * 40)
    frame.iloc[0, 1], frame.iloc[1, 2] = -9, np.nan
    frame.to_csv("traits.txt", sep=" ", index=False, na_rep="NA")
    printed = command("associate mice.bed traits.txt --covariates sex --ratio 0.3 --out m.mat")
    assert "row 2, column 2 (weight) is taken as a missing value, the first of 2" in printed
    values, male = frame[["weight", "length"]].replace(-9, np.nan), frame["sex"] == "M"
    expected = slep.genetics.associate(
        "mice", frame["IID"], list(values), values, ratio=0.3, covariates=male.astype(float)
    )
    assert_allclose(scipy.io.loadmat("m.mat")["effects"], expected.effects, atol=1e-6)


def test_a_trait_that_is_no_number_is_not_taken_for_a_missing_one(cohort, refused):
    cohort.assign(weight=["12 g", *cohort["weight"][1:]]).to_csv("traits.csv", index=False)
    assert "row 2, column 2 (weight) holds '12 g'" in refused("associate mice traits.csv")
