"""Products with a list of columns, all dense or all sparse. Coefficients are count x k."""

from libc.string cimport memset

from slep._ext.core.layout cimport Column, Layout
from slep._ext.simd.lanes cimport LANES, Four, prefetch
from slep._ext.simd.lines cimport Lines, Table, combine_lines, correlate_lines

cdef enum:
    SHORT = 32


cdef inline Py_ssize_t lead(
    const Column* columns, Py_ssize_t j, Py_ssize_t step, Py_ssize_t count
) noexcept nogil:
    """From column j to the one that comes some hundred entries later, in this direction."""
    step *= 4 if columns[j].size < 128 else 1
    return columns[min(max(j + step, 0), count - 1)].values - columns[j].values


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
    Column column, Layout layout, const double* r, double* out, Py_ssize_t ahead
) noexcept nogil:
    cdef Py_ssize_t task
    for task in range(layout.k):
        out[task] = gather_ahead(
            next_part(&column, layout, task), r + layout.starts[task] if layout.shared else r, ahead
        )


cdef void add_sparse(
    Column column, Layout layout, const double* x, double* out, Py_ssize_t ahead
) noexcept nogil:
    cdef Py_ssize_t task
    for task in range(layout.k):
        scatter_ahead(
            next_part(&column, layout, task), x[task],
            out + layout.starts[task] if layout.shared else out, ahead,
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
        elif layout.k == 1:
            out[j] = gather_ahead(columns[j], r, lead(columns, j, 1, count))
        else:
            correlate_sparse(columns[j], layout, r, out + j * layout.k, lead(columns, j, 1, count))
    for size in range(SHORT):
        j = latest[size]
        while j >= 0:
            if layout.k == 1:
                out[j] = gather_ahead(columns[j], r, 0)
            else:
                correlate_sparse(columns[j], layout, r, out + j * layout.k, 0)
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
        add_sparse(columns[j], layout, x + j * layout.k, out, lead(columns, j, -1, count))


# Sparse lines that k tasks share. With the tasks' entries side by side, one index serves them all.

cdef inline void fetch_later(const Column* columns, Py_ssize_t j, Py_ssize_t count) noexcept nogil:
    """The start of a column that comes after column j, or else what lies behind it."""
    cdef Py_ssize_t p, ahead = lead(columns, j, 1, count) if j + 1 < count else columns[j].size
    for p in range(0, min(columns[j].size, 128), 8):
        fetch_entries(columns[j], p + ahead)


cdef inline void gather_tasks(
    Column column, Py_ssize_t k, Py_ssize_t first, Py_ssize_t tasks, const double* r, Table out
) noexcept nogil:
    """For a constant number of tasks, from the `first` on."""
    cdef double[4] sums = [0, 0, 0, 0]
    cdef Py_ssize_t p, t
    cdef Four four = (<Four*> sums)[0]
    if tasks == 4 and LANES > 1:  # GCC does not vectorise the plain loop
        for p in range(column.size):
            four += column.values[p] * (<const Four*> (r + column.rows[p] * k + first))[0]
        (<Four*> sums)[0] = four
    else:
        for p in range(column.size):
            for t in range(tasks):
                sums[t] += column.values[p] * r[column.rows[p] * k + first + t]
    for t in range(tasks):
        out.entries[(first + t) * out.task_step] = sums[t]


cdef inline void scatter_tasks(
    Column column, Py_ssize_t k, Py_ssize_t first, Py_ssize_t tasks, Table x, double* out
) noexcept nogil:
    cdef double[4] factors
    cdef double value
    cdef double* target
    cdef Py_ssize_t p, t
    for t in range(tasks):
        factors[t] = x.entries[(first + t) * x.task_step]
    for p in range(column.size):
        value, target = column.values[p], out + column.rows[p] * k + first
        if tasks == 4 and LANES > 1:
            (<Four*> target)[0] += value * (<Four*> factors)[0]
        else:
            for t in range(tasks):
                target[t] += value * factors[t]


cdef void correlate_interleaved(
    const Column* columns, Py_ssize_t count, Py_ssize_t k, const double* r, Table out
) noexcept nogil:
    """out = columnsᵀ·r, for r as rows x k."""
    cdef Py_ssize_t j, task
    for j in range(count):
        fetch_later(columns, j, count)
        for task in range(0, k - 3, 4):
            gather_tasks(columns[j], k, task, 4, r, out)
        if k & 2:
            gather_tasks(columns[j], k, k // 4 * 4, 2, r, out)
        if k & 1:
            gather_tasks(columns[j], k, k - 1, 1, r, out)
        out.entries += out.line_step


cdef void add_interleaved(
    const Column* columns, Py_ssize_t count, Py_ssize_t k, Table x, double* out
) noexcept nogil:
    """Add columns·x to out, which is rows x k."""
    cdef Py_ssize_t j, task
    for j in range(count):
        fetch_later(columns, j, count)
        for task in range(0, k - 3, 4):
            scatter_tasks(columns[j], k, task, 4, x, out)
        if k & 2:
            scatter_tasks(columns[j], k, k // 4 * 4, 2, x, out)
        if k & 1:
            scatter_tasks(columns[j], k, k - 1, 1, x, out)
        x.entries += x.line_step
