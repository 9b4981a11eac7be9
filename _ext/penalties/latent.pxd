from slep._ext.penalties.multipliers cimport Multipliers, WeightedSet
from slep._ext.penalties.penalty cimport Penalty


cdef class Latent(Penalty):
    cdef readonly Py_ssize_t count
    cdef const Py_ssize_t* starts
    cdef const int* owners
    cdef WeightedSet* groups  # on all features
    cdef const unsigned char* is_free
    cdef double heaviest
    cdef double* lengths
    cdef Multipliers problem
    cdef bint stale
    cdef int* places
    cdef Py_ssize_t* ends

    cdef void refresh(self) noexcept nogil
    cdef double load(self, const double* x) noexcept nogil
    cdef double split(self, const double* x, double tau) except -1 nogil
