"""The biomarker study runs, and is honest."""

import runpy
from pathlib import Path

import pytest
from sklearn.datasets import load_breast_cancer

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def study():
    return runpy.run_path(str(EXAMPLES / "biomarker_study.py"))


def test_on_noise_only_a_ranking_made_inside_each_fold_scores_a_half(study):
    inside, once = study["on_noise"](sets=5, folds=5, runs=6)
    assert inside == pytest.approx(0.5, abs=0.07)
    assert once > 0.68


def test_the_study_finds_biomarkers_in_real_data_also_from_a_file(study, tmp_path):
    quick = ["--runs", "4", "--folds", "3", "--noise", "0"]
    scores = study["main"](quick)
    assert scores.loc[10, "ranked in each fold"] > 0.93
    load_breast_cancer(as_frame=True).frame.to_csv(tmp_path / "data.csv", index=False)
    assert study["main"]([str(tmp_path / "data.csv"), "--label", "target", *quick]).equals(scores)
