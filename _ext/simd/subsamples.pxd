cdef enum:
    # The columns of a strip, and the vectors that one product takes.
    STRIP = 24
    VECTORS = 8


cdef struct Subsample:
    # Some rows of a matrix of `width` columns. Each strip holds all m rows, one after the other.
    const double* strips
    Py_ssize_t m, width
    const Py_ssize_t* rows
    Py_ssize_t count


cdef void take_sums(
    Subsample A, const double* y, double* sums, double* squares, double* products
) noexcept nogil
cdef void multiply_vectors(
    Subsample A, const double* vectors, const double* scale, double* out
) noexcept nogil
cdef void subtract_rows(
    double* out, const double* start, const double* matrix, Py_ssize_t width,
    const Py_ssize_t* rows, const double* factors, Py_ssize_t count,
) noexcept nogil
cdef Py_ssize_t list_above(
    const double* values, double level, Py_ssize_t width, Py_ssize_t* index
) noexcept nogil
