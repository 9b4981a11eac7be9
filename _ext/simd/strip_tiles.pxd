from slep._ext.simd.strips cimport Strip


cdef void correlate_tiles(
    const Strip* strips, Py_ssize_t count, const float** vectors, const float** weights,
    Py_ssize_t k, double* out, Py_ssize_t stride, const Strip* ahead,
) noexcept nogil
cdef void add_tiles(
    const Strip* strips, Py_ssize_t count, const double* factors, float** vectors, Py_ssize_t k
) noexcept nogil
