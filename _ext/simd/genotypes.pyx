"""Products with genotypes at two bits per entry, which are decoded in registers alone."""

from slep._ext.core.layout cimport Rows
from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, across, load, prefetch, store

cdef extern from *:
    """
    #include <string.h>
    /* A marker's four values lie in one register, and its codes are the indices of a shuffle. */
    #if SLEP_LANES == 8
    #include <immintrin.h>
    typedef __m512d slep_table;
    #define slep_table_of(values) _mm512_broadcast_f64x4(_mm256_loadu_pd(values))
    static inline slep_lanes slep_look_up(slep_table table, const unsigned char* word, int part) {
        int bits;
        __m512i shifts = _mm512_add_epi64(
            _mm512_set_epi64(14, 12, 10, 8, 6, 4, 2, 0), _mm512_set1_epi64(16 * part));
        memcpy(&bits, word, 4);
        return _mm512_permutexvar_pd(_mm512_srlv_epi64(_mm512_set1_epi32(bits), shifts), table);
    }
    #elif SLEP_LANES == 4
    #include <immintrin.h>
    /* The shuffle moves halves of doubles: the four low ones come first. */
    typedef __m256 slep_table;
    #define slep_table_of(values) _mm256_permutevar8x32_ps( \\
        _mm256_castpd_ps(_mm256_loadu_pd(values)), _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7))
    static inline slep_lanes slep_look_up(slep_table table, const unsigned char* word, int part) {
        int bits;
        __m256i codes, shifts = _mm256_add_epi32(
            _mm256_setr_epi32(0, 0, 2, 2, 4, 4, 6, 6), _mm256_set1_epi32(8 * part));
        memcpy(&bits, word, 4);
        codes = _mm256_srlv_epi32(_mm256_set1_epi32(bits), shifts);
        codes = _mm256_and_si256(codes, _mm256_set1_epi32(3));
        codes = _mm256_or_si256(codes, _mm256_setr_epi32(0, 4, 0, 4, 0, 4, 0, 4));
        return _mm256_castps_pd(_mm256_permutevar8x32_ps(table, codes));
    }
    #else
    typedef const double* slep_table;
    #define slep_table_of(values) (values)
    #define slep_entry(table, word, i) table[(word)[(i) / 4] >> (i) % 4 * 2 & 3]
    #if SLEP_LANES == 2
    #define slep_look_up(table, word, part) ((slep_lanes){ \\
        slep_entry(table, word, 2 * (part)), slep_entry(table, word, 2 * (part) + 1)})
    #else
    #define slep_look_up(table, word, part) slep_entry(table, word, part)
    #endif
    #endif
    """
    ctypedef double Table "slep_table"
    Table table_of "slep_table_of"(const double* values) noexcept nogil
    # The values of the word's samples from part·LANES on.
    Lanes look_up "slep_look_up"(Table table, const unsigned char* word, int part) noexcept nogil

cdef enum:
    # The samples in a cache line of codes.
    LINE = 256


cdef inline double entry(const Marker* marker, size_t sample) noexcept nogil:
    return marker.values[marker.codes[sample >> 2] >> 2 * (sample & 3) & 3]


cdef void decode(double* out, const Marker* marker, Rows rows) noexcept nogil:
    cdef Py_ssize_t i = rows.first, stop = rows.first + rows.count
    cdef Table table = table_of(marker.values)
    cdef const unsigned char* word
    cdef int part
    while i < stop:
        if i % WORD or i + WORD > stop:
            out[0] = entry(marker, i)
            i, out = i + 1, out + 1
            continue
        word = marker.codes + i // 4
        for part in range(WORD // LANES):
            store(out + part * LANES, look_up(table, word, part))
        i, out = i + WORD, out + WORD


cdef void decode_listed(
    double* out, const Marker* marker, const Py_ssize_t* samples, Py_ssize_t count
) noexcept nogil:
    cdef Marker own = marker[0]  # which `out` cannot overlap
    cdef Py_ssize_t i
    for i in range(count):
        out[i] = entry(&own, samples[i])


cdef void correlate_markers(
    const Marker* markers, Py_ssize_t count, Rows span, Py_ssize_t vectors, const double* r,
    double* out,
) noexcept nogil:
    """out = markers x vectors of inner products. Each vector has the span's entries."""
    cdef Py_ssize_t v, first = 0
    cdef const double* rest
    cdef double* target
    while first < count:
        v = 0
        while v < vectors:
            rest, target = r + v * span.count, out + first * vectors + v
            # Only AVX-512 has the registers for 16 sums.
            if LANES == 8 and vectors - v >= 4:
                v += correlate_four(markers + first, count - first, span, 4, rest, target, vectors)
            elif vectors - v >= 2:
                v += correlate_four(markers + first, count - first, span, 2, rest, target, vectors)
            else:
                v += correlate_four(markers + first, count - first, span, 1, rest, target, vectors)
        first += 4


cdef inline int correlate_four(
    const Marker* markers, Py_ssize_t left, Rows span, int vectors, const double* r, double* out,
    Py_ssize_t stride,
) noexcept nogil:
    """Up to 4 of the markers that are left, with a constant number of vectors, which it returns."""
    cdef Py_ssize_t i = 0, whole = span.count // WORD * WORD
    cdef const unsigned char* codes[4]
    cdef const unsigned char* ahead[4]
    cdef Table[4] tables
    cdef Lanes[4][4] sums
    cdef Lanes entries
    cdef int c, v, part
    cdef double total
    for c in range(4):
        codes[c] = markers[min(c, left - 1)].codes + span.first // 4
        ahead[c] = markers[min(c + 4, left - 1)].codes + span.first // 4
        tables[c] = table_of(markers[min(c, left - 1)].values)
        for v in range(vectors):
            sums[c][v] = ZERO
    while i < whole:
        if i % LINE == 0:
            for c in range(4):
                prefetch(ahead[c] + (i >> 2))
        for part in range(WORD // LANES):
            for c in range(4):
                entries = look_up(tables[c], codes[c] + (i >> 2), part)
                for v in range(vectors):
                    sums[c][v] += entries * load(r + v * span.count + i + part * LANES)
        i += WORD
    for c in range(4):
        for v in range(vectors):
            total = across(sums[c][v])
            if c < left:
                for i in range(whole, span.count):
                    total += entry(markers + c, span.first + i) * r[v * span.count + i]
                out[c * stride + v] = total
    return vectors


cdef void add_markers(
    const Marker* markers, Py_ssize_t count, Rows span, double* out
) noexcept nogil:
    """Add them all to `out`, which has the span's entries."""
    cdef Py_ssize_t first = 0
    while first + 4 <= count:
        add_some(markers + first, 4, span, out)
        first += 4
    for first in range(first, count):
        add_some(markers + first, 1, span, out)


cdef inline void add_some(const Marker* markers, int count, Rows span, double* out) noexcept nogil:
    cdef Py_ssize_t i = 0, whole = span.count // WORD * WORD
    cdef const unsigned char* codes[4]
    cdef Table[4] tables
    cdef Lanes total
    cdef int c, part
    for c in range(count):
        codes[c], tables[c] = markers[c].codes + span.first // 4, table_of(markers[c].values)
    while i < whole:
        for part in range(WORD // LANES):
            total = load(out + i + part * LANES)
            for c in range(count):
                total += look_up(tables[c], codes[c] + (i >> 2), part)
            store(out + i + part * LANES, total)
        i += WORD
    for i in range(whole, span.count):
        for c in range(count):
            out[i] += entry(markers + c, span.first + i)
