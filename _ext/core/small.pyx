"""Steps that set up a small fit, for which NumPy's fixed cost would exceed the work.

Resampling makes such fits by the thousand, and in threads, where time with the GIL is time that no
other thread can use.
"""

cimport numpy as cnp
from libc.math cimport INFINITY

from slep._ext.core.arrays cimport indices_of
from slep._ext.core.features cimport Features, feature

cnp.import_array()

# Rows are gathered this many at a time: a cache line of each column.
cdef enum:
    BLOCK = 8


def extent(values):
    """The least and the greatest of some doubles, none of which is NaN."""
    cdef cnp.ndarray array = cnp.PyArray_FROMANY(
        values, cnp.NPY_DOUBLE, 0, 0, cnp.NPY_ARRAY_CARRAY_RO
    )
    cdef const double* entries = <double*> cnp.PyArray_DATA(array)
    cdef double least = INFINITY, greatest = -INFINITY
    cdef Py_ssize_t i
    for i in range(cnp.PyArray_SIZE(array)):
        least, greatest = min(entries[i], least), max(entries[i], greatest)
    return least, greatest


cpdef bint are_rows(value, Py_ssize_t m):
    """Whether this is a contiguous vector of intp, each from 0 to m - 1."""
    if not is_plain(value, cnp.NPY_INTP, 1) or not cnp.PyArray_IS_C_CONTIGUOUS(value):
        return False
    cdef const size_t* rows = <size_t*> cnp.PyArray_DATA(value)
    cdef Py_ssize_t i
    for i in range(len(value)):
        if rows[i] >= <size_t> m:
            return False
    return True


def gathered(cnp.ndarray matrix not None, cnp.ndarray rows not None, columns=None):
    """matrix[rows][:, columns], in column-major order if it holds doubles."""
    if not (
        is_plain(matrix, cnp.NPY_DOUBLE, 2) and are_rows(rows, matrix.shape[0])
        and (columns is None or are_rows(columns, matrix.shape[1]))
    ):
        return matrix[rows] if columns is None else matrix[rows[:, None], columns]
    cdef Py_ssize_t m = rows.shape[0], n = matrix.shape[1] if columns is None else len(columns)
    cdef cnp.npy_intp[2] shape = [m, n]
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(2, shape, cnp.NPY_DOUBLE, 1)
    cdef const Py_ssize_t* chosen = indices_of(rows)
    cdef Features wanted = Features(indices_of(columns), n)
    cdef const char* source = <char*> cnp.PyArray_DATA(matrix)
    cdef double* out = <double*> cnp.PyArray_DATA(result)
    cdef Py_ssize_t down = matrix.strides[0], across = matrix.strides[1]
    cdef Py_ssize_t i, j, block, first, place
    cdef const char* lines[BLOCK]
    with nogil:
        if m < BLOCK or down == sizeof(double):
            for j in range(n):
                place = feature(wanted, j) * across
                for i in range(m):
                    out[j * m + i] = (<double*> (source + place + chosen[i] * down))[0]
        else:
            for block in range((m + BLOCK - 1) // BLOCK):
                first = min(block * BLOCK, m - BLOCK)  # the last block may overlap the one before
                for i in range(BLOCK):
                    lines[i] = source + chosen[first + i] * down
                for j in range(n):
                    place = feature(wanted, j) * across
                    for i in range(BLOCK):
                        out[j * m + first + i] = (<double*> (lines[i] + place))[0]
    return result


cdef inline bint is_plain(value, int kind, int ndim):
    return (
        cnp.PyArray_CheckExact(value)
        and cnp.PyArray_TYPE(value) == kind
        and cnp.PyArray_NDIM(value) == ndim
        and cnp.PyArray_ISBEHAVED_RO(value)
    )
