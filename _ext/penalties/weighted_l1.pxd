from slep._ext.penalties.penalty cimport Penalty


cdef class WeightedL1(Penalty):
    cdef const double* weights
    cdef bint is_plain
