"""Block descent for groups and trees, which can end with a rescaling of the blocks.

The blocks' lengths solve a lasso with one column per block, Â_b·direction_b. Its passes are
shorter than a sweep by the width of a block. rescaling.pyx says why that shrinks the gap.
"""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.string cimport memcpy, memset

from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.block_descent cimport BlockDescent
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.rescaling cimport Rescaling, entering_level, is_settled
from slep._ext.certified.iterate cimport Iterate
from slep._ext.simd.strips cimport Coordinate, Strip, Sweep, correlate_strips, descend_strips
from slep._ext.simd.vectors cimport dot, scale_and_shift
from slep._ext.tuning cimport GROUP_RESCALING_SWEEPS, RESCALED_WIDTH

cdef Py_ssize_t MOST_PASSES = 100


@cython.final
cdef class GroupDescent(BlockDescent):
    """The lasso has `count` coordinates. `numbers` has their blocks, and `change` is its u."""

    cdef Arena arena
    cdef Py_ssize_t count
    cdef Coordinate* coordinates
    cdef Py_ssize_t* numbers
    cdef double* lengths
    cdef double* directions  # in the order of the blocks
    cdef float* change  # the columns lie behind it

    def __init__(self, Iterate state not None, Blocks blocks not None):
        BlockDescent.__init__(self, state, blocks)
        if state.loss.quadratic:
            self.rescaling, self.arena = Rescaling(), Arena()

    cdef double rescaling_cost(self) noexcept nogil:
        """The columns must be much less work than a sweep, and no larger than the strips."""
        cdef double entries = self.blocks.count * <double> self.hessian.length
        if entries > min(self.hessian.multiplications / RESCALED_WIDTH, self.hessian.entries):
            return INFINITY
        return GROUP_RESCALING_SWEEPS

    cdef int begin_rescaling(self) except -1 nogil:
        cdef Py_ssize_t most = self.blocks.count, size = self.state.size
        cdef Py_ssize_t room = (most + 1) * (4 * self.hessian.length + sizeof(Coordinate) + 16)
        self.count = 0
        self.arena.reset(room + 8 * size + 320)
        self.coordinates = <Coordinate*> self.arena.take(most * sizeof(Coordinate))
        self.numbers = <Py_ssize_t*> self.arena.take(most * sizeof(Py_ssize_t))
        self.lengths = <double*> self.arena.take(8 * most)
        self.directions = <double*> self.arena.take(8 * size)
        self.change = <float*> self.arena.take(4 * (most + 1) * self.hessian.length)
        return 0

    cdef int note_directions(self, Py_ssize_t block) except -1 nogil:
        """Make the block's column, while its strips are in cache."""
        cdef Py_ssize_t length = self.hessian.length, k = self.state.k
        cdef Py_ssize_t size = self.hessian.records[block].width * k
        cdef double* direction = self.directions + self.blocks.starts[block] * k
        cdef double squares, norm = sqrt(dot(self.rows, self.rows, size))
        self.lengths[self.count] = norm
        memcpy(direction, self.rows, size * sizeof(double))
        if norm == 0:
            scale_and_shift(direction, self.slope, -1, 0, size)
            self.blocks.prox(block, direction, entering_level(self.state.lam))
            norm = sqrt(dot(direction, direction, size))
        if not norm > 1e-150:
            return 0
        scale_and_shift(direction, direction, 1 / norm, 0, size)
        cdef float* column = self.change + (self.count + 1) * length
        cdef Strip strip = Strip(column, NULL, length)
        self.hessian.predict(block, direction, column)
        correlate_strips(&strip, 1, column, self.hessian.weights, &squares, &strip)
        if not 1e-25 < squares < 1e25:  # out of the range of single precision
            return 0
        self.coordinates[self.count] = Coordinate(
            strip, self.count, 0, self.state.lam * self.blocks.value(block, direction), 1, 0,
            self.hessian.scale * squares + self.state.ridge,
        )
        self.numbers[self.count] = block
        self.count += 1
        return 0

    cdef int rescale(self, double* z) except -1 nogil:
        cdef Py_ssize_t i, slot, k = self.state.k
        cdef const Py_ssize_t* starts = self.blocks.starts
        self.find_slopes()
        self.find_lengths()
        for i in range(self.count):
            for slot in range(starts[self.numbers[i]], starts[self.numbers[i] + 1]):
                scale_and_shift(
                    z + self.blocks.order[slot] * k, self.directions + slot * k, self.lengths[i], 0,
                    k,
                )
        return 0

    cdef void find_slopes(self) noexcept nogil:
        """Of the expanded loss along each direction, after the sweeps."""
        cdef Py_ssize_t i, slot, k = self.state.k
        cdef const Py_ssize_t* starts = self.blocks.starts
        cdef Coordinate* own
        for i in range(self.count):
            own = self.coordinates + i
            correlate_strips(
                &own.strip, 1, self.hessian.change, self.hessian.weights, &own.gradient, &own.strip
            )
            own.gradient *= self.hessian.scale
            for slot in range(starts[self.numbers[i]], starts[self.numbers[i] + 1]):
                own.gradient += dot(
                    self.directions + slot * k, self.gradient + self.blocks.order[slot] * k, k
                )

    cdef int find_lengths(self) except -1 nogil:
        """Coordinate descent with Anderson's extrapolation."""
        cdef Py_ssize_t i, length = self.hessian.length
        cdef double* moves
        cdef bint is_done, is_feasible
        cdef Sweep sweep = Sweep(
            self.change, self.hessian.weights, 0, 1, self.hessian.scale, self.state.ridge, True
        )
        memset(self.change, 0, length * sizeof(float))
        self.anderson.reset(self.count, length)
        for _ in range(MOST_PASSES):
            moves, is_done = self.anderson.next_residual(), True
            descend_strips(self.coordinates, self.count, &sweep, self.lengths, moves)
            for i in range(self.count):
                is_done &= is_settled(
                    moves[i] * sqrt(self.coordinates[i].curvature), self.coordinates[i].cut,
                    self.rescaling.tol,
                )
            if is_done:
                break
            is_feasible = self.anderson.extrapolate(self.lengths, self.change)
            for i in range(self.count):
                is_feasible = is_feasible and self.anderson.point[i] >= 0
            if is_feasible:
                memcpy(self.lengths, self.anderson.point, self.count * sizeof(double))
                memcpy(self.change, self.anderson.image, length * sizeof(float))
        return 0
