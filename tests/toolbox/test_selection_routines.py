"""SLEP's selection routines equal explicit loops over the solvers."""

import copy

import numpy as np
import pytest
import scipy.sparse
from scipy.sparse.linalg import aslinearoperator
from solvers import NAMED, SOLVERS, TASKS, M, N, normalised

import slep
from slep.selection.draws import Sampler, strata_of

BY_NAME = [solver for solver in SOLVERS if not solver.has("tesla")]
LEAST = [solver for solver in BY_NAME if not solver.logistic]
RULE = {"tFlag": 5, "maxIter": 12}
CONVERGED = {"tFlag": 5, "maxIter": 5000}


def data(solver):
    """Its small problem, with enough of each class in every task to resample it."""
    A, y = solver.data()
    if solver.logistic and solver.layout == "mt":
        y[::3] *= -1
    return A, y


def sampler(solver, y, seed):
    classes = (y > 0) * 1 if solver.logistic and y.ndim == 1 else None
    return Sampler(strata_of(np.array(TASKS if solver.layout == "mt" else [0, M]), classes), seed)


def levels(solver, factors=(0.5, 1.5, 1)):
    return np.multiply.outer(factors, solver.z)


def on_rows(solver, A, y, rows, z, fields):
    tasks = {"ind": np.searchsorted(rows, TASKS)} if solver.layout == "mt" else {}
    return solver(A[rows], y[rows], z, **fields | tasks)


def pooled_score(solver, A, y, folds, z, fields):
    predictions = np.empty(y.shape)
    for train, test in folds:
        run, held = on_rows(solver, A, y, train, z, fields), A[test]
        if flag := fields.get("nFlag"):
            nu = np.sqrt(np.mean((A[train] if flag == 1 else held) ** 2, flag - 1, keepdims=True))
            held = (held - A[train].mean(axis=0)) / nu
        scores = held @ run.x + (run.c if solver.logistic else 0)
        if solver.layout == "mt":
            scores = scores[np.arange(len(test)), np.searchsorted(TASKS, test, "right") - 1]
        predictions[test] = scores
    if solver.logistic:
        return np.mean(np.where(predictions >= 0, 1, -1) == y)
    return np.sqrt(np.mean((predictions - y) ** 2))


def test_the_scores_are_the_root_mean_square_and_the_share_of_right_signs():
    A, x = np.array([[1, 0], [0, 2], [1, 1]]), [1, -1]
    assert slep.LeastRTest(A, [1, 1, 4], x) == pytest.approx(5 / np.sqrt(3))
    assert slep.LeastRTest(scipy.sparse.csr_array(A), A + 3, np.eye(2)) == pytest.approx(3)
    assert slep.LogisticRTest(A, [1, -1, 1], x, 0) == 1  # 0 counts as +1
    assert slep.LogisticRTest(A, [1, 0, 1], x, -0.5) == pytest.approx(2 / 3)
    assert slep.LogisticRTest(A, [0, 0, 0], x, 0) == slep.LogisticRTest(A, [-1] * 3, x, 0) == 1 / 3
    with pytest.raises(ValueError, match="labels"):
        slep.LogisticRTest(A, [1, 2, 1], x, 0)
    with pytest.raises(ValueError, match="x has"):
        slep.LeastRTest(A, [1, 2, 1], [1, 2, 3])


@pytest.mark.parametrize("nFlag", [0, 1, 2])
@pytest.mark.parametrize("solver", BY_NAME, ids=str)
def test_k_fold_is_an_explicit_loop(solver, nFlag):
    (A, y), z, fields = data(solver), levels(solver), RULE | {"nFlag": nFlag}
    first, second = (z, []) if z.ndim == 1 else (z[:, 0], z[0, 1:])
    opts = solver.required | fields
    before = copy.deepcopy(opts)
    accuracy = slep.kFoldCV(4, A, y, first, second, opts, solver.name, random_state=1, n_jobs=1)
    folds = sampler(solver, y, 1).folds(4, "k")
    expected = [pooled_score(solver, A, y, folds, np.append(a, second), fields) for a in first]
    assert accuracy == pytest.approx(np.array(expected)[:, None], rel=1e-9)
    np.testing.assert_equal(opts, before)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix], ids=["dense", "sparse"])
