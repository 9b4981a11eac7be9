"""Genotypes at two bits an entry, alone or behind a whitening matrix.

Both make their columns a panel at a time, in memory of the call's own, so threads may share them.
"""

cimport numpy as cnp
from libc.string cimport memcpy, memset
from scipy.linalg.cython_blas cimport dgemm

from slep._ext.core.features cimport Features, feature
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.layout cimport Column, Layout, Moments, Rows
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.matrix cimport Matrix
from slep._ext.simd.columns cimport correlate_columns
from slep._ext.simd.genotypes cimport decode
from slep._ext.simd.lines cimport Lines
from slep._ext.simd.moments cimport moments_by_column
from slep._ext.simd.vectors cimport add_scaled

import numpy as np

cnp.import_array()

cdef enum:
    NARROW = 16  # the columns of a panel that stays in cache
    WIDE = 256  # the columns of a panel that keeps BLAS busy


cdef class Panelled(Matrix):
    """A matrix whose columns are computed. A subclass writes them, `width` at a time."""

    cdef Py_ssize_t width

    cdef int write(self, Features wanted, double* panel) except -1 nogil:
        """The wanted columns, one after the other."""
        raise NotImplementedError

    cdef Py_ssize_t write_from(self, Py_ssize_t first, double* panel) except -1 nogil:
        """The panel that begins with this column; returns its width."""
        cdef Py_ssize_t[WIDE] index
        cdef Py_ssize_t i, count = min(self.width, self.n - first)
        for i in range(count):
            index[i] = first + i
        self.write(Features(&index[0], count), panel)
        return count

    cdef int moments(self, Rows rows, Moments moments) except -1 nogil:
        cdef Py_ssize_t count, first = 0
        cdef Lines columns
        cdef double due = 0
        cdef double* panel
        with gil:
            memory = Workspace()
            panel = memory.doubles(self.width * self.m)
        while first < self.n:
            count = self.write_from(first, panel)
            columns = Lines(NULL, panel + rows.first, count, rows.count, self.m)
            moments_by_column(columns, rows.first, moments)
            moments.sums += count
            moments.squares += count
            first += count
            poll_interrupt(&due)
        return 0

    def dense(self, cnp.ndarray index not None):
        """These columns, in Fortran order. The indices are contiguous intp, and in range."""
        cdef cnp.ndarray out = np.empty((self.m, len(index)), order="F")
        cdef Features wanted = Features(<Py_ssize_t*> cnp.PyArray_DATA(index), len(index))
        with nogil:
            self.write(wanted, <double*> cnp.PyArray_DATA(out))
        return out


