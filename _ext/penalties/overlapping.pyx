"""The sum of norms over groups that may overlap."""

cimport numpy as cnp
from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy, memset

from slep._ext.features cimport Features, every_feature, feature
from slep._ext.interrupts cimport poll_interrupt
from slep._ext.penalties.norms cimport lq_norm
from slep._ext.penalties.overlapping_descent cimport Group, Step, descend, fill_on, length_on
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.simd.vectors cimport absolute_sum, dot, soft_threshold

import numpy as np

cnp.import_array()

# Groups that vanish only together are left tiny by the iteration. This share of ‖u‖ counts as 0.
cdef double NEGLIGIBLE = 1e-10
# Groups may share positions in `members`, so a short table can ask for any amount of work.
cdef double MOST_MEMBERS = 5e8


cdef class Overlapping(Penalty):
    """l1·‖x‖₁ + Σ weights[i]·‖x_i‖, where x_i is the rows members[firsts[i]:stops[i]] of x.

    The arrays are contiguous, of intp but for the weights, and in range. A proximal step starts
    from the result of the step before, and ends at a relative gap of `accuracy`.
    """

    def __init__(self, Py_ssize_t n, members, firsts, stops, weights, double l1, Py_ssize_t k=1):
        cdef const Py_ssize_t* listed = <Py_ssize_t*> self.hold(members)
        cdef const Py_ssize_t* first = <Py_ssize_t*> self.hold(firsts)
        cdef const Py_ssize_t* stop = <Py_ssize_t*> self.hold(stops)
        cdef const double* weight = <double*> self.hold(weights)
        cdef Py_ssize_t g
        cdef double size = 0
        Penalty.__init__(self, n, k)
        self.l1, self.accuracy = l1, 1e-14
        self.screens = True
        self.count = len(weights)
        self.groups = <Group*> self.reserve(self.count * (sizeof(Group) + 2 * sizeof(Group*)))
        self.touched = <Group**> (self.groups + self.count)
        self.active = self.touched + self.count
        self.lengths = self.doubles(3 * n + k)
        self.divisors = self.lengths + n
        self.bounds = self.divisors + n
        for g in range(self.count):
            self.groups[g] = Group(
                listed + first[g], stop[g] - first[g], weight[g], 0, INFINITY, 0, 0
            )
            size += stop[g] - first[g]
        if size > MOST_MEMBERS:
            raise ValueError(f"the groups have {size:g} members; the limit is {MOST_MEMBERS:g}")
        self.restrict(every_feature(n))

    cdef int restrict(self, Features live) except -1 nogil:
        cdef Py_ssize_t i, g
        self.live, self.excess = live, INFINITY
        memset(self.lengths, 0, self.n * sizeof(double))
        for i in range(live.count):
            self.lengths[feature(live, i)] = 1
        self.touched_count = 0
        for g in range(self.count):
            self.touched[self.touched_count] = &self.groups[g]
            self.touched_count += length_on(&self.groups[g], self.lengths) > 0
        return 0

    cdef void measure_rows(self, const double* x) noexcept nogil:
        cdef Py_ssize_t i, k = self.k
        cdef Features live = self.live
        for i in range(live.count):
            self.lengths[feature(live, i)] = fabs(x[i]) if k == 1 else lq_norm(x + i * k, k, 2)

    cdef double value(self, const double* x) except? -1 nogil:
        cdef double result = self.l1 * absolute_sum(x, self.live.count * self.k)
        cdef Py_ssize_t g
        self.measure_rows(x)
        for g in range(self.touched_count):
            result += self.touched[g].weight * length_on(self.touched[g], self.lengths)
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        return self.shrink(x, tau * self.l1, tau)

    cdef int shrink(self, double* x, double cut, double tau) except -1 nogil:
        """Threshold the entries at cut; the groups then only shorten the rows."""
        cdef Features live = self.live
        cdef Py_ssize_t i, j, column, k = self.k
        cdef double kept
        soft_threshold(x, x, cut, live.count * k)
        self.measure_rows(x)
        self.shrink_lengths(tau)
        for i in range(live.count):
            j = feature(live, i)
            kept = 1 / self.divisors[j] if self.lengths[j] > 0 else 0
            for column in range(i * k, (i + 1) * k):
                x[column] = kept * x[column] + 0.0  # The sum turns -0 into 0.
        return 0

    cdef int shrink_lengths(self, double tau) except -1 nogil:
        """Replace `lengths` by the proximal point of the groups, and set `divisors` and `last`."""
        cdef Features live = self.live
        cdef double* lengths = self.lengths
        cdef Step step = Step(tau, self.accuracy, lengths, self.divisors, self.bounds, 1, 0, 0)
        cdef Py_ssize_t i, j, g, count, nonzero = 0, nonzero_groups = 0
        memcpy(self.active, self.touched, self.touched_count * sizeof(Group*))
        count = drop_groups(self.active, self.touched_count, tau, lengths)
        for i in range(live.count):
            j = feature(live, i)
            step.divisors[j] = 1
            nonzero += lengths[j] != 0
        descend(&step, self.active, count)
        for i in range(live.count):
            j = feature(live, i)
            lengths[j] /= step.divisors[j]
        for g in range(count):
            if length_on(self.active[g], lengths) <= NEGLIGIBLE * self.active[g].length:
                fill_on(self.active[g], lengths, 0)
        for g in range(count):
            nonzero_groups += length_on(self.active[g], lengths) > 0
        self.last.zeros = self.n - nonzero
        self.last.dropped = self.count - count
        self.last.gap = step.gap
        self.last.zero_groups = self.count - nonzero_groups
        self.last.passes = max(self.last.passes, step.passes)
        return 0

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        """An iterative step cannot show that it is 0, so Newton's method only closes in from below.

        The result is the best of the upper bounds that its steps give. These, and so a duality
        gap, are only as tight as the root of `accuracy`, which is therefore raised from here on.
        """
        cdef Py_ssize_t size = self.live.count * self.k
        cdef double* u = self.spare()
        cdef double best = INFINITY, margin = 1e-12, value, lower
        cdef bint is_closing
        self.accuracy = 1e-20
        if tau > 0:
            # Near a solution, the solver's own last step gives almost as good a bound, for nothing.
            best = self.split_bound(v, tau)
            is_closing, self.excess = best / tau - 1 < 0.8 * self.excess, best / tau - 1
            if is_closing or best == tau:
                return best
        for _ in range(200):
            memcpy(u, v, size * sizeof(double))
            self.prox(u, tau)
            value = self.value(u)
            lower = dot(v, u, size) / value if value > 0 else tau
            best = min(best, self.split_bound(v, tau))
            if best <= max(lower, tau) * (1 + 1000 * margin):
                break
            margin *= 1 if lower > tau * (1 + 10 * margin) else 4
            tau = max(lower, tau) * (1 + margin) + 1e-305
        return best

    cdef double split_bound(self, const double* v, double tau) except -1 nogil:
        """Share each row of v among its groups as the dual of the last step does.

        The L1 term and the dropped groups take their part within tau. The dual norm is then at
        most the largest of the other groups' parts, each over its weight.
        """
        cdef Py_ssize_t i, j, g, count
        cdef double* parts = self.lengths
        cdef double* claims = self.divisors
        cdef double* u = self.spare()
        cdef double bound = tau, claim
        soft_threshold(u, v, tau * self.l1, self.live.count * self.k)
        self.measure_rows(u)
        memcpy(self.active, self.touched, self.touched_count * sizeof(Group*))
        count = drop_groups(self.active, self.touched_count, tau, parts)
        for i in range(self.live.count):
            claims[feature(self.live, i)] = 0
        for g in range(count):
            claim = self.active[g].weight / self.active[g].norm
            for i in range(self.active[g].size):
                claims[self.active[g].members[i]] += claim
        for i in range(self.live.count):
            j = feature(self.live, i)
            if parts[j] > 0:
                if not claims[j] > 0:
                    return INFINITY
                parts[j] /= claims[j]
        for g in range(count):
            if self.active[g].weight > 0:
                bound = max(bound, length_on(self.active[g], parts) / self.active[g].norm)
        return bound

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        """What thresholding and dropping groups make 0 at the largest gradient stays 0."""
        cdef double* bounds = self.bounds
        cdef double* row = bounds + self.n
        cdef double cut = lam * self.l1
        cdef Py_ssize_t i, j, g, n = self.n, k = self.k
        if k == 1:
            for j in range(n):
                bounds[j] = excess(gradient, j, cut) + (INFINITY if alive[j] else 0)
        else:
            for j in range(n):
                for i in range(k):
                    row[i] = excess(gradient, j * k + i, cut)
                bounds[j] = INFINITY if alive[j] else lq_norm(row, k, 2)
        for g in range(self.count):
            self.active[g] = &self.groups[g]
        drop_groups(self.active, self.count, lam, bounds)
        for j in range(n):
            alive[j] |= bounds[j] > 0
        return 0

    cdef int record(self) except -1 nogil:
        """Keep the report of the last step, with the most passes of any since the last call."""
        if self.recorded == self.capacity:
            self.capacity = 2 * self.capacity + 256
            with gil:
                grown = self.reserve(self.capacity * sizeof(Report))
            if self.recorded:
                memcpy(grown, self.reports, self.recorded * sizeof(Report))
            self.reports = <Report*> grown
        self.reports[self.recorded] = self.last
        self.recorded += 1
        self.last.passes = 0
        return 0

    def history(self):
        """The recorded reports under SLEP's names, each a vector with one entry a report."""
        cdef cnp.ndarray table = np.empty((self.recorded, 5))
        if self.recorded:
            memcpy(cnp.PyArray_DATA(table), self.reports, self.recorded * sizeof(Report))
        return dict(zip(("pp", "qq", "gap", "zg", "projStep"), table.T.copy()))

    def reported_proximal(self, cnp.ndarray v, double cut, double tau):
        """The proximal point of cut·‖x‖₁ + tau·Σ weights[i]·‖x_i‖ on a new penalty, at n·k doubles.

        Also returns its gap, and a vector of its value under the penalty and the counts of zeros,
        dropped groups, passes and zero groups.
        """
        cdef cnp.npy_intp size = 5
        cdef cnp.ndarray x = cnp.PyArray_NewCopy(v, cnp.NPY_CORDER)
        cdef cnp.ndarray summary = cnp.PyArray_EMPTY(1, &size, cnp.NPY_DOUBLE, 0)
        cdef double* figures = <double*> cnp.PyArray_DATA(summary)
        with nogil:
            self.shrink(<double*> cnp.PyArray_DATA(x), cut, tau)
            figures[0] = self.value(<double*> cnp.PyArray_DATA(x))
        figures[1], figures[2] = self.last.zeros, self.last.dropped
        figures[3], figures[4] = self.last.passes, self.last.zero_groups
        return x, self.last.gap, summary


cdef inline double excess(Box gradient, Py_ssize_t i, double cut) noexcept nogil:
    return max(fabs(gradient.centre[i]) + gradient.radius[i] - cut, 0.0)


cdef Py_ssize_t drop_groups(
    Group** groups, Py_ssize_t count, double tau, double* u
) except -1 nogil:
    """Set u to 0 on each group with ‖u_i‖ ≤ tau·weight until none is left, and count the others.

    They move to the front of `groups`, with their lengths set.
    """
    cdef Py_ssize_t g, kept, rounds = 0
    cdef bint changed = True
    cdef double due = 0
    cdef Group* group
    while changed:
        changed, kept = False, 0
        for g in range(count):
            group = groups[g]
            group.length = length_on(group, u)
            if not group.length <= tau * group.weight:
                groups[kept] = group
                kept += 1
            elif group.length > 0:
                fill_on(group, u, 0)
                changed = True
        count = kept
        rounds += 1
        # One drop often brings on its neighbour's, so a chain is read both ways in turn.
        if changed or rounds % 2 == 0:
            for g in range(count // 2):
                groups[g], groups[count - 1 - g] = groups[count - 1 - g], groups[g]
        if changed:
            poll_interrupt(&due)
    return count
