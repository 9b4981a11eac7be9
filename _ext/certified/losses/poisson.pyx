"""The Poisson loss, as half a deviance."""

from libc.math cimport INFINITY, fabs, log, log1p

from slep._ext.certified.losses.flatness cimport LEAST_CURVATURE, relative_entropy
from slep._ext.certified.losses.loss cimport Loss
from slep._ext.simd.exponentials cimport poisson_loss
from slep._ext.simd.vectors cimport absolute_sum, dot, largest_magnitude, total

import numpy as np

# From a start that is off by less than this, one exact step finds the intercept.
cdef double NEAR = 100


cdef class Poisson(Loss):
    """loss(p, y) = μ - y - y·log(μ/y) for μ = exp(p). With an intercept, each task has a count.

    The work is done on the `residuals` log(μ/y), which keeps the digits of huge counts.
    """

    cdef const double* logs
    cdef double* residuals
    cdef double* means

    def __init__(self, y, weights, starts, bint intercept):
        Loss.__init__(self, y, weights, starts, intercept)
        self.logs = self.hold_doubles(np.log(y, out=np.zeros(len(y)), where=y > 0))
        self.residuals, self.means = self.doubles(self.length), self.doubles(self.length)

    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) except -1 nogil:
        cdef Py_ssize_t i, start = self.starts[task], size = self.starts[task + 1] - start
        cdef const double* weights = self.weights + start
        cdef double* means = self.means + start
        cdef double counts = dot(weights, self.y + start, size), shift = 0, value, excess
        self.set_residuals(prediction, task)
        if self.has_intercept and largest_magnitude(self.residuals + start, size) > NEAR:
            self.intercepts[task] = log(counts) - self.highest(prediction, task)
            self.set_residuals(prediction, task)
        for i in range(4):
            value = poisson_loss(
                self.residuals + start, shift, self.y + start, weights, size, means,
                self.slope + start,
            )
            excess = total(self.slope + start, size)
            if i == 3 or not self.has_intercept or not (
                fabs(excess) > 1e-14 * absolute_sum(self.slope + start, size)
            ):
                break
            # The best shift makes the means add up to the counts.
            shift -= log1p(excess / counts) if excess > -counts / 2 else log(
                max(dot(weights, means, size) / counts, 1e-200)
            )
        self.intercepts[task] += shift
        cdef double least = max(LEAST_CURVATURE * min(value, counts or value), 1e-100)
        for i in range(size):
            self.curvature[start + i] = weights[i] * max(means[i], least)
        self.total_curvature[task] = total(self.curvature + start, size)
        return value

    cdef void set_residuals(self, const double* prediction, Py_ssize_t task) noexcept nogil:
        cdef Py_ssize_t i
        cdef double c = self.intercepts[task]
        for i in range(self.starts[task], self.starts[task + 1]):
            self.residuals[i] = prediction[i] + (c - self.logs[i])

    cdef double highest(self, const double* prediction, Py_ssize_t task) noexcept nogil:
        cdef Py_ssize_t i
        cdef double result = -INFINITY
        for i in range(self.starts[task], self.starts[task + 1]):
            result = max(result, prediction[i]) if self.weights[i] else result
        return result

    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil:
        cdef Py_ssize_t task, i
        cdef double result = 0
        for task in range(self.k):
            for i in range(self.starts[task], self.starts[task + 1]):
                if self.weights[i] > 0:
                    result += self.weights[i] * relative_entropy(
                        (scale * dual[i] - self.slope[i]) / self.weights[i], self.means[i],
                        self.predictors[i] + self.intercepts[task], self.value,
                    )
        return result
