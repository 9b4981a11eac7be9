from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.cluster import hierarchy

import slep
from slep import genetics
from slep._ext import tuning
from slep.genetics import Genotypes


def weighted_sets(penalty):
    pairs = zip(penalty.groups, penalty.weights, strict=True)
    return {frozenset(group.tolist()): weight for group, weight in pairs}


def test_a_run_ends_where_r_squared_falls_short_or_the_chromosome_ends(imputed, rng, monkeypatch):
    monkeypatch.setattr(tuning, "BLOCK_ENTRIES", 500)
    imputed[:, 20] = 0.1
    with np.errstate(invalid="ignore"):
        squares = np.nan_to_num(pd.DataFrame(imputed).corr().to_numpy().diagonal(1) ** 2)
    chromosome, order = np.arange(90) // 31, rng.permutation(90)
    ends = (squares < [[0.01], [0.1], [0.5]]) | (np.diff(chromosome) > 0)
    layers = genetics.ld_layers(imputed[:, order], chromosome=chromosome[order], position=order)
    np.testing.assert_array_equal(np.diff(layers[:, np.argsort(order)]), ends)


@pytest.mark.parametrize("weights", ["unit", "sqrt"])
def test_the_tree_sums_the_norms_of_all_runs_merged_or_not(weights, imputed, rng):
    B, position = rng.standard_normal((90, 2)), np.where(np.arange(90) % 40, np.arange(90), np.nan)
    layers = [*genetics.ld_layers(imputed, position=position), np.arange(90)]
    runs = [B[labels == label] for labels in layers for label in np.unique(labels)]
    expected = sum(np.linalg.norm(run) * len(run) ** (0.5 * (weights == "sqrt")) for run in runs)
    for merge in True, False:
        tree = genetics.ld_tree(imputed, position=position, weights=weights, merge=merge)
        assert tree.value(B) == pytest.approx(expected)
    assert len(tree.groups) == len(runs)
    assert all(np.sum(labels == labels[40]) == 1 for labels in layers)


def test_a_reference_panel_lends_its_runs_by_position():
    a, near_a, b = [0, 0, 0, 0, 2, 2, 2, 2], [0, 0, 0, 2, 0, 2, 2, 2], [0, 2, 1, 1, 1, 1, 0, 2]
    panel = Genotypes(np.transpose([a, a, near_a, b, b]), position=[10, 20, 30, 40, 50])
    study = Genotypes(np.zeros((2, 8)), [1] * 7 + [2], [5, 10, 15, 25, 30, 35, 50, 15])
    sets = weighted_sets(genetics.ld_tree(study, [0.1, 0.5], reference=panel))
    singles = {frozenset([j]): weight for j, weight in enumerate([1, 1, 1, 1, 2, 1, 3, 1])}
    assert sets == singles | {frozenset([1, 2]): 1, frozenset([1, 2, 3, 4]): 1}


def test_a_study_as_its_own_reference_gives_its_own_tree(counts):
    G = Genotypes(counts, np.arange(90) // 31)
    assert genetics.ld_tree(G, reference=G) == genetics.ld_tree(G)


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_array, Genotypes, pd.DataFrame])
@pytest.mark.parametrize("window", [None, 3, 20])
def test_edges_join_the_correlated_columns(form, window, counts, monkeypatch):
    monkeypatch.setattr(tuning, "CORRELATED_MARKERS", 16)
    X = np.nan_to_num(counts)
    X[:, 4] = 1
    r = pd.DataFrame(X).corr().to_numpy()
    pairs = [(a, b) for a, b in combinations(range(90), 2) if b - a <= (window or 90)]
    expected = np.array([(a, b, r[a, b]) for a, b in pairs if abs(r[a, b]) > 0.3])
    np.testing.assert_allclose(genetics.correlation_graph(form(X), 0.3, window=window), expected)
    strongest = np.sort(np.argsort(-np.abs(expected[:, 2]))[:12])
    found = genetics.correlation_graph(form(X), n_edges=12, window=window)
    np.testing.assert_allclose(found, expected[strongest])


