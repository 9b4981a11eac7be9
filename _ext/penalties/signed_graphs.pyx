"""‖x‖₁ + Σ |w|·|x_a - sign(w)·x_b| over edges between the columns of x, and between its rows.

Each entry has two nodes, 2i for x_i and 2i + 1 for -x_i, which turns a signed graph into a plain
one. The positive part of the plain proximal point at ±v - tau is that of the whole penalty. The
network works in units of tau, in which the flow at a solution does not depend on the step length.
"""

from libc.math cimport INFINITY, copysign, fabs
from libc.string cimport memcpy, memset

from slep._ext.core.features cimport Features, feature
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.network cimport Network
from slep._ext.penalties.penalty cimport Box, Face, Pair, Penalty
from slep._ext.simd.boxes cimport flag_nonzero_rows, write_excess
from slep._ext.simd.vectors cimport absolute_sum, largest_magnitude
from slep._ext.tuning cimport REMEMBERED_FLOW_ENTRIES, SCREENED_ARC_NS

import numpy as np


cdef class Graph(Workspace):
    """Edges first[e] to second[e] among `size` things, with signed weights that are not 0."""

    cdef Py_ssize_t size
    cdef const Py_ssize_t* starts
    cdef const Py_ssize_t* neighbours
    cdef const double* weights

    def __init__(self, Py_ssize_t size, first, second, weights):
        tails = np.concatenate([first, second])
        order = np.argsort(tails, kind="stable")
        self.size = size
        self.starts = self.hold_indices(np.searchsorted(tails[order], np.arange(size + 1)))
        self.neighbours = self.hold_indices(np.concatenate([second, first])[order])
        self.weights = self.hold_doubles(np.tile(weights, 2)[order])


cdef inline void tie(Network network, Py_ssize_t a, Py_ssize_t b, double weight) noexcept nogil:
    network.link(2 * a, 2 * b + (weight < 0), fabs(weight))
    network.link(2 * a + 1, 2 * b + (weight > 0), fabs(weight))


cdef void tie_columns(Network network, Graph columns, Py_ssize_t first) noexcept nogil:
    cdef Py_ssize_t t, e
    for t in range(columns.size):
        for e in range(columns.starts[t], columns.starts[t + 1]):
            if columns.neighbours[e] > t:
                tie(network, first + t, first + columns.neighbours[e], columns.weights[e])


cdef inline double level_of(const double* x, int node) noexcept nogil:
    return (1 - 2 * (node & 1)) * x[node >> 1]


