cdef void denoise(
    double* x, const double* v, Py_ssize_t n, double weight, double* scratch
) noexcept nogil
