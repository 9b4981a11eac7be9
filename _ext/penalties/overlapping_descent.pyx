"""The proximal point x of Σ r_i‖x_i‖ at u ≥ 0, for groups that overlap and r_i = tau·weight_i.

Since ‖x‖ = min (‖x‖²/η + η)/2 over η > 0, the point follows from the norms η_i of its groups:

    x_j = u_j / (1 + Σ r_i/η_i),  summed over the groups that hold j.

They minimise a convex function, here by coordinate descent with momentum in log η. Norms often
span ten orders of magnitude, which costs nothing on that scale. On chains of groups near their
threshold, accelerated gradient steps on the dual took 10 to 500 times as many passes.
"""

from libc.math cimport INFINITY, sqrt

from slep._ext.interrupts cimport poll_interrupt

cdef double RELATIVE_GAP = 1e-14
cdef Py_ssize_t MOST_PASSES = 100000
# A norm stays above this share of ‖u_i‖, and a Newton step changes it by at most this factor.
cdef double FLOOR = 1e-15, LARGEST_FACTOR = 10
# Momentum can cycle on data with ties, so the last passes of each period go without it.
cdef Py_ssize_t PERIOD = 400, PASSES_AT_REST = 100


cdef int descend(Step* step, Group** groups, Py_ssize_t count) except -1 nogil:
    """Set the divisors on groups with ‖u_i‖ > r_i, until gap ≤ RELATIVE_GAP·Σ r_i‖u_i‖."""
    cdef double scale = 0, due = 0
    cdef Py_ssize_t g, unsettled, focused = 0
    cdef Group* group
    step.gap = step.passes = 0
    for g in range(count):
        group = groups[g]
        scale += step.tau * group.weight * group.length
        group.norm = group.norm_before = bounded(step, group, group.norm)
        group.streak, group.in_focus = 0, False
    while count:
        unsettled = sweep(step, groups, count, NULL)
        if not unsettled or step.passes >= MOST_PASSES:
            step.gap = duality_gap(step, groups, count)
            if not step.gap > RELATIVE_GAP * scale or step.passes >= MOST_PASSES:
                break
        elif 4 * unsettled < count and focused < count // 2:
            # A few groups near their threshold take most of the passes.
            focused = choose_focus(step, groups, count)
            while sweep(step, step.focus, focused, step.scratch) and step.passes < MOST_PASSES:
                poll_interrupt(&due)
        poll_interrupt(&due)
    return 0


cdef Py_ssize_t choose_focus(Step* step, Group** groups, Py_ssize_t count) noexcept nogil:
    """Add the groups that meet an unsettled one to the focus, and count it.

    The scratch vector gets the part of the divisors that is due to all other groups.
    """
    cdef Py_ssize_t g, focused = 0
    for g in range(count):
        fill_on(groups[g], step.scratch, 1)
    for g in range(count):
        if not groups[g].settled:
            fill_on(groups[g], step.scratch, 0)
    for g in range(count):
        groups[g].in_focus |= has_zero(groups[g], step.scratch)
        step.focus[focused] = groups[g]
        focused += groups[g].in_focus
    for g in range(focused):
        fill_on(step.focus[g], step.scratch, 1)
    for g in range(count):
        if not groups[g].in_focus:
            add_on(groups[g], step.scratch, step.tau * groups[g].weight / groups[g].norm)
    return focused


cdef inline bint has_zero(const Group* group, const double* u) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(group.size):
        if u[group.members[i]] == 0:
            return True
    return False


cdef inline double bounded(const Step* step, const Group* group, double norm) noexcept nogil:
    # Other groups only shorten this one further than it would be alone.
    return max(min(norm, group.length - step.tau * group.weight), FLOOR * group.length)


cdef inline void add_on(const Group* group, double* u, double value) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(group.size):
        u[group.members[i]] += value


cdef void set_divisors(
    Step* step, Group** groups, Py_ssize_t count, const double* base
) noexcept nogil:
    """Afresh, since a sum that once held a huge term has lost its small ones. NULL stands for 1s."""
    cdef Py_ssize_t g, i, j
    for g in range(count):
        for i in range(groups[g].size):
            j = groups[g].members[i]
            step.divisors[j] = 1 if base == NULL else base[j]
    for g in range(count):
        add_on(groups[g], step.divisors, step.tau * groups[g].weight / groups[g].norm)


