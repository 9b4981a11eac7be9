"""The Gram matrix of many rows, which are centred and scaled on their way into the cache.

BLAS would need a normalised copy first. It also copies each entry twice, where once serves both
factors, and its threads wait for each other.
"""

cimport numpy as cnp
from libc.string cimport memset

from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.core.thread_pool cimport Part, ThreadPool
from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, load, prefetch, store

import numpy as np

cnp.import_array()

# With shorter registers BLAS is faster.
BEATS_BLAS = LANES >= 4

cdef enum:
    # The rows of a block. Its columns lie in panels of LANES, each of them stored row by row.
    DEPTH = 128
    # One more lies between panels, or they would all fall into the same sets of the cache.
    PITCH = DEPTH + 1
    # A tile multiplies this many panels by one, which takes three quarters of the registers.
    HEIGHT = 3
    MOST_LANES = 8


cdef struct Strided:
    const double* values
    Py_ssize_t columns, down, across


cdef struct Factor:
    # [(A - centre)·scale·row_scale  y] on the listed rows, padded with zeros to `width` columns.
    Strided A, y
    const Py_ssize_t* rows
    const double* centre
    const double* scale
    const double* row_scale
    Py_ssize_t width


def upper_gram(
    ThreadPool pool not None, cnp.ndarray A not None, cnp.ndarray y not None, rows, centre, scale,
    row_scale,
):
    """The Gram matrix of [(A - centre)·scale·row_scale  y][rows]. Only its upper triangle counts.

    A and y are aligned matrices of doubles with any strides. The others are contiguous vectors.
    """
    cdef Py_ssize_t size = A.shape[1] + y.shape[1], width = (size + LANES - 1) // LANES * LANES
    cdef Factor factor = Factor(
        strided(A), strided(y), indices_of(rows), doubles_of(centre), doubles_of(scale),
        doubles_of(row_scale), width,
    )
    cdef Py_ssize_t count = len(rows), room = width * (width + PITCH) + MOST_LANES
    if not (len(y) == len(row_scale) == len(A) and len(centre) == len(scale) == A.shape[1]):
        raise ValueError("the factors of a Gram matrix differ in their lengths")
    cdef cnp.ndarray out = np.empty(room)
    # That of reading A. The true cost would let the parts' own sums grow larger than A.
    cdef double cost = 2.0 * count * width
    with nogil:
        pool.add_up(multiply_rows, &factor, count, cost, <double*> cnp.PyArray_DATA(out), room)
    return out[:width * width].reshape(width, width).T[:size, :size]


cdef Strided strided(cnp.ndarray matrix) except *:
    if matrix.ndim != 2 or matrix.dtype != np.float64 or not cnp.PyArray_ISALIGNED(matrix):
        raise TypeError("a factor of a Gram matrix must be an aligned matrix of doubles")
    return Strided(
        <double*> cnp.PyArray_DATA(matrix), matrix.shape[1], matrix.strides[0] // 8,
        matrix.strides[1] // 8,
    )


cdef int multiply_rows(void* context, Part part) except -1 nogil:
    """A job for a pool. A part's own memory holds its sums, and then one block."""
    cdef const Factor* factor = <Factor*> context
    cdef Py_ssize_t depth, width = factor.width, first = part.first, stop = first + part.count
    cdef double* block = <double*> ((<size_t> (part.own + width * width) + 63) // 64 * 64)
    memset(part.own, 0, (width * (width + PITCH) + MOST_LANES) * sizeof(double))
    while first < stop:
        depth = min(<Py_ssize_t> DEPTH, stop - first)
        pack(factor, factor.rows + first, depth, min(depth, stop - first - depth), block)
        multiply_block(block, depth, width, part.own)
        first += depth
    return 0


cdef void pack(
    const Factor* factor, const Py_ssize_t* rows, Py_ssize_t depth, Py_ssize_t ahead, double* block
) noexcept nogil:
    """So many rows follow these, and are fetched `ahead`."""
    cdef Strided A = factor.A, y = factor.y
    cdef Py_ssize_t i, j, panel, whole = A.columns // LANES if A.across == 1 else 0
    cdef double[DEPTH] factors
    cdef Py_ssize_t[DEPTH] places
    cdef const double* line
    cdef double* out
    cdef double centre, scale
    for i in range(depth):
        factors[i], places[i] = factor.row_scale[rows[i]], rows[i] * A.down
        line = A.values + places[i]
        for panel in range(whole):
            j = panel * LANES
            prefetch(A.values + rows[min(i + 4, depth + ahead - 1)] * A.down + j)
            store(
                block + j * PITCH + i * LANES,
                (load(line + j) - load(factor.centre + j)) * load(factor.scale + j) * factors[i],
            )
    for j in range(whole * LANES, A.columns):
        line, out = A.values + j * A.across, column_of(block, j)
        centre, scale = factor.centre[j], factor.scale[j]
        for i in range((ahead + 7) // 8):
            prefetch(line + rows[depth + 8 * i] * A.down)
        for i in range(depth):
            out[i * LANES] = (line[places[i]] - centre) * scale * factors[i]
    for j in range(y.columns):
        line, out = y.values + j * y.across, column_of(block, A.columns + j)
        for i in range(depth):
            out[i * LANES] = line[rows[i] * y.down]


cdef inline double* column_of(double* block, Py_ssize_t j) noexcept nogil:
    return block + j // LANES * LANES * PITCH + j % LANES


cdef void multiply_block(
    const double* block, Py_ssize_t depth, Py_ssize_t width, double* out
) noexcept nogil:
    """Add the tiles that reach the upper triangle to `out`, which is in Fortran order."""
    cdef Py_ssize_t i = 0, j
    cdef const double* left
    while i < width:
        left, j = block + i * PITCH, i
        while j < width:
            if j == i:
                add_tile(left, 1, block + j * PITCH, depth, out + j * width + i, width)
            elif j == i + LANES:
                add_tile(left, 2, block + j * PITCH, depth, out + j * width + i, width)
            else:
                add_tile(left, HEIGHT, block + j * PITCH, depth, out + j * width + i, width)
            j += LANES
        i += HEIGHT * LANES


cdef inline void add_tile(
    const double* left, Py_ssize_t panels, const double* right, Py_ssize_t depth, double* out,
    Py_ssize_t stride,
) noexcept nogil:
    cdef Lanes[HEIGHT * MOST_LANES] sums
    cdef Lanes[HEIGHT] entries
    cdef Py_ssize_t i, c, panel
    cdef double* target
    for c in range(LANES):
        for panel in range(panels):
            sums[c * HEIGHT + panel] = ZERO
            prefetch(out + c * stride + panel * LANES)
    for i in range(depth):
        for panel in range(panels):
            entries[panel] = load(left + (panel * PITCH + i) * LANES)
        for c in range(LANES):
            for panel in range(panels):
                sums[c * HEIGHT + panel] += right[i * LANES + c] * entries[panel]
    for c in range(LANES):
        for panel in range(panels):
            target = out + c * stride + panel * LANES
            store(target, load(target) + sums[c * HEIGHT + panel])
