from slep._ext.certified.losses.loss cimport Loss
from slep._ext.core.workspace cimport Workspace


cdef class Coupling(Workspace):
    cdef Loss loss
    cdef const Py_ssize_t* starts
    cdef Py_ssize_t length
    cdef double* hessian
    cdef double* inverses
    cdef double* product
    cdef float* earlier

    cdef void freeze(self, const float* weights, double scale) noexcept nogil
    cdef void apply(self, float* change) noexcept nogil
    cdef void adopt(self, const float* change) noexcept nogil
