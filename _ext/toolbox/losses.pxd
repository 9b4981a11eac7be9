from slep._ext.core.layout cimport Rows
from slep._ext.core.workspace cimport Workspace


cdef class Loss(Workspace):
    cdef readonly Py_ssize_t length, intercepts
    cdef readonly double factor
    cdef const double* y

    cdef double value(self, const double* prediction, const double* c) except? -1 nogil
    cdef double slope(
        self, const double* prediction, const double* c, double* out, double* c_slope
    ) except? -1 nogil
    cdef void turn_to_slope(self, Rows rows, double* entries, double c) noexcept nogil
    cdef double curvature(
        self, const double* old, const double* new, const double* slope, double rise
    ) noexcept nogil
    cdef double cancelled(
        self, const double* old, const double* new, const double* slope, double values
    ) noexcept nogil


cdef class Squares(Loss):
    pass


cdef class Logistic(Loss):
    cdef const double* weights
    cdef const Py_ssize_t* starts
