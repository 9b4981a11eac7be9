from slep._ext.designs.design cimport Design
from slep._ext.penalties.penalty cimport Box
from slep._ext.workspace cimport Workspace


cdef class GradientBound(Workspace):
    cdef Design design
    cdef readonly Py_ssize_t kept, passes
    cdef double cost
    cdef const double* norms
    cdef double* distances

    cdef Py_ssize_t period
    cdef double* residuals
    cdef float* cosines
    cdef double* gram
    cdef double* lengths
    cdef double* remainder
    cdef float* weights
    cdef float* combined
    cdef double* tiled
    cdef double* centre
    cdef double* radius

    cdef void remember(self, const double* r, const double* gradient) noexcept nogil
    cdef void fit(self, const double* r) noexcept nogil
    cdef Box box(self, const double* reach) noexcept nogil
    cdef void fit_task(self, const double* r, Py_ssize_t task) noexcept nogil
