"""What every loss provides: its value with the intercepts minimised out, and its dual."""

cimport numpy as cnp
from libc.math cimport sqrt
from libc.string cimport memcpy

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.vectors cimport absolute_sum, add_scaled, multiply, total

import numpy as np

cnp.import_array()


cdef class Loss(Workspace):
    """F(p) = min_c Σ weights·loss(p + c, y), with one c for entries starts[l] to starts[l + 1].

    `evaluate` leaves the best `intercepts`, the `slope` and the `curvature` of each entry, and
    the `total_curvature` of each task. With an intercept a task's slopes sum to 0, as those of a
    dual point must. Every task has some weight.

    The curvature only guides the steps, so it may be rough, but it is above 0 wherever the weight
    is. A loss is `quadratic` only if its curvature equals its weights at every prediction.

    A loss whose Hessian is not diagonal keeps it as `hessian_size` numbers in `hessian`, for
    `weigh_by`. Its curvature is then a diagonal that lies above the Hessian within each task. If
    the Hessian `couples_tasks`, `majorise` gives one that lies above all of it. The rows of each
    sample's Hessian then sum to 0, and `link` gives its entries.
    """

    def __init__(self, y, weights, starts, bint intercept):
        cdef Py_ssize_t task
        self.k, self.length, self.has_intercept = len(starts) - 1, len(y), intercept
        self.starts, self.summary_size = self.hold_indices(starts), self.k
        self.y, self.weights = self.hold_doubles(y), self.hold_doubles(weights)
        self.intercepts, self.total_curvature = self.zeros(self.k), self.doubles(self.k)
        self.sample_weights, self.arrays = weights, np.empty((2, self.length))
        self.slope = self.hold_doubles(self.arrays)
        self.curvature = self.slope + self.length
        memcpy(self.curvature, self.weights, self.length * sizeof(double))
        for task in range(self.k):
            self.total_curvature[task] = total(
                self.weights + self.starts[task], self.starts[task + 1] - self.starts[task]
            )

    def set_offset(self, offset):
        """A number per entry, which is added to every prediction."""
        self.offset, self.shifted = self.hold_doubles(offset), self.doubles(self.length)

    cdef double evaluate(self, const double* prediction) except -1 nogil:
        """It also leaves the `predictors`: the prediction with any offset."""
        self.predictors = prediction
        if self.offset:
            add_scaled(self.shifted, prediction, 1, self.offset, self.length)
            self.predictors = self.shifted
        self.value = self.evaluate_tasks(self.predictors)
        return self.value

    cdef double evaluate_tasks(self, const double* prediction) except -1 nogil:
        cdef Py_ssize_t task
        cdef double value = 0
        for task in range(self.k):
            value += self.evaluate_task(prediction, task)
        return value

    cdef void summarise(self, double* out) noexcept nogil:
        """The `summary_size` numbers that a fit keeps: its intercepts, and then any others."""
        memcpy(out, self.intercepts, self.k * sizeof(double))

    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) except -1 nogil:
        """The task's part of F, which is at least 0. It sets that task's part of the arrays."""
        with gil:
            raise NotImplementedError(f"the kernel {type(self).__name__} has no evaluate_task")

    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil:
        """At least F(p) + F*(θ) - ⟨θ, p⟩ for θ = scale·dual, at the p last evaluated.

        This bound holds for the slope of any convex F ≥ 0, since F* is convex and F*(0) ≤ 0. Free
        coefficients and the last resort bring other dual points, for which a loss needs its own.
        Where the Hessian is not diagonal, those are the slope plus the Hessian times `move`.
        """
        if dual == self.slope and 0 <= scale <= 1:
            return (1 - scale) * self.value
        with gil:
            raise NotImplementedError(
                f"the kernel {type(self).__name__} has no fenchel_young_gap of its own"
            )

    cdef double feasible_scale(self, const double* dual) noexcept nogil:
        """A share of the dual point at which to try F*. Any is safe; a good one keeps F* finite."""
        return 1

    def expand(self, cnp.ndarray prediction not None, double mu):
        """Evaluate it. Returns the value, and views of the slope and the curvature.

        A loss with `barrier_terms` gives the derivatives of its smoothing at the weight mu.
        """
        return self.evaluate(doubles_of(prediction)), *self.arrays

    def barrier_terms(self):
        """How many terms the last resort must smooth. Each adds about mu to the gap."""
        return 0

    cdef bint is_unbounded(self, const double* prediction) noexcept nogil:
        """Whether greater multiples of the last prediction take F to 0, but none attains it.

        No is always safe: the fit then ends as one that did not converge.
        """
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
        cdef double[256] changes
        cdef Py_ssize_t start, count
        cdef double change = 0
        if self.quadratic:
            return 0
        for start in range(0, self.length, 256):
            count = min(self.length - start, 256)
            add_scaled(changes, self.curvature + start, -factor, earlier + start, count)
            change += absolute_sum(changes, count)
        return change / total(self.total_curvature, self.k)

    cdef void weigh(self, double* change) noexcept nogil:
        """Multiply a change of the prediction by the Hessian of F."""
        if self.hessian_size:
            self.weigh_by(self.hessian, change)
        else:
            multiply(change, change, self.curvature, self.length)
            self.balance(change)

    def weighed(self, changes):
        """The same for each row of a matrix, as a new one."""
        cdef cnp.ndarray result = np.array(changes, float, order="C")
        cdef Py_ssize_t row
        for row in range(len(result)):
            self.weigh(doubles_of(result) + row * self.length)
        return result

    cdef void weigh_by(self, const double* hessian, double* change) noexcept nogil:
        """The same for `hessian`, or for an earlier copy of it."""

    cdef void majorise(self, double* diagonal) noexcept nogil:
        memcpy(diagonal, self.curvature, self.length * sizeof(double))

    cdef void link(self, Py_ssize_t task, Py_ssize_t other, double* out) noexcept nogil:
        """Minus each sample's entry of the Hessian for two tasks, at fixed intercepts."""

    cdef void balance(self, double* change) noexcept nogil:
        """Add to a change of the slopes a step of the intercepts, so that it sums to 0."""
        cdef Py_ssize_t task, start, size
        if not self.has_intercept:
            return
        for task in range(self.k):
            start, size = self.starts[task], self.starts[task + 1] - self.starts[task]
            add_scaled(
                change + start, change + start,
                -total(change + start, size) / self.total_curvature[task],
                self.curvature + start, size,
            )
