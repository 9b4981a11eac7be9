"""Columns of one byte an entry, and their exact products with short integers."""

from libc.math cimport fabs
from libc.stdint cimport int8_t, int16_t, int32_t
from libc.string cimport memcpy

from slep._ext.core.layout cimport Layout
from slep._ext.simd.lanes cimport prefetch

cdef extern from *:
    """
    /* Clang multiplies and adds pairs of words in one instruction, which is twice as fast, only if
       a loop has one sum and is told its width. GCC is faster with four sums in a loop. */
    #include <stdint.h>
    #if defined(__clang__)
    #define SLEP_ONE_SUM 1
    #else
    #define SLEP_ONE_SUM 0
    #endif
    static inline int32_t slep_dot_one(const int8_t* column, const int16_t* words, Py_ssize_t n) {
        int32_t sum = 0;
    #if defined(__clang__)
    #pragma clang loop vectorize_width(32) interleave_count(1)
    #endif
        for (Py_ssize_t i = 0; i < n; i++) sum += column[i] * words[i];
        return sum;
    }
    """
    const bint ONE_SUM "SLEP_ONE_SUM"
    int32_t dot_one "slep_dot_one"(const int8_t*, const int16_t*, Py_ssize_t) noexcept nogil

cdef enum:
    WORDS = PADDING >> 3  # of eight bytes, in a column of a tile


cdef inline void fetch_chunk(const double* upcoming) noexcept nogil:
    """A prefetch would keep a loop from vectorising, so they come in bursts between chunks."""
    cdef Py_ssize_t i
    for i in range(0, 128, 8):
        prefetch(upcoming + i)


cdef inline int8_t rounded(double entry) noexcept nogil:
    """The nearest byte to an entry within ±127."""
    return <int8_t> (<int32_t> (entry + 128.5) - 128)


cdef void round_to_bytes(
    int8_t* out, const double* a, double factor, Py_ssize_t size, const double* upcoming
) noexcept nogil:
    """out = a·factor, rounded."""
    cdef Py_ssize_t start, i
    for start in range(0, size, 128):
        fetch_chunk(upcoming + start)
        for i in range(start, min(start + 128, size)):
            out[i] = rounded(a[i] * factor)


cdef void raise_peaks(
    Band* band, const double* row, double scale, const double* upcoming
) noexcept nogil:
    cdef Py_ssize_t start, j, size = band.size
    for start in range(0, size, 128):
        fetch_chunk(upcoming + start)
        for j in range(start, min(start + 128, size)):
            band.peaks[j] = max(band.peaks[j], fabs((row[j] - band.centres[j]) * scale))


cdef void round_row(
    Band* band, Py_ssize_t i, const double* row, double scale, const double* upcoming
) noexcept nogil:
    """As `round_to_bytes`, into row i of the tile, with a factor for each column."""
    cdef Py_ssize_t start, j, size = band.size
    for start in range(0, size, 128):
        fetch_chunk(upcoming + start)
        for j in range(start, min(start + 128, size)):
            band.tile[i][j] = rounded((row[j] - band.centres[j]) * scale * band.factors[j])


cdef void write_tile(const Band* band, int8_t* columns, Py_ssize_t stride) noexcept nogil:
    """Transpose it. Bytes are interleaved in registers, and then move eight at a time."""
    cdef int8_t[WORDS][8 * BAND] words
    cdef Py_ssize_t word, i, j
    for word in range(WORDS):
        for j in range(BAND):
            for i in range(8):
                words[word][8 * j + i] = band.tile[8 * word + i][j]
    for j in range(band.size):
        for word in range(WORDS):
            memcpy(columns + j * stride + 8 * word, &words[word][8 * j], 8)


cdef inline void dot_four(
    const int8_t* columns, Py_ssize_t stride, const int16_t* words, Py_ssize_t size, double* out
) noexcept nogil:
    cdef int32_t first, second, third, fourth
    cdef Py_ssize_t start, i, column, count
    for i in range(4):
        out[i] = 0
    for start in range(0, size, 4096):  # 4096·127·LARGEST_WORD < 2³¹
        for i in range(start, min(start + 4096, size), 64):
            for column in range(8, 12):
                prefetch(columns + column * stride + i)
        count = min(4096, size - start) // PADDING * PADDING
        if ONE_SUM:
            for column in range(4):
                out[column] += dot_one(columns + column * stride + start, words + start, count)
            continue
        first = second = third = fourth = 0
        for i in range(start, start + count):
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
