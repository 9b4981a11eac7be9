from slep._ext.penalties.penalty cimport Penalty


cdef class WeightedL1(Penalty):
    cdef const double* weights
    cdef Py_ssize_t row_step, task_step
    cdef bint is_plain

    cdef double weight(self, Py_ssize_t entry) noexcept nogil
