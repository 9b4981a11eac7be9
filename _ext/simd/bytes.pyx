"""Columns of one byte an entry, and their exact products with short integers."""

from libc.math cimport sqrt
from libc.stdint cimport int8_t, int16_t, int32_t

from slep._ext.layout cimport Layout
from slep._ext.simd.lanes cimport prefetch


cdef double round_to_bytes(
    int8_t* out, const double* a, double step, Py_ssize_t size, const double* upcoming
) noexcept nogil:
    """out = a/step rounded, for |a| ≤ 127·step. Returns an upper bound on ‖a - step·out‖."""
    cdef double factor = 256 / step, squares = 0
    cdef int32_t fine, whole, error, errors
    cdef Py_ssize_t start, i
    for start in range(0, size, 256):
        for i in range(start, min(start + 256, size), 8):
            prefetch(upcoming + i)
        errors = 0
        for i in range(start, min(start + 256, size)):
            fine = <int32_t> (a[i] * factor)  # in 256ths of a step, and off by less than one
            whole = (fine + 128) >> 8
            error = fine - 256 * whole
            out[i] = <int8_t> whole
            errors += error * error
        squares += errors
    return (sqrt(squares) + sqrt(<double> size)) / factor


cdef inline void dot_four(
    const int8_t* columns, Py_ssize_t stride, const int16_t* words, Py_ssize_t size, double* out
) noexcept nogil:
    cdef int32_t first, second, third, fourth
    cdef Py_ssize_t start, i, column
    for i in range(4):
        out[i] = 0
    for start in range(0, size, 4096):  # 4096·127·LARGEST_WORD < 2³¹
        for i in range(start, min(start + 4096, size), 64):
            for column in range(8, 12):
                prefetch(columns + column * stride + i)
        first = second = third = fourth = 0
        for i in range(start, start + min(4096, size - start) // PADDING * PADDING):
            first += <int16_t> columns[i] * words[i]
            second += <int16_t> columns[stride + i] * words[i]
            third += <int16_t> columns[2 * stride + i] * words[i]
            fourth += <int16_t> columns[3 * stride + i] * words[i]
        out[0] += first
        out[1] += second
        out[2] += third
        out[3] += fourth


cdef void correlate_bytes(
    const int8_t* columns, Py_ssize_t count, Layout layout, const int16_t* words, double* out
) noexcept nogil:
    """out = columnsᵀ·words, task by task, for words of at most LARGEST_WORD.

    The columns lie one after the other. Up to three more are read, to make a multiple of four.
    """
    cdef Py_ssize_t j, c, task, start, k = layout.k
    cdef Py_ssize_t stride = layout.starts[1 if layout.shared else k]
    cdef double[4] sums
    for j in range(0, count, 4):
        for task in range(k):
            start = layout.starts[task]
            dot_four(
                columns + j * stride + (0 if layout.shared else start), stride, words + start,
                layout.starts[task + 1] - start, sums,
            )
            for c in range(min(4, count - j)):
                out[(j + c) * k + task] = sums[c]
