"""Columns of words and categories, unpenalised columns, and groups by name."""

import cvxpy as cp
import numpy as np
import pandas as pd
import polars as pl
import pytest
from raw_tables import CATEGORICALS, NUMBERS, clinic, orthonormal

import slep
from slep.penalties import L1, Fused, GraphFused, Group, Overlapping, SparseGroup, TraceNorm, Tree

GROUPS = {
    "body": ["age", "bmi", "sex"],
    "place": ["site", "ward"],
    "rest": ["stage", "smokes", "noise"],
}
NESTED = [["age", "site"], ["site"], ["ward"], [*NUMBERS, *CATEGORICALS]]
SHARED = [["age", "site", "sex"], ["site", "stage", "bmi"], ["smokes", "noise", "ward", "age"]]
SINGLES = [[name] for name in NUMBERS + CATEGORICALS]


def norms(x, places, groups, weigh=lambda rank, _: np.sqrt(rank)):
    kept = [[name for name in group if name in places] for group in groups]
    rows = [
        (np.concatenate([places[name] for name in group]), len(group)) for group in kept if group
    ]
    return sum(weigh(len(own), size) * cp.norm(x[own], "fro") for own, size in rows)


def lasso(x, places):
    return sum(norms(x[:, [k]], places, SINGLES) for k in range(x.shape[1]))


PENALTIES = {
    "L1": (L1(), lasso),
    "each column": (Group(), lambda x, p: norms(x, p, SINGLES)),
    "Group": (Group(GROUPS), lambda x, p: norms(x, p, GROUPS.values())),
    "Tree": (Tree(NESTED), lambda x, p: norms(x, p, NESTED, lambda r, size: np.sqrt(r / size))),
    "Overlapping": (Overlapping(SHARED), lambda x, p: norms(x, p, SHARED)),
    "SparseGroup": (
        SparseGroup(GROUPS, 0.3),
        lambda x, p: 0.3 * lasso(x, p) + 0.7 * norms(x, p, GROUPS.values()),
    ),
    "TraceNorm": (TraceNorm(), lambda x, p: cp.normNuc(x[np.concatenate(list(p.values()))])),
}


def assert_optimal(table, y, penalty, omega, free=(), sample_weight=None, **options):
    """Against CVXPY on the orthonormalised problem."""
    fit = slep.fit(
        table,
        y,
        penalty,
        0.2,
        tol=1e-9,
        relative=True,
        unpenalized=free,
        sample_weight=sample_weight,
        **options,
    )
    Q, places = orthonormal(table, sample_weight, options.get("standardize"))
    Y = np.asarray(y, float).reshape(len(Q), -1)
    w = np.ones(len(Q)) if sample_weight is None else sample_weight
    x, c = cp.Variable((Q.shape[1], Y.shape[1])), cp.Variable((1, Y.shape[1]))
    p = Q @ x + np.ones((len(Q), 1)) @ c * options.get("intercept", True)
    loss = cp.sum(w @ cp.square(p - Y)) / 2
    if options.get("loss") == "logistic":
        loss = cp.sum(w @ cp.logistic(cp.multiply(1 - 2 * Y, p))) / (w.sum() * Y.shape[1])
    penalised = {name: own for name, own in places.items() if name not in free}
    ridge = options.get("ridge", 0) / 2 * cp.sum_squares(x)
    problem = cp.Problem(cp.Minimize(loss + fit.lam * omega(x, penalised) + ridge))
    problem.solve(cp.CLARABEL)
    assert fit.converged
    assert fit.objective == pytest.approx(problem.value, rel=1e-6)
    assert fit.decision(table).reshape(Y.shape) == pytest.approx(p.value, abs=5e-3)
    return fit


@pytest.mark.parametrize("name", PENALTIES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"standardize": True, "loss": "logistic"},
        {"intercept": False},
        {"free": ["age", "sex"], "standardize": True},
        {"free": ["site"], "ridge": 3.0},
        {"weighted": True},
    ],
    ids=str,
)
def test_a_fit_solves_the_orthonormalised_problem(name, options, rng):
    table, y = clinic(rng)
    options = dict(options)
    if options.pop("weighted", False):
        options["sample_weight"] = rng.uniform(0.2, 3, len(y))
    assert_optimal(table, y > 5 if "loss" in options else y, *PENALTIES[name], **options)


@pytest.mark.parametrize("name", [name for name in PENALTIES if name != "SparseGroup"])
@pytest.mark.parametrize("free", [[], ["stage", "bmi"]], ids=str)
def test_so_does_one_of_several_responses(name, free, rng):
    table, y = clinic(rng)
    Y = np.column_stack([y, 2 * (table.ward == "a") + rng.standard_normal(len(y))])
    assert_optimal(table, Y, *PENALTIES[name], free=free, standardize=True)


