"""The sum of norms over groups that may overlap."""

cimport numpy as cnp
from libc.math cimport INFINITY, fabs, hypot, sqrt
from libc.string cimport memcpy, memset

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.features cimport Features, every_feature, feature
from slep._ext.penalties.cover cimport Group, cover_of, fill_on, length_on, sum_on
from slep._ext.penalties.overlapping_norms cimport Norms
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.simd.boxes cimport write_excess
from slep._ext.simd.vectors cimport absolute_sum, dot, soft_threshold

import numpy as np

cnp.import_array()

# Groups that vanish only together are left tiny by the iteration. This share of ‖u‖ counts as 0.
cdef double NEGLIGIBLE = 1e-10


cdef class Overlapping(Penalty):
    """l1·‖x‖₁ + Σ weights[i]·‖x_i‖, where x_i is the rows members[firsts[i]:stops[i]] of x.

    The arrays are contiguous, of intp but for the weights, and in range. A proximal step starts
    from the result of the step before, and ends at a relative gap of `accuracy`.
    """

    def __init__(
        self, Py_ssize_t n, members, firsts, stops, weights, double l1, Py_ssize_t k=1,
        double accuracy=1e-14,
    ):
        Penalty.__init__(self, n, k)
        self.l1, self.screens = l1, True
        self.cover = cover_of(n, members, firsts, stops, weights)
        cdef Py_ssize_t count = self.cover.count, cells = self.cover.cells
        self.touched = <Group**> self.reserve(2 * count * sizeof(Group*))
        self.active = self.touched + count
        self.homes = self.integers(n + cells + 1)
        self.cells = self.homes + n
        self.lengths = self.doubles(3 * cells)
        self.kept, self.claims = self.lengths + cells, self.lengths + 2 * cells
        self.norms = Norms(self.cover)
        self.set_accuracy(accuracy)
        self.restrict(every_feature(n))

    cdef int restrict(self, Features live) except -1 nogil:
        cdef Py_ssize_t i, g, cell, count = 0
        self.live, self.excess = live, INFINITY
        memset(self.lengths, 0, 2 * self.cover.cells * sizeof(double))
        for i in range(live.count):
            self.homes[i] = self.cells[count] = cell = self.cover.cell_of[feature(live, i)]
            count += self.lengths[cell] == 0
            self.lengths[cell] = 1
        self.cell_count, self.touched_count = count, 0
        for g in range(self.cover.count):
            self.touched[self.touched_count] = &self.cover.groups[g]
            self.touched_count += length_on(&self.cover.groups[g], self.lengths) > 0
        return 0

    cdef void measure(self, const double* x) noexcept nogil:
        measure_cells(
            self.lengths, Features(self.cells, self.cell_count), x, self.homes, self.live.count,
            self.k,
        )

    cdef double value(self, const double* x) except? -1 nogil:
        cdef double result = self.l1 * absolute_sum(x, self.live.count * self.k)
        cdef Py_ssize_t g
        self.measure(x)
        for g in range(self.touched_count):
            result += self.touched[g].weight * length_on(self.touched[g], self.lengths)
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        return self.shrink(x, tau * self.l1, tau, NEGLIGIBLE)

    cdef int shrink(self, double* x, double cut, double tau, double negligible) except -1 nogil:
        """Threshold the entries at cut; the groups then only shorten the cells."""
        cdef Py_ssize_t i, column, nonzero = 0, k = self.k
        cdef double kept
        soft_threshold(x, x, cut, self.live.count * k)
        self.measure(x)
        self.shrink_lengths(tau, negligible)
        for i in range(self.live.count):
            kept = self.kept[self.homes[i]]
            nonzero += (x[i * k] != 0) & (self.lengths[self.homes[i]] > 0)
            for column in range(i * k, (i + 1) * k):
                x[column] = kept * x[column] + 0.0  # The sum turns -0 into 0.
        self.last.zeros = self.n - nonzero
        return 0

    cdef Py_ssize_t drop(self, double tau) except -1 nogil:
        """Drop groups from `lengths`, and list the others as `active`."""
        memcpy(self.active, self.touched, self.touched_count * sizeof(Group*))
        return self.cover.drop(self.active, self.touched_count, tau, self.lengths)

    cdef int shrink_lengths(self, double tau, double negligible) except -1 nogil:
        """Set the share of each cell that is `kept`. A dropped one has length 0."""
        cdef double* lengths = self.lengths
        cdef double* kept = self.kept
        cdef Py_ssize_t i, cell, g, count = self.drop(tau), vanished = 0
        cdef Features cells = Features(self.cells, self.cell_count)
        cdef double passes = self.norms.solve(self.active, count, lengths, cells, tau)
        cdef Group* group
        for i in range(self.cell_count):
            cell = self.cells[i]
            kept[cell] = (lengths[cell] > 0) / self.norms.divisors[cell]
        for g in range(count):
            group = self.active[g]
            if group.ratio * group.norm <= negligible * group.length:
                fill_on(group, kept, 0)
                vanished += 1
        if vanished:
            for g in range(count):
                group = self.active[g]
                if group.ratio * group.norm > negligible * group.length:
                    vanished += sum_on(group, kept) == 0
        self.last.dropped = self.cover.count - count
        self.last.gap = self.norms.gap
        self.last.zero_groups = self.last.dropped + vanished
        self.last.passes = max(self.last.passes, passes)
        return 0

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        """An iterative step cannot show that it is 0, so Newton's method only closes in from below.

        The result is the best of the upper bounds that its steps give. These, and so a duality
        gap, are only as tight as the root of `accuracy`.
        """
        cdef Py_ssize_t size = self.live.count * self.k
        cdef double* u = self.spare()
        cdef double best = INFINITY, margin = 1e-12, value, lower
        cdef bint is_closing
        if tau > 0:
            # Near a solution, the solver's own last step gives almost as good a bound, for nothing.
            best = self.split_bound(v, tau)
            is_closing, self.excess = best / tau - 1 < 0.8 * self.excess, best / tau - 1
            if is_closing or best == tau:
                return best
        for _ in range(200):
            memcpy(u, v, size * sizeof(double))
            self.shrink(u, tau * self.l1, tau, 0)
            value = self.value(u)
            lower = dot(v, u, size) / value if value > 0 else tau
            best = min(best, self.split_bound(v, tau))
            if best <= max(lower, tau) * (1 + 1000 * margin):
                break
            margin *= 1 if lower > tau * (1 + 10 * margin) else 4
            tau = max(lower, tau) * (1 + margin) + 1e-305
        return best

    cdef double split_bound(self, const double* v, double tau) except -1 nogil:
        """Share each cell of v among its groups as the dual of the last step does.

        The L1 term and the dropped groups take their part within tau. The dual norm is then at
        most the largest of the other groups' parts, each over its weight.
        """
        cdef Py_ssize_t i, j, g, count
        cdef double* parts = self.lengths
        cdef double* claims = self.claims
        cdef double* u = self.spare()
        cdef double bound = tau, claim
        soft_threshold(u, v, tau * self.l1, self.live.count * self.k)
        self.measure(u)
        count = self.drop(tau)
        for i in range(self.cell_count):
            claims[self.cells[i]] = 0
        for g in range(count):
            claim = self.active[g].weight / self.active[g].norm
            for i in range(self.active[g].size):
                claims[self.active[g].members[i]] += claim
        for i in range(self.cell_count):
            j = self.cells[i]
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
        cdef double* largest = self.spare()
        cdef double* bounds = self.claims
        cdef const Py_ssize_t* cell_of = self.cover.cell_of
        cdef Py_ssize_t i, j, g, n = self.n, k = self.k
        write_excess(largest, gradient.centre, gradient.radius, lam * self.l1, n * k)
        measure_cells(bounds, every_feature(self.cover.cells), largest, cell_of, n, k)
        for j in range(n):
            if alive[j]:
                bounds[cell_of[j]] = INFINITY
        for g in range(self.cover.count):
            self.active[g] = &self.cover.groups[g]
        self.cover.drop(self.active, self.cover.count, lam, bounds)
        for j in range(n):
            if bounds[cell_of[j]] > 0:
                for i in range(j * k, (j + 1) * k):
                    alive[j] |= largest[i] > 0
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

    def set_accuracy(self, double accuracy):
        """No finer than the square of the rounding in a sum over all groups and cells."""
        self.norms.accuracy = max(accuracy, (2e-16 * (self.cover.count + self.cover.cells)) ** 2)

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
        cdef double* entries = doubles_of(x)
        cdef double* figures = <double*> cnp.PyArray_DATA(summary)
        with nogil:
            self.shrink(entries, cut, tau, NEGLIGIBLE)
            figures[0] = self.value(entries)
        figures[1], figures[2] = self.last.zeros, self.last.dropped
        figures[3], figures[4] = self.last.passes, self.last.zero_groups
        return x, self.last.gap, summary


cdef void measure_cells(
    double* lengths, Features cells, const double* x, const Py_ssize_t* homes, Py_ssize_t rows,
    Py_ssize_t k,
) noexcept nogil:
    """The length of x on each of the cells, among which is the home of each of its rows."""
    cdef Py_ssize_t i, column
    cdef double square, entry
    cdef bint is_extreme = False
    for i in range(cells.count):
        lengths[feature(cells, i)] = 0
    for column in range(k):
        for i in range(rows):
            entry = fabs(x[i * k + column])
            lengths[homes[i]] += entry * entry + min(entry, 1e-300)  # an underflow leaves a trace
    for i in range(cells.count):
        square = lengths[feature(cells, i)]
        is_extreme |= (square > 0) & (square < 1e-270) | (square > 1e280)
        lengths[feature(cells, i)] = sqrt(square)
    if is_extreme:
        for i in range(cells.count):
            lengths[feature(cells, i)] = 0
        for i in range(rows * k):
            lengths[homes[i // k]] = hypot(lengths[homes[i // k]], x[i])
