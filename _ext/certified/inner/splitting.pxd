from slep._ext.certified.inner.anderson cimport Anderson
from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.inner.momentum cimport WholeSteps
from slep._ext.certified.iterate cimport Iterate


cdef class Splitting(WholeSteps):
    cdef Anderson anderson
    cdef Arena arena
    cdef Py_ssize_t revision
    cdef double rho
    cdef double* matrices
    cdef double* diagonal
    cdef double* s
    cdef double* fallback
    cdef double* earlier_z
    cdef double* earlier_dual
    cdef double* vector

    cdef int measure(self) except -1 nogil
    cdef bint refactor(self) noexcept nogil
    cdef int iterate(self, double* z, StoppingRule* rule, Py_ssize_t count) except -1 nogil
    cdef double reflect(self, double* z, double* move) except -1 nogil
    cdef void balance(self, const double* z) noexcept nogil


cdef double break_even(Iterate state) noexcept nogil
