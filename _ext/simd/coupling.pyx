"""From single precision to double and back, around a product with a loss's Hessian."""


cdef void add_moves(
    float* step, const float* now, const float* before, double* out, Py_ssize_t size
) noexcept nogil:
    """step += now - before, with a copy in `out`."""
    cdef Py_ssize_t i
    for i in range(size):
        step[i] += now[i] - before[i]
        out[i] = step[i]


cdef void round_products(
    float* out, float* copy, const double* a, const double* b, Py_ssize_t size
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        out[i] = copy[i] = <float> (a[i] * b[i])
