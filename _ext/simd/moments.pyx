"""The column moments of some rows of a dense matrix, in one pass."""

from libc.string cimport memset

from slep._ext.core.layout cimport Moments
from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, across, load, prefetch, store
from slep._ext.simd.lines cimport Lines, Quartet, quartet, quartets


cdef void moments_by_column(Lines columns, Py_ssize_t first, Moments moments) noexcept nogil:
    """The columns begin at row `first`."""
    cdef const double* factors = moments.factors + first
    cdef const double* weights = moments.weights + first
    cdef Lanes[4] sums, squares
    cdef Lanes entries
    cdef Quartet four
    cdef Py_ssize_t number, i, j, c, whole = columns.size // LANES * LANES
    for number in range(quartets(columns)):
        four, i = quartet(columns, number, 1, False), 0
        for c in range(4):
            sums[c] = ZERO
            squares[c] = ZERO
        while i < whole:
            for c in range(4):
                prefetch(four.ahead[c] + i)
                entries = load(four.line[c] + i)
                sums[c] += load(factors + i) * entries
                squares[c] += load(weights + i) * entries * entries
            i += LANES
        for c in range(4):
            j = four.index[c]
            moments.sums[j], moments.squares[j] = across(sums[c]), across(squares[c])
            for i in range(whole, columns.size):
                moments.sums[j] += factors[i] * four.line[c][i]
                moments.squares[j] += weights[i] * four.line[c][i] * four.line[c][i]


cdef void moments_by_row(Lines rows, Py_ssize_t first, Moments moments) noexcept nogil:
    """From row `first` on."""
    cdef double[4] factors, weights
    cdef Lanes sums, squares, entries
    cdef Quartet four
    cdef Py_ssize_t number, j, c, n = rows.size, whole = rows.size // LANES * LANES
    memset(moments.sums, 0, n * sizeof(double))
    memset(moments.squares, 0, n * sizeof(double))
    for number in range(quartets(rows)):
        four, j = quartet(rows, number, 1, False), 0
        for c in range(4):
            factors[c] = moments.factors[first + four.index[c]] * (c < four.count)
            weights[c] = moments.weights[first + four.index[c]] * (c < four.count)
        while j < whole:
            sums = load(moments.sums + j)
            squares = load(moments.squares + j)
            for c in range(4):
                prefetch(four.ahead[c] + j)
                entries = load(four.line[c] + j)
                sums += factors[c] * entries
                squares += weights[c] * entries * entries
            store(moments.sums + j, sums)
            store(moments.squares + j, squares)
            j += LANES
        for j in range(whole, n):
            for c in range(4):
                moments.sums[j] += factors[c] * four.line[c][j]
                moments.squares[j] += weights[c] * four.line[c][j] * four.line[c][j]
