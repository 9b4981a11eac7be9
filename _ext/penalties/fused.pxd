from slep._ext.penalties.penalty cimport Penalty


cdef class Fused(Penalty):
    cdef readonly double l1, fusion
    cdef Py_ssize_t* places  # of the live features in the chain
    cdef double* chain
    cdef Py_ssize_t chain_length
    cdef double* scratch

    cdef void spread(self, const double* x) noexcept nogil
