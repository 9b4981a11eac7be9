"""Gradient steps whose proximal points are only as accurate as the steps are long."""

cimport cython

from slep._ext.certified.inner.inner_solver cimport InnerSolver, StoppingRule
from slep._ext.penalties.overlapping cimport Overlapping
from slep._ext.penalties.overlapping_norms cimport Norms

# The share of its first gap that a proximal step may leave.
cdef double ROUGHNESS = 0.05


@cython.final
cdef class Inexact(InnerSolver):
    """Runs another solver on a penalty that holds these overlapping groups.

    The first proximal step is exact. Each later one starts from the last, so its first gap measures
    how far the solver has moved. One exact step at the end leaves exact zeros, and the norms that
    the certificate reads.
    """

    cdef InnerSolver inner
    cdef Norms norms

    def __init__(self, InnerSolver inner not None, Overlapping groups not None):
        InnerSolver.__init__(self, inner.state)
        self.inner, self.norms = inner, groups.norms

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil:
        cdef StoppingRule once = StoppingRule(0, 0, 1, False, 0, 0, 0)
        self.norms.roughness, self.norms.is_warm = ROUGHNESS, False
        try:
            self.inner.minimise(z, rule)
        finally:
            self.norms.roughness = 0
        return self.inner.minimise(z, &once)
