"""Folded concave penalties by local linear approximation (Zou and Li, 2008)."""

cimport cython

from slep._ext.certified.newton cimport Newton
from slep._ext.certified.stationarity cimport Stationarity
from slep._ext.certified.working_set cimport WorkingSet
from slep._ext.penalties.column_norms cimport column_end, norm
from slep._ext.tuning cimport FEW_ENTRANTS, FITS_PER_PASS, MOST_EXPECTED_PASSES

# The weights will change again, so a round is solved only to this share of its first gain.
cdef double FORCING = 2e-2
# The weights move at most this many times as far as the plain rule says.
cdef double LONGEST_STRIDE = 20
# The residual at which to look first for features that must enter.
cdef double ROUGH = 1e-4
# Where a feature separates some samples, the curvature fades and steps on an old Hessian crawl. So
# after the first few rounds, one that keeps this share of the residual asks for a new Hessian.
cdef Py_ssize_t FEW_ROUNDS = 4
cdef double SLOW = 0.8


@cython.final
cdef class Reweighting(Stationarity):
    """It takes over a Solver's `newton` and `working_set` at lambda_max.

    A term with the first weight w, the size t and the curvature c has u = c·t / (lam·w). The
    penalty's slope is lam·w up to u = knee, and falls evenly to 0 at u = gamma.
    """

    cdef WorkingSet working_set
    cdef const double* first_weights
    cdef const double* curvatures
    cdef double knee, gamma
    cdef readonly double objective
    # One per live entry: the weights of the last round, their last change, and the last change
    # that the plain rule asked for.
    cdef double* used
    cdef double* moved
    cdef double* asked

    def __init__(
        self, Newton newton not None, WorkingSet working_set not None, weights, columns, lengths,
        curvatures, double knee, double gamma,
    ):
        Stationarity.__init__(
            self, newton.state, (newton.first_choice, newton.second_choice, newton.last_choice),
            weights, columns, lengths, newton.certificate.nonnegative,
        )
        self.working_set, self.knee, self.gamma = working_set, knee, gamma
        self.first_weights = self.hold_doubles(weights.copy())
        self.curvatures, self.objective = self.hold_doubles(curvatures), self.state.smooth_part
        self.used, self.moved = self.doubles(weights.size), self.doubles(weights.size)
        self.asked = self.doubles(weights.size)
        self.measure(self.objective)

    def expect_fits(self, double count):
        self.working_set.expect_passes(min(count / FITS_PER_PASS, MOST_EXPECTED_PASSES))

    @property
    def is_unbounded(self):
        return self.state.is_unbounded()

    def advance(self, double lam, double tol, Py_ssize_t budget):
        """Go on from the stationary point at a greater lam."""
        cdef WorkingSet working_set = self.working_set
        cdef double aim = max(tol, ROUGH)
        with nogil:
            self.newton.passes = 0
            if not self.state.is_unbounded():
                working_set.forecast(0, max(2 * lam - self.state.lam, 0.9 * lam))
            self.state.set_lam(lam)
            while True:
                self.settle(aim, budget)
                if self.state.is_unbounded():
                    break
                if working_set.violators(self.state.loss.slope, self.state.gradient):
                    working_set.admit(
                        working_set.estimate, lam, FEW_ENTRANTS + self.state.live.count
                    )
                    aim = max(tol, ROUGH)
                elif aim > tol and self.residual > tol:
                    aim = tol
                else:
                    break

    cdef int settle(self, double tol, Py_ssize_t budget) except -1 nogil:
        """Rounds on the live features. A plain one cannot raise the objective; others are tried."""
        cdef Py_ssize_t rounds = 0
        cdef double before, stride, earlier = 0
        cdef bint is_slow
        self.begin()
        self.reweigh()
        while True:
            self.measure(self.objective)
            if self.residual <= tol or self.is_stuck(budget):
                return 0
            before, stride = self.objective, self.stride_on(rounds)
            is_slow = rounds > FEW_ROUNDS and self.residual > SLOW * earlier
            earlier = self.residual
            self.step(tol, FORCING, budget, is_slow or self.idle > 1)
            self.reweigh()
            rounds += 1
            if stride > 1 and self.objective > before * (1 + 1e-13):
                self.state.go_back()
                self.reweigh()
                rounds = 0

    cdef int reweigh(self) except -1 nogil:
        """Give each live term the penalty's slope as its weight, and find the true objective."""
        cdef Py_ssize_t i, task, entry, stop, first = 0, k = self.state.k
        cdef double cut, size, reach, bent, share, penalty = 0, width = self.gamma - self.knee
        while first < self.state.live.count:
            stop = column_end(self.columns, self.state.live, first)
            for task in range(k):
                entry = self.state.live.index[first] * k + task
                cut, share = self.state.lam * self.first_weights[entry], 1
                size = norm(self.state.x + task, first, stop, k)
                if size and cut and self.curvatures[entry]:
                    reach = min(self.curvatures[entry] * size / cut, self.gamma)
                    bent = max(reach - self.knee, 0.)
                    share = 1 - bent / width
                    size = cut / self.curvatures[entry] * (reach - bent * bent / (2 * width))
                penalty += cut * size
                for i in range(first, stop):
                    self.weights[self.state.live.index[i] * k + task] = (
                        share * self.first_weights[entry]
                    )
            first = stop
        self.objective = self.state.smooth_part + penalty
        self.state.norm = self.state.penalty.value(self.state.x)
        return 0

    cdef double stride_on(self, Py_ssize_t rounds) noexcept nogil:
        """Lengthen the change of the weights by Barzilai and Borwein's rule; return the factor."""
        cdef Py_ssize_t i, entry, k = self.state.k
        cdef double change, length = 0, bend = 0, stride = 1, weight
        if rounds:
            for i in range(self.state.size):
                entry = self.state.live.index[i // k] * k + i % k
                change = self.weights[entry] - self.used[i]
                if rounds > 1 and self.curvatures[entry]:
                    length += self.moved[i] * self.moved[i] / self.curvatures[entry]
                    bend += self.moved[i] * (self.asked[i] - change) / self.curvatures[entry]
                self.asked[i] = change
        if length:
            stride = max(length / bend, 1.) if bend * LONGEST_STRIDE > length else LONGEST_STRIDE
        for i in range(self.state.size):
            entry = self.state.live.index[i // k] * k + i % k
            weight = self.weights[entry]
            if stride > 1 and 0 < weight < self.first_weights[entry]:
                weight = self.used[i] + stride * self.asked[i]
                weight = max(min(weight, self.first_weights[entry]), 0.)
            self.moved[i] = weight - self.used[i] if rounds else 0
            self.used[i] = self.weights[entry] = weight
        return stride
