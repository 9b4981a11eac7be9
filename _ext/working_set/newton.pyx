"""Proximal Newton steps on the live features, until their duality gap is small."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy

from slep._ext.interrupts cimport poll_interrupt
from slep._ext.simd.vectors cimport extrapolate
from slep._ext.working_set.certificate cimport Certificate
from slep._ext.working_set.model cimport Effort
from slep._ext.working_set.splitting cimport Splitting, break_even
from slep._ext.workspace cimport Workspace

# After so many steps that improve neither the objective nor the gap, rounding has the last word.
cdef Py_ssize_t PATIENCE = 12
# A model is worth solving only as far as it is right: to these shares of its first gain.
cdef double EXACT_FORCING = 1e-12
cdef double FORCING = 1e-3


@cython.final
cdef class Newton(Workspace):
    """Three models are tried in turn, of which the first two may be None.

    The gap falls as the root of a model's gain, so the passes stop at caution·tol²·objective.
    `caution` is learnt from the gaps that follow, and carries over along a path. If
    `has_guess` is set, the next model starts from `target`.
    """

    def __init__(self, Certificate certificate not None, models):
        self.at, self.certificate = certificate.at, certificate
        self.first_choice, self.second_choice, self.last_choice = models
        self.start = self.doubles(self.at.n * self.at.k)
        self.target = self.doubles(self.at.n * self.at.k)
        self.caution = 0.01

    cdef bint is_within(self, double tol) noexcept nogil:
        return self.gap <= max(tol * self.at.objective, self.floor)

    cdef bint converge(self, double tol, Py_ssize_t budget, bint must_step) except -1 nogil:
        """From an evaluated iterate; False if `passes` reach the budget, or progress ends."""
        cdef Effort effort
        cdef Py_ssize_t idle = 0
        cdef double least = INFINITY, before, slack
        cdef bint slow = False, whole = not (must_step and self.at.size)
        self.at.differentiate()
        self.gap = self.certificate.gap() if whole else INFINITY
        while not (whole and self.is_within(tol)):
            if idle >= PATIENCE or self.passes >= budget or self.at.size == 0:
                self.gap, self.has_guess = self.certificate.gap(), False
                return self.is_within(tol)
            before = self.at.objective
            effort = Effort(
                self.caution * tol * tol * before,
                EXACT_FORCING if self.at.fidelity.quadratic else FORCING,
                budget - self.passes, slow and not self.at.fidelity.quadratic, 0, 0, 0,
            )
            whole = self.step(&effort)
            self.gap = self.certificate.gap()
            slow = not whole or self.gap > 0.6 * least
            if 0 < effort.last <= effort.enough:
                slack = (0.5 * tol * self.at.objective / self.gap) ** 2
                self.caution = max(min(self.caution * max(min(slack, 2.), 0.01), 10.), 1e-12)
            idle += 1
            if self.gap < 0.9 * least or self.at.objective < (1 - 1e-14) * before:
                idle, least = 0, min(least, self.gap)
            poll_interrupt(&self.due)
        return True

    cdef bint step(self, Effort* effort) except -1 nogil:
        """Go to the model's minimiser, or, returning False, as far towards it as descends."""
        cdef Py_ssize_t halvings, size = self.at.size
        cdef double ceiling = self.at.objective * (1 + 1e-13) + self.floor, share = 1
        memcpy(self.start, self.at.x, size * sizeof(double))
        if not self.has_guess:
            memcpy(self.target, self.at.x, size * sizeof(double))
        self.has_guess = False
        self.minimise(effort)
        self.passes += effort.passes
        self.steps += 1
        memcpy(self.at.x, self.target, size * sizeof(double))
        for halvings in range(40):
            self.at.evaluate()
            if self.at.objective <= ceiling:
                break
            share /= 2 + halvings
            extrapolate(self.at.x, self.start, self.target, -share, size)
        else:
            memcpy(self.at.x, self.start, size * sizeof(double))
            self.at.evaluate()
        self.at.differentiate()
        return share == 1

    cdef int minimise(self, Effort* effort) except -1 nogil:
        """Turn to the splitting once descent has cost as much. Descent then polishes its result."""
        cdef Effort split = effort[0]
        cdef double patience = break_even(self.at)
        self.descend(effort, patience)
        if not patience - 1 < effort.passes < split.budget - 1:
            return 0
        if self.splitting is None:
            with gil:
                self.splitting = Splitting(self.at)
        split.budget = min(split.budget - effort.passes - 1, <Py_ssize_t> (20 * patience))
        split.enough, split.forcing = split.enough / 100, split.forcing / 100
        self.splitting.minimise(self.target, &split)
        effort.passes += split.passes
        return self.descend(effort, effort.passes + patience / 4)

    cdef int descend(self, Effort* effort, double budget) except -1 nogil:
        cdef Py_ssize_t whole = effort.budget
        effort.budget = <Py_ssize_t> min(budget, <double> whole)
        if self.first_choice is None or not self.first_choice.minimise(self.target, effort):
            if self.second_choice is None or not self.second_choice.minimise(self.target, effort):
                self.last_choice.minimise(self.target, effort)
        effort.budget = whole
        return 0
