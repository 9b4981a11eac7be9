"""Block coordinate ascent for the graphical lasso (Friedman, Hastie and Tibshirani, 2008)."""

from libc.math cimport copysign, fabs, sqrt
from libc.string cimport memcpy, memset

from slep._ext.covariance.cholesky cimport SubsetCholesky
from slep._ext.interrupts cimport poll_interrupt
from slep._ext.simd.vectors cimport absolute_sum, add_scaled, dot, multiply
from slep._ext.workspace cimport Workspace

# A lasso is solved when no optimality condition is off by more than this, as a correlation.
cdef double TOLERANCE = 1e-14


cdef class Sweeps(Workspace):
    """Sweeps that update W in place, and leave in row j of `betas` the minimiser of

        ½βᵀWβ - S_jᵀβ + λ‖β‖₁,   β_j = 0.

    The three arrays are n x n in C order; W is positive definite and `betas` holds the starts.
    After a sweep, `change` is the sum of the changes in W, and `drift` is their mean as
    correlations.
    """

    cdef Py_ssize_t n, j
    cdef double lam, due
    cdef readonly double change, drift
    cdef const double* S
    cdef double* W
    cdef double* betas
    cdef double* diagonal
    cdef double* inverse_roots
    cdef SubsetCholesky support

    # The lasso in hand.
    cdef const double* s
    cdef double* beta
    cdef double* fitted  # W·β
    cdef double* signs
    cdef double* target
    cdef Py_ssize_t active, switches

    def __init__(self, S, double lam, W, betas):
        self.n, self.lam = len(S), lam
        for array in (S, W, betas):
            if not (array.shape == (self.n, self.n) and array.flags.carray and array.dtype == float):
                raise ValueError("Sweeps needs three square arrays of doubles in C order")
        self.S, self.W = <double*> self.hold(S), <double*> self.hold(W)
        self.betas = <double*> self.hold(betas)
        self.support = SubsetCholesky(W)
        self.diagonal, self.inverse_roots = self.doubles(self.n), self.doubles(self.n)
        self.fitted, self.signs = self.doubles(self.n), self.doubles(self.n)
        self.target = self.doubles(self.n)

    def sweep(self, precisions=None):
        """One sweep. It fills `precisions` with the diagonal of W⁻¹ as each lasso finds it."""
        cdef Py_ssize_t j, n = self.n
        cdef double* found = <double*> self.hold(precisions)
        with nogil:
            self.change = self.drift = 0
            for j in range(n):
                self.diagonal[j] = self.W[j * (n + 1)]
                self.inverse_roots[j] = 1 / sqrt(self.diagonal[j])
            for j in range(n):
                self.j, self.s, self.beta = j, self.S + j * n, self.betas + j * n
                self.solve()
                if found != NULL:
                    found[j] = 1 / (self.diagonal[j] - dot(self.beta, self.fitted, n))
                self.store()

    cdef void store(self) noexcept nogil:
        cdef Py_ssize_t i, j = self.j, n = self.n
        cdef double* row = self.W + j * n
        self.fitted[j] = row[j]
        add_scaled(self.target, self.fitted, -1, row, n)
        self.change += 2 * absolute_sum(self.target, n)
        multiply(self.target, self.target, self.inverse_roots, n)
        self.drift += absolute_sum(self.target, n) * self.inverse_roots[j] / (n * n)
        memcpy(row, self.fitted, sizeof(double) * n)
        for i in range(n):
            self.W[i * n + j] = row[i]

    cdef int solve(self) except -1 nogil:
        """Descend while that is cheaper than a factorisation, or saves pivots; then pivot."""
        cdef double error, before = 0, budget
        cdef int passes = 0
        poll_interrupt(&self.due)
        self.refresh()
        while (error := self.descend()) > TOLERANCE:
            passes += 1
            # A factorisation costs about this many passes.
            budget = 2 + self.active * (self.active / 12.0 + 4) / self.n
            if passes == 1:
                if self.active < 30 and self.switches == 0:
                    return self.pivot()
            elif error * (error / before) ** budget > TOLERANCE or passes > 3 * budget:
                if self.switches == 0 or passes > 3 * budget:
                    return self.pivot()
            before = error
        return 0

    cdef void refresh(self) noexcept nogil:
        cdef Py_ssize_t i, n = self.n
        memset(self.fitted, 0, sizeof(double) * n)
        for i in range(n):
            if self.beta[i] != 0:
                add_scaled(self.fitted, self.fitted, self.beta[i], self.W + i * n, n)

    cdef double descend(self) noexcept nogil:
        """One pass of coordinate descent. It returns the largest violation that it mended."""
        cdef Py_ssize_t i, n = self.n, active = 0, switches = 0
        cdef double* beta = self.beta
        cdef double* fitted = self.fitted
        cdef const double* s = self.s
        cdef double pull, new, lam = self.lam, worst = 0
        for i in range(n):
            pull = s[i] - fitted[i]
            if (fabs(pull) <= lam and beta[i] == 0) or i == self.j:
                continue
            pull += self.diagonal[i] * beta[i]
            new = (pull - copysign(lam, pull)) / self.diagonal[i] if fabs(pull) > lam else 0
            add_scaled(fitted, fitted, new - beta[i], self.W + i * n, n)
            worst = max(worst, fabs(new - beta[i]) / self.inverse_roots[i])
            active += new != 0
            switches += (new != 0) != (beta[i] != 0)
            beta[i] = new
        self.active, self.switches = active, switches
        return worst * self.inverse_roots[self.j]

    cdef int pivot(self) except -1 nogil:
        """The active-set method: solve on the support, admit the violators, and repeat."""
        cdef Py_ssize_t i, _
        if not self.support.reset(self.beta):
            refuse()
        for i in range(self.n):
            self.signs[i] = copysign(1, self.beta[i])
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
        cdef double reach, share = 1
        for p in range(count):
            self.target[p] = self.s[members[p]] - self.lam * self.signs[members[p]]
        self.support.solve(self.target)
        for p in range(count):
            i = members[p]
            if self.target[p] * self.signs[i] < 0:
                reach = self.beta[i] / (self.beta[i] - self.target[p])
                if reach <= share:
                    share, blocking = max(reach, 0), p
        for p in range(count):
            i = members[p]
            self.beta[i] = (1 - share) * self.beta[i] + share * self.target[p]
        if blocking < 0:
            return False
        self.beta[members[blocking]] = 0
        self.support.remove(blocking)
        return True

    cdef int admit(self) except -1 nogil:
        """Add to the support the zeros that break their optimality condition; their number."""
        cdef Py_ssize_t i, p
        cdef int admitted = 0
        cdef double pull, slack = TOLERANCE / self.inverse_roots[self.j]
        for p in range(self.support.count - 1, -1, -1):
            if self.beta[self.support.members[p]] == 0:
                self.support.remove(p)
        for i in range(self.n):
            pull = self.s[i] - self.fitted[i]
            if (fabs(pull) - self.lam) * self.inverse_roots[i] > slack:
                if self.beta[i] == 0 and i != self.j:
                    if not self.support.append(i):
                        refuse()
                    self.signs[i] = copysign(1, pull)
                    admitted += 1
        return admitted


cdef int refuse() except -1 nogil:
    raise ValueError("S + lambda*I is singular to working precision; give a larger lambda")
