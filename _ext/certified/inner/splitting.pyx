"""Douglas and Rachford's splitting, for working sets on which gradient steps crawl.

It alternates the penalty's proximal step with an exact solve with H + rho·I. So badly scaled or
nearly dependent columns hardly slow it down, and it needs nothing of a penalty but that step.
"""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.string cimport memcpy, memset
from scipy.linalg.cython_blas cimport dtrsv

from slep._ext.certified.inner.anderson cimport Anderson
from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.inner_solver cimport StoppingRule, finished
from slep._ext.certified.inner.momentum cimport WholeSteps
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.tiled cimport factorise
from slep._ext.simd.vectors cimport add_scaled, dot, squared_distance
from slep._ext.tuning cimport (
    FEATURES_PER_SOLVE, PASS_OVERHEAD_ROWS, SPLITTING_ENTRIES, SPLITTING_PASSES,
)

# rho is balanced after so many passes, and then after ever more.
cdef double FIRST_ROUND = 20, GROWTH = 1.15


@cython.final
cdef class Splitting(WholeSteps):
    """It iterates on s = z + v/rho, where v is a subgradient of lam·Ω at z.

    Each task's matrix holds H above its diagonal and a Cholesky factor in the rest. Tasks that the
    loss couples count as one.
    """

    def __init__(self, Iterate state not None):
        WholeSteps.__init__(self, state)
        self.anderson, self.arena, self.revision = Anderson(), Arena(), -1

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil:
        cdef Py_ssize_t size = self.state.size
        cdef double count = FIRST_ROUND, factored = 0
        if self.revision != self.state.revision or not self.state.loss.quadratic:
            self.measure()
        # The subgradient that z would have if it were the minimiser.
        add_scaled(self.s, z, -1, self.state.x, size)
        self.curve(self.s, self.earlier_dual)
        add_scaled(self.gradient, self.state.gradient, self.state.ridge, self.state.x, size)
        add_scaled(self.earlier_dual, self.earlier_dual, 1, self.gradient, size)
        if not self.rho:
            self.rho = sqrt(dot(self.earlier_dual, self.earlier_dual, size) / dot(z, z, size))
            self.rho = self.rho if 1e-100 < self.rho < 1e100 else 1
        memcpy(self.earlier_z, z, size * sizeof(double))
        while True:
            # A small change of rho is not worth a new factor.
            if factored / 1.7 < self.rho < factored * 1.7:
                self.rho = factored
            while self.rho != factored and self.rho < INFINITY and not self.refactor():
                self.rho *= 10
            factored = self.rho
            add_scaled(self.s, z, -1 / self.rho, self.earlier_dual, size)
            if self.iterate(z, rule, <Py_ssize_t> count):
                return True
            self.balance(z)
            count *= GROWTH

    cdef int measure(self) except -1 nogil:
        """Make room, and take the Hessian a row at a time."""
        cdef Py_ssize_t i, j, task, k = separate_tasks(self.state), count = self.state.size // k
        cdef Py_ssize_t size = self.state.size, room = 8 * size * (count + 6)
        self.revision, self.arena.used = self.state.revision, 0
        self.arena.make_room(room, room)
        self.diagonal = <double*> self.arena.take(room)
        self.s, self.fallback = self.diagonal + size, self.diagonal + 2 * size
        self.earlier_z, self.earlier_dual = self.diagonal + 3 * size, self.diagonal + 4 * size
        self.vector, self.matrices = self.diagonal + 5 * size, self.diagonal + 6 * size
        for i in range(count):
            memset(self.s, 0, size * sizeof(double))
            for task in range(k):
                self.s[i * k + task] = 1
            self.curve(self.s, self.vector)
            for task in range(k):
                self.diagonal[i * k + task] = self.vector[i * k + task]
                for j in range(i):
                    self.matrices[(task * count + i) * count + j] = self.vector[j * k + task]
        return 0

    cdef bint refactor(self) noexcept nogil:
        cdef Py_ssize_t i, j, task, k = separate_tasks(self.state), count = self.state.size // k
        cdef double* matrix
        for task in range(k):
            matrix = self.matrices + task * count * count
            for i in range(count):
                matrix[i * count + i] = self.diagonal[i * k + task] * (1 + 1e-13) + self.rho
                for j in range(i):
                    matrix[j * count + i] = matrix[i * count + j]
            if not factorise(matrix, count, count):
                return False
        return True

    cdef int iterate(self, double* z, StoppingRule* rule, Py_ssize_t count) except -1 nogil:
        """Make about so many passes; 1 if the rule then says to stop."""
        cdef Py_ssize_t size = self.state.size
        cdef double* move
        cdef double gain, least = INFINITY
        cdef bint extrapolated = False
        self.anderson.reset(size, 0)
        while True:
            move = self.anderson.next_residual()
            gain = self.reflect(z, move)
            count -= 1
            if extrapolated and not gain <= 2 * least:
                memcpy(self.s, self.fallback, size * sizeof(double))
                extrapolated = self.anderson.count = self.anderson.slot = 0
                continue
            if finished(rule, gain):
                return 1
            if count <= 0:
                return 0
            least = min(least, gain)
            add_scaled(self.fallback, self.s, 1, move, size)
            extrapolated = self.anderson.extrapolate(self.fallback, <float*> self.s)
            memcpy(self.s, self.anderson.point if extrapolated else self.fallback, 8 * size)
            poll_interrupt(&self.due)

    cdef double reflect(self, double* z, double* move) except -1 nogil:
        """Set z from s, and the move of s. Returns its gain."""
        cdef Py_ssize_t i, task, k = separate_tasks(self.state), size = self.state.size
        cdef int step = k, count = size // k
        cdef const double* x = self.state.x
        cdef double* matrix
        memcpy(z, self.s, size * sizeof(double))
        self.shrink(z, self.state.lam / self.rho)
        for i in range(size):
            move[i] = self.rho * ((z[i] - x[i]) + (z[i] - self.s[i])) - self.gradient[i]
        for task in range(k):
            matrix = self.matrices + task * count * count
            dtrsv("L", "N", "N", &count, matrix, &count, move + task, &step)
            dtrsv("L", "T", "N", &count, matrix, &count, move + task, &step)
        for i in range(size):
            move[i] -= z[i] - x[i]
        return self.rho * dot(move, move, size)

    cdef void balance(self, const double* z) noexcept nogil:
        """Move rho towards the ratio of how far v and z have travelled (Applegate et al., 2021)."""
        cdef Py_ssize_t i, size = self.state.size
        for i in range(size):
            self.vector[i] = self.rho * (z[i] - self.s[i])
        cdef double dual = squared_distance(self.vector, self.earlier_dual, size)
        cdef double primal = squared_distance(z, self.earlier_z, size)
        cdef double factor = sqrt(sqrt(dual / primal) / self.rho)
        if factor == factor:
            self.rho = max(1e-100, min(self.rho * max(0.1, min(factor, 10.)), 1e100))
        memcpy(self.earlier_dual, self.vector, size * sizeof(double))
        memcpy(self.earlier_z, z, size * sizeof(double))


cdef inline Py_ssize_t separate_tasks(Iterate state) noexcept nogil:
    return 1 if state.loss.couples_tasks else state.k


cdef double break_even(Iterate state) noexcept nogil:
    """The gradient passes that cost about as much as a splitting; Inf if that is too large."""
    cdef double count = state.size // separate_tasks(state)
    cdef double height = state.design.matrix.m if state.design.matrix.opaque else (
        state.design.matrix.entries / <double> state.n
    )
    if state.size * count > SPLITTING_ENTRIES:
        return INFINITY
    cdef double solves = SPLITTING_PASSES + count / FEATURES_PER_SOLVE
    return SPLITTING_PASSES + count + count / (height + PASS_OVERHEAD_ROWS) * solves