cdef double variation(Network network, const double* x) noexcept nogil:
    cdef Py_ssize_t i, arc
    cdef double result = 0
    for i in range(network.nodes // 2):
        for arc in range(network.starts[2 * i], network.starts[2 * i + 1]):
            result += network.capacities[arc] * fabs(x[i] - level_of(x, network.heads[arc]))
    return result / 2


cdef int shrink(
    Network network, double* x, Py_ssize_t k, const double* anchors, double tau
) except -1 nogil:
    """The proximal step. Row i has anchors[i] added to the weight of its absolute values."""
    cdef Py_ssize_t i, t, size = network.nodes // 2
    cdef double largest = largest_magnitude(x, size)
    if largest <= tau:
        memset(x, 0, size * sizeof(double))
    if largest <= tau or not largest < 1e200 * tau:
        return 0
    for i in range(size // k):
        for t in range(i * k, (i + 1) * k):
            network.excess[2 * t] = x[t] / tau - (1 + anchors[i])
            network.excess[2 * t + 1] = -x[t] / tau - (1 + anchors[i])
    network.resume(largest / tau)
    network.denoise()
    for i in range(size):
        x[i] = tau * (network.levels[2 * i] - network.levels[2 * i + 1])
    return 0


cdef void load_box(
    double* excess, Box gradient, Py_ssize_t row, Py_ssize_t k, double lam, double pull
) noexcept nogil:
    """The largest that a row's nodes can be. The proximal point grows with each of them."""
    cdef Py_ssize_t t
    for t in range(k):
        excess[2 * t] = (gradient.radius[row * k + t] - gradient.centre[row * k + t]) / lam
        excess[2 * t + 1] = (gradient.radius[row * k + t] + gradient.centre[row * k + t]) / lam
    for t in range(2 * k):
        excess[t] = min(excess[t], 1e200) + (pull - 1)


cdef class SignedRows(Penalty):
    """A graph on the columns alone. The n rows share one network, each with its last flow."""

    cdef Network network
    cdef double* remembered
    cdef Py_ssize_t slots

    def __init__(self, Graph columns not None, Py_ssize_t n):
        Penalty.__init__(self, n, columns.size)
        self.network, self.screens = Network(), True
        self.network.begin(2 * self.k)
        tie_columns(self.network, columns, 0)
        self.network.allocate()
        tie_columns(self.network, columns, 0)
        self.slots = max(1, min(n, REMEMBERED_FLOW_ENTRIES // (self.network.arcs + 1)))
        self.remembered = self.hold_doubles(np.zeros(self.slots * self.network.arcs))

    cdef inline void recall(self, Py_ssize_t row) noexcept nogil:
        self.network.flows = self.remembered + row % self.slots * self.network.arcs

    cdef double value(self, const double* x) except? -1 nogil:
        cdef Py_ssize_t i
        cdef double size, result = 0
        for i in range(self.live.count):
            size = absolute_sum(x + i * self.k, self.k)
            if size:
                result += size + variation(self.network, x + i * self.k)
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t i
        cdef double anchor = 0
        for i in range(self.live.count):
            self.recall(feature(self.live, i))
            shrink(self.network, x + i * self.k, self.k, &anchor, tau)
        return 0

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        # The largest of the rows' own; a row that is below the largest so far costs one cut.
        cdef Features live = self.live
        cdef Py_ssize_t i, row
        for i in range(live.count):
            if largest_magnitude(v + i * self.k, self.k) > tau:
                row = feature(live, i)
                self.live = Features(&row, 1)
                tau = Penalty.dual_norm_above(self, v + i * self.k, tau)
        self.live = live
        return tau

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        cdef Py_ssize_t j, k = self.k
        cdef double* over = self.spare()
        for j in range(self.n):
            if alive[j]:
                continue
            write_excess(over, gradient.centre + j * k, gradient.radius + j * k, lam, k)
            if largest_magnitude(over, k) > 0:
                self.recall(j)
                load_box(self.network.excess, gradient, j, k, lam, 0)
                self.network.resume(1)
                alive[j] = self.network.cut(0, 2 * k) > 0
        return 0


cdef class SignedGrid(Penalty):
    """Graphs on both the columns and the rows: one network for all live entries.

    An edge to a row outside the network adds its weight to the `anchors` of the row inside.
    """

    cdef Graph columns, rows
    cdef Network network, outskirts
    cdef bint stale
    cdef Py_ssize_t* places
    cdef Py_ssize_t* suspects
    cdef double* anchors
    cdef double* pulls
    cdef unsigned char* listed

    def __init__(self, Graph columns not None, Graph rows not None):
        Penalty.__init__(self, rows.size, columns.size)
        self.columns, self.rows, self.screens, self.stale = columns, rows, True, True
        self.has_faces = True
        self.screen_cost = SCREENED_ARC_NS * rows.starts[self.n] * self.k
        self.network, self.outskirts = Network(), Network()
        self.places, self.suspects = self.integers(self.n), self.integers(self.n)
        self.anchors, self.pulls = self.doubles(self.n), self.doubles(self.n)
        self.listed = <unsigned char*> self.reserve(self.n)

    cdef int restrict(self, Features live) except -1 nogil:
        self.live, self.stale = live, True
        return 0

    cdef int refresh(self) except -1 nogil:
        if self.stale:
            self.lay_out(self.network, self.live, self.anchors)
            self.stale = False
        return 0

    cdef int lay_out(self, Network network, Features chosen, double* anchors) except -1 nogil:
        cdef Py_ssize_t i
        memset(self.places, -1, self.n * sizeof(Py_ssize_t))
        for i in range(chosen.count):
            self.places[feature(chosen, i)] = i
        network.begin(2 * chosen.count * self.k)
        self.tie_all(network, chosen, anchors)
        network.allocate()
        self.tie_all(network, chosen, anchors)
        return 0

    cdef void tie_all(self, Network network, Features chosen, double* anchors) noexcept nogil:
        cdef Py_ssize_t i, e, t, row, other, k = self.k
        for i in range(chosen.count):
            tie_columns(network, self.columns, i * k)
            row, anchors[i] = feature(chosen, i), 0
            for e in range(self.rows.starts[row], self.rows.starts[row + 1]):
                other = self.places[self.rows.neighbours[e]]
                if other < 0:
                    anchors[i] += fabs(self.rows.weights[e])
                elif other > i:
                    for t in range(k):
                        tie(network, i * k + t, other * k + t, self.rows.weights[e])

    cdef double value(self, const double* x) except? -1 nogil:
        cdef Py_ssize_t i
        self.refresh()
        cdef double result = variation(self.network, x)
        for i in range(self.live.count):
            result += (1 + self.anchors[i]) * absolute_sum(x + i * self.k, self.k)
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        self.refresh()
        return shrink(self.network, x, self.k, self.anchors, tau)

    cdef Py_ssize_t count_edges(self) except -1 nogil:
        self.refresh()
        return self.network.arcs // 2

    cdef int find_face(self, const double* x, Face* face) except -1 nogil:
        """The network, which `count_edges` has refreshed, lends its scratch memory."""
        cdef Py_ssize_t i, arc, size = self.network.nodes // 2, done = 0, found = 0
        cdef int* queue = self.network.queue
        cdef int* paired = self.network.cursors  # by set: the last one to lie above it
        cdef int* sets = <int*> memset(face.sets, -1, size * sizeof(int))
        cdef int entry, node, head, own
        cdef double other
        face.count = face.pair_count = 0
        for i in range(size):
            if x[i] == 0 or sets[i] >= 0:
                continue
            sets[i] = own = face.count
            face.slopes[own], paired[own], queue[found] = 0, -1, i
            face.count, found = own + 1, found + 1
            while done < found:
                entry, done = queue[done], done + 1
                node = 2 * entry + (x[entry] < 0)
                face.slopes[own] += 1 + self.anchors[entry // self.k]
                for arc in range(self.network.starts[node], self.network.starts[node + 1]):
                    head = self.network.heads[arc]
                    other = level_of(x, head) - fabs(x[i])
                    if other:
                        face.slopes[own] -= copysign(self.network.capacities[arc], other)
                    elif sets[head >> 1] < 0:
                        sets[head >> 1], queue[found], found = own, head >> 1, found + 1
        for i in range(found):
            entry = queue[i]
            node, own = 2 * entry + (x[entry] < 0), sets[entry]
            for arc in range(self.network.starts[node], self.network.starts[node + 1]):
                head = self.network.heads[arc]
                if 0 < level_of(x, head) < fabs(x[entry]) and paired[sets[head >> 1]] != own:
                    paired[sets[head >> 1]] = own
                    face.pairs[face.pair_count] = Pair(own, sets[head >> 1])
                    face.pair_count += 1
        return 0

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        # A live row may pull its neighbours either way with the whole weight of their edges.
        cdef Features suspects = Features(self.suspects, self.find_suspects(gradient, lam, alive))
        cdef Py_ssize_t i, width = 2 * self.k
        if suspects.count == 0:
            return 0
        self.lay_out(self.outskirts, suspects, self.pulls)
        for i in range(suspects.count):
            load_box(
                self.outskirts.excess + i * width, gradient, suspects.index[i], self.k, lam,
                self.pulls[i],
            )
        self.outskirts.resume(1)
        while self.revive(self.outskirts.cut(0, self.outskirts.nodes), alive):
            pass
        return 0

    cdef bint revive(self, Py_ssize_t upper, unsigned char* alive) noexcept nogil:
        """Make the rows of the first nodes live, and so without bound. Whether any was not."""
        cdef Py_ssize_t i, node, place, width = 2 * self.k
        cdef bint changed = False
        for i in range(upper):
            place = self.outskirts.order[i] // width
            if not alive[self.suspects[place]]:
                alive[self.suspects[place]] = changed = True
                for node in range(place * width, (place + 1) * width):
                    self.outskirts.excess[node] = INFINITY
        return changed

    cdef Py_ssize_t find_suspects(
        self, Box gradient, double lam, const unsigned char* alive
    ) except -1 nogil:
        """The dead rows that are joined through dead ones to a live row or a gradient above lam."""
        cdef Py_ssize_t j, e, other, count = 0, done = 0
        write_excess(self.spare(), gradient.centre, gradient.radius, lam, self.n * self.k)
        memcpy(self.listed, alive, self.n)
        flag_nonzero_rows(self.listed, self.spare(), self.n, self.k)
        for j in range(self.n):
            self.suspects[count] = j
            count += self.listed[j]
        while done < count:
            j = self.suspects[done]
            for e in range(self.rows.starts[j], self.rows.starts[j + 1]):
                other = self.rows.neighbours[e]
                if not self.listed[other]:
                    self.listed[other], self.suspects[count] = True, other
                    count += 1
            done += 1
        count = 0
        for j in range(self.n):
            self.suspects[count] = j
            count += self.listed[j] > alive[j]
        return count
