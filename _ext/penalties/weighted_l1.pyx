"""The L1 norm of a matrix, with one weight per row or per entry."""

from libc.math cimport INFINITY, copysign, fabs

from slep._ext.core.features cimport feature
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.simd.boxes cimport flag_outside
from slep._ext.simd.vectors cimport absolute_sum


cdef class WeightedL1(Penalty):
    """Σ weights[j, l]·|x_jl|, for n or n x k contiguous weights that are at least 0.

    They are not copied, and n x k ones may change. That of x_jl is at j·row_step + l·task_step.
    """

    def __init__(self, weights, Py_ssize_t k=1):
        Penalty.__init__(self, len(weights), k)
        self.weights, self.screens = self.hold_doubles(weights), True
        self.task_step = weights.ndim == 2
        self.row_step = k if self.task_step else 1
        self.is_plain = not self.task_step and (weights == 1).all()

    cdef double weight(self, Py_ssize_t entry) noexcept nogil:
        return self.weights[entry if self.row_step == self.k else entry // self.k]

    cdef double value(self, const double* x) except? -1 nogil:
        cdef Py_ssize_t i, task
        cdef const double* row
        cdef double result = 0
        if self.is_plain:
            return absolute_sum(x, self.live.count * self.k)
        for i in range(self.live.count):
            row = self.weights + feature(self.live, i) * self.row_step
            for task in range(self.k):
                result += row[task * self.task_step] * fabs(x[i * self.k + task])
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t i, task, entry
        cdef const double* row
        cdef double cut
        for i in range(self.live.count):
            row = self.weights + feature(self.live, i) * self.row_step
            for task in range(self.k):
                entry, cut = i * self.k + task, tau * row[task * self.task_step]
                x[entry] = copysign(max(fabs(x[entry]) - cut, 0.), x[entry]) + 0.  # never -0
        return 0

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        cdef Py_ssize_t i, task, entry
        cdef const double* row
        cdef double weight
        for i in range(self.live.count):
            row = self.weights + feature(self.live, i) * self.row_step
            for task in range(self.k):
                entry, weight = i * self.k + task, row[task * self.task_step]
                if fabs(v[entry]) > tau * weight:
                    tau = fabs(v[entry]) / weight if weight > 0 else INFINITY
        return tau

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        cdef Py_ssize_t j, task, entry, k = self.k
        cdef Py_ssize_t row_step = self.row_step, task_step = self.task_step
        cdef const double* weights = self.weights
        cdef double cut
        if self.is_plain and k == 1:
            flag_outside(alive, gradient.centre, gradient.radius, -lam, lam, self.n)
            return 0
        for j in range(self.n):
            for task in range(k):
                entry, cut = j * k + task, lam * weights[j * row_step + task * task_step]
                alive[j] |= fabs(gradient.centre[entry]) + gradient.radius[entry] > cut
        return 0
