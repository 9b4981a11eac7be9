"""The adaptive and relaxed lasso, MCP and SCAD, and the choice of lambda by BIC."""

from pathlib import Path

import numpy as np
import pandas
import pytest
import scipy.io
from numpy.testing import assert_allclose

import slep
from slep.penalties import L1, MCP, SCAD, AdaptiveL1, Group, Relaxed

PENALTIES = {
    "": L1(),
    "--penalty adaptive": AdaptiveL1(),
    "--penalty mcp --gamma 2": MCP(2),
    "--penalty scad": SCAD(),
    "--relax": Relaxed(),
    "--relax --gamma 0.5": Relaxed(gamma=0.5),
    "--penalty group --groups 2 --relax": Relaxed(Group([0, 0, 1, 1, 2, 2])),
}


@pytest.mark.parametrize("criterion", ["bic", "ebic"])
@pytest.mark.parametrize("flags", PENALTIES)
def test_the_model_that_bic_chooses_is_saved(study, command, flags, criterion):
    A, y, _ = study
    command(f"path data.csv {flags} --choose {criterion} --save m.json --out x.csv --out x.mat")
    command("predict m.json data.csv --out p.csv")
    curve = slep.select_by_bic(A, y, PENALTIES[flags], criterion=criterion, standardize=True)
    assert_allclose(pandas.read_csv("p.csv")["prediction"], curve.predict(A), atol=1e-8)
    assert_allclose(pandas.read_csv("x.csv")["coefficient"][1:], curve.best.coef, atol=1e-8)
    assert_allclose(scipy.io.loadmat("x.mat")[criterion].ravel(), curve.values)


@pytest.mark.parametrize("job", ["path", "path --choose ebic", "cv --folds 3"])
@pytest.mark.parametrize("flags", ["--penalty mcp", "--relax"])
def test_a_fit_without_a_gap_claims_no_optimum(study, command, job, flags):
    name, *own = job.split()
    printed = command(f"{name} data.csv {flags} --n-lambdas 8 --out x.mat --report r.html", *own)
    for text in printed, Path("r.html").read_text("utf-8"):
        assert "optimum" not in text
        assert ("stationary" in text and "not certified" in text) == ("mcp" in flags)
    assert "gap" not in scipy.io.loadmat("x.mat")


@pytest.mark.parametrize("flags", ["--penalty adaptive", "--penalty scad", "--relax"])
def test_stability_takes_the_penalties_with_less_bias(study, command, flags):
    command(f"stability data.csv {flags} --runs 10 --out s.csv")
    assert set(pandas.read_csv("s.csv")["feature"][:2]) == {"größe", "d"}


def test_a_path_that_ends_in_separation_shows_its_last_stationary_fit(study, command):
    study[2].assign(y=study[0][:, 0] > 0).to_csv("data.csv", index=False)
    printed = command("path data.csv --penalty mcp --out p.mat")
    found = scipy.io.loadmat("p.mat")
    least = found["lambdas"][found["converged"] == 1].min()
    assert least > found["lambdas"].min()
    assert f"least stationary lambda {least:.5g}" in " ".join(printed.split())


def test_a_refit_that_needs_a_ridge_says_so(study, command):
    study[2].assign(y=study[0][:, 0] > 0).to_csv("data.csv", index=False)
    assert "added ridge" in command("path data.csv --relax --lambdas 0.1")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--save m.json", "--save needs one model"),
        ("--choose bic --penalty group --groups 2", "use cross-validation, or --relax"),
        ("--choose bic --loss huber", "has no likelihood"),
        ("--penalty mcp --relax", "--relax has no effect on --penalty mcp"),
        ("--penalty scad --gamma 2", "--gamma is 2; for --penalty scad it must be above 2"),
        ("--gamma 2", "it goes with mcp, scad, --relax"),
        ("--relax --gamma 2", "--gamma is 2; it must be from 0 to 1"),
    ],
)
def test_what_does_not_go_together_is_refused(study, refused, flags, said):
    assert said in refused(f"path data.csv {flags}")


@pytest.mark.parametrize("most", [0, 1, 2, 3, 99])
def test_max_features_counts_a_categorical_once(ward, command, most):
    command(f"path ward.csv --max-features {most} --out p.mat")
    whole = slep.jobs.run(slep.jobs.PathJob("ward.csv")).value
    is_over = [len(fit.selected_columns) > most for fit in whole]
    expected = whole.lambdas[: np.argmax(is_over) + 1] if any(is_over) else whole.lambdas
    assert_allclose(scipy.io.loadmat("p.mat")["lambdas"].ravel(), expected)
