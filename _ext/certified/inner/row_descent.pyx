"""Descent row by row for many responses on one matrix, through the Gram matrix that they share.

A sweep then costs one matrix product whose size does not depend on the number of samples.
"""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy, memset

from slep._ext.certified.inner.anderson cimport Anderson
from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.inner_solver cimport InnerSolver, StoppingRule, finished
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.tiled cimport Operand, Product, add_columns
from slep._ext.simd.vectors cimport add_scaled, dot, dot_with_difference, scale_and_shift
from slep._ext.tuning cimport (
    GRAM_ROWS_PER_RESPONSE, MOST_GRAM_ROWS, NARROW_SAMPLES_PER_FEATURE, ROW_PANEL,
    TILED_MULTIPLICATIONS_PER_NS,
)


@cython.final
cdef class RowDescent(InnerSolver):
    """For squares on a shared matrix, and `blocks` that are single rows.

    `gram` is H on the `count` features listed in `features`. `stacked` holds the point and then
    H times its step from the iterate, so that Anderson's extrapolation mixes both.
    """

    cdef Blocks blocks
    cdef Anderson anderson
    cdef Arena held, spare, scratch
    cdef readonly bint alike
    cdef readonly Py_ssize_t most
    cdef Py_ssize_t revision, count
    cdef Py_ssize_t* features
    cdef Py_ssize_t* sources
    cdef double* gram
    cdef double* stacked
    cdef double* gradient
    cdef double* slopes
    cdef double* change
    cdef double due

    def __init__(self, Iterate state not None, Blocks blocks not None):
        cdef Py_ssize_t i, m = state.design.matrix.m
        InnerSolver.__init__(self, state)
        self.blocks, self.anderson, self.revision = blocks, Anderson(), -1
        self.held, self.spare, self.scratch = Arena(), Arena(), Arena()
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
        cdef Py_ssize_t size = self.state.size
        cdef double gain
        cdef float no_image = 0
        if not self.alike or self.state.live.count > self.most:
            return False
        if self.revision != self.state.revision:
            self.follow()
        add_scaled(self.gradient, self.state.gradient, self.state.ridge, self.state.x, size)
        add_scaled(self.stacked, z, -1, self.state.x, size)
        memset(self.stacked + size, 0, size * sizeof(double))
        if dot(self.stacked, self.stacked, size) > 0:
            self.spread(0, self.count, self.stacked)
        memcpy(self.stacked, z, size * sizeof(double))
        self.anderson.reset(2 * size, 0)
        while True:
            gain = self.sweep(self.anderson.next_residual())
            if finished(rule, gain) or gain <= 1e-28 * self.state.objective:
                break
            if self.anderson.extrapolate(self.stacked, &no_image) and self.rise() <= 0:
                memcpy(self.stacked, self.anderson.point, 2 * size * sizeof(double))
            poll_interrupt(&self.due)
        memcpy(z, self.stacked, size * sizeof(double))
        return True

    cdef double sweep(self, double* moves) except -1 nogil:
        """Minimise over each row, and return the gain. The moves are noted in the rows' metric."""
        cdef Py_ssize_t i, rows, first = 0, k = self.state.k, size = self.state.size
        while first < self.count:
            rows = min(ROW_PANEL, self.count - first)
            add_scaled(
                self.slopes, self.gradient + first * k, 1, self.stacked + size + first * k, rows * k
            )
            for i in range(rows):
                self.visit(first + i, rows - 1 - i, self.slopes + i * k, moves + (first + i) * k)
            self.spread(first, rows, moves + first * k)
            first += rows
        self.blocks.rest()
        for i in range(self.count):
            scale_and_shift(moves + i * k, moves + i * k, sqrt(self.curvature(i)), 0, k)
        memset(moves + size, 0, size * sizeof(double))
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

    cdef double rise(self) except? -1 nogil:
        """Of the expanded objective, from the point to Anderson's guess, less its rounding."""
        cdef Py_ssize_t size = self.state.size
        cdef const double* guess = self.anderson.point
        cdef double rise = dot_with_difference(self.gradient, guess, self.stacked, size)
        rise += dot_with_difference(guess + size, guess, self.stacked, size) / 2
        rise += dot_with_difference(self.stacked + size, guess, self.stacked, size) / 2
        rise += self.state.lam * (
            self.state.penalty.value(guess) - self.state.penalty.value(self.stacked)
        )
        return rise - 1e-15 * self.state.objective

    cdef int follow(self) except -1 nogil:
        """Make `gram` that of the live features, keeping the entries that are known."""
        cdef Py_ssize_t i, j, source = 0, count = self.state.live.count, size = self.state.size
        cdef double* gram = take(self.spare, count * count)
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
        self.stacked = take(self.scratch, 3 * size)
        self.gradient = self.stacked + 2 * size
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


cdef double* take(Arena arena, Py_ssize_t count) except NULL nogil:
    """The whole arena, made large enough."""
    arena.used = 0
    arena.make_room(8 * count + 64, 8 * count + 64)
    return <double*> arena.take(8 * count)
