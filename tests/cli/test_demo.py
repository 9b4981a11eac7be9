import re

from sklearn.datasets import load_breast_cancer

import slep
from slep.cli import main
from slep.datasets import breast_cancer


def test_the_shipped_table_is_the_public_one():
    ours, theirs = breast_cancer(), load_breast_cancer()
    assert (theirs.data == ours.A).all()
    assert (ours.y == (theirs.target_names[theirs.target] == "malignant")).all()
    assert ours.names == list(theirs.feature_names)


def test_the_demo_names_the_features_of_the_optimum_and_gives_the_time(capsys):
    assert main(["demo"]) == 0
    printed = capsys.readouterr().out
    A, y, names = breast_cancer()
    x = slep.LogisticR((A - A.mean(axis=0)) / A.std(axis=0), y, 0.05, rFlag=1, tFlag=5).x
    assert set(re.findall(r"^  ([a-z ]+?) +-?\d", printed, re.M)) == {
        name for name, weight in zip(names, x, strict=True) if weight
    }
    assert re.search(r"in [\d.]+ ms", printed)
