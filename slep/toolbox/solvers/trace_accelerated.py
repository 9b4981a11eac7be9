"""The accelerated gradient solvers with a trace-norm penalty (Ji and Ye, 2009)."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.linalg import lapack

from slep._core.types import Array, ArrayLike, MatrixLike, OptsLike
from slep._ext.core.arguments import finite_array, nonnegative, positive, scalar, vector
from slep._ext.toolbox.trace.accelerated import TraceDescent
from slep._ext.toolbox.trace.losses import (
    DenseNormal,
    GramNormal,
    Logistic,
    Loss,
    Normal,
    SparseNormal,
    Squares,
)
from slep.toolbox.engine.inputs import Layout
from slep.toolbox.engine.labels import signs
from slep.toolbox.engine.options import Options
from slep.toolbox.engine.referee import referee_for
from slep.toolbox.engine.traits import Traits
from slep.toolbox.solvers.trace_data import (
    either_order,
    gram,
    read_design,
    read_responses,
    squared_norm,
    times,
)

__all__ = ["accel_grad_mc", "accel_grad_mlr", "accel_grad_mtl"]

_FIELDS = ("L0", "gamma", "W_init", "epsilon", "max_itr")


class TraceFit(NamedTuple):
    W: Array
    fval_vec: Array
    itr_counter: int


class TraceClassifier(NamedTuple):
    W: Array
    b: float
    fval_vec: Array
    itr_counter: int


class _Method:
    """The settings that the three solvers share. Two run one iteration more than ``max_itr``."""

    def __init__(self, lambda_: float, given: Options, extra_iterations: int) -> None:
        self.given = given
        self.lam = nonnegative(lambda_, "lambda")
        self.L0 = positive(given.number("L0", 100), "opts.L0")
        self.gamma = scalar(given.number("gamma", 1.1), "opts.gamma")
        self.epsilon = given.number("epsilon", 1e-5)
        self.limit = given.number("max_itr", 100) + extra_iterations
        if self.limit < 1:
            raise ValueError(
                f"opts.max_itr is {self.limit - extra_iterations:g}; "
                f"it must be at least {1 - extra_iterations}"
            )

    def start(self, rows: int, columns: int) -> Array | None:
        if "W_init" not in self.given:
            return None
        W = finite_array(self.given.fields["W_init"], "opts.W_init")
        if np.squeeze(W).shape != tuple(size for size in (rows, columns) if size != 1):
            raise ValueError(f"opts.W_init has shape {W.shape}; it must be {rows} x {columns}")
        return W.reshape(rows, columns)

    def run(
        self, loss: Loss, start: Array | None, target: float = -math.inf
    ) -> tuple[Array, Array]:
        method = TraceDescent(loss, start, self.lam, self.L0, self.gamma, referee_for(self.gamma))
        return method.run(self.limit, self.epsilon, target)

    def saving(self, columns: int) -> float:
        """The multiplications, at the speed of a Gram product, that a run spends on an entry of A.

        A typical run has 30 iterations, and a product with few columns waits for memory.
        """
        return min(self.limit, 30) * max(columns, 8)

    def normal(self, A: MatrixLike, columns: int) -> Normal:
        """The cheapest way to apply AᵀA."""
        if not isinstance(A, np.ndarray):
            return SparseNormal(A, columns)
        m, n = A.shape
        if 0 < n <= m and m * n / 2 < self.saving(columns) * (2 * m - n):
            upper = gram(A)
            return GramNormal(np.where(np.tri(n, dtype=bool), upper.T, upper))
        return DenseNormal(A, columns)


def _regress(method: _Method, A: MatrixLike, Y: Array, start: Array | None) -> tuple[Array, Array]:
    loss = Squares(
        method.normal(A, Y.shape[1]),
        times(A.T, Y),
        squared_norm(Y) / 2,
        lambda W: squared_norm(times(A, W) - Y) / 2,
    )
    W, values = method.run(loss, start)
    return W.reshape(loss.rows, loss.columns), values


def _row_space_factor(method: _Method, A: MatrixLike, k: int) -> Array | None:
    """R with RᵀR = AAᵀ, if it pays to solve for a wide A through the square design Rᵀ.

    From 0 the iterates stay in the row space of A, of which AᵀR⁻¹ is an orthonormal basis.
    """
    m, n = A.shape
    if not (isinstance(A, np.ndarray) and 0 < 3 * m < n and m < 2 * method.saving(k)):
        return None
    outer = gram(A.T)
    # A shift the size of the rounding lets dependent rows through. Its effect on the iterates
    # grows with the square of their number, so very long runs do without.
    shift = np.finfo(float).eps * np.trace(outer)
    if method.limit > 1e4 + 1 or not 1e-280 < shift < 1e280:
        return None
    outer.flat[:: m + 1] += shift
    R, failed = lapack.dpotrf(outer, overwrite_a=True)
    return None if failed else R


def accel_grad_mlr(
    A: MatrixLike, Y: ArrayLike, lambda_: float, opt: OptsLike = None, **options: object
) -> TraceFit:
    """Least squares for several responses with a trace-norm penalty, by accelerated gradient.

        minimise  1/2 ||A W - Y||^2 + lambda ||W||_*

    ||W||_* is the sum of the singular values of W. The method is that of Ji and Ye (2009).

    Args:
        A: the m x n design, dense or sparse.
        Y: the m x k responses.
        lambda_: the weight of the penalty, at least 0.
        opt: the options.

    Options:
        L0 (100): the first step constant; the step is 1/L.
        gamma (1.1): the factor by which the line search raises L after a failed step.
        W_init (0): the start, n x k.
        epsilon (1e-5): stop when the objective changes by at most this fraction of its value.
        max_itr (100): at most max_itr + 1 iterations are run.

    Returns:
        W: the n x k coefficients.
        fval_vec: the objective after each iteration.
        itr_counter: the number of iterations.
    """
    method = _Method(lambda_, Options("accel_grad_mlr", opt, options, _FIELDS), 1)
    A = read_design(A)
    Y, is_flat = read_responses(Y, A.shape[0])
    start = method.start(A.shape[1], Y.shape[1])
    R = _row_space_factor(method, A, Y.shape[1]) if start is None and Y.size else None
    if R is None:
        W, values = _regress(method, A, Y, start)
    else:
        X, values = _regress(method, R.T, Y, None)
        W = times(A.T, lapack.dtrtrs(R, X)[0])
    return TraceFit(W.ravel() if is_flat else W, values, len(values))


def _cells(value: object, name: str) -> list[object]:
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = list(value.flat)
    if not isinstance(value, (list, tuple)) or not value:
        raise ValueError(f"{name} is {value!r:.60}; it must be a list with one entry per task")
    return list(value)


def _tasks(A: Sequence[MatrixLike], Y: Sequence[ArrayLike]) -> list[tuple[MatrixLike, Array]]:
    designs = [read_design(part, f"A[{task}]") for task, part in enumerate(_cells(A, "A"))]
    vectors = _cells(Y, "Y")
    if len(vectors) != len(designs):
        raise ValueError(f"Y has {len(vectors)} tasks; it needs {len(designs)}, as A has")
    if len(widths := {part.shape[1] for part in designs}) > 1:
        raise ValueError(f"the tasks of A have {sorted(widths)} columns; all need the same number")
    return [
        (part, vector(y, f"Y[{task}]", part.shape[0], f"row of A[{task}]")[:, None])
        for task, (part, y) in enumerate(zip(designs, vectors, strict=True))
    ]


@Traits(layout=Layout.TASKS, takes_cells=True)
def accel_grad_mtl(
    A: Sequence[MatrixLike],
    Y: Sequence[ArrayLike],
    lambda_: float,
    opt: OptsLike = None,
    **options: object,
) -> TraceFit:
    """Least squares for several tasks with a trace-norm penalty, by accelerated gradient.

        minimise  1/2 sum_l ||A_l w_l - y_l||^2 + lambda ||W||_*

    w_l is column l of W, and ||W||_* is the sum of the singular values of W. The method is that of
    Ji and Ye (2009).

    Args:
        A: a list (a cell array) of k designs A_l, each m_l x n, dense or sparse.
        Y: a list of k responses y_l, each of m_l entries.
        lambda_: the weight of the penalty, at least 0.
        opt: the options.

    Options:
        L0, gamma, W_init, epsilon, max_itr: as in accel_grad_mlr.

    Returns:
        W: the n x k coefficients, one column per task.
        fval_vec: the objective after each iteration.
        itr_counter: the number of iterations.
    """
    method = _Method(lambda_, Options("accel_grad_mtl", opt, options, _FIELDS), 1)
    tasks = _tasks(A, Y)
    n, k = tasks[0][0].shape[1], len(tasks)
    start = method.start(n, k)

    def summed(rows: Array) -> float:
        fits = zip(tasks, rows[:, :, None], strict=True)
        return sum(squared_norm(times(part, w) - y) for (part, y), w in fits) / 2

    loss = Squares(
        [method.normal(part, 1) for part, _ in tasks],
        np.hstack([times(part.T, y) for part, y in tasks]).T,
        sum(squared_norm(y) for _, y in tasks) / 2,
        summed,
    )
    W, values = method.run(loss, None if start is None else start.T)
    return TraceFit(W.reshape(k, n).T, values, len(values))


@Traits(logistic=True)
def accel_grad_mc(
    A: ArrayLike, Y: ArrayLike, lambda_: float, opt: OptsLike = None, **options: object
) -> TraceClassifier:
    """Logistic regression on matrices with a trace-norm penalty, by accelerated gradient.

        minimise  sum_i log(1 + exp(-y_i (<W, A_i> + b))) + lambda ||W||_*

    ||W||_* is the sum of the singular values of W. The method is that of Ji and Ye (2009).

    Args:
        A: an r x c x m array. Sample A_i is the matrix at index i of the last axis.
        Y: the m labels, -1 and +1, or 0 and 1.
        lambda_: the weight of the penalty, at least 0.
        opt: the options.

    Options:
        L0, gamma, epsilon: as in accel_grad_mlr.
        W_init (0): the start of W, r x c.
        b_init (0): the start of b.
        max_itr (100): the iteration limit, at least 1.
        loss_prim (-1): stop when the objective is at most this plus 0.01.

    Returns:
        W: the r x c coefficients.
        b: the intercept.
        fval_vec: the objective after each iteration.
        itr_counter: the number of iterations.
    """
    given = Options("accel_grad_mc", opt, options, (*_FIELDS, "b_init", "loss_prim"))
    method = _Method(lambda_, given, 0)
    A = either_order(A, "A")
    if A.ndim != 3:
        raise ValueError(f"A has shape {A.shape}; it must be r x c x m, for m samples")
    r, c, m = A.shape
    labels = signs(vector(Y, "Y", m, "sample, along the last axis of A"), "Y")
    # W takes the memory order of A, so that A is not copied. Wᵀ has the same trace norm.
    order: Literal["C", "F"] = "F" if A.flags.f_contiguous else "C"
    shape = (c, r) if order == "F" else (r, c)
    loss = Logistic(A.reshape((r * c, m), order=order).T, labels, *shape)
    W, b = method.start(r, c), scalar(given.number("b_init", 0), "opts.b_init")
    start = None
    if W is not None or b != 0:
        start = np.append(np.zeros(r * c) if W is None else W.ravel(order), b)
    u, values = method.run(loss, start, given.number("loss_prim", -1) + 0.01)
    return TraceClassifier(u[:-1].reshape((r, c), order=order), float(u[-1]), values, len(values))
