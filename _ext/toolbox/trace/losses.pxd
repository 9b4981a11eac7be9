from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.spectrum cimport Spectrum


cdef struct Point:
    double* u  # W in C order, then the intercept if there is one
    double* image


cdef class Loss(Workspace):
    cdef readonly Py_ssize_t rows, columns, size, image_size

    cdef int apply(self, Point point, Spectrum factors) except -1 nogil
    cdef int gradient(self, const double* image, double* out) except -1 nogil
    cdef double value(self, Point point, double penalty) except? -1 nogil
    cdef double excess(self, Point point, Point search, const double* delta) except? -1 nogil
