cdef enum:
    # The columns of a strip.
    STRIP = 64


cdef struct Subsample:
    # Some rows of a matrix of `width` columns. Each strip holds all m rows, one after the other.
    const double* strips
    const float* rough  # the same in single precision
    Py_ssize_t m, width
    const Py_ssize_t* rows
    Py_ssize_t count


cdef void take_sums(
    Subsample A, const double* y, double* sums, double* squares, double* products
) noexcept nogil
cdef void correlate_roughly(
    Subsample A, const float* r, double factor, const double* scale, double* out
) noexcept nogil
cdef Py_ssize_t list_above(
    const double* values, double level, Py_ssize_t n, Py_ssize_t* index
) noexcept nogil


cdef inline Py_ssize_t column_start(Subsample A, Py_ssize_t j) noexcept nogil:
    """The column's entries lie STRIP apart."""
    return j // STRIP * STRIP * A.m + j % STRIP
