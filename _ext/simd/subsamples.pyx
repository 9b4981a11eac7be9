"""Products with some rows of a small matrix, which are read where they lie."""

from libc.math cimport fabs

from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, load, store
from slep._ext.simd.singles cimport (
    NOTHING, WIDTH, Singles, load as load_singles, store as store_singles
)

cdef enum:
    # The registers that span a tile's columns. Their entries divide a strip.
    SPAN = 4
    # The entries that a search tests at once.
    BLOCK = 32


cdef void take_sums(
    Subsample A, const double* y, double* sums, double* squares, double* products
) noexcept nogil:
    """Of each column's entries, of their squares, and of their products with y."""
    cdef Lanes[SPAN] first, second, mixed
    cdef Lanes entries
    cdef const double* tile
    cdef Py_ssize_t i, c, j = 0
    while j < A.width:
        tile = A.strips + column_start(A, j)
        for c in range(SPAN):
            first[c], second[c], mixed[c] = ZERO, ZERO, ZERO
        for i in range(A.count):
            for c in range(SPAN):
                entries = load(tile + A.rows[i] * STRIP + c * LANES)
                first[c] += entries
                second[c] += entries * entries
                mixed[c] += y[i] * entries
        for c in range(SPAN):
            store(sums + j, first[c])
            store(squares + j, second[c])
            store(products + j, mixed[c])
            j += LANES


cdef void correlate_roughly(
    Subsample A, const float* r, double factor, const double* scale, double* out
) noexcept nogil:
    """out = factor·diag(scale)·Aᵀr, summed in single precision."""
    cdef Singles[SPAN] sums
    cdef float[STRIP] products
    cdef const float* tile
    cdef Py_ssize_t i, c, j = 0
    while j < A.width:
        tile = A.rough + column_start(A, j)
        for c in range(SPAN):
            sums[c] = NOTHING
        for i in range(A.count):
            for c in range(SPAN):
                sums[c] += r[i] * load_singles(tile + A.rows[i] * STRIP + c * WIDTH)
        for c in range(SPAN):
            store_singles(&products[c * WIDTH], sums[c])
        for c in range(SPAN * WIDTH):
            out[j + c] = factor * scale[j + c] * products[c]
        j += SPAN * WIDTH


cdef Py_ssize_t list_above(
    const double* values, double level, Py_ssize_t n, Py_ssize_t* index
) noexcept nogil:
    """List the entries whose magnitude is above the level. `values` fills whole strips."""
    cdef Py_ssize_t i, j, block, hits, count = 0
    for block in range((n + BLOCK - 1) // BLOCK):
        hits = 0
        for i in range(BLOCK):
            hits |= fabs(values[block * BLOCK + i]) > level
        if hits:
            for j in range(block * BLOCK, min((block + 1) * BLOCK, n)):
                index[count] = j
                count += fabs(values[j]) > level
    return count
