"""A strip of Z·Zᵀ for genotypes Z, by the method of four Russians (Arlazarov et al., 1970).

What three markers add to a row of the strip depends only on that sample's three codes. So all 64
sums are made first, and each sample then takes one addition in place of three multiplications.
"""

from libc.stdint cimport uint16_t

from slep._ext.core.layout cimport Rows
from slep._ext.simd.lanes cimport LANES, Lanes, load, store


cdef void add_batch(
    const uint16_t* places, const double* values, Py_ssize_t strip, Rows rows, double* tables,
    double* sums,
) noexcept nogil:
    """Add the products of these rows with the STRIP samples from `strip` on, as rows x STRIP.

    `values` has 4 per marker. `places` has TRIPLES per sample: where in `tables` its sums lie.
    """
    cdef Py_ssize_t triple, part
    cdef const uint16_t* own = places + rows.first * TRIPLES
    cdef Lanes total
    for triple in range(TRIPLES):
        fill_table(
            places + strip * TRIPLES + triple, values + 12 * triple,
            tables + triple * COMBINATIONS * STRIP,
        )
    for _ in range(rows.count):
        for part in range(STRIP // LANES):
            total = load(sums + part * LANES)
            for triple in range(TRIPLES):
                total += load(tables + own[triple] + part * LANES)
            store(sums + part * LANES, total)
        own, sums = own + TRIPLES, sums + STRIP


cdef inline void fill_table(
    const uint16_t* places, const double* values, double* table
) noexcept nogil:
    cdef double[3][STRIP] entries
    cdef Lanes[4] firsts
    cdef Lanes rest
    cdef Py_ssize_t i, codes, marker, part, pair
    for i in range(STRIP):
        codes = places[i * TRIPLES] // STRIP
        for marker in range(3):
            entries[marker][i] = values[4 * marker + (codes >> 2 * marker & 3)]
    for part in range(STRIP // LANES):
        for i in range(4):
            firsts[i] = values[i] * load(entries[0] + part * LANES)
        for pair in range(16):
            rest = values[4 + pair % 4] * load(entries[1] + part * LANES)
            rest += values[8 + pair // 4] * load(entries[2] + part * LANES)
            for i in range(4):
                store(table + (4 * pair + i) * STRIP + part * LANES, rest + firsts[i])
