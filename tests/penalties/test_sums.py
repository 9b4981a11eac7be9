"""Multiples and sums of penalties."""

import pickle
from itertools import combinations_with_replacement

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from convex import BLOCKS, LABELS, NESTED, PENALTIES, WINDOWS, N, assert_certified, make_case, omega

import slep
from slep.penalties import (
    L1,
    Fused,
    GraphFused,
    Group,
    LatentGroup,
    Overlapping,
    ResponseTree,
    SparseGroup,
    TraceNorm,
    Tree,
)

pytestmark = pytest.mark.filterwarnings(
    "ignore:Solution may be inaccurate", "error::slep.ConvergenceWarning"
)

TERMS = {
    "tasks": Fused(0.7, along="tasks"),
    "signed": GraphFused([(0, 1, 1), (1, 2, -0.5)]),
    "chain": Fused(0.5),
    "within": GraphFused(features=[(j, j + 6, (-1) ** j) for j in range(N - 6)]),
    "l1": L1(),
    "weighted": L1(1 + LABELS),
    "responses": ResponseTree([[0], [1], [2], [0, 1]]),
    "rows": Group(),
    "sparse-rows": SparseGroup(None, 0.3),
    "group": Group(BLOCKS),
    "whole": Group([range(N)]),
    "sparse-group": SparseGroup(BLOCKS, 0.4),
    "tree": Tree(NESTED),
    "overlapping": Overlapping(WINDOWS),
    "latent": LatentGroup(WINDOWS),
    "trace": TraceNorm(),
}
OF_FEATURES = ["group", "whole", "tree", "overlapping", "latent"]
WITHIN_ROWS = ["l1", "weighted", "rows", "sparse-rows", "sparse-group", *OF_FEATURES]
PARTNERS = {
    "tasks": WITHIN_ROWS,
    "signed": WITHIN_ROWS,
    "chain": ["l1", "whole"],
    "within": ["l1", "weighted", "group", "whole", "sparse-group"],
    "l1": [*WITHIN_ROWS, "responses"],
    "weighted": [*WITHIN_ROWS[1:], "responses"],
    "responses": ["rows", *OF_FEATURES],
    "rows": ["rows", "sparse-rows", *OF_FEATURES],
    "sparse-rows": OF_FEATURES,
}
EXACT = [(first, second) for first, others in PARTNERS.items() for second in others]
PROGRESSION = TERMS["tasks"] + 2 * Group()
SUMS = {
    "progression": PROGRESSION,
    "signed+latent": TERMS["signed"] + TERMS["latent"],
    "chain+l1": TERMS["chain"] + 0.5 * L1(),
    "within+group": 0.3 * GraphFused(features=[(j, j + 6) for j in range(N - 6)]) + TERMS["group"],
    "l1+latent": 0.5 * L1() + TERMS["latent"],
    "four": sum([TERMS["tree"], 0.2 * Group(), L1(LABELS), 0.1 * TERMS["tasks"]]),
}


@pytest.mark.parametrize(("first", "second"), EXACT)
def test_the_step_of_a_sum_is_exact(first, second, rng):
    penalty, v = 0.6 * TERMS[second] + TERMS[first], 3 * rng.standard_normal((N, 3))
    step, x = 0.3 * penalty.dual_norm(v), cp.Variable((N, 3))
    problem = cp.Problem(cp.Minimize(cp.sum_squares(x - v) / 2 + step * omega(penalty, x)))
    problem.solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10)
    np.testing.assert_allclose(penalty.prox(v, step), x.value, atol=1e-3)


def test_every_other_sum_is_refused_by_name():
    for first, second in combinations_with_replacement(TERMS, 2):
        if (first, second) not in EXACT and (second, first) not in EXACT:
            with pytest.raises(ValueError, match=r"has no exact proximal step; \w") as caught:
                (TERMS[first] + TERMS[second]).value(np.ones((N, 3)))
            named = str(caught.value).split(" has")[0].split(" + ")
            assert sorted(named) == sorted(type(TERMS[own]).__name__ for own in (first, second))


def test_a_feature_that_is_kept_out_cannot_be_fused_with_one_that_is_not():
    with pytest.raises(ValueError, match="must share their groups and their weights"):
        (Fused(1) + L1([1, np.inf, 1])).value([1, 0, 1])


@pytest.mark.parametrize("options", [{}, {"nonnegative": True, "ridge": 0.01}], ids=str)
@pytest.mark.parametrize("name", SUMS)
def test_a_sum_is_certified(name, options, rng):
    case = make_case(rng, SUMS[name], "squares", "tasks", **options)
    if options and name == "signed+latent":
        with pytest.raises(ValueError, match="nonnegative is not available with GraphFused"):
            case.call(slep.lambda_max)
    else:
        assert_certified(case)


