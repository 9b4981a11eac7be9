"""Block descent where the Hessian is a matrix, so that no sweep reads the samples."""

from libc.string cimport memcpy, memset

from slep._ext.certified.inner.anderson cimport Anderson
from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.inner_solver cimport InnerSolver, StoppingRule, finished
from slep._ext.certified.inner.momentum cimport Momentum
from slep._ext.certified.inner.sweep_order cimport SweepOrder
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.simd.vectors cimport add_scaled, dot, dot_with_difference


cdef class GramDescent(Momentum):
    """A subclass holds the matrix, and provides the last two methods.

    `stacked` holds the point and then H times its step from the iterate, so that Anderson's
    extrapolation mixes both.
    """

    def __init__(self, Iterate state not None, Blocks blocks not None):
        InnerSolver.__init__(self, state)
        self.blocks, self.revision, self.vectors = blocks, -1, Arena()
        self.anderson, self.sweep_order = Anderson(), SweepOrder()

    cdef int make_vectors(self) except -1 nogil:
        self.stacked = <double*> self.vectors.take_all(24 * self.state.size)
        self.gradient = self.stacked + 2 * self.state.size
        return 0

    cdef int descend(self, double* z, Py_ssize_t turns, StoppingRule* rule) except -1 nogil:
        """A sweep has so many turns."""
        cdef Py_ssize_t size = self.state.size
        cdef double* moves
        cdef float no_image = 0
        add_scaled(self.gradient, self.state.gradient, self.state.ridge, self.state.x, size)
        add_scaled(self.stacked, z, -1, self.state.x, size)
        memset(self.stacked + size, 0, size * sizeof(double))
        if dot(self.stacked, self.stacked, size) > 0:
            self.spread_step(self.stacked)
        memcpy(self.stacked, z, size * sizeof(double))
        self.anderson.reset(2 * size, 0)
        self.sweep_order.start(turns)
        while True:
            moves = self.anderson.next_residual()
            memset(moves + size, 0, size * sizeof(double))
            if finished(rule, self.sweep(moves)) or rule.last <= 1e-28 * self.state.objective:
                break
            if not self.sweep_order.is_random:
                if self.anderson.extrapolate(self.stacked, &no_image) and self.rise() <= 0:
                    memcpy(self.stacked, self.anderson.point, 2 * size * sizeof(double))
            self.sweep_order.choose(rule.last)
            poll_interrupt(&self.due)
        memcpy(z, self.stacked, size * sizeof(double))
        return 0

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

    cdef int spread_step(self, double* step) except -1 nogil:
        """Add H times a step of all live features to the second half of `stacked`."""
        raise NotImplementedError

    cdef double sweep(self, double* moves) except -1 nogil:
        """Visit every block, and return the gain. Each move is noted in the block's own metric."""
        raise NotImplementedError
