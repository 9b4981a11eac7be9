"""The fit without a penalty on the support of another fit."""

cimport cython
cimport numpy as cnp
from libc.string cimport memcpy, memset

from slep._ext.certified.iterate cimport Iterate
from slep._ext.certified.stationarity cimport Stationarity
from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.core.features cimport Features
from slep._ext.simd.vectors cimport dot, largest_difference

import numpy as np

cnp.import_array()

# The weight that keeps an entry of a live row at 0.
cdef double PROHIBITIVE = 1e100
# An expansion is solved to these shares of its first gain.
cdef double EXACT_FORCING = 1e-12, FORCING = 1e-4
# The loss is flat at a sample with less than this share of the mean curvature.
cdef double FLAT = 1e-3
# Towards an infimum, each Newton step moves a prediction by about 1. At a minimiser it moves none.
cdef double RUNNING = 0.1
cdef Py_ssize_t PROBING_PASSES = 300


@cython.final
cdef class Refit(Stationarity):
    """The iterate starts at 0. One Hessian serves a run of supports that differ little."""

    cdef unsigned char* flags
    cdef double* before

    def __init__(
        self, Iterate state not None, inner_solvers, weights, columns, lengths, bint nonnegative
    ):
        state.lam = 1
        state.evaluate()
        Stationarity.__init__(self, state, inner_solvers, weights, columns, lengths, nonnegative)
        self.flags = <unsigned char*> self.zeros(state.n // 8 + 2)
        self.before = self.doubles(state.design.length)

    def evaluate(self, cnp.ndarray rows not None, cnp.ndarray values not None):
        """The loss and the ridge at a fit with these ascending rows, and the loss's summary."""
        cdef cnp.ndarray summary = np.empty(self.state.loss.summary_size)
        cdef Features features = Features(indices_of(rows), len(rows))
        cdef const double* x = doubles_of(values)
        cdef double value = self.state.ridge / 2 * dot(x, x, features.count * self.state.k)
        with nogil:
            self.state.design.predict(x, features, self.before)
            value += self.state.loss.evaluate(self.before)
        self.state.loss.summarise(doubles_of(summary))
        return value, summary

    def solve(
        self, cnp.ndarray rows not None, cnp.ndarray values not None, double tol, Py_ssize_t budget
    ):
        """Refit on the support of such a fit, from where the iterate stands if that is better.

        Returns False if the loss falls without end.
        """
        cdef const Py_ssize_t* index = indices_of(rows)
        cdef const double* x = doubles_of(values)
        cdef Py_ssize_t count = len(rows)
        cdef bint is_finite
        with nogil:
            self.newton.passes = 0
            self.take_support(index, count, x)
            self.start_at_better(x)
            self.converge(tol, budget)
            is_finite = not (self.state.is_unbounded() or self.runs_off(tol))
        return is_finite

    cdef int take_support(
        self, const Py_ssize_t* rows, Py_ssize_t count, const double* x
    ) except -1 nogil:
        cdef Py_ssize_t i, k = self.state.k
        memset(self.flags, 0, self.state.n)
        for i in range(count):
            self.flags[rows[i]] = True
        self.state.has_gradient = False
        self.state.revive(self.flags)
        for i in range(count * k):
            self.weights[rows[i // k] * k + i % k] = 0 if x[i] else PROHIBITIVE
            self.state.x[i] = self.state.x[i] if x[i] else 0
        return 0

    cdef int start_at_better(self, const double* x) except -1 nogil:
        """A quadratic loss is its own expansion, so there any start is as good."""
        self.state.evaluate()
        if self.state.loss.quadratic or self.state.is_unbounded():
            return 0
        cdef double earlier = self.state.objective
        self.state.keep()
        memcpy(self.state.x, x, self.state.size * sizeof(double))
        self.state.evaluate()
        return self.state.go_back() if earlier < self.state.objective else 0

    cdef int converge(self, double tol, Py_ssize_t budget) except -1 nogil:
        cdef double earlier = 1e300
        self.begin()
        while True:
            self.measure(self.state.objective)
            if self.residual <= tol or self.is_stuck(budget):
                return 0
            self.step(
                tol, EXACT_FORCING if self.state.loss.quadratic else FORCING, budget,
                self.residual > 0.3 * earlier,
            )
            earlier = self.residual

    cdef bint runs_off(self, double tol) except -1 nogil:
        """Whether some samples are separated from the others, though not all."""
        cdef Py_ssize_t length = self.state.design.length
        if self.state.ridge or self.state.size == 0 or not self.has_flat_samples():
            return False
        memcpy(self.before, self.state.prediction, length * sizeof(double))
        self.idle = 0
        self.step(tol, FORCING, self.newton.passes + PROBING_PASSES, True)
        return largest_difference(self.state.prediction, self.before, length) > RUNNING

    cdef bint has_flat_samples(self) noexcept nogil:
        cdef Py_ssize_t task, i
        cdef const Py_ssize_t* starts = self.state.loss.starts
        cdef const double* weights = self.state.loss.weights
        cdef double mass, least
        for task in range(self.state.k):
            mass = 0
            for i in range(starts[task], starts[task + 1]):
                mass += weights[i]
            least = FLAT * self.state.loss.total_curvature[task] / mass
            for i in range(starts[task], starts[task + 1]):
                if self.state.loss.curvature[i] < least * weights[i]:
                    return True
        return False
