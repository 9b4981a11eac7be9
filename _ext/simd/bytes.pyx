"""Columns of one byte per entry, and their exact products with short integers."""

from libc.stdint cimport int8_t, int16_t, int32_t
from libc.string cimport memcpy, memset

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
    CHUNK = 64  # Cython needs it spelled out as the step of a range
    WORDS = PADDING >> 3  # of eight bytes, in a column of a tile


cdef inline void fetch_chunk(const double* upcoming) noexcept nogil:
    """A prefetch would keep a loop from vectorising, so they come in bursts between chunks."""
    cdef Py_ssize_t i
    for i in range(0, CHUNK, 8):
        prefetch(upcoming + i)


cdef inline int32_t rounded(float entry) noexcept nogil:
    """The nearest integer, or the next one above for an entry that will be clipped."""
    return <int32_t> (entry + <float> 128.5) - 128


cdef inline int32_t clipped(int32_t entry) noexcept nogil:
    return min(max(entry, <int32_t> -127), <int32_t> 127)


cdef double round_to_bytes(
    int8_t* out, const double* a, double factor, Py_ssize_t size
) noexcept nogil:
    """out = a·factor, rounded and clipped. Return the sum of the squared errors, in singles."""
    cdef float[CHUNK] errors
    cdef float entry
    cdef int32_t byte
    cdef Py_ssize_t start, i, width = CHUNK // 2
    memset(errors, 0, sizeof(errors))
    for start in range(0, size, 64):
        fetch_chunk(a + start + 1024)
        for i in range(min(<Py_ssize_t> CHUNK, size - start)):
            entry = <float> (a[start + i] * factor)
            byte = clipped(rounded(entry))
            out[start + i] = <int8_t> byte
            errors[i] += (entry - byte) * (entry - byte)
    while width:
        for i in range(width):
            errors[i] += errors[width + i]
        width >>= 1
    return errors[0]


cdef void round_row(
    Band* band, Py_ssize_t i, const double* row, double scale, const double* upcoming
) noexcept nogil:
    """As `round_to_bytes`, into row i of the tile, with a factor for each column."""
    cdef Py_ssize_t start, j, size = band.size
    cdef float entry
    cdef int32_t byte
    for start in range(0, size, 64):
        fetch_chunk(upcoming + start)
        for j in range(start, min(start + CHUNK, size)):
            entry = <float> ((row[j] - band.centres[j]) * scale * band.factors[j])
            byte = rounded(entry)
            band.peaks[j] = max(band.peaks[j], max(byte, -byte))
            byte = clipped(byte)
            band.tile[i][j] = <int8_t> byte
            band.errors[j] += (entry - byte) * (entry - byte)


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
