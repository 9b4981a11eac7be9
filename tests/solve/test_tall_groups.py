"""Many samples under penalties other than the lasso, where descent runs on the Gram matrix."""

import pytest
import scipy.sparse
from convex import LABELS, NESTED, assert_agrees_with_an_operator, assert_certified, make_case

import slep
from slep import penalties

M = 640
LOSSES = ["squares", "logistic", "poisson", "cox", "multinomial", slep.losses.Huber(0.7)]


@pytest.mark.parametrize("loss", ["logistic", "multinomial"])
def test_groups_match_cvxpy(loss, rng):
    assert_certified(make_case(rng, penalties.Group(LABELS), loss, m=M), 0.05)


@pytest.mark.parametrize(
    "penalty",
    [penalties.SparseGroup(LABELS, 0.3), penalties.Tree(NESTED), penalties.Fused(1.0)],
    ids=["sparse group", "tree", "fused"],
)
@pytest.mark.parametrize("loss", LOSSES, ids=str)
@pytest.mark.parametrize("is_awkward", [False, True])
def test_a_path_agrees_with_that_of_an_operator(penalty, loss, is_awkward, rng):
    case = make_case(rng, penalty, loss, m=M)
    A, options = case.A, {"loss": loss, "n_lambdas": 4, "min_ratio": 0.01}
    if is_awkward:
        A[:, 3], A[:, 9] = 0, A[:, 8]
        A = scipy.sparse.csc_array(A)
        options |= {"ridge": 1e-3, "sample_weight": rng.integers(0, 3, M)}
    assert_agrees_with_an_operator(A, case.y, penalty, **options)
