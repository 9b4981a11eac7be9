"""Arguments of the selection routines that are unclear, and so are refused by name."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import slep
from slep.genetics import mixed_path
from slep.penalties import L1
from slep.selection.workers import Workers

M = 30


@pytest.fixture
def table(rng):
    return pd.DataFrame(rng.standard_normal((M, 4)), [f"s{i}" for i in range(M)], list("abcd"))


@pytest.mark.parametrize("function", [slep.cross_validate, slep.stability_selection])
def test_an_option_of_a_solver_must_have_the_order_of_the_samples(function, table):
    A, y, covariates = table[["a", "b"]], table["c"], table[["d"]][::-1]
    with pytest.raises(ValueError, match="covariates has the labels of A"):
        function(A, y, L1(), [1.0], solver=mixed_path, covariates=covariates)


def test_a_mask_in_cv_must_have_the_order_of_the_samples(table):
    A, y, mask = table[["a", "b"]], table["c"], table["d"] > 0
    result = slep.cross_validate(A, y, L1(), [1.0], cv=[(mask, ~mask)])
    np.testing.assert_array_equal(result.folds[0][0], np.flatnonzero(mask))
    with pytest.raises(ValueError, match="a mask in cv has the labels of A"):
        slep.cross_validate(A, y, L1(), [1.0], cv=[(mask[::-1], ~mask[::-1])])


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (slep.stability_selection, {"pairs": "no"}, "pairs"),
        (slep.stability_selection, {"progress": "no"}, "progress"),
        (slep.cross_validate, {"progress": "no"}, "progress"),
        (slep.cross_validate, {"scoring": np.dot, "greater_is_better": "no"}, "greater_is_better"),
        (slep.cross_validate, {"cv": scipy.sparse.eye(2, format="csr")}, "cv is"),
        (slep.cross_validate, {"cv": [([0, [1]], [2])]}, "cv has rows"),
        (slep.cross_validate, {"groups": [[0], [0, 1]]}, "groups has rows"),
        (slep.path, {"y": [[0], [0, 1]], "loss": "logistic"}, "y has rows"),
        (slep.path, {"n_lambdas": 10**9}, "n_lambdas is 1,000,000,000; the limit"),
    ],
)
def test_an_unclear_argument_is_named(function, options, message, table):
    with pytest.raises(ValueError, match=message):
        function(**{"A": table, "y": table["a"], "penalty": L1()} | options)


def test_all_stretches_of_the_default_grid_share_one_session_of_the_workers(table, monkeypatch):
    depths, run = [], Workers.run

    def noting(self, *arguments):
        depths.append(self._depth)
        run(self, *arguments)

    monkeypatch.setattr(Workers, "run", noting)
    slep.cross_validate(table[["a", "b"]], table["a"] + table["c"] / 1000, L1(), random_state=0)
    y = 1000 * table["a"] + 2 * table["b"]
    slep.cross_validate(table[["a", "b"]] * [1, 1e-4], y + 50 * table["c"], L1(), random_state=0)
    assert len(depths) > 2
    assert set(depths) == {1}
