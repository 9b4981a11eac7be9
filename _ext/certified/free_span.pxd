from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Column, Layout
from slep._ext.core.workspace cimport Workspace


cdef class FreeSpan(Workspace):
    cdef Iterate state
    cdef object source, member_array, vectors
    cdef const unsigned char* unpenalised
    cdef unsigned char* members
    cdef bint nonnegative, everything, load_is_due
    cdef double rounding, due

    cdef Layout layout
    cdef Column* dense
    cdef Features sparse
    cdef Py_ssize_t rank, size
    cdef double condition
    cdef const double* magnitudes

    cdef double* lengths
    cdef double* rates
    cdef double* residual
    cdef double* direction
    cdef double* step
    cdef double* change
    cdef double* weighed
    cdef double* move

    cdef bint project(self, double* dual, double* gradient) except -1 nogil
    cdef bint project_on_members(self, double* dual, bint changed) except -1 nogil
    cdef bint choose_members(self) noexcept nogil
    cdef int load(self, basis) except -1
    cdef int precondition(self) except -1 nogil
    cdef bint orthogonalise_uncentred(self, double* dual, double length) except -1 nogil
    cdef bint orthogonalise(self, double* dual, double length) except -1 nogil
    cdef int predict(self, const double* step) except -1 nogil
    cdef double correlate(self, const double* dual) except -1 nogil
    cdef double cancelled(self) noexcept nogil
