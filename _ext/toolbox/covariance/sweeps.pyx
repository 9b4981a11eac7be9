"""Block coordinate ascent for the graphical lasso (Friedman, Hastie and Tibshirani, 2008)."""

from libc.math cimport INFINITY, copysign, fabs, log
from libc.string cimport memcpy, memset

from slep._ext.core.cholesky cimport SubsetCholesky
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.lasso_pass cimport Lasso, Pass, descend, round_off
from slep._ext.simd.vectors cimport absolute_sum, add_scaled, dot, multiply, scale_and_shift

import numpy as np

# A lasso is exact when no optimality condition is off by more than this.
cdef double TOLERANCE = 1e-14


cdef class Sweeps(Workspace):
    """Sweeps from the positive definite W, in units in which its diagonal is 1.

    `C` is W in those units, `roots` are the units, and row j of `betas` minimises

        ½βᵀCβ - s_jᵀβ + λ·Σ_i |β_i| / (roots_i·roots_j),   β_j = 0.

    After a sweep, `change` is the sum of the changes in W, `drift` is the mean change in C, and
    `schur` holds 1 - βᵀCβ of each lasso.
    """

    cdef readonly object C, roots, betas, schur
    cdef readonly double change, drift
    cdef Py_ssize_t n
    cdef double lam, least_cut, due
    cdef const double* units
    cdef const double* inverse_units
    cdef const double* S
    cdef double* rows
    cdef double* all_betas
    cdef double* complements
    cdef double* signs
    cdef double* target
    cdef Lasso lasso
    cdef SubsetCholesky support

    def __init__(self, S, double lam, W):
        cdef Py_ssize_t j, n = len(S), stride = n // 16 * 16 + 16
        self.n, self.lam = n, lam
        self.roots = np.sqrt(W.diagonal())
        inverse = 1 / self.roots
        scales = np.outer(inverse, inverse)
        self.C = np.multiply(W, scales, order="C")
        self.betas, self.schur = np.zeros((n, n)), np.empty(n)
        self.C.flat[:: n + 1] = 1
        self.least_cut = lam * inverse.min() ** 2
        self.units = self.hold_doubles(self.roots)
        self.inverse_units = self.hold_doubles(inverse)
        self.S = self.hold_doubles(np.multiply(S, scales, out=scales))
        self.rows = self.hold_doubles(self.C)
        self.all_betas = self.hold_doubles(self.betas)
        self.complements = self.hold_doubles(self.schur)
        self.signs, self.target = self.doubles(n), self.doubles(n)
        self.support = SubsetCholesky(self.C)
        self.lasso.n, self.lasso.stride = n, stride
        self.lasso.cuts, self.lasso.fitted = self.doubles(n), self.doubles(n)
        self.lasso.correction = <float*> self.zeros(stride // 2)
        self.lasso.rough = <float*> self.zeros(n * stride // 2)
        for j in range(n):
            round_off(self.lasso.rough + j * stride, self.rows + j * n, n)

    def sweep(self, double slack=0):
        """One sweep. A large lasso may end with the share `slack` of its first error left."""
        cdef Py_ssize_t j, n = self.n
        with nogil:
            self.change = self.drift = 0
            for j in range(n):
                poll_interrupt(&self.due)
                self.lasso.s, self.lasso.beta = self.S + j * n, self.all_betas + j * n
                scale_and_shift(
                    self.lasso.cuts, self.inverse_units, self.lam * self.inverse_units[j], 0, n
                )
                self.lasso.cuts[j] = INFINITY
                self.solve(slack)
                self.store(j)

    cdef void store(self, Py_ssize_t j) noexcept nogil:
        cdef Py_ssize_t i, n = self.n, stride = self.lasso.stride
        cdef double* row = self.rows + j * n
        cdef double* fitted = self.lasso.fitted
        cdef float* rough = self.lasso.rough
        self.complements[j] = 1 - dot(self.lasso.beta, fitted, n)
        fitted[j] = 1
        add_scaled(self.target, fitted, -1, row, n)
        self.drift += absolute_sum(self.target, n) / (n * n)
        multiply(self.target, self.target, self.units, n)
        self.change += 2 * absolute_sum(self.target, n) * self.units[j]
        memcpy(row, fitted, sizeof(double) * n)
        round_off(rough + j * stride, row, n)
        for i in range(n):
            self.rows[i * n + j] = row[i]
            rough[i * stride + j] = rough[j * stride + i]

    cdef int solve(self, double slack) except -1 nogil:
        """Descend while that is cheaper than a factorisation, or saves pivots; then pivot."""
        cdef Py_ssize_t i
        self.refresh()
        cdef Pass last = descend(&self.lasso)
        cdef double first = last.error, refreshed = first, passes = 1, budget, remaining
        cdef double goal = max(slack * min(first, self.least_cut), TOLERANCE)
        while last.error > goal:
            # In passes, the cost of a factorisation, and of going on at the rate so far.
            budget = 2 + last.updates * (last.updates / 4.0 + 12) / (self.n + 100)
            remaining = passes * log(last.error / goal) / log(max(first / last.error, 10))
            if passes > 2 * budget or (remaining > budget and last.switches == 0):
                return self.pivot()
            if last.error < 1e-5 * refreshed:
                self.refresh()
                refreshed = last.error
            last = descend(&self.lasso)
            passes += 1
        if 1e-6 * refreshed > goal:  # the rounding in the correction would show
            self.refresh()
        for i in range(self.n):
            self.lasso.fitted[i] += self.lasso.correction[i]
        return 0

    cdef void refresh(self) noexcept nogil:
        """Take C·β in double precision."""
        cdef Py_ssize_t i, n = self.n
        cdef double* fitted = self.lasso.fitted
        memset(fitted, 0, sizeof(double) * n)
        memset(self.lasso.correction, 0, sizeof(float) * n)
        for i in range(n):
            if self.lasso.beta[i] != 0:
                add_scaled(fitted, fitted, self.lasso.beta[i], self.rows + i * n, n)

    cdef int pivot(self) except -1 nogil:
        """The active-set method: solve on the support, admit the violators, and repeat."""
        cdef Py_ssize_t i, _
        if not self.support.reset(self.lasso.beta):
            refuse()
        for i in range(self.n):
            self.signs[i] = copysign(1, self.lasso.beta[i])
        # Every round lowers the objective, so only rounding can use up this many.
        for _ in range(2 * self.n):
            poll_interrupt(&self.due)
            while self.advance():
                pass
            self.refresh()
            if not self.admit():
                break
        return 0

    cdef bint advance(self) noexcept nogil:
        """Move towards the minimiser for these signs; True if an entry hit 0 and was dropped."""
        cdef const Py_ssize_t* members = self.support.members
        cdef Py_ssize_t p, i, blocking = -1, count = self.support.count
        cdef double* beta = self.lasso.beta
        cdef double reach, share = 1
        for p in range(count):
            i = members[p]
            self.target[p] = self.lasso.s[i] - self.lasso.cuts[i] * self.signs[i]
        self.support.solve(self.target)
        for p in range(count):
            i = members[p]
            if self.target[p] * self.signs[i] < 0:
                reach = beta[i] / (beta[i] - self.target[p])
                if reach <= share:
                    share, blocking = max(reach, 0), p
        for p in range(count):
            beta[members[p]] = (1 - share) * beta[members[p]] + share * self.target[p]
        if blocking < 0:
            return False
        beta[members[blocking]] = 0
        self.support.remove(blocking)
        return True

    cdef int admit(self) except -1 nogil:
        """Add to the support the zeros that break their optimality condition; their number."""
        cdef Py_ssize_t i, p
        cdef int admitted = 0
        cdef double residual
        for p in range(self.support.count - 1, -1, -1):
            if self.lasso.beta[self.support.members[p]] == 0:
                self.support.remove(p)
        for i in range(self.n):
            residual = self.lasso.s[i] - self.lasso.fitted[i]
            if fabs(residual) - self.lasso.cuts[i] > TOLERANCE and self.lasso.beta[i] == 0:
                if not self.support.append(i):
                    refuse()
                self.signs[i] = copysign(1, residual)
                admitted += 1
        return admitted


cdef int refuse() except -1 nogil:
    raise ValueError("S + lambda*I is singular to working precision; give a larger lambda")
