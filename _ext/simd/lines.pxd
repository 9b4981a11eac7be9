from slep._ext.core.layout cimport Column, Layout, Rows
from slep._ext.tuning cimport UNPREFETCHED_ENTRIES


cdef struct Lines:
    # `count` rows or columns of `size` contiguous entries: those `listed`, or else `stride` apart.
    const Column* listed
    const double* values
    Py_ssize_t count, size, stride


cdef struct Table:
    # One number for each line and task, at entries[line·line_step + task·task_step].
    double* entries
    Py_ssize_t line_step, task_step


cdef struct Quartet:
    # Four lines that are read together, and what to prefetch meanwhile.
    Py_ssize_t[4] index
    const double* line[4]
    const double* ahead[4]
    Py_ssize_t count  # the lines past this repeat the very last


# It replaces the products of up to four lines by their factors. Threads call it at once.
ctypedef void (*Response)(void* context, Rows lines, double* numbers) noexcept nogil


cdef void correlate_lines(Lines lines, Layout layout, const double* r, Table out) noexcept nogil
cdef void combine_lines(Lines lines, Layout layout, Table x, double* out) noexcept nogil
cdef void add_products(Lines lines, Py_ssize_t offset, const double* r, Table out) noexcept nogil
cdef void add_lines(Lines lines, Py_ssize_t offset, Table x, double* out) noexcept nogil
cdef void correlate_and_combine(
    Lines lines, bint fetch, const double* r, Response respond, void* context, double* out
) noexcept nogil


cdef inline const double* line_at(Lines lines, Py_ssize_t j) noexcept nogil:
    return lines.listed[j].values if lines.listed else lines.values + j * lines.stride


cdef inline Py_ssize_t quartets(Lines lines) noexcept nogil:
    return (lines.count + 3) // 4


cdef inline bint is_cached(Lines lines) noexcept nogil:
    """Whether the lines are so few that prefetching would only cost time, about a tenth."""
    return lines.count * lines.size <= UNPREFETCHED_ENTRIES


cdef inline Quartet quartet(
    Lines lines, Py_ssize_t number, Py_ssize_t step, bint cached
) noexcept nogil:
    """Four of the lines, when quartet `number + step` comes next.

    From cache they are neighbours. From memory they are one of each quarter, since it serves four
    long streams up to twice as fast as it does many short ones.
    """
    cdef Quartet four
    cdef Py_ssize_t c, j, first = 4 * number if cached else number
    four.count = 0
    for c in range(4):
        j = first + c * (1 if cached else quartets(lines))
        four.count += j < lines.count
        four.index[c] = j = min(j, lines.count - 1)
        four.line[c] = line_at(lines, j)
        four.ahead[c] = four.line[c] + 256
        if not cached and lines.size <= 1024:
            four.ahead[c] = line_at(lines, max(min(j + step, lines.count - 1), 0))
    return four
