from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.workspace cimport Workspace


cdef struct StoppingRule:
    # A pass gains δᵀHδ by its move δ. The passes stop when one gains no more than `enough`, or than
    # `forcing` times the first, or when `budget` is spent.
    double enough, forcing
    Py_ssize_t budget
    bint afresh  # the last step disappointed, so an old Hessian will not do
    Py_ssize_t passes
    double first, last


cdef class InnerSolver(Workspace):
    cdef Iterate state

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil


cdef inline bint finished(StoppingRule* rule, double gain) noexcept nogil:
    """Count a pass."""
    if rule.passes == 0:
        rule.first = gain
    rule.passes += 1
    rule.last = gain
    return rule.passes >= rule.budget or not (
        gain > rule.enough and gain > rule.forcing * rule.first
    )
