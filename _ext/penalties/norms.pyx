"""The Euclidean norm."""

from libc.math cimport INFINITY, sqrt

from slep._ext.simd.vectors cimport dot, largest_magnitude


cdef double euclidean_norm(const double* v, Py_ssize_t n) noexcept nogil:
    """‖v‖₂, without overflow or underflow."""
    cdef double largest, squares = dot(v, v, n)
    cdef Py_ssize_t i
    if 1e-280 < squares < INFINITY:
        return sqrt(squares)
    largest, squares = largest_magnitude(v, n), 0
    if not 0 < largest < INFINITY:
        return largest
    for i in range(n):
        squares += (v[i] / largest) * (v[i] / largest)
    return largest * sqrt(squares)
