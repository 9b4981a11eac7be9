"""Cut the live features into blocks over which a penalty is a sum."""

from libc.string cimport memset

from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.penalties.tree cimport Tree
from slep._ext.simd.forests cimport Forest, forest_prox, forest_value
from slep._ext.simd.vectors cimport absolute_sum, soft_threshold


cdef class Blocks(Workspace):
    """After `cut`, block b is the live positions order[starts[b]:starts[b + 1]], which ascend.

    Blocks that overlap have `keys` beside `order`: a number below `size` for each pair of a block
    and a feature, which stays the same from cut to cut.
    """

    def __init__(self, Py_ssize_t size):
        self.size, self.starts, self.order = size, self.integers(size + 2), self.integers(size)

    cdef int cut(self, Features live) except -1 nogil:
        """The penalty has been restricted to these features."""
        raise NotImplementedError

    cdef int prox(self, Py_ssize_t block, double* x, double tau) except -1 nogil:
        """The proximal point of the block's term, on the block's rows."""
        raise NotImplementedError

    cdef double value(self, Py_ssize_t block, const double* x) except? -1 nogil:
        """The block's term. Only `GroupDescent` needs it."""
        raise NotImplementedError

    cdef int rest(self) except -1 nogil:
        """To be called after `prox`, before the penalty itself is used. Most have nothing to do."""
        return 0


cdef class RowBlocks(Blocks):
    """For a penalty with one term per row."""

    cdef Penalty penalty

    def __init__(self, Penalty penalty not None):
        Blocks.__init__(self, penalty.n)
        self.penalty = penalty

    cdef int cut(self, Features live) except -1 nogil:
        cdef Py_ssize_t i
        self.live, self.count = live, live.count
        for i in range(live.count):
            self.starts[i] = self.order[i] = i
        self.starts[live.count] = live.count
        return 0

    cdef int prox(self, Py_ssize_t block, double* x, double tau) except -1 nogil:
        self.penalty.restrict(Features(self.live.index + block, 1))
        return self.penalty.prox(x, tau)

    cdef int rest(self) except -1 nogil:
        return self.penalty.restrict(self.live)


cdef class OneBlock(Blocks):
    """For any penalty."""

    cdef Penalty penalty

    def __init__(self, Penalty penalty not None):
        Blocks.__init__(self, penalty.n)
        self.penalty = penalty

    cdef int cut(self, Features live) except -1 nogil:
        cdef Py_ssize_t i
        self.live, self.count = live, 1
        for i in range(live.count):
            self.order[i] = i
        self.starts[0], self.starts[1] = 0, live.count
        return 0

    cdef int prox(self, Py_ssize_t block, double* x, double tau) except -1 nogil:
        return self.penalty.prox(x, tau)


