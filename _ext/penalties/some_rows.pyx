"""A penalty on some rows of the coefficients, which leaves the others unpenalised."""

from libc.string cimport memcpy, memset

from slep._ext.core.features cimport Features, every_feature, feature
from slep._ext.penalties.penalty cimport Box, Penalty


cdef class SomeRows(Penalty):
    """Ω(x[rows]), for ascending rows of n."""

    cdef Penalty inner
    cdef Py_ssize_t* rows
    cdef Py_ssize_t* own  # each feature's place among the rows, or -1
    cdef Py_ssize_t* inner_index  # the live ones of those places
    cdef Py_ssize_t* positions  # and where they are among the live features
    cdef double* entries
    cdef double* radius
    cdef unsigned char* inner_alive

    def __init__(self, Penalty inner not None, rows, Py_ssize_t n):
        cdef Py_ssize_t i, count = inner.n
        Penalty.__init__(self, n, inner.k)
        self.inner, self.screens, self.rows = inner, inner.screens, self.hold_indices(rows)
        self.screen_cost = inner.screen_cost
        self.own = <Py_ssize_t*> memset(self.integers(n), 255, n * sizeof(Py_ssize_t))
        for i in range(count):
            self.own[self.rows[i]] = i
        self.inner_index, self.positions = self.integers(count), self.integers(count)
        self.entries, self.radius = self.doubles(count * self.k), self.doubles(count * self.k)
        self.inner_alive = <unsigned char*> self.reserve(count)
        self.restrict(every_feature(n))

    cdef int restrict(self, Features live) except -1 nogil:
        cdef Py_ssize_t i, place, count = 0
        self.live = live
        for i in range(live.count):
            place = self.own[feature(live, i)]
            if place >= 0:
                self.inner_index[count], self.positions[count] = place, i
                count += 1
        if live.index == NULL:
            return self.inner.restrict(every_feature(count))
        return self.inner.restrict(Features(self.inner_index, count))

    cdef double value(self, const double* x) except? -1 nogil:
        gather(self.entries, x, self.positions, self.inner.live.count, self.k)
        return self.inner.value(self.entries) if self.inner.live.count else 0

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t i, k = self.k, count = self.inner.live.count
        if count:
            gather(self.entries, x, self.positions, count, k)
            self.inner.prox(self.entries, tau)
        for i in range(count):
            memcpy(x + self.positions[i] * k, self.entries + i * k, k * sizeof(double))
        return 0

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        cdef Py_ssize_t i, j, count = self.inner.n
        gather(self.entries, gradient.centre, self.rows, count, self.k)
        gather(self.radius, gradient.radius, self.rows, count, self.k)
        for i in range(count):
            self.inner_alive[i] = alive[self.rows[i]]
        self.inner.screen(Box(self.entries, self.radius), lam, self.inner_alive)
        for j in range(self.n):
            alive[j] = 1 if self.own[j] < 0 else self.inner_alive[self.own[j]]
        return 0


cdef inline void gather(
    double* out, const double* x, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t k
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        memcpy(out + i * k, x + rows[i] * k, k * sizeof(double))
