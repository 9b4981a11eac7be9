"""The Hessian on the working set, as a matrix that grows and shrinks with it."""

from libc.string cimport memcpy, memset

from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.cholesky cimport SubsetCholesky
from slep._ext.core.features cimport Features
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.layout cimport Column
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.columns cimport correlate_columns, scatter
from slep._ext.simd.panels cimport PANEL, correlate_panel, fill_panel
from slep._ext.simd.vectors cimport dot, multiply, scale_and_shift, total
from slep._ext.tuning cimport (
    CRAWLING_FEATURES_PER_SAMPLE, GRAM_DRIFT, GRAM_ENTRIES_PER_ENTRY, GRAM_ROWS_PER_ROOT,
    SMALL_GRAM_ROWS,
)

import numpy as np


cdef class Gram(Workspace):
    """H = scale·matrix on `count` slots, whose rows lie `capacity` apart.

    Slot s holds entries[s] of the n x k coefficients, and slots[e] is the inverse, or -1. Every
    entry of a live feature has a slot. `factor` is that of some slots; it is kept valid, and its
    user chooses the members. For more than one task, a subclass must `freeze` and `extend`.
    """

    def __init__(self, Iterate state not None):
        cdef Py_ssize_t size = state.n * state.k
        self.state, self.revision, self.scale = state, -1, 1
        self.entries, self.slots = self.integers(size), self.integers(size)
        memset(self.slots, -1, size * sizeof(Py_ssize_t))
        self.is_live = <unsigned char*> self.reserve(size)
        self.frozen = self.doubles(state.design.length)
        if state.loss.hessian_size and state.k == 1:
            self.frozen_hessian = self.doubles(state.loss.hessian_size)
        self.column = self.doubles(state.design.matrix.m)
        self.grow(min(size, 184))

    cdef inline Py_ssize_t live_entry(self, Py_ssize_t i) noexcept nogil:
        cdef Py_ssize_t k = self.state.k
        return self.state.live.index[i] if k == 1 else self.state.live.index[i // k] * k + i % k

    cdef bint suits(self) noexcept nogil:
        """Whether the matrix is smaller than the live columns, and they can all be held."""
        cdef double most = SMALL_GRAM_ROWS, count = self.state.live.count
        cdef double entries = self.state.design.columns.price(self.state.live).use
        if not self.state.design.matrix.in_place:
            if 1.25 * count * (self.state.design.matrix.m + 8) > self.state.design.columns.capacity:
                return False
        entries /= self.state.design.matrix.entry_cost
        if count > CRAWLING_FEATURES_PER_SAMPLE * self.state.design.length:
            most *= 2
        most = max(most, GRAM_ROWS_PER_ROOT * self.state.design.matrix.entries ** 0.5)
        return (
            count < most and count * self.state.size < GRAM_ENTRIES_PER_ENTRY * entries
            and self.pays()
        )

    cdef bint pays(self) noexcept nogil:
        """Whether making the matrix costs less than the sweeps over the columns that it saves."""
        return True

    cdef int update(self, bint afresh) except -1 nogil:
        """Follow the iterate. The design's store must have room for 1.25 times its columns."""
        cdef Py_ssize_t i, entry, first, wanted = 0, size = self.state.size
        cdef double curvature = total(self.state.loss.total_curvature, self.state.k)
        if self.count and not self.state.loss.quadratic:
            # The ridge must not be scaled, and is in the matrix.
            if not self.state.ridge:
                self.scale = curvature / self.frozen_total
            if afresh or self.state.loss.drift(self.frozen, self.scale) > GRAM_DRIFT:
                self.empty()
        if self.count == 0:
            memcpy(self.frozen, self.state.loss.curvature, self.state.loss.length * sizeof(double))
            self.frozen_total, self.scale = curvature, 1
            self.freeze()
        elif self.revision == self.state.revision:
            return 0
        self.revision = self.state.revision
        for i in range(size):
            wanted += self.slots[self.live_entry(i)] < 0
        if self.count + wanted > min(1.2 * size, self.capacity):
            self.evict()
        if self.count + wanted > self.capacity:
            with gil:
                self.grow(min(self.state.n * self.state.k, size * 3 // 2 // 16 * 16 + 24))
        first = self.count
        for i in range(size):
            entry = self.live_entry(i)
            if self.slots[entry] < 0:
                self.slots[entry], self.entries[self.count] = self.count, entry
                self.count += 1
        return self.extend(first) if wanted else 0

    cdef int freeze(self) except -1 nogil:
        """Keep what `extend` needs of the loss's present Hessian, beside its diagonal."""
        if self.frozen_hessian:
            memcpy(self.frozen_hessian, self.state.loss.hessian, 8 * self.state.loss.hessian_size)
        return 0

    cdef void empty(self) noexcept nogil:
        cdef Py_ssize_t slot
        for slot in range(self.count):
            self.slots[self.entries[slot]] = -1
        self.count = self.factor.count = 0

    cdef void evict(self) noexcept nogil:
        """Free the slots of features that are no longer live, and close the gaps."""
        cdef Py_ssize_t i, slot
        memset(self.is_live, 0, self.count)
        for i in range(self.state.size):
            slot = self.slots[self.live_entry(i)]
            if slot >= 0:
                self.is_live[slot] = True
        for i in range(self.factor.count - 1, -1, -1):
            if not self.is_live[self.factor.members[i]]:
                self.factor.remove(i)
        for i in range(self.factor.count):
            self.factor.members[i] = self.entries[self.factor.members[i]]
        for slot in range(self.count - 1, -1, -1):
            if not self.is_live[slot]:
                self.slots[self.entries[slot]] = -1
                self.count -= 1
                if slot < self.count:
                    self.move(self.count, slot)
        for i in range(self.factor.count):
            self.factor.members[i] = self.slots[self.factor.members[i]]

    cdef void move(self, Py_ssize_t source, Py_ssize_t target) noexcept nogil:
        cdef double* row = self.matrix + target * self.capacity
        cdef Py_ssize_t i
        memcpy(row, self.matrix + source * self.capacity, (source + 1) * sizeof(double))
        row[target] = row[source]
        for i in range(source):
            self.matrix[i * self.capacity + target] = row[i]
        self.entries[target] = self.entries[source]
        self.slots[self.entries[target]] = target

    cdef int grow(self, Py_ssize_t capacity) except -1:
        """The factor holds the matrix; it starts again with no members."""
        cdef Py_ssize_t i
        cdef SubsetCholesky factor = SubsetCholesky(np.empty((capacity, capacity)))
        cdef double* matrix = <double*> factor.matrix
        for i in range(self.count):
            memcpy(matrix + i * capacity, self.matrix + i * self.capacity, 8 * self.count)
        self.factor, self.matrix, self.capacity = factor, matrix, capacity
        self.products = self.doubles(capacity * PANEL)
        return 0

    cdef int extend(self, Py_ssize_t first) except -1 nogil:
        """Compute the rows from `first` on.

        A new column is centred and weighted. It then sums to 0, so the others need no centring.
        """
        cdef Features features = Features(self.entries, self.count)
        cdef const Column* columns = self.state.design.columns.fetch(features)
        cdef Py_ssize_t slot, stop, lanes, entries = 0, m = self.state.design.length
        cdef double due = 0
        for slot in range(self.count):
            entries += columns[slot].size
        while first < self.count:
            # A panel costs as much as three single columns, or more if those are short.
            lanes = PANEL if self.count - first > 2 and entries > 2 * m else 1
            if lanes > 1 and self.panel == NULL:
                with gil:
                    self.panel, self.column = self.doubles(m * PANEL), self.zeros(m * PANEL)
            stop = min(first + lanes, self.count)
            for slot in range(first, stop):
                self.weigh(self.entries[slot], columns[slot], self.column + (slot - first) * m)
            if lanes > 1:
                fill_panel(self.panel, self.column, m)
                correlate_panel(columns, stop, NULL, self.panel, self.products)
            else:
                correlate_columns(
                    columns, stop, self.state.design.layout, self.column, self.products
                )
            for slot in range(first, stop):
                self.set_row(slot, self.products + slot - first, lanes)
            first = stop
            poll_interrupt(&due)
        return 0

    cdef void weigh(self, Py_ssize_t j, Column column, double* out) noexcept nogil:
        """Leave feature j, centred and times the loss's Hessian, in `out`."""
        cdef Py_ssize_t m = self.state.design.length
        cdef double scale = self.state.design.scale[j] if self.state.design.scale else 1, mean = 0
        cdef const double* values = column.values
        if column.rows:
            memset(out, 0, m * sizeof(double))
            scatter(column, 1, out)
            values = out
        if self.state.loss.has_intercept:
            # In two steps, so that the weighted sum is 0 to the rounding of the centred entries.
            scale_and_shift(out, values, 1, -self.state.design.centre[j], m)
            values = out
            mean = dot(values, self.frozen, m) / self.frozen_total
        scale_and_shift(out, values, scale, -scale * mean, m)
        if self.frozen_hessian:
            self.state.loss.weigh_by(self.frozen_hessian, out)
        else:
            multiply(out, out, self.frozen, m)

    cdef void set_row(self, Py_ssize_t slot, double* products, Py_ssize_t step) noexcept nogil:
        """Up to the diagonal, and its mirror image."""
        cdef const double* scale = self.state.design.scale
        cdef double* row = self.matrix + slot * self.capacity
        cdef Py_ssize_t other
        for other in range(slot + 1):
            row[other] = products[other * step] * (scale[self.entries[other]] if scale else 1)
            self.matrix[other * self.capacity + slot] = row[other]
        row[slot] = damped(row[slot], self.state.ridge)
