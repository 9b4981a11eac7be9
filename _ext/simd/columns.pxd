from slep._ext.core.layout cimport Column, Layout


cdef void correlate_columns(
    const Column* columns, Py_ssize_t count, Layout layout, const double* r, double* out
) noexcept nogil
cdef void combine_columns(
    const Column* columns, Py_ssize_t count, Layout layout, const double* x, double* out
) noexcept nogil


cdef inline double gather(Column column, const double* r) noexcept nogil:
    """The inner product of a sparse column with r."""
    cdef double[4] sums = [0, 0, 0, 0]
    cdef Py_ssize_t c, p = 0
    while p + 4 <= column.size:
        for c in range(4):
            sums[c] += column.values[p + c] * r[column.rows[p + c]]
        p += 4
    while p < column.size:
        sums[0] += column.values[p] * r[column.rows[p]]
        p += 1
    return (sums[0] + sums[1]) + (sums[2] + sums[3])


cdef inline void scatter(Column column, double factor, double* out) noexcept nogil:
    """Add a multiple of a sparse column to out."""
    cdef Py_ssize_t p
    if factor != 0:
        for p in range(column.size):
            out[column.rows[p]] += factor * column.values[p]
