"""The matrices of several tasks, one above the other, where they lie."""

from libc.string cimport memcpy

from slep._ext.core.features cimport Features, feature
from slep._ext.core.layout cimport Column, Moments, Rows
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.designs.matrix cimport Matrix
from slep._ext.tuning cimport STACKING_USES


cdef class Stacked(Matrix):
    """Blocks with the same columns, all dense or all CSC. Any `rows` asked for are one block."""

    cdef void** blocks
    cdef Py_ssize_t count
    cdef Py_ssize_t* starts

    def __init__(self, list blocks):
        cdef Matrix block
        cdef Py_ssize_t b, j
        self.owned.extend(blocks)
        self.count, self.n, self.sparse = len(blocks), blocks[0].n, blocks[0].sparse
        self.compact = all([block.compact for block in blocks])
        self.blocks = <void**> self.reserve(self.count * sizeof(void*))
        self.starts, self.sizes = self.integers(self.count), <int*> self.zeros(self.n // 2 + 1)
        for b, block in enumerate(blocks):
            self.blocks[b], self.starts[b] = <void*> block, self.m
            self.m += block.m
            self.entries += block.entries
            self.product_cost += block.product_cost
            self.call_cost += block.call_cost
            self.entry_cost = block.entry_cost
            self.pack_cost = max(self.pack_cost, block.pack_cost, STACKING_USES * block.entry_cost)
            for j in range(self.n):
                self.sizes[j] += block.column(j).size

    cdef void* block_at(self, Rows rows) noexcept nogil:
        cdef Py_ssize_t middle, low = 0, high = self.count
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.starts[middle] <= rows.first else (low, middle)
        return self.blocks[low]

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        cdef void* block = self.block_at(rows)
        return (<Matrix> block).multiply(Rows(0, rows.count), count, x, out)

    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil:
        cdef void* block = self.block_at(rows)
        return (<Matrix> block).correlate(Rows(0, rows.count), count, r, out)

    cdef int correlate_listed(
        self, ThreadPool pool, Rows rows, Features wanted, Py_ssize_t count, const double* r,
        double* out,
    ) except -1 nogil:
        cdef void* block = self.block_at(rows)
        return (<Matrix> block).correlate_listed(pool, Rows(0, rows.count), wanted, count, r, out)

    cdef int moments(self, Rows rows, Moments moments) except -1 nogil:
        cdef void* block = self.block_at(rows)
        moments.factors += rows.first
        moments.weights += rows.first
        return (<Matrix> block).moments(Rows(0, rows.count), moments)

    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil:
        cdef Py_ssize_t b, position, j, p, place
        cdef Column part
        for b in range(self.count):
            if not (<Matrix> self.blocks[b]).in_place:
                (<Matrix> self.blocks[b]).pack(wanted, offsets, values + self.starts[b], NULL)
        for position in range(wanted.count):
            j = feature(wanted, position)
            place = offsets[j]
            for b in range(self.count):
                part = (<Matrix> self.blocks[b]).column(j)
                if part.values:
                    memcpy(values + place, part.values, part.size * sizeof(double))
                if self.sparse:
                    for p in range(part.size):
                        rows[place + p] = part.rows[p] + self.starts[b]
                place += part.size
        return 0
