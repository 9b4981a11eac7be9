"""The multinomial loss, whose tasks are the classes."""

from libc.math cimport INFINITY, exp, fabs, log
from libc.string cimport memcpy

from slep._ext.certified.losses.flatness cimport FAR, LEAST_CURVATURE, falloff
from slep._ext.certified.losses.loss cimport Loss
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.laplacian cimport factor_laplacian, solve_laplacian
from slep._ext.simd.divergence cimport Fitted, divergence
from slep._ext.simd.softmax cimport (
    Classes, softmax_curvature, softmax_loss, softmax_moments, softmax_product,
)
from slep._ext.simd.vectors cimport absolute_sum, add_scaled, largest_magnitude, multiply, total

# The steps on the intercepts. Each may go twice as far as the last, so these cross all doubles.
cdef Py_ssize_t MOST_STEPS = 3000


cdef class Multinomial(Loss):
    """F(p) = Σ_i w_i·(log Σ_l exp(p_il) - p_il of the class l of sample i).

    y has a 1 for each sample's class, and `weights` repeats w for each class. With an intercept,
    each class has some weight. The `hessian` holds the chances, and then a factor of the Hessian of
    the intercepts.
    """

    cdef Classes classes
    cdef double due
    cdef const double* counts
    cdef double* chances
    cdef double* normalisers
    cdef double* scratch
    cdef double* gradient
    cdef double* step
    cdef double* kept
    cdef double* factors

    def __init__(self, y, weights, starts, bint intercept):
        Loss.__init__(self, y, weights, starts, intercept)
        cdef Py_ssize_t task, m = self.starts[1], k = self.k
        self.classes, self.couples_tasks = Classes(m, k, self.weights), True
        self.hessian_size = self.length + k * k
        self.hessian, self.chances = self.doubles(self.hessian_size), self.doubles(self.length)
        self.normalisers, self.scratch = self.doubles(m), self.doubles(256 * k)
        self.gradient, self.step, self.kept = self.doubles(k), self.doubles(k), self.doubles(k)
        self.counts = self.hold_doubles((weights * y).reshape(k, m).sum(axis=1))
        self.factors = self.doubles(k)
        if intercept:
            for task in range(k):
                self.intercepts[task] = log(self.counts[task])

    cdef double evaluate_tasks(self, const double* prediction) except -1 nogil:
        """Newton's method on the intercepts, with steps of a trusted length."""
        cdef Py_ssize_t task, k = self.k
        cdef double reach = 2, earlier = INFINITY, imbalance, length, trial
        if self.has_intercept:
            self.loss_at(prediction)
            self.rescale()
        cdef double value = self.expand_at(prediction)
        for _ in range(MOST_STEPS):
            if not self.has_intercept:
                break
            imbalance = self.imbalance()
            if not imbalance > 1e-14 or 1e-9 > imbalance > earlier / 2:
                break
            memcpy(self.step, self.gradient, k * sizeof(double))
            solve_laplacian(self.hessian + self.length, self.step, k)
            length = largest_magnitude(self.step, k)
            reach = min(reach, length)
            memcpy(self.kept, self.intercepts, k * sizeof(double))
            add_scaled(self.intercepts, self.kept, -reach / length, self.step, k)
            trial = self.expand_at(prediction)
            # A Newton step that is this short descends, though rounding may hide it.
            if reach < 0.1 or trial <= value:
                value, reach, earlier = trial, max(4 * reach, 1.), imbalance
            else:
                memcpy(self.intercepts, self.kept, k * sizeof(double))
                value, reach = self.expand_at(prediction), reach / 4
        for task in range(k):
            self.total_curvature[task] = total(self.curvature + self.starts[task], self.classes.m)
        return value

    cdef int rescale(self) except -1 nogil:
        """The same on the chances alone, at a tenth of the cost, while the steps are short."""
        cdef Py_ssize_t task, k = self.k
        cdef double* links = self.hessian + self.length
        cdef double length, earlier = 2
        memcpy(self.kept, self.intercepts, k * sizeof(double))
        while earlier > 1e-8:
            for task in range(k):
                self.factors[task] = exp(self.intercepts[task] - self.kept[task])
            softmax_moments(
                self.classes, self.chances, self.factors, self.scratch, self.step, links
            )
            poll_interrupt(&self.due)
            add_scaled(self.step, self.step, -1, self.counts, k)
            factor_laplacian(links, k)
            solve_laplacian(links, self.step, k)
            length = largest_magnitude(self.step, k)
            if not length < earlier / 2:
                break
            add_scaled(self.intercepts, self.intercepts, -1, self.step, k)
            earlier = length
        return 0

    cdef double loss_at(self, const double* prediction) noexcept nogil:
        return softmax_loss(
            self.classes, prediction, self.intercepts, self.y, self.chances, self.normalisers,
            self.slope,
        )

    cdef double expand_at(self, const double* prediction) except? -1 nogil:
        """The loss and its derivatives at the present intercepts."""
        cdef Py_ssize_t i, m = self.classes.m
        cdef double* links = self.hessian + self.length
        cdef double value = self.loss_at(prediction)
        cdef double least = max(LEAST_CURVATURE * min(value, 1.), 1e-100), margin
        cdef const double* chances = self.chances
        if largest_magnitude(prediction, self.length) > FAR:
            for i in range(self.length):
                margin = self.normalisers[i % m] - prediction[i] - self.intercepts[i // m]
                self.hessian[i] = max(chances[i], least * falloff(margin))
            chances, least = self.hessian, 0
        softmax_curvature(self.classes, chances, least, self.hessian, self.curvature)
        if self.has_intercept:
            softmax_moments(self.classes, self.hessian, NULL, self.scratch, self.step, links)
            factor_laplacian(links, self.k)
            poll_interrupt(&self.due)  # the moments of 1,000 classes take seconds
        return value

    cdef double imbalance(self) noexcept nogil:
        """Set the intercepts' `gradient`; returns its greatest share of the slopes that it sums."""
        cdef Py_ssize_t task, m = self.classes.m
        cdef double result = 0
        for task in range(self.k):
            self.gradient[task] = total(self.slope + task * m, m)
            if self.gradient[task]:
                result = max(
                    result, fabs(self.gradient[task]) / absolute_sum(self.slope + task * m, m)
                )
        return result

    cdef void weigh_by(self, const double* hessian, double* change) noexcept nogil:
        if self.has_intercept:
            softmax_product(self.classes, hessian, NULL, change, self.step)
            solve_laplacian(hessian + self.length, self.step, self.k)
        softmax_product(
            self.classes, hessian, self.step if self.has_intercept else NULL, change, NULL
        )

    cdef void majorise(self, double* diagonal) noexcept nogil:
        """Both w·π and 2w·π·(1 - π) are above a sample's Hessian. The likeliest class chooses."""
        cdef Py_ssize_t i, task, place, m = self.classes.m
        cdef bint is_sure
        for i in range(m):
            is_sure = False
            for task in range(self.k):
                is_sure |= self.hessian[task * m + i] > 0.5
            for task in range(self.k):
                place = task * m + i
                diagonal[place] = (
                    2 * self.curvature[place] if is_sure else self.weights[i] * self.hessian[place]
                )

    cdef void link(self, Py_ssize_t task, Py_ssize_t other, double* out) noexcept nogil:
        cdef Py_ssize_t m = self.classes.m
        multiply(out, self.weights, self.hessian + task * m, m)
        multiply(out, out, self.hessian + other * m, m)

    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil:
        """Kullback and Leibler's divergence. A sample's entries of the dual point sum to 0."""
        cdef Py_ssize_t task, m = self.classes.m
        cdef double result = 0
        cdef Fitted fitted
        for task in range(self.k):
            fitted = Fitted(
                m, self.weights, self.chances + task * m, self.slope + task * m,
                self.predictors + task * m, self.intercepts[task], self.normalisers,
            )
            result += divergence(fitted, dual + task * m, scale, self.value)
        return result

    cdef bint is_unbounded(self, const double* prediction) noexcept nogil:
        """Whether the prediction separates the classes completely."""
        cdef Py_ssize_t task, i, m = self.classes.m
        cdef double own, best, score
        for i in range(m):
            own = best = -INFINITY
            for task in range(self.k):
                score = prediction[task * m + i] + self.intercepts[task]
                own, best = (score, best) if self.y[task * m + i] else (own, max(best, score))
            if self.weights[i] and not own > best:
                return False
        return True
