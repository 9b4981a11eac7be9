"""Products with some rows of a small matrix, which are read where they lie."""

from libc.math cimport fabs

from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, load, prefetch, store

cdef enum:
    # The registers that span a tile's columns. Their doubles divide a strip.
    SPAN = 3


cdef inline const double* tile_at(Subsample A, Py_ssize_t j) noexcept nogil:
    return A.strips + j // STRIP * STRIP * A.m + j % STRIP


cdef void take_sums(
    Subsample A, const double* y, double* sums, double* squares, double* products
) noexcept nogil:
    """Of each column's entries, of their squares, and of their products with y."""
    cdef Lanes[SPAN] first, second, mixed
    cdef Lanes entries
    cdef const double* tile
    cdef Py_ssize_t i, r, j = 0
    while j < A.width:
        tile = tile_at(A, j)
        for r in range(SPAN):
            first[r], second[r], mixed[r] = ZERO, ZERO, ZERO
        for i in range(A.count):
            for r in range(SPAN):
                entries = load(tile + A.rows[i] * STRIP + r * LANES)
                prefetch(tile + (A.m + A.rows[i]) * STRIP + r * LANES)
                first[r] += entries
                second[r] += entries * entries
                mixed[r] += y[i] * entries
        for r in range(SPAN):
            store(sums + j, first[r])
            store(squares + j, second[r])
            store(products + j, mixed[r])
            j += LANES


cdef void multiply_vectors(
    Subsample A, const double* vectors, const double* scale, double* out
) noexcept nogil:
    """out = vectorsᵀ·A·diag(scale). `vectors` has VECTORS entries for each row of A."""
    cdef Lanes[SPAN * VECTORS] sums
    cdef Lanes[SPAN] entries
    cdef const double* tile
    cdef Py_ssize_t i, c, r, place, first, j = 0
    while j < A.width:
        tile, first = tile_at(A, j), 0
        while first < VECTORS:
            for c in range(LANES):
                for r in range(SPAN):
                    sums[c * SPAN + r] = ZERO
            for i in range(A.count):
                for r in range(SPAN):
                    entries[r] = load(tile + A.rows[i] * STRIP + r * LANES)
                    prefetch(tile + (A.m + A.rows[i]) * STRIP + r * LANES)
                for c in range(LANES):
                    for r in range(SPAN):
                        sums[c * SPAN + r] += vectors[i * VECTORS + first + c] * entries[r]
            for c in range(LANES):
                for r in range(SPAN):
                    place = j + r * LANES
                    store(
                        out + (first + c) * A.width + place,
                        sums[c * SPAN + r] * load(scale + place),
                    )
            first += LANES
        j += SPAN * LANES


cdef void subtract_rows(
    double* out, const double* start, const double* matrix, Py_ssize_t width,
    const Py_ssize_t* rows, const double* factors, Py_ssize_t count,
) noexcept nogil:
    """out = start - Σ_i factors[i]·matrix[rows[i]], for a matrix that is whole strips wide."""
    cdef Lanes[SPAN] even, odd
    cdef const double* row
    cdef Py_ssize_t i, r, j = 0
    while j < width:
        for r in range(SPAN):
            even[r], odd[r] = load(start + j + r * LANES), ZERO
        for i in range(count):
            row = matrix + rows[i] * width + j
            for r in range(SPAN):
                even[r], odd[r] = odd[r], even[r] - factors[i] * load(row + r * LANES)
        for r in range(SPAN):
            store(out + j, even[r] + odd[r])
            j += LANES


cdef Py_ssize_t list_above(
    const double* values, double level, Py_ssize_t width, Py_ssize_t* index
) noexcept nogil:
    """List the entries whose magnitude is above the level, and count them. Most are not."""
    cdef Py_ssize_t j, strip, hits, count = 0
    for strip in range(width // STRIP):
        hits = 0
        for j in range(strip * STRIP, (strip + 1) * STRIP):
            hits += fabs(values[j]) > level
        if hits:
            for j in range(strip * STRIP, (strip + 1) * STRIP):
                index[count] = j
                count += fabs(values[j]) > level
    return count
