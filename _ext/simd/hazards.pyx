"""The running sums of Cox's loss. No loop branches on a place's kind, which is random."""

from libc.math cimport INFINITY

from slep._ext.simd.elementary cimport log_of_one_plus_any
from slep._ext.simd.vectors cimport dot


cdef void sum_risks(Risks state, double* sums) noexcept nogil:
    cdef Py_ssize_t j
    cdef double running = 0
    for j in range(state.size):
        sums[j] = running = running * state.carries[j] + state.risks[j]


cdef Fitness lone_deaths(
    Risks state, const double* sums, const double* masses, double* hazards
) noexcept nogil:
    """Set the hazards and bends of deaths that share their time with none, and have these masses.

    The loss omits those that are lost, and Pearson's divergence is then Inf.
    """
    cdef double[256] odds, logs, rates
    cdef Fitness result = Fitness(0, 0)
    cdef Py_ssize_t i, j, start, count
    cdef double others
    for start in range(0, state.size, 256):
        count = min(state.size - start, 256)
        for i in range(count):
            j = start + i
            others, rates[i] = before(state, sums, j), 1 / sums[j]
            odds[i] = others / state.risks[j]
            odds[i] = INFINITY if is_lost(state.risks[j], others) else odds[i]
            logs[i] = log_of_one_plus_any(odds[i] if odds[i] < INFINITY else 0.)
            odds[i], rates[i] = odds[i] if masses[j] else 0., rates[i] if masses[j] else 0.
        for i in range(count):
            hazards[start + i] = masses[start + i] * rates[i]
            state.bends[start + i] = masses[start + i] * rates[i] * rates[i]
        result.loss += dot(logs, masses + start, count)
        result.pearson += dot(odds, masses + start, count)
    return result


cdef void sum_hazards(
    Risks state, const double* sums, double* hazards, double* slope, double* curvature
) noexcept nogil:
    """Make the hazards cumulative, and differentiate as if each were that of a lone death.

    The curvature is a diagonal above the Hessian. A risk set with the chances π adds π to it, or
    2π·(1 - π) if its death was likely.
    """
    cdef Py_ssize_t j, i
    cdef double earlier = 0, bound = 0, hazard, risk, others, carry
    cdef bint is_likely
    for j in range(state.size - 1, -1, -1):
        i, hazard, risk, carry = state.order[j], hazards[j], state.risks[j], state.carries[j + 1]
        others = before(state, sums, j)
        is_likely = others < risk
        slope[i] = risk * (earlier * carry) - others * hazard
        curvature[i] += risk * (bound * carry) + (2 * others if is_likely else risk) * hazard
        hazards[j] = earlier = earlier * carry + hazard
        bound = bound * carry + (2 * hazard if is_likely else hazard)
        state.expected[j] = risk * earlier


cdef void sum_moves(Risks state, const double* change, double* moves, double* sums) noexcept nogil:
    """The change by place, and its running sum under the risks."""
    cdef Py_ssize_t j
    cdef double running = 0, move
    for j in range(state.size):
        moves[j] = move = change[state.order[j]]
        sums[j] = running = running * state.carries[j] + state.risks[j] * move


cdef void add_products(
    Risks state, const double* moves, const double* terms, double* out
) noexcept nogil:
    """Add expected·moves, less each risk times the terms of the risk sets that it is in."""
    cdef Py_ssize_t j
    cdef double running = 0
    for j in range(state.size - 1, -1, -1):
        running = running * state.carries[j + 1] + terms[j]
        out[state.order[j]] += state.expected[j] * moves[j] - state.risks[j] * running
