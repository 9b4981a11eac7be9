"""The Poisson loss, as half a deviance."""

from libc.math cimport INFINITY, exp, fabs, log, log1p

from slep._ext.certified.losses.flatness cimport LEAST_CURVATURE
from slep._ext.certified.losses.loss cimport Loss
from slep._ext.simd.divergence cimport Fitted, divergence
from slep._ext.simd.exponentials cimport Counts, poisson_curvature, poisson_loss, poisson_means
from slep._ext.simd.vectors cimport absolute_sum, total

import numpy as np

# From a start that is off by less than this, one exact step finds the intercept.
cdef double NEAR = 30


cdef class Poisson(Loss):
    """loss(p, y) = μ - y - y·log(μ/y) for μ = exp(p). With an intercept, each task has a count."""

    cdef const double* logs
    cdef const double* sums
    cdef double* means

    def __init__(self, y, weights, starts, bint intercept):
        Loss.__init__(self, y, weights, starts, intercept)
        self.logs = self.hold_doubles(np.log(np.where(y > 0, y, 1)))
        self.sums = self.hold_doubles(np.add.reduceat(weights * y, starts[:self.k]))
        self.means = self.doubles(self.length)

    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) except -1 nogil:
        """The best intercept makes the means add up to the counts."""
        cdef Py_ssize_t start = self.starts[task], size = self.starts[task + 1] - start
        cdef Counts counts = Counts(
            size, prediction + start, self.y + start, self.logs + start, self.weights + start,
            self.means + start,
        )
        cdef double wanted = self.sums[task], shift = 0, step = 0, value, excess
        cdef double* slope = self.slope + start
        cdef double found = poisson_means(counts, self.intercepts[task])
        if self.has_intercept:
            if not fabs(log(wanted / found)) <= NEAR:
                self.intercepts[task] = log(wanted) - self.highest(prediction, task)
                found = poisson_means(counts, self.intercepts[task])
            step = log(wanted / max(found, 1e-200 * wanted))
        for _ in range(3):
            shift += step
            value = poisson_loss(counts, self.intercepts[task], shift, exp(step), slope)
            excess = total(slope, size)
            if not (self.has_intercept and 1e-14 * absolute_sum(slope, size) < fabs(excess)):
                break
            step = -log1p(max(excess / wanted, -0.5))
        self.intercepts[task] += shift
        cdef double least = max(LEAST_CURVATURE * min(value, wanted or value), 1e-100)
        poisson_curvature(counts, least, self.curvature + start)
        self.total_curvature[task] = total(self.curvature + start, size)
        return value

    cdef double highest(self, const double* prediction, Py_ssize_t task) noexcept nogil:
        cdef Py_ssize_t i
        cdef double result = -INFINITY
        for i in range(self.starts[task], self.starts[task + 1]):
            result = max(result, prediction[i]) if self.weights[i] else result
        return result

    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil:
        cdef Py_ssize_t task, start
        cdef double result = 0
        cdef Fitted fitted
        for task in range(self.k):
            start = self.starts[task]
            fitted = Fitted(
                self.starts[task + 1] - start, self.weights + start, self.means + start,
                self.slope + start, self.predictors + start, self.intercepts[task], NULL,
            )
            result += divergence(fitted, dual + start, scale, self.value)
        return result