@pytest.mark.parametrize(
    ("name", "second", "fields"),
    [
        ("LeastR", "rsL2", {"nFlag": 1}),
        ("LogisticR", "rsL2", {"sWeight": [1, 4], "nFlag": 2}),
        ("fusedLeastR", "fusedPenalty", {}),
        ("sgLeastR", None, {}),
    ],
)
def test_leaving_one_out_tries_each_pair_to_convergence(name, second, fields, form):
    solver, fields = NAMED[name], fields | {"rFlag": 1}
    (A, y), firsts, seconds = solver.data(), [0.05, 0.4], [0.3, 0.01]
    accuracy = slep.leave1OutCV(form(A), y, firsts, seconds, solver.required | fields, name)
    folds = [(np.delete(np.arange(M), i), [i]) for i in range(M)]
    for (i, j), value in np.ndenumerate(accuracy):
        z, extra = (firsts[i], {second: seconds[j]}) if second else ([firsts[i], seconds[j]], {})
        expected = pooled_score(solver, A, y, folds, z, fields | extra | CONVERGED)
        assert value == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("fields", [{}, RULE], ids=["certified", "rule"])
def test_a_held_out_row_cannot_alter_its_folds_model(fields, monkeypatch):
    from slep.toolbox.selection import validation as routines

    (A, y), models, solve = NAMED["LogisticR"].data(), [], routines.solve
    monkeypatch.setattr(
        routines, "solve", lambda *a, **k: models.append(solve(*a, **k)) or models[-1]
    )
    opts = {"nFlag": 1, "rFlag": 1, "sWeight": [2, 1], "rsL2": 0.1, "n_jobs": 1} | fields
    slep.leave1OutCV(A, y, 0.2, [], opts, "LogisticR")
    A[0], y[0] = 1000 * A[0], -y[0]
    slep.leave1OutCV(A, y, 0.2, [], opts, "LogisticR")
    np.testing.assert_equal(tuple(models[0]), tuple(models[M]))
    assert pytest.approx(models[M + 1].X, abs=1e-3) != models[1].X


def test_given_row_scales_follow_their_rows(rng):
    (A, y), nu = NAMED["LeastR"].data(), rng.uniform(1, 3, M)
    opts = {"nFlag": 2, "mu": np.ones(N), "nu": nu}
    expected = slep.leave1OutCV((A - 1) / nu[:, None], y, [1, 2], [], None, "LeastR")
    for given in A, aslinearoperator(A):
        assert slep.leave1OutCV(given, y, [1, 2], [], opts, "LeastR") == pytest.approx(
            expected, 1e-4
        )


def test_folds_are_dealt_round_robin_across_the_strata():
    strata = np.array([0] * 7 + [1] * 4 + [2] * 6)
    folds = Sampler(strata, 0).folds(3, "k")
    assert [np.bincount(strata[test]).tolist() for _, test in folds] == [
        [3, 1, 2],
        [2, 2, 2],
        [2, 1, 2],
    ]
    assert not np.array_equal(folds[0][1], Sampler(strata, 1).folds(3, "k")[0][1])


@pytest.mark.parametrize("solver", BY_NAME, ids=str)
def test_a_path_equals_separate_fits_in_the_callers_order(solver):
    A, y = solver.data()
    for fields in {}, {"rFlag": 1, "nFlag": 1}, *solver.variants:
        z = levels(solver) / (np.max(solver.z) * 4 if "rFlag" in fields else 1)
        result = slep.pathwise(A, y, z, solver.required | fields, solver.name)
        X, funValLambda = result
        for i, level in enumerate(z):
            alone = solver(
                z=level, **fields | CONVERGED | {"mFlag": 0, "lFlag": 0, "rStartNum": 50}
            )
            assert funValLambda[i] == pytest.approx(alone.funVal[-1], rel=2e-6), fields
            assert X[..., i] == pytest.approx(alone.x, abs=3e-3), fields
            assert result.C[i] == pytest.approx(alone.c if solver.logistic else 0, abs=3e-3)


@pytest.mark.parametrize(("name", "visited"), [("LogisticR", [1, 2, 0]), ("LeastC", [0, 2, 1])])
def test_under_a_stopping_rule_each_fit_starts_from_the_last(name, visited):
    solver, start = NAMED[name], {}
    X = slep.pathwise(*solver.data(), levels(solver), RULE, name).X
    for i in visited:
        run = solver(z=levels(solver)[i], **RULE | start)
        assert X[:, i] == pytest.approx(run.x, abs=1e-12)
        start = {"init": 1, "x0": run.x, "c0": getattr(run, "c", None)}


