"""Least squares on the columns that a selection kept."""

import numpy as np
import scipy.linalg
import scipy.optimize
import scipy.sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from slep._core.types import Array, Indices, MatrixLike
from slep.selection.rows import is_operator
from slep.toolbox.selection.named_solver import NamedSolver, Subproblem
from slep.toolbox.selection.solving import terms_at


def take_columns(A: MatrixLike, kept: Indices) -> MatrixLike:
    if not is_operator(A):
        return A[:, kept]
    picker = scipy.sparse.identity(A.shape[1], format="csc")[:, kept].toarray()
    return A @ picker if len(kept) else np.empty((A.shape[0], 0))


def refit(solver: NamedSolver, level: Array, kept: Indices) -> Array:
    x = np.zeros((solver.n, solver.k))
    if not len(kept):
        return x
    whole = solver.subproblem(None)
    ridge = terms_at(solver.recipe, whole.inputs, level).ridge
    columns = take_columns(solver.A, kept)
    nonnegative = solver.recipe.is_nonnegative
    for task in range(solver.k):
        rows = slice(*solver.starts[task : task + 2]) if solver.has_tasks else slice(None)
        A = _normalised(whole, columns[rows], rows, kept)
        y = solver.y[rows, 0 if solver.has_tasks else task]
        x[kept, task] = _least_squares(A, y, ridge**0.5, nonnegative)
    return x


def _normalised(whole: Subproblem, block: MatrixLike, rows: slice, kept: Indices) -> MatrixLike:
    """A block of Â: an array, or an operator if the block of A is sparse."""
    mu, scale, row_scale = whole.inputs.normalisation
    if mu is None:
        return block
    left = np.ones(block.shape[0]) if row_scale is None else row_scale[rows]
    mu, right = mu[kept], np.ones(len(kept)) if scale is None else scale[kept]
    if isinstance(block, np.ndarray):
        return left[:, None] * (block - mu) * right
    return LinearOperator(
        block.shape,
        lambda x: left * (block @ (right * x.ravel()) - mu @ (right * x.ravel())),
        lambda r: right * (block.T @ (left * r.ravel()) - mu * (left @ r.ravel())),
        dtype=float,
    )


def _least_squares(A: MatrixLike, y: Array, damping: float, nonnegative: bool) -> Array:
    """The shortest minimiser of ‖Ax - y‖² + damping²·‖x‖²."""
    n = A.shape[1]
    if not isinstance(A, np.ndarray):
        x = lsqr(A, y, damping, atol=1e-15, btol=1e-15, conlim=0, iter_lim=100 + 50 * n)[0]
        if not nonnegative or x.min() >= 0:
            return x
        A = A @ np.eye(n)
    if damping:
        A, y = np.vstack([A, damping * np.eye(n)]), np.append(y, np.zeros(n))
    x = scipy.linalg.lstsq(A, y, cond=max(A.shape) * np.finfo(float).eps)[0]
    return scipy.optimize.nnls(A, y)[0] if nonnegative and x.min() < 0 else x
