from libc.math cimport sqrt

from slep._ext.core.features cimport Features, feature
from slep._ext.penalties.penalty cimport Penalty


cdef class ColumnNorms(Penalty):
    cdef const double* weights
    cdef const Py_ssize_t* columns


cdef inline Py_ssize_t column_end(
    const Py_ssize_t* columns, Features live, Py_ssize_t first
) noexcept nogil:
    """The position after the live features that share the column of the one at `first`."""
    cdef Py_ssize_t stop = first + 1, column = columns[feature(live, first)]
    while stop < live.count and columns[feature(live, stop)] == column:
        stop += 1
    return stop


cdef inline double norm(
    const double* x, Py_ssize_t first, Py_ssize_t stop, Py_ssize_t k
) noexcept nogil:
    """Of the first entries of the rows from `first` to `stop`."""
    cdef Py_ssize_t i
    cdef double squares = 0
    for i in range(first, stop):
        squares += x[i * k] * x[i * k]
    return sqrt(squares)
