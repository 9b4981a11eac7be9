"""Products that make and use Gram matrices."""

from slep._ext.core.layout cimport Column
from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, load, store


cdef inline void dense_tile(
    const Column* columns, Py_ssize_t count, const double* factors, const double* panel, double* out
) noexcept nogil:
    """LANES columns, the last of `count` standing in for any missing, in PANEL registers."""
    cdef Lanes[PANEL] sums
    cdef Lanes row
    cdef const double* a[PANEL]
    cdef Py_ssize_t i, c, part, parts = PANEL // LANES
    for c in range(PANEL):
        sums[c], a[c] = ZERO, columns[min(c, count - 1)].values
    for i in range(columns[0].size):
        for part in range(parts):
            row = load(panel + i * PANEL + part * LANES)
            if factors:
                row = factors[i] * row
            for c in range(LANES):
                sums[c * parts + part] += a[c][i] * row
    for c in range(PANEL):
        if c < count * parts:
            store(out + c * LANES, sums[c])


cdef inline void sparse_row(
    Column column, const double* factors, const double* panel, double* out
) noexcept nogil:
    cdef Lanes[PANEL] first, second
    cdef Py_ssize_t p, part, parts = PANEL // LANES
    cdef const double* row
    cdef double value
    for part in range(parts):
        first[part] = ZERO
        second[part] = ZERO
    for p in range(column.size):
        row = panel + <Py_ssize_t> column.rows[p] * PANEL
        value = column.values[p] * factors[column.rows[p]] if factors else column.values[p]
        for part in range(parts):
            first[part], second[part] = second[part], first[part] + value * load(row + part * LANES)
    for part in range(parts):
        store(out + part * LANES, first[part] + second[part])


cdef void fill_panel(double* panel, const double* columns, Py_ssize_t size) noexcept nogil:
    """From PANEL columns of this size, which lie one after the other."""
    cdef Py_ssize_t i, c
    for i in range(size):
        for c in range(PANEL):
            panel[i * PANEL + c] = columns[c * size + i]


cdef void correlate_panel(
    const Column* columns, Py_ssize_t count, const double* factors, const double* panel, double* out
) noexcept nogil:
    """out = columnsᵀ·diag(factors)·panel. `panel` and `out` have rows of PANEL entries.

    NULL stands for factors of 1.
    """
    cdef Py_ssize_t j = 0
    while j < count:
        if columns[j].rows:
            sparse_row(columns[j], factors, panel, out + j * PANEL)
        elif factors:
            dense_tile(columns + j, count - j, factors, panel, out + j * PANEL)
        else:
            dense_tile(columns + j, count - j, NULL, panel, out + j * PANEL)
        j += 1 if columns[j].rows else LANES


cdef void symmetric_product(
    const double* matrix, Py_ssize_t size, const double* vector, Py_ssize_t step, double* out
) noexcept nogil:
    """out = matrix·vector, for vectors whose entries lie `step` apart.

    The rows of the matrix are padded to a multiple of PANEL.
    """
    cdef Py_ssize_t i, j, first = 0, stride = (size + PANEL - 1) // PANEL * PANEL
    cdef double[PANEL] entries
    cdef Lanes part
    while first < size:
        part = ZERO
        for j in range(size):
            part += vector[j * step] * load(matrix + j * stride + first)
        store(entries, part)
        for i in range(min(LANES, size - first)):
            out[(first + i) * step] = entries[i]
        first += LANES
