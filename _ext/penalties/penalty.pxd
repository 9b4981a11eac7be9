from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace


cdef struct Box:
    # Each entry of the n x k loss gradient lies within centre ± radius.
    const double* centre
    const double* radius


cdef class Penalty(Workspace):
    cdef readonly Py_ssize_t n, k
    cdef readonly bint screens
    cdef readonly bint is_ball
    cdef readonly double threshold, screen_cost
    cdef Features live
    cdef double* spare_entries

    cdef int restrict(self, Features live) except -1 nogil
    cdef double value(self, const double* x) except? -1 nogil
    cdef int prox(self, double* x, double tau) except -1 nogil
    cdef double dual_norm(self, const double* v) except -1 nogil
    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil
    cdef double* spare(self) except NULL nogil
    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil
    cdef int record(self) except -1 nogil

    cdef int lift(self, const double* x, double* t) except -1 nogil
    cdef double lifted_value(self, const double* t) except? -1 nogil
    cdef int lifted_prox(self, double* x, double* t, double tau) except -1 nogil
