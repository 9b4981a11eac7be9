"""Follow a path: forecast a working set, solve on it, and check the features outside."""

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, log
from libc.string cimport memcpy, memset

from slep._ext.certified.certificate cimport Certificate
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.iterate cimport Iterate
from slep._ext.certified.newton cimport Newton
from slep._ext.certified.working_set cimport WorkingSet
from slep._ext.core.arrays cimport bytes_of, indices_of
from slep._ext.core.clock cimport monotonic
from slep._ext.core.features cimport every_feature
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.penalty cimport Box
from slep._ext.simd.vectors cimport extrapolate, scale_and_shift
from slep._ext.tuning cimport (
    FEW_ENTRANTS, FITS_PER_PASS, FORECAST_MARGIN, LEAP_RATIO, MOST_EXPECTED_PASSES,
)

from collections import namedtuple

import numpy as np

cnp.import_array()

# The tolerance of a working set that is known to lack features.
cdef double ROUGH = 1e-2
# The correction of a guess ends at this share of its first gain, or after so many passes.
cdef double GUESS_FORCING = 1e-5
cdef Py_ssize_t GUESS_PASSES = 20
# With fewer samples per live feature than this, the correction costs as much as the step it saves.
# Small problems never take it, so that a weight of 2 and a repeated row lead to the same steps.
cdef double TALL = 10
# The passes for the fit behind lambda_max, which must not depend on the user's limit.
cdef Py_ssize_t NULL_BUDGET = 100_000
# Those that may go into its last digits. On more coefficients than this, they come slowly.
cdef Py_ssize_t POLISH = 200
# A gap below this share of the objective at 0 is rounding, even if the objective is no larger.
cdef double NEGLIGIBLE = 1e-26

# One entry per fit. A row of `intercepts` is the loss's summary, which starts with those k. An
# `unbounded` problem has no minimiser. Fit i has the non-zero rows rows[offsets[i]:offsets[i + 1]],
# with those rows of `values`.
Solutions = namedtuple(
    "Solutions", "objective gap converged unbounded passes intercepts offsets rows values"
)


