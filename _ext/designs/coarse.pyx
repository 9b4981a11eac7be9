"""A dense design at one byte per entry.

A pass over it reads an eighth of the bytes, mostly from cache. It only ever bounds a gradient, so
its rounding reaches no result.
"""

cimport cython
from libc.math cimport exp, fabs, sqrt
from libc.stdint cimport int8_t, int16_t

from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Layout, Rows, rows_of
from slep._ext.core.padding cimport padded
from slep._ext.core.thread_pool cimport Part
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.simd.bytes cimport (
    BAND, LARGEST_WORD, PADDING, Band, correlate_bytes, round_row, round_to_bytes, write_tile
)
from slep._ext.simd.vectors cimport largest_magnitude, multiply, scale_and_shift
from slep._ext.tuning cimport (
    COARSE_COLUMN_NS, COARSE_COPY_NS, COARSE_ENTRY_NS, COARSE_PACKED_COPY_NS, COARSE_PIECE_NS,
    COARSE_ROW_COPY_NS,
)

# A column is first clipped at this many times its root mean square, which needs no reading of it.
cdef double USUAL_PEAK = 4
# In steps, the root mean square error past which it is rounded again. Unclipped, it is 0.29.
cdef double LARGE_ERROR = 0.6


cdef struct Product:
    const int8_t* entries
    Py_ssize_t stride
    Layout layout
    const int16_t* words
    const float* steps
    const double* norms
    double* out


cdef Py_ssize_t coarse_size(Design design) noexcept nogil:
    """In doubles, with three spare columns so that the last four can be read together."""
    cdef Py_ssize_t task, column = 0, blocks = 1 if design.layout.shared else design.k
    for task in range(blocks):
        column += padded(rows_of(design.layout, task).count, PADDING)
    return (design.n + 3) * column // 8


cdef double copying_cost(Design design) noexcept nogil:
    """In the nanoseconds of a Matrix."""
    # Whitened genotypes cost far more than other packed columns.
    cdef double packing = max(COARSE_PACKED_COPY_NS, design.matrix.pack_cost - 1)
    if design.matrix.by_rows:
        return design.matrix.entries * COARSE_ROW_COPY_NS
    return design.matrix.entries * (COARSE_COPY_NS if design.matrix.in_place else packing)


cdef double coarse_product_cost(Design design) noexcept nogil:
    cdef double column = COARSE_COLUMN_NS if design.layout.shared else COARSE_PIECE_NS * design.k
    return design.matrix.entries * COARSE_ENTRY_NS + design.n * column


cdef inline double factor_for(double peak) noexcept nogil:
    return 1 / max(peak / 127, 1e-300)


