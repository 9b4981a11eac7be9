"""A dense matrix of single-precision numbers or bytes, which is widened a piece at a time."""

cimport numpy as cnp
from libc.string cimport memset

from slep._ext.core.features cimport Features, feature
from slep._ext.core.layout cimport Moments, Rows
from slep._ext.designs.matrix cimport Matrix
from slep._ext.simd.vectors cimport add_scaled, dot, multiply as times
from slep._ext.simd.widening cimport SIGNED_BYTE, SINGLE, UNSIGNED_BYTE, Kind, widen
from slep._ext.tuning cimport DENSE_ENTRY_NS, NARROW_PACK_NS, NARROW_PRODUCT_NS, ROW_MAJOR_PACK_NS

import numpy as np

cnp.import_array()

KINDS = {
    np.dtype(np.float32): SINGLE, np.dtype(np.int8): SIGNED_BYTE,
    np.dtype(np.uint8): UNSIGNED_BYTE, np.dtype(bool): UNSIGNED_BYTE,
}


cdef class Narrow(Matrix):
    """An aligned 2-D array of one of the KINDS, with any strides. All arithmetic is in doubles."""

    cdef const void* values
    cdef Kind kind
    cdef Py_ssize_t row_step, column_step

    def __init__(self, cnp.ndarray array not None):
        self.m, self.n, self.entries = array.shape[0], array.shape[1], cnp.PyArray_SIZE(array)
        self.array, self.values, self.kind = array, cnp.PyArray_DATA(array), KINDS[array.dtype]
        self.row_step = array.strides[0] // array.itemsize
        self.column_step = array.strides[1] // array.itemsize
        self.by_rows = abs(self.row_step) > abs(self.column_step)
        self.entry_cost, self.product_cost = DENSE_ENTRY_NS, NARROW_PRODUCT_NS * self.entries
        self.pack_cost = ROW_MAJOR_PACK_NS if self.by_rows else NARROW_PACK_NS

    cdef void product(
        self, bint transposed, Rows rows, Py_ssize_t count, const double* vectors, double* out
    ) noexcept nogil:
        """Line by line, a line being a row or a column, whichever is the more compact."""
        cdef double[512] piece
        cdef Py_ssize_t line, first, size, v, place, start = rows.first * self.row_step
        cdef Py_ssize_t lines = rows.count, across = self.row_step
        cdef Py_ssize_t length = self.n, along = self.column_step
        cdef Py_ssize_t given_step = self.m if transposed else self.n
        cdef Py_ssize_t made_step = self.n if transposed else self.m
        cdef const double* given
        cdef double* made
        if not self.by_rows:
            lines, across, length, along = length, along, lines, across
        for v in range(count):
            memset(out + v * made_step, 0, (self.n if transposed else rows.count) * sizeof(double))
        for line in range(lines):
            for first in range(0, length, 512):
                size = min(length - first, 512)
                place = start + line * across + first * along
                widen(piece, self.kind, self.values, place, along, size)
                for v in range(count):
                    given, made = vectors + v * given_step, out + v * made_step
                    if transposed != self.by_rows:
                        made[line] += dot(piece, given + first, size)
                    else:
                        add_scaled(made + first, made + first, given[line], piece, size)

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        self.product(False, rows, count, x, out)
        return 0

    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil:
        self.product(True, rows, count, r, out)
        return 0

    cdef int moments(self, Rows rows, Moments moments) except -1 nogil:
        cdef double[512] piece, other
        cdef Py_ssize_t i, j, size, stop = rows.first + rows.count
        cdef double* sums = moments.sums
        cdef double* squares = moments.squares
        memset(sums, 0, self.n * sizeof(double))
        memset(squares, 0, self.n * sizeof(double))
        if not self.by_rows:
            for j in range(self.n):
                for i in range(rows.first, stop, 512):
                    size = min(stop - i, 512)
                    self.read(piece, i, j, self.row_step, size)
                    times(other, piece, moments.weights + i, size)
                    sums[j] += dot(piece, moments.factors + i, size)
                    squares[j] += dot(other, piece, size)
        else:
            for i in range(rows.first, stop):
                for j in range(0, self.n, 512):
                    size = min(self.n - j, 512)
                    self.read(piece, i, j, self.column_step, size)
                    times(other, piece, piece, size)
                    add_scaled(sums + j, sums + j, moments.factors[i], piece, size)
                    add_scaled(squares + j, squares + j, moments.weights[i], other, size)
        return 0

    cdef const double* row(
        self, Py_ssize_t i, Py_ssize_t first, Py_ssize_t count, double* scratch
    ) except NULL nogil:
        self.read(scratch, i, first, self.column_step, count)
        return scratch

    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil:
        # A few rows at a time, unless columns are compact, so that neighbours share cache lines.
        cdef Py_ssize_t position, j, first = 0, height = 32 if self.by_rows else self.m
        while first < self.m:
            height = min(height, self.m - first)
            for position in range(wanted.count):
                j = feature(wanted, position)
                self.read(values + offsets[j] + first, first, j, self.row_step, height)
            first += height
        return 0

    cdef inline void read(
        self, double* out, Py_ssize_t i, Py_ssize_t j, Py_ssize_t step, Py_ssize_t count
    ) noexcept nogil:
        widen(out, self.kind, self.values, i * self.row_step + j * self.column_step, step, count)
