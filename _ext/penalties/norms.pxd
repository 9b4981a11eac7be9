cdef double euclidean_norm(const double* v, Py_ssize_t n) noexcept nogil