@pytest.mark.parametrize("k", [1, 2])
@pytest.mark.parametrize(
    ("penalty", "omega"),
    [
        (Fused(0.5), lambda x: cp.sum(cp.abs(x)) + 0.5 * cp.sum(cp.abs(cp.diff(x, axis=0)))),
        (
            SparseGroup([[0, 1, 2], [3, 4]], 0.5),
            lambda x: (cp.sum(cp.abs(x)) + np.sqrt(2) * cp.norm(x[:2], "fro") + cp.norm(x[2])) / 2,
        ),
    ],
)
def test_any_penalty_passes_over_unpenalised_columns(penalty, omega, k, rng):
    table, y = clinic(rng)
    table = table[["bmi", "age", "noise", "site", "smokes"]]
    Y = np.column_stack([y + table.noise, y - table.bmi / 4])[:, :k]

    def on_the_rest(x, places):
        return omega(x[np.concatenate(list(places.values()))])

    assert_optimal(table, Y, penalty, on_the_rest, ["age", "site"], standardize=True)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_tall_path_on_the_gram_matrix_solves_the_same_problem(intercept, rng):
    table, y = clinic(rng, 20_000)
    fits = slep.path(table, y, L1(), intercept=intercept, min_ratio=1e-5)
    Q, places = orthonormal(table)
    expected = slep.path(Q, y, Group(list(places.values())), intercept=intercept, min_ratio=1e-5)
    assert fits.lambdas == pytest.approx(expected.lambdas)
    assert fits.objective == pytest.approx(expected.objective, rel=2e-6)


def test_the_names_and_order_of_levels_do_not_matter_and_columns_enter_whole(rng):
    table, y = clinic(rng)
    renamed = table.assign(
        site=table.site.map({"north": "z", "south": "a", "east": "k", "west": "b"}),
        stage=table.stage.map({1: "one", 2: "two", 10: "ten"}).astype(object),
    )
    ours, theirs = (slep.path(t, y, L1(), standardize=True, tol=1e-10) for t in (table, renamed))
    assert ours[60].predict(table) == pytest.approx(theirs[60].predict(renamed), abs=1e-4)
    assert list(ours[0].feature_names[:9]) == [
        *["age", "site=east", "site=north", "site=south", "site=west"],
        *["bmi", "stage=1", "stage=2", "stage=10"],
    ]
    in_use = np.count_nonzero(ours.coef[:, 1:5], axis=1)
    assert set(in_use) == {0, 4}


@pytest.mark.parametrize("options", [{"lam": 0}, {"lam": 5, "unpenalized": "site"}], ids=str)
def test_the_effects_of_levels_have_a_mean_of_0(options, rng):
    table, y = clinic(rng)
    fit = slep.fit(table, y, L1(), **options)
    shares = table.site.value_counts(normalize=True).sort_index()
    assert fit.converged
    assert fit.coef[1:5] @ shares == pytest.approx(0, abs=1e-12)
    assert fit.coef[1:5].all()
    assert (y - fit.predict(table)).groupby(table.site).mean().abs().max() < 1e-6


def test_polars_gives_what_pandas_gives(rng):
    table, y = clinic(rng)
    frame = pl.DataFrame({name: column.tolist() for name, column in table.items()}).with_columns(
        pl.col("stage").cast(str).cast(pl.Enum(["10", "2", "1", "99"])),
        pl.col("ward").cast(pl.Categorical),
    )
    ours, theirs = slep.fit(frame, pl.Series(y), L1(), 5), slep.fit(table, y, L1(), 5)
    assert ours.objective == pytest.approx(theirs.objective)
    for new in (frame[::-1, ::-1], table.iloc[::-1, ::-1]):
        assert ours.predict(new) == pytest.approx(theirs.predict(table)[::-1], abs=1e-3)


def test_new_samples_may_come_in_any_form(rng):
    table, y = clinic(rng)
    fit = slep.fit(table, y, L1(), 1)
    expected = fit.predict(table)[:3]
    typed = table[:3].assign(stage=table.stage.astype(float), site=table.site.str.upper() + " ")
    for new in (typed, table[:3].to_numpy(), table[:3].to_numpy().tolist()):
        assert fit.predict(new) == pytest.approx(expected)
    assert fit.predict(table.iloc[0]) == pytest.approx(expected[0])
    with pytest.raises(ValueError, match="needs the 8 columns"):
        fit.predict(np.ones((2, len(fit.coef))))


@pytest.mark.parametrize("how", ["absent", "rows", "sample_weight"])
def test_an_unseen_level_is_an_error_that_names_it(how, rng):
    table, y = clinic(rng)
    seen = table.site != "west"
    expected = slep.fit(table[seen], y[seen], L1(), 5)
    fit = expected if how == "absent" else slep.fit(table, y, L1(), 5, **{how: seen})
    assert fit.objective == pytest.approx(expected.objective)
    with pytest.raises(ValueError, match="column 'site' of A has the level 'west'"):
        fit.predict(table)


