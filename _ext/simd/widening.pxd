from libc.stdint cimport int8_t, uint8_t

ctypedef fused narrow:
    float
    int8_t
    uint8_t


cdef enum Kind:
    SINGLE
    SIGNED_BYTE
    UNSIGNED_BYTE


cdef void widen(
    double* out, Kind kind, const void* values, Py_ssize_t first, Py_ssize_t step, Py_ssize_t count
) noexcept nogil
