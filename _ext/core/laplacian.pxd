cdef void factor_laplacian(double* links, Py_ssize_t k) noexcept nogil
cdef void solve_laplacian(const double* links, double* x, Py_ssize_t k) noexcept nogil