def test_tasks_share_their_levels_and_each_has_its_own_basis(rng):
    (first, y), (second, z) = clinic(rng), clinic(rng, 80)
    fit = slep.fit([first, second.iloc[:, ::-1]], [y, z], L1(), 8, tol=1e-10)
    alone = [slep.fit(table, own, L1(), 8, tol=1e-10) for table, own in ((first, y), (second, z))]
    assert fit.coef == pytest.approx(np.column_stack([own.coef for own in alone]), abs=1e-4)


def test_ids_are_left_out_and_keep_their_place_among_the_columns(rng):
    table, y = clinic(rng, 3000)
    named = table.copy()
    named.insert(0, "patient", [f"P{i // 1.1}" for i in range(3000)])
    expected = slep.fit(table, y, L1(dict.fromkeys(table, 2)), 50)
    for penalty in (L1(np.full(9, 2.0)), L1(dict.fromkeys(table, 2))):
        assert slep.fit(named, y, penalty, 50).coef == pytest.approx(expected.coef)
    free = slep.fit(named, y, L1(), 1e9, unpenalized=[1])
    assert list(free.feature_names[free.support]) == ["age"]
    assert free.predict(table) == pytest.approx(free.predict(named))
    with pytest.raises(ValueError, match=r"column 'patient' of A has 1,500 levels"):
        slep.fit(named.assign(patient=[f"P{i // 2}" for i in range(3000)]), y, L1(), 1)


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (lambda m: [f"{i}.5" for i in range(m - 1)] + ["n/a"], "text such as 'n/a'"),
        (lambda m: [1.5] * (m - 1) + ["?"], r"text such as '\?'"),
        (lambda m: [f"{i}kg" for i in range(m)], "text such as '0kg'"),
        (lambda m: [f"${i % 9}" for i in range(m)], r"text such as '\$0'"),
        (lambda m: [f"1,{i % 9}" for i in range(m)], "text such as '1,0'"),
        (lambda m: [f"2024-01-0{1 + i % 9}" for i in range(m)], "text such as '2024-01-01'"),
        (lambda m: pd.date_range("2020", periods=m // 2).repeat(2), "must hold numbers or text"),
        (lambda m: [[1]] * m, "must hold numbers or text"),
        (lambda m: ["mild", "severe"] + [None] * (m - 2), "on_missing"),
        (lambda m: pd.Categorical([None] * m), "on_missing"),
    ],
)
def test_a_column_that_is_neither_numbers_nor_levels_is_refused(column, words, rng):
    table, y = clinic(rng)
    with pytest.raises(ValueError, match=f"column 'odd'.*{words}"):
        slep.fit(table.assign(odd=column(len(y))), y, L1(), 1)


@pytest.mark.parametrize(
    ("penalty", "options", "words"),
    [
        (Fused(1), {}, "'site', 'stage', 'sex', 'ward' is categorical.*Fused"),
        (GraphFused(features=[(0, 2)], feature_fusion=1), {}, "'site'.*GraphFused"),
        (L1(), {"nonnegative": True}, "'site'.*nonnegative"),
        (L1(), {"unpenalized": ["Age"]}, "names 'Age'.*has 'age'"),
        (L1(), {"unpenalized": [True, False]}, "mask"),
        (Group({"all": NUMBERS}), {}, "'site', 'stage', 'sex', 'ward' is in no group"),
        (Group({"all": ["age", "weight"]}), {}, "lists 'weight', but there is no such column"),
    ],
)
def test_what_has_no_meaning_is_refused_by_name(penalty, options, words, rng):
    with pytest.raises(ValueError, match=words):
        slep.fit(*clinic(rng), penalty, 1, **options)


def test_a_declared_categorical_is_neither_an_id_nor_a_number(rng):
    table, y = pd.DataFrame({"c": pd.Categorical(list("abcdefghijab"))}), rng.standard_normal(12)
    assert len(slep.fit(table, y, L1(), 1).coef) == 10
    with pytest.raises(ValueError, match="'c' of A is categorical"):
        slep.genetics.mixed_fit(
            table.apply(lambda c: pd.Categorical(c.cat.codes)), y, L1(), 1, kinship=np.eye(12)
        )


def test_groups_by_name_need_not_list_the_unpenalised_columns(rng):
    table, y = clinic(rng)
    table = table[NUMBERS]
    expected = slep.fit(
        table.to_numpy(float), y, Group([[0], [1, 3], [2]], [0, 2, 1]), 9, tol=1e-10
    )
    weights = {"a": 2, "b": 1}
    for groups in (
        {"a": ["noise", "bmi"], "b": "smokes"},
        {"bmi": "a", "noise": "a", "smokes": "b"},
    ):
        fit = slep.fit(table, y, Group(groups, weights), 9, unpenalized=["age"], tol=1e-10)
        assert fit.coef == pytest.approx(expected.coef, abs=1e-5)
        assert [list(group) for group in fit.groups] == [[1, 3], [2]]
