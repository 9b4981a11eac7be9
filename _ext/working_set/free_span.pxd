from slep._ext.working_set.iterate cimport Iterate
from slep._ext.workspace cimport Workspace


cdef class FreeSpan(Workspace):
    cdef Iterate at
    cdef const unsigned char* unpenalised
    cdef bint nonnegative, everything, built
    cdef unsigned char* members
    cdef double* basis
    cdef double* column
    cdef double* weighted
    cdef double* unit
    cdef Py_ssize_t* ranks
    cdef Py_ssize_t capacity

    cdef bint is_free(self, Py_ssize_t entry) noexcept nogil
    cdef int project(self, double* dual) except -1 nogil
    cdef bint choose_members(self) noexcept nogil
    cdef int build(self) except -1 nogil
    cdef void append(self, Py_ssize_t task) noexcept nogil
