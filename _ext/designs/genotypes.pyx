"""Genotypes at two bits an entry, alone or behind a whitening matrix.

Both make their columns a panel at a time, in memory of the call's own, so threads may share them.
"""

cimport numpy as cnp
from libc.string cimport memcpy, memset
from scipy.linalg.cython_blas cimport dgemm

from slep._ext.core.arrays cimport indices_of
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
from slep._ext.tuning cimport (
    BLAS_PANEL_COLUMNS, CACHED_PANEL_COLUMNS, DENSE_ENTRY_NS, GENOTYPE_PACK_NS, GENOTYPE_PRODUCT_NS,
    WHITENING_PACK_NS, WHITENING_PRODUCT_NS,
)

import numpy as np

cnp.import_array()


cdef class Panelled(Matrix):
    """A matrix whose columns are computed. A subclass writes them, `width` at a time."""

    cdef Py_ssize_t width

    cdef int write(self, Features wanted, double* panel) except -1 nogil:
        """The wanted columns, one after the other."""
        raise NotImplementedError

    cdef Py_ssize_t write_from(self, Py_ssize_t first, double* panel) except -1 nogil:
        """The panel that begins with this column; returns its width."""
        cdef Py_ssize_t[BLAS_PANEL_COLUMNS] index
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
        cdef Features wanted = Features(indices_of(index), len(index))
        with nogil:
            self.write(wanted, <double*> cnp.PyArray_DATA(out))
        return out


cdef class Genotypes(Panelled):
    """`codes` holds ⌈m/4⌉ bytes a marker, and `coding` the 4 numbers that its codes stand for."""

    cdef const unsigned char* codes
    cdef const double* coding

    def __init__(self, cnp.ndarray codes not None, cnp.ndarray coding not None, Py_ssize_t m):
        self.m, self.n, self.entries = m, len(coding), m * len(coding)
        self.width = CACHED_PANEL_COLUMNS
        self.codes = self.hold_bytes(np.ascontiguousarray(codes))
        self.coding = self.hold_doubles(np.ascontiguousarray(coding))
        self.entry_cost, self.pack_cost = DENSE_ENTRY_NS, GENOTYPE_PACK_NS
        self.product_cost = GENOTYPE_PRODUCT_NS * self.entries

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
        cdef Column[CACHED_PANEL_COLUMNS] columns
        cdef Py_ssize_t* starts
        cdef double* panel
        cdef double* products
        with gil:
            memory = Workspace()
            panel = memory.doubles(CACHED_PANEL_COLUMNS * self.m)
            products = memory.doubles(CACHED_PANEL_COLUMNS * count)
            starts = memory.hold_indices(np.arange(count + 1) * rows.count)
        for i in range(CACHED_PANEL_COLUMNS):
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
        self.inner, self.factor = inner, self.hold_doubles(np.asfortranarray(T, np.float64).T)
        self.m, self.n, self.entries = len(T), inner.n, len(T) * inner.n
        self.width = BLAS_PANEL_COLUMNS
        self.entry_cost, self.pack_cost = inner.entry_cost, WHITENING_PACK_NS * inner.m
        self.product_cost = inner.product_cost + WHITENING_PRODUCT_NS * self.m * inner.m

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
        cdef Py_ssize_t[BLAS_PANEL_COLUMNS] index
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
