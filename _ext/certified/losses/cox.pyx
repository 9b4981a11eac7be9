"""Cox's partial likelihood, as half a deviance, in time proportional to the samples.

The samples are taken from the latest to the earliest, so that the sum over a risk set is a running
sum. An event time with d deaths of total weight W adds (W/d)·log(S_a + f·S_d) for f = 1, ..., 1/d
(Efron, 1977). S_d sums the risks w·exp(p) of those deaths, and S_a those of the others at risk.
Breslow's rule is the same with d = 1.
"""

from libc.math cimport INFINITY, exp, fabs, log, sqrt
from libc.string cimport memset

from slep._ext.certified.losses.flatness cimport LEAST_CURVATURE, OVERSHOOT, lossless_margin
from slep._ext.certified.losses.loss cimport Loss
from slep._ext.simd.exponentials cimport weighted_exponentials, weighted_logs
from slep._ext.simd.vectors cimport (
    dot, dot_with_difference, multiply, scale_and_shift, total,
)

import numpy as np

# Risks are held over exp(level). The level is raised when a predictor is this far above it.
cdef double HEADROOM = 200


cdef struct Hessian:
    # With one entry per place in the order. A running sum is multiplied by `carries` before it adds
    # a place: 0 at the start of a stratum, below 1 where the level rises, and else 1.
    double* carries
    double* risks
    double* expected  # the number of deaths that the sample is expected to have had
    # Σ (W/d)·g·h / (S_a + f·S_d)², where g and h are f or 1 - f. `both` (f·f) is at the last place
    # of each time. `mixed` and `before` are one per time, and 0 unless it has ties.
    double* both
    double* mixed
    double* before
    double* least


