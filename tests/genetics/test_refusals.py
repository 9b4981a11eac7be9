"""A bad argument of a genetics function is refused by its name."""

import numpy as np
import pytest

from slep import genetics
from slep.penalties import L1, Fused, Group, Tree

X = np.random.default_rng(0).integers(3, size=(30, 6)).astype(float)
y = X[:, 0] + np.random.default_rng(1).normal(size=30)
RAGGED = [[1, 2], [3], [4], [5], [6], [7]]
SWITCHES = [
    (genetics.kinship, [X], "standardize"),
    (genetics.ld_tree, [X], "merge"),
    (genetics.null_fit, [y, np.eye(30)], "intercept reml shared_delta separate_variances"),
    (genetics.mixed_path, [X, y, L1()], "intercept reml shared_delta standardize"),
    (genetics.absolute_fused_path, [X, y, Fused(1)], "intercept standardize relative"),
    (genetics.HFS, [X, y, Tree([range(6)])], "intercept standardize"),
    (genetics.associate, ["absent", range(30), "y", y], "reml shared_delta standardize"),
]


@pytest.mark.parametrize("value", ["no", np.ones(2)], ids=["text", "array"])
@pytest.mark.parametrize(("function", "arguments", "names"), SWITCHES)
def test_a_switch_is_true_or_false(function, arguments, names, value):
    for name in names.split():
        with pytest.raises(ValueError, match=f"{name} is .*True or False"):
            function(*arguments, **{name: value})


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda: Group([[0], RAGGED]), r"groups\[1\]"),
        (lambda: genetics.ld_tree(X, chromosome=RAGGED), "chromosome"),
        (lambda: genetics.Genotypes(RAGGED), "counts"),
        (lambda: genetics.Genotypes(X, name=RAGGED), "name"),
    ],
)
def test_a_ragged_list_is_refused_by_name(call, name):
    with pytest.raises(ValueError, match=f"^{name} is"):
        call()


def test_a_product_with_genotypes_needs_one_row_per_marker():
    with pytest.raises(ValueError, match=r"6 markers.*shape \(5,\)"):
        genetics.Genotypes(X) @ np.ones(5)


@pytest.mark.parametrize("name", ["A", "y", "covariates"])
def test_entries_whose_squares_overflow_are_refused_by_name(name):
    data = {"A": X, "y": y, "covariates": X[:, 5]}
    data[name] = data[name] * 1e170
    with pytest.raises(ValueError, match=f"^{name} has an entry of size"):
        genetics.mixed_path(penalty=L1(), **data)


def test_a_graph_ties_features_only_if_it_fuses_them():
    assert genetics.GraphGuided(feature_fusion=0.3).ties_features
    assert not genetics.GraphGuided(fusion=2).ties_features
