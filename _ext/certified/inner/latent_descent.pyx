"""Block descent on the parts of a latent group norm. Blocks that overlap share their columns."""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcmp, memcpy, memset

from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.block_descent cimport BlockDescent
from slep._ext.certified.inner.blocks cimport Blocks, clip, shorten
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.iterate cimport Iterate
from slep._ext.penalties.latent cimport Latent
from slep._ext.penalties.multipliers cimport WeightedSet
from slep._ext.simd.vectors cimport add_scaled, dot, largest_magnitude, scale_and_shift

# A group that is wholly live gets a block once its gradient is this share of what would let it in.
cdef double MARGIN = 0.8
# With more blocks than this per live feature, steps on all features at once are faster.
cdef double MOST_OVERLAP = 3


@cython.final
cdef class LatentBlocks(Blocks):
    """The groups that are in use or may soon be, and then one block for each free feature."""

    cdef Latent latent
    cdef bint nonnegative
    cdef Py_ssize_t group_count
    cdef WeightedSet** groups
    cdef unsigned char* was_used

    def __init__(self, Latent latent not None, bint nonnegative):
        Blocks.__init__(self, latent.starts[latent.n] + latent.n)
        self.latent, self.nonnegative, self.keys = latent, nonnegative, self.integers(self.size)
        self.groups = <WeightedSet**> self.reserve(latent.count * sizeof(WeightedSet*))
        self.was_used = <unsigned char*> self.reserve(latent.count)

    cdef int split(self, const double* x, const double* z) except -1 nogil:
        """Note the groups of x, and leave the multipliers of z."""
        cdef Py_ssize_t g
        self.latent.split(x, 0)
        for g in range(self.latent.problem.count):
            self.was_used[g] = self.latent.problem.groups[g].multiplier > 0
        if memcmp(x, z, self.latent.live.count * self.latent.k * sizeof(double)):
            self.latent.split(z, 0)
        return 0

    cdef void choose(self, const double* gradient, double lam) noexcept nogil:
        """After `split`. A group that is left out here can still join at the next step."""
        cdef Py_ssize_t g, i, entry, k = self.latent.k, size = 0
        cdef double square, level
        cdef WeightedSet* group
        self.live, self.count, self.starts[0] = self.latent.live, 0, 0
        for g in range(self.latent.problem.count):
            group = self.latent.problem.groups + g
            if not (group.multiplier or self.was_used[g]):
                square, level = 0, lam * self.latent.heaviest * group.weight
                level *= MARGIN if group.size == self.latent.groups[group.number].size else 1
                for i in range(group.size):
                    for entry in range(group.places[i] * k, (group.places[i] + 1) * k):
                        square += gradient[entry] * gradient[entry]
                if sqrt(square) <= level:
                    continue
            for i in range(group.size):
                entry = self.latent.starts[self.live.index[group.places[i]]]
                while self.latent.owners[entry] != group.number:
                    entry += 1
                self.order[size + i], self.keys[size + i] = group.places[i], entry
            self.groups[self.count], size = group, size + group.size
            self.count += 1
            self.starts[self.count] = size
        self.group_count = self.count
        for i in range(self.live.count):
            if self.latent.is_free[self.live.index[i]]:
                self.order[size], self.keys[size] = i, self.size - 1 - self.live.index[i]
                self.count, size = self.count + 1, size + 1
                self.starts[self.count] = size

    cdef double weight(self, Py_ssize_t block) noexcept nogil:
        return self.latent.heaviest * self.groups[block].weight if block < self.group_count else 0

    cdef double length(self, Py_ssize_t block, const double* parts) noexcept nogil:
        cdef Py_ssize_t k = self.latent.k
        cdef const double* part = parts + self.starts[block] * k
        return sqrt(dot(part, part, (self.starts[block + 1] - self.starts[block]) * k))

    cdef int prox(self, Py_ssize_t block, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t size = (self.starts[block + 1] - self.starts[block]) * self.latent.k
        if self.nonnegative:
            clip(x, size)
        if block < self.group_count:
            shorten(x, size, tau * self.weight(block))
        return 0


cdef class LatentDescent(BlockDescent):
    """Its point is the `parts`, one block after the other, and `whole` is their sum."""

    cdef LatentBlocks chosen
    cdef Arena arena
    cdef double* parts
    cdef double* whole
    cdef double* spare

    def __init__(self, Iterate state not None, Latent latent not None, bint nonnegative):
        self.chosen, self.arena = LatentBlocks(latent, nonnegative), Arena()
        BlockDescent.__init__(self, state, self.chosen)
        self.spare = self.doubles(state.n * state.k)

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil:
        cdef Py_ssize_t block, size
        self.chosen.split(self.state.x, z)
        add_scaled(self.spare, self.state.gradient, self.state.ridge, self.state.x, self.state.size)
        self.chosen.choose(self.spare, self.state.lam)
        size = self.chosen.starts[self.chosen.count] * self.state.k
        if self.chosen.count < 2 or size > MOST_OVERLAP * self.state.size:
            return False
        if self.hessian is None:
            with gil:
                self.prepare()
        self.hessian.revision = -1  # the blocks change even if the live features do not
        self.hessian.update(rule.afresh)
        self.parts, self.whole = <double*> self.arena.take_all(8 * size), z
        self.share_out(z)
        self.descend(self.parts, size, rule)
        self.add_up(self.parts, z)
        for block in range(self.chosen.group_count):
            self.chosen.latent.lengths[self.chosen.groups[block].number] = self.chosen.length(
                block, self.parts
            )
        return True

    cdef void share_out(self, const double* z) noexcept nogil:
        """Split z into the parts, and start the Hessian's step at z - x."""
        cdef Py_ssize_t block, slot, first, task, place, k = self.state.k
        cdef const double* sums = self.chosen.latent.problem.sums
        cdef double share
        add_scaled(self.spare, z, -1, self.state.x, self.state.size)
        self.hessian.clear()
        for block in range(self.chosen.count):
            first = self.chosen.starts[block]
            for slot in range(first, self.chosen.starts[block + 1]):
                place, share = self.chosen.order[slot], 1
                if block < self.chosen.group_count:
                    share = self.chosen.groups[block].multiplier
                    share = share / sums[place] if share else 0
                for task in range(k):
                    self.parts[slot * k + task] = share * z[place * k + task]
                    self.rows[(slot - first) * k + task] = self.spare[place * k + task]
                    self.spare[place * k + task] = 0
            self.hessian.move(block, self.rows)
        self.hessian.couple()

    cdef void add_up(self, const double* parts, double* whole) noexcept nogil:
        cdef Py_ssize_t slots = self.chosen.starts[self.chosen.count]
        memset(whole, 0, self.state.size * sizeof(double))
        add_rows(whole, self.chosen.order, parts, slots, self.state.k)

    cdef double sweep(self, double* parts, double* residuals) except -1 nogil:
        cdef Py_ssize_t turn, block, first, width, size, k = self.state.k
        cdef const Py_ssize_t* order
        cdef double* part
        cdef double* residual
        cdef double gain = 0, gained
        for turn in range(self.blocks.count):
            block = self.sweep_order.sequence[turn]
            first, width = self.blocks.starts[block], self.hessian.records[block].width
            order, size = self.blocks.order + first, width * k
            part, residual = parts + first * k, residuals + first * k
            gather_rows(self.slope, self.gradient, order, width, k)
            if self.state.ridge:
                gather_rows(self.rows, self.whole, order, width, k)
                add_scaled(self.slope, self.slope, self.state.ridge, self.rows, size)
            self.hessian.add_slope(block, self.slope)
            memcpy(self.origin, part, size * sizeof(double))
            gained = -1 if self.stays_out(block, size) else self.visit(block)
            memset(residual, 0, size * sizeof(double))
            if gained >= 0:
                memcpy(part, self.rows, size * sizeof(double))
                add_scaled(self.rows, self.rows, -1, self.origin, size)
                scale_and_shift(
                    residual, self.rows, sqrt(self.hessian.records[block].lipschitz), 0, size
                )
                add_rows(self.whole, order, self.rows, width, k)
                self.hessian.move(block, self.rows)
                gain += gained
        self.hessian.couple()
        return gain

    cdef bint stays_out(self, Py_ssize_t block, Py_ssize_t size) noexcept nogil:
        """Whether the block in hand is 0, and its slope too short to move it."""
        return not largest_magnitude(self.origin, size) and (
            sqrt(dot(self.slope, self.slope, size)) < self.state.lam * self.chosen.weight(block)
        )

    cdef int try_extrapolation(self, double* parts, double energy) except -1 nogil:
        cdef const double* guess = self.anderson.point
        cdef double rise = 0
        cdef Py_ssize_t block
        for block in range(self.chosen.group_count):
            rise += self.chosen.weight(block) * (
                self.chosen.length(block, guess) - self.chosen.length(block, parts)
            )
        self.add_up(guess, self.spare)
        if self.moves_if_lower(self.whole, self.spare, energy, rise):
            memcpy(parts, guess, self.anderson.size * sizeof(double))
        return 0


cdef inline void gather_rows(
    double* out, const double* x, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t k
) noexcept nogil:
    cdef Py_ssize_t i, task
    for task in range(k):
        for i in range(count):
            out[i * k + task] = x[rows[i] * k + task]


cdef inline void add_rows(
    double* x, const Py_ssize_t* rows, const double* terms, Py_ssize_t count, Py_ssize_t k
) noexcept nogil:
    cdef Py_ssize_t i, task
    for task in range(k):
        for i in range(count):
            x[rows[i] * k + task] += terms[i * k + task]
