"""The working set's columns in single precision, which halves the traffic of a pass over them."""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memset

from slep._ext.certified.inner.arena cimport Arena, in_lines
from slep._ext.certified.losses.loss cimport Loss
from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Column, Rows, rows_of
from slep._ext.core.padding cimport padded
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.simd.lasso_pass cimport round_off
from slep._ext.simd.strips cimport PADDING, Strip
from slep._ext.simd.vectors cimport largest_magnitude, multiply, scale_and_shift


@cython.final
cdef class RoughColumns(Workspace):
    """A column has one segment for each task with rows of its own, or one for all of them.

    Segment s of Â's column j is units[i]·strips[i] with i = j·segments + s, up to a constant if
    there is an intercept, on the rows that have weight. A prediction has `length` entries, those
    of a task beginning at its `starts`, which are padded.
    """

    def __init__(self, Design design not None, Loss loss not None):
        cdef Py_ssize_t task, i
        cdef Rows rows
        self.design, self.arena, self.flattens = design, Arena(), not loss.quadratic
        self.segments = 1 if design.layout.shared else design.k
        self.starts = <Py_ssize_t*> self.zeros(design.k + 1)
        self.used_rows, self.scratch = self.zeros(design.matrix.m), self.doubles(design.matrix.m)
        for task in range(design.k):
            rows = rows_of(design.layout, task)
            self.starts[task + 1] = self.starts[task] + padded(rows.count, PADDING)
            for i in range(rows.count):
                if loss.weights[design.layout.starts[task] + i] > 0:
                    self.used_rows[rows.first + i] = 1
        self.length = self.starts[design.k]
        self.strips = <Strip*> self.reserve(design.n * self.segments * sizeof(Strip))
        self.units = self.doubles(design.n * self.segments)
        self.held = <unsigned char*> self.zeros(design.n // 8 + 1)
        self.missing = self.integers(design.n)

    cdef int load(self, Features features) except -1 nogil:
        """Make the strips of these features valid; others may be lost."""
        cdef Py_ssize_t i, j, more = 0, afresh = 0, count = 0
        for i in range(features.count):
            j = features.index[i]
            afresh += self.bytes_of(j)
            more += 0 if self.held[j] else self.bytes_of(j)
        if self.arena.extend(more, afresh):
            memset(self.held, 0, self.design.n)
        for i in range(features.count):
            self.missing[count] = features.index[i]
            count += not self.held[features.index[i]]
        return self.read(Features(self.missing, count))

    cdef Py_ssize_t bytes_of(self, Py_ssize_t j) noexcept nogil:
        if self.design.matrix.sparse:
            return in_lines(8 * self.design.matrix.column(j).size)
        return 4 * self.starts[self.segments]

    cdef int read(self, Features features) except -1 nogil:
        """In as many parts as it takes for each to fit in the design's store.

        Columns that products read where they lie only pass through that store, one at a time.
        """
        cdef Py_ssize_t i, half = features.count // 2
        cdef const Column* columns
        cdef bint is_passing = self.design.matrix.selective and not self.design.matrix.compact
        if half and (is_passing or self.design.columns.price(features).use == INFINITY):
            self.read(Features(features.index, half))
            return self.read(Features(features.index + half, features.count - half))
        if features.count:
            columns = self.design.columns.fetch(features)
            for i in range(features.count):
                self.add(features.index[i], columns[i])
        return 0

    cdef void add(self, Py_ssize_t j, Column column) noexcept nogil:
        cdef float* values = <float*> self.arena.take(self.bytes_of(j))
        cdef int* places = <int*> values + column.size
        cdef Py_ssize_t segment, size, done = 0
        cdef Rows rows
        self.held[j] = True
        for segment in range(self.segments):
            rows = rows_of(self.design.layout, segment)
            if not self.design.matrix.sparse:
                self.add_part(
                    j, segment, Column(column.values + rows.first, NULL, rows.count),
                    values + self.starts[segment], NULL,
                )
                continue
            size = 0
            while done + size < column.size and column.rows[done + size] < rows.first + rows.count:
                size += 1
            self.add_part(
                j, segment, Column(column.values + done, column.rows + done, size), values + done,
                places + done,
            )
            done += size

    cdef void add_part(
        self, Py_ssize_t j, Py_ssize_t segment, Column part, float* values, int* rows
    ) noexcept nogil:
        cdef Rows block = rows_of(self.design.layout, segment)
        cdef Py_ssize_t i, entry = j * self.design.k + segment, size = part.size
        cdef double centre = 0, largest
        # Only a full column can have a mean that dwarfs its spread.
        if self.design.centre and size == block.count:
            centre = self.design.centre[entry]
            if self.flattens:
                centre = repeated_value(part, self.used_rows + block.first, centre)
        scale_and_shift(self.scratch, part.values, 1, -centre, size)
        if rows:
            for i in range(size):
                rows[i] = part.rows[i] - block.first
                self.scratch[i] *= self.used_rows[part.rows[i]]
        else:
            multiply(self.scratch, self.scratch, self.used_rows + block.first, size)
            memset(values + size, 0, (padded(size, PADDING) - size) * sizeof(float))
        largest = max(largest_magnitude(self.scratch, size), 1e-300)
        scale_and_shift(self.scratch, self.scratch, 1 / largest, 0, size)
        round_off(values, self.scratch, size)
        i = j * self.segments + segment
        self.strips[i] = Strip(values, rows, size if rows else padded(size, PADDING))
        self.units[i] = largest * self.design.scale[entry] if self.design.scale else largest


cdef double repeated_value(Column column, const double* used, double otherwise) noexcept nogil:
    """A value that two of three used rows have. Less that, a rare indicator is mostly exact zeros.

    If its carriers are separated they have next to no curvature, and any rounding on the other
    rows would send its coefficient far off.
    """
    cdef Py_ssize_t i, row
    cdef double[3] values
    for i in range(3):
        row = (2 * i + 1) * column.size // 6
        while not used[row]:
            row = (row + 1) % column.size
        values[i] = column.values[row]
    if values[0] == values[1] or values[0] == values[2]:
        return values[0]
    return values[1] if values[1] == values[2] else otherwise
