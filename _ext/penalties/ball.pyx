"""Projections on the L1 ball, on the ball of the sum of row norms, and on the simplex."""

cimport numpy as cnp
from libc.math cimport fabs

from slep._ext.core.arrays cimport doubles_of
from slep._ext.penalties.norms cimport euclidean_norm
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.penalties.thresholds cimport l1_ball_threshold, simplex_threshold
from slep._ext.simd.vectors cimport soft_threshold

cnp.import_array()


cdef class Ball(Penalty):
    """The constraint Σ_j ‖row j‖₂ ≤ radius, and x ≥ 0 if nonnegative. k = 1 gives the L1 ball."""

    def __init__(self, Py_ssize_t n, Py_ssize_t k, double radius, bint nonnegative=False):
        Penalty.__init__(self, n, k)
        self.radius = radius
        self.nonnegative = nonnegative
        self.is_ball = self.screens = True
        self.scratch = self.doubles(max(n, k))
        if k != 1:
            self.lengths = self.doubles(n)

    cdef double value(self, const double* x) except? -1 nogil:
        return 0

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t i, j, rows = self.live.count, k = self.k
        cdef double* kept = self.lengths
        cdef double threshold
        if self.nonnegative:
            for i in range(rows * k):
                x[i] = max(x[i], 0.0)
        if k == 1:
            self.threshold = l1_ball_threshold(x, rows, self.radius, self.scratch)
            soft_threshold(x, x, self.threshold, rows)
            return 0
        for j in range(rows):
            kept[j] = euclidean_norm(x + j * k, k)
        threshold = self.threshold = l1_ball_threshold(kept, rows, self.radius, self.scratch)
        # A loop of its own, without a branch, lets the divisions vectorise.
        for j in range(rows):
            kept[j] = max(1 - threshold / max(kept[j], 5e-324), 0.)
        for j in range(rows):
            for i in range(j * k, (j + 1) * k):
                x[i] = kept[j] * x[i] + 0.0  # The sum turns -0 into 0.
        return 0

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        cdef Py_ssize_t i, j, n = self.n, k = self.k
        cdef bint nonnegative = self.nonnegative
        if k == 1:
            for j in range(n):
                alive[j] |= gradient_bound(gradient, j, nonnegative) > lam
            return 0
        for j in range(n):
            for i in range(k):
                self.scratch[i] = gradient_bound(gradient, j * k + i, nonnegative)
            alive[j] |= euclidean_norm(self.scratch, k) > lam
        return 0


cdef inline double gradient_bound(Box gradient, Py_ssize_t i, bint nonnegative) noexcept nogil:
    """A bound on how hard the loss draws entry i from 0 in a direction that it may take."""
    if nonnegative:
        return max(gradient.radius[i] - gradient.centre[i], 0.0)
    return gradient.radius[i] + fabs(gradient.centre[i])


def simplex_projection(cnp.ndarray v, double z):
    """The projection max(v - t, 0) of a contiguous vector on {x ≥ 0, Σx_j = z}, and t."""
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, v.shape, cnp.NPY_DOUBLE, 0)
    cdef const double* source = doubles_of(v)
    cdef double* x = <double*> cnp.PyArray_DATA(result)
    cdef Py_ssize_t j, n = v.shape[0]
    cdef double t
    with nogil:
        t = simplex_threshold(source, n, z, x)
        for j in range(n):
            x[j] = max(source[j] - t, 0.0)
    return result, t
