from slep._ext.penalties.penalty cimport Penalty


cdef class Ball(Penalty):
    cdef readonly double radius
    cdef readonly bint nonnegative
    cdef double* lengths
    cdef double* scratch
