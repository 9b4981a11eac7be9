"""Every example of the gallery runs, and finds what its text says."""

import runpy
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.linear_model import lars_path

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"

pytestmark = pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")


@cache
def run(name):
    """The example's variables, and the number of its figures."""
    plt.switch_backend("agg")
    plt.close("all")
    names = runpy.run_path(str(EXAMPLES / f"plot_{name}.py"))
    names["figures"] = len(plt.get_fignums())
    plt.close("all")
    return names


@pytest.mark.parametrize("file", sorted(EXAMPLES.glob("plot_*.py")), ids=lambda file: file.stem)
def test_an_example_draws_a_picture(file):
    assert run(file.stem.removeprefix("plot_"))["figures"]


def test_the_diabetes_path_is_the_published_one():
    found = run("diabetes_path")
    assert found["order"].tolist() == [3, 9, 4, 7, 2, 10, 5, 8, 6, 1]
    assert found["at_1000"].tolist() == [3, 4, 7, 9]
    assert found["t"][-1] == pytest.approx(3460, abs=0.5)

    A, y, fits = found["A"].to_numpy(), found["y"].to_numpy(), found["fits"]
    alphas, _, knots = lars_path(A, y - y.mean(), method="lasso")
    exact = [np.interp(fits.lambdas / len(y), alphas[::-1], row[::-1]) for row in knots]
    assert fits.coef == pytest.approx(np.transpose(exact), abs=0.1)


def test_the_port_finds_the_spikes():
    port = run("slep_script")
    assert np.array_equal(port["x"] != 0, port["truth"] != 0)


def test_the_port_gives_the_result_of_its_matlab_script(octave):
    script = (EXAMPLES / "spikes.m").read_text("utf-8")
    printed = octave(f"{script}\nfprintf('%.17g ', x);").split()
    assert list(map(float, printed[5:])) == pytest.approx(run("slep_script")["x"], abs=1e-6)


def test_each_penalty_selects_its_own_pattern():
    truth, l1, mcp, group, sparse_group, fused = run("penalties")["coefficients"].values()
    groups = run("penalties")["groups"]
    in_true_groups = np.isin(groups, groups[truth != 0])
    assert l1[~in_true_groups].any()
    assert np.array_equal(group != 0, in_true_groups)
    assert not sparse_group[~in_true_groups].any()
    assert not sparse_group[in_true_groups].all()
    assert len(np.unique(fused.round(6))) < np.count_nonzero(fused) / 2
    assert np.abs(mcp).sum() > max(np.abs(x).sum() for x in (l1, group, sparse_group, fused))


def test_the_best_model_keeps_noise_and_stability_selection_does_not():
    found = run("cross_validation")
    assert any("noise" in name for name in found["cv"].best.selected_columns)
    assert found["stable"].selected_names == ["bmi", "bp", "s3", "s5"]


def test_only_the_sparse_group_lasso_keeps_to_the_blocks():
    found = run("several_responses")
    true_rows = set(np.flatnonzero(found["truth"].any(axis=1)))
    assert set(found["lasso"].support) - true_rows
    assert set(found["grouped"].support) == true_rows


def test_the_survival_study_finds_its_gene_set():
    found = run("survival")
    assert found["cv"].one_se.selected_groups == ["set 12"]
    assert found["concordance"] > 0.65


def test_fusion_recovers_the_image_better_than_the_lasso():
    truth, l1, fused = run("image")["images"].values()
    assert np.linalg.norm(fused - truth) < np.linalg.norm(l1 - truth) / 3


def test_only_the_mixed_model_sees_through_the_families():
    lasso, mixed = run("related_samples")["tables"].values()
    assert lasso.significant.sum() > 5
    assert lasso.inflation[0] > 2
    assert mixed.markers.name[mixed.significant].tolist() == ["snp700"]


def test_the_script_remakes_every_picture_that_needs_no_outside_data(tmp_path):
    runpy.run_path(str(ROOT / "docs" / "make_images.py"))["make"](tmp_path)
    kept = {picture.name for picture in ROOT.glob("docs/images/*.png")}
    assert {picture.name for picture in tmp_path.iterdir()} == kept - {"mouse_loci.png"}
