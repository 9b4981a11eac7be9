"""A, y and the options that describe them, read into a design and a loss."""

from copy import copy
from enum import Enum
from typing import NamedTuple

import numpy as np

from slep._core.matrices import as_matrix
from slep._core.threads import thread_count
from slep._core.types import Array, ArrayLike, Indices, MatrixLike
from slep._ext.core.arguments import boundaries, finite_array, vector
from slep._ext.designs.design import Design
from slep._ext.designs.matrix import Matrix
from slep._ext.toolbox.live_set import LiveSet
from slep._ext.toolbox.losses import Logistic, Loss, Squares
from slep.toolbox.engine.labels import Classes, signs
from slep.toolbox.engine.options import Options
from slep.toolbox.engine.reduction import Reduction


class Layout(Enum):
    SINGLE = "one response"
    TASKS = "task"  # opts.ind cuts the rows of A and y
    CLASSES = "column"  # the columns of y share A


class Normalisation(NamedTuple):
    """Â_ij = (A_ij - centre_j)·scale_j·row_scale_i, where None leaves a step out."""

    centre: Array | None = None
    scale: Array | None = None
    row_scale: Array | None = None


class Inputs:
    """The smooth part of a problem, and all about it that does not depend on z.

    Coefficients are n x k. ``y`` is one vector, task after task or column after column.
    """

    loss: Loss

    def __init__(
        self,
        A: MatrixLike,
        y: ArrayLike,
        options: Options,
        layout: Layout,
        logistic: bool,
        tasks_field: str = "ind",
    ) -> None:
        matrix = as_matrix(A)
        self.options, self.layout = options, layout
        self.y, starts = _responses(y, matrix.m, options, layout, tasks_field)
        self.n, self.k = matrix.n, len(starts) - 1
        self.gives_vector = layout is not Layout.TASKS and np.ndim(y) < 2
        if logistic:
            self.y = signs(self.y)
            classes = Classes(self.y, starts, _class_weights(options), layout.value)
            self.weights, self.log_odds = classes.weights, classes.log_odds
            self.loss = Logistic(self.y, self.weights, starts)
            # SLEP's multi-task solvers have the shares of the two classes exchanged here.
            self._negative_slope = classes.negative_slope(exchanged=layout is Layout.TASKS)
        else:
            self.loss, self._negative_slope = Squares(self.y), self.y
        flag, shared = options.nFlag, layout is Layout.CLASSES
        # Where it can, the design's first pass over A finds the correlation as well.
        probe = None if flag or shared or matrix.opaque else self._negative_slope
        share = _spare_share(matrix, starts)
        threads = thread_count(matrix.entries * (self.k if shared else 1))
        self.design = Design(matrix, starts, shared, share, "A", probe, threads)
        self.normalisation = Normalisation()
        if flag:
            self.normalisation = _normalisation(self.design, A, options, flag)
            self.design.normalise(*self.normalisation)
        self.live_set = LiveSet(self.design)
        self.reduction = None
        if not logistic and layout is not Layout.TASKS and Reduction.suits(self.design):
            self.reduction = Reduction(self.design, self.y, self.normalisation)
        self._correlation: Array | None = None
        if probe is not None:
            self._remember(self.design.sums.T.copy())
        self.design.forget_moments()

    def under(self, **fields: object) -> "Inputs":
        """The same problem, and the same design, under other options of a run or its terms."""
        twin = copy(self)
        twin.options = copy(self.options)
        twin.options.fields = self.options.fields | fields
        return twin

    def correlation(self) -> Array:
        """Minus the gradient of the loss at x = 0, as lambda_max takes it."""
        if self._correlation is None:
            return self._remember(self.design.adjoint(self._negative_slope))
        return self._correlation

    def is_origin(self, x: Array, c: Array) -> bool:
        """Whether the gradient at this point is minus the correlation."""
        if c.size and (self.layout is Layout.TASKS or not np.array_equal(c, self.log_odds())):
            return False
        return not x.any()

    def _remember(self, correlation: Array) -> Array:
        self._correlation = correlation
        self.live_set.remember(self._negative_slope, correlation)
        return correlation

    def given_coefficients(self) -> Array:
        """A copy of opts.x0."""
        x0, n, k = self.options.fields["x0"], self.n, self.k
        if k == 1 or n == 1:
            return vector(x0, "opts.x0", n * k, "coefficient").reshape(n, k).copy()
        x = finite_array(x0, "opts.x0")
        if x.shape != (n, k):
            raise ValueError(f"opts.x0 has shape {x.shape}; it must be {n} x {k}, as x is")
        return x.copy()

    def given_intercepts(self) -> Array:
        """A copy of opts.c0."""
        return vector(self.options.fields["c0"], "opts.c0", self.k, "intercept").copy()


