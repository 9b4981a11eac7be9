cdef struct Fitted:
    # The means of some samples, whose logarithms are predictors + intercept - normalisers.
    Py_ssize_t size
    const double* weights
    const double* means
    const double* slope
    const double* predictors
    double intercept
    const double* normalisers  # or NULL


cdef double divergence(Fitted fitted, const double* dual, double scale, double value) noexcept nogil
