"""Products with the dense rows or columns of a matrix, for one task or several.

The tasks of a shared layout use whole lines, and their vectors lie one after the other. Those of
any other layout cut the lines, and one vector, into pieces.
"""

from libc.string cimport memset

from slep._ext.core.layout cimport Layout, Rows, rows_of
from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, across, load, prefetch, store

# Read from an offset, this blanks the lanes of a last, overlapping load that were already used.
cdef double[16] TAIL = [0] * 8 + [1] * 8


cdef inline Py_ssize_t together(Layout layout, Py_ssize_t task) noexcept nogil:
    """How many tasks to serve from one reading of the lines, with their sums in registers."""
    if not layout.shared or task + 1 == layout.k:
        return 1
    return 4 if LANES == 8 and task + 4 <= layout.k else 2


cdef inline void dots(
    const Quartet* four, Rows rows, bint fetch, const double* r, Py_ssize_t tasks, Table out
) noexcept nogil:
    """For a constant number of tasks, and at least LANES rows."""
    cdef Lanes[4][4] sums
    cdef Lanes[4] part
    cdef Py_ssize_t c, t, i = rows.first, last = rows.first + rows.count - LANES
    cdef Lanes tail = load(&TAIL[8 - LANES + (rows.count - 1) % LANES + 1])
    for t in range(tasks):
        for c in range(4):
            sums[t][c] = ZERO
    while i < last:
        for t in range(tasks):
            part[t] = load(r + t * rows.count + i)
        for c in range(4):
            for t in range(tasks):
                sums[t][c] += load(four.line[c] + i) * part[t]
            if fetch:
                prefetch(four.ahead[c] + i)
        i += LANES
    for t in range(tasks):
        part[t] = load(r + t * rows.count + last) * tail
        for c in range(4):
            out.entries[four.index[c] * out.line_step + t * out.task_step] = across(
                sums[t][c] + load(four.line[c] + last) * part[t]
            )


cdef inline void short_dots(
    const Quartet* four, Rows rows, const double* r, Py_ssize_t tasks, Table out
) noexcept nogil:
    cdef Py_ssize_t c, t, i
    cdef double total
    for t in range(tasks):
        for c in range(four.count):
            total = 0
            for i in range(rows.first, rows.first + rows.count):
                total += four.line[c][i] * r[t * rows.count + i]
            out.entries[four.index[c] * out.line_step + t * out.task_step] = total


cdef inline void correlate_quartet(
    const Quartet* four, Py_ssize_t size, Layout layout, bint fetch, const double* r, Table out
) noexcept nogil:
    cdef Py_ssize_t tasks, task = 0
    cdef Rows rows
    while task < layout.k:
        rows = Rows(0, size) if layout.shared else rows_of(layout, task)
        tasks = together(layout, task)
        if rows.count < LANES:
            short_dots(four, rows, r, tasks, out)
        elif tasks == 1:
            dots(four, rows, fetch, r, 1, out)
        elif tasks == 2:
            dots(four, rows, fetch, r, 2, out)
        else:
            dots(four, rows, fetch, r, 4, out)
        task, out.entries = task + tasks, out.entries + tasks * out.task_step
        if layout.shared:
            r, fetch = r + tasks * size, False


cdef void correlate_lines(Lines lines, Layout layout, const double* r, Table out) noexcept nogil:
    """The product of each line with r, task by task."""
    cdef Py_ssize_t number
    cdef bint cached = is_cached(lines)
    cdef Quartet four
    if cached and layout.k == 1 and lines.size >= LANES:  # small fits feel every branch
        for number in range(quartets(lines)):
            four = quartet(lines, number, 1, True)
            dots(&four, Rows(0, lines.size), False, r, 1, out)
        return
    for number in range(quartets(lines)):
        four = quartet(lines, number, 1, cached)
        correlate_quartet(&four, lines.size, layout, not cached, r, out)


cdef inline void add(
    const Quartet* four, Rows rows, bint fetch, Table x, Py_ssize_t tasks, double* out
) noexcept nogil:
    """For a constant number of tasks."""
    cdef double[4][4] factors
    cdef const double* line[4]
    cdef const double* ahead[4]
    cdef Lanes[4] entries
    cdef Lanes total
    cdef Py_ssize_t c, t, i = rows.first, stop = rows.first + rows.count
    cdef bint matters = False
    for c in range(4):
        line[c], ahead[c] = four.line[c], four.ahead[c]
        for t in range(tasks):
            factors[t][c] = x.entries[four.index[c] * x.line_step + t * x.task_step]
            factors[t][c] *= c < four.count
            matters |= factors[t][c] != 0
    while matters and i + LANES <= stop:
        for c in range(4):
            entries[c] = load(line[c] + i)
            if fetch:
                prefetch(ahead[c] + i)
        for t in range(tasks):
            total = load(out + t * rows.count + i)
            for c in range(4):
                total += factors[t][c] * entries[c]
            store(out + t * rows.count + i, total)
        i += LANES
    while matters and i < stop:
        for t in range(tasks):
            out[t * rows.count + i] = (
                out[t * rows.count + i] + factors[t][0] * line[0][i] + factors[t][1] * line[1][i]
                + factors[t][2] * line[2][i] + factors[t][3] * line[3][i]
            )
        i += 1


