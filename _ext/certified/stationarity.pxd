from slep._ext.certified.iterate cimport Iterate
from slep._ext.certified.newton cimport Newton
from slep._ext.core.workspace cimport Workspace


cdef class Stationarity(Workspace):
    cdef Iterate state
    cdef Newton newton
    cdef double* weights
    cdef const double* lengths
    cdef const Py_ssize_t* columns
    cdef bint nonnegative
    cdef readonly double residual
    cdef double least_slope, least_residual, least_objective, due
    cdef Py_ssize_t idle

    cdef void begin(self) noexcept nogil
    cdef int measure(self, double objective) except -1 nogil
    cdef bint is_stuck(self, Py_ssize_t budget) noexcept nogil
    cdef int step(self, double tol, double forcing, Py_ssize_t budget, bint afresh) except -1 nogil
