cdef struct Rows:
    # A CSR matrix.
    Py_ssize_t count
    const Py_ssize_t* starts
    const Py_ssize_t* index
    const double* entries


cdef void add_normal_product(double* out, Rows a, const double* x, Py_ssize_t k) noexcept nogil
