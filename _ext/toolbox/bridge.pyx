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
        {name: direct_field(field) for name, field in part.items()} if type(part) is dict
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


cdef direct_field(field):
    """A field of any other type is almost never read. It becomes a value that no reader takes."""
    try:
        return direct(field)
    except TypeError:
        return () if type(field) is tuple and not field else ...


def are_small_matrices(list values, Py_ssize_t too_many):
    for value in values:
        if not (
            cnp.PyArray_CheckExact(value)
            and (<cnp.ndarray> value).ndim == 2
            and cnp.PyArray_TYPE(value) == cnp.NPY_DOUBLE
            and cnp.PyArray_SIZE(value) < too_many
        ):
            return False
    return True


def row(int status, list entries):
    """The reply. An entry is a double matrix, or a kind, three axes, and an array or a key."""
    cdef Py_ssize_t k, size, end = 2 + 6 * len(entries)
    cdef cnp.ndarray data
    for entry in entries:
        contents = entry[2] if type(entry) is tuple else entry
        if type(contents) is not int:
            end += cnp.PyArray_SIZE(<cnp.ndarray?> contents)

    reply = PyBytes_FromStringAndSize(NULL, end * sizeof(double))
    cdef double* numbers = <double*> PyBytes_AsString(reply)
    cdef double kind, rows, columns, pages, start
    numbers[:2] = [status, len(entries)]
    end = 2 + 6 * len(entries)
    for k, entry in enumerate(entries):
        if type(entry) is tuple:
            kind, (rows, columns, pages), contents = entry
        else:
            contents = data = entry
            kind, rows, columns, pages = 0, data.shape[0], data.shape[1], 1
        if type(contents) is int:
            start = -contents
        else:
            data = cnp.PyArray_FROM_OTF(contents, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_F_CONTIGUOUS)
            start, size = end + 1, cnp.PyArray_SIZE(data)
            memcpy(numbers + end, cnp.PyArray_DATA(data), size * sizeof(double))
            end += size
        numbers[2 + 6 * k:8 + 6 * k] = [start, end, rows, columns, pages, kind]
    return array("d", reply)
