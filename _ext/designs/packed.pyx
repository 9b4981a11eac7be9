"""Columns of a matrix on demand: in place if they lie so, and else packed when first needed."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memmove, memset

from slep._ext.core.features cimport Features, every_feature, feature
from slep._ext.core.layout cimport Column
from slep._ext.core.padding cimport padded
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.matrix cimport Matrix
from slep._ext.designs.passes cimport pack_columns
from slep._ext.tuning cimport (
    COLUMN_NS, COLUMN_PIECE_NS, GROWING_STORE_ENTRIES, LISTED_COLUMNS, SMALL_STORE_ENTRIES,
    STORE_GROWTH,
)


@cython.final
cdef class PackedColumns(Workspace):
    """A store for up to `share` of the matrix. When it is full, it drops what is not wanted now.

    For a selective matrix no share is set aside: the `room` grows with the columns that are wanted
    at once, up to a fixed `capacity`. Tasks cut each column into `pieces`.
    """

    def __init__(
        self, Matrix matrix not None, double share, ThreadPool pool not None, Py_ssize_t pieces
    ):
        cdef Py_ssize_t whole = matrix.entries + 8 * matrix.n
        self.matrix, self.pool = matrix, pool
        self.column_cost = COLUMN_NS + (pieces - 1) * COLUMN_PIECE_NS
        if matrix.in_place:
            if matrix.n <= LISTED_COLUMNS:
                self.every = <Column*> self.reserve(matrix.n * sizeof(Column))
                matrix.columns(every_feature(matrix.n), self.every)
            return
        self.capacity = whole
        if matrix.selective:
            self.capacity = min(whole, max(GROWING_STORE_ENTRIES, 2 * self.footprint(0)))
        elif share < 1 and whole > SMALL_STORE_ENTRIES:
            self.capacity = <Py_ssize_t> (share * matrix.entries)
        self.room = min(self.capacity, SMALL_STORE_ENTRIES) if matrix.selective else self.capacity
        self.values = self.doubles(self.room)
        self.rows = <int*> self.reserve(self.capacity * sizeof(int)) if matrix.sparse else NULL
        self.packed = self.integers(matrix.n)
        self.offsets = self.integers(matrix.n)
        memset(self.offsets, -1, matrix.n * sizeof(Py_ssize_t))

    cdef Py_ssize_t footprint(self, Py_ssize_t j) noexcept nogil:
        """The entries that column j takes up; a dense one starts on a cache line."""
        return self.matrix.sizes[j] if self.matrix.sparse else padded(self.matrix.m, 8)

    cdef Price price(self, Features features) noexcept nogil:
        cdef Py_ssize_t i, j, size, entries = 0, unpacked = 0
        cdef Price price
        if self.matrix.sparse:
            for i in range(features.count):
                j = feature(features, i)
                size = self.footprint(j)
                entries += size
                unpacked += size if self.offsets and self.offsets[j] < 0 else 0
        else:
            size = self.footprint(0)
            entries = features.count * size
            if self.offsets:
                for i in range(features.count):
                    unpacked += size if self.offsets[feature(features, i)] < 0 else 0
        price.use = entries * self.matrix.entry_cost + features.count * self.column_cost
        price.packing = unpacked * self.matrix.pack_cost
        if self.offsets and entries > self.capacity:
            price.use = INFINITY
        return price

    cdef bint pay_off(self, Features features, double product_cost) noexcept nogil:
        """Whether to use these columns now, rather than make a product with the whole matrix.

        A support that is still shrinking is not worth packing, so packing waits until doing
        without has cost as much.
        """
        cdef Price price = self.price(features)
        if price.use >= product_cost:
            return False
        if price.packing > 0:
            self.forgone += product_cost - price.use
        return self.forgone >= price.packing

    cdef const Column* fetch(self, Features features) except NULL nogil:
        """The columns, valid until the next call. Their price must be finite."""
        cdef Py_ssize_t i, offset
        cdef Column* fetched
        if self.every and features.index == NULL:
            return self.every
        if features.count >= self.fetchable:
            with gil:
                self.lengthen_list(min(features.count * 5 // 4 + 64, self.matrix.n) + 1)
        fetched = self.fetched
        self.matrix.columns(features, fetched)
        if self.matrix.in_place:
            return fetched
        self.admit(features)
        for i in range(features.count):
            offset = self.offsets[feature(features, i)]
            fetched[i].values = self.values + offset
            fetched[i].rows = self.rows + offset if self.rows else NULL
        return fetched

    cdef int lengthen_list(self, Py_ssize_t count) except -1:
        """A list of all columns would take three times the memory of x."""
        self.listing, self.fetchable = Workspace(), 0
        self.fetched = <Column*> self.listing.reserve(count * sizeof(Column))
        self.fetchable = count
        return 0

    cdef bint can_lend(self, Py_ssize_t size, Py_ssize_t columns) noexcept nogil:
        """Whether that many entries can be spared, beside a few more than these dense columns."""
        if self.matrix.selective:
            return not self.matrix.compact
        return self.offsets == NULL or 1.25 * columns * self.footprint(0) + size <= self.capacity

    cdef double* lend(self, Py_ssize_t size) except NULL:
        """Entries for another use, out of the share of the matrix if columns are packed."""
        if self.offsets == NULL or self.matrix.selective:
            return self.doubles(size)
        self.room = self.capacity = (self.capacity - size) // 8 * 8
        while self.used > self.capacity:
            self.count -= 1
            self.used = self.offsets[self.packed[self.count]]
            self.offsets[self.packed[self.count]] = -1
        return self.values + self.capacity

    cdef int admit(self, Features features) except -1 nogil:
        """Pack the columns that are missing. `packed` lists the columns in the order they lie."""
        cdef Py_ssize_t i, j, first, needed = 0
        for i in range(features.count):
            if self.offsets[feature(features, i)] < 0:
                needed += self.footprint(feature(features, i))
        if self.used + needed > self.room:
            self.keep_only(features)
        if self.used + needed > self.capacity:
            with gil:
                raise MemoryError("the columns do not fit in their store")
        if self.used + needed > self.room:
            with gil:
                self.grow(self.used + needed)
        first = self.count
        for i in range(features.count):
            j = feature(features, i)
            if self.offsets[j] < 0:
                self.offsets[j], self.packed[self.count] = self.used, j
                self.used += self.footprint(j)
                self.count += 1
        if needed:
            self.forgone = 0
            pack_columns(
                self.pool, self.matrix, Features(self.packed + first, self.count - first),
                self.offsets, self.values, self.rows,
            )
        return 0

    cdef int grow(self, Py_ssize_t entries) except -1:
        """The columns are packed again, so that two stores are never held at once."""
        self.keep_only(Features(self.packed, 0))
        self.store, self.room = Workspace(), 0
        entries = min(<Py_ssize_t> (STORE_GROWTH * entries), self.capacity)
        self.values = self.store.doubles(entries)
        self.room = entries
        return 0

    cdef void keep_only(self, Features features) noexcept nogil:
        cdef Py_ssize_t i, j, size, offset, listed = self.count
        for i in range(features.count):
            # An offset below -1 marks a column to keep; -1 stays as it is.
            self.offsets[feature(features, i)] = -2 - self.offsets[feature(features, i)]
        self.count = self.used = 0
        for i in range(listed):
            j = self.packed[i]
            offset, size = -2 - self.offsets[j], self.footprint(j)
            self.offsets[j] = -1
            if offset >= 0:
                memmove(self.values + self.used, self.values + offset, size * sizeof(double))
                if self.rows:
                    memmove(self.rows + self.used, self.rows + offset, size * sizeof(int))
                self.offsets[j], self.packed[self.count] = self.used, j
                self.used += size
                self.count += 1
