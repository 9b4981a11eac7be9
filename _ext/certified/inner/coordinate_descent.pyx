"""Block descent for the lasso on one task, whose blocks are single numbers."""

cimport cython
from libc.math cimport copysign, fabs, sqrt

from slep._ext.certified.inner.block_descent cimport BlockDescent
from slep._ext.certified.inner.block_hessian cimport Record
from slep._ext.certified.iterate cimport Iterate
from slep._ext.penalties.weighted_l1 cimport WeightedL1
from slep._ext.simd.strips cimport Strip, add_strips, correlate_strips

from slep._ext.certified.inner.blocks import RowBlocks


@cython.final
cdef class CoordinateDescent(BlockDescent):
    """Only the sweep differs. On sparse columns the general one spends a third on bookkeeping."""

    cdef WeightedL1 penalty
    cdef bint nonnegative

    def __init__(self, Iterate state not None, WeightedL1 penalty not None, bint nonnegative):
        BlockDescent.__init__(self, state, RowBlocks(state.penalty))
        self.penalty, self.nonnegative = penalty, nonnegative

    cdef double sweep(self, double* z, double* residual) except -1 nogil:
        cdef const float* weights = NULL if self.hessian.uniform else self.hessian.weights
        cdef const Strip* strips = self.hessian.strips
        cdef const Record* record
        cdef float* change = self.hessian.change
        cdef double total = self.hessian.totals[0], gain = 0, product, curvature, cut, new, step
        cdef Py_ssize_t i
        for i in range(self.state.live.count):
            record = self.hessian.records[i]
            # A zero column has no curvature, and any step is right.
            curvature = record.lipschitz if record.lipschitz > 1e-290 else 1e-20
            cut = self.state.lam * self.penalty.weights[self.state.live.index[i]]
            correlate_strips(strips + i, 1, change, weights, &product)
            product -= record.means[0] * total
            product *= self.hessian.scale * self.hessian.units[i]
            new = (curvature - self.state.ridge) * z[i] - self.gradient[i] - product
            if fabs(new) <= cut or (self.nonnegative and new < 0):
                new = 0
            else:
                new = (new - copysign(cut, new)) / curvature
            step, z[i] = new - z[i], new
            residual[i] = sqrt(curvature) * step
            if step:
                gain += curvature * step * step
                step *= self.hessian.units[i]
                total += step * record.means[0] * self.hessian.masses[0]
                add_strips(strips + i, 1, &step, change)
        self.hessian.totals[0] = total
        return gain
