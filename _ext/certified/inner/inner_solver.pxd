from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.workspace cimport Workspace


cdef struct Effort:
    # A pass gains δᵀHδ by its move δ. The passes stop when one gains no more than `enough`, or than
    # `forcing` times the first, or when `budget` is spent.
    double enough, forcing
    Py_ssize_t budget
    bint afresh  # the last step disappointed, so an old Hessian will not do
    Py_ssize_t passes
    double first, last


cdef class Model(Workspace):
    cdef Iterate at

    cdef bint minimise(self, double* z, Effort* effort) except -1 nogil


cdef inline bint finished(Effort* effort, double gain) noexcept nogil:
    """Count a pass."""
    if effort.passes == 0:
        effort.first = gain
    effort.passes += 1
    effort.last = gain
    return effort.passes >= effort.budget or not (
        gain > effort.enough and gain > effort.forcing * effort.first
    )
