from slep._ext.features cimport Features
from slep._ext.penalties.nesting cimport Nesting
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.simd.forests cimport Forest


cdef class NestedNorms(Penalty):
    cdef Nesting nesting
    cdef readonly double l1
    cdef Forest forest
    cdef double* scratch

    cdef Py_ssize_t vectors(self, Py_ssize_t rows) noexcept nogil


cdef class Tree(NestedNorms):
    cdef Forest whole, part
    cdef int* renumbered

    cdef void cut_out(self, Features live) noexcept nogil
