from slep._ext.certified.free_span cimport FreeSpan
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.workspace cimport Workspace


cdef class Certificate(Workspace):
    cdef Iterate state
    cdef FreeSpan span
    cdef object unpenalised, free_columns
    cdef bint nonnegative
    cdef double rounding
    cdef const double* dual
    cdef const double* dual_gradient
    cdef double* projected
    cdef double* move
    cdef double* projected_gradient
    cdef double* negative_gradient

    cdef double gap(self) except -1 nogil
    cdef double gap_of(self, found) except -1
    cdef double rounded_up(self, double gap) noexcept nogil
    cdef bint has_free_entries(self) noexcept nogil
    cdef int reserve_dual(self) except -1
    cdef bint choose_dual(self) except -1 nogil
    cdef double scaled_gap(self) except -1 nogil
    cdef double ridge_gap(self) except -1 nogil
