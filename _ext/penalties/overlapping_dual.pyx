"""The dual of the proximal step of overlapping groups (Yuan, Liu and Ye 2011).

For data u ≥ 0 it minimises ½‖max(u - ΣY_i, 0)‖² over vectors Y_i on the groups, with
‖Y_i‖ ≤ r_i = tau·weight_i. The positive part of the residual u - ΣY_i is the proximal point.
"""

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, sqrt

from slep._ext.interrupts cimport poll_interrupt

cdef double RELATIVE_GAP = 1e-14
cdef Py_ssize_t MOST_PASSES = 100000


cdef int descend(
    Group** groups, Py_ssize_t count, double tau, const double* u, double* residual,
    Outcome* outcome
) except -1 nogil:
    """Projected gradient with momentum and restarts. `residual` comes in as u."""
    cdef double scale = 0, due = 0, turn, beta, before = INFINITY
    cdef Py_ssize_t g, i, streak = 0, widest = 0
    cdef Group* group
    outcome[0] = Outcome(0, 0)
    for g in range(count):
        clear_on(groups[g], residual)
    for g in range(count):
        for i in range(groups[g].size):
            residual[groups[g].members[i]] += u[groups[g].members[i]] > 0
    for g in range(count):
        turn = 1
        for i in range(groups[g].size):
            turn = max(turn, residual[groups[g].members[i]])
        groups[g].share = 1 / turn
    for g in range(count):
        for i in range(groups[g].size):
            residual[groups[g].members[i]] = u[groups[g].members[i]]
    for g in range(count):
        group = groups[g]
        scale += tau * group.weight * group.length
        widest = max(widest, group.size)
        for i in range(group.size):
            if u[group.members[i]] == 0:
                group.direction[i] = 0
            group.before[i] = group.direction[i]
            residual[group.members[i]] -= tau * group.weight * group.direction[i]
    while count and outcome.passes < MOST_PASSES:
        beta = max(streak - 1.0, 0.0) / (streak + 2)
        for g in range(count):
            extrapolate(groups[g], tau, beta, residual)
        turn = outcome.gap = 0
        for g in range(count):
            aim(groups[g], tau, residual)
        for g in range(count):
            turn += update(groups[g], tau, residual)
        for g in range(count):
            outcome.gap += gap_of(groups[g], tau, residual)
        outcome.passes += 1
        streak = 0 if turn < 0 else streak + 1
        if outcome.gap <= RELATIVE_GAP * scale:
            break
        if before <= outcome.gap <= widest * DBL_EPSILON * scale:
            break
        before = outcome.gap
        poll_interrupt(&due)
    outcome.gap = max(outcome.gap, 0.0)
    return 0


cdef inline void extrapolate(
    Group* group, double tau, double beta, double* residual
) noexcept nogil:
    cdef double move, radius = tau * group.weight
    cdef Py_ssize_t i
    for i in range(group.size):
        move = beta * (group.direction[i] - group.before[i])
        group.before[i] = group.direction[i]
        group.direction[i] += move
        residual[group.members[i]] -= radius * move


cdef inline void aim(Group* group, double tau, const double* residual) noexcept nogil:
    cdef double radius = tau * group.weight, squares = 0, target
    cdef double* targets = group.before + group.size
    cdef Py_ssize_t i
    for i in range(group.size):
        target = radius * group.direction[i] + group.share * max(residual[group.members[i]], 0.0)
        targets[i] = target = max(target, 0.0)
        squares += target * target
    for i in range(group.size):
        targets[i] *= 1 / max(sqrt(squares), radius) if squares > 0 else 0


cdef inline double update(Group* group, double tau, double* residual) noexcept nogil:
    cdef double radius = tau * group.weight, move, turn = 0
    cdef const double* targets = group.before + group.size
    cdef Py_ssize_t i
    for i in range(group.size):
        move = radius * (targets[i] - group.direction[i])
        residual[group.members[i]] -= move
        group.direction[i] = targets[i]
        turn += move * radius * (targets[i] - group.before[i]) / group.share
    return turn


cdef inline double gap_of(const Group* group, double tau, const double* residual) noexcept nogil:
    cdef double x, squares = 0, along = 0
    cdef Py_ssize_t i
    for i in range(group.size):
        x = max(residual[group.members[i]], 0.0)
        squares += x * x
        along += x * group.direction[i]
    return tau * group.weight * (sqrt(squares) - along)
