from slep._ext.certified.inner.anderson cimport Anderson
from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.inner.momentum cimport Momentum
from slep._ext.certified.inner.sweep_order cimport SweepOrder


cdef class GramDescent(Momentum):
    cdef Blocks blocks
    cdef Anderson anderson
    cdef SweepOrder sweep_order
    cdef Arena vectors
    cdef Py_ssize_t revision
    cdef double* stacked
    cdef double* gradient

    cdef int make_vectors(self) except -1 nogil
    cdef int descend(self, double* z, Py_ssize_t turns, StoppingRule* rule) except -1 nogil
    cdef double rise(self) except? -1 nogil
    cdef int spread_step(self, double* step) except -1 nogil
    cdef double sweep(self, double* moves) except -1 nogil
