from libc.math cimport INFINITY, fabs, sqrt

from slep._ext.simd.vectors cimport dot, largest_magnitude
from slep._ext.tuning cimport VECTORISED_NORM_ENTRIES


cdef inline double euclidean_norm(const double* v, Py_ssize_t n) noexcept nogil:
    """‖v‖₂, without overflow or underflow."""
    cdef double squares = 0
    cdef Py_ssize_t i
    if n == 1:
        return fabs(v[0])
    if n >= VECTORISED_NORM_ENTRIES:
        squares = dot(v, v, n)
    else:
        for i in range(n):
            squares += v[i] * v[i]
    return sqrt(squares) if 1e-280 < squares < INFINITY else rescaled_norm(v, n)


cdef inline double rescaled_norm(const double* v, Py_ssize_t n) noexcept nogil:
    cdef double largest = largest_magnitude(v, n), squares = 0
    cdef Py_ssize_t i
    if not 0 < largest < INFINITY:
        return largest
    for i in range(n):
        squares += (v[i] / largest) * (v[i] / largest)
    return largest * sqrt(squares)
