from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Column, Layout
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.designs.matrix cimport Matrix


cdef int correlate_listed(
    ThreadPool pool, Matrix matrix, const Column* columns, Py_ssize_t count, Layout layout,
    const double* r, double* out, double* scratch,
) except -1 nogil
cdef int combine_listed(
    ThreadPool pool, Matrix matrix, const Column* columns, Py_ssize_t count, Layout layout,
    const double* x, double* out, double* scratch,
) except -1 nogil
cdef int multiply_whole(
    ThreadPool pool, Matrix matrix, Layout layout, const double* x, double* out
) except -1 nogil
cdef int correlate_whole(
    ThreadPool pool, Matrix matrix, Layout layout, const double* r, double* out
) except -1 nogil
cdef int take_moments(
    ThreadPool pool, Matrix matrix, Layout layout, const double* factors, const double* weights,
    double* out,
) except -1 nogil
cdef int pack_columns(
    ThreadPool pool, Matrix matrix, Features wanted, const Py_ssize_t* offsets, double* values,
    int* rows
) except -1 nogil
