cdef void solve_lower(
    const double* factor, Py_ssize_t size, Py_ssize_t stride, double* x
) noexcept nogil
cdef void solve_transposed(
    const double* factor, Py_ssize_t size, Py_ssize_t stride, double* x
) noexcept nogil
cdef void rotate_into(
    double* out, const double* column, double* spill, Py_ssize_t size
) noexcept nogil
cdef Py_ssize_t extend_lower(
    double* factor, Py_ssize_t size, Py_ssize_t stride, double* panel, Py_ssize_t count,
    double kept,
) noexcept nogil
