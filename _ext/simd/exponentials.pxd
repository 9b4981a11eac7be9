cdef double poisson_loss(
    const double* logs, double shift, const double* y, const double* weights, Py_ssize_t size,
    double* means, double* slope,
) noexcept nogil
cdef void weighted_exponentials(
    double* out, const double* exponents, const double* weights, Py_ssize_t size
) noexcept nogil
cdef double weighted_logs(
    const double* ratios, const double* weights, Py_ssize_t size
) noexcept nogil
