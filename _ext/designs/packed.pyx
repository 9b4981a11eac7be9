"""Columns of a matrix on demand: in place if they lie so, and else packed when first needed."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memset

from slep._ext.designs.matrix cimport Matrix
from slep._ext.features cimport Features, feature
from slep._ext.layout cimport Column
from slep._ext.workspace cimport Workspace

# What a column costs beside its entries, in nanoseconds.
cdef double COLUMN_COST = 8
# A store of this many entries is small whatever the matrix.
cdef Py_ssize_t SMALL = 2 ** 18


@cython.final
cdef class PackedColumns(Workspace):
    """A store for up to `share` of the matrix. When it is full, it starts again empty."""

    def __init__(self, Matrix matrix not None, double share):
        cdef Py_ssize_t whole = matrix.entries + 8 * matrix.n
        self.matrix = matrix
        self.fetched = <Column*> self.reserve(matrix.n * sizeof(Column))
        if matrix.in_place:
            return
        self.capacity = whole
        if share < 1 and whole > SMALL:
            self.capacity = <Py_ssize_t> (share * matrix.entries)
        self.values = self.doubles(self.capacity)
        self.rows = <int*> self.reserve(self.capacity * sizeof(int)) if matrix.sparse else NULL
        self.missing = self.integers(matrix.n)
        self.offsets = self.integers(matrix.n)
        memset(self.offsets, -1, matrix.n * sizeof(Py_ssize_t))

    cdef Py_ssize_t footprint(self, Py_ssize_t j) noexcept nogil:
        """The entries that column j takes up; a dense one starts on a cache line."""
        return self.matrix.column(j).size if self.matrix.sparse else (self.matrix.m + 7) // 8 * 8

    cdef Price price(self, Features features) noexcept nogil:
        cdef Py_ssize_t i, j, size, entries = 0, unpacked = 0
        cdef Price price
        if self.matrix.in_place and not self.matrix.sparse:
            entries = features.count * self.matrix.m
        else:
            for i in range(features.count):
                j = feature(features, i)
                size = self.footprint(j)
                entries += size
                unpacked += size if not self.matrix.in_place and self.offsets[j] < 0 else 0
        price.use = entries * self.matrix.entry_cost + features.count * COLUMN_COST
        price.packing = unpacked * self.matrix.pack_cost
        if self.used + unpacked > self.capacity:
            # Unless a tenth is left free, the store would soon overflow again.
            price.use = price.use if entries < 0.9 * self.capacity else INFINITY
        return price

    cdef bint pay_off(self, Features features) noexcept nogil:
        """Whether to use these columns now, rather than make a product with the whole matrix.

        A support that is still shrinking is not worth packing, so packing waits until doing
        without has cost as much.
        """
        cdef Price price = self.price(features)
        if price.use >= self.matrix.product_cost:
            return False
        if price.packing > 0:
            self.forgone += self.matrix.product_cost - price.use
        return self.forgone >= price.packing

    cdef const Column* fetch(self, Features features) except NULL nogil:
        """The columns, valid until the next call. Their price must be finite."""
        cdef Py_ssize_t i, j
        if not self.matrix.in_place and not self.admit(features):
            memset(self.offsets, -1, self.matrix.n * sizeof(Py_ssize_t))
            self.used = 0
            if not self.admit(features):
                with gil:
                    raise MemoryError("the columns do not fit in their store")
        for i in range(features.count):
            j = feature(features, i)
            self.fetched[i] = self.matrix.column(j)
            if not self.matrix.in_place:
                self.fetched[i].values = self.values + self.offsets[j]
                self.fetched[i].rows = self.rows + self.offsets[j] if self.rows else NULL
        return self.fetched

    cdef bint admit(self, Features features) except -1 nogil:
        """Pack the columns that are missing; False, and the store is void, if they overflow it."""
        cdef Py_ssize_t i, j, count = 0, before = self.used
        for i in range(features.count):
            j = feature(features, i)
            if self.offsets[j] < 0:
                self.offsets[j] = self.used
                self.used += self.footprint(j)
                self.missing[count] = j
                count += 1
        if self.used > self.capacity:
            return False
        if self.used > before:
            self.forgone = 0
            self.matrix.pack(Features(self.missing, count), self.offsets, self.values, self.rows)
        return True
