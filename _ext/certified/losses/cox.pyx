"""Cox's partial likelihood, as half a deviance, in time proportional to the samples.

The samples are taken from the latest to the earliest, so that the sum over a risk set is a running
sum. An event time with d deaths of total weight W adds (W/d)·log(S_a + f·S_d) for f = 1, ..., 1/d
(Efron, 1977). S_d sums the risks w·exp(p) of those deaths, and S_a those of the others at risk.
Breslow's rule is the same with d = 1.
"""

from libc.math cimport INFINITY, exp, fabs, log, sqrt
from libc.string cimport memcpy, memset

from slep._ext.certified.losses.flatness cimport LEAST_CURVATURE, OVERSHOOT, lossless_margin
from slep._ext.certified.losses.loss cimport Loss
from slep._ext.simd.exponentials cimport logarithms, weighted_exponentials, weighted_logs
from slep._ext.simd.hazards cimport (
    Fitness, Risks, add_products, before, is_lost, lone_deaths, sum_hazards, sum_moves, sum_risks,
)
from slep._ext.simd.vectors cimport (
    add_scaled, dot, dot_with_difference, largest_magnitude, multiply, scale_and_shift, total,
)

import numpy as np

# Risks are held over exp(level). One level serves predictors that are this near to it.
cdef double HEADROOM = 60


cdef struct Tie:
    # Σ (W/d)·g·h / (S_a + f·S_d)² with g·h = f·(1 - f), and with (1 - f)². The bend has f².
    double mixed, outer


