"""Groups and many responses, on problems that are large enough for panels and rescaling."""

import numpy as np
import pytest

import slep
from slep import penalties

M, N = 150, 1500
LABELS = np.arange(N) // 10


def design(rng, m=M, n=N, common=0.0):
    return np.sqrt(1 - common) * rng.standard_normal((m, n)) + np.sqrt(common) * rng.random((m, 1))


def responses(rng, A, k):
    signal = A[:, :60] / A[:, :60].std(axis=0) @ rng.standard_normal((60, k))
    return signal + 3 * rng.standard_normal(signal.shape)


def relative_gaps(tasks, fits, width):
    """From NumPy alone, for groups of `width` rows and weight 1. A task is (A, y, weights)."""
    for fit, lam in zip(fits, fits.lambdas, strict=True):
        x, c = fit.coef.reshape(len(fit.coef), -1), np.ravel(fit.intercept)
        errors = [y - A @ x[:, t] - c[t] for t, (A, y, _) in enumerate(tasks)]
        pairs = list(zip(tasks, errors, strict=True))
        gradient = np.transpose([A.T @ (w * r) for (A, _, w), r in pairs])
        norms = [np.linalg.norm(v.reshape(len(x) // width, -1), axis=1) for v in (x, gradient)]
        share = min(1, lam / norms[1].max())
        squares = sum(w @ r**2 for (_, _, w), r in pairs) / 2
        objective = squares + lam * norms[0].sum()
        dual = share * sum((w * r) @ y for (_, y, w), r in pairs) - share**2 * squares
        assert fit.objective == pytest.approx(objective, rel=1e-11)
        yield 1 - dual / objective


def shared(A, Y, weights=1.0):
    weights = np.broadcast_to(weights, Y.shape)
    return [(A, y, w) for y, w in zip(Y.T, weights.T, strict=True)]


@pytest.mark.parametrize(("width", "k"), [(10, 1), (10, 3), (1, 7)])
def test_the_default_gap_is_a_true_one_and_costs_few_sweeps(width, k, rng):
    A = design(rng, 300, 3000)
    Y = responses(rng, A, k)
    groups = np.arange(3000) // width
    penalty = penalties.Group(groups, np.ones(300)) if width > 1 else penalties.Group()
    fits, tighter = (slep.path(A, Y, penalty, min_ratio=0.03, tol=tol) for tol in (1e-6, 9e-8))
    assert max(relative_gaps(shared(A, Y), fits, width)) <= 1.001e-6
    assert fits.iterations.sum() < 0.55 * tighter.iterations.sum()


@pytest.mark.parametrize("k", [2, 3, 5, 9, 14])
@pytest.mark.parametrize("columns", ["plain", "correlated", "raw", "repeated"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_panels_of_rows_reach_the_minimum(k, columns, is_weighted, rng):
    A = design(rng, 70, 400, common=0.98 if columns == "correlated" else 0)
    if columns == "raw":
        A = (A + rng.uniform(0, 50, 400)) * 10 ** rng.uniform(-1, 1, 400)
    if columns == "repeated":
        A[:, 200:], A[:, 100] = A[:, :200], 0
    Y = responses(rng, A, k)
    weights = rng.exponential(size=Y.shape) * (rng.random(Y.shape) < 0.9) if is_weighted else 1.0
    options = {"sample_weight": weights} if is_weighted else {}
    fits = slep.path(A, Y, penalties.Group(), n_lambdas=8, min_ratio=0.02, **options)
    assert max(relative_gaps(shared(A, Y, weights), fits, 1)) <= 1.001e-6


@pytest.mark.parametrize("rows", [(200, 31, 160), (2100, 5)])
@pytest.mark.parametrize("width", [1, 10])
def test_tasks_in_column_order_are_read_where_they_lie(rows, width, rng):
    blocks = [np.asfortranarray(design(rng, m) + 1) for m in rows]
    y = [responses(rng, A, 1)[:, 0] for A in blocks]
    penalty = penalties.Group(LABELS, np.ones(N // 10)) if width > 1 else penalties.Group()
    fits = slep.path(blocks, y, penalty, n_lambdas=20, min_ratio=0.01)
    tasks = [(A, part, np.ones(len(A))) for A, part in zip(blocks, y, strict=True)]
    assert len(fits[-1].support) > (512 if width > 1 else 200)
    assert max(relative_gaps(tasks, fits, width)) <= 1.001e-6


TREE = penalties.Tree([group for size in (1, 5, 20) for group in np.arange(N).reshape(-1, size)])
STRUCTURED = {
    "tree": (TREE, 2, {}),
    "sparse group": (penalties.SparseGroup(LABELS, 0.5), 1, {}),
    "ridge": (penalties.Group(LABELS), 1, {"ridge": 5.0}),
    "non-negative": (penalties.Group(LABELS), 2, {"nonnegative": True}),
    "free groups": (penalties.Group(LABELS, np.r_[0, np.ones(N // 10 - 1)]), 1, {}),
    "two trees of responses": (penalties.ResponseTree([[0, 1, 2], [3, 4, 5], [0], [4]]), 6, {}),
    "fused responses": (penalties.Fused(0.5, along="tasks"), 6, {}),
    "lasso": (penalties.L1(), 9, {}),
}


@pytest.mark.parametrize(("penalty", "k", "options"), STRUCTURED.values(), ids=STRUCTURED)
def test_the_default_gap_bounds_the_distance_to_a_tight_fit(penalty, k, options, rng):
    A = design(rng, 250)
    Y = responses(rng, A, k)
    fits, tight = (
        slep.path(A, Y, penalty, n_lambdas=25, min_ratio=0.05, tol=tol, **options)
        for tol in (1e-6, 1e-10)
    )
    assert fits.converged.all()
    assert (fits.objective - tight.objective <= fits.gap + 1e-12 * tight.objective).all()
    assert not np.signbit(fits.coef[fits.coef == 0]).any()


def test_a_tolerance_below_rounding_ends_soon_and_says_why(rng):
    A = design(rng, 300, 3000)
    penalty = penalties.Group(np.arange(3000) // 10)
    with pytest.warns(slep.ConvergenceWarning, match="Rounding errors"):
        fit = slep.fit(A, responses(rng, A, 1), penalty, 0.01, relative=True, tol=1e-16)
    assert fit.iterations < 5000
    assert fit.gap < 1e-11 * fit.objective
