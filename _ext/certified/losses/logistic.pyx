"""The weighted logistic loss."""

from libc.math cimport INFINITY, exp, fabs, log, log1p

from slep._ext.certified.losses.flatness cimport (
    FAR, LEAST_CURVATURE, OVERSHOOT, falloff, lossless_margin,
)
from slep._ext.certified.losses.loss cimport Loss
from slep._ext.simd.logistic cimport logistic_loss
from slep._ext.simd.residuals cimport logistic_curvature
from slep._ext.simd.vectors cimport absolute_sum, largest_magnitude, total


cdef class Logistic(Loss):
    """loss(p, y) = log(1 + exp(-y·p)). With an intercept, both labels have weight in each task."""

    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) except -1 nogil:
        cdef Py_ssize_t i, start = self.starts[task], stop = self.starts[task + 1]
        cdef double margin, value = self.fit_intercept(prediction, task)
        if largest_magnitude(prediction + start, stop - start) > FAR:
            for i in range(start, stop):
                margin = self.y[i] * (prediction[i] + self.intercepts[task])
                self.curvature[i] *= falloff(margin)
            self.total_curvature[task] = total(self.curvature + start, stop - start)
        return value

    cdef double fit_intercept(self, const double* prediction, Py_ssize_t task) noexcept nogil:
        """Newton's method on the intercept. When it is slow, a bracket is sought and halved."""
        cdef Py_ssize_t start = self.starts[task], size = self.starts[task + 1] - start
        cdef double* slope = self.slope + start
        cdef double low = -INFINITY, high = INFINITY, before = INFINITY, reach = 2
        cdef double value, derivative, imbalance, c
        while True:
            c = self.intercepts[task]
            value = logistic_loss(
                prediction + start, c, self.y + start, self.weights + start, size, slope
            )
            self.total_curvature[task] = logistic_curvature(
                slope, self.weights + start, size, max(LEAST_CURVATURE * min(value, 1.), 1e-100),
                self.curvature + start,
            )
            derivative = total(slope, size)
            imbalance = fabs(derivative) / absolute_sum(slope, size)
            if not (self.has_intercept and imbalance > 1e-14):
                return value
            low, high = (low, c) if derivative > 0 else (c, high)
            c -= max(-reach, min(derivative / self.total_curvature[task], reach))
            if imbalance > before / 2 or not low <= c <= high:
                c = (max(low, high - 2 * reach) + high) / 2 if derivative > 0 else (
                    (low + min(high, low + 2 * reach)) / 2
                )
            if not low < c < high and (imbalance < 1e-9 or imbalance > before / 2):
                return value
            self.intercepts[task], before, reach = c, imbalance, 2 * reach

    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil:
        cdef Py_ssize_t task, i
        cdef double result = 0, weight, chance, margin
        for task in range(self.k):
            for i in range(self.starts[task], self.starts[task + 1]):
                weight = self.weights[i]
                if weight > 0:
                    chance = -scale * self.y[i] * dual[i] / weight
                    margin = self.y[i] * (self.predictors[i] + self.intercepts[task])
                    if not -OVERSHOOT * self.value <= chance <= 1 + 1e-11:
                        return INFINITY
                    if chance < 0:
                        result -= weight * chance * lossless_margin(margin)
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
