cdef double weighted_squares(
    const double* prediction, double intercept, const double* y, const double* weights,
    Py_ssize_t size, double* slope,
) noexcept nogil
cdef double logistic_curvature(
    const double* slope, const double* weights, Py_ssize_t size, double least, double* out
) noexcept nogil