@cython.final
cdef class Solver(Workspace):
    """Call `find_lambda_max`, and then `follow`, each time with lesser lambdas.

    `unpenalised` is None or flags n x k entries. Without `screening`, every feature is live,
    and a distant lam is reached in one step, since there is no working set to keep small.
    """

    cdef Iterate state
    cdef Certificate certificate
    cdef readonly Newton newton
    cdef readonly WorkingSet working_set
    cdef const unsigned char* unpenalised
    cdef object free_rows
    cdef Py_ssize_t budget
    cdef bint gradual
    cdef readonly double lambda_max
    cdef double earlier_lam
    cdef double* earlier  # the n x k solution before the present one
    cdef double* earlier_prediction
    cdef double* on_line  # the live rows of the line through both, at the next lam

    cdef Py_ssize_t* rows
    cdef double* values
    cdef Py_ssize_t stored, capacity

    def __init__(
        self, Iterate state not None, inner_solvers, last_resort, free_columns, unpenalised,
        bint nonnegative, bint screening, Py_ssize_t budget,
    ):
        self.state, self.budget, self.gradual = state, budget, screening
        self.unpenalised = self.hold_bytes(unpenalised)
        self.free_rows = np.zeros(state.n + 8, bool)
        if unpenalised is not None:
            unpenalised.any(axis=1, out=self.free_rows[:state.n])
        screening = screening and state.penalty.screens and not state.design.matrix.opaque
        self.certificate = Certificate(state, free_columns, unpenalised, nonnegative)
        self.newton = Newton(self.certificate, inner_solvers, last_resort)
        self.working_set = WorkingSet(state, self.free_rows[:state.n] | (not screening))
        self.earlier, self.on_line = self.zeros(state.n * state.k), self.doubles(state.n * state.k)
        if not state.loss.quadratic:
            self.earlier_prediction = self.zeros(state.design.length)

    def find_lambda_max(self):
        """Fit the unpenalised coefficients alone, and take the dual norm of the gradient there."""
        cdef const unsigned char* free_rows = self.hold_bytes(self.free_rows)
        cdef double* negative_gradient = self.certificate.negative_gradient
        cdef Py_ssize_t i, size = self.state.n * self.state.k
        with nogil:
            self.state.lam = 1e100
            self.state.revive(free_rows)
            self.state.evaluate()
            self.newton.floor = NEGLIGIBLE * self.state.objective
            self.fit_unpenalised()
            self.newton.failures = 0
            self.working_set.take_whole(self.certificate.dual)
            scale_and_shift(negative_gradient, self.working_set.estimate, -1, 0, size)
            if self.unpenalised:
                for i in range(size):
                    negative_gradient[i] = 0 if self.unpenalised[i] else negative_gradient[i]
            self.state.penalty.restrict(every_feature(self.state.n))
            self.lambda_max = self.state.penalty.dual_norm(negative_gradient) if size else 0
            if self.state.is_unbounded():
                self.lambda_max = 0
            self.state.penalty.restrict(self.state.live)
            self.state.set_lam(self.lambda_max)

    cdef int fit_unpenalised(self) except -1 nogil:
        """A projected dual point errs by the gap alone. Under a ridge it errs by the gap's root."""
        if not self.state.ridge:
            return self.newton.converge(1e-14, NULL_BUDGET, False)
        self.newton.converge(1e-11 if self.state.size <= POLISH else 1e-7, NULL_BUDGET, False)
        return self.newton.take_steps(1e-20, self.newton.passes + POLISH, False)

    def count_above(self, double lam):
        """How many features the gradient at lambda_max would let in at lam."""
        self.working_set.flag_live(False)
        return self.state.live.count + self.working_set.outsiders(
            Box(self.working_set.estimate, self.working_set.zero), lam
        )

    def follow(self, cnp.ndarray lambdas not None, double tol, cnp.ndarray start, most, report):
        """Solve at each of the descending lambdas, until fit i has over most[i] non-zero rows.

        `start` is None or n x k. `report` is None or is told now and then how many are done.
        """
        cdef Py_ssize_t done = 0, k = self.state.k, count = len(lambdas)
        cdef Py_ssize_t width = 5 + self.state.loss.summary_size
        cdef cnp.ndarray table = np.empty((count, width)), offsets = np.zeros(count + 1, np.intp)
        cdef const double* lam = self.hold_doubles(lambdas)
        cdef const double* size = self.hold_doubles(most)
        cdef const double* guess = self.hold_doubles(start)
        cdef Py_ssize_t* ends = self.hold_indices(offsets) + 1
        cdef double* summary = self.hold_doubles(table)
        cdef double due = 0, report_due = monotonic() + 0.1 if report is not None else INFINITY
        self.stored = 0
        self.grow(min(count * self.state.n, 4096 // k))
        self.working_set.expect_passes(min(count / FITS_PER_PASS, MOST_EXPECTED_PASSES))
        with nogil:
            while done < count and (done == 0 or ends[done - 1] - ends[done - 2] <= size[done - 1]):
                self.newton.passes = 0
                if lam[done] >= self.lambda_max:
                    self.newton.gap = self.null_gap(lam[done])
                elif guess:
                    self.start_from(guess, lam[done], tol)
                    guess = NULL
                else:
                    self.approach(lam[done], tol)
                self.store(summary + done * width, tol)
                ends[done] = self.stored
                done += 1
                poll_interrupt(&due)
                if monotonic() > report_due:
                    with gil:
                        report(done)
                    report_due = monotonic() + 0.1
        cdef cnp.ndarray rows = np.empty(self.stored, np.intp), values = np.empty((self.stored, k))
        if self.stored:
            memcpy(cnp.PyArray_DATA(rows), self.rows, rows.nbytes)
            memcpy(cnp.PyArray_DATA(values), self.values, values.nbytes)
        cdef cnp.npy_intp length = done
        cdef cnp.ndarray converged = cnp.PyArray_EMPTY(1, &length, cnp.NPY_BOOL, 0)
        cdef cnp.ndarray unbounded = cnp.PyArray_EMPTY(1, &length, cnp.NPY_BOOL, 0)
        cdef cnp.ndarray passes = cnp.PyArray_EMPTY(1, &length, cnp.NPY_INTP, 0)
        for count in range(done):
            bytes_of(converged)[count] = summary[count * width + 2] != 0
            bytes_of(unbounded)[count] = summary[count * width + 3] != 0
            indices_of(passes)[count] = <Py_ssize_t> summary[count * width + 4]
        return Solutions(
            table[:done, 0], table[:done, 1], converged, unbounded, passes, table[:done, 5:],
            offsets[:done + 1], rows, values,
        )

    cdef double null_gap(self, double lam) except -1 nogil:
        """The gap of the fit that `find_lambda_max` left, which holds for every greater lam."""
        self.state.set_lam(self.lambda_max)
        return self.newton.gap

    cdef int start_from(self, const double* x, double lam, double tol) except -1 nogil:
        """From x, unless the fit at lambda_max is better."""
        cdef Py_ssize_t j
        for j in range(self.state.n):
            self.working_set.base[j] = 1
        self.state.has_gradient = False
        self.state.revive(self.working_set.base)
        self.state.set_lam(lam)
        cdef bint is_better = self.try_point(x, False)
        self.working_set.keep_support()
        if not is_better:
            self.state.set_lam(self.lambda_max)
            return self.approach(lam, tol)
        self.state.evaluate()
        self.earlier_lam = 0
        memset(self.earlier, 0, self.state.n * self.state.k * sizeof(double))
        return self.settle(tol, False, True)

    cdef int approach(self, double lam, double tol) except -1 nogil:
        # Each leap takes a pass, and the first two are soon counted anyway.
        if lam < self.state.lam:
            self.working_set.expect_passes(max(log(lam / self.state.lam) / log(LEAP_RATIO) - 2, 0.))
        cdef double stop = self.state.lam
        while self.gradual and 0 < lam < 0.8 * LEAP_RATIO * stop and (
            stop > 1e-8 * self.lambda_max and self.newton.passes < self.budget // 4
        ):
            stop *= LEAP_RATIO
            if not self.working_set.can_skip_to(max(LEAP_RATIO * stop, lam)):
                self.advance(stop, max(tol, ROUGH), False)
        return self.advance(lam, tol, True)

    cdef int advance(self, double lam, double tol, bint certify) except -1 nogil:
        """Go on from the solution at a greater lam, in the direction that led there."""
        cdef double fall = self.state.lam - lam, stride = 0
        if fall == 0:
            return 0
        if self.earlier_lam > self.state.lam:
            stride = fall / (self.earlier_lam - self.state.lam)
            stride = stride if stride < 2.5 else 0
        cdef bint is_straight = self.forget_zeros()
        cdef bint lacking = self.working_set.forecast(
            stride, max(lam - (FORECAST_MARGIN if stride else 1) * fall, 0.9 * lam)
        )
        self.earlier_lam = self.state.lam
        is_straight &= self.guess(stride)
        self.state.set_lam(lam)
        # A quadratic loss is its own expansion; any other is best expanded near the solution.
        self.newton.has_guess = self.state.loss.quadratic and self.state.size > 0
        if not self.state.loss.quadratic:
            self.guess_prediction(stride)
            if stride and self.unpenalised == NULL and self.correct_guess():
                is_straight = False
            if stride:
                self.try_point(self.newton.target, is_straight)
        return self.settle(tol, lacking, certify)

    cdef bint try_point(self, const double* x, bint is_predicted) except -1 nogil:
        """Move to these live rows, unless they are worse."""
        cdef double before = self.state.objective
        self.state.keep()
        memcpy(self.state.x, x, self.state.size * sizeof(double))
        if is_predicted:
            self.state.assess()
        else:
            self.state.evaluate()
        if self.state.objective <= before:
            return True
        self.state.go_back()
        return False

    cdef bint forget_zeros(self) noexcept nogil:
        """Clear `earlier` where x is 0, before such rows leave; False if that changes it."""
        cdef Py_ssize_t i, task, k = self.state.k
        cdef bint was_clear = True
        cdef double* earlier
        for i in range(self.state.live.count):
            earlier = self.earlier + self.state.live.index[i] * k
            for task in range(k):
                was_clear &= (self.state.x[i * k + task] != 0) | (earlier[task] == 0)
                earlier[task] *= self.state.x[i * k + task] != 0
        return was_clear

    cdef void guess_prediction(self, double stride) noexcept nogil:
        """If the guess lies on the line through the last two solutions, this saves a product."""
        cdef Py_ssize_t length = self.state.design.length
        cdef double* guess = self.earlier_prediction
        extrapolate(guess, self.state.prediction, guess, stride, length)
        self.earlier_prediction, self.state.prediction = self.state.prediction, guess

    cdef bint guess(self, double stride) noexcept nogil:
        """Guess that each non-zero moves on as it has moved, stopping at 0; False if one stops."""
        cdef Py_ssize_t i, task, k = self.state.k
        cdef double now, guess
        cdef bint is_straight = True
        # Where the loss is flat, nothing would bring a free coefficient back.
        cdef bint holds_free = self.unpenalised != NULL and not self.state.loss.quadratic
        cdef double* earlier
        for i in range(self.state.live.count):
            earlier = self.earlier + self.state.live.index[i] * k
            for task in range(k):
                now = self.state.x[i * k + task]
                self.on_line[i * k + task] = guess = now + stride * (now - earlier[task])
                if holds_free and self.unpenalised[self.state.live.index[i] * k + task]:
                    guess, is_straight = now, False
                elif (guess > 0) != (now > 0):
                    guess, is_straight = 0, False
                self.newton.target[i * k + task], earlier[task] = guess, now
        return is_straight

    cdef bint correct_guess(self) except -1 nogil:
        """Minimise an expansion on the line, whose gradient is extrapolated and costs no pass.

        The guess then has the turns that entering features give to the path, which saves a step.
        """
        cdef Py_ssize_t i, task, entry, k = self.state.k
        cdef double* gradient = self.state.gradient
        cdef const double* forecast = self.working_set.gathered
        cdef StoppingRule rule = StoppingRule(0, GUESS_FORCING, GUESS_PASSES, False, 0, 0, 0)
        if self.newton.first_choice is None or not self.state.has_gradient or (
            self.state.design.matrix.m < TALL * max(self.state.live.count, 30)
        ):
            return False
        for i in range(self.state.live.count):
            for task in range(k):
                entry = self.state.live.index[i] * k + task
                gradient[i * k + task] += forecast[entry] - self.working_set.estimate[entry]
        self.state.has_gradient = False
        self.state.x, self.on_line = self.on_line, self.state.x
        cdef bint is_corrected = self.newton.first_choice.minimise(self.newton.target, &rule)
        self.state.x, self.on_line = self.on_line, self.state.x
        self.newton.passes += rule.passes
        return is_corrected

    cdef int settle(self, double tol, bint lacking, bint certify) except -1 nogil:
        """Solve and let violators in until there are none, so that the gap is a true one.

        Unless it must `certify`, it leaves the last few of them to the next forecast.
        """
        cdef bint in_time, must_step = True
        while True:
            in_time = self.newton.converge(
                max(tol, ROUGH) if lacking else tol, self.budget, must_step
            )
            must_step = False
            if self.working_set.violators(self.certificate.dual, self.certificate.dual_gradient):
                lacking = self.working_set.admit(
                    self.working_set.estimate, self.state.lam,
                    FEW_ENTRANTS + self.state.live.count if in_time else INFINITY,
                )
                if not (lacking or certify):
                    return 0
            elif lacking and certify:
                lacking = False
            else:
                return 0

    cdef int store(self, double* summary, double tol) except -1 nogil:
        cdef Py_ssize_t i, k = self.state.k
        summary[0], summary[1] = self.state.objective, self.newton.gap
        summary[3], summary[4] = self.state.is_unbounded(), self.newton.passes
        summary[2] = self.newton.is_within(tol) and not summary[3]
        self.state.loss.summarise(summary + 5)
        if self.stored + self.state.live.count > self.capacity:
            with gil:
                self.grow(2 * self.capacity + 8 * self.state.live.count)
        for i in range(self.state.live.count):
            if not self.state.is_zero(i):
                self.rows[self.stored] = self.state.live.index[i]
                memcpy(self.values + self.stored * k, self.state.x + i * k, k * sizeof(double))
                self.stored += 1
        return 0

    cdef int grow(self, Py_ssize_t capacity) except -1:
        cdef Py_ssize_t* rows = self.integers(capacity)
        cdef double* values = self.doubles(capacity * self.state.k)
        if self.stored:
            memcpy(rows, self.rows, self.stored * sizeof(Py_ssize_t))
            memcpy(values, self.values, self.stored * self.state.k * sizeof(double))
        self.rows, self.values, self.capacity = rows, values, capacity
        return 0
