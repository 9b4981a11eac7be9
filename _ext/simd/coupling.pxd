cdef void add_moves(
    float* step, const float* now, const float* before, double* out, Py_ssize_t size
) noexcept nogil
cdef void round_products(
    float* out, float* copy, const double* a, const double* b, Py_ssize_t size
) noexcept nogil
