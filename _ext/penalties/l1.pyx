"""The L1 norm."""

from libc.math cimport INFINITY

from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.simd.boxes cimport flag_outside
from slep._ext.simd.vectors cimport absolute_sum, largest_magnitude, soft_threshold


cdef class L1(Penalty):
    """Σ|x_j| for a vector x."""

    def __init__(self, Py_ssize_t n):
        Penalty.__init__(self, n)
        self.screens = True

    cdef double value(self, const double* x) except? -1 nogil:
        return absolute_sum(x, self.live.count)

    cdef int prox(self, double* x, double tau) except -1 nogil:
        soft_threshold(x, x, tau, self.live.count)
        return 0

    cdef double dual_norm(self, const double* v) except -1 nogil:
        return largest_magnitude(v, self.live.count)

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        flag_outside(alive, gradient.centre, gradient.radius, -lam, lam, self.n)
        return 0


cdef class NonnegativeL1(L1):
    """Σx_j for a vector x ≥ 0."""

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t j
        for j in range(self.live.count):
            x[j] = max(x[j] - tau, 0.)
        return 0

    cdef double dual_norm(self, const double* v) except -1 nogil:
        cdef double largest = 0
        cdef Py_ssize_t j
        for j in range(self.live.count):
            largest = max(largest, v[j])
        return largest

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        flag_outside(alive, gradient.centre, gradient.radius, -lam, INFINITY, self.n)
        return 0
