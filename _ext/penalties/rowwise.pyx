"""A penalty on vectors, applied to each row of a matrix."""

from libc.string cimport memchr, memset

from slep._ext.penalties.penalty cimport Box, Penalty


cdef class RowWise(Penalty):
    """Σ_j Ω(row j) over n rows, for a penalty Ω that keeps nothing from one call to the next."""

    cdef Penalty inner
    cdef unsigned char* flags

    def __init__(self, Penalty inner not None, Py_ssize_t n):
        Penalty.__init__(self, n, inner.n)
        self.inner, self.screens = inner, inner.screens
        self.flags = <unsigned char*> self.reserve(self.k)

    cdef double value(self, const double* x) except? -1 nogil:
        cdef Py_ssize_t j
        cdef double result = 0
        for j in range(self.live.count):
            result += self.inner.value(x + j * self.k)
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t j
        for j in range(self.live.count):
            self.inner.prox(x + j * self.k, tau)
        return 0

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        cdef Py_ssize_t j, k = self.k
        for j in range(self.n):
            if not alive[j]:
                memset(self.flags, 0, k)
                self.inner.screen(
                    Box(gradient.centre + j * k, gradient.radius + j * k), lam, self.flags
                )
                alive[j] = memchr(self.flags, 1, k) != NULL
        return 0
