"""Genotypes at two bits per entry, read where they lie: in memory, or in mapped .bed files.

Each call has scratch memory of its own, so threads may share the matrix.
"""

cimport numpy as cnp
from libc.string cimport memset
from scipy.linalg.cython_blas cimport dgemm

from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.core.features cimport Features, every_feature, feature
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.layout cimport Moments, Rows
from slep._ext.core.thread_pool cimport Part, ThreadPool
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.matrix cimport Matrix
from slep._ext.simd.genotypes cimport (
    WORD, Marker, add_markers, correlate_markers, decode, decode_listed
)
from slep._ext.tuning cimport (
    BLAS_PANEL_COLUMNS, COLUMN_NS, DENSE_ENTRY_NS, FEW_VECTORS, GENOTYPE_CALL_NS, GENOTYPE_PACK_NS,
    GENOTYPE_PRODUCT_NS, GENOTYPE_TILE_ROWS, LISTED_GENOTYPE_NS, MARKER_BATCH, POLLED_ENTRIES,
)

import numpy as np

cnp.import_array()


cdef struct Correlation:
    const Marker* markers
    Features wanted
    Py_ssize_t first  # among the wanted
    Rows span
    Py_ssize_t vectors
    const double* r
    bint squared
    double* out


cdef class Genotypes(Matrix):
    """Marker j is row columns[j] of the `parts` together, whose rows are as in a .bed file.

    Its codes stand for values[j]. `samples` are the places of the m rows, or None for the first m.
    `check` is None, or raises if a part has changed. Nothing else is checked.
    """

    def __init__(self, list parts, columns, values, samples, Py_ssize_t m, check=None):
        cdef Py_ssize_t j, code
        ends = np.cumsum([len(part) for part in parts])
        which = ends.searchsorted(columns, "right")
        places = np.array([[<size_t> self.hold_bytes(p), p.shape[1], len(p)] for p in parts], "p")
        starts, widths, heights = places[which].T
        addresses = starts + widths * (columns - ends[which] + heights)
        values = np.ascontiguousarray(values)
        cdef const Py_ssize_t* address = indices_of(addresses)
        cdef const double* value = doubles_of(values)
        self.m, self.n, self.entries = m, len(columns), m * len(columns)
        self.selective = self.compact = True
        self.samples, self.check = self.hold_indices(samples), check
        self.markers = <Marker*> self.reserve(self.n * sizeof(Marker))
        for j in range(self.n):
            self.markers[j].codes = <const unsigned char*> address[j]
            for code in range(4):
                self.markers[j].values[code] = value[4 * j + code]
        self.entry_cost, self.call_cost = DENSE_ENTRY_NS, GENOTYPE_CALL_NS + m
        self.pack_cost = LISTED_GENOTYPE_NS if self.samples else GENOTYPE_PACK_NS
        self.product_cost = self.call_cost + self.n * COLUMN_NS + self.n * min(
            GENOTYPE_PRODUCT_NS * self.span_of(Rows(0, m)).count, LISTED_GENOTYPE_NS * m
        )

    cdef int look_at_files(self) except -1 nogil:
        """Before reading, as a shortened file would crash, and after, as a new one would lie."""
        if self.check is not None:
            with gil:
                self.check()
        return 0

    cdef Py_ssize_t sample(self, Py_ssize_t row) noexcept nogil:
        return self.samples[row] if self.samples else row

    cdef Rows span_of(self, Rows rows) noexcept nogil:
        """The run of the files' samples that holds these rows."""
        cdef Py_ssize_t i, least = self.sample(rows.first) if rows.count else 0, stop = 0
        for i in range(rows.first, rows.first + rows.count):
            least, stop = min(least, self.sample(i)), max(stop, self.sample(i) + 1)
        least -= least % WORD
        return Rows(least, max(stop - least, 0))

    cdef void write_one(self, Py_ssize_t j, Rows rows, double* out) noexcept nogil:
        if self.samples:
            decode_listed(out, self.markers + j, self.samples + rows.first, rows.count)
        else:
            decode(out, self.markers + j, rows)

    cdef int write(self, Features wanted, double* panel) except -1 nogil:
        """The wanted columns, one after the other."""
        cdef Py_ssize_t i
        self.look_at_files()
        for i in range(wanted.count):
            self.write_one(feature(wanted, i), Rows(0, self.m), panel + i * self.m)
        return self.look_at_files()

    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil:
        cdef Py_ssize_t i, j
        self.look_at_files()
        for i in range(wanted.count):
            j = feature(wanted, i)
            self.write_one(j, Rows(0, self.m), values + offsets[j])
        return self.look_at_files()

    cdef int moments(self, Rows rows, Moments moments) except -1 nogil:
        cdef Features every = every_feature(self.n)
        self.correlate(rows, 1, moments.factors + rows.first, moments.sums)
        return self.correlate_in_place(
            None, rows, every, 1, moments.weights + rows.first, True, moments.squares
        )

    cdef int correlate_listed(
        self, ThreadPool pool, Rows rows, Features wanted, Py_ssize_t count, const double* r,
        double* out,
    ) except -1 nogil:
        if suits_tiles(rows, self.span_of(rows), count):
            return self.in_tiles(True, rows, wanted, count, r, out)
        return self.correlate_in_place(pool, rows, wanted, count, r, False, out)

    cdef int correlate_in_place(
        self, ThreadPool pool, Rows rows, Features wanted, Py_ssize_t count, const double* r,
        bint squared, double* out,
    ) except -1 nogil:
        """The vectors go to the places of their samples, with 0 between, and the codes stay."""
        cdef Rows span = self.span_of(rows)
        cdef Py_ssize_t i, v, place, size, work = span.count * count + 1
        cdef double due = 0
        cdef double* spread
        with gil:
            memory = Workspace()
            spread = memory.zeros(count * span.count)
        for v in range(count):
            for i in range(rows.count):
                place = v * span.count + self.sample(rows.first + i) - span.first
                spread[place] += r[v * rows.count + i]
        cdef Correlation job = Correlation(
            self.markers, wanted, 0, span, count, spread, squared, out
        )
        while job.first < wanted.count:
            self.look_at_files()
            size = min(POLLED_ENTRIES // work + MARKER_BATCH, wanted.count - job.first)
            if pool is None:
                correlate_some(&job, Part(0, size, NULL))
            else:
                pool.divide(correlate_some, &job, size, 4, GENOTYPE_PRODUCT_NS * work * size)
            job.first += size
            poll_interrupt(&due)
        return self.look_at_files()

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        cdef Py_ssize_t j, v, used = 0
        cdef Py_ssize_t* index
        cdef bint is_used
        with gil:
            memory = Workspace()
            index = memory.integers(self.n)
        for j in range(self.n):
            index[used], is_used = j, False
            for v in range(count):
                is_used |= x[v * self.n + j] != 0
            used += is_used
        if suits_tiles(rows, self.span_of(rows), count):
            return self.in_tiles(False, rows, Features(index, used), count, x, out)
        for v in range(count):
            self.multiply_in_place(
                rows, Features(index, used), x + v * self.n, out + v * rows.count
            )
        return 0

    cdef int multiply_in_place(
        self, Rows rows, Features used, const double* x, double* out
    ) except -1 nogil:
        cdef Marker[MARKER_BATCH] batch
        cdef Rows span = self.span_of(rows)
        cdef Py_ssize_t i, code, size = 0
        cdef double due = 0
        cdef double* spread
        with gil:
            memory = Workspace()
            spread = memory.zeros(span.count)
        self.look_at_files()
        for i in range(used.count):
            batch[size] = self.markers[used.index[i]]
            for code in range(4):
                batch[size].values[code] *= x[used.index[i]]
            size += x[used.index[i]] != 0
            if size == MARKER_BATCH or i == used.count - 1:
                add_markers(batch, size, span, spread)
                size = 0
                poll_interrupt(&due)
        for i in range(rows.count):
            out[i] = spread[self.sample(rows.first + i) - span.first]
        return self.look_at_files()

    cdef int in_tiles(
        self, bint transposed, Rows rows, Features wanted, int count, const double* given,
        double* out,
    ) except -1 nogil:
        """`correlate_listed` if transposed, else `multiply`: BLAS on tiles that stay in cache."""
        cdef int width, height, stride = rows.count
        cdef Py_ssize_t i, j, v, top, first = 0
        cdef double one = 1, due = 0
        cdef double* tile
        cdef double* factors
        with gil:
            memory = Workspace()
            tile = memory.doubles(BLAS_PANEL_COLUMNS * min(GENOTYPE_TILE_ROWS, rows.count))
            factors = memory.doubles(BLAS_PANEL_COLUMNS * count)
        memset(out, 0, count * (wanted.count if transposed else rows.count) * sizeof(double))
        while first < wanted.count:
            self.look_at_files()
            width, top = min(BLAS_PANEL_COLUMNS, wanted.count - first), 0
            if not transposed:
                for v in range(count):
                    for i in range(width):
                        factors[v * width + i] = given[v * self.n + feature(wanted, first + i)]
            while top < rows.count:
                height = min(GENOTYPE_TILE_ROWS, rows.count - top)
                for i in range(width):
                    j = feature(wanted, first + i)
                    self.write_one(j, Rows(rows.first + top, height), tile + i * height)
                if transposed:
                    dgemm(
                        b"T", b"N", &count, &width, &height, &one, <double*> given + top, &stride,
                        tile, &height, &one, out + first * count, &count,
                    )
                else:
                    dgemm(
                        b"N", b"N", &height, &count, &width, &one, tile, &height, factors, &width,
                        &one, out + top, &stride,
                    )
                top += height
                poll_interrupt(&due)
            first += width
        return self.look_at_files()

    def dense(self, cnp.ndarray index not None):
        """These columns, in Fortran order. The indices are contiguous intp, and in range."""
        cdef cnp.ndarray out = np.empty((self.m, len(index)), order="F")
        cdef Features wanted = Features(indices_of(index), len(index))
        with nogil:
            self.write(wanted, <double*> cnp.PyArray_DATA(out))
        return out

    def forward(self, cnp.ndarray X not None):
        """G·Xᵀ, for X in C order with n columns."""
        cdef Py_ssize_t count = len(X)
        cdef cnp.ndarray out = np.empty((self.m, count), order="F")
        cdef const double* x = doubles_of(X)
        with nogil:
            self.multiply(Rows(0, self.m), count, x, <double*> cnp.PyArray_DATA(out))
        return out

    def adjoint(self, cnp.ndarray R not None, Py_ssize_t threads=0):
        """Gᵀ·Rᵀ, for R in C order with m columns."""
        cdef Py_ssize_t count = len(R)
        cdef cnp.ndarray out = np.empty((self.n, count))
        cdef const double* r = doubles_of(R)
        cdef ThreadPool pool = ThreadPool(threads)
        with nogil:
            self.correlate_listed(
                pool, Rows(0, self.m), every_feature(self.n), count, r,
                <double*> cnp.PyArray_DATA(out),
            )
        return out


cdef inline bint suits_tiles(Rows rows, Rows span, Py_ssize_t vectors) noexcept nogil:
    """For many vectors, or for rows that are few among the samples."""
    cdef double in_place = GENOTYPE_PRODUCT_NS * span.count
    return vectors > FEW_VECTORS or vectors > 0 and in_place > LISTED_GENOTYPE_NS * rows.count


cdef int correlate_some(void* context, Part part) except -1 nogil:
    cdef const Correlation* job = <Correlation*> context
    cdef Marker[MARKER_BATCH] batch
    cdef Py_ssize_t i, code, size, first = job.first + part.first, stop = first + part.count
    while first < stop:
        size = min(MARKER_BATCH, stop - first)
        for i in range(size):
            batch[i] = job.markers[feature(job.wanted, first + i)]
            if job.squared:
                for code in range(4):
                    batch[i].values[code] *= batch[i].values[code]
        correlate_markers(batch, size, job.span, job.vectors, job.r, job.out + first * job.vectors)
        first += size
    return 0
