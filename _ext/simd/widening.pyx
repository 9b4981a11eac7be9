"""Convert numbers of fewer bytes to doubles."""


cdef inline void convert(
    double* out, const narrow* values, Py_ssize_t step, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    if step == 1:
        for i in range(count):
            out[i] = values[i]
    else:
        for i in range(count):
            out[i] = values[i * step]


cdef void widen(
    double* out, Kind kind, const void* values, Py_ssize_t first, Py_ssize_t step, Py_ssize_t count
) noexcept nogil:
    """out[i] = values[first + i·step]."""
    if kind == SINGLE:
        convert(out, <const float*> values + first, step, count)
    elif kind == SIGNED_BYTE:
        convert(out, <const int8_t*> values + first, step, count)
    else:
        convert(out, <const uint8_t*> values + first, step, count)
