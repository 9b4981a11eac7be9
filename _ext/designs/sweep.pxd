from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Rows
from slep._ext.core.thread_pool cimport Part
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.simd.lines cimport Lines, Response


cdef struct Residual:
    # `write` makes r on some rows, from the prediction on them. Threads call it at once.
    void (*write)(void* context, Rows rows, const double* prediction, double* r) noexcept nogil
    void* context


cdef struct LassoStep:
    # x = search - (gradient + ridge·search)/L, moved towards 0 by `cut`, or to at least 0.
    const double* search  # NULL if there is no such step
    double ridge, L, cut
    bint nonnegative


cdef class Sweep(Workspace):
    cdef Design design
    cdef readonly Py_ssize_t passes
    cdef bint has_rows
    cdef Lines lines
    cdef Residual residual
    cdef double* prediction
    cdef LassoStep lasso
    cdef Features live
    cdef const double* r
    cdef double r_total
    cdef double* gradient

    cdef bint can_step(self, Features live) noexcept nogil
    cdef int step(
        self, Features live, const double* r, LassoStep lasso, double* gradient, double* prediction
    ) except -1 nogil
    cdef void finish_step(self, const double* x) noexcept nogil
    cdef double coefficient(self, Py_ssize_t i, double product) noexcept nogil

    cdef Features choose(self, const double* x, Features live, bint by_pieces) noexcept nogil
    cdef int run(
        self, Features wanted, Residual residual, double* prediction, double* gradient
    ) except -1 nogil

    cdef int take_quartets(self, Part part, const double* given, Response respond) except -1 nogil
    cdef void take_rows(
        self, Rows rows, Py_ssize_t runs, Py_ssize_t gap, double* sums
    ) noexcept nogil
    cdef void take_pieces(self, Rows rows, double* sums) noexcept nogil
    cdef void normalise(self, Rows rows) noexcept nogil
    cdef double respond(self, Rows rows, double* r) noexcept nogil
