from libc.math cimport sqrt

from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace


cdef class Blocks(Workspace):
    cdef Features live
    cdef Py_ssize_t count, size
    cdef Py_ssize_t* starts
    cdef Py_ssize_t* order
    cdef Py_ssize_t* keys

    cdef int cut(self, Features live) except -1 nogil
    cdef int prox(self, Py_ssize_t block, double* x, double tau) except -1 nogil
    cdef double value(self, Py_ssize_t block, const double* x) except? -1 nogil
    cdef int rest(self) except -1 nogil


cdef inline void clip(double* x, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        x[i] = x[i] if x[i] > 0 else 0


cdef inline void shorten(double* x, Py_ssize_t size, double cut) noexcept nogil:
    """The proximal point of cut·‖x‖."""
    cdef Py_ssize_t i
    cdef double norm = 0, kept
    for i in range(size):
        norm += x[i] * x[i]
    norm = sqrt(norm)
    kept = 1 - cut / norm if norm > cut else 0
    for i in range(size):
        x[i] = kept * x[i] + 0.  # never -0
