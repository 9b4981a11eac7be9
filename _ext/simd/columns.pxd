from slep._ext.core.layout cimport Column, Layout
from slep._ext.simd.lanes cimport prefetch
from slep._ext.simd.lines cimport Table


cdef void correlate_columns(
    const Column* columns, Py_ssize_t count, Layout layout, const double* r, double* out
) noexcept nogil
cdef void combine_columns(
    const Column* columns, Py_ssize_t count, Layout layout, const double* x, double* out
) noexcept nogil
cdef void correlate_interleaved(
    const Column* columns, Py_ssize_t count, Py_ssize_t k, const double* r, Table out
) noexcept nogil
cdef void add_interleaved(
    const Column* columns, Py_ssize_t count, Py_ssize_t k, Table x, double* out
) noexcept nogil


cdef inline void fetch_entries(Column column, Py_ssize_t p) noexcept nogil:
    prefetch(column.values + p)
    prefetch(column.rows + p)


cdef inline double gather_ahead(Column column, const double* r, Py_ssize_t ahead) noexcept nogil:
    """The inner product of a sparse column with r. It prefetches so many entries further on."""
    cdef double[4] sums = [0, 0, 0, 0]
    cdef Py_ssize_t c, p = 0
    while p + 8 <= column.size:
        fetch_entries(column, p + ahead)
        for c in range(8):
            sums[c & 3] += column.values[p + c] * r[column.rows[p + c]]
        p += 8
    fetch_entries(column, p + ahead)
    if p + 4 <= column.size:
        for c in range(4):
            sums[c] += column.values[p + c] * r[column.rows[p + c]]
        p += 4
    while p < column.size:
        sums[0] += column.values[p] * r[column.rows[p]]
        p += 1
    return (sums[0] + sums[1]) + (sums[2] + sums[3])


cdef inline void scatter_ahead(
    Column column, double factor, double* out, Py_ssize_t ahead
) noexcept nogil:
    """Add a multiple of a sparse column to out, and prefetch likewise."""
    cdef Py_ssize_t c, p = 0
    if factor == 0:
        return
    while p + 8 <= column.size:
        fetch_entries(column, p + ahead)
        for c in range(8):
            out[column.rows[p + c]] += factor * column.values[p + c]
        p += 8
    fetch_entries(column, p + ahead)
    while p < column.size:
        out[column.rows[p]] += factor * column.values[p]
        p += 1


# For lines that are read in the order in which they lie.

cdef inline double gather(Column column, const double* r) noexcept nogil:
    return gather_ahead(column, r, 256)


cdef inline void scatter(Column column, double factor, double* out) noexcept nogil:
    scatter_ahead(column, factor, out, 256)
