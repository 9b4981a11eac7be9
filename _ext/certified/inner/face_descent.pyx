"""An active-set method for fused features, whose solutions have few distinct values.

A few proximal gradient steps split the sets of tied coefficients. With the ties fixed the penalty
is linear, so Newton's step finds the best magnitudes of the sets. It stops where two neighbours
meet or one reaches 0, merges them, and goes on.
"""

cimport cython
from libc.math cimport INFINITY, copysign, fabs, log, sqrt
from libc.string cimport memcpy, memset

from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.block_descent cimport BlockDescent
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.features cimport Features
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.tiled cimport factorise
from slep._ext.penalties.penalty cimport Face, Pair, Penalty
from slep._ext.simd.lines cimport Lines, Table, add_products
from slep._ext.simd.triangles cimport solve_lower, solve_transposed
from slep._ext.simd.vectors cimport add_scaled, all_finite, dot, scale_and_shift
from slep._ext.tuning cimport (
    EDGE_MULTIPLICATIONS, FACE_ENTRIES, FACE_STEPS_PER_STEP, STEPS_BEFORE_FACE, STEPS_SAVED_FACTOR,
)

# The steps between faces grow by this factor, so that faces which gain nothing cannot stall them.
cdef double GROWTH = 1.1
# More sets than samples make the Hessian singular, so its diagonal is raised by this share.
cdef double DAMPING = 1e-10


