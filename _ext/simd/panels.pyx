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


cdef inline void product_part(
    const double* matrix, Py_ssize_t size, Py_ssize_t stride, const double* vector, Py_ssize_t step,
    Py_ssize_t registers, double* out,
) noexcept nogil:
    """For a constant number of registers. Two sums per register hide the latency of an addition."""
    cdef Lanes[3] even, odd
    cdef Py_ssize_t j, r
    for r in range(registers):
        even[r], odd[r] = ZERO, ZERO
    for j in range(size):
        for r in range(registers):
            even[r], odd[r] = odd[r], even[r] + vector[j * step] * load(matrix + r * LANES)
        matrix += stride
    for r in range(registers):
        store(out + r * LANES, even[r] + odd[r])


cdef void symmetric_product(
    const double* matrix, Py_ssize_t size, const double* vector, Py_ssize_t step, double* out
) noexcept nogil:
    """out = matrix·vector, for vectors whose entries lie `step` apart.

    The rows of the matrix are padded to a multiple of PANEL.
    """
    cdef Py_ssize_t i, count, first = 0, stride = (size + PANEL - 1) // PANEL * PANEL
    cdef double[3 * PANEL] entries
    while first < size:
        count = min(size - first, 3 * LANES)
        if count > 2 * LANES:
            product_part(matrix + first, size, stride, vector, step, 3, entries)
        elif count > LANES:
            product_part(matrix + first, size, stride, vector, step, 2, entries)
        else:
            product_part(matrix + first, size, stride, vector, step, 1, entries)
        for i in range(count):
            out[(first + i) * step] = entries[i]
        first += count
