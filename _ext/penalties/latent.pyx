"""The latent group norm (Jacob, Obozinski and Vert, 2009), on the coefficients themselves."""

from libc.math cimport INFINITY, fabs, sqrt
from libc.string cimport memset

from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.core.features cimport Features, every_feature, feature
from slep._ext.penalties.multipliers cimport Multipliers, WeightedSet, sum_over
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.simd.vectors cimport largest_magnitude, total

import numpy as np

# It stands for tau = 0, beside entries of size 1.
cdef double LEAST_TAU = 1e-40
# A part that makes up no more than this share of any coefficient is rounding.
cdef double NEGLIGIBLE = 1e-9


cdef class Latent(Penalty):
    """The least Σ w_g·‖v_g‖ with Σ v_g = x, where v_g is 0 outside the rows of group g.

    The sparse `table` is features x groups, and the weights are positive. A feature in no group is
    free if flagged, and else kept at 0. Feature j is in the groups owners[starts[j]:starts[j + 1]].

    `value` is never below the norm, as it is that of one split. `lengths` has each ‖v_g‖ of the
    last split, from which the next one starts.
    """

    def __init__(self, table, weights, is_free, Py_ssize_t k):
        cdef Py_ssize_t g
        by_feature, by_group = table.tocsr(), table.tocsc()
        cdef const int* members = self.hold_ints(by_group.indices.astype(np.intc))
        cdef const Py_ssize_t* firsts = self.hold_indices(by_group.indptr.astype(np.intp))
        Penalty.__init__(self, len(is_free), k)
        self.count, self.heaviest = len(weights), weights.max() if len(weights) else 1
        cdef const double* shares = self.hold_doubles(weights / self.heaviest)
        self.groups = <WeightedSet*> self.reserve(self.count * sizeof(WeightedSet))
        for g in range(self.count):
            self.groups[g].places, self.groups[g].weight = members + firsts[g], shares[g]
            self.groups[g].size = firsts[g + 1] - firsts[g]
        self.starts = self.hold_indices(by_feature.indptr.astype(np.intp))
        self.owners = self.hold_ints(by_feature.indices.astype(np.intc))
        self.is_free, self.screens, self.stale = self.hold_bytes(is_free), True, True
        self.lengths, self.ends = self.zeros(self.count), self.integers(self.count)
        self.places = <int*> self.reserve(table.nnz * sizeof(int))
        self.problem = Multipliers(self.n, self.count)

    cdef int restrict(self, Features live) except -1 nogil:
        self.live, self.stale = live, True
        return 0

    cdef void refresh(self) noexcept nogil:
        """List the groups that have live features, with the places of those."""
        cdef Py_ssize_t i, j, g, entry, size, used = 0
        cdef WeightedSet* group = self.problem.groups
        if not self.stale:
            return
        memset(self.ends, 0, self.count * sizeof(Py_ssize_t))
        for i in range(self.live.count):
            j = feature(self.live, i)
            for entry in range(self.starts[j], self.starts[j + 1]):
                self.ends[self.owners[entry]] += 1
        for g in range(self.count):
            size, self.ends[g] = self.ends[g], used
            if size:
                group.places, group.size = self.places + used, size
                group.number, group.weight = g, self.groups[g].weight
                group, used = group + 1, used + size
        for i in range(self.live.count):
            j = feature(self.live, i)
            for entry in range(self.starts[j], self.starts[j + 1]):
                self.places[self.ends[self.owners[entry]]] = i
                self.ends[self.owners[entry]] += 1
        self.problem.count, self.problem.size = group - self.problem.groups, self.live.count
        self.stale = False

    cdef double load(self, const double* x) noexcept nogil:
        """Set the squared lengths of the rows that have a group, in the unit that is returned."""
        cdef Py_ssize_t i, j, entry, k = self.k
        cdef double unit = 0
        cdef double* squares = self.problem.squares
        self.refresh()
        for i in range(self.live.count):
            j = feature(self.live, i)
            squares[i] = self.starts[j] < self.starts[j + 1]
            if squares[i]:
                unit = max(unit, fabs(x[i]) if k == 1 else largest_magnitude(x + i * k, k))
        if not 1e-305 < unit < INFINITY:
            return INFINITY if unit > 1 else 0
        for i in range(self.live.count):
            if squares[i]:
                squares[i] = 0
                for entry in range(i * k, (i + 1) * k):
                    squares[i] += (x[entry] / unit) ** 2
        return unit

    cdef double split(self, const double* x, double tau) except -1 nogil:
        """Find the multipliers of the proximal point, and return the unit that they are in."""
        cdef double unit = self.load(x)
        cdef Py_ssize_t g
        cdef WeightedSet* groups = self.problem.groups
        if not 0 < unit < INFINITY:
            memset(self.problem.sums, 0, self.live.count * sizeof(double))
            for g in range(self.problem.count):
                groups[g].multiplier = self.lengths[groups[g].number] = 0
            return unit
        for g in range(self.problem.count):
            groups[g].multiplier = self.lengths[groups[g].number] / unit / groups[g].weight
        self.problem.solve(max(min(tau / unit * self.heaviest, 1e150), LEAST_TAU))
        for g in range(self.problem.count):
            self.lengths[groups[g].number] = unit * groups[g].multiplier * sqrt(groups[g].square)
        return unit

    cdef double value(self, const double* x) except? -1 nogil:
        cdef double unit = self.split(x, 0), ratios = 0, multipliers = 0
        cdef Py_ssize_t i
        if not 0 < unit < INFINITY:
            return unit
        # By Cauchy and Schwarz this bounds Σ w_g·‖v_g‖, and it errs by the square of η's error.
        for i in range(self.live.count):
            ratios += self.problem.squares[i] / (self.problem.tau + self.problem.sums[i])
        for i in range(self.problem.count):
            multipliers += self.problem.groups[i].weight ** 2 * self.problem.groups[i].multiplier
        return unit * self.heaviest * sqrt(ratios) * sqrt(multipliers)

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef double kept, unit = self.split(x, tau)
        cdef Py_ssize_t i, entry, k = self.k
        if unit == INFINITY:
            return 0
        for i in range(self.live.count):
            if not self.is_free[feature(self.live, i)]:
                kept = self.problem.sums[i] / (self.problem.tau + self.problem.sums[i])
                for entry in range(i * k, (i + 1) * k):
                    x[entry] = kept * x[entry] + 0. if unit else 0  # never -0
        return 0

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        """The greatest ‖v on g‖/w_g."""
        cdef double largest = 0, unit = self.load(v)
        cdef Py_ssize_t i, g
        cdef const WeightedSet* group
        for i in range(self.live.count):
            if self.is_free[feature(self.live, i)] and largest_magnitude(v + i * self.k, self.k):
                return INFINITY
        if not 0 < unit < INFINITY:
            return max(tau, unit)
        for g in range(self.problem.count):
            group = self.problem.groups + g
            largest = max(largest, sqrt(sum_over(group, self.problem.squares)) / group.weight)
        return max(tau, largest * unit / self.heaviest * (1 + 1e-15))

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        """Let in each group on which the gradient may be longer than lam·w_g.

        A live feature could bring in all its groups, and so on without end. The promise is
        therefore narrower than usual: it is for s = 0 and a box that holds the live rows too. A
        duality gap needs no more.
        """
        cdef Py_ssize_t j, g, entry, k = self.k
        cdef double rate = 1 / (lam * self.heaviest)
        cdef double* squares = self.spare()
        cdef const WeightedSet* group
        for entry in range(self.n * k):
            squares[entry] = ((fabs(gradient.centre[entry]) + gradient.radius[entry]) * rate) ** 2
        if k > 1:
            for j in range(self.n):
                squares[j] = total(squares + j * k, k)
        for g in range(self.count):
            group = self.groups + g
            if not sum_over(group, squares) <= group.weight ** 2:
                for j in range(group.size):
                    alive[group.places[j]] = 1
        for j in range(self.n):
            alive[j] |= self.is_free[j]
        return 0

    def part_lengths(self, rows, values):
        """Each ‖v_g‖ in a best split of the x that has these ascending rows, and else 0."""
        cdef const double* x = doubles_of(values)
        cdef const WeightedSet* group
        cdef Py_ssize_t g, i
        cdef double least
        if values.size != len(rows) * self.k or not ((rows >= 0) & (rows < self.n)).all():
            raise ValueError(f"the rows do not fit a {self.n} x {self.k} penalty")
        lengths = np.zeros(self.count)
        cdef double* out = <double*> doubles_of(lengths)
        self.restrict(Features(indices_of(rows), len(rows)))
        with nogil:
            self.split(x, 0)
            for g in range(self.problem.count):
                group, least = self.problem.groups + g, INFINITY
                for i in range(group.size):
                    least = min(least, self.problem.sums[group.places[i]])
                if group.multiplier > NEGLIGIBLE * least:
                    out[group.number] = self.lengths[group.number]
        self.restrict(every_feature(self.n))
        return lengths
