from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Rows
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.simd.lines cimport Lines


cdef struct Residual:
    # `write` makes r on some rows, from the prediction on them. Threads call it at once.
    void (*write)(void* context, Rows rows, const double* prediction, double* r) noexcept nogil
    void* context


cdef class Sweep(Workspace):
    cdef Design design
    cdef readonly Py_ssize_t passes
    cdef bint has_rows
    cdef Lines lines
    cdef Residual residual
    cdef double* prediction

    cdef Features choose(self, const double* x, Features live) noexcept nogil
    cdef int run(
        self, Features wanted, Residual residual, double* prediction, double* gradient
    ) except -1 nogil

    cdef void take_rows(
        self, Rows rows, Py_ssize_t runs, Py_ssize_t gap, double* sums
    ) noexcept nogil
    cdef void take_pieces(self, Rows rows, double* sums) noexcept nogil
    cdef double respond(self, Rows rows, double* r) noexcept nogil
