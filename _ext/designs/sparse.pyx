"""Sparse matrices, compressed by column or by row."""

from libc.string cimport memset

from slep._ext.core.features cimport Features, feature
from slep._ext.core.layout cimport Column, Moments, Rows
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.matrix cimport Matrix
from slep._ext.simd.columns cimport add_interleaved, correlate_interleaved, gather, scatter
from slep._ext.simd.lanes cimport prefetch
from slep._ext.simd.lines cimport Table
from slep._ext.tuning cimport (
    CSR_PACK_NS, CSR_SCAN_NS, SPARSE_ENTRY_NS, SPARSE_LINE_NS, SPARSE_PRODUCT_NS,
)

import numpy as np

cdef enum:
    # The entries by which a conversion looks ahead.
    AHEAD = 16


cdef class Compressed(Matrix):
    """Lines of doubles: line i is entries starts[i] to starts[i + 1], at the int32 `places`.

    Before any use, check that it `is_canonical`, and then `count_columns`.
    """

    cdef const double* values
    cdef const int* places
    cdef const Py_ssize_t* starts
    cdef Py_ssize_t lines, length

    def __init__(self, shape, values, places, starts):
        self.m, self.n = shape
        self.values = self.hold_doubles(values)
        self.places = self.hold_ints(places)
        self.starts = self.hold_indices(starts)
        self.sparse = True
        self.in_place = isinstance(self, SparseColumns)
        self.by_rows = not self.in_place
        self.lines, self.length = shape[::-1] if self.in_place else shape
        self.entries = self.starts[self.lines]
        self.sizes = <int*> self.zeros(self.n // 2 + 1)
        self.entry_cost = SPARSE_ENTRY_NS
        self.product_cost = SPARSE_PRODUCT_NS * self.entries + SPARSE_LINE_NS * self.lines

    def is_canonical(self):
        """Whether the places of each line ascend strictly and are in range."""
        cdef Py_ssize_t i, p, start, descents = 0
        cdef const int* places = self.places
        cdef int faults = 0
        with nogil:
            # One flat loop is vectorised. The only descents may be those between lines.
            for p in range(1, self.entries):
                descents += places[p] <= places[p - 1]
            for i in range(self.lines):
                start, p = self.starts[i], self.starts[i + 1]
                if start < p:
                    faults |= (places[start] < 0) | (places[p - 1] >= self.length)
                    descents -= start > 0 and places[start] <= places[start - 1]
        return not (faults or descents)

    cdef inline Column line(self, Py_ssize_t i) noexcept nogil:
        cdef Py_ssize_t start = self.starts[i]
        return Column(self.values + start, self.places + start, self.starts[i + 1] - start)


cdef inline Py_ssize_t entries_before(Column line, Py_ssize_t place) noexcept nogil:
    cdef Py_ssize_t half, low = 0, size = line.size
    while size > 1:
        half = size >> 1
        low += half if line.rows[low + half - 1] < place else 0
        size -= half
    return low + (size > 0 and line.rows[low] < place)


cdef class SparseColumns(Compressed):
    """CSC. Its columns are read where they lie."""

    def count_columns(self):
        cdef Py_ssize_t j
        for j in range(self.n):
            self.sizes[j] = <int> self.line(j).size

    cdef inline Column part(self, Py_ssize_t j, Rows rows) noexcept nogil:
        cdef Column line = self.line(j)
        if rows.count == self.m:
            return line
        cdef Py_ssize_t start = entries_before(line, rows.first)
        cdef Py_ssize_t stop = entries_before(line, rows.first + rows.count)
        return Column(line.values + start, line.rows + start, stop - start)

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        cdef Py_ssize_t j, v
        memset(out, 0, count * rows.count * sizeof(double))
        for j in range(self.n):
            for v in range(count):
                scatter(self.part(j, rows), x[v * self.n + j], out + v * rows.count - rows.first)
        return 0

    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil:
        cdef Py_ssize_t j, v
        for j in range(self.n):
            for v in range(count):
                out[v * self.n + j] = gather(self.part(j, rows), r + v * rows.count - rows.first)
        return 0

    cdef int moments(self, Rows rows, Moments moments) except -1 nogil:
        cdef Py_ssize_t j, p
        cdef double first, second
        cdef Column line
        for j in range(moments.count):
            line = self.part(moments.first + j, rows)
            first = second = 0
            for p in range(line.size):
                first += moments.factors[line.rows[p]] * line.values[p]
                second += moments.weights[line.rows[p]] * line.values[p] * line.values[p]
            moments.sums[j], moments.squares[j] = first, second
        return 0

    cdef Column column(self, Py_ssize_t j) noexcept nogil:
        return self.line(j)

    cdef void columns(self, Features wanted, Column* out) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(wanted.count):
            out[i] = self.line(feature(wanted, i))


cdef class SparseRows(Compressed):
    """CSR. Packing some columns reads the places alone, at a tenth of the cost of conversion."""

    def count_columns(self):
        cdef Py_ssize_t p
        for p in range(self.entries):
            self.sizes[self.places[p]] += 1
        self.pack_cost = CSR_PACK_NS
        self.pack_overhead = CSR_SCAN_NS * self.entries

    def by_columns(self):
        """A copy as CSC, which needs no further check."""
        memory = Workspace()
        arrays = (
            np.empty(self.entries), np.empty(self.entries, np.int32), np.zeros(self.n + 1, np.intp)
        )
        cdef double* values = memory.hold_doubles(arrays[0])
        cdef int* rows = memory.hold_ints(arrays[1])
        cdef Py_ssize_t* slots = memory.hold_indices(arrays[2]) + 1  # they end as the starts
        cdef Py_ssize_t i, j, p, slot
        with nogil:
            for j in range(1, self.n):
                slots[j] = slots[j - 1] + self.sizes[j - 1]
            for i in range(self.m):
                for p in range(self.starts[i], self.starts[i + 1]):
                    # The writes are scattered, and each would wait for its cache line.
                    slot = slots[self.places[min(p + AHEAD, self.entries - 1)]]
                    prefetch(values + slot)
                    prefetch(rows + slot)
                    slot = slots[self.places[p]]
                    values[slot], rows[slot] = self.values[p], <int> i
                    slots[self.places[p]] = slot + 1
        columns = SparseColumns((self.m, self.n), *arrays)
        columns.count_columns()
        return columns

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        cdef Py_ssize_t i
        cdef Column line
        for i in range(rows.count):
            line = self.line(rows.first + i)
            if count == 1:
                out[i] = gather(line, x)
            else:
                correlate_interleaved(&line, 1, count, x, Table(out + i, 0, self.m))
        return 0

    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil:
        cdef Py_ssize_t i
        cdef Column line
        memset(out, 0, count * self.n * sizeof(double))
        for i in range(rows.count):
            line = self.line(rows.first + i)
            if count == 1:
                scatter(line, r[i], out)
            else:
                add_interleaved(&line, 1, count, Table(<double*> r + i, 0, self.m), out)
        return 0

    cdef int moments(self, Rows rows, Moments moments) except -1 nogil:
        cdef Py_ssize_t i, p
        cdef double factor, weight, value
        memset(moments.sums, 0, self.n * sizeof(double))
        memset(moments.squares, 0, self.n * sizeof(double))
        for i in range(rows.first, rows.first + rows.count):
            factor, weight = moments.factors[i], moments.weights[i]
            for p in range(self.starts[i], self.starts[i + 1]):
                value = self.values[p]
                moments.sums[self.places[p]] += factor * value
                moments.squares[self.places[p]] += weight * value * value
        return 0

    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil:
        cdef Py_ssize_t i, j, p, hit, count, start, stop
        cdef bint found, are_rare = 100 * wanted.count < self.n
        cdef Py_ssize_t[256] hits
        cdef unsigned char* is_wanted
        cdef Py_ssize_t* slots
        with gil:
            memory = Workspace()
            is_wanted = <unsigned char*> memory.zeros(self.n // 8 + 1)
            slots = memory.integers(self.n)
        for p in range(wanted.count):
            j = feature(wanted, p)
            is_wanted[j], slots[j] = 1, offsets[j]
        i = 0
        for start in range(0, self.entries, 256):
            count = 0  # the wanted entries are listed first, as a branch would be unpredictable
            p, stop = start, min(start + 256, self.entries)
            while are_rare and p + 8 <= stop:  # most runs of eight hold none
                prefetch(self.places + p + 1024)
                found = 0
                for hit in range(8):
                    found |= is_wanted[self.places[p + hit]]
                if found:
                    for hit in range(8):
                        hits[count] = p + hit
                        count += is_wanted[self.places[p + hit]]
                p += 8
            for p in range(p, stop):
                hits[count] = p
                count += is_wanted[self.places[p]]
            for hit in range(count):
                p = hits[hit]
                while p >= self.starts[i + 1]:
                    i += 1
                j = self.places[p]
                values[slots[j]], rows[slots[j]] = self.values[p], i
                slots[j] += 1
        return 0
