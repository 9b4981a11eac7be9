"""PLINK's codes for a missing value are never taken as measurements unasked."""

import numpy as np
import pytest
from bed_reader import to_bed

from slep import genetics

IDS = [f"s{i}" for i in range(60)]
STATUS = np.tile([1.0, 2, 2, 1], 15)


@pytest.fixture
def run(tmp_path, rng):
    to_bed(tmp_path / "g.bed", rng.integers(3, size=(60, 20), dtype=np.int8), {"iid": IDS})

    def run(values, **options):
        return genetics.associate(tmp_path / "g", IDS, "t", values, "lasso", ratio=0.5, **options)

    return run


def coded(code):
    return np.append(np.full(10, code), STATUS[10:])


@pytest.mark.parametrize(
    ("code", "question", "as_missing", "as_value"),
    [
        (0, 'zero="missing"', {"zero": "missing"}, {"zero": "count"}),
        (-9, "missing=-9", {"missing": -9}, {"missing": np.nan}),
    ],
)
def test_a_code_is_missing_or_a_value_as_the_caller_says(run, code, question, as_missing, as_value):
    with pytest.raises(ValueError, match=f"^values holds .*{question}"):
        run(coded(code))
    assert run(coded(code), **as_missing).score == pytest.approx(run(coded(np.nan)).score)
    assert run(coded(code), **as_value).score == pytest.approx(run(coded(code) + 0.5).score)


def test_a_covariate_has_the_same_code(run):
    age = np.append(np.full(10, -9), np.arange(50))
    with pytest.raises(ValueError, match="covariates holds -9"):
        run(STATUS, covariates=age)
    assert run(STATUS, covariates=age, missing=-9).samples.tolist() == IDS[10:]


def test_a_trait_of_0_and_1_needs_no_answer(run):
    assert len(run(STATUS - 1).samples) == 60
