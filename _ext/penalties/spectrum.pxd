from slep._ext.core.blas cimport Matrix
from slep._ext.core.workspace cimport Workspace


cdef enum Rule:
    SHRINK  # σ becomes max(σ - tau, 0)
    CLIP  # σ becomes min(σ, tau)
    POLAR  # σ becomes 1


cdef class Spectrum(Workspace):
    cdef readonly int rows, columns
    cdef int order, rank, work_size
    cdef bint well_conditioned
    cdef double* sigma
    cdef double* square
    cdef double* oblong
    cdef double* work
    cdef int* integer_work
    cdef Matrix left, right
    cdef readonly double norm

    cdef int transform(self, double* x, Rule rule, double tau) except -1 nogil
    cdef double trace_norm(self, const double* x) except -1 nogil
    cdef double spectral_norm(self, const double* x) except -1 nogil

    cdef bint decompose_gram(self, const double* x, char* job, double floor=*) noexcept nogil
    cdef int eigenvalues_within(self, double low, double high) noexcept nogil
    cdef int decompose(self, double* x, char* job) except -1 nogil
    cdef int singular_values(self, const double* x) except -1 nogil
    cdef bint resolves(self, double tau) noexcept nogil
    cdef void factor_by_gram(self, const double* x, Rule rule, double tau) noexcept nogil
    cdef void factor_by_svd(self, Rule rule, double tau) noexcept nogil
