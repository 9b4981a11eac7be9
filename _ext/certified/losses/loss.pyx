"""Weighted losses with the intercepts minimised out, and what their duals need."""

cimport numpy as cnp
from libc.math cimport INFINITY, exp, fabs, log, log1p, sqrt
from libc.string cimport memcpy

from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.logistic cimport logistic_loss
from slep._ext.simd.residuals cimport logistic_curvature, weighted_squares
from slep._ext.simd.vectors cimport (
    absolute_sum, add_scaled, dot_with_difference, largest_magnitude, multiply, total
)

import numpy as np

cnp.import_array()

# No sample's curvature is let fall below this share of the loss. Newton's steps then stop adding
# to the margin of a separated sample once its own loss is lost in the rounding of the others'.
cdef double LEAST_CURVATURE = 1e-12
# That floor falls off beyond this margin, or it would hold back the steps that margins need there.
cdef double FAR = 1000
# A projection takes the chances of separated samples to 0, give or take this share of the loss.
cdef double OVERSHOOT = 1e-9


cdef class Fidelity(Workspace):
    """F(p) = min_c Σ weights·loss(p + c, y), with one c for entries starts[l] to starts[l + 1].

    `evaluate` leaves the best `intercepts`, the `slope` and the `curvature` of each entry, and
    the `total_curvature` of each task. With an intercept a task's slopes sum to 0, as those of a
    dual point must. Every task has some weight.
    """

    def __init__(self, y, weights, starts, bint intercept):
        cdef Py_ssize_t task
        self.k, self.length, self.has_intercept = len(starts) - 1, len(y), intercept
        self.starts = <const Py_ssize_t*> self.hold(starts)
        self.y, self.weights = <const double*> self.hold(y), <const double*> self.hold(weights)
        self.intercepts, self.total_curvature = self.zeros(self.k), self.doubles(self.k)
        self.sample_weights, self.arrays = weights, np.empty((2, self.length))
        self.slope = <double*> self.hold(self.arrays)
        self.curvature = self.slope + self.length
        memcpy(self.curvature, self.weights, self.length * sizeof(double))
        for task in range(self.k):
            self.total_curvature[task] = total(
                self.weights + self.starts[task], self.starts[task + 1] - self.starts[task]
            )

    cdef double evaluate(self, const double* prediction) noexcept nogil:
        cdef Py_ssize_t task
        self.value = 0
        for task in range(self.k):
            self.value += self.evaluate_task(prediction, task)
        return self.value

    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) noexcept nogil:
        return 0

    cdef double mismatch(
        self, const double* prediction, const double* dual, double scale
    ) noexcept nogil:
        """At least F(p) + F*(θ) - ⟨θ, p⟩ for θ = scale·dual, at the p last evaluated."""
        return INFINITY

    def expand(self, cnp.ndarray prediction not None):
        """Evaluate it. Returns the value, and views of the slope and the curvature."""
        return self.evaluate(<double*> cnp.PyArray_DATA(prediction)), *self.arrays

    cdef bint is_unbounded(self, const double* prediction) noexcept nogil:
        """Whether greater multiples of the last prediction take F to 0, but none attains it."""
        return False

    cdef double primal_length(self, const double* prediction) noexcept nogil:
        """The root of Σ weights·prediction²."""
        cdef Py_ssize_t i
        cdef double result = 0
        for i in range(self.length):
            result += self.weights[i] * prediction[i] * prediction[i]
        return sqrt(result)

    cdef double dual_length(self, const double* dual) noexcept nogil:
        """The root of Σ dual²/weights."""
        cdef Py_ssize_t i
        cdef double result = 0
        for i in range(self.length):
            result += dual[i] * dual[i] / (self.weights[i] + 1e-300)
        return sqrt(result)

    cdef double drift(self, const double* earlier, double factor) noexcept nogil:
        """By what share the curvature differs from a multiple of an earlier one."""
        cdef Py_ssize_t i
        cdef double change = 0
        for i in range(0 if self.quadratic else self.length):
            change += fabs(self.curvature[i] - factor * earlier[i])
        return change / total(self.total_curvature, self.k)

    cdef void weigh(self, double* change) noexcept nogil:
        """Multiply a change of the prediction by the Hessian of F."""
        multiply(change, change, self.curvature, self.length)
        self.balance(change)

    cdef void balance(self, double* change) noexcept nogil:
        """Add to a change of the slopes a step of the intercepts, so that it sums to 0."""
        cdef Py_ssize_t task, start, size
        for task in range(self.k if self.has_intercept else 0):
            start, size = self.starts[task], self.starts[task + 1] - self.starts[task]
            add_scaled(
                change + start, change + start,
                -total(change + start, size) / self.total_curvature[task],
                self.curvature + start, size,
            )


