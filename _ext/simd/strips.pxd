cdef struct Strip:
    # A column's entries in one task, in single precision.
    const float* values
    const int* rows  # NULL if dense, and then the size is a multiple of PADDING
    Py_ssize_t size


cdef enum:
    PADDING = 16


cdef void correlate_strips(
    const Strip* strips, Py_ssize_t count, const float* u, const float* weights, double* out
) noexcept nogil
cdef void add_strips(
    const Strip* strips, Py_ssize_t count, const double* factors, float* u
) noexcept nogil
cdef void mix_singles(
    float* out, const float* vectors, Py_ssize_t size, const double* factors, Py_ssize_t count
) noexcept nogil
