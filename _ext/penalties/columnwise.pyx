"""A penalty on vectors, applied to each column of a matrix."""

from libc.string cimport memcmp, memcpy

from slep._ext.core.features cimport Features
from slep._ext.penalties.penalty cimport Box, Penalty


cdef class ColumnWise(Penalty):
    """Σ_l Ω(column l) over k columns, for an Ω that keeps nothing from one call to the next."""

    cdef Penalty inner
    cdef double* column
    cdef double* radius
    cdef unsigned char* before

    def __init__(self, Penalty inner not None, Py_ssize_t k):
        Penalty.__init__(self, inner.n, k)
        self.inner, self.screens = inner, inner.screens
        self.column, self.radius = self.doubles(self.n), self.doubles(self.n)
        self.before = <unsigned char*> self.reserve(self.n)

    cdef int restrict(self, Features live) except -1 nogil:
        self.live = live
        return self.inner.restrict(live)

    cdef double value(self, const double* x) except? -1 nogil:
        cdef Py_ssize_t task
        cdef double result = 0
        for task in range(self.k):
            copy(self.column, 1, x + task, self.k, self.live.count)
            result += self.inner.value(self.column)
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t task
        for task in range(self.k):
            copy(self.column, 1, x + task, self.k, self.live.count)
            self.inner.prox(self.column, tau)
            copy(x + task, self.k, self.column, 1, self.live.count)
        return 0

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        # A row that one column revives is live in the others too, where it may revive more.
        cdef Py_ssize_t task = 0, unchanged = 0
        while unchanged < self.k:
            copy(self.column, 1, gradient.centre + task, self.k, self.n)
            copy(self.radius, 1, gradient.radius + task, self.k, self.n)
            memcpy(self.before, alive, self.n)
            self.inner.screen(Box(self.column, self.radius), lam, alive)
            unchanged = 1 if memcmp(self.before, alive, self.n) else unchanged + 1
            task = (task + 1) % self.k
        return 0


cdef inline void copy(
    double* out, Py_ssize_t out_step, const double* source, Py_ssize_t step, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        out[i * out_step] = source[i * step]