cdef class Squares(Fidelity):
    """loss(p, y) = ½(p - y)²."""

    def __init__(self, y, weights, starts, bint intercept):
        Fidelity.__init__(self, y, weights, starts, intercept)
        self.quadratic = True

    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) noexcept nogil:
        cdef Py_ssize_t start = self.starts[task], size = self.starts[task + 1] - start
        if self.has_intercept:
            self.intercepts[task] = dot_with_difference(
                self.weights + start, self.y + start, prediction + start, size
            ) / self.total_curvature[task]
        return weighted_squares(
            prediction + start, self.intercepts[task], self.y + start, self.weights + start, size,
            self.slope + start,
        )

    cdef double mismatch(
        self, const double* prediction, const double* dual, double scale
    ) noexcept nogil:
        cdef Py_ssize_t i
        cdef double result = 0
        if dual == self.slope:
            return (1 - scale) ** 2 * self.value
        for i in range(self.length):
            if self.weights[i] > 0:
                result += (scale * dual[i] - self.slope[i]) ** 2 / self.weights[i]
        return result / 2


cdef class Logistic(Fidelity):
    """loss(p, y) = log(1 + exp(-y·p)). With an intercept, both labels have weight in each task."""

    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) noexcept nogil:
        cdef Py_ssize_t i, start = self.starts[task], stop = self.starts[task + 1]
        cdef double margin, value = self.fit_intercept(prediction, task)
        if largest_magnitude(prediction + start, stop - start) > FAR:
            for i in range(start, stop):
                margin = self.y[i] * (prediction[i] + self.intercepts[task])
                if margin > FAR:
                    self.curvature[i] *= (FAR / min(margin, 1e50)) ** 2
            self.total_curvature[task] = total(self.curvature + start, stop - start)
        return value

    cdef double fit_intercept(self, const double* prediction, Py_ssize_t task) noexcept nogil:
        """Newton's method on the intercept. When it is slow, a bracket is sought and halved."""
        cdef Py_ssize_t start = self.starts[task], size = self.starts[task + 1] - start
        cdef double* slope = self.slope + start
        cdef double low = -INFINITY, high = INFINITY, before = INFINITY, reach = 2
        cdef double value, tilt, imbalance, c
        while True:
            c = self.intercepts[task]
            value = logistic_loss(
                prediction + start, c, self.y + start, self.weights + start, size, slope
            )
            self.total_curvature[task] = logistic_curvature(
                slope, self.weights + start, size, max(LEAST_CURVATURE * min(value, 1.), 1e-100),
                self.curvature + start,
            )
            tilt = total(slope, size)
            imbalance = fabs(tilt) / absolute_sum(slope, size)
            if not (self.has_intercept and imbalance > 1e-14):
                return value
            low, high = (low, c) if tilt > 0 else (c, high)
            c -= max(-reach, min(tilt / self.total_curvature[task], reach))
            if imbalance > before / 2 or not low <= c <= high:
                c = (max(low, high - 2 * reach) + high) / 2 if tilt > 0 else (
                    (low + min(high, low + 2 * reach)) / 2
                )
            if not low < c < high and (imbalance < 1e-9 or imbalance > before / 2):
                return value
            self.intercepts[task], before, reach = c, imbalance, 2 * reach

    cdef double mismatch(
        self, const double* prediction, const double* dual, double scale
    ) noexcept nogil:
        cdef Py_ssize_t task, i
        cdef double result = 0, weight, chance, margin
        for task in range(self.k):
            for i in range(self.starts[task], self.starts[task + 1]):
                weight = self.weights[i]
                if weight > 0:
                    chance = -scale * self.y[i] * dual[i] / weight
                    margin = self.y[i] * (prediction[i] + self.intercepts[task])
                    if not -OVERSHOOT * self.value <= chance <= 1 + 1e-11:
                        return INFINITY
                    if chance < 0:  # raising it to 0 costs its size times a margin without loss
                        result -= weight * chance * (2 * fabs(margin) + 40)
                    result += weight * divergence(
                        max(0., min(chance, 1.)), fabs(self.slope[i]) / weight, margin
                    )
        return result

    cdef bint is_unbounded(self, const double* prediction) noexcept nogil:
        """Whether the prediction separates the classes completely."""
        cdef Py_ssize_t task, i
        for task in range(self.k):
            for i in range(self.starts[task], self.starts[task + 1]):
                if self.weights[i] and self.y[i] * (prediction[i] + self.intercepts[task]) <= 0:
                    return False
        return True


cdef inline double divergence(double q, double p, double margin) noexcept nogil:
    """At least Kullback and Leibler's divergence of a chance q from p = 1/(1 + exp(margin))."""
    if fabs(q - p) < 0.1 * p and p < 0.999:
        return (q - p) ** 2 / (p * (1 - p))  # Pearson's, which is greater and needs no logarithm
    cdef double entropy = (q * log(q) if q > 0 else 0) + ((1 - q) * log1p(-q) if q < 1 else 0)
    cdef double linear = q * margin if margin > 0 else (q - 1) * margin
    return max(entropy + linear + log1p(exp(-fabs(margin))), 0.)
