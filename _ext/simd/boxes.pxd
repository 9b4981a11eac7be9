cdef void store_cosines(
    float* out, const double* gradient, const double* norms, const double* factors,
    Py_ssize_t size, Py_ssize_t period,
) noexcept nogil
cdef void combine_cosines(
    float* out, const float* cosines, Py_ssize_t stride, const float* weights, Py_ssize_t period,
    Py_ssize_t count, Py_ssize_t size,
) noexcept nogil
cdef void write_box(
    double* centre, double* radius, const float* cosines, const double* norms,
    const double* lengths, const double* distances, Py_ssize_t size,
) noexcept nogil
cdef double squared_tail(const double* v, double cut, Py_ssize_t size) noexcept nogil
cdef void narrow_box(
    double* radius, const double* norms, const float* widths, const double* margins,
    const double* cuts, const double* tails, Py_ssize_t size,
) noexcept nogil
cdef void widen_box(
    double* radius, const double* norms, const float* errors, const double* lengths,
    Py_ssize_t size,
) noexcept nogil
cdef void flag_outside(
    unsigned char* flags, const double* centre, const double* radius, double low, double high,
    Py_ssize_t size,
) noexcept nogil
cdef void write_excess(
    double* out, const double* centre, const double* radius, double cut, Py_ssize_t size
) noexcept nogil
cdef void flag_nonzero_rows(
    unsigned char* flags, const double* x, Py_ssize_t n, Py_ssize_t k
) noexcept nogil
