"""Each solver, run to convergence, agrees with CVXPY on its stated objective."""

from itertools import pairwise

import cvxpy as cp
import numpy as np
import pytest
from solvers import NAMED, SIDE_B, SIDE_TASKS, SIDE_Y, SOLVERS, TASKS, normalised, variation

import slep

CONVERGED = {"tFlag": 5, "maxIter": 3000}


def by_task(A, x, cuts):
    """The prediction of each row by the column of x of its task."""
    return cp.hstack([A[a:b] @ x[:, task] for task, (a, b) in enumerate(pairwise(cuts)) if b > a])


def smooth_part(solver, A, y, x, c, opts):
    if solver.logistic:
        A, x = np.c_[A, np.ones(len(A))], cp.vstack([x, c])
    fitted = by_task(A, x, TASKS) if solver.layout == "mt" else cp.vec(A @ x, order="C")
    if not solver.logistic:
        return cp.sum_squares(fitted - y.ravel()) / 2
    weights = np.where(y.ravel() > 0, *opts.get("sWeight", (1, 1)))
    return weights / weights.sum() @ cp.logistic(-cp.multiply(y.ravel(), fitted))


def stated_problem(solver, A, y, z, opts):
    x, c = cp.Variable((A.shape[1], solver.k)), cp.Variable((1, solver.k))
    objective, constraints = smooth_part(solver, A, y, x, c, opts), solver.cone(x, opts)
    for norm, weight in zip(solver.norms, np.atleast_1d(z), strict=True):
        if solver.constrained:
            constraints.append(norm(x, opts) <= weight)
        else:
            objective += weight * norm(x, opts)
    if "rsL2" in opts:
        objective += opts["rsL2"] / 2 * cp.sum_squares(x)
    if "fusedPenalty" in opts:
        objective += opts["fusedPenalty"] * variation(x, opts)
    if "ind2" in opts:
        objective += cp.sum_squares(by_task(SIDE_B, x, SIDE_TASKS) - SIDE_Y) / 2
    return cp.Problem(cp.Minimize(objective), constraints), x, c


def assert_minimises(problem, values, tol=1e-6):
    """The variables at these values are feasible, and their objective is CVXPY's minimum."""
    least = problem.solve("CLARABEL")
    for variable, value in values:
        variable.value = np.reshape(value, variable.shape)
    assert all(np.max(constraint.violation()) <= 1e-12 for constraint in problem.constraints)
    assert problem.objective.value == pytest.approx(least, rel=tol)


def runs():
    for solver in SOLVERS:
        scalings = [] if solver.name == "teslaLeastLogistic" else [{"nFlag": 1}, {"nFlag": 2}]
        for opts in [{}, *scalings, *solver.variants]:
            yield pytest.param(solver, opts, id=f"{solver}{opts}")


@pytest.mark.parametrize(("solver", "opts"), list(runs()))
def test_a_solver_reaches_the_minimum(solver, opts):
    (A, y), fit = solver.data(), solver(**opts, **CONVERGED)
    A = normalised(A, opts["nFlag"]) if "nFlag" in opts else A
    problem, x, c = stated_problem(solver, A, y, solver.z, solver.required | opts)
    assert_minimises(problem, [(x, fit.x), (c, getattr(fit, "c", np.zeros(solver.k)))])
    assert fit.funVal[-1] == pytest.approx(problem.objective.value, rel=1e-8)


@pytest.mark.parametrize(
    "name",
    [
        pattern.format(loss)
        for pattern in "{}R {}C nn{}R nn{}C gl{}R mt{}R mt{}C mc{}R mc{}C".split()  # noqa: SIM905
        for loss in ("Least", "Logistic")
    ],
)
def test_every_point_of_a_path_is_a_minimum(name):
    solver = NAMED[name]
    (A, y), z = solver.data(), solver.z * np.array([1, 2, 0.5])
    opts = solver.required | CONVERGED | {"fName": name}
    if solver.logistic:
        X, C = slep.pathSolutionLogistic(A, y, z, opts)
    else:
        X, C = slep.pathSolutionLeast(A, y, z, opts), np.zeros((3, solver.k))
    for point, intercepts in enumerate(np.reshape(C, (3, solver.k))):
        problem, x, c = stated_problem(solver, A, y, z[point], opts)
        assert_minimises(problem, [(x, X[..., point]), (c, intercepts)])


TRACE_CONVERGED = {"epsilon": 1e-14, "max_itr": 3000, "L0": 1, "tol": 1e-8}


@pytest.mark.parametrize(
    ("name", "opts"),
    [("accel_grad_mlr", {}), ("mat_primal", {}), *(("mat_dual", {"alg": alg}) for alg in (2, 3))],
)
@pytest.mark.parametrize("m", [4, 30])
def test_a_trace_norm_regression_reaches_the_minimum(name, opts, m):
    A, Y = (part[:m] for part in NAMED["mcLeastR"].data())
    W = cp.Variable((A.shape[1], Y.shape[1]))
    problem = cp.Problem(cp.Minimize(cp.sum_squares(A @ W - Y) / 2 + m / 2 * cp.normNuc(W)))
    assert_minimises(problem, [(W, getattr(slep, name)(A, Y, m / 2, TRACE_CONVERGED | opts).W)])


def test_frank_wolfe_on_the_dual_reaches_the_minimum():
    (A, Y), W = NAMED["mcLeastR"].data(), cp.Variable((6, 3))
    problem = cp.Problem(cp.Minimize(cp.sum_squares(A @ W - Y) / 2 + 2 * cp.normNuc(W)))
    assert_minimises(problem, [(W, slep.mat_dual(A, Y, 2, alg=1, tol=1e-8).W)])


def test_accel_grad_mtl_reaches_the_minimum():
    (A, y), W = NAMED["mtLeastR"].data(), cp.Variable((6, 3))
    fit = slep.accel_grad_mtl(
        np.split(A, TASKS[1:-1]), np.split(y, TASKS[1:-1]), 5, TRACE_CONVERGED
    )
    objective = cp.sum_squares(by_task(A, W, TASKS) - y) / 2 + 5 * cp.normNuc(W)
    assert_minimises(cp.Problem(cp.Minimize(objective)), [(W, fit.W)])


def test_accel_grad_mc_reaches_the_minimum():
    (A, y), W, b = NAMED["LogisticR"].data(), cp.Variable((2, 3)), cp.Variable()
    fit = slep.accel_grad_mc(A.T.reshape(2, 3, -1), y, 3, TRACE_CONVERGED)
    margins = cp.multiply(y, A @ cp.vec(W, order="C") + b)
    objective = cp.sum(cp.logistic(-margins)) + 3 * cp.normNuc(W)
    assert_minimises(cp.Problem(cp.Minimize(objective)), [(W, fit.W), (b, fit.b)])
