cdef void decode(
    double* out, const unsigned char* codes, Py_ssize_t m, const double* coding
) noexcept nogil
