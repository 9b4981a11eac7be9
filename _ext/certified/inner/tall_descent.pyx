"""Block descent on the Gram matrix, for any loss and penalty, where samples are many."""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy

from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.class_gram cimport ClassGram
from slep._ext.certified.inner.gram cimport Gram
from slep._ext.certified.inner.gram_descent cimport GramDescent
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.inner.momentum cimport Quadratic
from slep._ext.certified.iterate cimport Iterate
from slep._ext.simd.vectors cimport add_scaled, dot
from slep._ext.tuning cimport SAMPLES_PER_COEFFICIENT, TALL_SAMPLES, VISIT_FORCING, VISIT_STEPS

# Rounding hides a move below this share of the whole step.
cdef double RESOLUTION = 1e-14


cdef struct Part:
    # A block's `size` coefficients, by their places among the live ones, and its own part of H.
    Py_ssize_t size
    const Py_ssize_t* places
    const double* hessian
    double lipschitz


@cython.final
cdef class TallDescent(GramDescent):
    """For one task, or for classes. `matrix` is H in the order of the live coefficients."""

    cdef Gram gram
    cdef Arena arena
    cdef double* matrix
    cdef Part* parts
    cdef Py_ssize_t block
    cdef double* origin  # of the block in hand; its slope and its new values follow

    def __init__(self, Iterate state not None, Blocks blocks not None):
        GramDescent.__init__(self, state, blocks)
        self.gram, self.arena = Gram(state) if state.k == 1 else ClassGram(state), Arena()

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil:
        cdef double least = max(SAMPLES_PER_COEFFICIENT * self.state.size, TALL_SAMPLES)
        if not (self.state.size and self.state.design.matrix.m >= least and self.gram.suits()):
            return False
        if self.revision != self.state.revision:
            self.blocks.cut(self.state.live)
            self.make_vectors()
            self.revision = self.state.revision
        self.gram.update(rule.afresh)
        self.gather()
        if self.blocks.count > 1:
            self.descend(z, self.blocks.count, rule)
        else:
            add_scaled(
                self.gradient, self.state.gradient, self.state.ridge, self.state.x, self.state.size
            )
            self.improve(0, self.state.x, self.gradient, z, rule)
        return True

    cdef int gather(self) except -1 nogil:
        cdef Py_ssize_t i, j, block, size = self.state.size, k = self.state.k
        cdef Py_ssize_t room = size * (16 * size + 40 + sizeof(Part))
        self.matrix = <double*> self.arena.take_all(room)
        self.origin = self.matrix + 2 * size * size
        cdef Py_ssize_t* slots = <Py_ssize_t*> (self.origin + 3 * size)
        cdef Py_ssize_t* places = slots + size
        cdef double* own = self.matrix + size * size
        cdef const double* row
        cdef Part* part
        self.parts = <Part*> (places + size)
        for i in range(size):
            slots[i] = self.gram.slots[self.gram.live_entry(i)]
            places[i] = self.blocks.order[i // k] * k + i % k
        for i in range(size):
            row = self.gram.matrix + slots[i] * self.gram.capacity
            for j in range(size):
                self.matrix[i * size + j] = self.gram.scale * row[slots[j]]
        for block in range(self.blocks.count):
            part = self.parts + block
            part.size = (self.blocks.starts[block + 1] - self.blocks.starts[block]) * k
            part.places, part.hessian, part.lipschitz = places, own, 0
            for i in range(part.size):
                for j in range(part.size):
                    own[j] = self.matrix[places[i] * size + places[j]]
                part.lipschitz, own = max(part.lipschitz, own[i]), own + part.size
            # A block of zero columns has no curvature, and any step is right.
            part.lipschitz = part.lipschitz if part.lipschitz > 1e-280 else 1e-20
            places += part.size
        return 0

    cdef int spread_step(self, double* step) except -1 nogil:
        cdef Py_ssize_t i, size = self.state.size
        for i in range(size):
            self.stacked[size + i] += dot(self.matrix + i * size, step, size)
        return 0

    cdef double sweep(self, double* moves) except -1 nogil:
        cdef Py_ssize_t turn, i, place, size = self.state.size
        cdef double* curved = self.stacked + size
        cdef double* slope = self.origin + size
        cdef double* new = slope + size
        cdef double move, gain = 0
        cdef const Part* part
        for turn in range(self.blocks.count):
            part = self.parts + self.sweep_order.sequence[turn]
            for i in range(part.size):
                place = part.places[i]
                self.origin[i], slope[i] = self.stacked[place], self.gradient[place] + curved[place]
            gain += self.visit(part - self.parts, slope, new)
            for i in range(part.size):
                place, move = part.places[i], new[i] - self.origin[i]
                self.stacked[place], moves[place] = new[i], sqrt(part.lipschitz) * move
                if move:
                    add_scaled(curved, curved, move, self.matrix + place * size, size)
        self.blocks.rest()
        return gain

    cdef double visit(self, Py_ssize_t block, const double* slope, double* new) except -1 nogil:
        """Leave the block's new values, and return the gain."""
        cdef const Part* part = self.parts + block
        cdef StoppingRule rule = StoppingRule(0, VISIT_FORCING, VISIT_STEPS, False, 0, 0, 0)
        if part.size == 1:
            new[0] = self.origin[0] - slope[0] / part.lipschitz
            self.blocks.prox(block, new, self.state.lam / part.lipschitz)
            return part.lipschitz * (new[0] - self.origin[0]) ** 2
        memcpy(new, self.origin, part.size * sizeof(double))
        self.improve(block, self.origin, slope, new, &rule)
        return rule.first

    cdef int improve(
        self, Py_ssize_t block, const double* origin, const double* slope, double* z,
        StoppingRule* rule,
    ) except -1 nogil:
        cdef Part* part = self.parts + block
        cdef Quadratic problem = Quadratic(part.size, origin, slope, part.lipschitz, RESOLUTION)
        self.block = block
        self.accelerate(&problem, z, rule)
        part.lipschitz = problem.lipschitz
        return 0

    cdef int curve(self, const double* step, double* out) except -1 nogil:
        cdef const Part* part = self.parts + self.block
        cdef Py_ssize_t i
        for i in range(part.size):
            out[i] = dot(part.hessian + i * part.size, step, part.size)
        return 0

    cdef int shrink(self, double* z, double tau) except -1 nogil:
        return self.blocks.prox(self.block, z, tau)
