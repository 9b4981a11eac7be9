"""Sums of norms over nested groups: of the features, or of the columns within each row."""

from libc.math cimport INFINITY
from libc.string cimport memset

from slep._ext.core.features cimport Features
from slep._ext.penalties.nesting cimport Nesting, allocate
from slep._ext.penalties.norms cimport euclidean_norm
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.simd.boxes cimport flag_nonzero_rows, write_excess
from slep._ext.simd.forests cimport BATCH, Forest, forest_prox, forest_value
from slep._ext.simd.vectors cimport absolute_sum, largest_magnitude, soft_threshold


cdef class NestedNorms(Penalty):
    """l1·Σ|x| + Σ w·‖x_node‖, summed over the vectors that x is made of."""

    cdef int set_up(
        self, Nesting nesting, Py_ssize_t n, Py_ssize_t k, double l1, Py_ssize_t lanes
    ) except -1:
        Penalty.__init__(self, n, k)
        self.nesting, self.forest, self.l1, self.screens = nesting, nesting.forest, l1, True
        self.scratch = self.doubles((self.forest.nodes + 1) * lanes)
        return 0

    cdef Py_ssize_t vectors(self, Py_ssize_t rows) noexcept nogil:
        return 1

    cdef double value(self, const double* x) except? -1 nogil:
        cdef double norms = forest_value(
            &self.forest, x, self.vectors(self.live.count), self.scratch
        )
        return norms + self.l1 * absolute_sum(x, self.live.count * self.k) if self.l1 else norms

    cdef int prox(self, double* x, double tau) except -1 nogil:
        if self.l1:
            soft_threshold(x, x, tau * self.l1, self.live.count * self.k)
        forest_prox(&self.forest, x, self.vectors(self.live.count), tau, self.scratch)
        return 0


cdef class Tree(NestedNorms):
    """Nested groups of features. A group holds whole rows, under the Frobenius norm."""

    def __init__(self, Nesting nesting not None, Py_ssize_t k=1, double l1=0):
        self.plant(nesting, k, l1)

    cdef int plant(self, Nesting nesting, Py_ssize_t k, double l1) except -1:
        cdef Py_ssize_t run
        self.set_up(nesting, nesting.size, k, l1, 1)
        if k != 1:
            self.forest.starts = self.integers(self.forest.runs + 1)
            for run in range(self.forest.runs + 1):
                self.forest.starts[run] = nesting.forest.starts[run] * k
        self.whole = self.forest
        return 0

    cdef double dual_norm(self, const double* v) except -1 nogil:
        # v on one run, or at one entry, gives a bound that saves most of Newton's steps.
        cdef const Forest* forest = &self.forest
        cdef double* around = self.scratch  # the weights of a node and its ancestors, summed
        cdef double norm, weight, bound = 0
        cdef const double* entries
        cdef Py_ssize_t node, run, size
        around[forest.nodes] = 0
        for node in reversed(range(forest.nodes)):
            around[node] = forest.weights[node] + around[forest.parents[node]]
        for run in range(forest.runs):
            entries, size = v + forest.starts[run], forest.starts[run + 1] - forest.starts[run]
            norm, weight = euclidean_norm(entries, size), around[forest.owners[run]]
            if norm > bound * (weight + self.l1):
                bound = max(
                    bound, largest_magnitude(entries, size) / (weight + self.l1),
                    norm / (weight + self.l1 * (absolute_sum(entries, size) / norm)),
                )
        return self.dual_norm_above(v, bound * (1 + 1e-13)) if bound < INFINITY else INFINITY

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        # The proximal step grows with every magnitude, and a live feature may be of any size.
        cdef double* largest = self.spare()
        cdef Py_ssize_t j
        write_excess(largest, gradient.centre, gradient.radius, lam * self.l1, self.n * self.k)
        for j in range(self.n):
            if alive[j]:
                largest[j * self.k] = INFINITY
        forest_prox(&self.whole, largest, 1, lam, self.scratch)
        flag_nonzero_rows(alive, largest, self.n, self.k)
        return 0

    cdef int restrict(self, Features live) except -1 nogil:
        self.live = live
        if live.index == NULL:
            self.forest = self.whole
            return 0
        if self.renumbered == NULL:
            with gil:
                allocate(&self.part, self, self.whole.nodes, self.whole.runs)
                self.renumbered = <int*> self.reserve((self.whole.nodes + 1) * sizeof(int))
        self.cut_out(live)
        self.forest = self.part
        return 0

    cdef void cut_out(self, Features live) noexcept nogil:
        """Make `part` the forest of the live features and the nodes above them."""
        cdef Forest* part = &self.part
        cdef const Forest* whole = &self.whole
        cdef int* number = self.renumbered
        cdef Py_ssize_t i, node, run = 0, last = -1
        memset(number, 0, (whole.nodes + 1) * sizeof(int))
        part.runs = part.nodes = 0
        for i in range(live.count):
            while whole.starts[run + 1] <= live.index[i] * self.k:
                run += 1
            if run != last:
                part.starts[part.runs], part.owners[part.runs] = i * self.k, whole.owners[run]
                part.runs += 1
                number[whole.owners[run]], last = True, run
        part.starts[part.runs] = live.count * self.k
        for node in range(whole.nodes):
            if number[node]:
                number[whole.parents[node]], number[node] = True, part.nodes
                part.parents[part.nodes] = whole.parents[node]
                part.weights[part.nodes] = whole.weights[node]
                part.nodes += 1
        number[whole.nodes] = part.nodes
        for node in range(part.nodes):
            part.parents[node] = number[part.parents[node]]
        for run in range(part.runs):
            part.owners[run] = number[part.owners[run]]


cdef class RowTrees(NestedNorms):
    """Nested groups of the k columns, applied to each of n rows."""

    def __init__(self, Nesting nesting not None, Py_ssize_t n, double l1=0):
        self.set_up(nesting, n, nesting.size, l1, min(n, <Py_ssize_t> BATCH))

    cdef Py_ssize_t vectors(self, Py_ssize_t rows) noexcept nogil:
        return rows

    cdef double dual_norm(self, const double* v) except -1 nogil:
        # The largest of the rows' own; a batch that is 0 at the largest so far costs one step.
        cdef Features live = self.live
        cdef Py_ssize_t first = 0
        cdef double largest = 0
        while first < live.count and largest < INFINITY:
            self.live.count = min(live.count - first, <Py_ssize_t> BATCH)
            largest = self.dual_norm_above(v + first * self.k, largest)
            first += BATCH
        self.live = live
        return largest

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        cdef double* largest = self.spare()
        cdef Py_ssize_t first, rows, k = self.k
        for first in range(0, self.n, 256):  # few enough rows to stay in cache
            rows = min(self.n - first, 256)
            write_excess(
                largest, gradient.centre + first * k, gradient.radius + first * k, lam * self.l1,
                rows * k,
            )
            forest_prox(&self.forest, largest, rows, lam, self.scratch)
            flag_nonzero_rows(alive + first, largest, rows, k)
        return 0