@pytest.mark.parametrize(
    "penalty",
    [
        PROGRESSION,
        0.01 * TERMS["signed"] + Group(np.arange(3000) // 5),
        L1() + LatentGroup([range(j, j + 10) for j in range(0, 2991, 5)]),
        Fused(2) + L1(),
    ],
    ids=repr,
)
@pytest.mark.parametrize("options", [{}, {"ridge": 20.0}], ids=str)
def test_working_sets_change_no_fit(penalty, options, rng):
    A = rng.standard_normal((150, 3000)) * rng.uniform(0.5, 2, 3000)
    Y = A[:, :15] @ rng.uniform(0, 1, (15, 3)) + rng.standard_normal((150, 3))
    screened, whole = (
        slep.path(A, Y, penalty, n_lambdas=8, min_ratio=0.4, screening=on, tol=1e-8, **options)
        for on in (True, False)
    )
    np.testing.assert_allclose(screened.objective, whole.objective, rtol=1e-8)
    assert 0 < len(screened.support) < 300


@pytest.mark.parametrize("name", PENALTIES)
def test_a_factor_acts_as_lambda_does(name, rng):
    penalty, case = PENALTIES[name], make_case(rng, PENALTIES[name], layout="responses")
    plain = case.call(slep.fit, 0.2, relative=True, tol=1e-9)
    scaled = slep.fit(case.A, case.y, np.float64(4) * penalty, 0.2, relative=True, tol=1e-9)
    assert (4 * scaled.lam, scaled.objective) == pytest.approx((plain.lam, plain.objective))
    assert scaled.selected_groups == plain.selected_groups
    assert (penalty * 4).value(plain.coef) == pytest.approx(4 * penalty.value(plain.coef))
    assert (4 * penalty).dual_norm(plain.coef) == pytest.approx(penalty.dual_norm(plain.coef) / 4)


@pytest.mark.parametrize("nonnegative", [False, True])
def test_unpenalized_columns_are_those_of_a_projected_problem(nonnegative, rng):
    A = rng.standard_normal((60, 12))
    Y = A[:, :5] @ rng.uniform(1, 2, (5, 3)) + rng.standard_normal((60, 3))
    options = {"nonnegative": nonnegative, "tol": 1e-11, "intercept": False}
    fit = slep.fit(A, Y, PROGRESSION, 3.0, unpenalized=[1], **options)
    rest = np.eye(60) - A[:, [1]] @ np.linalg.pinv(A[:, [1]])
    projected = slep.fit(rest @ np.delete(A, 1, 1), rest @ Y, PROGRESSION, 3.0, **options)
    np.testing.assert_allclose(np.delete(fit.coef, 1, 0), projected.coef, atol=1e-5)


def test_a_sum_goes_by_names_and_takes_categoricals(rng):
    table = pd.DataFrame(rng.standard_normal((80, 4)), columns=list("abcd"))
    table["site"] = rng.choice(list("xyz"), 80)
    y = table.b + (table.site == "x") + rng.standard_normal(80) / 3
    groups, options = {"first": ["site", "b"], "second": ["c", "d"]}, {"unpenalized": "a"}
    summed = slep.fit(table, y, 0.25 * L1() + 0.75 * Group(groups), 8.0, tol=1e-10, **options)
    mixed = slep.fit(table, y, SparseGroup(groups, 0.25), 8.0, tol=1e-10, **options)
    np.testing.assert_allclose(summed.coef, mixed.coef, atol=1e-5)
    assert summed.selected_groups == ["first"]


def test_a_sum_is_a_value_in_either_order():
    assert 2 * Group() + Fused(0.7, along="tasks") == PROGRESSION != TERMS["tasks"] + Group()
    assert 2 * (0.5 * L1()) == L1()
    assert 0.5 * TERMS["tasks"] + Group() == 0.5 * PROGRESSION
    assert pickle.loads(pickle.dumps(SUMS["four"])) == SUMS["four"]
    assert eval(repr(PROGRESSION)) == PROGRESSION


@pytest.mark.parametrize("factor", [0, -1, np.nan, np.inf])
def test_a_factor_must_be_positive(factor):
    with pytest.raises(ValueError, match="must be positive"):
        factor * PROGRESSION


def test_only_penalties_are_added_and_only_numbers_multiply():
    for make in (lambda: L1() + 1, lambda: L1() * L1(), lambda: "2" * L1()):
        with pytest.raises(TypeError):
            make()
