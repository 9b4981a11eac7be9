"""Blocks of several rows, for a penalty with one term per row."""

cimport cython

from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.core.features cimport Features
from slep._ext.penalties.penalty cimport Penalty


@cython.final
cdef class Panels(Blocks):
    """The rows of a panel lie far apart, since neighbouring columns are often correlated."""

    def __init__(self, Penalty penalty not None):
        Blocks.__init__(self, penalty.n)
        self.penalty, self.features = penalty, self.integers(penalty.n)

    cdef int cut(self, Features live) except -1 nogil:
        cdef Py_ssize_t block, position, slot = 0
        self.live, self.count = live, (live.count + MOST_ROWS - 1) // MOST_ROWS
        for block in range(self.count):
            self.starts[block], position = slot, block
            while position < live.count:
                self.order[slot], self.features[slot] = position, live.index[position]
                slot, position = slot + 1, position + self.count
        self.starts[self.count] = slot
        return 0

    cdef int prox(self, Py_ssize_t block, double* x, double tau) except -1 nogil:
        return self.prox_of_rows(block, 0, self.starts[block + 1] - self.starts[block], x, tau)

    cdef int prox_of_rows(
        self, Py_ssize_t block, Py_ssize_t first, Py_ssize_t count, double* x, double tau
    ) except -1 nogil:
        self.penalty.restrict(Features(self.features + self.starts[block] + first, count))
        return self.penalty.prox(x, tau)

    cdef int rest(self) except -1 nogil:
        return self.penalty.restrict(self.live)