cdef inline void combine_quartet(
    const Quartet* four, Py_ssize_t size, Layout layout, bint fetch, Table x, double* out
) noexcept nogil:
    cdef Py_ssize_t tasks, task = 0
    cdef Rows rows
    while task < layout.k:
        rows = Rows(0, size) if layout.shared else rows_of(layout, task)
        tasks = together(layout, task)
        if tasks == 1:
            add(four, rows, fetch, x, 1, out)
        elif tasks == 2:
            add(four, rows, fetch, x, 2, out)
        else:
            add(four, rows, fetch, x, 4, out)
        task, x.entries = task + tasks, x.entries + tasks * x.task_step
        if layout.shared:
            out, fetch = out + tasks * size, False


cdef void combine_lines(Lines lines, Layout layout, Table x, double* out) noexcept nogil:
    """The sum of the lines, weighted by x, task by task.

    It runs backwards, so that it starts on the lines that `correlate_lines` left in cache.
    """
    cdef Py_ssize_t number
    cdef bint cached = is_cached(lines)
    cdef Quartet four
    memset(out, 0, (layout.k if layout.shared else 1) * lines.size * sizeof(double))
    if cached and layout.k == 1:
        for number in range(quartets(lines) - 1, -1, -1):
            four = quartet(lines, number, -1, True)
            add(&four, Rows(0, lines.size), False, x, 1, out)
        return
    for number in range(quartets(lines) - 1, -1, -1):
        four = quartet(lines, number, -1, cached)
        combine_quartet(&four, lines.size, layout, not cached, x, out)


cdef inline Quartet shifted_quartet(
    Lines lines, Py_ssize_t number, Py_ssize_t offset
) noexcept nogil:
    cdef Quartet four = quartet(lines, number, 0, True)
    cdef Py_ssize_t c
    for c in range(4):
        four.line[c] += offset
    return four


cdef void add_products(Lines lines, Py_ssize_t offset, const double* r, Table out) noexcept nogil:
    """Add to out the product of each line with r. The lines begin `offset` entries further on."""
    cdef double[4] sums = [0, 0, 0, 0]
    cdef Py_ssize_t number, c
    cdef Quartet four
    for number in range(quartets(lines)):
        four = shifted_quartet(lines, number, offset)
        for c in range(4):
            four.index[c] = c
        if lines.size < LANES:
            short_dots(&four, Rows(0, lines.size), r, 1, Table(&sums[0], 1, 0))
        else:
            dots(&four, Rows(0, lines.size), False, r, 1, Table(&sums[0], 1, 0))
        for c in range(four.count):
            out.entries[(4 * number + c) * out.line_step] += sums[c]


cdef void add_lines(Lines lines, Py_ssize_t offset, Table x, double* out) noexcept nogil:
    """Add to out such lines, weighted by x. It runs backwards, as `combine_lines` does."""
    cdef Py_ssize_t number
    cdef Quartet four
    for number in range(quartets(lines) - 1, -1, -1):
        four = shifted_quartet(lines, number, offset)
        add(&four, Rows(0, lines.size), False, x, 1, out)


cdef inline void aligned_dots(
    const Quartet* four, Py_ssize_t head, Py_ssize_t size, const double* r, double* out
) noexcept nogil:
    """As `dots`, with whole loads from entry `head` on. A load across cache lines is slower.

    Each lane sums the same entries in the same order for any head, and `across` is the same for
    rotated lanes. So the rounding does not depend on where the lines lie.
    """
    cdef Lanes[4] sums
    cdef double[4][8] ends
    cdef Py_ssize_t c, i, stop = head + (size - head) // LANES * LANES
    memset(ends, 0, sizeof(ends))
    for c in range(4):
        for i in range(head):
            ends[c][LANES - head + i] = four.line[c][i] * r[i]
    for c in range(4):
        sums[c] = load(ends[c])
    i = head
    while i < stop:
        for c in range(4):
            sums[c] += load(four.line[c] + i) * load(r + i)
        i += LANES
    for c in range(4):
        store(ends[c], sums[c])
        for i in range(stop, size):
            ends[c][i - stop] += four.line[c][i] * r[i]
    for c in range(4):
        out[c] = across(load(ends[c]))


cdef void correlate_and_combine(
    Lines lines, bint fetch, const double* r, Response respond, void* context, double* out
) noexcept nogil:
    """The sum of the lines, each weighted by the response to its own product with r.

    Four lines are read twice at a time, which takes two thirds of the time of two passes.
    """
    cdef double[4] factors
    cdef Table table = Table(&factors[0], 1, 0)
    cdef Py_ssize_t number, c, head
    cdef Quartet four
    memset(out, 0, lines.size * sizeof(double))
    for number in range(quartets(lines)):
        four = quartet(lines, number, 1, True)
        for c in range(4):
            four.ahead[c] = line_at(lines, min(four.index[c] + 4, lines.count - 1))
            four.index[c] = c
        head = min(<Py_ssize_t> (-<size_t> four.line[0] // sizeof(double) % LANES), lines.size)
        aligned_dots(&four, head, lines.size, r, factors)
        respond(context, Rows(4 * number, four.count), factors)
        add(&four, Rows(0, head), False, table, 1, out)
        if fetch and lines.size <= 1024:
            add(&four, Rows(head, lines.size - head), True, table, 1, out)
        else:
            add(&four, Rows(head, lines.size - head), False, table, 1, out)
