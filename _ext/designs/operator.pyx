"""A matrix known only by its products, which are Python calls."""

cimport numpy as cnp
from libc.string cimport memcpy

from slep._ext.core.layout cimport Rows
from slep._ext.designs.matrix cimport Matrix

import numpy as np

from slep._ext.core.arguments import vector

cnp.import_array()


cdef class Operator(Matrix):
    """Anything with the `shape`, `matvec` and `rmatvec` of a SciPy LinearOperator."""

    cdef object operator

    def __init__(self, operator):
        self.operator = operator
        self.m, self.n = operator.shape
        self.opaque = True

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        cdef Py_ssize_t v
        cdef Rows columns = Rows(0, self.n)
        with gil:
            for v in range(count):
                given = padded(x + v * self.n, columns, self.n)
                keep(self.operator.matvec(given), self.m, rows, out + v * rows.count)
        return 0

    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil:
        cdef Py_ssize_t v
        cdef Rows columns = Rows(0, self.n)
        with gil:
            for v in range(count):
                given = padded(r + v * rows.count, rows, self.m)
                try:
                    product = self.operator.rmatvec(given)
                except NotImplementedError:
                    raise ValueError("the operator A needs rmatvec as well as matvec") from None
                keep(product, self.n, columns, out + v * self.n)
        return 0


cdef cnp.ndarray padded(const double* source, Rows part, Py_ssize_t length):
    """A new vector, which the operator may keep or change, that is 0 outside the part."""
    cdef cnp.ndarray result = np.zeros(length)
    memcpy(<double*> cnp.PyArray_DATA(result) + part.first, source, part.count * sizeof(double))
    return result


cdef int keep(product, Py_ssize_t length, Rows part, double* out) except -1:
    cdef cnp.ndarray checked = vector(product, "a product with the operator A", length)
    memcpy(out, <double*> cnp.PyArray_DATA(checked) + part.first, part.count * sizeof(double))
    return 0
