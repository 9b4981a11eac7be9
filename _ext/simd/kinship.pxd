from libc.stdint cimport uint16_t

from slep._ext.core.layout cimport Rows


cdef enum:
    # Three markers have 64 combinations of codes. The tables of a batch fill 32 KiB of cache.
    TRIPLES = 8
    BATCH_MARKERS = 24
    COMBINATIONS = 64
    STRIP = 8
    TABLE_ENTRIES = 4096


cdef void add_batch(
    const uint16_t* places, const double* values, Py_ssize_t strip, Rows rows, double* tables,
    double* sums,
) noexcept nogil