cdef class Cox(Loss):
    """`sets` are the RiskSets of slep.losses. F does not depend on intercepts, so they stay 0.

    Its summary is the logarithm of the cumulative hazard at each event time, for a predictor of 0.
    """

    cdef readonly object sets
    cdef Py_ssize_t size, times, terms, tied_times
    cdef const Py_ssize_t* order
    cdef const Py_ssize_t* firsts
    cdef const Py_ssize_t* deaths
    cdef const Py_ssize_t* ties
    cdef const Py_ssize_t* tied
    cdef const unsigned char* opens_stratum
    cdef const double* masses
    cdef const double* ordered_weights
    cdef const double* term_weights

    cdef double* exponents
    cdef double* ratios
    cdef double* levels
    cdef double* hazards  # per time: for those who outlive it, for its deaths, and then cumulative
    cdef double* own_hazards
    cdef double* survivors  # per time, S_a times its hazard
    cdef double* sums
    cdef double* moves
    cdef double tie_loss, pearson

    def __init__(self, sets, weights, starts):
        Loss.__init__(self, weights, weights, starts, True)
        self.sets = sets
        self.size, self.times, self.terms = len(sets.order), len(sets.deaths), sets.ties.sum()
        self.order, self.firsts = self.hold_indices(sets.order), self.hold_indices(sets.firsts)
        self.deaths, self.ties = self.hold_indices(sets.deaths), self.hold_indices(sets.ties)
        tied = np.flatnonzero(sets.ties > 1)
        self.tied, self.tied_times = self.hold_indices(tied), len(tied)
        self.opens_stratum = self.hold_bytes(sets.opens_stratum)
        self.masses = self.hold_doubles(sets.masses)
        self.ordered_weights = self.hold_doubles(weights[sets.order])
        self.term_weights = self.hold_doubles((sets.masses / sets.ties).repeat(sets.ties))
        self.hessian_size = 4 * self.size + 2 * self.times + 2
        self.hessian, self.summary_size = self.zeros(self.hessian_size), self.k + self.times
        self.exponents, self.ratios = self.doubles(self.size), self.doubles(self.terms)
        self.levels, self.hazards = self.doubles(self.times), self.doubles(self.times)
        self.own_hazards, self.survivors = self.doubles(self.times), self.doubles(self.times)
        self.sums, self.moves = self.zeros(self.size + 1) + 1, self.zeros(self.size + 1) + 1
        memset(self.slope, 0, self.length * sizeof(double))

    cdef inline Hessian parts(self, const double* hessian) noexcept nogil:
        """The last of the carries is a 0 beyond the end."""
        cdef double* risks = <double*> hessian + self.size + 1
        cdef double* mixed = risks + 3 * self.size
        return Hessian(
            <double*> hessian, risks, risks + self.size, risks + 2 * self.size, mixed,
            mixed + self.times, mixed + 2 * self.times,
        )

    cdef double evaluate_tasks(self, const double* prediction) except -1 nogil:
        cdef Py_ssize_t task
        cdef Hessian hessian = self.parts(self.hessian)
        self.find_risks(prediction, hessian)
        cdef double value = self.sum_risks(hessian)
        value += weighted_logs(self.ratios, self.term_weights, self.terms)
        hessian.least[0] = max(LEAST_CURVATURE * min(value, 1.), 1e-100)
        scale_and_shift(self.curvature, self.weights, hessian.least[0], 0, self.length)
        self.differentiate(hessian)
        for task in range(self.k):
            self.total_curvature[task] = total(
                self.curvature + self.starts[task], self.starts[task + 1] - self.starts[task]
            )
        return value

    cdef void find_risks(self, const double* prediction, Hessian hessian) noexcept nogil:
        cdef Py_ssize_t time, j
        cdef double level = 0, top
        for time in range(self.times):
            top = -INFINITY
            for j in range(self.firsts[time], self.firsts[time + 1]):
                self.exponents[j], hessian.carries[j] = prediction[self.order[j]], 1
                top = max(top, self.exponents[j])
            if self.opens_stratum[time] or top > level + HEADROOM:
                hessian.carries[self.firsts[time]] = (
                    0 if self.opens_stratum[time] else exp(level - top)
                )
                level = top
            self.levels[time] = level
            for j in range(self.firsts[time], self.firsts[time + 1]):
                self.exponents[j] -= level
        weighted_exponentials(hessian.risks, self.exponents, self.ordered_weights, self.size)

    cdef double sum_risks(self, Hessian hessian) noexcept nogil:
        """Set the hazards and the `ratios` S_a/(f·S_d). F is Σ (W/d)·log(1 + ratio) and the result.

        `pearson` is the sum of Pearson's divergences of the deaths from the chances of dying.
        """
        cdef Py_ssize_t time, j, r, d, term = 0
        cdef double result = 0, at_risk = 0, dying, share, f, rate, hazard, spread
        self.tie_loss = self.pearson = 0
        for time in range(self.times):
            at_risk, dying, d = at_risk * hessian.carries[self.firsts[time]], 0, self.ties[time]
            for j in range(self.firsts[time], self.deaths[time]):
                at_risk += hessian.risks[j]
            for j in range(self.deaths[time], self.firsts[time + 1]):
                dying += hessian.risks[j]
            share, j = self.term_weights[term], self.firsts[time + 1] - 1
            self.hazards[time] = self.own_hazards[time] = 0
            hessian.both[j] = hessian.mixed[time] = hessian.before[time] = 0
            spread = self.compare_deaths(time, dying, hessian) if j > self.deaths[time] else 1
            for r in range(d):
                f = (d - r) / <double> d if r else 1
                rate = 1 / (at_risk + f * dying)
                hazard = share * rate
                self.hazards[time] += hazard
                self.own_hazards[time] += f * hazard
                hessian.both[j] += f * f * hazard * rate
                if r:
                    hessian.mixed[time] += f * (1 - f) * hazard * rate
                    hessian.before[time] += (1 - f) * (1 - f) * hazard * rate
                if is_lost(dying, at_risk):
                    self.ratios[term], self.pearson = 0, INFINITY
                    result += share * log(at_risk / (f * self.masses[time]))
                else:
                    self.ratios[term] = at_risk / (f * dying)
                    self.pearson += share * (spread * self.ratios[term] + (spread - 1))
                term += 1
            if is_lost(dying, at_risk):
                result -= self.weighted_exponents(time)
            elif j > self.deaths[time]:
                self.tie_loss += max(
                    self.masses[time] * log(dying / self.masses[time])
                    - self.weighted_exponents(time), 0.
                )
            self.survivors[time] = at_risk * self.hazards[time]
            at_risk += dying
        return result + self.tie_loss

    cdef double weighted_exponents(self, Py_ssize_t time) noexcept nogil:
        cdef Py_ssize_t first = self.deaths[time], count = self.firsts[time + 1] - first
        return dot(self.ordered_weights + first, self.exponents + first, count)

    cdef double compare_deaths(
        self, Py_ssize_t time, double dying, Hessian hessian
    ) noexcept nogil:
        """One more than Pearson's divergence of the weights of tied deaths from their risks."""
        cdef Py_ssize_t j
        cdef double result = 0
        for j in range(self.deaths[time], self.firsts[time + 1]):
            result += (self.ordered_weights[j] / self.masses[time]) ** 2 / hessian.risks[j]
        return max(result * dying, 1.)

    cdef void differentiate(self, Hessian hessian) noexcept nogil:
        """From the earliest time on. The curvature is a diagonal above the Hessian.

        A risk set with the chances π adds π to that, or 2π·(1 - π) if its death was likely.
        """
        cdef Py_ssize_t time, j, i, last
        cdef double earlier = 0, bound = 0, hazard, own, unexpected
        cdef bint is_likely
        for time in range(self.times - 1, -1, -1):
            last, hazard = self.firsts[time + 1] - 1, self.hazards[time]
            earlier *= hessian.carries[last + 1]
            bound *= hessian.carries[last + 1]
            unexpected = self.survivors[time]
            is_likely = last == self.deaths[time] and 2 * unexpected < self.masses[time]
            for j in range(self.deaths[time], last + 1):
                i, own = self.order[j], hessian.risks[j] * self.own_hazards[time]
                hessian.expected[j] = hessian.risks[j] * earlier + own
                self.slope[i] = hessian.risks[j] * earlier + (
                    -unexpected if last == self.deaths[time] else own - self.ordered_weights[j]
                )
                self.curvature[i] += hessian.risks[j] * bound + (
                    2 * unexpected if is_likely else own
                )
            earlier += hazard
            bound += 2 * hazard if is_likely else hazard
            self.hazards[time] = earlier
            for j in range(self.firsts[time], self.deaths[time]):
                i = self.order[j]
                self.slope[i] = hessian.expected[j] = hessian.risks[j] * earlier
                self.curvature[i] += hessian.risks[j] * bound

    cdef void summarise(self, double* out) noexcept nogil:
        cdef Py_ssize_t time
        Loss.summarise(self, out)
        for time in range(self.times):
            out[self.k + time] = log(self.hazards[time]) - self.levels[time]

    cdef void weigh_by(self, const double* state, double* change) noexcept nogil:
        """expected·δ, less each risk times the means of δ over the risk sets that it is in."""
        cdef Hessian hessian = self.parts(state)
        cdef Py_ssize_t j, t, time, first, last, task, start, size
        cdef double running = 0, before, whole
        cdef double* sums = self.sums
        cdef double* moves = self.moves
        for j in range(self.size):
            moves[j] = change[self.order[j]]
            running = running * hessian.carries[j] + hessian.risks[j] * moves[j]
            sums[j] = running
        for task in range(self.k):
            start, size = self.starts[task], self.starts[task + 1] - self.starts[task]
            whole = dot(change + start, self.weights + start, size)
            whole *= hessian.least[0] / total(self.weights + start, size)
            scale_and_shift(change + start, change + start, hessian.least[0], -whole, size)
        multiply(change, change, self.weights, self.length)
        multiply(self.exponents, sums, hessian.both, self.size)
        for t in range(self.tied_times):
            time = self.tied[t]
            first, last = self.deaths[time], self.firsts[time + 1] - 1
            before, whole = sums[first - 1] * hessian.carries[first], sums[last]
            self.exponents[last] += hessian.mixed[time] * before
            if first:
                self.exponents[first - 1] += hessian.carries[first] * (
                    hessian.mixed[time] * whole + hessian.before[time] * before
                )
        running = 0
        for j in range(self.size - 1, -1, -1):
            running = running * hessian.carries[j + 1] + self.exponents[j]
            change[self.order[j]] += hessian.expected[j] * moves[j] - hessian.risks[j] * running

    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil:
        """F* is at most the sum of its terms' conjugates, for any way to share θ out among them.

        The move δ takes the chances π of a risk set to π·(1 + δ - π·δ), and the scale mixes those
        with its deaths. The gap is at most their Pearson divergence from π, if none is below 0.
        """
        cdef Py_ssize_t j, i
        cdef double moved = 0, slack = 0, low = INFINITY, high = -INFINITY, margin = 0
        if dual != self.slope:
            moved = fabs(dot_with_difference(move, dual, self.slope, self.length))
            for j in range(self.size):
                i = self.order[j]
                low, high = min(low, move[i]), max(high, move[i])
                margin = max(margin, fabs(self.predictors[i]))
            # The least curvature moves this much chance that belongs to no risk set.
            slack = self.parts(self.hessian).least[0] * self.primal_length(move)
            if high - low > 1:
                if moved > OVERSHOOT * self.value:
                    return INFINITY
                slack += moved / 4  # the most that can lie below 0
            slack *= lossless_margin(margin)
        cdef double mixed = scale * moved + (1 - scale) * self.value
        cdef double joint = (scale * sqrt(moved) + (1 - scale) * sqrt(self.pearson)) ** 2
        return slack + (joint if joint < mixed else mixed)

    cdef bint is_unbounded(self, const double* prediction) noexcept nogil:
        """Whether each death has a greater prediction than all who outlive it."""
        cdef Py_ssize_t time, j
        cdef double top = -INFINITY
        cdef bint has_rivals = False
        for time in range(self.times):
            top = -INFINITY if self.opens_stratum[time] else top
            for j in range(self.firsts[time], self.deaths[time]):
                top = max(top, prediction[self.order[j]])
            has_rivals |= top > -INFINITY
            for j in range(self.deaths[time], self.firsts[time + 1]):
                if prediction[self.order[j]] <= top:
                    return False
            for j in range(self.deaths[time], self.firsts[time + 1]):
                top = max(top, prediction[self.order[j]])
        return has_rivals and self.tie_loss < 1e-10


cdef inline bint is_lost(double dying, double at_risk) noexcept nogil:
    """Whether the risk of the deaths may have underflowed, and adds nothing to that of the rest."""
    return not dying > 1e-100 * at_risk
