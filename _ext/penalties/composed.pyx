"""Multiples of penalties, and sums whose proximal step is that of each term in turn."""

from libc.math cimport fabs
from libc.string cimport memcpy, memset

from slep._ext.core.features cimport Features, flagged
from slep._ext.penalties.penalty cimport Box, Face, Penalty
from slep._ext.simd.vectors cimport largest_magnitude, scale_and_shift


cdef class Scaled(Penalty):
    """factor·Ω, for a positive factor."""

    cdef readonly Penalty inner
    cdef double factor

    def __init__(self, Penalty inner not None, double factor):
        Penalty.__init__(self, inner.n, inner.k)
        self.inner, self.factor, self.screens = inner, factor, inner.screens
        self.screen_cost, self.has_faces = inner.screen_cost, inner.has_faces

    cdef int restrict(self, Features live) except -1 nogil:
        self.live = live
        return self.inner.restrict(live)

    cdef double value(self, const double* x) except? -1 nogil:
        return self.factor * self.inner.value(x)

    cdef int prox(self, double* x, double tau) except -1 nogil:
        return self.inner.prox(x, self.factor * tau)

    cdef double dual_norm(self, const double* v) except -1 nogil:
        return self.inner.dual_norm(v) / self.factor

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        cdef double found = self.inner.dual_norm_above(v, self.factor * tau)
        return found / self.factor if found > self.factor * tau else tau

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        return self.inner.screen(gradient, self.factor * lam, alive)

    cdef Py_ssize_t count_edges(self) except -1 nogil:
        return self.inner.count_edges()

    cdef int find_face(self, const double* x, Face* face) except -1 nogil:
        self.inner.find_face(x, face)
        scale_and_shift(face.slopes, face.slopes, self.factor, 0, face.count)
        return 0


cdef class Composed(Penalty):
    """Ω₁ + Ω₂, where the step of Ω₂ leaves the subgradients of Ω₁ valid (Yu, 2013).

    The step of Ω₂ must keep zeros, and grow with every magnitude. So must that of Ω₁, unless it
    `fuses` entries within each row, or `ties` rows together.

    The promise of `screen` is the narrow one of `Latent`.
    """

    cdef readonly Penalty first, second
    cdef bint fuses, ties
    cdef unsigned char* flags
    cdef Py_ssize_t* index
    cdef double* rows
    cdef double* largest
    cdef double* zero

    def __init__(self, Penalty first not None, Penalty second not None, bint fuses, bint ties):
        cdef Py_ssize_t size = first.n * first.k
        Penalty.__init__(self, first.n, first.k)
        self.first, self.second, self.fuses, self.ties = first, second, fuses, ties
        self.screens, self.screen_cost = first.screens and second.screens, first.screen_cost
        self.flags = <unsigned char*> self.zeros(self.n // 8 + 2)
        self.index = self.integers(self.n + 8)
        self.rows, self.largest = self.doubles(size), self.doubles(size)
        self.zero = self.zeros(size)

    cdef int restrict(self, Features live) except -1 nogil:
        self.live = live
        self.first.restrict(live)
        return self.second.restrict(live)

    cdef double value(self, const double* x) except? -1 nogil:
        return self.first.value(x) + self.second.value(x)

    cdef int prox(self, double* x, double tau) except -1 nogil:
        self.first.prox(x, tau)
        return self.second.prox(x, tau)

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        """Ω₂ screens at the largest magnitudes that the step of Ω₁ can leave."""
        cdef Py_ssize_t i, j, entry, k = self.k
        cdef double margin = 0
        if self.ties:
            return self.first.screen(gradient, lam, alive)
        memcpy(self.flags, alive, self.n)
        self.first.screen(gradient, lam, self.flags)
        cdef Features left = flagged(self.flags, self.n, self.index)
        for i in range(left.count):
            j = left.index[i] * k
            for entry in range(k):
                self.rows[i * k + entry] = -gradient.centre[j + entry] if self.fuses else (
                    fabs(gradient.centre[j + entry]) + gradient.radius[j + entry]
                )
        if left.count:
            self.first.restrict(left)
            self.first.prox(self.rows, lam)
            self.first.restrict(self.live)
        memset(self.largest, 0, self.n * k * sizeof(double))
        for i in range(left.count):
            j = left.index[i] * k
            if self.fuses:  # no entry of such a step moves further than the entries of its row do
                margin = largest_magnitude(gradient.radius + j, k)
            for entry in range(k):
                self.largest[j + entry] = -fabs(self.rows[i * k + entry]) - margin
        self.second.screen(Box(self.largest, self.zero), lam, alive)
        for j in range(self.n):
            alive[j] &= self.flags[j]
        return 0