def test_fusion_alone_and_no_penalty_are_solved_too():
    A, y = NAMED["LeastR"].data()
    X = slep.pathwise(A, y, [0], {"fusedPenalty": 1000}, "fusedLeastR").X
    assert X[:, 0] == pytest.approx(np.linalg.lstsq(A.sum(axis=1, keepdims=True), y)[0].item())
    assert slep.pathwise(A, y, 0, [], "LeastR").X[:, 0] == pytest.approx(
        np.linalg.lstsq(A, y)[0], abs=1e-3
    )


@pytest.mark.parametrize("solver", BY_NAME, ids=str)
def test_stability_selection_is_an_explicit_loop(solver):
    (A, y), z = data(solver), levels(solver, (1, 2))
    result = slep.stabilitySelection(4, A, y, z, solver.required, solver.name, random_state=2)
    halves = sampler(solver, y, 2).halves(4, paired=True)
    fits = [[on_rows(solver, A, y, rows, a, CONVERGED).x for a in z] for rows in halves]
    chosen = np.reshape(fits, (4, 2, N, -1)).any(axis=3)
    reduced, probabilities = result
    assert np.array_equal(result.details.frequencies, chosen.mean(axis=0).T)
    assert np.array_equal(probabilities.ravel(), chosen.mean(axis=0).max(axis=0))
    assert np.array_equal(reduced, A[:, probabilities.ravel() >= 0.6])


def test_the_reduced_matrix_stays_sparse_and_raw_and_may_be_empty():
    A, y = NAMED["LeastR"].data()
    opts, sparse = {"rFlag": 1, "nFlag": 1, "threshold": 0.9}, scipy.sparse.csc_array(A)
    result = slep.stabilitySelection(20, sparse, y, [0.5], opts, "LeastR", random_state=0)
    assert 0 < len(result.details.selected) < N
    assert np.array_equal(result.reducedDimensionA.toarray(), A[:, result.xProbabilities >= 0.9])
    assert slep.stabilitySelection(3, A, y, 1, opts, "LeastR")[0].shape == (M, 0)


@pytest.mark.parametrize("solver", LEAST, ids=str)
def test_bolasso_is_an_explicit_loop(solver):
    (A, y), z = solver.data(), np.multiply(solver.z, 2)
    x, funVal, valueL = slep.bolasso(
        A, y, z, solver.required | RULE, solver.name, 5, random_state=3
    )
    samples = sampler(solver, y, 3).bootstraps(5)
    runs = [on_rows(solver, A, y, rows, z, RULE) for rows in samples]
    assert funVal == pytest.approx([run.funVal[-1] for run in runs])
    if not solver.has("nn"):
        assert valueL == pytest.approx([run.ValueL[-1] for run in runs])
    kept = np.all([run.x.reshape(N, -1).any(axis=1) for run in runs], axis=0)
    assert not x[~kept].any()
    for task, column in enumerate(x.reshape(N, -1).T):
        rows = slice(*TASKS[task : task + 2]) if solver.layout == "mt" else slice(None)
        responses = y[:, task] if solver.layout == "mc" else y[rows]
        assert column[kept] == pytest.approx(np.linalg.lstsq(A[rows][:, kept], responses)[0])


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array], ids=["dense", "sparse"])
@pytest.mark.parametrize("nFlag", [1, 2])
def test_the_refit_keeps_the_ridge_and_the_normalisation(form, nFlag):
    A, y = NAMED["LeastR"].data()
    opts = {"nFlag": nFlag, "rFlag": 1, "rsL2": 0.2, "random_state": 0}
    x = slep.bolasso(form(A), y, 0.3, opts, "LeastR", 10, threshold=0.8).x
    scaled = normalised(A, nFlag)
    ridge, kept = 0.2 * np.abs(scaled.T @ y).max(), x != 0
    assert 0 < kept.sum() < N
    assert (scaled.T @ (y - scaled @ x))[kept] == pytest.approx(ridge * x[kept])
    assert not slep.bolasso(form(A), y, 1, opts, "LeastR", 3).x.any()


def test_a_singular_refit_is_the_shortest(rng):
    a = rng.standard_normal(20)
    x = slep.bolasso(np.c_[a, a], 2 * a, 1, {"ind": [0, 2]}, "glLeastR", 3).x
    assert x == pytest.approx([1, 1])


