"""Products with a list of columns, all dense or all sparse. Coefficients are count x k."""

from libc.string cimport memset

from slep._ext.core.layout cimport Column, Layout
from slep._ext.simd.lanes cimport prefetch
from slep._ext.simd.lines cimport Lines, Table, combine_lines, correlate_lines

cdef enum:
    SHORT = 32


cdef inline void fetch_sparse(Column column) noexcept nogil:
    """Its start; the processor follows a longer column by itself."""
    cdef Py_ssize_t p
    for p in range(0, min(column.size, 96), 16):
        prefetch(column.rows + p)
        prefetch(column.values + p)
        prefetch(column.values + p + 8)


cdef inline Column next_part(Column* rest, Layout layout, Py_ssize_t task) noexcept nogil:
    """The entries of a sparse column that a task uses; `rest` is left with the later tasks'."""
    cdef Column part = rest[0]
    if layout.shared or task == layout.k - 1:
        return part
    part.size = 0
    while part.size < rest.size and rest.rows[part.size] < layout.starts[task + 1]:
        part.size += 1
    rest[0] = Column(rest.values + part.size, rest.rows + part.size, rest.size - part.size)
    return part


cdef void correlate_sparse(
    Column column, Layout layout, const double* r, double* out
) noexcept nogil:
    cdef Py_ssize_t task
    for task in range(layout.k):
        out[task] = gather(
            next_part(&column, layout, task), r + layout.starts[task] if layout.shared else r
        )


cdef void add_sparse(Column column, Layout layout, const double* x, double* out) noexcept nogil:
    cdef Py_ssize_t task
    for task in range(layout.k):
        scatter(
            next_part(&column, layout, task), x[task],
            out + layout.starts[task] if layout.shared else out,
        )


cdef void correlate_batch(
    const Column* columns, Py_ssize_t count, Layout layout, const double* r, double* out
) noexcept nogil:
    """Up to 256 sparse columns. Short ones go by length, so that their loops' ends are foreseen."""
    cdef short[256] earlier
    cdef short[SHORT] latest
    cdef Py_ssize_t j, size
    memset(latest, -1, sizeof(latest))
    for j in range(count):
        size = columns[j].size
        if size < SHORT:
            earlier[j], latest[size] = latest[size], j
            prefetch(columns[j].rows)
            prefetch(columns[j].values)
            prefetch(columns[j].values + size)
        else:
            fetch_sparse(columns[min(j + 3, count - 1)])
            correlate_sparse(columns[j], layout, r, out + j * layout.k)
    for size in range(SHORT):
        j = latest[size]
        while j >= 0:
            if layout.k == 1:
                out[j] = gather(columns[j], r)
            else:
                correlate_sparse(columns[j], layout, r, out + j * layout.k)
            j = earlier[j]


cdef void correlate_columns(
    const Column* columns, Py_ssize_t count, Layout layout, const double* r, double* out
) noexcept nogil:
    """out = columnsᵀ·r, task by task."""
    cdef Py_ssize_t j
    if count and columns[0].rows == NULL:
        correlate_lines(
            Lines(columns, NULL, count, columns[0].size, 0), layout, r, Table(out, layout.k, 1)
        )
        return
    for j in range(0, count, 256):
        correlate_batch(columns + j, min(count - j, 256), layout, r, out + j * layout.k)


cdef void combine_columns(
    const Column* columns, Py_ssize_t count, Layout layout, const double* x, double* out
) noexcept nogil:
    """out = columns·x, task by task, from the last column: `correlate_columns` left it in cache."""
    cdef Py_ssize_t j
    if count and columns[0].rows == NULL:
        combine_lines(
            Lines(columns, NULL, count, columns[0].size, 0), layout,
            Table(<double*> x, layout.k, 1), out,
        )
        return
    memset(out, 0, layout.starts[layout.k] * sizeof(double))
    for j in range(count - 1, -1, -1):
        fetch_sparse(columns[max(j - 3, 0)])
        add_sparse(columns[j], layout, x + j * layout.k, out)
