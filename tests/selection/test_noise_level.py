"""By default stability selection leaves noise alone, and finds what is there in any units."""

import dataclasses

import numpy as np
import pytest
from scipy.sparse.linalg import aslinearoperator
from sklearn.datasets import load_diabetes

import slep
from slep.penalties import L1, Fused, GraphFused, Group

M, N = 120, 40


def select(A, y, penalty=None, **options):
    options = {"n_runs": 40, "n_lambdas": 5, "random_state": 0, "n_jobs": 1} | options
    return slep.stability_selection(A, y, penalty or L1(), **options)


def noise(kind, rng):
    A, y = rng.standard_normal((M, 600 if kind == "wide" else N)), rng.standard_normal(M)
    subjects = np.sort(rng.integers(25, size=M))
    return {"A": A, "y": y} | {
        "correlated": {"A": A.cumsum(axis=1)},
        "labels": {"y": y > 0.8, "loss": "logistic"},
        "two groups": {"penalty": Group(np.arange(N) % 2)},
        "units": {"A": A * np.where(np.arange(A.shape[1]) < 3, 1e3, 1), "standardize": False},
        "weights": {"sample_weight": rng.exponential(size=M) ** 2},
        "subjects": {"A": A[subjects], "y": y[subjects], "groups": subjects},
        "labelled subjects": {"A": A[subjects], "y": y[subjects] > 0, "groups": subjects}
        | {"loss": "logistic"},
        "tasks": {"A": [A[:50], A[50:]], "y": [9 * y[:50] + 70, y[50:]], "penalty": Group()},
    }.get(kind, {})


@pytest.mark.parametrize(
    "kind",
    [
        *("tall", "wide", "correlated", "labels", "two groups"),
        *("units", "weights", "subjects", "labelled subjects", "tasks"),
    ],
)
def test_noise_gives_at_most_one_feature_on_average(kind, rng):
    assert np.mean([len(select(**noise(kind, rng)).selected) for _ in range(8)]) <= 1


def test_on_a_small_table_the_path_ends_near_the_lambda_max_of_permuted_halves(rng):
    A, y = load_diabetes(return_X_y=True, scaled=False)
    halves = (rng.permutation(442)[:221] for _ in range(200))
    levels = [slep.lambda_max(A[r], rng.permutation(y[r]), L1(), standardize=True) for r in halves]
    result = select(A, y)
    assert result.lambdas[-1] == pytest.approx(np.median(levels), rel=0.25)
    assert {2, 3, 8} <= set(result.selected)
    assert np.array_equal(select(A, y, lambdas=result.lambdas).frequencies, result.frequencies)


def test_most_of_five_features_among_two_hundred_are_found(rng):
    tables = rng.standard_normal((5, 100, 200))
    found = [select(A, A[:, :5].sum(axis=1) + rng.standard_normal(100)).selected for A in tables]
    assert np.sum(np.concatenate(found) < 5) >= 15
    assert np.sum(np.concatenate(found) >= 5) <= 1


def test_a_strong_group_is_found_alone(rng):
    A = rng.standard_normal((M, N))
    found = select(A, A[:, 8:16].sum(axis=1) + rng.standard_normal(M), Group(np.arange(N) // 8))
    assert found.selected.tolist() == list(range(8, 16))


@pytest.mark.parametrize(("loss", "effect"), [("squares", 30), ("logistic", 2.5)])
def test_an_unpenalised_covariate_does_not_hide_a_feature(rng, loss, effect):
    A = rng.standard_normal((300, N))
    y = effect * A[:, 0] + A[:, 5] + 0.5 * rng.standard_normal(300)
    found = select(A, y if loss == "squares" else y > 0, L1(np.arange(N) > 0), loss=loss)
    assert found.selected.tolist() == [0, 5]


def test_neither_the_means_of_tasks_nor_rows_without_weight_hide_a_feature(rng):
    A, known = rng.standard_normal((M, N)), np.arange(M) % 6 > 0
    y = A[:, 3] + 0.5 * rng.standard_normal(M)
    assert select([A[:60], A[60:]], [y[:60] + 1e3, y[60:]], Group()).selected.tolist() == [3]
    assert select(A, np.where(known, y, 1e6), sample_weight=known).selected.tolist() == [3]


def test_a_rare_class_in_subjects_of_unequal_size_survives_the_permutations(rng):
    subjects = np.repeat(np.arange(24), [9, 1] * 12)
    y = np.isin(np.arange(M), np.arange(8, M, 10)[:9])
    A = rng.standard_normal((M, 5)) + 6 * y[:, None] * np.eye(5)[1]
    assert select(A, y, loss="logistic", groups=subjects).ranking[0] == 1


def test_a_constant_response_selects_nothing(rng):
    assert not select(rng.standard_normal((M, N)), np.ones(M)).frequencies.any()


@pytest.mark.parametrize(
    ("penalty", "standardizes"),
    [
        (L1(), True),
        (lambda A, y: L1(), True),
        (Fused(1, "tasks"), True),
        (GraphFused([(0, 1)]), True),
        (Fused(1), False),
        (lambda A, y: Fused(1), False),
        (GraphFused(features=[(0, 1)]), False),
    ],
)
def test_columns_are_standardized_unless_the_penalty_ties_them(rng, penalty, standardizes):
    A = rng.standard_normal((M, 6))
    Y, A = A[:, :2] + rng.standard_normal((M, 2)), A * np.geomspace(0.1, 10, 6)
    usual, on, off = (select(A, Y, penalty, standardize=s).frequencies for s in (None, True, False))
    assert not np.array_equal(on, off)
    assert np.array_equal(usual, on if standardizes else off)


def test_an_operator_is_taken_as_it_is(rng):
    A = rng.standard_normal((M, 6))
    assert select(aslinearoperator(A), A[:, 4], n_runs=4).selected.tolist() == [4]


def test_a_bound_is_shown_only_if_some_selected_feature_must_be_true(rng):
    A = rng.standard_normal((M, N))
    found = select(A, A[:, 0] + A[:, 1])
    assert f"error_bound = {found.error_bound:.3g}" in repr(found)
    for change in {"q": 20}, {"threshold": 0.5}, {"frequencies": 0 * found.frequencies}:
        assert "bound" not in repr(dataclasses.replace(found, **change))


def test_an_absurd_number_of_runs_is_refused():
    A, y, many = np.eye(4), np.arange(4.0), 10**12
    for call in (
        lambda: select(A, y, n_runs=many),
        lambda: slep.stabilitySelection(many, A, y, 1, None, "LeastR"),
        lambda: slep.bolasso(A, y, 1, None, "LeastR", many),
        lambda: slep.selection.threshold_for(5, 1e-9, 100, pairs=many),
    ):
        with pytest.raises(ValueError, match="is 1,000,000,000,000; the limit is 10,000,000"):
            call()
