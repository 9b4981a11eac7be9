"""Block descent for the lasso, whose blocks are single numbers."""

cimport cython
from libc.math cimport copysign, fabs, sqrt

from slep._ext.certified.inner.block_descent cimport BlockDescent
from slep._ext.certified.inner.block_hessian cimport Record
from slep._ext.certified.iterate cimport Iterate
from slep._ext.penalties.weighted_l1 cimport WeightedL1
from slep._ext.simd.strips cimport Strip, add_strips, correlate_strips
from slep._ext.tuning cimport RESTING_SHARE

from slep._ext.certified.inner.blocks import RowBlocks


@cython.final
cdef class CoordinateDescent(BlockDescent):
    """Only the sweep differs. On sparse columns the general one spends a third on bookkeeping.

    With several tasks, most entries of a live row are 0 and far from entering. Those rest until a
    later step finds their gradient greater.
    """

    cdef WeightedL1 penalty
    cdef bint nonnegative

    def __init__(self, Iterate state not None, WeightedL1 penalty not None, bint nonnegative):
        BlockDescent.__init__(self, state, RowBlocks(state.penalty))
        self.penalty, self.nonnegative, self.by_task = penalty, nonnegative, True

    cdef double sweep(self, double* z, double* residual) except -1 nogil:
        cdef Py_ssize_t task
        cdef double gain = 0
        for task in range(self.state.k):
            gain += self.sweep_task(task, z, residual)
            if self.state.loss.couples_tasks or task == self.state.k - 1:
                self.hessian.couple()
        return gain

    cdef double sweep_task(self, Py_ssize_t task, double* z, double* residual) noexcept nogil:
        cdef Py_ssize_t i, place, k = self.state.k, count = self.state.live.count
        cdef Py_ssize_t start = self.hessian.columns.starts[task]
        cdef Py_ssize_t metric = task % self.hessian.metrics
        cdef Py_ssize_t first = task % self.hessian.columns.segments * count
        cdef const float* weights = NULL if self.hessian.uniform else self.hessian.weights + start
        cdef const Strip* strips = self.hessian.strips + first
        cdef const double* units = self.hessian.units + first
        cdef const double* cuts = self.penalty.weights + task * self.penalty.task_step
        cdef const Record* record
        cdef float* change = self.hessian.change + start
        cdef double total = self.hessian.totals[task], resting = RESTING_SHARE if k > 1 else 0
        cdef double gain = 0, product, curvature, cut, new, step
        for i in range(count):
            place = i * k + task
            cut = self.state.lam * cuts[self.state.live.index[i] * self.penalty.row_step]
            if z[place] == 0 and fabs(self.gradient[place]) < resting * cut:
                residual[place] = 0
                continue
            record = self.hessian.records[i]
            # A zero column has no curvature, and any step is right.
            curvature = record.gram[metric] if record.gram[metric] > 1e-290 else 1e-20
            correlate_strips(strips + i, 1, change, weights, &product)
            product -= record.means[metric] * total
            product *= self.hessian.scale * units[i]
            new = (curvature - self.state.ridge) * z[place] - self.gradient[place] - product
            if fabs(new) <= cut or (self.nonnegative and new < 0):
                new = 0
            else:
                new = (new - copysign(cut, new)) / curvature
            step, z[place] = new - z[place], new
            residual[place] = sqrt(curvature) * step
            if step:
                gain += curvature * step * step
                step *= units[i]
                total += step * record.means[metric] * self.hessian.masses[task]
                add_strips(strips + i, 1, &step, change)
        self.hessian.totals[task] = total
        return gain
