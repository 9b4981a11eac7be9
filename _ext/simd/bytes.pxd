from libc.stdint cimport int8_t, int16_t, int32_t

from slep._ext.core.layout cimport Layout


cdef enum:
    PADDING = 32  # lengths are multiples of this
    LARGEST_WORD = 4095
    BAND = 512  # the columns of a row-major matrix that are rounded together


cdef struct Band:
    # Some columns that are read a row at a time.
    Py_ssize_t size
    double[BAND] centres, factors
    int32_t[BAND] peaks  # the largest magnitude, rounded but not clipped
    float[BAND] errors  # Σ(entry·factor - byte)²
    int8_t[PADDING][BAND] tile  # the last rows rounded


cdef double round_to_bytes(
    int8_t* out, const double* a, double factor, Py_ssize_t size
) noexcept nogil
cdef void round_row(
    Band* band, Py_ssize_t i, const double* row, double scale, const double* upcoming
) noexcept nogil
cdef void write_tile(const Band* band, int8_t* columns, Py_ssize_t stride) noexcept nogil
cdef void correlate_bytes(
    const int8_t* columns, Py_ssize_t count, Layout layout, const int16_t* words, double* out
) noexcept nogil
