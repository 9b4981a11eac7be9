from slep._ext.core.features cimport Features
from slep._ext.penalties.nesting cimport Nesting
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.simd.forests cimport Forest


cdef class NestedNorms(Penalty):
    cdef Nesting nesting
    cdef readonly double l1
    cdef Forest forest
    cdef double* scratch

    cdef int set_up(
        self, Nesting nesting, Py_ssize_t n, Py_ssize_t k, double l1, Py_ssize_t lanes
    ) except -1
    cdef Py_ssize_t vectors(self, Py_ssize_t rows) noexcept nogil


cdef class Tree(NestedNorms):
    cdef Forest whole, part
    cdef int* renumbered

    cdef int plant(self, Nesting nesting, Py_ssize_t k, double l1) except -1
    cdef void cut_out(self, Features live) noexcept nogil
