cdef double dot(const double* a, const double* b, Py_ssize_t n) noexcept nogil
cdef double total(const double* a, Py_ssize_t n) noexcept nogil
cdef double squared_distance(const double* a, const double* b, Py_ssize_t n) noexcept nogil
cdef double dot_with_difference(
    const double* w, const double* a, const double* b, Py_ssize_t n
) noexcept nogil
cdef double absolute_sum(const double* a, Py_ssize_t n) noexcept nogil
cdef double largest_magnitude(const double* a, Py_ssize_t n) noexcept nogil
cdef double largest_difference(const double* a, const double* b, Py_ssize_t n) noexcept nogil
cdef bint all_finite(const double* a, Py_ssize_t n) noexcept nogil
cdef void add_scaled(
    double* out, const double* a, double factor, const double* b, Py_ssize_t n
) noexcept nogil
cdef void extrapolate(
    double* out, const double* now, const double* before, double beta, Py_ssize_t n
) noexcept nogil
cdef void multiply(double* out, const double* a, const double* b, Py_ssize_t n) noexcept nogil
cdef void scale_and_shift(
    double* out, const double* a, double factor, double shift, Py_ssize_t n
) noexcept nogil
cdef void soft_threshold(double* out, const double* a, double cut, Py_ssize_t n) noexcept nogil