def test_bolasso_finds_the_support_where_the_lasso_cannot(rng):
    truth, ours, plain = np.arange(8) < 2, [], []
    for seed in range(30):
        A = rng.standard_normal((1000, 8))
        A[:, 2] = 0.6 * (A[:, 0] + A[:, 1]) + np.sqrt(0.28) * A[:, 2]
        y = A[:, 0] + A[:, 1] + 0.5 * rng.standard_normal(1000)
        x = slep.bolasso(A, y, 10, None, "LeastR", 64, random_state=seed, n_jobs=1).x
        ours.append(np.array_equal(x != 0, truth))
        plain.append(np.array_equal(slep.pathwise(A, y, 10, None, "LeastR").X[:, 0] != 0, truth))
    assert np.mean(ours) >= 0.8
    assert np.mean(plain) <= 0.2


def test_a_matrix_reduced_to_no_column_can_still_be_scored():
    A, y = NAMED["LeastR"].data()
    positive = np.arange(M) < 20
    assert slep.leave1OutCV(A[:, :0], y, 0.1, [], None, "LeastR") == pytest.approx(
        np.sqrt(y @ y / M)
    )
    assert slep.leave1OutCV(A[:, :0], positive, 0, 0.1, None, "LogisticR") == pytest.approx(2 / 3)


def test_a_fit_that_cannot_be_certified_warns():
    A, y = NAMED["LeastR"].data()
    with pytest.warns(slep.ConvergenceWarning, match="scale A and y"):
        slep.pathwise(1e-20 * A, y, 1e20, None, "LeastC")


def test_a_slip_in_an_options_case_warns_once():
    with pytest.warns(UserWarning, match="maxIter") as caught:
        slep.kFoldCV(5, *NAMED["LeastR"].data(), 1, [], {"maxiter": 3}, "LeastR")
    assert len(caught) == 1


A, y = NAMED["LeastR"].data()
ONE_POSITIVE = np.arange(M) == 4


@pytest.mark.parametrize(
    ("routine", "arguments", "message"),
    [
        ("kFoldCV", (3, A, y, 1, [], [], "lasso"), "one of LeastR, .*orderLeast"),
        ("kFoldCV", (3, A, y, 1, [], [], "altra"), "one of LeastR"),
        ("kFoldCV", (1, A, y, 1, [], [], "LeastR"), "k is 1"),
        ("kFoldCV", (M + 1, A, y, 1, [], [], "LeastR"), "k is 31"),
        ("kFoldCV", (3, A, y, [], [], [], "LeastR"), "param1 is empty"),
        ("kFoldCV", (3, A, y, -1, [], [], "LeastR"), "param1"),
        ("kFoldCV", (3, A, y, 1, -1, [], "LeastR"), "param2"),
        ("kFoldCV", (3, A, y, 1, 1, {"ind": [0, N]}, "glLeastR"), "does not read"),
        ("kFoldCV", (3, A, y, 1, [], [], "mc_sgLeastR"), "param2 is empty"),
        ("kFoldCV", (3, A, y[1:], 1, [], [], "LeastR"), "y has"),
        ("leave1OutCV", (A, ONE_POSITIVE, 0.1, [], [], "LogisticR"), "one class or task"),
        ("leave1OutCV", (A, y, 1, [], {"ind": [0, 1, M]}, "mtLeastR"), "one class or task"),
        ("leave1OutCV", (A[:1], y[:1], 1, [], [], "LeastR"), "one row"),
        ("pathwise", (A, y, [1, 2, 3], [], "mc_sgLeastR"), "two weights"),
        ("pathwise", (A, y, np.ones((2, 2)), [], "LeastR"), "vector"),
        ("pathwise", (A, y, 2, {"rFlag": 1}, "LeastR"), "fraction"),
        ("pathwise", (A, y, 2, {"lFlag": 1}, "LeastR"), "lFlag"),
        ("pathwise", (A * np.nan, y, 2, [], "LeastR"), "A"),
        ("stabilitySelection", (0, A, y, 1, [], "LeastR"), "nRuns"),
        ("stabilitySelection", (4, A, y, 1, {"threshold": 2}, "LeastR"), "threshold"),
        ("bolasso", (A, y > 0, 1, [], "LogisticR", 4), "least squares only"),
        ("bolasso", (A, y, [1, 2], [], "LeastR", 4), "lambda"),
    ],
)
def test_bad_input_is_named(routine, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(slep, routine)(*arguments)
