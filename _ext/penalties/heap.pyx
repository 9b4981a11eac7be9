"""The order constraint of a tree: no entry may exceed its parent (Liu, Sun and Ye 2011)."""

cimport numpy as cnp
from libc.math cimport INFINITY

from slep._ext.core.features cimport Features
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.penalties.thresholds cimport sloped_threshold
from slep._ext.simd.vectors cimport total

cnp.import_array()

cdef enum:
    NONE = -1


cdef struct Run:
    double summed, size


cdef class Heap(Penalty):
    """Σx_j on the cone of max-heaps of a tree, which are ≥ 0 unless `nonnegative` is false.

    `parents` holds the parent of each node, and -1 at the root. A node that is not 0 has no
    ancestor that is, so the live nodes are a tree too.
    """

    def __init__(self, parents, bint nonnegative=True):
        cdef cnp.ndarray given = cnp.PyArray_FROMANY(
            parents, cnp.NPY_INTP, 1, 1, cnp.NPY_ARRAY_IN_ARRAY
        )
        cdef const Py_ssize_t* above = <Py_ssize_t*> cnp.PyArray_DATA(given)
        cdef Py_ssize_t j, n = given.shape[0]
        cdef bint is_numbered_down
        Penalty.__init__(self, n)
        self.floor = 0 if nonnegative else -INFINITY
        self.screens = nonnegative
        self.edges = self.live_edges = <Edge*> self.reserve(2 * n * sizeof(Edge))
        self.restricted = self.edges + n
        self.blocks = <Block*> self.reserve(n * sizeof(Block))
        self.is_chain = self.is_star = is_numbered_down = True
        for j in range(n):
            self.edges[n - 1 - j] = Edge(j, above[j])
            self.is_chain &= above[j] == j - 1
            self.is_star &= above[j] == min(j - 1, 0)
            is_numbered_down &= NONE <= above[j] < j
        if not is_numbered_down:
            sort_edges(self.edges, above, n, <Py_ssize_t*> self.blocks)

    cdef int restrict(self, Features live) except -1 nogil:
        # positions[-1], for the root's parent, is NONE too.
        cdef Py_ssize_t* positions = <Py_ssize_t*> self.blocks + 1
        cdef Py_ssize_t i, count = 0
        cdef Edge edge
        self.live = live
        self.live_edges = self.edges if live.index == NULL else self.restricted
        if live.index == NULL:
            return 0
        for i in range(-1, self.n):
            positions[i] = NONE
        for i in range(live.count):
            positions[live.index[i]] = i
        for i in range(self.n):
            edge = self.edges[i]
            if positions[edge.node] != NONE:
                self.restricted[count] = Edge(positions[edge.node], positions[edge.parent])
                count += 1
        return 0

    cdef double value(self, const double* x) except? -1 nogil:
        return total(x, self.live.count)

    cdef int prox(self, double* x, double tau) except -1 nogil:
        """Isotonic regression of x - tau, by pooling with heaps (Pardalos and Xue 1999)."""
        cdef Block* blocks = self.blocks
        cdef Py_ssize_t i, count = self.live.count
        cdef double floor = self.floor
        cdef Edge edge
        if self.is_chain:
            pool_chain(x, count, tau, floor, <Run*> blocks)
            return 0
        if self.is_star and count:
            pool_star(x, count, tau, floor, <double*> blocks)
            return 0
        for i in range(count):
            x[i] -= tau
            blocks[i] = Block(1, NONE, NONE, NONE)
        for i in range(count):
            edge = self.live_edges[i]
            pool(blocks, x, edge.node)
            # A block at or under the floor cannot lift another above it.
            if x[edge.node] > floor and edge.parent != NONE:
                blocks[edge.parent].below = meld(blocks, x, blocks[edge.parent].below, edge.node)
        # Each node takes the least mean on its way to the root.
        for i in reversed(range(count)):
            edge = self.live_edges[i]
            x[edge.node] = max(floor, x[edge.node])
            if edge.parent != NONE:
                x[edge.node] = min(x[edge.node], x[edge.parent])
        return 0

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        """A subtree stays 0 if no connected set that holds its root has Σ (-g_j - lam) > 0."""
        cdef double* gains = <double*> self.blocks + 1  # gains[-1] is above the root
        cdef Py_ssize_t i, n = self.n
        cdef Edge edge
        gains[NONE] = 0
        for i in range(n):
            gains[i] = INFINITY if alive[i] else gradient.radius[i] - gradient.centre[i] - lam
        for i in range(n):
            edge = self.edges[i]
            gains[edge.parent] += max(gains[edge.node], 0.0)
        for i in reversed(range(n)):
            edge = self.edges[i]
            if edge.parent == NONE or alive[edge.parent]:
                alive[edge.node] |= gains[edge.node] > 0
        return 0


