from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.cover cimport Group


cdef class System(Workspace):
    cdef Group** groups
    cdef Py_ssize_t count, products, capacity
    cdef Features cells
    cdef bint is_chain
    cdef Py_ssize_t wait  # the products to make before a factor is considered again
    cdef double usual_products  # of an iterative solve
    cdef double due
    # By cell. The first two are 0 outside `cells`.
    cdef double* cubes
    cdef double* spread
    cdef double* sums
    # By group.
    cdef double* damped
    cdef double* right
    cdef double* vectors
    cdef Py_ssize_t* firsts
    cdef Py_ssize_t* origins  # entry (i, h) of the factor is at origins[i] + h
    cdef double* factor

    cdef int solve(self, double forcing) except -1 nogil
    cdef bint find_envelope(self) except -1 nogil
    cdef void write_row(self, Py_ssize_t i, double* row) noexcept nogil
    cdef int eliminate(self) except -1 nogil
    cdef int iterate(self, double forcing) except -1 nogil
    cdef void approximate(self) noexcept nogil
    cdef void precondition(self, const double* vector, double* out) noexcept nogil
    cdef void curve(self, const double* step, double* out) noexcept nogil
    cdef void clear(self, double* values) noexcept nogil
