"""Descent row by row for many responses on one matrix, through the Gram matrix that they share.

A sweep then costs one matrix product whose size does not depend on the number of samples.
"""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy, memset

from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.gram_descent cimport GramDescent
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.tiled cimport Operand, Product, add_columns
from slep._ext.simd.vectors cimport add_scaled, dot, scale_and_shift
from slep._ext.tuning cimport (
    GRAM_ROWS_PER_RESPONSE, MOST_GRAM_ROWS, NARROW_SAMPLES_PER_FEATURE, ROW_PANEL,
    TILED_MULTIPLICATIONS_PER_NS,
)


@cython.final
cdef class RowDescent(GramDescent):
    """For squares on a shared matrix, and `blocks` that are single rows.

    `gram` is H on the `count` features listed in `features`.
    """

    cdef Arena held, spare
    cdef readonly bint alike
    cdef readonly Py_ssize_t most
    cdef Py_ssize_t count
    cdef Py_ssize_t* features
    cdef Py_ssize_t* sources
    cdef double* gram
    cdef double* slopes
    cdef double* change

    def __init__(self, Iterate state not None, Blocks blocks not None):
        cdef Py_ssize_t i, m = state.design.matrix.m
        GramDescent.__init__(self, state, blocks)
        self.held, self.spare = Arena(), Arena()
        self.alike = state.loss.quadratic and state.design.layout.shared
        for i in range(m, state.design.length):
            self.alike &= state.loss.weights[i] == state.loss.weights[i - m]
        cdef Py_ssize_t height = state.design.matrix.entries // state.n
        if not state.design.matrix.sparse:  # panels of rows are then the faster way
            height //= NARROW_SAMPLES_PER_FEATURE
        self.most = min(MOST_GRAM_ROWS, GRAM_ROWS_PER_RESPONSE * state.k, height)
        self.features, self.sources = self.integers(self.most), self.integers(self.most)
        self.slopes = self.doubles(ROW_PANEL * state.k)
        self.change = self.doubles(state.design.length)

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil:
        if not self.alike or self.state.live.count > self.most:
            return False
        if self.revision != self.state.revision:
            self.follow()
        self.descend(z, (self.count + ROW_PANEL - 1) // ROW_PANEL, rule)
        return True

    cdef int spread_step(self, double* step) except -1 nogil:
        return self.spread(0, self.count, step)

    cdef double sweep(self, double* moves) except -1 nogil:
        cdef Py_ssize_t turn, i, rows, first, k = self.state.k, size = self.state.size
        for turn in range(self.sweep_order.count):
            first = self.sweep_order.sequence[turn] * ROW_PANEL
            rows = min(ROW_PANEL, self.count - first)
            add_scaled(
                self.slopes, self.gradient + first * k, 1, self.stacked + size + first * k, rows * k
            )
            for i in range(rows):
                self.visit(first + i, rows - 1 - i, self.slopes + i * k, moves + (first + i) * k)
            self.spread(first, rows, moves + first * k)
        self.blocks.rest()
        for i in range(self.count):
            scale_and_shift(moves + i * k, moves + i * k, sqrt(self.curvature(i)), 0, k)
        return dot(moves, moves, size)

    cdef inline double curvature(self, Py_ssize_t row) noexcept nogil:
        """A zero column has none, and any step is right."""
        cdef double entry = self.gram[row * self.count + row]
        return entry if entry > 1e-290 else 1e-20

    cdef int visit(
        self, Py_ssize_t row, Py_ssize_t later, double* slope, double* move
    ) except -1 nogil:
        """Move one row, and tell the slopes of the `later` rows of its panel, which follow it."""
        cdef Py_ssize_t i, t, k = self.state.k
        cdef const double* products = self.gram + row * self.count + row
        cdef double* z = self.stacked + row * k
        cdef double rate = 1 / self.curvature(row)
        cdef bint moved = False
        add_scaled(slope, z, -rate, slope, k)
        self.blocks.prox(row, slope, rate * self.state.lam)
        for t in range(k):
            move[t], z[t] = slope[t] - z[t], slope[t]
            moved |= move[t] != 0
        if moved:
            for i in range(1, later + 1):
                add_scaled(slope + i * k, slope + i * k, products[i], move, k)
        return 0

    cdef int spread(self, Py_ssize_t first, Py_ssize_t rows, double* moves) except -1 nogil:
        """Add H times the moves of these rows to the second half of `stacked`."""
        cdef Py_ssize_t k = self.state.k, count = self.count
        cdef Product product = Product(
            k, count, rows, 1, Operand(moves, 1, k), Operand(self.gram + first * count, 1, count),
            self.stacked + self.state.size, k,
        )
        return self.state.design.pool.divide(
            add_columns, &product, count, 64, k * count * rows / TILED_MULTIPLICATIONS_PER_NS
        )

    cdef int follow(self) except -1 nogil:
        """Make `gram` that of the live features, keeping the entries that are known."""
        cdef Py_ssize_t i, j, source = 0, count = self.state.live.count
        cdef double* gram = <double*> self.spare.take_all(8 * count * count)
        cdef bint known
        for i in range(count):
            while source < self.count and self.features[source] < self.state.live.index[i]:
                source += 1
            known = source < self.count and self.features[source] == self.state.live.index[i]
            self.sources[i] = source if known else -1
        for i in range(count):
            source = self.sources[i] * self.count
            if self.sources[i] >= 0:
                for j in range(count):
                    gram[i * count + j] = self.gram[source + max(self.sources[j], 0)]
        with gil:
            self.held, self.spare = self.spare, self.held
        memcpy(self.features, self.state.live.index, count * sizeof(Py_ssize_t))
        self.gram, self.count, self.revision = gram, count, self.state.revision
        self.make_vectors()
        self.blocks.cut(self.state.live)
        i = 0
        while i < count:
            i = self.measure(i)
            poll_interrupt(&self.due)
        return 0

    cdef Py_ssize_t measure(self, Py_ssize_t first) except -1 nogil:
        """Compute up to k new rows of `gram`, one in each response; returns the row after them."""
        cdef Py_ssize_t i, row, stop = first, task = 0, k = self.state.k, count = self.count
        cdef double* out = self.gradient
        memset(self.stacked, 0, self.state.size * sizeof(double))
        while stop < count and task < k:
            if self.sources[stop] < 0:
                self.stacked[stop * k + task] = 1
                task += 1
            stop += 1
        if task:
            self.state.design.predict(self.stacked, self.state.live, self.change)
            self.state.loss.weigh(self.change)
            self.state.design.correlate(self.change, self.state.live, out)
        for row in range(first, stop):
            if self.sources[row] < 0:
                out[row * k] += self.state.ridge
                for i in range(count):
                    self.gram[row * count + i] = self.gram[i * count + row] = out[i * k]
                out += 1
        return stop
