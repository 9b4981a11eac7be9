from slep._ext.layout cimport Rows


cdef void moments_by_column(
    const double* a, Py_ssize_t stride, Py_ssize_t n, Rows rows, const double* weights,
    double* sums, double* squares,
) noexcept nogil
cdef void moments_by_row(
    const double* a, Py_ssize_t stride, Py_ssize_t n, Rows rows, const double* weights,
    double* sums, double* squares,
) noexcept nogil
