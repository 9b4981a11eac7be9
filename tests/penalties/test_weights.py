"""Weights and groups under labels, infinite weights, and features in no group."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import slep
from slep.penalties import L1, Group, Overlapping, ResponseTree, SparseGroup, Tree

INF = np.inf
NAMES = list("dbeac")
# Each keeps out the features 1 and 2, and has a twin on the other three.
EXCLUDING = [
    (L1([2, INF, INF, 0.5, 1]), L1([2, 0.5, 1])),
    (Group(None, [2, INF, INF, 0.5, 1]), Group(None, [2, 0.5, 1])),
    (Group([0, 1, 1, 2, 2], [2, INF, 3]), Group([0, 1, 1], [2, 3])),
    (SparseGroup([0, 1, 1, 2, 2], 0.3, [2, INF, 3]), SparseGroup([0, 1, 1], 0.3, [2, 3])),
    (SparseGroup([0, 1, 1, 2, 2], 1, [2, INF, 3]), L1()),
    (Tree([range(5), [1, 2], [2], [3]], [2, INF, 0, 1]), Tree([range(3), [1]], [2, 1])),
    (
        Overlapping([[0, 1, 3], [1, 2], [2, 3, 4]], [2, INF, 1], 0.2),
        Overlapping([[0, 1], [1, 2]], [2, 1], 0.2),
    ),
]


@pytest.mark.parametrize(("penalty", "twin"), EXCLUDING, ids=repr)
@pytest.mark.parametrize("shape", [(5,), (5, 2)])
def test_an_infinite_weight_leaves_the_penalty_of_the_other_features(penalty, twin, shape, rng):
    v, kept = 3 * rng.standard_normal(shape), [0, 3, 4]
    assert penalty.excluded(5).tolist() == [False, True, True, False, False]
    assert twin.excluded(3) is None
    assert penalty.value(v) == INF
    assert penalty.dual_norm(v) == pytest.approx(twin.dual_norm(v[kept]), rel=1e-6)
    for step in 0, 0.4:
        x = penalty.prox(v, step)
        assert not x[1:3].any()
        assert x[kept] == pytest.approx(twin.prox(v[kept], step), abs=1e-6)
        assert penalty.value(x) == pytest.approx(twin.value(x[kept]))


@pytest.mark.parametrize("form", [dict, pd.Series])
def test_weights_and_groups_go_by_their_labels(form):
    weights = form({"a": 4, "b": 2, "c": INF, "d": 1, "e": 3})
    assert L1(weights).for_features(NAMES) == L1([1, 2, 3, 4, INF])
    assert Group(None, weights).for_features(NAMES) == Group(None, [1, 2, 3, 4, INF])
    groups, weights = form(dict(zip("abcde", "yyxzx", strict=True))), form({"z": 7, "x": 5, "y": 6})
    assert Group(groups, weights).for_features(NAMES) == Group([[2, 4], [1, 3], [0]], [5, 6, 7])
    assert Tree(form({"y": [0, 1], "x": [0], "z": [1]}), weights) == Tree(
        [[0, 1], [0], [1]], [6, 5, 7]
    )


def test_a_table_of_one_row_or_column_has_labels_too():
    column = pd.DataFrame({"weight": [1, 2]}, index=["b", "a"])
    for table in column, column.T:
        assert L1(table).for_features(["a", "b"]) == L1([2, 1])
    assert Group(column).for_features(["a", "b"]) == Group([2, 1])


def test_things_without_names_are_numbered():
    assert L1({1: 5, 0: 3}).for_features(None) == L1([3, 5])
    assert L1(pd.Series([5, 3], [1, 0])).for_features(None) == L1([3, 5])
    assert Group([[0], [1]], {1: 5, 0: 3}) == Group([[0], [1]], [3, 5])
    assert Group([0.0, 1.0], pd.Series([5, 3], [1, 0])) == Group([[0], [1]], [3, 5])


def test_a_series_goes_by_position_where_one_side_has_no_labels():
    assert L1(pd.Series([5, 3])).for_features(["b", "a"]) == L1([5, 3])
    assert L1(pd.Series({"b": 5, "a": 3})).for_features(None) == L1([5, 3])
    assert Group([1, 2], pd.Series([5, 3])) == Group([1, 2], [5, 3])


def test_the_value_of_a_series_follows_its_labels():
    assert L1({"a": 1, "b": 10}).value(pd.Series({"b": 2, "a": 3})) == 23


@pytest.mark.parametrize("make", [L1, Group, lambda given: SparseGroup(given, 0.5)])
def test_a_penalty_with_labels_is_a_value(make):
    given = pd.Series({"a": 1.0, "b": 2.0})
    penalty = make(given)
    given["a"] = 2
    for copy in pickle.loads(pickle.dumps(penalty)), replace(penalty), make({"a": 1, "b": 2}):
        assert copy.for_features(["b", "a"]) == make([2, 1])
    assert len({penalty, pickle.loads(pickle.dumps(penalty))}) == 1
    assert penalty != make(pd.Series({"b": 1.0, "a": 2.0}))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: L1({"a": 1}).for_features(["a", "b"]), "weights has no entry for the feature 'b'"),
        (lambda: L1({"a": 1, "x": 1}).for_features(["a"]), "unknown label 'x'"),
        (lambda: L1({"a": 1}).for_features(None), "features have no names"),
        (lambda: L1(pd.Series(1, list("aab"))).for_features(list("ba")), "repeats the label 'a'"),
        (lambda: L1(pd.Series([1, 2], ["1", "0"])).for_features(None), "no entry"),
        (lambda: Group({"a": 0}).for_features(["a", "b"]), "groups has no entry"),
        (lambda: Group(["x", "y"], {"x": 1, "Y": 1}), "no entry for the group 'y'"),
        (lambda: Group(["x", np.nan]), "missing ones"),
        (lambda: Group([None, "x"]), "missing ones"),
        (lambda: L1([1, np.nan]), "weights holds nan"),
        (lambda: L1([1, -INF]), "weights holds -inf"),
        (lambda: ResponseTree([[0], [1]], [1, INF]), "leave them out of y"),
        (lambda: ResponseTree({"height": 0, "mass": 1}), "only their indices"),
    ],
)
def test_labels_and_weights_that_do_not_fit_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


@pytest.mark.parametrize(
    "make", [Group, Tree, Overlapping, lambda g, w=None: SparseGroup(g, 0, w), ResponseTree]
)
def test_only_a_group_of_weight_zero_leaves_a_feature_unpenalised(make, rng):
    A, Y = rng.standard_normal((2, 30, 4))
    with pytest.raises(ValueError, match=r" 0 .* in no group.* a group of weight 0"):
        slep.fit(A, Y, make([[1, 2], [3]]), 1)
    coef = slep.fit(A, Y, make([[1, 2], [3], [0]], [1, 1, 0]), 1e6).coef
    assert (coef.T if make is ResponseTree else coef).any(axis=1).tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize("penalty", [SparseGroup([[1, 2]], 0.5), Overlapping([[1, 2]], None, 0.5)])
def test_the_l1_term_penalises_a_feature_in_no_group(penalty, rng):
    assert not slep.fit(rng.standard_normal((30, 4)), rng.random(30), penalty, 1e6).coef.any()
