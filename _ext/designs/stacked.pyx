"""The matrices of several tasks, one above the other, where they lie."""

from libc.string cimport memcpy, memset

from slep._ext.core.features cimport Features, feature
from slep._ext.core.layout cimport Column, Layout, Moments, Rows
from slep._ext.core.thread_pool cimport Part, ThreadPool
from slep._ext.designs.matrix cimport Matrix
from slep._ext.simd.columns cimport combine_columns, correlate_columns
from slep._ext.simd.vectors cimport add_scaled
from slep._ext.tuning cimport STACKING_USES

# The columns and the rows that a product takes at once, on the stack.
cdef enum:
    BATCH = 512
    BAND = 2048


cdef struct Selection:
    void* block
    Features wanted
    const double* r
    double* out


cdef class Stacked(Matrix):
    """Blocks with the same columns, all dense or all CSC. Any `rows` asked for are one block.

    If each block `has_columns`, dense and in place, products read those where they lie.
    """

    cdef bint has_columns
    cdef void** blocks
    cdef Py_ssize_t count
    cdef Py_ssize_t* starts

    def __init__(self, list blocks):
        cdef Matrix block
        cdef Py_ssize_t b, j
        self.owned.extend(blocks)
        self.count, self.n, self.sparse = len(blocks), blocks[0].n, blocks[0].sparse
        self.compact = all([block.compact for block in blocks])
        self.has_columns = not self.sparse and all([block.in_place for block in blocks])
        self.selective = self.compact or self.has_columns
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
        if self.has_columns and count == 1:
            return multiply_nonzeros(<Matrix> block, x, out)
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
        cdef Selection job = Selection(block, wanted, r, out)
        if self.has_columns:
            return pool.divide(
                correlate_some, &job, wanted.count, 4, wanted.count * rows.count * self.entry_cost
            )
        return (<Matrix> block).correlate_listed(pool, Rows(0, rows.count), wanted, count, r, out)

    cdef bint is_tiled(self, Py_ssize_t count) noexcept nogil:
        return self.has_columns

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


cdef int multiply_nonzeros(Matrix block, const double* x, double* out) except -1 nogil:
    cdef Column[BATCH] columns
    cdef double[BATCH] factors
    cdef double[BAND] part
    cdef Py_ssize_t j, rows, count, first = 0
    memset(out, 0, block.m * sizeof(double))
    while first < block.m:
        rows, count = min(block.m - first, <Py_ssize_t> BAND), 0
        for j in range(block.n):
            if x[j] != 0:
                columns[count] = Column(block.column(j).values + first, NULL, rows)
                factors[count], count = x[j], count + 1
            if count == BATCH or (count and j == block.n - 1):
                combine_columns(columns, count, Layout(1, NULL, True), factors, part)
                add_scaled(out + first, out + first, 1, part, rows)
                count = 0
        first += rows
    return 0


cdef int correlate_some(void* context, Part part) except -1 nogil:
    cdef Selection* job = <Selection*> context
    cdef Column[BATCH] columns
    cdef Py_ssize_t i, count, first = part.first
    while first < part.first + part.count:
        count = min(part.first + part.count - first, <Py_ssize_t> BATCH)
        for i in range(count):
            columns[i] = (<Matrix> job.block).column(feature(job.wanted, first + i))
        correlate_columns(columns, count, Layout(1, NULL, True), job.r, job.out + first)
        first += count
    return 0
