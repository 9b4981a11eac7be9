"""Proximal Newton steps on the live features, until their duality gap is small."""

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY
from libc.string cimport memcpy

from slep._ext.certified.certificate cimport Certificate
from slep._ext.certified.inner.block_descent cimport BlockDescent
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.inner.splitting cimport Splitting, break_even
from slep._ext.certified.iterate cimport Iterate
from slep._ext.certified.safeguards cimport longest_move
from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.vectors cimport extrapolate, largest_difference, largest_magnitude
from slep._ext.tuning cimport (
    BARRIER_COEFFICIENTS, BARRIER_ENTRIES, BARRIER_MULTIPLICATION_NS, BARRIER_STEPS,
    BARRIER_STEP_NS, PASS_COEFFICIENT_NS, PASS_ENTRY_NS, PASS_NS,
)

import numpy as np

cnp.import_array()

# After so many steps that improve neither the objective nor the gap, only rounding is left to gain.
cdef Py_ssize_t PATIENCE = 12
# An expansion is worth solving only as far as it is right: to these shares of its first gain.
cdef double EXACT_FORCING = 1e-12
cdef double FORCING = 1e-3
# A pass that gains less than this share of the objective moves only by rounding.
cdef double LEAST_GAIN = 1e-30
# The last resort needs so many passes of the budget, gains nothing on a gap below this share of the
# objective, and is given up after so many failures in a row.
cdef Py_ssize_t RESERVE = 300, FAILURES = 3
cdef double LEAST_GAP = 1e-12
# A rescaling leaves the coefficients half their digits, so it is not tried below this tolerance.
# Nor is it tried for more than so many steps in a row.
cdef double RESCALED_TOL = 1e-7
cdef Py_ssize_t RESCALED_STEPS = 3