@cython.final
cdef class FaceDescent(BlockDescent):
    """For one block, and a `penalty` that has faces. The iterate's may be that one under x ≥ 0.

    Vectors by set have a last entry for the set of zeros.
    """

    cdef Penalty penalty
    cdef Face face
    cdef Py_ssize_t edges
    cdef Arena pairs, arena
    cdef double* entries
    cdef Py_ssize_t* order  # the non-zero entries, set by set
    cdef Py_ssize_t* index
    # By set.
    cdef Py_ssize_t* stops  # in `order`
    cdef Py_ssize_t* leaders  # of the merged sets
    cdef double* levels
    cdef double* slopes
    cdef double* moves
    cdef double* matrix  # the Hessian, and then its factor L
    cdef double* normals  # L⁻¹(e_upper - e_lower) for each merge, made orthonormal

    def __init__(self, Iterate state not None, Blocks blocks not None, Penalty penalty not None):
        cdef Py_ssize_t size = state.n * state.k + 1
        BlockDescent.__init__(self, state, blocks)
        self.penalty, self.pairs, self.arena = penalty, Arena(), Arena()
        self.entries, self.order = self.doubles(4 * size), self.integers(4 * size)
        self.levels, self.slopes = self.entries + size, self.entries + 2 * size
        self.moves, self.index = self.entries + 3 * size, self.order + size
        self.stops, self.leaders = self.order + 2 * size, self.order + 3 * size
        self.face.slopes, self.face.sets = self.slopes, <int*> self.reserve(size * sizeof(int))

    cdef bint minimise_whole(self, double* z, StoppingRule* rule) except -1 nogil:
        """A face is solved if it costs less than the steps that remain at their present rate."""
        cdef Py_ssize_t budget = rule.budget, since = rule.passes, start
        cdef double usual = STEPS_BEFORE_FACE, steps = usual, rate = INFINITY, before, aim, cost
        while True:
            start, before = rule.passes, rule.last
            rule.budget = <Py_ssize_t> min(start + steps, <double> budget)
            BlockDescent.minimise_whole(self, z, rule)
            aim = max(rule.enough, rule.forcing * rule.first)
            if rule.passes >= budget or not rule.last > aim:
                break
            rate = min(rate, log((before if start else rule.first) / rule.last) / steps)
            self.find_face(z)
            cost = self.face_cost()
            if cost * rate > STEPS_SAVED_FACTOR * log(rule.last / aim) or not (
                cost <= FACE_STEPS_PER_STEP * (rule.passes - since)
            ):
                steps = max(2 * steps, min(cost / FACE_STEPS_PER_STEP, 100 * steps))
                continue
            self.measure(z)
            if factorise(self.matrix, self.face.count, self.face.count):
                self.follow_face(z)
            usual *= GROWTH
            since, steps = rule.passes, usual
        rule.budget = budget
        return True

    cdef int find_face(self, const double* z) except -1 nogil:
        """Every set is also paired with the zeros."""
        cdef Face* face = &self.face
        cdef int own
        self.edges = self.penalty.count_edges()
        face.pairs = <Pair*> self.pairs.take_all((self.edges + self.state.size) * sizeof(Pair))
        self.penalty.find_face(z, face)
        for own in range(face.count):
            face.pairs[face.pair_count] = Pair(own, face.count)
            face.pair_count += 1
        return 0

    cdef double face_cost(self) noexcept nogil:
        """In steps; Inf if there is no set, or no room for them all."""
        cdef double count = self.face.count, length = self.state.design.length
        cdef double step = EDGE_MULTIPLICATIONS * self.edges + self.hessian.multiplications
        if not 0 < count * (length + 2 * count) <= FACE_ENTRIES:
            return INFINITY
        return 3 + count * count * (length + 2 * count) / step

    cdef int measure(self, const double* z) except -1 nogil:
        """The objective's gradient and Hessian by the magnitudes of the sets.

        The gradient is that of the steps' own quadratic, so that both aim at the same point.
        """
        cdef Py_ssize_t i, place, own, count = self.face.count, length = self.state.design.length
        cdef Py_ssize_t size = 2 * count * count + (count + 1) * length
        self.matrix = <double*> self.arena.take_all(size * sizeof(double))
        self.normals = self.matrix + count * count
        cdef double* columns = self.normals + count * count
        memset(self.matrix, 0, count * count * sizeof(double))
        self.sort_entries()
        add_scaled(self.entries, z, -1, self.state.x, self.state.size)
        self.curve(self.entries, self.moves)
        for own in range(count):
            self.slopes[own] *= self.state.lam
            for place in range(self.first_of(own), self.stops[own]):
                i = self.order[place]
                self.levels[own] = fabs(z[i])
                self.slopes[own] += copysign(1, z[i]) * (self.gradient[i] + self.moves[i])
                self.matrix[own * (count + 1)] += self.state.ridge
            self.predict(z, own, columns + own * length)
        return self.add_hessian(columns, columns + count * length)

    cdef int add_hessian(self, const double* columns, double* weighted) except -1 nogil:
        cdef Py_ssize_t own, count = self.face.count, length = self.state.design.length
        cdef double largest = 0
        cdef double* diagonal
        for own in range(count):
            diagonal = self.matrix + own * (count + 1)
            memcpy(weighted, columns + own * length, length * sizeof(double))
            self.state.loss.weigh(weighted)
            add_products(
                Lines(NULL, columns + own * length, count - own, length, length), 0, weighted,
                Table(diagonal, 1, 0),
            )
            largest = max(largest, diagonal[0])
            poll_interrupt(&self.due)
        for own in range(count):
            diagonal = self.matrix + own * (count + 1)
            diagonal[0] += DAMPING * (diagonal[0] + DAMPING * largest)
        return 0

    cdef inline Py_ssize_t first_of(self, Py_ssize_t own) noexcept nogil:
        return self.stops[own - 1] if own else 0

    cdef void sort_entries(self) noexcept nogil:
        cdef Py_ssize_t i, total = 0
        cdef const int* sets = self.face.sets
        memset(self.stops, 0, self.face.count * sizeof(Py_ssize_t))
        for i in range(self.state.size):
            if sets[i] >= 0:
                self.stops[sets[i]] += 1
        for i in range(self.face.count):
            self.stops[i], total = total, total + self.stops[i]
        for i in range(self.state.size):
            if sets[i] >= 0:
                self.order[self.stops[sets[i]]] = i
                self.stops[sets[i]] += 1

    cdef int predict(self, const double* z, Py_ssize_t own, double* out) except -1 nogil:
        """The prediction of a set at the magnitude 1."""
        cdef Py_ssize_t i, place, rows = 0, k = self.state.k
        for place in range(self.first_of(own), self.stops[own]):
            i = self.order[place]
            if not rows or self.index[rows - 1] != self.state.live.index[i // k]:
                self.index[rows] = self.state.live.index[i // k]
                memset(self.entries + rows * k, 0, k * sizeof(double))
                rows += 1
            self.entries[(rows - 1) * k + i % k] = copysign(1, z[i])
        return self.state.design.predict(self.entries, Features(self.index, rows), out)

    cdef int follow_face(self, double* z) except -1 nogil:
        """`slopes` becomes L⁻¹·gradient, less its part along the normals of the merges."""
        cdef Py_ssize_t i, merges, count = self.face.count
        cdef const int* sets = self.face.sets
        cdef double share
        cdef Pair pair
        solve_lower(self.matrix, count, count, self.slopes)
        self.levels[count] = self.moves[count] = 0
        for i in range(count + 1):
            self.leaders[i] = i
        for merges in range(count):
            scale_and_shift(self.moves, self.slopes, -1, 0, count)
            solve_transposed(self.matrix, count, count, self.moves)
            share = self.first_meeting(&pair)
            add_scaled(self.levels, self.levels, share, self.moves, count)
            if share == 1:
                break
            scale_and_shift(self.slopes, self.slopes, 1 - share, 0, count)
            self.merge(pair, merges)
            poll_interrupt(&self.due)
        if all_finite(self.levels, count):
            for i in range(self.state.size):
                if sets[i] >= 0:  # adding 0 turns -0 into 0
                    z[i] = copysign(max(self.levels[self.leaders[sets[i]]], 0.), z[i]) + 0.0
        return 0

    cdef double first_meeting(self, Pair* first) noexcept nogil:
        """The share of the moves after which this pair of leaders meets, or 1 if none does."""
        cdef Py_ssize_t i, upper, lower
        cdef double share = 1, distance, speed
        for i in range(self.face.pair_count):
            upper = self.leaders[self.face.pairs[i].upper]
            lower = self.leaders[self.face.pairs[i].lower]
            distance = max(self.levels[upper] - self.levels[lower], 0.)
            speed = self.moves[lower] - self.moves[upper]
            if distance < share * speed:
                share, first[0] = distance / speed, Pair(upper, lower)
        return share

    cdef void merge(self, Pair pair, Py_ssize_t merges) noexcept nogil:
        cdef Py_ssize_t i, count = self.face.count
        cdef Py_ssize_t led = min(pair.upper, pair.lower), leader = max(pair.upper, pair.lower)
        cdef double* normal = self.normals + merges * count
        cdef const double* other
        memset(normal, 0, count * sizeof(double))
        normal[led] = 1
        if leader < count:
            normal[leader] = -1
        solve_lower(self.matrix, count, count, normal)
        for i in range(2 * merges):  # once would leave too much rounding
            other = self.normals + i % merges * count
            add_scaled(normal, normal, -dot(normal, other, count), other, count)
        scale_and_shift(normal, normal, 1 / sqrt(dot(normal, normal, count)), 0, count)
        add_scaled(self.slopes, self.slopes, -dot(self.slopes, normal, count), normal, count)
        for i in range(count):
            self.leaders[i] = leader if self.leaders[i] == led else self.leaders[i]
