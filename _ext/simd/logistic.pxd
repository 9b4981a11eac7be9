cdef double logistic_loss(
    const double* prediction, double intercept, const double* labels, const double* weights,
    Py_ssize_t size, double* slope,
) noexcept nogil
cdef void turn_to_logistic_slope(
    double* entries, double intercept, const double* labels, const double* weights, Py_ssize_t size
) noexcept nogil