cdef class Cox(Loss):
    """`sets` are the RiskSets of slep.losses. F does not depend on intercepts, so they stay 0.

    Its summary is the logarithm of the cumulative hazard at each event time, for a predictor of 0.
    The `hessian` holds the least curvature, the arrays of `Risks`, and a Tie for each `tied` time.
    """

    cdef readonly object sets
    cdef Py_ssize_t size, times, tied_times, tied_terms
    cdef const Py_ssize_t* order
    cdef const Py_ssize_t* firsts
    cdef const Py_ssize_t* deaths
    cdef const Py_ssize_t* ties
    cdef const Py_ssize_t* tied
    cdef const unsigned char* opens_stratum
    cdef const double* masses
    cdef const double* task_weights
    cdef const double* term_weights
    # By place.
    cdef const double* ordered_weights
    cdef const double* lone_masses
    cdef const double* level_carries
    cdef double* exponents
    cdef double* hazards
    cdef double* sums
    cdef double* moves

    cdef double* levels
    cdef double* ratios
    cdef double* spared  # per tied time, the part of its hazard that its deaths do not bear
    cdef double tie_loss, pearson

    def __init__(self, sets, weights, starts):
        Loss.__init__(self, weights, weights, starts, True)
        self.sets, self.size, self.times = sets, len(sets.order), len(sets.deaths)
        self.order, self.firsts = self.hold_indices(sets.order), self.hold_indices(sets.firsts)
        self.deaths, self.ties = self.hold_indices(sets.deaths), self.hold_indices(sets.ties)
        self.opens_stratum = self.hold_bytes(sets.opens_stratum)
        self.masses = self.hold_doubles(sets.masses)
        self.task_weights = self.hold_doubles(np.add.reduceat(weights, starts[:self.k]))
        is_tied = (sets.ties > 1) | (sets.firsts[1:] - sets.deaths > 1)
        tied = np.flatnonzero(is_tied)
        self.tied, self.tied_times = self.hold_indices(tied), len(tied)
        term_weights = (sets.masses[tied] / sets.ties[tied]).repeat(sets.ties[tied])
        self.term_weights, self.tied_terms = self.hold_doubles(term_weights), len(term_weights)
        lone_masses, carries = np.zeros(self.size), np.ones(self.size)
        lone_masses[sets.deaths] = np.where(is_tied, 0, sets.masses)
        carries[sets.firsts[:self.times][sets.opens_stratum]] = 0
        self.lone_masses = self.hold_doubles(lone_masses)
        self.level_carries = self.hold_doubles(carries)
        self.ordered_weights = self.hold_doubles(weights[sets.order])
        self.hessian_size = 4 * self.size + 2 * self.tied_times + 2
        self.hessian, self.summary_size = self.zeros(self.hessian_size), self.k + self.times
        self.exponents, self.hazards = self.doubles(self.size), self.doubles(self.size)
        self.sums, self.moves = self.zeros(self.size + 8) + 8, self.doubles(self.size)
        self.levels, self.ratios = self.doubles(self.times), self.doubles(self.tied_terms)
        self.spared = self.doubles(self.tied_times)
        memset(self.slope, 0, self.length * sizeof(double))

    cdef inline Risks risks_in(self, const double* hessian) noexcept nogil:
        cdef double* risks = <double*> hessian + self.size + 2
        return Risks(
            self.size, self.order, <double*> hessian + 1, risks, risks + self.size,
            risks + 2 * self.size,
        )

    cdef inline Tie* ties_in(self, const double* hessian) noexcept nogil:
        return <Tie*> (hessian + 4 * self.size + 2)

    cdef double evaluate_tasks(self, const double* prediction) except -1 nogil:
        cdef Py_ssize_t task
        cdef Risks state = self.risks_in(self.hessian)
        self.find_risks(prediction, state)
        sum_risks(state, self.sums)
        cdef Fitness lone = lone_deaths(state, self.sums, self.lone_masses, self.hazards)
        self.pearson = lone.pearson
        cdef double value = lone.loss + (self.lost_deaths(state) if lone.pearson == INFINITY else 0)
        value += self.tied_deaths(state)
        self.hessian[0] = max(LEAST_CURVATURE * min(value, 1.), 1e-100)
        scale_and_shift(self.curvature, self.weights, self.hessian[0], 0, self.length)
        sum_hazards(state, self.sums, self.hazards, self.slope, self.curvature)
        self.differentiate_ties(state)
        for task in range(self.k):
            self.total_curvature[task] = total(
                self.curvature + self.starts[task], self.starts[task + 1] - self.starts[task]
            )
        return value

    cdef void find_risks(self, const double* prediction, Risks state) noexcept nogil:
        cdef Py_ssize_t time, j
        cdef double* exponents = self.exponents
        cdef double level = prediction[state.order[0]]
        for j in range(state.size):
            exponents[j] = prediction[state.order[j]] - level
        memcpy(state.carries, self.level_carries, state.size * sizeof(double))
        if largest_magnitude(exponents, state.size) > HEADROOM:
            self.follow_levels(prediction, state)
        else:
            for time in range(self.times):
                self.levels[time] = level
        weighted_exponentials(state.risks, exponents, self.ordered_weights, state.size)

    cdef void follow_levels(self, const double* prediction, Risks state) noexcept nogil:
        """Each stratum has its own level, which rises with the greatest predictor at risk."""
        cdef Py_ssize_t time, j
        cdef double level = 0, top
        for time in range(self.times):
            top = -INFINITY
            for j in range(self.firsts[time], self.firsts[time + 1]):
                top = max(top, prediction[self.order[j]])
            if self.opens_stratum[time]:
                level = top
            elif top > level + HEADROOM:
                state.carries[self.firsts[time]], level = exp(level - top), top
            self.levels[time] = level
            for j in range(self.firsts[time], self.firsts[time + 1]):
                self.exponents[j] = prediction[self.order[j]] - level

    cdef double lost_deaths(self, Risks state) noexcept nogil:
        """The loss of the lone deaths that are lost."""
        cdef Py_ssize_t j
        cdef double result = 0, mass, at_risk
        for j in range(self.size):
            mass, at_risk = self.lone_masses[j], before(state, self.sums, j)
            if mass and is_lost(state.risks[j], at_risk):
                result += mass * (log(at_risk / mass) - self.exponents[j])
        return result

    cdef double tied_deaths(self, Risks state) noexcept nogil:
        """Set their hazards and bends, and return their loss.

        `pearson` is the sum of Pearson's divergences of the deaths from the chances of dying.
        """
        cdef Py_ssize_t t, time, r, d, first, count, term = 0
        cdef double result = 0, at_risk, dying, mass, f, rate, hazard, spread, own
        cdef double hazards, spared, bend, odds
        cdef Tie tie
        self.tie_loss = 0
        for t in range(self.tied_times):
            time = self.tied[t]
            first, d, mass = self.deaths[time], self.ties[time], self.masses[time]
            count = self.firsts[time + 1] - first
            at_risk, dying = before(state, self.sums, first), total(state.risks + first, count)
            own = dot(self.ordered_weights + first, self.exponents + first, count)
            hazards = spared = bend = odds = tie.mixed = tie.outer = 0
            for r in range(d):
                f = (d - r) / <double> d
                rate = 1 / (at_risk + f * dying)
                hazard = mass / d * rate
                hazards += hazard
                spared += (1 - f) * hazard
                bend += f * f * hazard * rate
                tie.mixed += f * (1 - f) * hazard * rate
                tie.outer += (1 - f) * (1 - f) * hazard * rate
                if is_lost(dying, at_risk):
                    self.ratios[term] = 0
                    result += mass / d * log(at_risk / (f * mass))
                else:
                    self.ratios[term] = at_risk / (f * dying)
                odds += self.ratios[term] / d
                term += 1
            self.hazards[first + count - 1], state.bends[first + count - 1] = hazards, bend
            self.spared[t], self.ties_in(self.hessian)[t] = spared, tie
            if is_lost(dying, at_risk):
                result, self.pearson = result - own, INFINITY
            elif count > 1:
                spread = self.compare_deaths(time, dying, state)
                self.pearson += mass * (spread * odds + (spread - 1))
                self.tie_loss += max(mass * log(dying / mass) - own, 0.)
            else:
                self.pearson += mass * odds
        return result + self.tie_loss + weighted_logs(self.ratios, self.term_weights, term)

    cdef double compare_deaths(self, Py_ssize_t time, double dying, Risks state) noexcept nogil:
        """One more than Pearson's divergence of the weights of tied deaths from their risks."""
        cdef Py_ssize_t j
        cdef double result = 0
        for j in range(self.deaths[time], self.firsts[time + 1]):
            result += (self.ordered_weights[j] / self.masses[time]) ** 2 / state.risks[j]
        return max(result * dying, 1.)

    cdef void differentiate_ties(self, Risks state) noexcept nogil:
        """Correct what `sum_hazards` left for them."""
        cdef Py_ssize_t t, j, i, first, last
        cdef double spared
        for t in range(self.tied_times):
            first, last = self.deaths[self.tied[t]], self.firsts[self.tied[t] + 1] - 1
            for j in range(first, last + 1):
                i, spared = self.order[j], state.risks[j] * self.spared[t]
                state.expected[j] -= spared
                if first < last:
                    self.slope[i] = state.expected[j] - self.ordered_weights[j]
                if j < last or not before(state, self.sums, j) < state.risks[j]:
                    self.curvature[i] -= spared

    cdef void summarise(self, double* out) noexcept nogil:
        cdef Py_ssize_t time
        Loss.summarise(self, out)
        out += self.k
        for time in range(self.times):
            out[time] = self.hazards[self.firsts[time + 1] - 1]
        logarithms(out, self.times)
        add_scaled(out, out, -1, self.levels, self.times)

    cdef void weigh_by(self, const double* hessian, double* change) noexcept nogil:
        """expected·δ, less each risk times the means of δ over the risk sets that it is in."""
        cdef Risks state = self.risks_in(hessian)
        cdef const Tie* ties = self.ties_in(hessian)
        cdef Py_ssize_t t, first, last, task, start, size
        cdef double least = hessian[0], mean, outliving
        cdef double* terms = self.exponents
        sum_moves(state, change, self.moves, self.sums)
        for task in range(self.k):
            start, size = self.starts[task], self.starts[task + 1] - self.starts[task]
            mean = dot(change + start, self.weights + start, size) / self.task_weights[task]
            scale_and_shift(change + start, change + start, least, -least * mean, size)
        multiply(change, change, self.weights, self.length)
        multiply(terms, self.sums, state.bends, self.size)
        for t in range(self.tied_times):
            first, last = self.deaths[self.tied[t]], self.firsts[self.tied[t] + 1] - 1
            outliving = before(state, self.sums, first)
            terms[last] += ties[t].mixed * outliving
            if first:
                terms[first - 1] += state.carries[first] * (
                    ties[t].mixed * self.sums[last] + ties[t].outer * outliving
                )
        add_products(state, self.moves, terms, change)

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
            slack = self.hessian[0] * self.primal_length(move)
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