@pytest.mark.parametrize("scale", [1e-150, 1, 1e150])
def test_missing_traits_are_correlated_where_both_are_known(scale, traits, rng):
    traits[rng.random(traits.shape) < 0.3] = np.nan
    r = pd.DataFrame(traits).corr().to_numpy()[np.triu_indices(3, 1)]
    Y = scale * np.column_stack([traits, np.full(61, 0.1), np.full(61, np.nan)])
    for weights, sizes in ("unit", 1), ("absolute", abs(r)), ("squared", r**2):
        edges = genetics.correlation_graph(Y, 0, weights=weights)
        np.testing.assert_allclose(edges[:, 2], np.sign(r) * sizes)


def test_the_weights_of_a_small_clustering_follow_the_formula():
    merges = [[0, 1, 1, 2], [2, 4, 3, 3], [3, 5, 5, 4]]
    one, two, three = frozenset([0]), frozenset([0, 1]), frozenset([0, 1, 2])
    weights = weighted_sets(genetics.linkage_tree(merges))
    assert [weights[s] for s in (one, two, three)] == pytest.approx([0.2 * 0.6, 0.8 * 0.6, 0.4])
    weights = weighted_sets(genetics.linkage_tree(merges, cut=0.5))
    assert [weights.get(s, 0) for s in (one, two, three)] == pytest.approx([0.2, 0.8, 0])


@pytest.mark.parametrize("method", ["average", "single", "complete"])
@pytest.mark.parametrize("cut", [0, 0.7, 1])
def test_weights_sum_to_one_from_every_leaf_to_the_root(method, cut, imputed):
    Y = imputed[:, :40]
    tree = genetics.response_tree(Y, method, cut)
    sums = np.bincount(tree.groups.members, np.repeat(tree.weights, tree.groups.sizes))
    np.testing.assert_allclose(sums, np.ones(40), rtol=1e-11)
    same = genetics.linkage_tree(hierarchy.linkage(Y.T, method, "correlation"), cut)
    assert weighted_sets(tree) == pytest.approx(weighted_sets(same))


def test_one_response_or_equal_ones_make_one_group(traits):
    y = traits[:, :1]
    assert genetics.response_tree(y).value([[-2]]) == 2
    assert genetics.response_tree(y * [1, 3, 7]).value([[3, 0, 4]]) == pytest.approx(5)


@pytest.mark.parametrize("builder", [genetics.TreeGuided(), genetics.GraphGuided(0.3, 0.1)])
def test_each_fold_builds_its_structure_from_its_own_rows(builder, counts, imputed, traits):
    train, test = np.arange(40), np.arange(40, 61)
    folds = [(train, test), (test, train)]
    result = slep.cross_validate(Genotypes(counts), traits, builder, [9], tol=1e-11, cv=folds)
    X, Y = imputed[train], traits[train]
    error = slep.fit(X, Y, builder(X, Y), 9, tol=1e-11).predict(imputed[test]) - traits[test]
    assert result.scores[0, 0] == pytest.approx(np.mean(error**2), rel=1e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: genetics.ld_tree(X, [0.5, 0.1]), "thresholds .*increasing"),
        (lambda X: genetics.ld_tree(X, chromosome=[1]), "chromosome .*90 entries"),
        (lambda X: genetics.ld_tree(X * np.nan), "NaN"),
        (lambda X: genetics.ld_tree(X, reference=X), "reference .*must be Genotypes"),
        (
            lambda X: genetics.ld_tree(X, reference=Genotypes([[1]], ["chr1"])),
            "reference .*name them alike",
        ),
        (lambda X: genetics.correlation_graph(X, 2), "threshold"),
        (lambda X: genetics.correlation_graph(X, weights="r"), "weights"),
        (lambda X: genetics.response_tree(X, "ward"), "method"),
        (lambda X: genetics.linkage_tree([[0, 0, 1, 2]]), "linkage"),
        (lambda X: genetics.TreeGuided()([X, X], X.T[:2]), "A is a list of tasks"),
    ],
)
def test_bad_input_is_refused(call, message, imputed):
    with pytest.raises(ValueError, match=message):
        call(imputed)
