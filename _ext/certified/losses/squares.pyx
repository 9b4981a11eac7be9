"""Weighted least squares."""

from slep._ext.certified.losses.loss cimport Loss
from slep._ext.simd.residuals cimport weighted_squares
from slep._ext.simd.vectors cimport dot_with_difference


cdef class Squares(Loss):
    """loss(p, y) = ½(p - y)²."""

    def __init__(self, y, weights, starts, bint intercept):
        Loss.__init__(self, y, weights, starts, intercept)
        self.quadratic = True

    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) except -1 nogil:
        cdef Py_ssize_t start = self.starts[task], size = self.starts[task + 1] - start
        if self.has_intercept:
            self.intercepts[task] = dot_with_difference(
                self.weights + start, self.y + start, prediction + start, size
            ) / self.total_curvature[task]
        return weighted_squares(
            prediction + start, self.intercepts[task], self.y + start, self.weights + start, size,
            self.slope + start,
        )

    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil:
        cdef Py_ssize_t i
        cdef double result = 0
        if dual == self.slope:
            return (1 - scale) ** 2 * self.value
        for i in range(self.length):
            if self.weights[i] > 0:
                result += (scale * dual[i] - self.slope[i]) ** 2 / self.weights[i]
        return result / 2
