from slep._ext.certified.inner.arena cimport Arena
from slep._ext.core.workspace cimport Workspace


cdef enum:
    MEMORY = 8


cdef class Anderson(Workspace):
    cdef Arena arena
    cdef Py_ssize_t size, length, count, slot
    cdef double* points
    cdef double* residuals
    cdef float* images
    cdef double* point
    cdef float* image
    cdef double[MEMORY * MEMORY] gram

    cdef int reset(self, Py_ssize_t size, Py_ssize_t length) except -1 nogil
    cdef double* next_residual(self) noexcept nogil
    cdef bint extrapolate(self, const double* point, const float* image) noexcept nogil
