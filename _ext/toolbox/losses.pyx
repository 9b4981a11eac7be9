"""Losses: smooth functions of a prediction and of one intercept a task, if they have any."""

from libc.math cimport sqrt

from slep._ext.core.layout cimport Rows
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.logistic cimport logistic_loss, turn_to_logistic_slope
from slep._ext.simd.vectors cimport add_scaled, dot, dot_with_difference, squared_distance, total


cdef class Loss(Workspace):
    """A loss on `length` predictions and `intercepts` intercepts c. It never changes.

    The line search compares `curvature` with L times `factor` times the squared step.
    """

    cdef double value(self, const double* prediction, const double* c) except? -1 nogil:
        raise NotImplementedError

    cdef double slope(
        self, const double* prediction, const double* c, double* out, double* c_slope
    ) except? -1 nogil:
        """Write the derivatives in the predictions and in c, and return the value."""
        raise NotImplementedError

    cdef void turn_to_slope(self, Rows rows, double* entries, double c) noexcept nogil:
        """Overwrite the predictions of some rows of one task with the derivatives in them."""

    cdef double curvature(
        self, const double* old, const double* new, const double* slope, double rise
    ) noexcept nogil:
        """How far the loss lies above its tangent at the `old` prediction, at the `new` one.

        `slope` is the old one; `rise` is the change of value less its linear part in c.
        """
        return rise - dot_with_difference(slope, new, old, self.length)

    cdef double cancelled(
        self, const double* old, const double* new, const double* slope, double values
    ) noexcept nogil:
        """How far `curvature` can move, per relative error in the predictions and the `values`."""
        return values + 2 * sqrt(dot(slope, slope, self.length)) * sqrt(dot(new, new, self.length))


cdef class Squares(Loss):
    """½‖prediction - y‖²."""

    def __init__(self, y):
        self.y = self.hold_doubles(y)
        self.length, self.factor = len(y), 1

    cdef double value(self, const double* prediction, const double* c) except? -1 nogil:
        return 0.5 * squared_distance(prediction, self.y, self.length)

    cdef double slope(
        self, const double* prediction, const double* c, double* out, double* c_slope
    ) except? -1 nogil:
        add_scaled(out, prediction, -1, self.y, self.length)
        return 0.5 * dot(out, out, self.length)

    cdef void turn_to_slope(self, Rows rows, double* entries, double c) noexcept nogil:
        add_scaled(entries, entries, -1, self.y + rows.first, rows.count)

    cdef double curvature(
        self, const double* old, const double* new, const double* slope, double rise
    ) noexcept nogil:
        # Twice the height above the tangent, free of cancellation; hence the factor of 1.
        return squared_distance(new, old, self.length)

    cdef double cancelled(
        self, const double* old, const double* new, const double* slope, double values
    ) noexcept nogil:
        return 4 * sqrt(squared_distance(new, old, self.length)) * sqrt(dot(new, new, self.length))


cdef class Logistic(Loss):
    """Σ weights·log(1 + exp(-y·(prediction + c))), with c_l on entries starts[l] to starts[l+1]."""

    def __init__(self, y, weights, starts):
        self.y = self.hold_doubles(y)
        self.weights = self.hold_doubles(weights)
        self.starts = self.hold_indices(starts)
        self.length, self.intercepts, self.factor = len(y), len(starts) - 1, 0.5

    cdef double value(self, const double* prediction, const double* c) except? -1 nogil:
        return self.slope(prediction, c, NULL, NULL)

    cdef double slope(
        self, const double* prediction, const double* c, double* out, double* c_slope
    ) except? -1 nogil:
        cdef Py_ssize_t task, start, size
        cdef double result = 0
        for task in range(self.intercepts):
            start = self.starts[task]
            size = self.starts[task + 1] - start
            result += logistic_loss(
                prediction + start, c[task], self.y + start, self.weights + start, size,
                out + start if out else NULL,
            )
            if out:
                c_slope[task] = total(out + start, size)
        return result

    cdef void turn_to_slope(self, Rows rows, double* entries, double c) noexcept nogil:
        turn_to_logistic_slope(
            entries, c, self.y + rows.first, self.weights + rows.first, rows.count
        )


cdef class LogisticAndSquares(Logistic):
    """As Logistic, but an entry of weight 0 counts ½(prediction - y)², without an intercept."""

    cdef double slope(
        self, const double* prediction, const double* c, double* out, double* c_slope
    ) except? -1 nogil:
        cdef double residual, result = Logistic.slope(self, prediction, c, out, c_slope)
        cdef Py_ssize_t i
        for i in range(self.length):
            residual = prediction[i] - self.y[i] if self.weights[i] == 0 else 0
            result += 0.5 * residual * residual
            if out:
                out[i] += residual
        return result

    cdef void turn_to_slope(self, Rows rows, double* entries, double c) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(rows.count):
            if self.weights[rows.first + i] == 0:
                entries[i] -= self.y[rows.first + i]
            else:
                Logistic.turn_to_slope(self, Rows(rows.first + i, 1), entries + i, c)
