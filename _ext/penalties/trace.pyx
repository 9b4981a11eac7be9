"""The trace norm."""

from slep._ext.penalties.penalty cimport Penalty
from slep._ext.penalties.spectrum cimport SHRINK, Spectrum


cdef class TraceNorm(Penalty):
    """The sum of the singular values of x. Every row takes part, so it screens none."""

    cdef Spectrum spectrum

    def __init__(self, Py_ssize_t n, Py_ssize_t k=1):
        super().__init__(n, k)
        self.spectrum = Spectrum(n, k)

    cdef double value(self, const double* x) except? -1 nogil:
        return self.spectrum.trace_norm(x)

    cdef int prox(self, double* x, double tau) except -1 nogil:
        return self.spectrum.transform(x, SHRINK, tau)

    cdef double dual_norm(self, const double* v) except -1 nogil:
        # The margin covers the rounding between two decompositions of one matrix.
        return self.spectrum.spectral_norm(v) * (1 + 1e-13)
