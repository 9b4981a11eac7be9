cdef struct Counts:
    Py_ssize_t size
    const double* prediction
    const double* y
    const double* logs  # of y, and 0 where y is 0
    const double* weights
    double* means


cdef double poisson_means(Counts counts, double intercept) noexcept nogil
cdef double poisson_loss(
    Counts counts, double intercept, double shift, double factor, double* slope
) noexcept nogil
cdef void poisson_curvature(Counts counts, double least, double* out) noexcept nogil
cdef void logarithms(double* values, Py_ssize_t size) noexcept nogil
cdef void weighted_exponentials(
    double* out, const double* exponents, const double* weights, Py_ssize_t size
) noexcept nogil
cdef double weighted_logs(
    const double* ratios, const double* weights, Py_ssize_t size
) noexcept nogil
