"""The columns of a table as blocks."""

cimport cython

from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.core.features cimport Features
from slep._ext.penalties.column_norms cimport ColumnNorms, column_end


@cython.final
cdef class ColumnBlocks(Blocks):
    cdef ColumnNorms penalty

    def __init__(self, ColumnNorms penalty not None):
        Blocks.__init__(self, penalty.n)
        self.penalty = penalty

    cdef int cut(self, Features live) except -1 nogil:
        cdef Py_ssize_t i
        self.live, self.count, self.starts[0] = live, 0, 0
        for i in range(live.count):
            self.order[i] = i
        while self.starts[self.count] < live.count:
            self.starts[self.count + 1] = column_end(
                self.penalty.columns, live, self.starts[self.count]
            )
            self.count += 1
        return 0

    cdef int prox(self, Py_ssize_t block, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t first = self.starts[block]
        self.penalty.restrict(Features(self.live.index + first, self.starts[block + 1] - first))
        return self.penalty.prox(x, tau)

    cdef int rest(self) except -1 nogil:
        return self.penalty.restrict(self.live)
