from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.cholesky cimport SubsetCholesky
from slep._ext.core.layout cimport Column
from slep._ext.core.workspace cimport Workspace


cdef inline double damped(double diagonal, double ridge) noexcept nogil:
    """Raising it by this share keeps dependent columns apart, and moves no fixed point."""
    return max(diagonal * (1 + 1e-11) + ridge, 1e-290)


cdef class Gram(Workspace):
    cdef Iterate state
    cdef SubsetCholesky factor
    cdef double* matrix
    cdef Py_ssize_t count, capacity, revision
    cdef Py_ssize_t* entries
    cdef Py_ssize_t* slots
    cdef double scale, frozen_total
    cdef double* frozen
    cdef double* frozen_hessian

    cdef unsigned char* is_live
    cdef double* panel
    cdef double* column
    cdef double* products

    cdef bint suits(self) noexcept nogil
    cdef bint pays(self) noexcept nogil
    cdef int update(self, bint afresh) except -1 nogil
    cdef inline Py_ssize_t live_entry(self, Py_ssize_t i) noexcept nogil
    cdef int freeze(self) except -1 nogil
    cdef void empty(self) noexcept nogil
    cdef void evict(self) noexcept nogil
    cdef void move(self, Py_ssize_t source, Py_ssize_t target) noexcept nogil
    cdef int grow(self, Py_ssize_t capacity) except -1
    cdef int extend(self, Py_ssize_t first) except -1 nogil
    cdef void weigh(self, Py_ssize_t j, Column column, double* out) noexcept nogil
    cdef void set_row(self, Py_ssize_t slot, double* products, Py_ssize_t step) noexcept nogil
