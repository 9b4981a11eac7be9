"""Genotypes with the covariates projected out, in the eigenbasis of a kinship if there is one."""

from libc.string cimport memcpy

cimport slep._ext.core.blas as blas
from slep._ext.core.features cimport Features, feature
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.layout cimport Moments, Rows
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.genotypes cimport Genotypes
from slep._ext.designs.matrix cimport Matrix
from slep._ext.simd.vectors cimport add_scaled, multiply as multiply_entries
from slep._ext.tuning cimport (
    BLAS_PANEL_COLUMNS, CACHED_PANEL_COLUMNS, WHITENING_PACK_NS, WHITENING_PRODUCT_NS
)

import numpy as np


cdef class Whitened(Matrix):
    """diag(factors)·Vᵀ·(I - BBᵀ)·G, for an orthonormal basis B, and a rotation V or None.

    It is never formed, and any `rows` asked for are all of them. The squares among its moments are
    upper bounds, since the true ones would take a product for each column. That serves a problem
    which is neither centred nor standardised.
    """

    cdef Genotypes inner
    cdef blas.Matrix basis, rotation
    cdef const double* factors

    def __init__(self, Genotypes inner not None, basis, rotation, factors):
        self.inner, self.factors = inner, self.hold_doubles(factors)
        self.selective = self.compact = True
        self.m, self.n, self.entries = inner.m, inner.n, inner.entries
        self.basis = self.hold_matrix(basis)
        if rotation is not None:
            self.rotation = self.hold_matrix(rotation)
        cdef double work = 2 * self.basis.columns + self.rotation.columns
        self.entry_cost = inner.entry_cost
        self.pack_cost = inner.pack_cost + WHITENING_PACK_NS * work
        self.call_cost = inner.call_cost + WHITENING_PRODUCT_NS * work * self.m
        self.product_cost = inner.product_cost - inner.call_cost + self.call_cost

    cdef blas.Matrix hold_matrix(self, array) except *:
        cdef const double* data = self.hold_doubles(np.asfortranarray(array).T)
        return blas.Matrix(data, array.shape[0], array.shape[1], True)

    cdef int project(self, Py_ssize_t count, double* vectors) except -1 nogil:
        cdef double* along
        cdef double* projections
        with gil:
            memory = Workspace()
            along = memory.doubles(count * self.basis.columns)
            projections = memory.doubles(count * self.m)
        times(along, vectors, count, self.basis)
        times(projections, along, count, blas.transposed(self.basis))
        add_scaled(vectors, vectors, -1, projections, count * self.m)
        return 0

    cdef int whiten(self, Py_ssize_t count, double* raw, double* out) except -1 nogil:
        """Of vectors with one entry per sample, which are spoilt."""
        cdef Py_ssize_t v
        self.project(count, raw)
        if self.rotation.data:
            times(out, raw, count, self.rotation)
            raw = out
        for v in range(count):
            multiply_entries(out + v * self.m, raw + v * self.m, self.factors, self.m)
        return 0

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        cdef double* raw
        with gil:
            memory = Workspace()
            raw = memory.doubles(count * self.m)
        self.inner.multiply(rows, count, x, raw)
        return self.whiten(count, raw, out)

    cdef int correlate_listed(
        self, ThreadPool pool, Rows rows, Features wanted, Py_ssize_t count, const double* r,
        double* out,
    ) except -1 nogil:
        cdef Py_ssize_t v
        cdef double* raw
        with gil:
            memory = Workspace()
            raw = memory.doubles(2 * count * self.m)
        for v in range(count):
            multiply_entries(raw + v * self.m, r + v * self.m, self.factors, self.m)
        if self.rotation.data:
            times(raw + count * self.m, raw, count, blas.transposed(self.rotation))
            raw += count * self.m
        self.project(count, raw)
        return self.inner.correlate_listed(pool, rows, wanted, count, raw, out)

    cdef int moments(self, Rows rows, Moments moments) except -1 nogil:
        """Neither the projection nor the rotation makes a column longer."""
        cdef Py_ssize_t i
        cdef double largest = 0
        cdef double* weights
        for i in range(self.m):
            largest = max(largest, moments.weights[i] * self.factors[i] * self.factors[i])
        with gil:
            memory = Workspace()
            weights = memory.hold_doubles(np.full(self.m, largest))
        self.inner.correlate_in_place(
            None, rows, Features(NULL, self.n), 1, weights, True, moments.squares
        )
        return self.correlate(rows, 1, moments.factors, moments.sums)

    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil:
        cdef Py_ssize_t[BLAS_PANEL_COLUMNS] index
        cdef Py_ssize_t width = BLAS_PANEL_COLUMNS if self.rotation.data else CACHED_PANEL_COLUMNS
        cdef Py_ssize_t i, count, first = 0
        cdef double due = 0
        cdef double* raw
        cdef double* panel
        width = min(width, wanted.count)
        with gil:
            memory = Workspace()
            raw, panel = memory.doubles(width * self.m), memory.doubles(width * self.m)
        while first < wanted.count:
            count = min(width, wanted.count - first)
            for i in range(count):
                index[i] = feature(wanted, first + i)
            self.inner.write(Features(&index[0], count), raw)
            self.whiten(count, raw, panel)
            for i in range(count):
                memcpy(values + offsets[index[i]], panel + i * self.m, self.m * sizeof(double))
            first += count
            poll_interrupt(&due)
        return 0


cdef inline void times(double* out, const double* rows, int count, blas.Matrix b) noexcept nogil:
    """out = rows·b. A single row goes to the routine for vectors, which does not copy b."""
    if count == 1:
        blas.product(out, blas.transposed(b), blas.matrix(rows, b.rows, 1))
    else:
        blas.product(out, blas.matrix(rows, count, b.rows), b)
