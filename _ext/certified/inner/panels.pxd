from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.penalties.penalty cimport Penalty


cdef enum:
    MOST_ROWS = 16


cdef class Panels(Blocks):
    cdef Penalty penalty
    cdef Py_ssize_t* features  # in the order of the panels

    cdef int prox_of_rows(
        self, Py_ssize_t block, Py_ssize_t first, Py_ssize_t count, double* x, double tau
    ) except -1 nogil
