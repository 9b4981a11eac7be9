from slep._ext.core.layout cimport Rows


cdef enum:
    # The samples whose codes are read at once. A span of samples starts at a multiple of it.
    WORD = 16


cdef struct Marker:
    # As in a .bed file, sample i lies in bits 2(i % 4) and 2(i % 4) + 1 of byte i // 4.
    const unsigned char* codes
    double[4] values  # what each code stands for


cdef void decode(double* out, const Marker* marker, Rows rows) noexcept nogil
cdef void decode_listed(
    double* out, const Marker* marker, const Py_ssize_t* samples, Py_ssize_t count
) noexcept nogil
cdef void correlate_markers(
    const Marker* markers, Py_ssize_t count, Rows span, Py_ssize_t vectors, const double* r,
    double* out,
) noexcept nogil
cdef void add_markers(
    const Marker* markers, Py_ssize_t count, Rows span, double* out
) noexcept nogil
