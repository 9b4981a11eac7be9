"""Huber's loss."""

from libc.math cimport INFINITY, fabs, sqrt

from slep._ext.certified.losses.loss cimport Loss
from slep._ext.simd.vectors cimport absolute_sum, dot, total

import numpy as np

# Beyond delta the curvature is 0, so Newton's steps would run off where few residuals are within.
# They get this share of the secant's slope, delta/|r|. A larger share slows the usual fit, and a
# smaller one slows a fit with a tiny delta.
cdef double DAMPING = 0.02
# The steps that halve the bracket of an intercept can cross the whole range of doubles.
cdef Py_ssize_t MOST_STEPS = 3000


cdef class Huber(Loss):
    """loss(p, y) = ½r² for r = p - y up to delta in size, and delta·(|r| - delta/2) beyond.

    Its conjugate is ½u² for |u| ≤ delta. While `mu` is above 0, the derivatives are those of the
    loss whose weighted conjugate has the barrier -mu·(log(1 - t) + t) too, where t = |u|/delta.
    """

    cdef double delta, mu
    cdef double* residuals

    def __init__(self, y, weights, starts, bint intercept, double delta):
        Loss.__init__(self, y, weights, starts, intercept)
        self.delta, self.residuals = delta, self.doubles(self.length)

    def barrier_terms(self):
        return np.count_nonzero(self.sample_weights)

    def expand(self, prediction, double mu):
        self.mu = mu
        try:
            return Loss.expand(self, prediction, mu)
        finally:
            self.mu = 0

    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) except -1 nogil:
        cdef Py_ssize_t i, start = self.starts[task], size = self.starts[task + 1] - start
        cdef double* residuals = self.residuals + start
        cdef double* curvature = self.curvature + start
        cdef const double* weights = self.weights + start
        cdef const double* y = self.y + start
        cdef double shift = 0, delta = self.delta, c, inner
        # The last shift is small, so the slopes sum to 0 more closely than c alone could make them.
        for _ in range(3):
            c = self.intercepts[task]
            for i in range(size):
                residuals[i] = prediction[start + i] - y[i] + c
            shift = self.fit_shift(start, size)
            self.intercepts[task] += shift
            if not fabs(shift) > 8 * delta:
                break
        for i in range(size):
            residuals[i] += shift
        if not self.mu:
            for i in range(size):
                inner = DAMPING * delta / max(fabs(residuals[i]), delta)
                curvature[i] = weights[i] * (1 if fabs(residuals[i]) <= delta else inner)
        self.total_curvature[task] = total(curvature, size)
        return weighted_huber(residuals, weights, size, delta)

    cdef double fit_shift(self, Py_ssize_t start, Py_ssize_t size) noexcept nogil:
        """The shift of the residuals at which the slopes sum to 0: Newton's method in a bracket.

        It leaves the slopes and the true curvatures there. Without an intercept the shift is 0.
        """
        cdef double low = -INFINITY, high = INFINITY, shift = 0, reach = self.delta
        cdef double derivative, bend, trial
        for _ in range(MOST_STEPS):
            self.differentiate(start, size, shift)
            if not self.has_intercept:
                break
            derivative = total(self.slope + start, size)
            if not fabs(derivative) > 1e-14 * absolute_sum(self.slope + start, size):
                break
            low, high = (low, shift) if derivative > 0 else (shift, high)
            bend = total(self.curvature + start, size)
            trial = shift - clipped(derivative / (bend + 1e-300), reach)
            if trial == shift and fabs(derivative) < bend * reach:
                break
            reach *= 16
            if trial != shift and not low < trial < high:
                trial = (low + high) / 2
                if not low < trial < high:
                    break
            shift = trial
        return shift

    cdef void differentiate(self, Py_ssize_t start, Py_ssize_t size, double shift) noexcept nogil:
        cdef const double* residuals = self.residuals + start
        cdef const double* weights = self.weights + start
        cdef double* slope = self.slope + start
        cdef double* curvature = self.curvature + start
        cdef double delta = self.delta, r, q, b, root, slack
        cdef Py_ssize_t i
        if not self.mu:
            for i in range(size):
                r = residuals[i] + shift
                slope[i] = weights[i] * clipped(r, delta)
                curvature[i] = weights[i] * (1. if fabs(r) <= delta else 0.)
            return
        for i in range(size):
            # r = u·(1 + q/slack) for slack = 1 - t, which is a root of slack² + b·slack - q.
            r = residuals[i] + shift
            q = max(min(self.mu / (weights[i] * delta * delta), 1e100), 1e-100)
            b = min(fabs(r) / delta, 1e100) + q - 1
            root = sqrt(b * b + 4 * q)
            slack = 2 * q / (root + b) if b > 0 else (root - b) / 2
            slope[i] = weights[i] * clipped(r / (1 + q / slack), delta)
            curvature[i] = weights[i] / (1 + q / slack / slack)

    cdef double feasible_scale(self, const double* dual) noexcept nogil:
        cdef double scale = 1
        cdef Py_ssize_t i
        if dual == self.slope:
            return 1
        for i in range(self.length):
            if scale * fabs(dual[i]) > self.weights[i] * self.delta > 0:
                scale = self.weights[i] * self.delta / fabs(dual[i])
        return scale

    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil:
        """Σ w·(½(s - u)² + (s - u)·(r - s)), for the slope s and the dual u per unit of weight."""
        cdef double result = 0, u, inner, miss
        cdef Py_ssize_t i
        for i in range(self.length):
            if self.weights[i] > 0:
                u, inner = scale * dual[i] / self.weights[i], clipped(self.residuals[i], self.delta)
                if fabs(u) > self.delta * (1 + 1e-15):
                    return INFINITY
                miss = fabs(inner - u)
                result += self.weights[i] * miss * (miss / 2 + fabs(self.residuals[i] - inner))
        return result


cdef double weighted_huber(
    const double* residuals, const double* weights, Py_ssize_t size, double delta
) noexcept nogil:
    """Σ w·s·(r - s/2) for the slopes s, in blocks, so that the sum is a vector product."""
    cdef double[256] terms
    cdef double result = 0, inner
    cdef Py_ssize_t i, start, count
    for start in range(0, size, 256):
        count = min(size - start, 256)
        for i in range(count):
            inner = clipped(residuals[start + i], delta)
            terms[i] = inner * (residuals[start + i] - inner / 2)
        result += dot(terms, weights + start, count)
    return result


cdef inline double clipped(double r, double limit) noexcept nogil:
    return max(-limit, min(r, limit))
