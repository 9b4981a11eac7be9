"""SLEP's scores, cross-validation and paths, for any solver by name (Thulasiram, 2011)."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, NamedTuple

import numpy as np

from slep._core.matrices import as_matrix
from slep._core.types import Array, ArrayLike, MatrixLike, OptsLike
from slep._ext.core import arguments
from slep._ext.designs.design import Design
from slep.selection.draws import Folds, Split
from slep.toolbox.engine.inputs import Layout
from slep.toolbox.engine.labels import signs
from slep.toolbox.selection.named_solver import NamedSolver
from slep.toolbox.selection.solving import solve

__all__ = ["LeastRTest", "LogisticRTest", "kFoldCV", "leave1OutCV", "pathwise"]


def LeastRTest(A: MatrixLike, y: ArrayLike, x: ArrayLike) -> Annotated[float, "err"]:
    """The root mean square error of the predictions Ax of a least-squares model.

    Args:
        A: m samples by n features. It is not normalised.
        y: m responses, or m x k.
        x: n coefficients, or n x k.

    Returns:
        err: the root mean square over all entries.
    """
    predictions, responses = _predicted(A, y, x)
    return float(np.hypot.reduce(predictions - responses, None, initial=0) / responses.size**0.5)


def LogisticRTest(
    A: MatrixLike, y: ArrayLike, x: ArrayLike, c: ArrayLike
) -> Annotated[float, "acc"]:
    """The accuracy of a logistic model: the fraction of labels that equal the sign of Ax + c.

    Args:
        A: m samples by n features. It is not normalised.
        y: m labels, or m x k: -1 and +1, or 0 and 1.
        x: n coefficients, or n x k.
        c: the intercept, or k of them.

    Returns:
        acc: the fraction, from 0 to 1. Where Ax + c is 0, the predicted label is +1.
    """
    predictions, labels = _predicted(A, y, x)
    # Test rows may all be of one class, so both are added for the check.
    positive = signs(np.append(labels, [1, -1 if labels.min() < 0 else 0]))[:-2] > 0
    odds = predictions + arguments.vector(c, "c", labels.shape[1], "column of x")
    return float(np.mean((odds >= 0).ravel() == positive))


def _predicted(A: MatrixLike, y: ArrayLike, x: ArrayLike) -> tuple[Array, Array]:
    """Ax and y, both m x k."""
    matrix, x, y = as_matrix(A), arguments.finite_array(x, "x"), arguments.finite_array(y, "y")
    m, n = matrix.m, matrix.n
    k = x.shape[1] if x.ndim == 2 and len(x) == n and x.size else 1
    if k == 1:
        x, y = arguments.vector(x, "x", n, "column of A"), arguments.vector(y, "y", m, "row of A")
    elif y.shape != (m, k):
        raise ValueError(f"y has shape {y.shape} but Ax is {m} x {k}; they must agree")
    design = Design(matrix, np.arange(k + 1, dtype=np.intp) * m, True, 0)
    return design.forward(x.reshape(n, k)).reshape(k, m).T, y.reshape(m, k)


def kFoldCV(
    k: int,
    A: MatrixLike,
    y: ArrayLike,
    param1: ArrayLike,
    param2: ArrayLike | None,
    opts: OptsLike,
    method_name: str,
    **options: Any,
) -> Annotated[Array, "accuracy"]:
    """Cross-validation of a solver in k random folds, over a grid of two parameters.

    The folds are stratified by task and class. Each fit takes its normalisation, class weights and
    lambda_max from its own rows.

    Args:
        k: the number of folds, from 2 to m.
        A, y: as the solver takes them.
        param1: values of z.
        param2: values of lambda2 for the sparse-group and overlapping solvers, of fusedPenalty for
            the fused ones, and else of rsL2. If it is empty, the value in opts is used.
        opts: the solver's options. Without tFlag, tol and maxIter, each fit is solved to a
            certified gap.
        method_name: any solver that is called as (A, y, z, opts), such as 'LeastR'.

    Options:
        random_state: a seed, which fixes the folds.
        n_jobs (-1): the number of threads; -1 is one per core. In MATLAB the default is
            maxNumCompThreads.

    Returns:
        accuracy: one row for each param1 and one column for each param2, pooled over all held-out
            predictions. For least squares it is the root mean square error, so lower is better; for
            the logistic loss it is the fraction of correct labels.
    """
    solver = NamedSolver("kFoldCV", method_name, A, y, opts, options)
    return _accuracy(solver, solver.sampler().folds(k, "k"), param1, param2)


def leave1OutCV(
    A: MatrixLike,
    y: ArrayLike,
    param1: ArrayLike,
    param2: ArrayLike | None,
    opts: OptsLike,
    method_name: str,
    **options: Any,
) -> Annotated[Array, "accuracy"]:
    """Leave-one-out cross-validation of a solver: kFoldCV with one fold per sample.

    Args:
        A, y, param1, param2, opts, method_name: as in kFoldCV.

    Returns:
        accuracy: as in kFoldCV.
    """
    solver = NamedSolver("leave1OutCV", method_name, A, y, opts, options)
    if solver.m < 2:
        raise ValueError("A has one row; leaving one out needs at least two")
    return _accuracy(solver, Folds(np.arange(solver.m)), param1, param2)


def _accuracy(
    solver: NamedSolver, folds: Sequence[Split], param1: ArrayLike, param2: ArrayLike | None
) -> Array:
    job = partial(_fold, solver, _columns(solver, param1, param2))
    results: list[Array] = []
    solver.workers().run(job, folds, len(folds), results.append)
    if solver.recipe.logistic:
        return np.sum(results, axis=0) / solver.y.size
    return np.hypot.reduce(results, axis=0) / solver.y.size**0.5


def _columns(
    solver: NamedSolver, param1: ArrayLike, param2: ArrayLike | None
) -> list[tuple[Array, dict[str, float]]]:
    """For each column of the result, the levels and the options that change."""
    recipe = solver.recipe
    if param2 is None or not (seconds := arguments.vector(param2, "param2").tolist()):
        if recipe.takes_pair:
            raise ValueError(f"param2 is empty; for {recipe.name} it holds the values of lambda2")
        return [(solver.levels(param1, "param1"), {})]
    if min(seconds) < 0:
        raise ValueError(f"param2 holds {min(seconds):g}; each value must be at least 0")
    if recipe.takes_pair:
        firsts = arguments.vector(param1, "param1")
        grids = (np.column_stack([firsts, np.full(len(firsts), second)]) for second in seconds)
        return [(solver.levels(grid, "(param1, param2)"), {}) for grid in grids]
    name = recipe.second_field
    if name not in recipe.fields:
        raise ValueError(f"param2 gives rsL2, which {recipe.name} does not read; leave it empty")
    return [(solver.levels(param1, "param1"), {name: second}) for second in seconds]


def _fold(
    solver: NamedSolver, columns: list[tuple[Array, dict[str, float]]], split: Split
) -> Array:
    """The count of right labels, or the norm of the errors, for each pair of parameters."""
    train, test = split
    trained, y = solver.subproblem(train), solver.y[test, :, None]
    results = np.empty((len(columns[0][0]), len(columns)))
    for j, (levels, changes) in enumerate(columns):
        changed = trained._replace(inputs=trained.inputs.under(**changes))
        order = solver.sparsest_first(levels)
        X, C, _ = solve(solver.recipe, changed, levels[order], warm=False)
        predictions = solver.predictions(trained, test, X, C)
        if solver.recipe.logistic:
            results[order, j] = ((predictions >= 0) == (y > 0)).sum(axis=(0, 1))
        else:
            results[order, j] = np.hypot.reduce((predictions - y).reshape(y.size, -1), initial=0)
    return results


class _PathOutputs(NamedTuple):
    X: Array
    funValLambda: Array


class Pathwise(_PathOutputs):
    """A result that unpacks into SLEP's two outputs. C is an attribute, and MATLAB's third."""

    C: Array
    on_request = ("C",)


def pathwise(
    A: MatrixLike, y: ArrayLike, z: ArrayLike, opts: OptsLike, method_name: str, **options: Any
) -> Pathwise:
    """Run any solver for p values of z, each time starting from the last solution.

    The sparsest solution is found first. The results are in the order in which z was given.

    Args:
        A, y: as the solver takes them.
        z: p values; for a solver with two weights, p x 2.
        opts, method_name: as in kFoldCV.

    Returns:
        X: the coefficients, n x p, or n x k x p for the mt and mc solvers.
        funValLambda: the p final objectives.
        C: p intercepts, or p x k; 0 for least squares. In Python it is an attribute of the result,
            which unpacks into the first two.
    """
    solver = NamedSolver("pathwise", method_name, A, y, opts, options, extras=())
    levels = solver.levels(z, "z")
    order = solver.sparsest_first(levels)
    back = np.argsort(order)
    X, C, objective = (
        part[..., back] for part in solve(solver.recipe, solver.subproblem(None), levels[order])
    )
    is_single = solver.recipe.layout is Layout.SINGLE
    result = Pathwise(X[:, 0] if is_single else X, objective)
    result.C = C[0] if is_single else C.T
    return result
