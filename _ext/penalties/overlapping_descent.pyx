"""The proximal point x of Σ r_i‖x_i‖ at u ≥ 0, for groups that overlap and r_i = tau·weight_i.

Since ‖x‖ = min (‖x‖²/η + η)/2 over η > 0, the point follows from the norms η_i of its groups:

    x_j = u_j / (1 + Σ r_i/η_i),  summed over the groups that hold j.

They minimise a convex function, here by coordinate descent with momentum in log η. Norms often
span ten orders of magnitude, which costs nothing on that scale. On chains of groups near their
threshold, accelerated gradient steps on the dual took 10 to 500 times as many passes.

Most norms settle in a few passes and a few take hundreds, so the settled ones are held fixed.
"""

from libc.math cimport INFINITY, sqrt

from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.penalties.cover cimport fill_on
from slep._ext.tuning cimport NARROW_WORK_PASSES, SETTLED_SHARE

cdef Py_ssize_t MOST_PASSES = 100000
# A Newton step changes a norm by at most this factor.
cdef double LARGEST_FACTOR = 10


cdef int descend(Step* step, Group** groups, Py_ssize_t count) except -1 nogil:
    """Set the divisors on groups with ‖u_i‖ > r_i, until gap ≤ accuracy·Σ r_i‖u_i‖."""
    cdef double scale = 0, due = 0, whole = 1. / 16
    cdef Py_ssize_t g
    step.gap = step.passes = 0
    for g in range(count):
        scale += step.tau * groups[g].weight * groups[g].length
        start(step, groups[g])
    while count:
        # A fixed group can pin a cluster of tiny norms that must drift as one, so each attempt
        # waits twice as long before it fixes any.
        whole *= 2
        if not settle(step, groups, count, step.passes + whole, &due):
            continue
        if not (measure_gap(step, groups, count) or step.gap > step.accuracy * scale):
            break
        if step.passes >= MOST_PASSES:
            break
    return 0


cdef inline void start(Step* step, Group* group) noexcept nogil:
    """From the last step's norm. If the other groups took little off it, they do so again."""
    cdef double alone = group.length - step.tau * group.weight
    if group.norm > 0.3 * group.alone:
        group.norm += alone - group.alone
    group.alone, group.streak = alone, 0
    group.norm = group.norm_before = bounded(step, group, group.norm)
    fill_on(group, step.stirred, 0)


cdef bint settle(
    Step* step, Group** groups, Py_ssize_t count, double whole_until, double* due
) except -1 nogil:
    """Sweep over ever fewer groups until they are settled; False if that took too long."""
    cdef Py_ssize_t g, unsettled, working = count, work = 0
    for g in range(count):
        step.working[g] = groups[g]
        fill_on(groups[g], step.fixed, 1)
    while step.passes < MOST_PASSES:
        if working > 64 or step.passes % 16 == 15:
            poll_interrupt(due)
        unsettled = sweep(step, step.working, working)
        if unsettled == 0:
            break
        work += working if working < count else 0
        if work > NARROW_WORK_PASSES * count:
            return False
        if 2 * unsettled < working and working > 4 and step.passes >= whole_until:
            working = narrow(step, working)
    return True


cdef Py_ssize_t narrow(Step* step, Py_ssize_t count) noexcept nogil:
    """Fix the working groups on whose cells nothing has stirred of late, and count the others."""
    cdef Py_ssize_t g, i, kept = 0
    cdef double latest
    cdef Group* group
    for g in range(count):
        group, latest = step.working[g], 0
        for i in range(group.size):
            latest = max(latest, step.stirred[group.members[i]])
        if latest >= SETTLED_SHARE * step.passes:
            step.working[kept] = group
            kept += 1
        else:
            group.streak = 0
            add_on(group, step.fixed, step.tau * group.weight / group.norm)
    return kept


cdef inline double bounded(const Step* step, const Group* group, double norm) noexcept nogil:
    return max(min(norm, group.alone), step.accuracy / 10 * group.length)


cdef inline void add_on(const Group* group, double* u, double value) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(group.size):
        u[group.members[i]] += value


cdef void set_divisors(Step* step, Group** groups, Py_ssize_t count) noexcept nogil:
    """Afresh, since a sum that once held a huge term has lost its small ones."""
    cdef Py_ssize_t g, i
    for g in range(count):
        for i in range(groups[g].size):
            step.divisors[groups[g].members[i]] = step.fixed[groups[g].members[i]]
    for g in range(count):
        add_on(groups[g], step.divisors, step.tau * groups[g].weight / groups[g].norm)


cdef Py_ssize_t sweep(Step* step, Group** groups, Py_ssize_t count) noexcept nogil:
    """Update every norm once, and count those that were not settled."""
    cdef Py_ssize_t g, first, unsettled = 0
    cdef bint resting = is_rest(step.passes)
    step.relaxation = 2 - 20.0 / step.passes if resting else 1
    step.passes += 1
    for g in range(count):
        if resting:
            groups[g].streak = 0
        coast(step, groups[g])
    set_divisors(step, groups, count)
    # Neighbours in the list tend to overlap, and the processor would wait for one to end.
    for first in range(2):
        for g in range(first, count, 2):
            unsettled += update(step, groups[g])
    return unsettled