@cython.final
cdef class Newton(Workspace):
    """Each step minimises the quadratic expansion of the loss, plus the penalty.

    Three inner solvers are tried in turn, of which the first two may be None. The gap falls as the
    root of a pass's gain, so the passes stop at caution·tol²·objective. `caution` is learnt from
    the gaps that follow, and carries over along a path. If `has_guess` is set, the next inner
    solver starts from `target`.

    Where the steps stall, or have cost as much as it would, `last_resort` solves the problem on the
    live features. Each time that it must, the steps get less `patience`.
    """

    def __init__(self, Certificate certificate not None, inner_solvers, last_resort):
        self.state, self.certificate, self.last_resort = certificate.state, certificate, last_resort
        self.first_choice, self.second_choice, self.last_choice = inner_solvers
        if isinstance(self.second_choice, BlockDescent):
            self.rescaling = (<BlockDescent> self.second_choice).rescaling
        self.target = self.doubles(self.state.n * self.state.k)
        self.earlier_prediction = self.doubles(self.state.design.length)
        self.caution, self.patience = 0.01, 1

    cdef bint is_within(self, double tol) noexcept nogil:
        return self.gap <= max(tol * self.state.objective, self.floor)

    cdef bint converge(self, double tol, Py_ssize_t budget, bint must_step) except -1 nogil:
        """From an evaluated iterate; False if `passes` reach the budget, or progress ends."""
        cdef double wait = self.patience * last_resort_cost(self.state)
        cdef Py_ssize_t turn = budget
        if self.failures < FAILURES and wait < INFINITY and budget - self.passes > 2 * RESERVE:
            turn = self.passes + <Py_ssize_t> min(wait, (budget - self.passes) / 2.0)
        if self.take_steps(tol, turn, must_step):
            self.patience = min(1.1 * self.patience, 1.)
            return True
        cdef bint stalled = self.passes < turn
        if wait < INFINITY and self.is_worth_a_last_resort(tol, budget):
            with gil:
                stalled |= self.resort(tol)
            if self.is_within(tol):
                self.failures, self.patience = 0, max(self.patience / 2, 0.05)
                return True
            self.failures += 1
        return not stalled and turn < budget and self.take_steps(tol, budget, False)

    cdef bint is_worth_a_last_resort(self, double tol, Py_ssize_t budget) noexcept nogil:
        return (
            self.failures < FAILURES and self.passes + RESERVE <= budget and self.state.size > 0
            and self.gap > LEAST_GAP * self.state.objective and not self.state.is_unbounded()
        )

    cdef bint resort(self, double tol) except -1:
        """Take its point if that is better, and say whether its dual point proves much more."""
        cdef cnp.ndarray features = np.empty(self.state.live.count, np.intp)
        cdef cnp.ndarray x = np.empty(self.state.size)
        cdef double objective = self.state.objective, gap = self.gap
        memcpy(cnp.PyArray_DATA(features), self.state.live.index, features.nbytes)
        memcpy(cnp.PyArray_DATA(x), self.state.x, x.nbytes)
        self.state.keep()
        found = self.last_resort(features, x, self.state.lam, gap, tol)
        if found is not None:
            self.passes += found.steps
            memcpy(self.state.x, doubles_of(found.x), x.nbytes)
            memcpy(self.state.prediction, doubles_of(found.prediction), found.prediction.nbytes)
            self.state.assess()
            self.state.differentiate()
            self.gap = self.certificate.gap_of(found)
            if self.gap < gap:
                return self.gap < gap / 1000
        if found is None or not self.state.objective < objective:
            self.state.go_back()
        self.state.differentiate()
        self.gap = self.certificate.gap()
        return False

    cdef bint take_steps(self, double tol, Py_ssize_t budget, bint must_step) except -1 nogil:
        cdef StoppingRule rule
        cdef Py_ssize_t idle = 0
        cdef Py_ssize_t rescaled_until = self.steps + (RESCALED_STEPS if tol >= RESCALED_TOL else 0)
        cdef double least = INFINITY, before, slack
        cdef bint slow = False, whole = not (must_step and self.state.size)
        self.state.differentiate()
        self.gap = self.certificate.gap() if whole else INFINITY
        while not (whole and self.is_within(tol)):
            if idle >= PATIENCE or self.passes >= budget or self.state.size == 0:
                self.gap, self.has_guess = self.certificate.gap(), False
                return self.is_within(tol)
            before = self.state.objective
            rule = StoppingRule(
                max(self.caution * tol * tol, LEAST_GAIN) * before,
                EXACT_FORCING if self.state.loss.quadratic else FORCING,
                budget - self.passes, slow and not self.state.loss.quadratic, 0, 0, 0,
            )
            if self.rescaling is not None:
                self.rescaling.tol = tol if self.steps < rescaled_until else 0
            whole = self.step(&rule)
            self.gap = self.certificate.gap()
            slow = not whole or self.gap > 0.6 * least
            if self.rescaling is not None and self.rescaling.was_used:
                self.rescaling.learn(self.gap / (tol * self.state.objective))
            elif 0 < rule.last <= rule.enough:
                slack = (0.5 * tol * self.state.objective / self.gap) ** 2
                self.caution = max(min(self.caution * max(min(slack, 2.), 0.01), 10.), 1e-12)
            idle += 1
            if self.gap < 0.9 * least or self.state.objective < (1 - 1e-14) * before:
                idle, least = 0, min(least, self.gap)
            poll_interrupt(&self.due)
        return True

    cdef bint step(self, StoppingRule* rule) except -1 nogil:
        """Go to the expansion's minimiser, or, returning False, as far towards it as descends."""
        cdef Py_ssize_t halvings, size = self.state.size
        cdef double ceiling = self.state.objective * (1 + 1e-13) + self.floor, share = 1
        cdef bint is_free = self.certificate.has_free_entries()
        cdef bint may_run_off = is_free and not self.state.loss.quadratic
        ceiling += self.certificate.rounding
        self.state.keep()
        if may_run_off:
            memcpy(self.earlier_prediction, self.state.prediction, 8 * self.state.design.length)
        if not self.has_guess:
            memcpy(self.target, self.state.x, size * sizeof(double))
        self.has_guess = False
        self.minimise(rule)
        self.passes += rule.passes
        self.steps += 1
        memcpy(self.state.x, self.target, size * sizeof(double))
        for halvings in range(40):
            self.state.evaluate()
            if may_run_off and self.trusted_share() < 0.9:
                share *= self.trusted_share()
            elif self.state.objective <= ceiling:
                break
            else:
                share /= 2 + halvings
            self.state.restore_intercepts()
            extrapolate(self.state.x, self.state.kept_x, self.target, -share, size)
        else:
            self.state.go_back()
        self.state.differentiate()
        return share == 1

    cdef double trusted_share(self) noexcept nogil:
        """The share of the trial step that moves no prediction too far."""
        cdef Py_ssize_t length = self.state.design.length
        cdef const double* earlier = self.earlier_prediction
        cdef double move = largest_difference(self.state.prediction, earlier, length)
        return longest_move(largest_magnitude(earlier, length)) / move

    cdef int minimise(self, StoppingRule* rule) except -1 nogil:
        """Turn to the splitting once descent has cost as much. Descent then polishes its result."""
        cdef StoppingRule split = rule[0]
        cdef double patience = break_even(self.state)
        self.descend(rule, patience)
        if not patience - 1 < rule.passes < split.budget - 1:
            return 0
        if self.splitting is None:
            with gil:
                self.splitting = Splitting(self.state)
        split.budget = min(split.budget - rule.passes - 1, <Py_ssize_t> (20 * patience))
        split.enough, split.forcing = split.enough / 100, split.forcing / 100
        self.splitting.minimise(self.target, &split)
        rule.passes += split.passes
        return self.descend(rule, rule.passes + patience / 4)

    cdef int descend(self, StoppingRule* rule, double budget) except -1 nogil:
        cdef Py_ssize_t whole = rule.budget
        rule.budget = <Py_ssize_t> min(budget, <double> whole)
        if self.first_choice is None or not self.first_choice.minimise(self.target, rule):
            if self.second_choice is None or not self.second_choice.minimise(self.target, rule):
                self.last_choice.minimise(self.target, rule)
        rule.budget = whole
        return 0


cdef double last_resort_cost(Iterate state) noexcept nogil:
    """In passes, for its dense factorisations of the Hessian; Inf if that is too large."""
    cdef double size = state.size, count = state.live.count, length = state.design.length
    if size > BARRIER_COEFFICIENTS or count * length > BARRIER_ENTRIES:
        return INFINITY
    cdef double step = BARRIER_STEP_NS + BARRIER_MULTIPLICATION_NS * length * count * count
    cdef double sweep = PASS_NS + count * (PASS_ENTRY_NS * length + PASS_COEFFICIENT_NS * state.k)
    return BARRIER_STEPS * (step + size ** 3) / sweep
