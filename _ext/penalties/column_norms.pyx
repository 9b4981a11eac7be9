"""The lasso on a table, where a categorical column has several features."""

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.string cimport memset

from slep._ext.core.features cimport every_feature, feature
from slep._ext.penalties.penalty cimport Box, Penalty


@cython.final
cdef class ColumnNorms(Penalty):
    """The sum over the columns and the tasks of a weight times the norm of those coefficients.

    Neighbouring features with the same entry in `columns` form a column. They have the same row in
    the n x k `weights`, which are not copied.
    """

    def __init__(self, weights, columns):
        Penalty.__init__(self, *weights.shape)
        self.weights, self.columns = self.hold_doubles(weights), self.hold_indices(columns)
        self.screens = True

    cdef double value(self, const double* x) except? -1 nogil:
        cdef Py_ssize_t task, stop, first = 0, k = self.k
        cdef double weight, result = 0
        while first < self.live.count:
            stop = column_end(self.columns, self.live, first)
            for task in range(k):
                weight = self.weights[feature(self.live, first) * k + task]
                result += weight * norm(x + task, first, stop, k)
            first = stop
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t i, task, stop, first = 0, k = self.k
        cdef double cut, length, kept
        while first < self.live.count:
            stop = column_end(self.columns, self.live, first)
            for task in range(k):
                cut = tau * self.weights[feature(self.live, first) * k + task]
                length = norm(x + task, first, stop, k)
                kept = 1 - cut / length if length > cut else 0
                for i in range(first, stop):
                    x[i * k + task] = kept * x[i * k + task] + 0.  # never -0
            first = stop
        return 0

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        cdef Py_ssize_t task, stop, first = 0, k = self.k
        cdef double weight, length
        while first < self.live.count:
            stop = column_end(self.columns, self.live, first)
            for task in range(k):
                weight = self.weights[feature(self.live, first) * k + task]
                length = norm(v + task, first, stop, k)
                if length > tau * weight:
                    tau = length / weight if weight > 0 else INFINITY
            first = stop
        return tau

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        cdef Py_ssize_t j, task, stop, first = 0, k = self.k
        cdef double squares
        cdef bint is_alive
        while first < self.n:
            stop, is_alive = column_end(self.columns, every_feature(self.n), first), False
            for task in range(k):
                squares = 0
                for j in range(first, stop):
                    squares += (
                        fabs(gradient.centre[j * k + task]) + gradient.radius[j * k + task]
                    ) ** 2
                    is_alive |= alive[j]
                is_alive |= sqrt(squares) > lam * self.weights[first * k + task]
            memset(alive + first, is_alive, stop - first)
            first = stop
        return 0
