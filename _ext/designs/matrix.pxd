from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Column, Moments, Rows
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.core.workspace cimport Workspace


cdef class Matrix(Workspace):
    cdef readonly Py_ssize_t m, n
    cdef readonly Py_ssize_t entries
    cdef readonly object array  # the 2-D array, if A is one
    cdef readonly bint opaque, sparse, in_place, by_rows, selective, compact
    cdef int* sizes  # of the columns, if sparse
    cdef double entry_cost, product_cost, pack_cost, pack_overhead, call_cost

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil
    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil
    cdef int correlate_listed(
        self, ThreadPool pool, Rows rows, Features wanted, Py_ssize_t count, const double* r,
        double* out,
    ) except -1 nogil
    cdef bint is_tiled(self, Py_ssize_t count) noexcept nogil
    cdef int moments(self, Rows rows, Moments moments) except -1 nogil
    cdef const double* row(
        self, Py_ssize_t i, Py_ssize_t first, Py_ssize_t count, double* scratch
    ) except NULL nogil
    cdef Column column(self, Py_ssize_t j) noexcept nogil
    cdef void columns(self, Features wanted, Column* out) noexcept nogil
    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil
