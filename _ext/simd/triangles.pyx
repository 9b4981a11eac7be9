"""Steps with a lower triangle L in Fortran order. On 100 rows, BLAS takes twice as long."""

from libc.math cimport sqrt

from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, across, load, store
from slep._ext.simd.panels cimport PANEL

cdef enum:
    # The columns that are taken at a time.
    STRIP = 4


cdef void solve_lower(
    const double* factor, Py_ssize_t size, Py_ssize_t stride, double* x
) noexcept nogil:
    """x = L⁻¹·x."""
    cdef Py_ssize_t i, c, whole, first = size % STRIP
    cdef const double* strip
    cdef double[STRIP] solved
    cdef Lanes rest
    for c in range(first):
        x[c] /= factor[c * (stride + 1)]
        for i in range(c + 1, size):
            x[i] -= x[c] * factor[c * stride + i]
    while first < size:
        strip = factor + first * stride
        for c in range(STRIP):
            solved[c] = x[first + c]
            for i in range(c):
                solved[c] -= solved[i] * strip[i * stride + first + c]
            # The division need not wait for the entries before.
            solved[c] *= 1 / strip[c * stride + first + c]
        for c in range(STRIP):
            x[first + c] = solved[c]
        first += STRIP
        # Counted from the end, each register reads just what an earlier one has written.
        whole = first + (size - first) % LANES
        for i in range(first, whole):
            for c in range(STRIP):
                x[i] -= solved[c] * strip[c * stride + i]
        i = whole
        while i < size:
            rest = load(x + i)
            for c in range(STRIP):
                rest -= solved[c] * load(strip + c * stride + i)
            store(x + i, rest)
            i += LANES


cdef void solve_transposed(
    const double* factor, Py_ssize_t size, Py_ssize_t stride, double* x
) noexcept nogil:
    """x = L⁻ᵀ·x."""
    cdef Py_ssize_t i, c, first, stop = size
    cdef const double* strip
    cdef double[STRIP] solved
    cdef Lanes[STRIP] sums
    while stop >= STRIP:
        first, i = stop - STRIP, size
        strip = factor + first * stride
        for c in range(STRIP):
            sums[c] = ZERO
        # The latest entries are read singly, since they were written so.
        while i - LANES >= stop + STRIP:
            i -= LANES
            for c in range(STRIP):
                sums[c] += load(strip + c * stride + i) * load(x + i)
        for c in range(STRIP):
            solved[c] = x[first + c] - across(sums[c])
        while i > stop:
            i -= 1
            for c in range(STRIP):
                solved[c] -= strip[c * stride + i] * x[i]
        for c in range(STRIP - 1, -1, -1):
            for i in range(STRIP - 1, c, -1):
                solved[c] -= solved[i] * strip[c * stride + first + i]
            solved[c] *= 1 / strip[c * stride + first + c]
            x[first + c] = solved[c]
        stop = first
    for c in range(stop - 1, -1, -1):
        for i in range(c + 1, size):
            x[c] -= factor[c * stride + i] * x[i]
        x[c] /= factor[c * (stride + 1)]


cdef void rotate_into(
    double* out, const double* column, double* spill, Py_ssize_t size
) noexcept nogil:
    """Givens' rotation that makes spill[0] zero. The rotated column is written to `out`."""
    cdef double radius = sqrt(column[0] * column[0] + spill[0] * spill[0])
    cdef double cosine = column[0] / radius, sine = spill[0] / radius
    cdef Py_ssize_t i, whole = size % LANES
    cdef Lanes own, other
    for i in range(whole):
        out[i] = cosine * column[i] + sine * spill[i]
        spill[i] = cosine * spill[i] - sine * column[i]
    while whole < size:
        own = load(column + whole)
        other = load(spill + whole)
        store(out + whole, cosine * own + sine * other)
        store(spill + whole, cosine * other - sine * own)
        whole += LANES


cdef Py_ssize_t extend_lower(
    double* factor, Py_ssize_t size, Py_ssize_t stride, double* panel, Py_ssize_t count,
    double kept,
) noexcept nogil:
    """Add up to PANEL rows to a Cholesky factor, and return its new size.

    Row i of the `panel`, which is overwritten, has row i of the matrix in the new columns. The
    first pivot that keeps no more than this share of its diagonal entry ends the work.
    """
    cdef Py_ssize_t i, j, lane
    cdef double* row
    cdef double diagonal = 0
    for i in range(size + count):
        row, lane = panel + i * PANEL, i - size
        if lane >= 0:
            diagonal = row[lane]
            for j in range(i):
                factor[j * stride + i] = panel[j * PANEL + lane]
        subtract_earlier(panel, i, factor + i, stride)
        if lane >= 0:
            if not row[lane] > kept * diagonal:
                return i
            factor[i * (stride + 1)] = sqrt(row[lane])
        for j in range(PANEL // LANES):
            store(row + j * LANES, load(row + j * LANES) * (1 / factor[i * (stride + 1)]))
    return size + count


cdef inline void subtract_earlier(
    double* panel, Py_ssize_t i, const double* factors, Py_ssize_t stride
) noexcept nogil:
    """From row i of the panel, each earlier row j times factors[j·stride]."""
    cdef Lanes[STRIP] sums
    cdef Py_ssize_t j, c, part
    cdef double* rows
    for part in range(PANEL // LANES):
        rows = panel + part * LANES
        for c in range(STRIP):
            sums[c] = ZERO
        for j in range(i % STRIP):
            sums[0] += factors[j * stride] * load(rows + j * PANEL)
        j = i % STRIP
        while j < i:
            for c in range(STRIP):
                sums[c] += factors[(j + c) * stride] * load(rows + (j + c) * PANEL)
            j += STRIP
        store(rows + i * PANEL, load(rows + i * PANEL) - (sums[0] + sums[1]) - (sums[2] + sums[3]))
