"""The lasso on its Gram matrix: coordinate descent finds the signs, and Cholesky the values."""

cimport cython
from libc.math cimport INFINITY, copysign, fabs, log
from libc.string cimport memset

from slep._ext.certified.inner.class_gram cimport ClassGram
from slep._ext.certified.inner.gram cimport Gram
from slep._ext.certified.inner.inner_solver cimport InnerSolver, StoppingRule, finished
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.penalties.weighted_l1 cimport WeightedL1
from slep._ext.simd.vectors cimport add_scaled
from slep._ext.tuning cimport (
    FACTOR_SWEEPS, MEMBERS_PER_FACTOR_SWEEP, SOLVE_SWEEPS, UPDATE_SWEEPS,
)


cdef inline double new_factor_sweeps(Py_ssize_t support) noexcept nogil:
    return FACTOR_SWEEPS + support / MEMBERS_PER_FACTOR_SWEEP


@cython.final
cdef class ActiveSet(InnerSolver):
    """It suits an L1 norm on one task or on classes, while the matrix is smaller than the columns.

    Its vectors have one entry per slot of the Gram matrix, and are in that matrix's units.
    """

    cdef WeightedL1 penalty
    cdef bint nonnegative
    cdef Gram gram
    cdef double* x
    cdef double* gradient
    cdef double* cuts  # Inf for a feature that is not live
    cdef double* direction
    cdef double* negative_gradient
    cdef double* moved
    cdef unsigned char* is_member
    cdef double due

    def __init__(self, Iterate state not None, WeightedL1 penalty not None, bint nonnegative):
        cdef Py_ssize_t n = state.n * state.k
        InnerSolver.__init__(self, state)
        self.penalty, self.nonnegative = penalty, nonnegative
        self.gram = Gram(state) if state.k == 1 else ClassGram(state)
        self.x, self.is_member = self.doubles(6 * n), <unsigned char*> self.reserve(n)
        self.gradient, self.cuts, self.direction = self.x + n, self.x + 2 * n, self.x + 3 * n
        self.negative_gradient, self.moved = self.x + 4 * n, self.x + 5 * n

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil:
        cdef Py_ssize_t i
        cdef double gain, before = INFINITY, spent = 0, sweeps
        if not self.gram.suits():
            return False
        self.gram.update(rule.afresh)
        self.load(z)
        while True:
            gain = self.gram.scale * self.sweep()
            if finished(rule, gain):
                break
            # Sweeps are kept up while they, and those that seem still needed, cost less.
            sweeps = log(max(rule.enough, rule.forcing * rule.first) / gain)
            sweeps = sweeps / log(gain / before) if gain < before else 1
            before, spent = gain, spent + 1
            if (spent + sweeps) * self.gram.count > self.factoring_cost():
                spent, before = 0, INFINITY
                if self.refactor():
                    self.solve_on_support()
            poll_interrupt(&self.due)
        for i in range(self.state.size):
            z[i] = self.x[self.gram.slots[self.gram.live_entry(i)]]
        return True

    cdef void load(self, const double* z) noexcept nogil:
        cdef Py_ssize_t i, entry, slot
        cdef double scale, derivative
        for slot in range(self.gram.count):
            self.x[slot], self.gradient[slot], self.cuts[slot] = 0, 0, INFINITY
        for i in range(self.state.size):
            entry = self.gram.live_entry(i)
            slot = self.gram.slots[entry]
            self.x[slot], scale = z[i], self.gram.scale
            derivative = self.state.gradient[i] + self.state.ridge * self.state.x[i]
            self.gradient[slot] += derivative / scale
            self.cuts[slot] = self.state.lam * self.penalty.weight(entry) / scale
            if z[i] != self.state.x[i]:
                self.shift(slot, z[i] - self.state.x[i])

    cdef inline void shift(self, Py_ssize_t slot, double step) noexcept nogil:
        cdef const double* row = self.gram.matrix + slot * self.gram.capacity
        add_scaled(self.gradient, self.gradient, step, row, self.gram.count)

    cdef double sweep(self) noexcept nogil:
        cdef Py_ssize_t slot
        cdef double gain = 0, curvature, old, new
        for slot in range(self.gram.count):
            old = self.x[slot]
            if old == 0 and fabs(self.gradient[slot]) <= self.cuts[slot]:
                continue
            curvature = self.gram.matrix[slot * (self.gram.capacity + 1)]
            new = curvature * old - self.gradient[slot]
            if fabs(new) <= self.cuts[slot] or (self.nonnegative and new < 0):
                new = 0
            else:
                new = (new - copysign(self.cuts[slot], new)) / curvature
            self.x[slot] = new
            # A move within the rounding of x is left to the next evaluation.
            if fabs(new - old) > 1e-13 * fabs(old):
                self.shift(slot, new - old)
                gain += curvature * (new - old) * (new - old)
        return gain

    cdef Py_ssize_t changes(self, Py_ssize_t* support) noexcept nogil:
        """How many slots must join or leave the factor; `is_member` flags those in it."""
        cdef Py_ssize_t i, count = 0
        memset(self.is_member, 0, self.gram.count)
        for i in range(self.gram.factor.count):
            self.is_member[self.gram.factor.members[i]] = True
        support[0] = 0
        for i in range(self.gram.count):
            support[0] += self.x[i] != 0
            count += self.is_member[i] != (self.x[i] != 0)
        return count

    cdef double factoring_cost(self) noexcept nogil:
        """In units in which a sweep costs as much as there are slots."""
        cdef Py_ssize_t support, changes = self.changes(&support)
        return support * (SOLVE_SWEEPS + min(UPDATE_SWEEPS * changes, new_factor_sweeps(support)))

    cdef bint refactor(self) noexcept nogil:
        """Make the factor that of the support; False if rounding prevents it."""
        cdef Py_ssize_t i, support, changes = self.changes(&support)
        cdef bint sound = True
        if UPDATE_SWEEPS * changes > new_factor_sweeps(support):
            for i in range(self.gram.capacity):
                self.negative_gradient[i] = self.x[i] if i < self.gram.count else 0
            sound = self.gram.factor.reset(self.negative_gradient)
        else:
            for i in range(self.gram.factor.count - 1, -1, -1):
                if self.x[self.gram.factor.members[i]] == 0:
                    self.gram.factor.remove(i)
            for i in range(self.gram.count):
                if sound and self.x[i] != 0 and not self.is_member[i]:
                    sound = self.gram.factor.append(i)
        if not sound:
            self.gram.factor.count = 0
        return sound

    cdef void solve_on_support(self) noexcept nogil:
        """Newton steps with the signs held. Each stops at the first zero, which is dropped."""
        cdef const Py_ssize_t* members = self.gram.factor.members
        cdef Py_ssize_t i, slot, blocker = 0
        cdef double share, subgradient
        memset(self.moved, 0, self.gram.count * sizeof(double))
        for i in range(self.gram.factor.count):
            slot = members[i]
            subgradient = copysign(self.cuts[slot], self.x[slot])
            self.negative_gradient[slot] = -self.gradient[slot] - subgradient
        while blocker >= 0 and self.gram.factor.count:
            for i in range(self.gram.factor.count):
                self.direction[i] = self.negative_gradient[members[i]]
            self.gram.factor.solve(self.direction)
            share, blocker = 1, -1
            for i in range(self.gram.factor.count):
                slot = members[i]
                if (self.cuts[slot] > 0 or self.nonnegative) and (
                    (self.x[slot] + share * self.direction[i]) * self.x[slot] <= 0
                ):
                    share, blocker = -self.x[slot] / self.direction[i] if self.x[slot] else 0, i
            for i in range(self.gram.factor.count):
                slot = members[i]
                self.direction[i] = -self.x[slot] if i == blocker else share * self.direction[i]
                self.x[slot] += self.direction[i]
                self.moved[slot] += self.direction[i]
                self.negative_gradient[slot] *= 1 - share
            if blocker >= 0:
                self.gram.factor.remove(blocker)
        for slot in range(self.gram.count):
            if self.moved[slot]:
                self.shift(slot, self.moved[slot])