cdef Py_ssize_t sweep(
    Step* step, Group** groups, Py_ssize_t count, const double* base
) noexcept nogil:
    """Update every norm once, and count those that were not settled."""
    cdef Py_ssize_t g, unsettled = 0
    for g in range(count):
        if step.passes % PERIOD >= PERIOD - PASSES_AT_REST:
            groups[g].streak = 0
        coast(step, groups[g])
    set_divisors(step, groups, count, base)
    for g in range(count):
        update(step, groups[g])
        unsettled += not groups[g].settled
    step.passes += 1
    return unsettled


cdef inline void coast(const Step* step, Group* group) noexcept nogil:
    """Multiply the norm by about (norm/norm_before)^beta.

    Nesterov's beta is raised to pass 1, so that a steady drift speeds up geometrically. Without
    that, groups exactly at their joint threshold took over 10,000 passes; with it, under 1,000.
    """
    cdef double now = group.norm, before = group.norm_before
    cdef double beta = 1.1 * max(group.streak - 1, 0.0) / (group.streak + 2)
    cdef double factor = 1 + beta * (max(now, before) / min(now, before) - 1)
    group.norm_before = now
    group.norm = bounded(step, group, now * factor if now > before else now / factor)


cdef inline void update(Step* step, Group* group) noexcept nogil:
    """One Newton step on η/‖x_i‖ = 1, an equation that is linear for a lone group."""
    cdef double radius = step.tau * group.weight, old = group.norm, inverse = 1 / old
    cdef double share, entry, squares = 0, weighted = 0, ratio, factor
    cdef Py_ssize_t i
    for i in range(group.size):
        share = 1 / step.divisors[group.members[i]]
        entry = step.u[group.members[i]] * inverse * share
        squares += entry * entry
        weighted += entry * entry * share
    ratio = sqrt(squares)
    group.settled = not (
        min(radius * (1 - ratio) ** 2, slack(old, ratio)) > RELATIVE_GAP * group.length
    )
    factor = 1 + (ratio - 1) * squares / max(
        squares - radius * inverse * weighted, 1e-9 * squares + 1e-300
    )
    factor = max(min(factor, LARGEST_FACTOR), 1 / LARGEST_FACTOR)
    group.norm = bounded(step, group, old * factor)
    add_on(group, step.divisors, radius / group.norm - radius * inverse)
    # Each group restarts its own momentum, when the step opposes it.
    group.streak = 0 if (group.norm > old) != (group.norm > group.norm_before) else group.streak + 1


cdef inline double slack(double norm, double ratio) noexcept nogil:
    """(r‖x‖ - ⟨x, Y⟩)/r for the dual vector Y = r·x/η, which needs ratio = ‖x‖/η ≤ 1."""
    return norm * ratio * (1 - ratio) if ratio <= 1 else INFINITY


cdef double duality_gap(Step* step, Group** groups, Py_ssize_t count) noexcept nogil:
    """Σ (r_i‖x_i‖ - ⟨x_i, Y_i⟩) + ½‖u - x - ΣY_i‖², which is at least ½‖x - x*‖².

    Y_i = r_i·x_i/η_i adds to the first term only, and Y_i = r_i·x_i/‖x_i‖ to the second only.
    """
    cdef const double* divisors = step.divisors
    cdef double* misfit = step.scratch
    cdef double radius, ratio, entry, gap = 0
    cdef Py_ssize_t g, i, j
    cdef Group* group
    set_divisors(step, groups, count, NULL)
    for g in range(count):
        fill_on(groups[g], misfit, 0)
    for g in range(count):
        group = groups[g]
        radius, ratio = step.tau * group.weight, 0
        for i in range(group.size):
            j = group.members[i]
            entry = step.u[j] / (divisors[j] * group.norm)
            ratio += entry * entry
        ratio = sqrt(ratio)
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
    return gap
