"""SLEP's accelerated proximal gradient method, for every design, loss and penalty.

It minimises loss(Âx, c) + ½ρ‖x‖² + λ·Ω(x). The momentum is that of Beck and Teboulle (2009), or
adapts to a step constant L that may also fall (Liu, Chen and Ye, 2009).
"""

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, isfinite, sqrt
from libc.string cimport memcpy, memset

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.layout cimport Rows
from slep._ext.designs.sweep cimport LassoStep, Residual
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.simd.vectors cimport (
    add_scaled, all_finite, dot, extrapolate, largest_magnitude, scale_and_shift, squared_distance
)
from slep._ext.toolbox.iterates cimport Iterates
from slep._ext.toolbox.live_set cimport LiveSet
from slep._ext.toolbox.losses cimport Loss
from slep._ext.toolbox.stopping cimport Progress, overflow
from slep._ext.tuning cimport BALL_SLACK, GRAM_ITERATIONS_FACTOR

import numpy as np

from slep._ext.penalties.l1 import L1, NonnegativeL1

cnp.import_array()

cdef double STALL = 1e-20  # a squared step this short ends the run
cdef double TIE = 1 + 1e-10  # a tie in the line search is accepted, whatever the rounding


@cython.final
cdef class Accelerated(Iterates):
    """One run from (x, c) with the prediction Âx.

    A restart sets L to `restart_constant`, or halves it if that is 0. The stopping rule watches x,
    or the whole state if `watch_all`. A `reduction` gives the same problem on fewer samples, as a
    live set and a loss. It is called with x once the design has read its `budget` of columns, and
    serves while the objective is above its `floor`. A `referee` has the last word on each trial,
    as slep/toolbox/engine/referee.py describes.
    """

    cdef Loss loss
    cdef object reduction, unreduced, referee
    cdef double lam, ridge, L, restart_constant, level, budget, floor
    cdef bint adaptive, watch_all, is_lasso, is_nonnegative
    cdef double alpha, last_alpha, gamma, following_beta

    cdef double* search_prediction
    cdef double* slope
    cdef double search_loss, candidate_loss, step, curvature

    def __init__(
        self, LiveSet live_set not None, Loss loss not None, Penalty penalty not None, *,
        double lam, double ridge, double L, bint lifted, bint adaptive, bint watch_all,
        double restart_constant, reduction, referee=None,
    ):
        Iterates.__init__(self, live_set, penalty, loss.intercepts, lifted)
        self.lam, self.ridge, self.L, self.restart_constant = lam, ridge, L, restart_constant
        self.loss, self.adaptive, self.watch_all = loss, adaptive, watch_all
        self.reduction, self.budget, self.referee = reduction, INFINITY, referee
        if reduction:
            self.budget, self.floor = reduction.budget, reduction.floor
        self.level = 0 if penalty.is_ball else lam
        self.is_nonnegative = type(penalty) is NonnegativeL1
        self.is_lasso = (self.is_nonnegative or type(penalty) is L1) and not lifted
        self.alpha = 1
        self.search_prediction, self.slope = self.doubles(loss.length), self.doubles(loss.length)

    def run(self, cnp.ndarray x, cnp.ndarray c, cnp.ndarray prediction, Progress progress):
        """Iterate until `progress` is over, and overwrite x and c, contiguous doubles."""
        self.start_at(x, c, prediction)
        with nogil:
            self.iterate(progress)
        memcpy(doubles_of(c), self.state, self.intercepts * sizeof(double))
        self.write_x(x)

    cdef int iterate(self, Progress progress) except -1 nogil:
        cdef Py_ssize_t first = 0 if self.watch_all else self.intercepts
        cdef double objective = INFINITY
        while True:
            if self.should_change_problem(objective, progress):
                with gil:
                    self.change_problem()
            self.line_search(progress.count == 0)
            self.accept()
            objective = self.objective(self.state)
            progress.record(objective, self.L)
            if self.step <= STALL or progress.is_over(
                self.state + first, self.last_state + first,
                self.size if self.watch_all else self.coefficients,
            ):
                return 0
            if self.adaptive:
                self.gamma, self.last_alpha = self.L * self.alpha * self.alpha, self.alpha
                if self.L * self.step / self.curvature >= 5:
                    self.L *= 0.8
            elif progress.restart_is_due():
                self.alpha, self.last_alpha = 1, 0
                self.L = self.restart_constant or self.L / 2
                self.forget_last_move(self.intercepts)  # SLEP remembers that of c
                self.live_set.foreseen = 0
            else:
                self.last_alpha, self.alpha = self.alpha, following_alpha(self.alpha)

    cdef int line_search(self, bint is_first) except -1 nogil:
        cdef double rejected, following, beta = self.momentum(is_first)
        self.move_search_point(beta)
        self.make_candidate(beta, not is_first)  # the first L is seldom large enough
        while True:
            self.measure_candidate()
            if self.step <= STALL or self.curvature <= self.L * self.step * TIE:
                following = 0
            else:
                following = max(2 * self.L, self.curvature / self.step)
            if self.referee is not None:
                with gil:
                    following = self.ask_referee(following)
            if following == 0:
                return 0
            rejected, self.L = self.L, following
            self.live_set.foreseen = 0
            if not (isfinite(self.L) and isfinite(self.curvature)):
                overflow()
            if is_first and self.L > rejected and self.is_homogeneous():
                self.shorten_candidate(rejected / self.L)
                continue
            if self.adaptive:
                beta = self.momentum(is_first)
                self.move_search_point(beta)
            self.make_candidate(beta, True)

    cdef double ask_referee(self, double following) except -1:
        cdef double* new = self.candidate_prediction
        cdef double cancelled = self.loss.cancelled(
            self.search_prediction, new, self.slope, self.search_loss + self.candidate_loss
        )
        cdef double length = self.loss.factor * dot(self.candidate, self.candidate, self.size)
        return self.referee(
            self.L, following, self.step <= STALL, self.step, self.curvature, cancelled,
            sqrt(length / self.step), self.objective(self.candidate),
        )

    cdef double momentum(self, bint is_first) noexcept nogil:
        cdef double gamma = self.gamma
        if not self.adaptive:
            return (self.last_alpha - 1) / self.alpha
        if is_first:
            self.alpha = (sqrt(5) - 1) / 2
            return 0
        # The root of L·α² = γ·(1 - α), in a form that does not square γ.
        self.alpha = 2 / (1 + sqrt(1 + 4 * self.L / gamma))
        return gamma * (1 - self.last_alpha) / (self.last_alpha * (gamma + self.L * self.alpha))

    cdef int move_search_point(self, double beta) except -1 nogil:
        """Set the search point and the gradient there."""
        cdef LassoStep lasso = LassoStep(
            self.x(self.search), self.ridge, self.L, self.lam / self.L, self.is_nonnegative
        )
        if not self.is_lasso:
            lasso.search = NULL
        extrapolate(
            self.search_prediction, self.prediction, self.last_prediction, beta, self.loss.length
        )
        extrapolate(self.search, self.state, self.last_state, beta, self.intercepts)
        self.search_loss = self.loss.slope(
            self.search_prediction, self.search, self.slope, self.gradient
        )
        if not isfinite(self.search_loss):
            overflow()
        if self.penalty.screens and self.live_set.expires(self.slope, self.level):
            self.renew_live_set(
                self.slope, self.level * (BALL_SLACK if self.penalty.is_ball else 1), beta != 0
            )
        extrapolate(self.search, self.state, self.last_state, beta, self.size)
        self.live_set.gradient(self.slope, lasso, self.candidate_prediction)
        if self.ridge:
            add_scaled(
                self.x(self.gradient), self.x(self.gradient), self.ridge, self.x(self.search),
                self.coefficients,
            )
        if self.lifted:
            memset(self.t(self.gradient), 0, self.live_set.live.count * sizeof(double))
        return 0

    cdef int make_candidate(self, double beta, bint is_likely) except -1 nogil:
        """If it is likely to be accepted, the next search point is known, unless L adapts."""
        cdef Residual following = Residual(NULL, <void*> self)
        while not self.take_proximal_step():
            self.move_search_point(beta)
        if is_likely and not self.adaptive:
            following.write = write_following_slope
            self.following_beta = (self.alpha - 1) / following_alpha(self.alpha)
        return self.live_set.predict(self.x(self.candidate), following, self.candidate_prediction)

    cdef void following_slope(self, Rows rows, const double* prediction, double* r) noexcept nogil:
        """The next search point's slope on some rows, from the candidate's prediction on them."""
        cdef double c = 0, beta = self.following_beta
        extrapolate(&c, self.candidate, self.state, beta, self.intercepts)
        extrapolate(r, prediction, self.prediction + rows.first, beta, rows.count)
        self.loss.turn_to_slope(rows, r, c)

    cdef bint is_homogeneous(self) noexcept nogil:
        """Whether x is in proportion to 1/L: it is from 0, unless a ball has cut it short."""
        if self.penalty.is_ball and self.penalty.threshold > 0:
            return False
        return largest_magnitude(self.x(self.search), self.size - self.intercepts) == 0

    cdef void shorten_candidate(self, double factor) noexcept nogil:
        """Without a product. A logistic run often rejects a dozen candidates from its start."""
        scale_and_shift(self.candidate, self.candidate, factor, 0, self.size)
        add_scaled(self.candidate, self.search, -1 / self.L, self.gradient, self.intercepts)
        scale_and_shift(
            self.candidate_prediction, self.candidate_prediction, factor, 0, self.loss.length
        )

    cdef bint take_proximal_step(self) except -1 nogil:
        """False if a ball's multiplier fell below the level screened for."""
        add_scaled(self.candidate, self.search, -1 / self.L, self.gradient, self.size)
        if not all_finite(self.candidate, self.size):
            overflow()
        if self.lifted:
            self.penalty.lifted_prox(
                self.x(self.candidate), self.t(self.candidate), self.lam / self.L
            )
        else:
            self.penalty.prox(self.x(self.candidate), self.lam / self.L)
        if self.penalty.is_ball:
            self.level = self.penalty.threshold * self.L
        return self.level >= self.live_set.level

    cdef int measure_candidate(self) except -1 nogil:
        """Set its loss, the squared `step` to it, and the `curvature` met on the way."""
        cdef Py_ssize_t i
        cdef double rise, x_step
        self.candidate_loss = self.loss.value(self.candidate_prediction, self.candidate)
        rise = self.candidate_loss - self.search_loss
        for i in range(self.intercepts):
            rise -= self.gradient[i] * (self.candidate[i] - self.search[i])
        self.step = self.loss.factor * squared_distance(self.candidate, self.search, self.size)
        self.curvature = self.loss.curvature(
            self.search_prediction, self.candidate_prediction, self.slope, rise
        )
        if self.ridge:
            x_step = squared_distance(
                self.x(self.candidate), self.x(self.search), self.coefficients
            )
            self.curvature += self.loss.factor * self.ridge * x_step
        return 0 if isfinite(self.step) else overflow()

    cdef double objective(self, double* point) except? -1 nogil:
        """At the point that was measured last."""
        cdef double* x = self.x(point)
        cdef double smooth = self.candidate_loss
        if self.ridge:
            smooth += 0.5 * self.ridge * dot(x, x, self.coefficients)
        if self.lifted:
            return smooth + self.lam * self.penalty.lifted_value(self.t(point))
        return smooth + self.lam * self.penalty.value(x)

    cdef bint should_change_problem(self, double objective, Progress progress) noexcept nogil:
        if self.unreduced is not None:
            return objective < self.floor
        return (
            self.design.columns_read > self.budget and objective >= self.floor
            and GRAM_ITERATIONS_FACTOR * progress.count < progress.limit
        )

    cdef int change_problem(self) except -1:
        """To the reduced one, or back for good."""
        cdef cnp.ndarray x
        if self.unreduced is None:
            x = np.empty((self.design.n, self.design.k))
            self.write_x(x)
            self.unreduced = self.live_set, self.loss
            live_set, self.loss = self.reduction(x)
        else:
            (live_set, self.loss), self.unreduced = self.unreduced, None
        self.budget = INFINITY
        return self.move_to(live_set)


cdef inline double following_alpha(double alpha) noexcept nogil:
    return (1 + sqrt(1 + 4 * alpha * alpha)) / 2


cdef void write_following_slope(
    void* run, Rows rows, const double* prediction, double* r
) noexcept nogil:
    (<Accelerated> run).following_slope(rows, prediction, r)
