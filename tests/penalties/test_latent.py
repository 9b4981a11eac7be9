"""The latent group lasso, against the group lasso on repeated columns and against CVXPY."""

import tracemalloc
import warnings

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from convex import WINDOWS, N, assert_certified, make_case

import slep
from slep.penalties import Group, LatentGroup

pytestmark = pytest.mark.filterwarnings(
    "ignore:Solution may be inaccurate", "error::slep.ConvergenceWarning"
)


def gene_sets(rng, m, n, count):
    sets = [rng.choice(n, rng.integers(5, 40), replace=False) for _ in range(count)]
    A = rng.standard_normal((m, n)) + rng.standard_normal((m, 1)) / 2
    used = np.concatenate(sets[:3])
    return A, A[:, used] @ rng.standard_normal(len(used)) + rng.standard_normal(m), sets


@pytest.mark.parametrize("storage", [np.asarray, scipy.sparse.csc_array])
@pytest.mark.parametrize("loss", ["squares", "logistic", "multinomial"])
def test_a_path_is_that_of_repeated_columns(loss, storage, rng):
    A, y, sets = gene_sets(rng, 120, 3000, 300)
    y = {"squares": y, "logistic": y > 0, "multinomial": np.digitize(y, [-3, 3])}[loss]
    options = {"loss": loss, "n_lambdas": 12, "min_ratio": 0.1, "tol": 1e-9, "standardize": True}
    labels = np.repeat(range(len(sets)), list(map(len, sets)))
    ours = slep.path(storage(A), y, LatentGroup(sets), **options)
    repeated = slep.path(A[:, np.concatenate(sets)], y, Group(labels), **options)
    np.testing.assert_allclose(ours.objective, repeated.objective, rtol=1e-9)
    assert ours.selected_groups == repeated.selected_groups
    for fit, other in zip(ours, repeated, strict=True):
        assert fit.selected_groups == other.selected_groups
        assert set(fit.support) == {j for g in fit.selected_groups for j in sets[g]}


@pytest.mark.parametrize("ridge", [0, 50.0])
@pytest.mark.parametrize("stop", [{"tol": 0.1}, {"max_iter": 1}, {"max_iter": 5}], ids=str)
def test_the_gap_of_an_unfinished_fit_covers_the_groups_outside(stop, ridge, rng):
    A, y, sets = gene_sets(rng, 120, 3000, 300)
    options = {"n_lambdas": 6, "min_ratio": 0.05, "ridge": ridge}
    best = slep.path(A, y, LatentGroup(sets), tol=1e-10, screening=False, **options)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", slep.ConvergenceWarning)
        rough = slep.path(A, y, LatentGroup(sets), **options, **stop)
    assert (rough.objective - rough.gap <= best.objective * (1 + 1e-13)).all()
    assert (rough.objective >= best.objective - best.gap).all()


@pytest.mark.parametrize("options", [{}, {"nonnegative": True}, {"ridge": 0.5}], ids=str)
def test_a_weight_of_zero_frees_a_group_and_inf_keeps_it_out(options, rng):
    penalty = LatentGroup(WINDOWS[:-1], [0, 2, np.inf, np.inf, 1, 2])
    fit = assert_certified(make_case(rng, penalty, m=60, **options), 0.05)
    assert not fit.coef[[9, 10, 11, 21, 22, 23]].any()
    assert 0 in fit.selected_groups
    assert not {2, 3} & set(fit.selected_groups)
    assert penalty.value(np.arange(N) == 10) == np.inf


def test_a_group_that_others_cover_is_not_selected(rng, tmp_path):
    table = pd.DataFrame(rng.standard_normal((100, 6)), columns=list("abcdef"))
    sets = {"left": ["a", "b"], "middle": ["b", "c"], "right": ["c", "d"], "far": ["d", "e"]}
    y = table @ [3, 1, 1, 3, 0, 5]
    fits = slep.path(table, y, LatentGroup(sets), [100.0, 1e5])
    assert [fit.selected_groups for fit in fits] == [["left", "right"], []]
    assert fits[0].selected_columns == list("abcd")
    fits[0].save(tmp_path / "model.json")
    assert slep.load(tmp_path / "model.json").selected_groups == ["left", "right"]


def test_disjoint_groups_on_a_table_are_the_group_lasso(rng):
    table = pd.DataFrame(rng.standard_normal((80, 4)), columns=list("abcd"))
    table["site"] = rng.choice(list("xyz"), 80)
    y = table.a + table.b + (table.site == "x") + rng.standard_normal(80) / 3
    sets = {"first": ["site", "b"], "second": ["c", "d"]}
    ours, theirs = (
        slep.fit(table, y, kind(sets), 8.0, unpenalized="a", tol=1e-11)
        for kind in (LatentGroup, Group)
    )
    np.testing.assert_allclose(ours.coef, theirs.coef, atol=1e-6)
    assert ours.selected_groups == ["first"]


def test_a_start_anywhere_leads_to_the_same_fit(rng):
    A, y, sets = gene_sets(rng, 60, 500, 30)
    cold = slep.fit(A, y, LatentGroup(sets), 0.2, relative=True, tol=1e-10)
    for start in (cold, cold.coef + rng.standard_normal(500) / 1000):
        warm = slep.fit(A, y, LatentGroup(sets), cold.lam, start=start, tol=1e-10)
        np.testing.assert_allclose(warm.coef, cold.coef, atol=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_the_norm_and_its_step_hold_for_equal_nested_and_crowded_groups(seed):
    rng = np.random.default_rng(seed)
    sets = [rng.choice(12, rng.integers(1, 12), replace=False) for _ in range(30)]
    penalty = LatentGroup([*sets, *sets[:5], range(12)])
    v = rng.standard_normal(12) * 10.0 ** rng.uniform(-seed, seed, 12)
    v, u = v / np.abs(v).max(), cp.Variable(12)
    dual = cp.Problem(cp.Maximize(u @ v), [cp.norm(u[g]) <= len(g) ** 0.5 for g in penalty.groups])
    assert penalty.value(v) == pytest.approx(dual.solve(cp.CLARABEL), 1e-7)
    step = 0.3 * penalty.dual_norm(v)
    x = penalty.prox(v, step)
    assert penalty.dual_norm(v - x) == pytest.approx(step, 1e-11)
    assert (v - x) @ x == pytest.approx(step * penalty.value(x), 1e-11)


def test_memory_does_not_grow_with_the_overlap(rng):
    A, y, sets = gene_sets(rng, 1000, 500, 1000)
    tracemalloc.start()
    slep.path(A, y > 0, LatentGroup(sets), loss="logistic", n_lambdas=5, min_ratio=0.3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * A.nbytes < 8 * len(A) * sum(map(len, sets)) / 10


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: LatentGroup([]), "holds no feature"),
        (lambda: LatentGroup([[0], [1, 2, 1]]), r"groups\[1\] holds the index 1 more than once"),
        (lambda: LatentGroup([[0, 3]]).value([1, 1]), "holds the index 3"),
        (lambda: LatentGroup([[0], [1]], [1e-20, 1e20]), "the limit of their ratio"),
    ],
)
def test_bad_groups_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
