from libc.stdint cimport int8_t, int16_t

from slep._ext.layout cimport Layout


cdef enum:
    PADDING = 32  # lengths are multiples of this
    LARGEST_WORD = 4095


cdef double round_to_bytes(
    int8_t* out, const double* a, double step, Py_ssize_t size, const double* upcoming
) noexcept nogil
cdef void correlate_bytes(
    const int8_t* columns, Py_ssize_t count, Layout layout, const int16_t* words, double* out
) noexcept nogil
