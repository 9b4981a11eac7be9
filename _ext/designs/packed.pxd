from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Column
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.matrix cimport Matrix


cdef struct Price:
    # Nanoseconds, as a Matrix counts them.
    double use  # one product with the columns; Inf if they do not fit in the store
    double packing  # packing those that are not packed yet


cdef class PackedColumns(Workspace):
    cdef Matrix matrix
    cdef ThreadPool pool
    cdef Column* fetched
    cdef Column* every
    cdef Py_ssize_t* offsets
    cdef Py_ssize_t* packed
    cdef double* values
    cdef int* rows
    cdef Workspace store, listing
    cdef Py_ssize_t capacity, room, used, count, fetchable
    cdef double column_cost, forgone

    cdef Py_ssize_t footprint(self, Py_ssize_t j) noexcept nogil
    cdef Price price(self, Features features) noexcept nogil
    cdef bint pay_off(self, Features features, double product_cost) noexcept nogil
    cdef const Column* fetch(self, Features features) except NULL nogil
    cdef bint can_lend(self, Py_ssize_t size, Py_ssize_t columns) noexcept nogil
    cdef double* lend(self, Py_ssize_t size) except NULL
    cdef int admit(self, Features features) except -1 nogil
    cdef int lengthen_list(self, Py_ssize_t count) except -1
    cdef int grow(self, Py_ssize_t entries) except -1
    cdef void keep_only(self, Features features) noexcept nogil
