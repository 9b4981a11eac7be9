"""stability_selection and its error bound."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import slep
from slep.penalties import L1, Group, SparseGroup
from slep.selection import error_bound, q_for, threshold_for

M, N = 41, 15
RATIOS = np.array([0.5, 0.9, 0.1, 0.3])
GRID = {"lambdas": RATIOS, "relative": True, "n_runs": 12, "random_state": 0, "tol": 1e-10}


@pytest.fixture
def A(rng):
    return rng.standard_normal((M, N))


@pytest.fixture
def y(A, rng):
    return A[:, :3] @ [2, -2, 1] + rng.standard_normal(M)


def watched(A, y, penalty, **options):
    """The result, and the rows of each run."""
    seen = []

    def solver(*arguments, rows, **rest):
        seen.append(rows)
        return slep.path(*arguments, rows=rows, **rest)

    return slep.stability_selection(A, y, penalty, solver=solver, n_jobs=1, **GRID | options), seen


def non_zeros(A, y, penalty, samples):
    """runs x n (x k) x lambdas"""
    options = {"relative": True, "standardize": True, "tol": 1e-10}
    paths = (slep.path(A[r], y[r], penalty, RATIOS, **options) for r in samples)
    return np.array([np.moveaxis(fits.coef, 0, -1) != 0 for fits in paths])


def test_the_frequencies_are_those_of_an_explicit_loop(A, y):
    result, samples = watched(A, y, L1())
    chosen = non_zeros(A, y, L1(), samples)
    assert np.array_equal(result.frequencies, chosen.mean(axis=0))
    assert np.array_equal(result.scores, chosen.mean(axis=0).max(axis=1))
    assert result.mean_score == pytest.approx(chosen.mean(axis=(0, 2)))
    assert result.q == chosen.any(axis=2).sum(axis=1).mean()
    assert list(result.selected) == [j for j in range(N) if result.scores[j] >= 0.6]
    assert result.error_bound == pytest.approx(result.q**2 / (0.2 * N))


def test_several_responses_are_counted_by_row_and_by_entry(A, y, rng):
    Y, penalty = np.column_stack([y, A[:, 5] + rng.standard_normal(M)]), SparseGroup(None, 0.7)
    result, samples = watched(A, Y, penalty)
    chosen = non_zeros(A, Y, penalty, samples)
    assert np.array_equal(result.entry_frequencies, chosen.mean(axis=0))
    assert np.array_equal(result.frequencies, chosen.any(axis=2).mean(axis=0))


@pytest.mark.parametrize("most", [1, 4, 7])
def test_a_path_is_cut_before_its_union_exceeds_the_limit(A, y, most):
    result, samples = watched(A, y, L1(), max_features=most)
    order = np.argsort(-RATIOS)
    chosen = non_zeros(A, y, L1(), samples)[:, :, order]
    chosen &= np.logical_or.accumulate(chosen, axis=2).sum(axis=1, keepdims=True) <= most
    assert np.array_equal(result.frequencies[:, order], chosen.mean(axis=0))
    assert result.q == chosen.any(axis=2).sum(axis=1).mean() <= most


def test_a_target_for_the_false_selections_is_met(A, y):
    assert watched(A, y, L1(), threshold=0.9)[0].error_bound > 1
    result = watched(A, y, L1(), threshold=0.9, false_positives=1)[0]
    assert 0 < result.error_bound <= 1


@pytest.mark.parametrize("n_runs", [12, 13])
def test_runs_take_half_the_rows_and_an_even_number_pairs_them(A, y, n_runs):
    result, samples = watched(A, y > 1, L1(), loss="logistic", n_runs=n_runs)
    assert [len(set(rows)) for rows in samples] == [M // 2] * n_runs
    assert all(abs(np.sum(y[rows] > 1) - np.sum(y > 1) / 2) < 1 for rows in samples)
    disjoint = all(set(a).isdisjoint(b) for a, b in zip(samples[::2], samples[1::2], strict=False))
    assert disjoint == result.pairs == (n_runs == 12)
    assert set(np.concatenate(samples)) == set(range(M))


def test_tasks_are_halved_one_by_one_and_groups_stay_whole(A, y):
    result, samples = watched([A[:10], A[10:40]], [y[:10], y[10:40]], Group())
    assert {(len(first), len(second)) for first, second in samples} == {(5, 15)}
    assert result.entry_frequencies.shape == (N, 2, 4)
    groups = np.arange(M) % 8
    for rows in watched(A, y, L1(), groups=groups)[1]:
        assert len(set(groups[rows])) == 4
        assert list(rows) == list(np.flatnonzero(np.isin(groups, groups[rows])))


def test_a_penalty_is_rebuilt_from_each_half_sample(A, y):
    seen = []
    slep.stability_selection(A, y, lambda *data: seen.append(data) or L1(), n_jobs=1, **GRID)
    samples = watched(A, y, L1())[1]
    assert len(seen) == 12
    for (half, responses), rows in zip(seen, samples, strict=True):
        assert np.array_equal(half, A[rows])
        assert np.array_equal(responses, y[rows])


def test_a_data_frame_names_the_selected_features(A, y):
    table = pd.DataFrame(A, columns=list("abcdefghijklmno"))
    result = slep.stability_selection(table, y, L1(), threshold=0.95, min_ratio=0.2, random_state=0)
    assert result.selected_names[:2] == ["a", "b"]
    frame = result.to_frame()
    assert set(frame.index[:2]) == {"a", "b"}
    assert frame["max_score"].is_monotonic_decreasing
    assert frame.loc["c", "mean_score"] == result.mean_score[2]
    by_mean = dataclasses.replace(result, score="mean", threshold=result.mean_score.max())
    assert by_mean.selected_names == [table.columns[result.mean_score.argmax()]]
    assert "100 runs" in repr(result)


def test_false_selections_stay_under_the_bound_and_true_ones_are_found(rng):
    false, true, sizes = [], [], []
    for seed in range(20):
        A = rng.standard_normal((100, 200))
        y = A[:, :5].sum(axis=1) + rng.standard_normal(100)
        result = slep.stability_selection(
            A, y, L1(), np.geomspace(1, 0.4, 6), relative=True, n_runs=50, random_state=seed
        )
        false.append(np.sum(result.selected >= 5))
        true.append(np.sum(result.selected < 5))
        sizes.append(result.q)
    assert np.mean(false) < error_bound(np.mean(sizes), 0.6, 200) < 3
    assert np.mean(true) >= 4


@pytest.mark.parametrize(
    ("threshold", "plain", "unimodal"),
    [(0.6, 12.5, 6.5789), (0.75, 5, 2.551), (0.9, 3.125, 1.0784)],
)
def test_each_term_of_the_bound_follows_from_the_other_two(threshold, plain, unimodal):
    for pairs, expected in (None, plain), (50, unimodal):
        bound = error_bound(50, threshold, 1000, pairs)
        assert bound == pytest.approx(expected, abs=1e-4)
        assert q_for(threshold, bound, 1000, pairs) == pytest.approx(50)
        assert threshold_for(50, bound, 1000, pairs) == pytest.approx(threshold)


@pytest.mark.parametrize("threshold", [0.52, 0.56, 0.61, 0.75, 0.76, 0.9, 1])
@pytest.mark.parametrize("q", [20, 300, 700])
def test_no_unimodal_law_breaks_the_tighter_bound(q, threshold):
    """A frequency π needs a share 2π - 1 of doubly selecting pairs, whose mean is at most θ²."""
    pairs, theta = 10, q / 1000
    shares, chances = np.arange(pairs + 1) / pairs, []
    for mode in range(pairs + 1):
        rises = (
            np.diff(np.eye(pairs + 1), axis=0)
            * np.where(shares[1:] <= mode / pairs, -1, 1)[:, None]
        )
        reaches = shares >= 2 * threshold - 1 - 1e-9
        limits = np.vstack([rises, shares]), [*[0] * pairs, theta**2]
        best = linprog(-1.0 * reaches, *limits, [np.ones(pairs + 1)], [1])
        chances.append(-best.fun if best.success else 0)
    assert max(chances) * 1000 <= error_bound(q, threshold, 1000, pairs) * (1 + 1e-9)
    assert error_bound(q, threshold, 1000, pairs) <= error_bound(q, threshold, 1000)


def test_a_target_that_needs_a_threshold_above_one_is_refused():
    with pytest.raises(ValueError, match=r"cannot be met.*1\.75, above 1.*31\.6"):
        threshold_for(50, 1, 1000)


@pytest.mark.parametrize(
    "change",
    [
        {"n_runs": 0},
        {"threshold": 60},
        {"score": "median"},
        {"max_features": 0},
        {"false_positives": 1e-6},
        {"pairs": True, "n_runs": 5},
        {"threshold": 0.5, "false_positives": 1},
        {"lambdas": [-1]},
    ],
    ids=str,
)
def test_bad_input_is_named(A, y, change):
    with pytest.raises(ValueError, match=next(iter(change))):
        slep.stability_selection(A, y, L1(), **change)
