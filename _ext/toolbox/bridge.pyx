"""The steps that every call from MATLAB takes; ``slep.bridge`` describes the protocol.

They are compiled because in Python they cost four times as much as a kernel on five entries.
"""

cimport numpy as cnp
from cpython.bytes cimport PyBytes_AsString, PyBytes_FromStringAndSize
from libc.string cimport memcpy

from array import array

cnp.import_array()


cdef cnp.ndarray upright(cnp.ndarray given, bint as_row):
    cdef cnp.npy_intp[2] shape = [1, 1]
    cdef cnp.PyArray_Dims axes = cnp.PyArray_Dims(&shape[0], 2)
    if given.ndim > 1:
        return given
    shape[as_row] = cnp.PyArray_SIZE(given)
    return cnp.PyArray_Newshape(given, &axes, cnp.NPY_CORDER)


def as_matrix(value, bint as_row):
    """Numbers as an array of doubles with at least two axes. A vector becomes a row or a column."""
    return upright(cnp.PyArray_FROM_OT(value, cnp.NPY_DOUBLE), as_row)


def direct_arguments(tuple parts):
    """Arguments as MATLAB converted them. A row cannot be told from a column, so it becomes one."""
    return [
        {name: direct(field) for name, field in part.items()} if type(part) is dict
        else direct(part)
        for part in parts
    ]


cdef direct(part):
    if isinstance(part, (float, str)):
        return part
    if isinstance(part, (cnp.ndarray, memoryview, array, int)):
        return upright(cnp.PyArray_FROM_OT(part, cnp.NPY_DOUBLE), False)
    if hasattr(part, "nnz"):
        return part
    raise TypeError("only the packed form describes a cell or an object exactly")


cpdef bint is_matrix(value) noexcept:
    return (
        cnp.PyArray_CheckExact(value)
        and (<cnp.ndarray> value).ndim == 2
        and cnp.PyArray_TYPE(value) == cnp.NPY_DOUBLE
    )


def row(int status, list values, encode):
    """The reply. ``encode`` gives the kind, three axes and data of what is no double matrix."""
    cdef Py_ssize_t k, size, end = 2 + 6 * len(values)
    cdef cnp.ndarray data
    cdef list entries = []
    for value in values:
        if is_matrix(value):
            kind, shape = 0, ((<cnp.ndarray> value).shape[0], (<cnp.ndarray> value).shape[1], 1)
        else:
            kind, shape, value = encode(value)
        data = cnp.PyArray_FROM_OTF(value, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_F_CONTIGUOUS)
        entries.append((kind, shape, data))
        end += cnp.PyArray_SIZE(data)

    reply = PyBytes_FromStringAndSize(NULL, end * sizeof(double))
    cdef double* numbers = <double*> PyBytes_AsString(reply)
    numbers[:2] = [status, len(values)]
    end = 2 + 6 * len(values)
    for k, (kind, (rows, columns, pages), data) in enumerate(entries):
        size = cnp.PyArray_SIZE(data)
        memcpy(numbers + end, cnp.PyArray_DATA(data), size * sizeof(double))
        numbers[2 + 6 * k:8 + 6 * k] = [end + 1, end + size, rows, columns, pages, kind]
        end += size
    return array("d", reply)
