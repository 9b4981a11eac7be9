"""G·Gᵀ from the codes of genotypes."""

cimport numpy as cnp
from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memset

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.layout cimport Rows
from slep._ext.core.thread_pool cimport Part, ThreadPool
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.genotypes cimport Genotypes
from slep._ext.simd.kinship cimport (
    BATCH_MARKERS, COMBINATIONS, STRIP, TABLE_ENTRIES, TRIPLES, add_batch
)
from slep._ext.tuning cimport GENOTYPE_PRODUCT_NS

cdef enum:
    # The sums of so many rows of a strip, 256 KiB, stay in the second cache.
    HELD_ROWS = 4096
    # The strips between two looks for Ctrl-C.
    POLLED_STRIPS = 64


cdef struct Block:
    const uint16_t* places
    const double* values
    Py_ssize_t batches, m, first_strip
    double* out


def add_products(
    Genotypes G not None, Py_ssize_t first, Py_ssize_t count, cnp.ndarray out not None,
    Py_ssize_t threads,
):
    """Add Z·Zᵀ for so many columns Z of G to the lower triangle of `out`, which is in C order.

    Some entries above the diagonal change too.
    """
    cdef Py_ssize_t j, size, strips = (G.m + STRIP - 1) // STRIP
    cdef Py_ssize_t batches = (count + BATCH_MARKERS - 1) // BATCH_MARKERS
    cdef Workspace memory = Workspace()
    cdef ThreadPool pool = ThreadPool(threads)
    # Samples of code 0 complete the last strip, and markers of value 0 the last batch.
    cdef Py_ssize_t stride = strips * STRIP * TRIPLES
    cdef uint16_t* places = <uint16_t*> memory.reserve(batches * stride * sizeof(uint16_t))
    cdef double* values = memory.zeros(batches * BATCH_MARKERS * 4)
    cdef Block block = Block(places, values, batches, G.m, 0, doubles_of(out))
    cdef double due = 0
    with nogil:
        for j in range(batches * stride):
            places[j] = j % TRIPLES * COMBINATIONS * STRIP
        G.look_at_files()
        for j in range(count):
            memcpy(values + 4 * j, G.markers[first + j].values, 4 * sizeof(double))
            note_codes(G, first + j, j % BATCH_MARKERS, places + j // BATCH_MARKERS * stride)
        G.look_at_files()
        while block.first_strip < strips:
            size = min(POLLED_STRIPS, strips - block.first_strip)
            pool.divide(
                add_strips, &block, size, 1, GENOTYPE_PRODUCT_NS * size * G.m * count,
                TABLE_ENTRIES + min(G.m, HELD_ROWS) * STRIP,
            )
            block.first_strip += size
            poll_interrupt(&due)


cdef void note_codes(Genotypes G, Py_ssize_t j, Py_ssize_t number, uint16_t* places) noexcept nogil:
    """Of marker j, which has this number in its batch."""
    cdef Py_ssize_t i, triple = number // 3, shift = 2 * (number % 3)
    cdef const Py_ssize_t* samples = G.samples
    cdef const unsigned char* codes = G.markers[j].codes
    cdef size_t sample
    for i in range(G.m):
        sample = samples[i] if samples else i
        places[i * TRIPLES + triple] += <uint16_t> (
            STRIP * (codes[sample >> 2] >> 2 * (sample & 3) & 3) << shift
        )


cdef int add_strips(void* context, Part part) except -1 nogil:
    cdef const Block* block = <Block*> context
    cdef Py_ssize_t i, strip, top, row, batch, stop, m = block.m
    cdef Py_ssize_t stride = (m + STRIP - 1) // STRIP * STRIP * TRIPLES
    cdef double* sums = part.own + TABLE_ENTRIES
    cdef Rows rows
    for strip in range(block.first_strip + part.first, block.first_strip + part.first + part.count):
        top, stop, rows = strip * STRIP, min((strip + 1) * STRIP, m), Rows(0, 0)
        while rows.first < stop:
            rows.count = min(HELD_ROWS, stop - rows.first)
            memset(sums, 0, rows.count * STRIP * sizeof(double))
            for batch in range(block.batches):
                add_batch(
                    block.places + batch * stride, block.values + batch * BATCH_MARKERS * 4, top,
                    rows, part.own, sums,
                )
            for row in range(top, stop):
                for i in range(rows.count):
                    block.out[row * m + rows.first + i] += sums[i * STRIP + row - top]
            rows.first += rows.count
    return 0
