"""A dense design at one byte an entry, with the error of each column.

A pass over it reads an eighth of the bytes, mostly from cache: at 500 x 20,000 it takes 0.25 ms
against 4 ms. It only ever bounds a gradient, so its rounding reaches no result.
"""

cimport cython
from libc.stdint cimport int8_t, int16_t
from libc.string cimport memset

from slep._ext.designs.design cimport Design
from slep._ext.features cimport Features
from slep._ext.layout cimport Column, Layout, Rows, rows_of
from slep._ext.simd.bytes cimport LARGEST_WORD, PADDING, correlate_bytes, round_to_bytes
from slep._ext.simd.vectors cimport largest_magnitude, multiply, scale_and_shift
from slep._ext.workspace cimport Workspace


cdef inline Py_ssize_t padded(Py_ssize_t size) noexcept nogil:
    return (size + PADDING - 1) // PADDING * PADDING


cdef Py_ssize_t coarse_size(Design design) noexcept nogil:
    """In doubles, with three spare columns so that the last four can be read together."""
    cdef Py_ssize_t task, column = 0
    for task in range(1 if design.layout.shared else design.k):
        column += padded(rows_of(design.layout, task).count)
    return (design.n + 3) * column // 8


cdef double copying_cost(Design design) noexcept nogil:
    """In the nanoseconds of a Matrix."""
    cdef double packing = max(1.3, design.matrix.pack_cost - 1)  # whitened genotypes cost far more
    return design.matrix.entries * (0.3 if design.matrix.in_place else packing)


cdef double coarse_product_cost(Design design) noexcept nogil:
    return design.matrix.entries * 0.015 + design.n * (2 if design.layout.shared else 3 * design.k)


@cython.final
cdef class CoarseCopy(Workspace):
    """Ã, with ‖Ã_j - Â_j‖ ≤ errors·norms in each task. Shared tasks must be normalised alike."""

    @staticmethod
    cdef CoarseCopy of(Design design, const double* norms):
        cdef CoarseCopy self = CoarseCopy.__new__(CoarseCopy)
        cdef Py_ssize_t task, n = design.n, k = design.k
        self.design, self.norms = design, norms
        self.starts = self.integers(k + 1)
        self.starts[0] = 0
        for task in range(k):
            self.starts[task + 1] = self.starts[task] + padded(rows_of(design.layout, task).count)
        self.stride = self.starts[1 if design.layout.shared else k]
        self.entries = <int8_t*> design.columns.lend(coarse_size(design))
        memset(self.entries + n * self.stride, 0, 3 * self.stride)
        self.steps = <float*> self.reserve(n * k * sizeof(float))
        self.errors = <float*> self.reserve(n * k * sizeof(float))
        self.words = <int16_t*> self.zeros(self.starts[k] // 4)
        self.fill()
        return self

    cdef int fill(self) except -1:
        # A panel is wide enough to read whole cache lines of a row, and small enough for the cache.
        cdef Py_ssize_t n = self.design.n, m = self.design.matrix.m
        cdef Py_ssize_t i, first = 0, width = max(8, min(65536 // m, 256) // 8 * 8)
        cdef Workspace temporary = Workspace()
        cdef Py_ssize_t* offsets = temporary.integers(n)
        cdef double* scratch = temporary.doubles(m)
        cdef double* panel = NULL if self.design.matrix.in_place else temporary.doubles(width * m)
        cdef Py_ssize_t[256] index
        cdef Column column
        with nogil:
            while first < n:
                width = min(width, n - first)
                for i in range(width):
                    index[i], offsets[first + i] = first + i, i * m
                if panel:
                    self.design.matrix.pack(Features(&index[0], width), offsets, panel, NULL)
                for i in range(width):
                    column = self.design.matrix.column(first + i)
                    if panel:
                        column.values = panel + i * m
                    self.add_column(first + i, column.values, scratch)
                first += width
        return 0

    cdef void add_column(self, Py_ssize_t j, const double* values, double* scratch) noexcept nogil:
        cdef const double* upcoming = values + self.design.matrix.m  # a guess, only to prefetch
        cdef Py_ssize_t task, entry, k = self.design.k
        cdef const double* part
        cdef int8_t* out
        cdef double step, scale, error
        cdef Rows rows
        for task in range(k):
            entry, rows = j * k + task, rows_of(self.design.layout, task)
            if task and self.design.layout.shared:
                self.steps[entry], self.errors[entry] = self.steps[j * k], self.errors[j * k]
                continue
            part, out = values + rows.first, self.entries + j * self.stride + self.starts[task]
            if self.design.centre != NULL:
                scale_and_shift(scratch, part, 1, -self.design.centre[entry], rows.count)
                part = scratch
            if self.design.row_scale != NULL:
                multiply(scratch, part, self.design.row_scale + rows.first, rows.count)
                part = scratch
            memset(out + rows.count, 0, self.starts[task + 1] - self.starts[task] - rows.count)
            # Both are stored relative to the norm; their rounding is far below the error's slack.
            scale = (self.design.scale[entry] if self.design.scale else 1) / self.norms[entry]
            step = max(largest_magnitude(part, rows.count) / 127, 1e-300)
            self.steps[entry] = <float> (step * scale)
            error = round_to_bytes(out, part, step, rows.count, upcoming + rows.first)
            self.errors[entry] = <float> (abs(scale) * error * 1.001)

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

    cdef void correlate(self, double* r, double* out) noexcept nogil:
        """Scale and round each task of r to short integers in place, and set out = Ãᵀr."""
        cdef Py_ssize_t j, n = self.design.n, k = self.design.k
        cdef Layout layout = Layout(k, self.starts, self.design.layout.shared)
        self.round_residual(r)
        correlate_bytes(self.entries, n, layout, self.words, out)
        for j in range(n * k):
            out[j] *= self.steps[j] * self.norms[j]