def _responses(
    y: ArrayLike, m: int, options: Options, layout: Layout, tasks_field: str
) -> tuple[Array, Indices]:
    """y as one vector, and the boundaries of its tasks."""
    if layout is Layout.CLASSES:
        table = finite_array(y, "y")
        if table.ndim == 2 and table.shape[0] == m and table.size:
            return table.T.ravel(), np.arange(table.shape[1] + 1, dtype=np.intp) * m
        if table.size != m:
            raise ValueError(f"y has shape {table.shape}; it needs {m} rows, one per row of A")
    responses = vector(y, "y", m, "row of A")
    if layout is Layout.TASKS:
        cuts = options.required(tasks_field, f"the boundaries of the tasks' rows, from 0 to {m}")
        return responses, boundaries(cuts, f"opts.{tasks_field}", m)
    return responses, np.array([0, m], np.intp)


def _class_weights(options: Options) -> tuple[float, float]:
    if not options.reads("sWeight"):
        return 1, 1
    positive, negative = vector(options.fields["sWeight"], "opts.sWeight", 2, "class").tolist()
    if min(positive, negative) <= 0:
        raise ValueError(f"opts.sWeight is {positive:g}, {negative:g}; both must exceed 0")
    return positive, negative


def _spare_share(matrix: Matrix, starts: Indices) -> float:
    """How much of A may be copied, so that a run's memory stays under half of A's if it can.

    If the vectors alone take more, the copy grows with those of one task: a very sparse A has most
    of its entries in the few columns that matter.
    """
    k, size = len(starts) - 1, matrix.entries * (1.5 if matrix.sparse else 1)
    one_task = (22 * matrix.n + 20 * int(starts[-1])) / (size + 1)
    vectors = one_task + 14 * matrix.n * (k - 1) / (size + 1)
    if vectors > 0.46:
        return max(one_task / 2, 0.2)
    return max(0.46 - vectors, 0.1 if matrix.sparse else 0.2)


def _normalisation(design: Design, A: MatrixLike, options: Options, flag: int) -> Normalisation:
    """Centre the columns, and scale the columns (flag 1) or rows (2) by their root mean square."""
    m, n = design.matrix.m, design.n
    if design.matrix.opaque and not ("mu" in options and "nu" in options):
        raise ValueError(
            f"opts.nFlag is {flag} and A is an operator; give both opts.mu and opts.nu"
        )
    if "mu" in options:
        mu = vector(options.fields["mu"], "opts.mu", n, "column of A")
    else:
        mu = design.sums.sum(axis=0) / m
    if "nu" in options:
        length, one_per = (n, "column of A") if flag == 1 else (m, "row of A")
        nu = vector(options.fields["nu"], "opts.nu", length, one_per)
    elif flag == 1:
        nu = np.sqrt(design.squares.sum(axis=0) / m)
    else:
        nu = np.sqrt(_row_squares(A, n) / n) if n else np.ones(m)
    scale = 1 / np.where(np.abs(nu) <= 1e-10, 1, nu)
    return Normalisation(mu, scale) if flag == 1 else Normalisation(mu, None, scale)


def _row_squares(A: MatrixLike, n: int) -> Array:
    return Design(as_matrix(np.transpose(A)), np.array([0, n], np.intp), share=0).squares[0]