cdef class Genotypes(Panelled):
    """`codes` holds ⌈m/4⌉ bytes a marker, and `coding` the 4 numbers that its codes stand for."""

    cdef const unsigned char* codes
    cdef const double* coding

    def __init__(self, cnp.ndarray codes not None, cnp.ndarray coding not None, Py_ssize_t m):
        self.m, self.n, self.entries, self.width = m, len(coding), m * len(coding), NARROW
        self.codes = <const unsigned char*> self.hold(np.ascontiguousarray(codes))
        self.coding = <const double*> self.hold(np.ascontiguousarray(coding))
        self.entry_cost, self.pack_cost, self.product_cost = 0.13, 0.4, 0.35 * self.entries

    cdef inline void write_one(self, Py_ssize_t j, double* out) noexcept nogil:
        decode(out, self.codes + j * ((self.m + 3) // 4), self.m, self.coding + 4 * j)

    cdef int write(self, Features wanted, double* panel) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(wanted.count):
            self.write_one(feature(wanted, i), panel + i * self.m)
        return 0

    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(wanted.count):
            self.write_one(feature(wanted, i), values + offsets[feature(wanted, i)])
        return 0

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        cdef Py_ssize_t j, vector
        cdef double* column
        cdef double* target
        cdef bint written
        with gil:
            memory = Workspace()
            column = memory.doubles(self.m)
        memset(out, 0, count * rows.count * sizeof(double))
        for j in range(self.n):
            written = False
            for vector in range(count):
                if x[vector * self.n + j] != 0:
                    if not written:
                        self.write_one(j, column)
                    written, target = True, out + vector * rows.count
                    add_scaled(
                        target, target, x[vector * self.n + j], column + rows.first, rows.count
                    )
        return 0

    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil:
        cdef Py_ssize_t i, vector, width, first = 0
        cdef Column[NARROW] columns
        cdef Py_ssize_t* starts
        cdef double* panel
        cdef double* products
        with gil:
            memory = Workspace()
            panel, products = memory.doubles(NARROW * self.m), memory.doubles(NARROW * count)
            starts = <Py_ssize_t*> memory.hold(np.arange(count + 1) * rows.count)
        for i in range(NARROW):
            columns[i] = Column(panel + i * self.m + rows.first, NULL, rows.count)
        while first < self.n:
            width = self.write_from(first, panel)
            correlate_columns(columns, width, Layout(count, starts, True), r, products)
            for vector in range(count):
                for i in range(width):
                    out[vector * self.n + first + i] = products[i * count + vector]
            first += width
        return 0


cdef class Transformed(Panelled):
    """T·G for genotypes G and a dense T, which has one column a sample."""

    cdef Genotypes inner
    cdef double* factor

    def __init__(self, T, Genotypes inner not None):
        self.inner, self.factor = inner, <double*> self.hold(np.asfortranarray(T, np.float64))
        self.m, self.n, self.entries, self.width = len(T), inner.n, len(T) * inner.n, WIDE
        self.entry_cost, self.pack_cost = inner.entry_cost, 0.05 * inner.m
        self.product_cost = inner.product_cost + 0.2 * self.m * inner.m

    cdef void apply(
        self, char turn, Rows rows, int count, const double* vectors, double* out
    ) noexcept nogil:
        """out = T[rows]·vectors, or with turn "T" the transpose times them."""
        cdef int stride = self.m
        cdef int given = rows.count if turn == b"T" else self.inner.m
        cdef int made = self.inner.m if turn == b"T" else rows.count
        cdef double one = 1, zero = 0
        dgemm(
            &turn, b"N", &made, &count, &given, &one, self.factor + rows.first, &stride,
            <double*> vectors, &given, &zero, out, &made,
        )

    cdef int write(self, Features wanted, double* panel) except -1 nogil:
        cdef double* raw
        with gil:
            memory = Workspace()
            raw = memory.doubles(wanted.count * self.inner.m)
        self.inner.write(wanted, raw)
        self.apply(b"N", Rows(0, self.m), wanted.count, raw, panel)
        return 0

    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil:
        cdef Py_ssize_t[WIDE] index
        cdef Py_ssize_t i, count, first = 0
        cdef double* panel
        with gil:
            memory = Workspace()
            panel = memory.doubles(min(self.width, wanted.count) * self.m)
        while first < wanted.count:
            count = min(self.width, wanted.count - first)
            for i in range(count):
                index[i] = feature(wanted, first + i)
            self.write(Features(&index[0], count), panel)
            for i in range(count):
                memcpy(values + offsets[index[i]], panel + i * self.m, self.m * sizeof(double))
            first += count
        return 0

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        cdef double* raw
        with gil:
            memory = Workspace()
            raw = memory.doubles(count * self.inner.m)
        self.inner.multiply(Rows(0, self.inner.m), count, x, raw)
        self.apply(b"N", rows, count, raw, out)
        return 0

    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil:
        cdef double* raw
        with gil:
            memory = Workspace()
            raw = memory.doubles(count * self.inner.m)
        self.apply(b"T", rows, count, r, raw)
        return self.inner.correlate(Rows(0, self.inner.m), count, raw, out)
