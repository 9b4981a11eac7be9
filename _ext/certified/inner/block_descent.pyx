"""Block coordinate descent with Anderson's extrapolation (Bertrand and Massias, 2021)."""

from libc.math cimport INFINITY, sqrt
from libc.string cimport memcpy, memset

from slep._ext.certified.inner.anderson cimport Anderson
from slep._ext.certified.inner.block_hessian cimport BlockHessian, Record
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.inner_solver cimport InnerSolver, StoppingRule, finished
from slep._ext.certified.inner.momentum cimport Momentum, Quadratic
from slep._ext.certified.inner.sweep_order cimport SweepOrder
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.simd.vectors cimport add_scaled, dot, dot_with_difference, scale_and_shift
from slep._ext.tuning cimport RESCALED_MULTIPLICATIONS, VISIT_FORCING, VISIT_STEPS

# Single precision blurs this share of a step's energy.
cdef double BLUR = 3e-7
# It resolves a move of this share of the whole step.
cdef double RESOLUTION = 3e-6


cdef class BlockDescent(Momentum):
    """It suits any penalty that falls into blocks, or is one. Its parts are made on first use.

    A subclass that has a `rescaling` provides the last four methods.
    """

    def __init__(self, Iterate state not None, Blocks blocks not None):
        InnerSolver.__init__(self, state)
        self.blocks, self.revision = blocks, -1

    cdef int prepare(self) except -1:
        cdef Py_ssize_t size = self.state.n * self.state.k
        self.hessian = BlockHessian(self.state, self.blocks, self.by_task)
        self.anderson, self.sweep_order = Anderson(), SweepOrder()
        self.origin = self.doubles(3 * size)
        self.slope, self.rows = self.origin + size, self.origin + 2 * size
        self.totals, self.gradient = self.doubles(self.state.k), self.doubles(size)
        return 0

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil:
        if self.revision != self.state.revision:
            self.blocks.cut(self.state.live)
            self.revision = self.state.revision
        if self.hessian is None:
            with gil:
                self.prepare()
        self.hessian.update(rule.afresh)
        if self.blocks.count == 1:
            return self.minimise_whole(z, rule)
        self.start_at(z)
        self.descend(z, self.state.size, rule)
        return True

    cdef int descend(self, double* z, Py_ssize_t size, StoppingRule* rule) except -1 nogil:
        """Sweep from a point of this size, at which the Hessian's step stands."""
        cdef double energy, sweeps = 0, enough = rule.enough
        cdef bint may_rescale = (
            self.rescaling is not None and self.hessian.multiplications >= RESCALED_MULTIPLICATIONS
        )
        if may_rescale and self.rescaling.is_expected:
            enough += self.rescaling.enough(self.state.objective)
            self.rescaling.is_expected = False
        memcpy(self.gradient, self.state.gradient, self.state.size * sizeof(double))
        if enough < BLUR * self.hessian.energy(self.hessian.change, self.totals):
            self.rebase()
        self.anderson.reset(size, self.hessian.length)
        self.sweep_order.start(self.blocks.count)
        self.plan_sweeps(z)
        while not finished(rule, self.sweep(z, self.anderson.next_residual())):
            sweeps += 1
            energy = self.hessian.energy(self.hessian.change, self.totals)
            # Gains level off near 3e-13 of the energy; a new step then starts from exact values.
            if rule.last <= min(1e-13 * sweeps, 1e-8) * max(energy, rule.first):
                break
            if self.extrapolates(z):
                self.try_extrapolation(z, energy)
            if may_rescale and self.rescaling.is_due(
                rule, self.state.objective, self.rescaling_cost()
            ):
                return self.finish_by_rescaling(z, rule)
            self.sweep_order.choose(rule.last)
            poll_interrupt(&self.due)
        return 0

    cdef int finish_by_rescaling(self, double* z, StoppingRule* rule) except -1 nogil:
        self.begin_rescaling()
        self.is_last_sweep = True
        finished(rule, self.sweep(z, self.anderson.next_residual()))
        self.is_last_sweep = False
        self.rescaling.was_used = self.rescaling.is_expected = True
        return self.rescale(z)

    cdef bint minimise_whole(self, double* z, StoppingRule* rule) except -1 nogil:
        """One block is best left to its own steps, as far as single precision can take them."""
        cdef Quadratic problem = Quadratic(
            self.state.size, self.state.x, self.gradient, self.lipschitz, RESOLUTION
        )
        add_scaled(
            self.gradient, self.state.gradient, self.state.ridge, self.state.x, self.state.size
        )
        self.block = 0
        self.accelerate(&problem, z, rule)
        self.lipschitz = problem.lipschitz
        return True

    cdef void start_at(self, const double* z) noexcept nogil:
        """Backwards, so that the first sweep begins on the columns that are in cache."""
        cdef Py_ssize_t block, i, task, place, k = self.state.k
        cdef const Py_ssize_t* order
        self.hessian.clear()
        for block in range(self.blocks.count - 1, -1, -1):
            order = self.blocks.order + self.blocks.starts[block]
            for i in range(self.hessian.records[block].width):
                for task in range(k):
                    place = order[i] * k + task
                    self.rows[i * k + task] = z[place] - self.state.x[place]
            self.hessian.move(block, self.rows)
        self.hessian.couple()

    cdef void rebase(self) noexcept nogil:
        """Fold the step so far into the gradient, so that its rounding blurs no smaller ones."""
        cdef Py_ssize_t block, i, task, place, k = self.state.k
        cdef const Py_ssize_t* order = self.blocks.order
        for block in range(self.blocks.count):
            memset(self.slope, 0, self.hessian.records[block].width * k * sizeof(double))
            self.hessian.add_slope(block, self.slope)
            for i in range(self.hessian.records[block].width):
                for task in range(k):
                    place = order[i] * k + task
                    self.gradient[place] = self.state.gradient[place] + self.slope[i * k + task]
            order += self.hessian.records[block].width
        self.hessian.clear()

    cdef int plan_sweeps(self, const double* z) except -1 nogil:
        """Called once the `gradient` is set for the sweeps that follow."""
        return 0

    cdef double sweep(self, double* z, double* residual) except -1 nogil:
        """Visit every block, and return the gain. Each move is noted in the block's own metric."""
        cdef Py_ssize_t turn, block, i, task, place, width, k = self.state.k
        cdef const Py_ssize_t* order
        cdef const double* gradient = self.gradient
        cdef double* origin = self.origin
        cdef double* slope = self.slope
        cdef double* rows = self.rows
        cdef double gain = 0, gained, ridge = self.state.ridge
        for turn in range(self.blocks.count):
            block = self.sweep_order.sequence[turn]
            order = self.blocks.order + self.blocks.starts[block]
            width = self.hessian.records[block].width
            for i in range(width):
                place = order[i] * k
                for task in range(k):
                    origin[i * k + task] = z[place + task]
                    slope[i * k + task] = gradient[place + task] + ridge * z[place + task]
            self.hessian.add_slope(block, slope)
            gained = self.visit(block)
            if self.is_last_sweep:
                self.note_directions(block)
            for i in range(width):
                place = order[i] * k
                for task in range(k):
                    z[place + task] = rows[i * k + task]
                    rows[i * k + task] -= origin[i * k + task]
            self.note_moves(block, residual + self.blocks.starts[block] * k)
            if gained >= 0:
                self.hessian.move(block, self.rows)
                gain += gained
        self.blocks.rest()
        self.hessian.couple()
        return gain

    cdef void note_moves(self, Py_ssize_t block, double* residual) noexcept nogil:
        cdef const Record* record = self.hessian.records[block]
        scale_and_shift(residual, self.rows, sqrt(record.lipschitz), 0, record.width * self.state.k)

    cdef double visit(self, Py_ssize_t block) except? -2 nogil:
        """Leave the block's new `rows`, and return the gain, or -1 if they have not changed."""
        cdef Record* record = self.hessian.records[block]
        cdef Py_ssize_t i, size = record.width * self.state.k
        # A block of zero columns has no curvature, and any step is right.
        cdef double L = record.lipschitz if record.lipschitz > 1e-290 else 1e-20
        cdef double rate = 1 / L, moved = 0
        if record.width == 1 and self.hessian.metrics == 1:
            for i in range(size):
                self.rows[i] = self.origin[i] - rate * self.slope[i]
            self.blocks.prox(block, self.rows, rate * self.state.lam)
            for i in range(size):
                moved += (self.rows[i] - self.origin[i]) ** 2
            return L * moved if moved else -1
        cdef Quadratic problem = Quadratic(
            size, self.origin, self.slope, record.lipschitz, RESOLUTION
        )
        cdef StoppingRule rule = StoppingRule(0, VISIT_FORCING, VISIT_STEPS, False, 0, 0, 0)
        self.block = block
        memcpy(self.rows, self.origin, size * sizeof(double))
        self.accelerate(&problem, self.rows, &rule)
        record.lipschitz = problem.lipschitz
        return rule.first if rule.first else -1

    cdef int curve(self, const double* step, double* out) except -1 nogil:
        self.hessian.curve(self.block, step, out)
        return 0

    cdef int shrink(self, double* z, double tau) except -1 nogil:
        return self.blocks.prox(self.block, z, tau)

    cdef bint extrapolates(self, const double* z) noexcept nogil:
        """Whether Anderson has a guess. It learns only from sweeps in the same order."""
        return not self.sweep_order.is_random and self.anderson.extrapolate(z, self.hessian.change)

    cdef int try_extrapolation(self, double* z, double energy) except -1 nogil:
        cdef const double* guess = self.anderson.point
        self.moves_if_lower(
            z, guess, energy, self.state.penalty.value(guess) - self.state.penalty.value(z)
        )
        return 0

    cdef bint moves_if_lower(
        self, double* z, const double* guess, double energy, double growth
    ) noexcept nogil:
        """Take the extrapolation if it lowers the expanded objective. Ω changes by `growth`."""
        cdef Py_ssize_t size = self.state.size
        cdef double rise = (self.hessian.energy(self.anderson.image, self.totals) - energy) / 2
        rise += dot_with_difference(self.gradient, guess, z, size) + self.state.lam * growth
        if self.state.ridge:
            rise += self.state.ridge / 2 * (dot(guess, guess, size) - dot(z, z, size))
        if not rise <= BLUR * energy + 1e-15 * self.state.objective:
            return False
        memcpy(z, guess, size * sizeof(double))
        self.hessian.adopt(self.anderson.image, self.totals)
        return True

    cdef double rescaling_cost(self) noexcept nogil:
        """In sweeps; Inf if these blocks do not suit it."""
        return INFINITY

    cdef int begin_rescaling(self) except -1 nogil:
        raise NotImplementedError

    cdef int note_directions(self, Py_ssize_t block) except -1 nogil:
        """Called after each visit of the last sweep."""
        raise NotImplementedError

    cdef int rescale(self, double* z) except -1 nogil:
        raise NotImplementedError
