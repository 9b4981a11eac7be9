"""The multinomial loss, whose tasks are the classes."""

from libc.math cimport INFINITY, fabs, log
from libc.string cimport memcpy

from slep._ext.certified.losses.flatness cimport FAR, LEAST_CURVATURE, falloff, relative_entropy
from slep._ext.certified.losses.loss cimport Loss
from slep._ext.simd.softmax cimport Classes, softmax_curvature, softmax_loss, softmax_product
from slep._ext.simd.vectors cimport (
    absolute_sum, add_scaled, dot, largest_magnitude, multiply, total,
)

# The steps on the intercepts. Each may go twice as far as the last, so these cross all doubles.
cdef Py_ssize_t MOST_STEPS = 3000


cdef class Multinomial(Loss):
    """F(p) = Σ_i w_i·(log Σ_l exp(p_il) - p_il of the class l of sample i).

    y has a 1 for each sample's class, and `weights` repeats w for each class. With an intercept,
    each class has some weight. The `hessian` holds the chances, and then a factor of the Hessian of
    the intercepts.
    """

    cdef Classes classes
    cdef double* chances
    cdef double* normalisers
    cdef double* scratch
    cdef double* gradient
    cdef double* step
    cdef double* kept

    def __init__(self, y, weights, starts, bint intercept):
        Loss.__init__(self, y, weights, starts, intercept)
        cdef Py_ssize_t task, m = self.starts[1], k = self.k
        self.classes, self.couples_tasks = Classes(m, k, self.weights), True
        self.hessian_size = self.length + k * k
        self.hessian, self.chances = self.doubles(self.hessian_size), self.doubles(self.length)
        self.normalisers, self.scratch = self.doubles(m), self.doubles(m)
        self.gradient, self.step, self.kept = self.doubles(k), self.doubles(k), self.doubles(k)
        if intercept:
            for task in range(k):
                self.intercepts[task] = log(dot(self.weights, self.y + task * m, m))

    cdef double evaluate_tasks(self, const double* prediction) except -1 nogil:
        """Newton's method on the intercepts, with steps of a trusted length."""
        cdef Py_ssize_t task, k = self.k
        cdef double reach = 2, earlier = INFINITY, imbalance, length, trial
        cdef double value = self.expand_at(prediction)
        for _ in range(MOST_STEPS if self.has_intercept else 0):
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

    cdef double expand_at(self, const double* prediction) noexcept nogil:
        """The loss and its derivatives at the present intercepts."""
        cdef Py_ssize_t i, task, other, m = self.classes.m, k = self.k
        cdef double* links = self.hessian + self.length
        cdef double value = softmax_loss(
            self.classes, prediction, self.intercepts, self.y, self.chances, self.normalisers,
            self.slope,
        )
        cdef double least = max(LEAST_CURVATURE * min(value, 1.), 1e-100), margin
        cdef const double* chances = self.chances
        if largest_magnitude(prediction, self.length) > FAR:
            for i in range(self.length):
                margin = self.normalisers[i % m] - prediction[i] - self.intercepts[i // m]
                self.hessian[i] = max(chances[i], least * falloff(margin))
            chances, least = self.hessian, 0
        softmax_curvature(self.classes, chances, least, self.hessian, self.curvature)
        if self.has_intercept:
            for task in range(k - 1):
                multiply(self.scratch, self.weights, self.hessian + task * m, m)
                for other in range(task + 1, k):
                    links[task * k + other] = dot(self.scratch, self.hessian + other * m, m)
            factor_laplacian(links, k)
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

    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil:
        """Kullback and Leibler's divergence. A sample's entries of the dual point sum to 0."""
        cdef Py_ssize_t task, i, place, m = self.classes.m
        cdef double result = 0
        for task in range(self.k):
            for i in range(m):
                place = task * m + i
                if self.weights[i] > 0:
                    result += self.weights[i] * relative_entropy(
                        (scale * dual[place] - self.slope[place]) / self.weights[i],
                        self.chances[place],
                        self.predictors[place] + self.intercepts[task] - self.normalisers[i],
                        self.value,
                    )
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


cdef void factor_laplacian(double* links, Py_ssize_t k) noexcept nogil:
    """Eliminate the classes in turn from a Hessian that has -links above its diagonal.

    Its rows sum to 0, so each pivot is a sum and nothing cancels (Grassmann, Taksar and Heyman,
    1985). The pivots go on the diagonal.
    """
    cdef Py_ssize_t task, other
    cdef double* row
    for task in range(k - 1):
        row = links + task * k
        row[task] = max(total(row + task + 1, k - task - 1), 1e-300)
        for other in range(task + 1, k - 1):
            add_scaled(
                links + other * (k + 1) + 1, links + other * (k + 1) + 1, row[other] / row[task],
                row + other + 1, k - other - 1,
            )


cdef void solve_laplacian(const double* links, double* x, Py_ssize_t k) noexcept nogil:
    """In place, for a right side that sums to 0. The last class stays at 0."""
    cdef Py_ssize_t task, other
    cdef const double* row
    for task in range(k - 1):
        row = links + task * k
        x[task] /= row[task]
        for other in range(task + 1, k - 1):
            x[other] += row[other] * x[task]
    x[k - 1] = 0
    for task in range(k - 2, -1, -1):
        row = links + task * k
        for other in range(task + 1, k - 1):
            x[task] += row[other] / row[task] * x[other]