cdef int sort_edges(
    Edge* edges, const Py_ssize_t* parents, Py_ssize_t n, Py_ssize_t* waiting
) except -1:
    """List each node with its parent, after all its children. `waiting` is scratch."""
    cdef Py_ssize_t j, node, count = 0
    for j in range(n):
        waiting[j] = 0
    for j in range(n):
        if not NONE <= parents[j] < n:
            raise ValueError(f"parents holds {parents[j]}; its entries must be -1 to {n - 1}")
        if parents[j] != NONE:
            waiting[parents[j]] += 1
    # From the last node down, as far as possible, since that reads memory in order.
    for j in reversed(range(n)):
        node = j
        while node >= j and waiting[node] == 0:
            edges[count] = Edge(node, parents[node])
            count += 1
            node = parents[node]
            if node != NONE:
                waiting[node] -= 1
    if count < n:
        raise ValueError("parents holds a cycle; it must describe a tree")
    return 0


cdef void pool_chain(double* x, Py_ssize_t n, double tau, double floor, Run* runs) noexcept nogil:
    """Pool adjacent violators. A stack serves for the heaps, and takes under half their time."""
    cdef Py_ssize_t i, start = 0, count = 0, run
    cdef double summed, size, level = INFINITY
    for i in range(n):
        summed, size = x[i] - tau, 1
        while count and runs[count - 1].summed * size < summed * runs[count - 1].size:
            count -= 1
            summed += runs[count].summed
            size += runs[count].size
        runs[count] = Run(summed, size)
        count += 1
    for run in range(count):
        level = min(level, max(floor, runs[run].summed / runs[run].size))
        for i in range(start, start + <Py_ssize_t> runs[run].size):
            x[i] = level
        start += <Py_ssize_t> runs[run].size


cdef void pool_star(
    double* x, Py_ssize_t n, double tau, double floor, double* scratch
) noexcept nogil:
    """The root rises to the t with t - x_0 = Σ max(x_j - t, 0), and caps the leaves."""
    cdef double level = sloped_threshold(x + 1, n - 1, -x[0], 1, scratch)
    cdef Py_ssize_t i
    x[0] = level
    for i in range(n):
        x[i] = max(floor, min(x[i], level) - tau)


cdef inline void pool(Block* blocks, double* means, Py_ssize_t node) noexcept nogil:
    """Let a node's block absorb the highest block below it for as long as that is higher."""
    cdef Py_ssize_t top = blocks[node].below
    cdef double size = 1, mean = means[node], summed = mean
    while top != NONE and means[top] > mean:
        size += blocks[top].size
        summed += blocks[top].size * means[top]
        mean = summed / size
        top = meld(blocks, means, without_top(blocks, means, top), blocks[top].below)
    means[node] = mean
    blocks[node].size = size
    blocks[node].below = top


cdef inline Py_ssize_t meld(
    Block* blocks, const double* means, Py_ssize_t first, Py_ssize_t second
) noexcept nogil:
    if first == NONE or second == NONE:
        return max(first, second)
    cdef Py_ssize_t high = second if means[second] > means[first] else first
    cdef Py_ssize_t low = first + second - high
    blocks[low].sibling = blocks[high].child
    blocks[high].child = low
    return high


cdef inline Py_ssize_t without_top(
    Block* blocks, const double* means, Py_ssize_t top
) noexcept nogil:
    """Meld the children of a heap's top in pairs, then the pairs from the last to the first."""
    cdef Py_ssize_t first = blocks[top].child, second, following, pairs = NONE, result = NONE
    while first != NONE:
        second = blocks[first].sibling
        following = NONE if second == NONE else blocks[second].sibling
        first = meld(blocks, means, first, second)
        blocks[first].sibling = pairs
        pairs, first = first, following
    while pairs != NONE:
        following = blocks[pairs].sibling
        result = meld(blocks, means, result, pairs)
        pairs = following
    return result
