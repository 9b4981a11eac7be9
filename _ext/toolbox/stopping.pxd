from slep._ext.core.workspace cimport Workspace


cdef enum Rule:
    OBJECTIVE_CHANGE
    RELATIVE_OBJECTIVE_CHANGE
    OBJECTIVE_TARGET
    STEP
    RELATIVE_STEP
    NEVER


cdef class Progress(Workspace):
    cdef Rule rule
    cdef double tolerance, limit, restart_period, due
    cdef Py_ssize_t count, capacity
    cdef double* objectives
    cdef double* constants

    cdef int record(self, double objective, double L) except -1 nogil
    cdef bint is_over(self, const double* now, const double* before, Py_ssize_t size) noexcept nogil
    cdef bint restart_is_due(self) noexcept nogil
    cdef int grow(self) except -1


cdef int overflow() except -1 nogil
