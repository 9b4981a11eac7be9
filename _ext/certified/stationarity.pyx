"""Newton steps under a lasso whose weights change, judged by the first-order conditions.

Weights of 0 come and go, so a duality gap would need a new projection at every step.
"""

cimport numpy as cnp
from libc.math cimport INFINITY, sqrt
from libc.string cimport memcpy

from slep._ext.certified.certificate cimport Certificate
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.iterate cimport Iterate
from slep._ext.certified.newton cimport Newton
from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.column_norms cimport column_end, norm

import numpy as np

cnp.import_array()

# After so many steps that improve neither the objective nor the residual, only rounding is left.
cdef Py_ssize_t PATIENCE = 12
# A slope below this share of the first one counts as that much, so that an exact fit can end.
cdef double LEAST_SLOPE = 1e-6


cdef class Stationarity(Workspace):
    """The evaluated iterate's penalty reads the n x k `weights`, with `columns` as in ColumnNorms.

    `lengths` has the n x k weighted lengths of the design's columns. The `residual` is the greatest
    distance of a column's subgradients from 0, over its length and that of the loss's slope.
    """

    def __init__(
        self, Iterate state not None, inner_solvers, weights, columns, lengths, bint nonnegative
    ):
        self.state, self.nonnegative = state, nonnegative
        # With free entries, Newton keeps its steps from running off where the loss is flat.
        self.newton = Newton(Certificate(state, None, True, nonnegative), inner_solvers, None)
        self.weights, self.lengths = self.hold_doubles(weights), self.hold_doubles(lengths)
        self.columns = self.hold_indices(columns)
        self.least_slope = LEAST_SLOPE * state.loss.dual_length(state.loss.slope) + 1e-300

    cdef void begin(self) noexcept nogil:
        self.idle, self.least_residual, self.least_objective = 0, INFINITY, INFINITY

    cdef int measure(self, double objective) except -1 nogil:
        """Set the residual on the live features, and note whether the last step gained."""
        cdef Py_ssize_t i, task, entry, stop, first = 0, k = self.state.k
        cdef const double* x = self.state.x
        cdef double cut, size, slope, squares, distance, worst = 0
        self.state.differentiate()
        while first < self.state.live.count:
            stop = column_end(self.columns, self.state.live, first)
            for task in range(k):
                entry = self.state.live.index[first] * k + task
                cut, size = self.state.lam * self.weights[entry], norm(x + task, first, stop, k)
                squares = 0
                for i in range(first, stop):
                    slope = self.state.gradient[i * k + task]
                    if size:
                        slope += (self.state.ridge + cut / size) * x[i * k + task]
                    elif self.nonnegative:
                        slope = min(slope, 0.)
                    squares += slope * slope
                distance = sqrt(squares) - (0 if size else cut)
                if self.lengths[entry] and not distance <= worst * self.lengths[entry]:
                    worst = distance / self.lengths[entry]
            first = stop
        self.residual = worst / max(
            self.state.loss.dual_length(self.state.loss.slope), self.least_slope
        )
        self.idle += 1
        if self.residual < 0.9 * self.least_residual or (
            objective < (1 - 1e-14) * self.least_objective
        ):
            self.idle, self.least_residual = 0, min(self.least_residual, self.residual)
        self.least_objective = min(self.least_objective, objective)
        return 0

    cdef bint is_stuck(self, Py_ssize_t budget) noexcept nogil:
        return self.idle >= PATIENCE or self.newton.passes >= budget or self.state.is_unbounded()

    cdef int step(self, double tol, double forcing, Py_ssize_t budget, bint afresh) except -1 nogil:
        """Under the present weights. A pass gains about the residual² times the loss."""
        cdef double aim = tol / (10 << min(self.idle, 10))
        cdef StoppingRule rule = StoppingRule(
            aim * aim * self.state.smooth_part, forcing, budget - self.newton.passes,
            afresh and not self.state.loss.quadratic, 0, 0, 0,
        )
        self.state.norm = self.state.penalty.value(self.state.x)
        self.state.set_lam(self.state.lam)
        self.newton.step(&rule)
        return poll_interrupt(&self.due)

    @property
    def passes(self):
        return self.newton.passes

    @property
    def smooth_part(self):
        """The loss and the ridge."""
        return self.state.smooth_part

    def point(self):
        """The non-zero rows of x, their values, and the loss's summary."""
        cdef Py_ssize_t i, count = 0, k = self.state.k
        cdef cnp.ndarray rows = np.empty(self.state.live.count, np.intp)
        cdef cnp.ndarray values = np.empty((self.state.live.count, k))
        cdef cnp.ndarray summary = np.empty(self.state.loss.summary_size)
        cdef Py_ssize_t* index = indices_of(rows)
        cdef double* entries = doubles_of(values)
        for i in range(self.state.live.count):
            if not self.state.is_zero(i):
                index[count] = self.state.live.index[i]
                memcpy(entries + count * k, self.state.x + i * k, k * sizeof(double))
                count += 1
        self.state.loss.summarise(doubles_of(summary))
        return rows[:count], values[:count], summary
