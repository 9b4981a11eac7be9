"""A penalty with the constraint x ≥ 0."""

from slep._ext.core.features cimport Features
from slep._ext.penalties.penalty cimport Box, Penalty


cdef class Nonnegative(Penalty):
    """Ω on x ≥ 0, where clipping at 0 `before` or after Ω's proximal step gives the joint one.

    Before is right if Ω grows with every magnitude, and after if its step preserves order.
    """

    cdef Penalty inner
    cdef bint before
    cdef double* zero

    def __init__(self, Penalty inner not None, bint before):
        Penalty.__init__(self, inner.n, inner.k)
        self.inner, self.before, self.screens = inner, before, inner.screens
        self.zero, self.screen_cost = self.zeros(self.n * self.k), inner.screen_cost

    cdef int restrict(self, Features live) except -1 nogil:
        self.live = live
        return self.inner.restrict(live)

    cdef double value(self, const double* x) except? -1 nogil:
        return self.inner.value(x)

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t i
        if not self.before:
            self.inner.prox(x, tau)
        for i in range(self.live.count * self.k):
            x[i] = x[i] if x[i] > 0 else 0
        return self.inner.prox(x, tau) if self.before else 0

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        if not self.before:
            return Penalty.dual_norm_above(self, v, tau)
        cdef double* clipped = self.spare()
        cdef Py_ssize_t i
        for i in range(self.live.count * self.k):
            clipped[i] = v[i] if v[i] > 0 else 0
        return self.inner.dual_norm_above(clipped, tau)

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        # On either ground, the proximal point grows as the gradient falls.
        cdef double* lowest = self.spare()
        cdef Py_ssize_t i
        for i in range(self.n * self.k):
            lowest[i] = min(gradient.centre[i] - gradient.radius[i], 0.)
        return self.inner.screen(Box(lowest, self.zero), lam, alive)
