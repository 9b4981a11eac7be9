"""The fused lasso penalty along each row of a matrix."""

from libc.math cimport fabs
from libc.string cimport memchr, memset

from slep._ext.penalties.fused cimport Fused
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.penalties.total_variation cimport denoise
from slep._ext.simd.vectors cimport absolute_sum, soft_threshold


cdef class FusedRows(Penalty):
    """l1·Σ|x| + fusion·Σ|x_{j,l+1} - x_{j,l}| over n rows of k entries."""

    cdef Fused row
    cdef unsigned char* flags
    cdef const double* no_radius

    def __init__(self, Py_ssize_t n, Py_ssize_t k, double l1, double fusion):
        Penalty.__init__(self, n, k)
        self.row = Fused(k, l1, fusion)
        self.screens = self.row.screens
        self.flags = <unsigned char*> self.reserve(k)
        self.no_radius = self.zeros(k)

    cdef double value(self, const double* x) except? -1 nogil:
        cdef Py_ssize_t i, j, k = self.k
        cdef double jumps = 0, in_row
        for j in range(self.live.count):
            in_row = 0
            for i in range(j * k + 1, (j + 1) * k):
                in_row += fabs(x[i] - x[i - 1])
            jumps += in_row
        return self.row.l1 * absolute_sum(x, self.live.count * k) + self.row.fusion * jumps

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t i, j, k = self.k
        cdef double largest, cut = tau * self.row.l1
        for j in range(self.live.count):
            largest = 0
            for i in range(j * k, (j + 1) * k):
                largest = max(largest, fabs(x[i]))
            if largest <= cut:  # denoising stays within the range of the row
                continue
            if k < 8 or self.may_move(Box(x + j * k, self.no_radius), tau):
                denoise(x + j * k, x + j * k, k, tau * self.row.fusion, self.row.scratch)
            else:
                memset(x + j * k, 0, k * sizeof(double))
        soft_threshold(x, x, cut, self.live.count * k)
        return 0

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        cdef Py_ssize_t j, k = self.k
        for j in range(self.n):
            if not alive[j]:
                alive[j] = self.may_move(Box(gradient.centre + j * k, gradient.radius + j * k), lam)
        return 0

    cdef bint may_move(self, Box gradient, double lam) except -1 nogil:
        """Whether a row may leave 0. From 8 entries on, this test before the step pays."""
        memset(self.flags, 0, self.k)
        self.row.screen(gradient, lam, self.flags)
        return memchr(self.flags, 1, self.k) != NULL
