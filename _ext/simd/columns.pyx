"""Products with a list of columns, all dense or all sparse. Coefficients are count x k."""

from libc.string cimport memset

from slep._ext.layout cimport Column, Layout, Rows, rows_of
from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, across, load, prefetch, store

# Read from an offset, this blanks the lanes of a last, overlapping load that were already summed.
cdef double[16] TAIL = [0] * 8 + [1] * 8
# Fewer dense entries than this stay in cache, where prefetching costs a tenth of the speed.
cdef Py_ssize_t CACHED = 2 ** 20

cdef enum:
    CHUNK = 256


cdef inline void fetch_four(const double** upcoming, Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t c
    if upcoming:
        for c in range(4):
            prefetch(upcoming[c] + i)


cdef inline void fetch_sparse(Column column) noexcept nogil:
    """Its start; the processor follows a longer column by itself."""
    cdef Py_ssize_t p
    for p in range(0, min(column.size, 96), 16):
        prefetch(column.rows + p)
        prefetch(column.values + p)
        prefetch(column.values + p + 8)


cdef inline void dot_four(
    const double** a, const double** upcoming, const double* r, Py_ssize_t size, double* out
) noexcept nogil:
    cdef Lanes[4] sums
    cdef Lanes part
    cdef Py_ssize_t c, i = 0
    if size < LANES:
        for c in range(4):
            out[c] = 0
            for i in range(size):
                out[c] += a[c][i] * r[i]
        return
    for c in range(4):
        sums[c] = ZERO
    while i + LANES <= size:
        part = load(r + i)
        for c in range(4):
            sums[c] += load(a[c] + i) * part
        fetch_four(upcoming, i)
        i += LANES
    part = load(r + size - LANES) * load(&TAIL[8 - LANES + size - i])
    for c in range(4):
        out[c] = across(sums[c] + load(a[c] + size - LANES) * part)


cdef inline void add_four(
    const double** a, const double** upcoming, const double* x, Py_ssize_t size, double* out
) noexcept nogil:
    cdef const double* a0 = a[0]
    cdef const double* a1 = a[1]
    cdef const double* a2 = a[2]
    cdef const double* a3 = a[3]
    cdef double x0 = x[0], x1 = x[1], x2 = x[2], x3 = x[3]
    cdef Py_ssize_t i = 0
    while i + LANES <= size:
        store(
            out + i,
            load(out + i)
            + x0 * load(a0 + i) + x1 * load(a1 + i) + x2 * load(a2 + i) + x3 * load(a3 + i),
        )
        fetch_four(upcoming, i)
        i += LANES
    while i < size:
        out[i] += x0 * a0[i] + x1 * a1[i] + x2 * a2[i] + x3 * a3[i]
        i += 1


cdef inline void point_at(
    const double** a, const Column* columns, Py_ssize_t count, Rows rows
) noexcept nogil:
    """Four columns from their first row; the last of `count` stands in for any that are missing."""
    cdef Py_ssize_t c
    for c in range(4):
        a[c] = columns[min(c, count - 1)].values + rows.first


cdef inline bint is_uncached(
    const Column* columns, Py_ssize_t count, Layout layout, Py_ssize_t task
) noexcept nogil:
    return count * columns[0].size > CACHED and not (layout.shared and task)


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


cdef void correlate_columns(
    const Column* columns, Py_ssize_t count, Layout layout, const double* r, double* out
) noexcept nogil:
    """out = columnsᵀ·r, task by task."""
    cdef const double* a[4]
    cdef const double* upcoming[4]
    cdef double[4] sums
    cdef Py_ssize_t j, c, task, k = layout.k
    cdef Rows rows
    if count and columns[0].rows != NULL:
        for j in range(count):
            fetch_sparse(columns[min(j + 3, count - 1)])
            correlate_sparse(columns[j], layout, r, out + j * k)
        return
    for j in range(0, count, 4):
        for task in range(k):
            rows = rows_of(layout, task)
            point_at(a, columns + j, count - j, rows)
            if j + 4 < count and is_uncached(columns, count, layout, task):
                point_at(upcoming, columns + j + 4, count - j - 4, rows)
                dot_four(a, upcoming, r + layout.starts[task], rows.count, sums)
            else:
                dot_four(a, NULL, r + layout.starts[task], rows.count, sums)
            for c in range(min(4, count - j)):
                out[(j + c) * k + task] = sums[c]


cdef void add_dense(
    const Column* columns, Py_ssize_t count, Layout layout, Py_ssize_t task, const double* x,
    bint uncached, double* out,
) noexcept nogil:
    """Add one task's part of at most CHUNK columns, passing over those whose factor is 0."""
    cdef const double* a[CHUNK + 8]
    cdef double[CHUNK + 8] factors
    cdef Rows rows = rows_of(layout, task)
    cdef Py_ssize_t j, used = 0
    for j in range(count - 1, -1, -1):
        a[used], factors[used] = columns[j].values + rows.first, x[j * layout.k + task]
        used += factors[used] != 0
    for j in range(used, used + 8):
        a[j], factors[j] = a[max(used - 1, 0)], 0
    for j in range(0, used, 4):
        if uncached:
            add_four(&a[j], &a[j + 4], &factors[j], rows.count, out)
        else:
            add_four(&a[j], NULL, &factors[j], rows.count, out)


cdef void combine_columns(
    const Column* columns, Py_ssize_t count, Layout layout, const double* x, double* out
) noexcept nogil:
    """out = columns·x, task by task.

    It runs backwards, so that it starts on the columns that `correlate_columns` left in cache.
    """
    cdef Py_ssize_t j, task, first, stop = count, chunk = CHUNK, k = layout.k
    memset(out, 0, layout.starts[k] * sizeof(double))
    if count == 0 or columns[0].rows != NULL:
        for j in range(count - 1, -1, -1):
            fetch_sparse(columns[max(j - 3, 0)])
            add_sparse(columns[j], layout, x + j * k, out)
        return
    if layout.shared and k > 1:  # every task reads the same columns, so keep them in cache
        chunk = min(chunk, 4 + 8192 // columns[0].size * 4)
    while stop > 0:
        first = max(stop - chunk, 0)
        for task in range(k):
            add_dense(
                columns + first, stop - first, layout, task, x + first * k,
                is_uncached(columns, count, layout, task), out + layout.starts[task],
            )
        stop = first


cdef inline void point_at_lines(
    const double** a, const double** upcoming, Lines lines, Py_ssize_t first
) noexcept nogil:
    """Four lines, and what to fetch meanwhile: the next four, or the far part of long ones."""
    cdef Py_ssize_t c
    for c in range(4):
        a[c] = lines.values + min(first + c, lines.count - 1) * lines.stride
        upcoming[c] = a[c] + (4 * lines.stride if lines.size <= 2048 else 512)


cdef void correlate_lines(Lines lines, const double* r, double* out) noexcept nogil:
    """The product of each line with r."""
    cdef const double* a[4]
    cdef const double* upcoming[4]
    cdef double[4] sums
    cdef Py_ssize_t j, c
    for j in range(0, lines.count, 4):
        point_at_lines(a, upcoming, lines, j)
        if lines.count * lines.size > CACHED // 4:
            dot_four(a, upcoming, r, lines.size, sums)
        else:
            dot_four(a, NULL, r, lines.size, sums)
        for c in range(min(4, lines.count - j)):
            out[j + c] = sums[c]


cdef void combine_lines(Lines lines, const double* x, double* out) noexcept nogil:
    """The sum of the lines, weighted by x."""
    cdef const double* a[4]
    cdef const double* upcoming[4]
    cdef double[4] factors
    cdef Py_ssize_t j, c
    memset(out, 0, lines.size * sizeof(double))
    for j in range(0, lines.count, 4):
        point_at_lines(a, upcoming, lines, j)
        for c in range(4):
            factors[c] = x[j + c] if j + c < lines.count else 0
        if lines.count * lines.size > CACHED // 4:
            add_four(a, upcoming, factors, lines.size, out)
        else:
            add_four(a, NULL, factors, lines.size, out)
