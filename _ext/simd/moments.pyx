"""Σ_i w_i·A_ij and Σ_i w_i·A_ij² over some rows of a dense matrix, in one pass."""

from libc.string cimport memset

from slep._ext.layout cimport Rows
from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, across, load, prefetch, store


cdef void moments_by_column(
    const double* a, Py_ssize_t stride, Py_ssize_t n, Rows rows, const double* weights,
    double* sums, double* squares,
) noexcept nogil:
    """For columns that lie `stride` apart."""
    cdef const double* line[4]
    cdef Lanes[4] first, second
    cdef Lanes weighted
    cdef Py_ssize_t i, j, c, whole = rows.count // LANES * LANES
    weights += rows.first
    for j in range(0, n, 4):
        for c in range(4):
            line[c] = a + min(j + c, n - 1) * stride + rows.first
            first[c] = ZERO
            second[c] = ZERO
        i = 0
        while i < whole:
            for c in range(4):
                prefetch(line[c] + 4 * stride + i)
                weighted = load(weights + i) * load(line[c] + i)
                first[c] += weighted
                second[c] += weighted * load(line[c] + i)
            i += LANES
        for c in range(min(4, n - j)):
            sums[j + c] = across(first[c])
            squares[j + c] = across(second[c])
            for i in range(whole, rows.count):
                sums[j + c] += weights[i] * line[c][i]
                squares[j + c] += weights[i] * line[c][i] * line[c][i]


cdef void moments_by_row(
    const double* a, Py_ssize_t stride, Py_ssize_t n, Rows rows, const double* weights,
    double* sums, double* squares,
) noexcept nogil:
    """For rows that lie `stride` apart."""
    cdef const double* line[4]
    cdef double[4] weight
    cdef Lanes first, second
    cdef Py_ssize_t i, j, c, stop = rows.first + rows.count, whole = n // LANES * LANES
    cdef Py_ssize_t ahead = 512 if n > 2048 else 4 * stride
    memset(sums, 0, n * sizeof(double))
    memset(squares, 0, n * sizeof(double))
    for i in range(rows.first, stop, 4):
        for c in range(4):
            line[c] = a + min(i + c, stop - 1) * stride
            weight[c] = weights[i + c] if i + c < stop else 0
        j = 0
        while j < whole:
            first = load(sums + j)
            second = load(squares + j)
            for c in range(4):
                prefetch(line[c] + j + ahead)
                first += weight[c] * load(line[c] + j)
                second += weight[c] * load(line[c] + j) * load(line[c] + j)
            store(sums + j, first)
            store(squares + j, second)
            j += LANES
        for j in range(whole, n):
            for c in range(4):
                sums[j] += weight[c] * line[c][j]
                squares[j] += weight[c] * line[c][j] * line[c][j]
