cdef double power_sum(const double* v, Py_ssize_t n, double unit, double q) noexcept nogil
cdef double power_prox(
    double* v, Py_ssize_t n, double rho, double q, double dual, double* scratch
) noexcept nogil