cdef class TreeBlocks(Blocks):
    """The largest groups of positive weight in a tree, and one block for each feature in none."""

    cdef Tree tree
    cdef bint nonnegative
    cdef Forest* forests  # one per block, whose arrays are slices of those of `pool`
    cdef Forest pool
    cdef double* scratch
    cdef Py_ssize_t* block_of  # by node; -1 for none
    cdef Py_ssize_t* local  # by node: its number within its block
    cdef Py_ssize_t capacity

    def __init__(self, Tree tree not None, bint nonnegative):
        Blocks.__init__(self, tree.n)
        self.tree, self.nonnegative = tree, nonnegative

    cdef int grow(self, Py_ssize_t size) except -1:
        self.capacity = size
        self.forests = <Forest*> self.reserve(size * sizeof(Forest))
        self.pool.weights, self.scratch = self.doubles(size), self.doubles(size)
        self.pool.parents, self.pool.owners = <int*> self.integers(size), <int*> self.integers(size)
        self.pool.starts = self.integers(2 * size)
        self.block_of, self.local = self.integers(size), self.integers(size)
        return 0

    cdef int cut(self, Features live) except -1 nogil:
        cdef const Forest* whole = &self.tree.forest
        if max(whole.nodes, live.count) >= self.capacity:
            with gil:
                self.grow(2 * max(whole.nodes, live.count) + 64)
        self.live = live
        self.find_blocks(whole)
        self.share_out()
        self.fill(whole)
        return 0

    cdef void find_blocks(self, const Forest* whole) noexcept nogil:
        """Number them, and count the nodes, runs and rows of each."""
        cdef Py_ssize_t node, run, block, rows, k = self.tree.k
        self.block_of[whole.nodes], self.count = -1, 0
        for node in range(whole.nodes - 1, -1, -1):
            block = self.block_of[whole.parents[node]]
            if block < 0 and whole.weights[node] > 0:
                block, self.count = self.count, self.count + 1
            self.block_of[node] = block
        memset(self.forests, 0, self.live.count * sizeof(Forest))
        memset(self.starts, 0, (self.live.count + 2) * sizeof(Py_ssize_t))
        for node in range(whole.nodes):
            if self.block_of[node] >= 0:
                self.block_of[node] = block = self.count - 1 - self.block_of[node]
                self.local[node] = self.forests[block].nodes
                self.forests[block].nodes += 1
        for run in range(whole.runs):
            block = self.block_of[whole.owners[run]]
            rows = (whole.starts[run + 1] - whole.starts[run]) // k
            if block >= 0:
                self.forests[block].runs += 1
                self.starts[block + 1] += rows

    cdef void share_out(self) noexcept nogil:
        """Give each block its slices, and turn the counts of rows into offsets."""
        cdef Py_ssize_t block, nodes = 0, runs = 0
        cdef Forest* forest
        for block in range(self.count):
            forest = self.forests + block
            forest.parents, forest.weights = self.pool.parents + nodes, self.pool.weights + nodes
            forest.owners, forest.starts = self.pool.owners + runs, self.pool.starts + runs + block
            nodes, runs = nodes + forest.nodes, runs + forest.runs
            forest.runs = forest.starts[0] = 0
            self.starts[block + 1] += self.starts[block]

    cdef void fill(self, const Forest* whole) noexcept nogil:
        cdef Py_ssize_t node, run, block, parent, row, first, stop, place, k = self.tree.k
        cdef Forest* forest
        for node in range(whole.nodes):
            if self.block_of[node] >= 0:
                forest, parent = self.forests + self.block_of[node], whole.parents[node]
                forest.weights[self.local[node]] = whole.weights[node]
                forest.parents[self.local[node]] = (
                    self.local[parent] if self.block_of[parent] >= 0 else forest.nodes
                )
        for run in range(whole.runs):
            block = self.block_of[whole.owners[run]]
            first, stop = whole.starts[run] // k, whole.starts[run + 1] // k
            if block < 0:
                for row in range(first, stop):
                    self.order[self.starts[self.count]] = row
                    self.starts[self.count + 1] = self.starts[self.count] + 1
                    self.count += 1
                continue
            forest = self.forests + block
            place = self.starts[block] + forest.starts[forest.runs] // k - first
            for row in range(first, stop):
                self.order[place + row] = row
            forest.owners[forest.runs] = self.local[whole.owners[run]]
            forest.starts[forest.runs + 1] = forest.starts[forest.runs] + (stop - first) * k
            forest.runs += 1

    cdef int prox(self, Py_ssize_t block, double* x, double tau) except -1 nogil:
        cdef const Forest* forest = self.forests + block
        cdef Py_ssize_t size = (self.starts[block + 1] - self.starts[block]) * self.tree.k
        if self.nonnegative:
            clip(x, size)
        if self.tree.l1:
            soft_threshold(x, x, tau * self.tree.l1, size)
        if forest.nodes > 1:
            forest_prox(forest, x, 1, tau, self.scratch)
        elif forest.nodes:
            shorten(x, size, tau * forest.weights[0])
        return 0

    cdef double value(self, Py_ssize_t block, const double* x) except? -1 nogil:
        cdef const Forest* forest = self.forests + block
        cdef Py_ssize_t size = (self.starts[block + 1] - self.starts[block]) * self.tree.k
        cdef double norms = forest_value(forest, x, 1, self.scratch) if forest.nodes else 0
        return norms + self.tree.l1 * absolute_sum(x, size)
