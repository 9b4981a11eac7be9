cdef double simplex_threshold(
    const double* v, Py_ssize_t n, double z, double* scratch
) noexcept nogil
cdef double sloped_threshold(
    const double* v, Py_ssize_t n, double z, double slope, double* scratch
) noexcept nogil
cdef double l1_ball_threshold(
    const double* v, Py_ssize_t n, double z, double* scratch
) noexcept nogil