cdef inline bint is_rest(Py_ssize_t passes) noexcept nogil:
    """Passes 300 to 400, 600 to 800, 1200 to 1600 and so on over-relax, without momentum.

    Momentum can cycle on data with ties, and over-relaxation suits long chains of equal groups.
    """
    cdef Py_ssize_t hundreds = passes // 100
    while hundreds > 3:
        hundreds //= 2
    return hundreds == 3


cdef inline double raised(double value, double up, double down, double power) noexcept nogil:
    """About value·(up/down)^power, and cheaper."""
    cdef double low = min(up, down), high = low + power * (max(up, down) - low)
    return value * ((high if up > down else low) / (low if up > down else high))


cdef inline void coast(const Step* step, Group* group) noexcept nogil:
    """Multiply the norm by about (norm/norm_before)^beta.

    Nesterov's beta is raised to pass 1, so that a steady drift speeds up geometrically. Without
    that, groups exactly at their joint threshold took over 10,000 passes; with it, under 1,000.
    """
    cdef double now = group.norm, before = group.norm_before
    cdef double beta = 1.1 * max(group.streak - 1, 0.0) / (group.streak + 2)
    group.norm_before = now
    group.norm = bounded(step, group, raised(now, now, before, beta))


cdef inline bint update(Step* step, Group* group) noexcept nogil:
    """One Newton step on η/‖x_i‖ = 1, an equation that is linear for a lone group.

    Returns whether the group had more than its share of the gap.
    """
    cdef double radius = step.tau * group.weight, old = group.norm, inverse = 1 / old
    cdef double share, entry, squares = 0, weighted = 0, ratio, factor
    cdef Py_ssize_t i
    for i in range(group.size):
        share = 1 / step.divisors[group.members[i]]
        entry = step.u[group.members[i]] * inverse * share
        squares += entry * entry
        weighted += entry * entry * share
    ratio = sqrt(squares)
    factor = 1 + (ratio - 1) * squares / max(
        squares - radius * inverse * weighted, 1e-9 * squares + 1e-300
    )
    factor = max(min(factor, LARGEST_FACTOR), 1 / LARGEST_FACTOR)
    if step.relaxation != 1:
        factor = raised(1, factor, 1, step.relaxation)
    group.norm = bounded(step, group, old * factor)
    add_on(group, step.divisors, radius / group.norm - radius * inverse)
    # Each group restarts its own momentum, when the step opposes it.
    group.streak = 0 if (group.norm > old) != (group.norm > group.norm_before) else group.streak + 1
    return stirs(step, group, old, ratio)


cdef inline bint stirs(Step* step, const Group* group, double norm, double ratio) noexcept nogil:
    """Whether the group has more than its share of the gap, which is noted on its cells."""
    cdef double radius = step.tau * group.weight
    if not min(radius * (1 - ratio) ** 2, slack(norm, ratio)) > step.accuracy * group.length:
        return False
    fill_on(group, step.stirred, step.passes)
    return True


cdef inline double slack(double norm, double ratio) noexcept nogil:
    """(r‖x‖ - ⟨x, Y⟩)/r for the dual vector Y = r·x/η, which needs ratio = ‖x‖/η ≤ 1."""
    return norm * ratio * (1 - ratio) if ratio <= 1 else INFINITY


cdef Py_ssize_t measure_gap(Step* step, Group** groups, Py_ssize_t count) noexcept nogil:
    """Set the gap, and count the groups that are not settled.

    The gap is Σ (r_i‖x_i‖ - ⟨x_i, Y_i⟩) + ½‖u - x - ΣY_i‖², which is at least ½‖x - x*‖².
    Y_i = r_i·x_i/η_i adds to the first term only, and Y_i = r_i·x_i/‖x_i‖ to the second only.
    """
    cdef const double* divisors = step.divisors
    cdef double* misfit = step.scratch
    cdef double radius, ratio, entry, gap = 0
    cdef Py_ssize_t g, i, j, unsettled = 0
    cdef Group* group
    for g in range(count):
        fill_on(groups[g], misfit, 0)
        fill_on(groups[g], step.fixed, 1)
    set_divisors(step, groups, count)
    for g in range(count):
        group = groups[g]
        radius, ratio = step.tau * group.weight, 0
        for i in range(group.size):
            j = group.members[i]
            entry = step.u[j] / (divisors[j] * group.norm)
            ratio += entry * entry
        ratio = sqrt(ratio)
        unsettled += stirs(step, group, group.norm, ratio)
        if slack(group.norm, ratio) <= radius * (1 - ratio) ** 2:
            gap += radius * slack(group.norm, ratio)
        else:
            for i in range(group.size):
                j = group.members[i]
                misfit[j] += radius * (1 - 1 / ratio) * step.u[j] / (divisors[j] * group.norm)
    for g in range(count):
        for i in range(groups[g].size):
            j = groups[g].members[i]
            gap += misfit[j] * misfit[j] / 2
            misfit[j] = 0
    step.gap = gap
    return unsettled
