"""The fit without a penalty on the support of another fit."""

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY
from libc.string cimport memcpy, memset

from slep._ext.certified.iterate cimport Iterate
from slep._ext.certified.stationarity cimport Stationarity
from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.core.features cimport Features
from slep._ext.simd.vectors cimport dot, largest_difference, total

import numpy as np

cnp.import_array()

# The weight that keeps an entry of a live row at 0.
cdef double PROHIBITIVE = 1e100
# An expansion is solved to these shares of its first gain.
cdef double EXACT_FORCING = 1e-12, FORCING = 1e-4
# The loss is flat at a sample with less than the first share of the mean curvature. Under the
# second the sample no longer counts, and the others may not determine the coefficients.
cdef double FLAT = 1e-3, LOST = 1e-10
# With such samples, a refit ends after so many passes, or at this share of the penalised loss.
cdef Py_ssize_t LOST_PASSES = 500
cdef double VANISHED = 1e-4
# Towards an infimum, each Newton step moves a prediction by about 1. At a minimiser it moves none.
cdef double RUNNING = 0.1


@cython.final
cdef class Refit(Stationarity):
    """The iterate starts at 0. One Hessian serves a run of supports that differ little."""

    cdef unsigned char* flags
    cdef double* before
    cdef double vanished
    cdef bint has_run_off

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
            is_finite = self.start(x) and self.converge(tol, budget) and not self.runs_off(tol)
            self.has_run_off = not is_finite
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

    cdef bint start(self, const double* x) except -1 nogil:
        """At x or the last refit; False if that already shows that there is no minimiser."""
        self.state.evaluate()
        if self.state.loss.quadratic:  # it is its own expansion, so any start is as good
            return True
        if self.state.is_unbounded():
            return False
        cdef double earlier = self.state.objective
        cdef bint had_lost = self.has_samples_below(LOST)
        self.state.keep()
        memcpy(self.state.x, x, self.state.size * sizeof(double))
        self.state.evaluate()
        self.vanished = VANISHED * self.state.objective
        if had_lost and earlier < self.vanished:
            self.state.go_back()
            return False
        # Far out the curvature has a floor, and steps from there would seem to have converged.
        if earlier < self.state.objective and not self.has_run_off:
            self.state.go_back()
        return True

    cdef bint converge(self, double tol, Py_ssize_t budget) except -1 nogil:
        """False if it is on its way to an infimum."""
        cdef double earlier = INFINITY
        cdef Py_ssize_t turn
        self.begin()
        while True:
            self.measure(self.state.objective)
            if self.state.is_unbounded() or self.has_samples_below(LOST) and (
                self.state.objective < self.vanished or self.newton.passes >= LOST_PASSES
            ):
                return False
            if self.residual <= tol or self.is_stuck(budget):
                return True
            if self.state.loss.quadratic:
                self.step(tol, EXACT_FORCING, budget, False)
            else:
                turn = min(budget, self.newton.passes + max(self.newton.passes, LOST_PASSES))
                self.step(tol, FORCING, turn, self.residual > 0.3 * earlier)
            earlier = self.residual

    cdef bint runs_off(self, double tol) except -1 nogil:
        """Whether some samples are separated from the others, though not all."""
        cdef Py_ssize_t length = self.state.design.length
        if self.state.size == 0 or not self.has_samples_below(FLAT):
            return False
        memcpy(self.before, self.state.prediction, length * sizeof(double))
        self.idle = 0
        self.step(tol, FORCING, self.newton.passes + LOST_PASSES, True)
        return largest_difference(self.state.prediction, self.before, length) > RUNNING

    cdef bint has_samples_below(self, double share) noexcept nogil:
        """With less than this share of the mean curvature. Under a ridge that is of no concern."""
        cdef Py_ssize_t task, i
        cdef const Py_ssize_t* starts = self.state.loss.starts
        cdef const double* weights = self.state.loss.weights
        cdef double least
        if self.state.ridge or self.state.loss.quadratic:
            return False
        for task in range(self.state.k):
            least = share * self.state.loss.total_curvature[task]
            least /= total(weights + starts[task], starts[task + 1] - starts[task])
            for i in range(starts[task], starts[task + 1]):
                if self.state.loss.curvature[i] < least * weights[i]:
                    return True
        return False