@cython.final
cdef class CoarseCopy(Workspace):
    """Ã, whose column j is within errors_j of Â's. Shared tasks must be normalised alike.

    `steps` and `errors` are relative to the norms of the columns, task by task. The bytes that pad
    a column may be anything, as they meet words of 0.
    """

    @staticmethod
    cdef CoarseCopy of(Design design, const double* norms):
        cdef CoarseCopy self = CoarseCopy.__new__(CoarseCopy)
        cdef Py_ssize_t task, rows, n = design.n, k = design.k
        self.design, self.norms = design, norms
        self.starts = self.integers(k + 1)
        self.starts[0] = 0
        for task in range(k):
            rows = rows_of(design.layout, task).count
            self.starts[task + 1] = self.starts[task] + padded(rows, PADDING)
        self.blocks = 1 if design.layout.shared else k
        self.stride = self.starts[self.blocks]
        self.entries = <int8_t*> design.columns.lend(coarse_size(design))
        self.steps = <float*> self.reserve(n * k * sizeof(float))
        self.errors = <float*> self.reserve(n * k * sizeof(float))
        self.allowance = 1.001 * exp(3e-8 * design.matrix.m)  # each addition may lose 2⁻²⁴
        self.words = <int16_t*> self.zeros(self.starts[k] // 4)
        with nogil:
            if design.matrix.by_rows:
                design.pool.divide(
                    fill_by_rows, <void*> self, n, BAND // 2, copying_cost(design),
                    sizeof(Band) // 8 + 1,
                )
            elif design.matrix.in_place:
                design.pool.divide(
                    fill_in_place, <void*> self, n, 1, copying_cost(design),
                    design.matrix.m if design.centre or design.row_scale else 0,
                )
        if not (design.matrix.by_rows or design.matrix.in_place):
            self.fill_by_panels()
        return self

    cdef int add_band(self, Band* band, Py_ssize_t first, Py_ssize_t task) except -1 nogil:
        """Read the task's rows once, and again if the columns' tails are too heavy to clip."""
        cdef const double* centre = self.design.centre
        cdef double rows = rows_of(self.design.layout, task).count
        cdef Py_ssize_t j, clipped = 0
        for j in range(band.size):
            band.centres[j] = centre[(first + j) * self.design.k + task] if centre else 0
            band.factors[j] = factor_for(self.usual_peak(first + j, task))
        self.round_band(band, first, task)
        for j in range(band.size):
            clipped += band.errors[j] > rows * (2 * LARGE_ERROR) ** 2
            band.factors[j] *= 127. / (band.peaks[j] + 2)
        return self.round_band(band, first, task) if 100 * clipped > band.size else 0

    cdef int round_band(self, Band* band, Py_ssize_t first, Py_ssize_t task) except -1 nogil:
        cdef Rows rows = rows_of(self.design.layout, task)
        cdef const double* scales = self.design.row_scale
        cdef int8_t* columns = self.entries + first * self.stride + self.starts[task]
        cdef double[BAND] scratch
        cdef const double* row
        cdef Py_ssize_t i, j
        for j in range(band.size):
            band.peaks[j], band.errors[j] = 0, 0
        for i in range(padded(rows.count, PADDING)):
            if i < rows.count:
                row = self.design.matrix.row(rows.first + i, first, band.size, scratch)
                round_row(
                    band, i % PADDING, row, scales[rows.first + i] if scales else 1,
                    row + 2 * self.design.n,
                )
            if i % PADDING == PADDING - 1:
                write_tile(band, columns + i + 1 - PADDING, self.stride)
        for j in range(band.size):
            self.record(first + j, task, band.factors[j], band.errors[j])
        return 0

    cdef int fill_by_panels(self) except -1:
        # Columns are packed a few at a time, which stay in cache.
        cdef Py_ssize_t n = self.design.n, m = self.design.matrix.m
        cdef Py_ssize_t i, first = 0, width = max(8, min(65536 // m, 256) // 8 * 8)
        cdef Workspace temporary = Workspace()
        cdef Py_ssize_t* offsets = temporary.integers(n)
        cdef double* scratch = temporary.doubles(m)
        cdef double* panel = temporary.doubles(width * m)
        cdef Py_ssize_t[256] index
        with nogil:
            while first < n:
                width = min(width, n - first)
                for i in range(width):
                    index[i], offsets[first + i] = first + i, i * m
                self.design.matrix.pack(Features(&index[0], width), offsets, panel, NULL)
                for i in range(width):
                    self.add_column(first + i, panel + i * m, scratch)
                first += width
        return 0

    cdef void add_column(self, Py_ssize_t j, const double* values, double* scratch) noexcept nogil:
        cdef Py_ssize_t task, entry, k = self.design.k
        cdef const double* part
        cdef int8_t* out
        cdef double factor, error
        cdef Rows rows
        for task in range(self.blocks):
            entry, rows = j * k + task, rows_of(self.design.layout, task)
            part, out = values + rows.first, self.entries + j * self.stride + self.starts[task]
            if self.design.centre != NULL:
                scale_and_shift(scratch, part, 1, -self.design.centre[entry], rows.count)
                part = scratch
            if self.design.row_scale != NULL:
                multiply(scratch, part, self.design.row_scale + rows.first, rows.count)
                part = scratch
            factor = factor_for(self.usual_peak(j, task))
            error = round_to_bytes(out, part, factor, rows.count)
            if error > rows.count * LARGE_ERROR ** 2:
                factor = factor_for(largest_magnitude(part, rows.count))
                error = round_to_bytes(out, part, factor, rows.count)
            self.record(j, task, factor, error)

    cdef double usual_peak(self, Py_ssize_t j, Py_ssize_t task) noexcept nogil:
        """Of a column before its scale. No entry is over √rows times this, so none overflows."""
        cdef Py_ssize_t entry = j * self.design.k + task
        cdef double scale = fabs(self.design.scale[entry]) if self.design.scale else 1
        cdef double rows = rows_of(self.design.layout, task).count
        return USUAL_PEAK * self.norms[entry] / (scale * sqrt(rows)) if scale * rows else 1e300

    cdef void record(
        self, Py_ssize_t j, Py_ssize_t task, double factor, double squared_error
    ) noexcept nogil:
        """How a column was rounded. The error is raised to cover its sum in single precision."""
        cdef Py_ssize_t entry, first = j * self.design.k + task
        cdef double scale = self.design.scale[first] if self.design.scale else 1
        cdef double step = scale / factor / self.norms[first]
        cdef double error = self.allowance * fabs(step) * sqrt(squared_error) + 1e-6
        for entry in range(first, first + self.design.k // self.blocks):
            self.steps[entry], self.errors[entry] = <float> step, <float> error

    cdef void round_residual(self, double* r) noexcept nogil:
        cdef Py_ssize_t task, i, size
        cdef int16_t* words
        cdef double step
        for task in range(self.design.k):
            size, words = rows_of(self.design.layout, task).count, self.words + self.starts[task]
            step = max(largest_magnitude(r, size) / LARGEST_WORD, 1e-300)
            for i in range(size):
                words[i] = <int16_t> (r[i] / step)
                r[i] = words[i]
            r += size

    cdef int correlate(self, double* r, double* out) except -1 nogil:
        """Scale and round each task of r to short integers in place, and set out = Ãᵀr."""
        cdef Layout layout = Layout(self.design.k, self.starts, self.design.layout.shared)
        cdef Product job = Product(
            self.entries, self.stride, layout, self.words, self.steps, self.norms, out
        )
        self.round_residual(r)
        return self.design.pool.divide(
            correlate_some, &job, self.design.n, 4, coarse_product_cost(self.design)
        )


cdef int fill_by_rows(void* coarse, Part part) except -1 nogil:
    cdef Band* band = <Band*> part.own
    cdef Py_ssize_t task, first = part.first
    while first < part.first + part.count:
        band.size = min(part.first + part.count - first, BAND)
        for task in range((<CoarseCopy> coarse).blocks):
            (<CoarseCopy> coarse).add_band(band, first, task)
        first += band.size
    return 0


cdef int fill_in_place(void* coarse, Part part) except -1 nogil:
    cdef Py_ssize_t j
    for j in range(part.first, part.first + part.count):
        (<CoarseCopy> coarse).add_column(
            j, (<CoarseCopy> coarse).design.matrix.column(j).values, part.own
        )
    return 0


cdef int correlate_some(void* context, Part part) except -1 nogil:
    cdef Product* job = <Product*> context
    cdef Py_ssize_t entry, first = part.first * job.layout.k
    correlate_bytes(
        job.entries + part.first * job.stride, part.count, job.layout, job.words, job.out + first
    )
    for entry in range(first, first + part.count * job.layout.k):
        job.out[entry] *= job.steps[entry] * job.norms[entry]
    return 0
