"""Both products in one pass over a dense A: p = Âx, and Âᵀr where r_i depends on p_i alone.

A block of rows gives its part of p, and so of r, and is read again while it is still in cache.

The lasso can go by columns as well: Âᵀr and then Âx, since x_j depends on (Âᵀr)_j alone.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport copysign, fabs
from libc.string cimport memcpy, memset

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.features cimport Features, every_feature, feature
from slep._ext.core.layout cimport Rows
from slep._ext.core.thread_pool cimport Part
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.designs.normalisation cimport normalise_gradient
from slep._ext.simd.lines cimport (
    Lines, Response, Table, add_lines, add_products, correlate_and_combine
)
from slep._ext.simd.vectors cimport multiply, scale_and_shift, total
from slep._ext.tuning cimport CACHED_ENTRIES

import numpy as np

cnp.import_array()

cdef enum:
    # Fewer entries stay in the second-level cache between two separate products.
    LEAST_SWEPT_ENTRIES = 200000
    # A block of whole rows: its entries, and the most rows from each quarter of A.
    ROW_BLOCK_ENTRIES = 32768
    LONGEST_RUN = 64
    # Rows of so many entries are taken four at a time, which stay in the first-level cache.
    LONG_ROW = 512
    # A shorter piece of a column is read slowly, and the pieces of more columns leave the cache.
    PIECE_ROWS = 512
    MOST_SWEPT_COLUMNS = 640


cdef struct Share:
    # One thread's lines, from the `first` on, and its sum of r.
    void* sweep
    Py_ssize_t first
    double* total


@cython.final
cdef class Sweep(Workspace):
    """For a design that it `suits`: `choose` the features of the gradient, and `run` if any.

    Or, if it `can_step`: `step`, and `finish_step`.
    """

    def __init__(self, Design design not None):
        self.design = design
        self.has_rows = design.matrix.by_rows and design.matrix.array.dtype == float

    @staticmethod
    def suits(Design design not None):
        matrix = design.matrix
        return design.k == 1 and matrix.array is not None and matrix.entries >= LEAST_SWEPT_ENTRIES

    cdef bint can_step(self, Features live) noexcept nogil:
        return (
            live.count * self.design.length >= LEAST_SWEPT_ENTRIES and self.design.by_columns(live)
        )

    cdef int step(
        self, Features live, const double* r, LassoStep lasso, double* gradient, double* prediction
    ) except -1 nogil:
        """The live rows of Âᵀr, and the prediction of the x that they lead to."""
        cdef Py_ssize_t m = self.design.length
        if self.design.row_scale != NULL:
            self.design.scale_rows(self.design.scaled, r)
            r = self.design.scaled
        self.live, self.lasso, self.gradient, self.prediction = live, lasso, gradient, prediction
        self.r, self.r_total = r, total(r, m) if self.design.centre != NULL else 0
        self.lines = Lines(self.design.columns.fetch(live), NULL, live.count, m, 0)
        self.design.columns_read += live.count * 3 // 2
        self.passes += 1
        return self.design.pool.add_up(
            step_columns, <void*> self, live.count,
            1.5 * m * live.count * self.design.matrix.entry_cost, prediction, m,
        )

    cdef double coefficient(self, Py_ssize_t i, double product) noexcept nogil:
        """Keep the gradient of live feature i, and return the factor of its column in Âx."""
        cdef Py_ssize_t j = feature(self.live, i)
        cdef double scale = self.design.scale[j] if self.design.scale else 1
        cdef double x = self.lasso.search[i]
        if self.design.centre != NULL:
            product -= self.design.centre[j] * self.r_total
        self.gradient[i] = product * scale
        x += -1 / self.lasso.L * (self.gradient[i] + self.lasso.ridge * x)
        if self.lasso.nonnegative:
            return scale * max(x - self.lasso.cut, 0.)
        return scale * copysign(max(fabs(x) - self.lasso.cut, 0.), x)

    cdef void finish_step(self, const double* x) noexcept nogil:
        """Normalise the prediction, given the live rows of that x."""
        self.design.find_support(x, self.live)
        self.normalise(Rows(0, self.design.length))

    cdef Features choose(self, const double* x, Features live, bint by_pieces) noexcept nogil:
        """All features, the live ones, or none if a sweep would read much more than Âx does."""
        self.design.find_support(x, live)
        if self.has_rows and not self.design.by_columns(self.design.support):
            return every_feature(self.design.n)
        if (
            by_pieces and live.count <= min(2 * self.design.support.count, MOST_SWEPT_COLUMNS)
            and live.count * self.design.length >= LEAST_SWEPT_ENTRIES
            and self.design.by_columns(live)
        ):
            return live
        return Features(NULL, 0)

    cdef int run(
        self, Features wanted, Residual residual, double* prediction, double* gradient
    ) except -1 nogil:
        """For the x last given to `choose`. `gradient` has room for one entry more than wanted."""
        cdef Py_ssize_t i, place = 0, m = self.design.length, n = self.design.n
        cdef Features support = self.design.support
        cdef double cost = 1.5 * m * wanted.count * self.design.matrix.entry_cost
        memset(self.design.by_task, 0, wanted.count * sizeof(double))
        for i in range(support.count):
            while feature(wanted, place) < support.index[i]:
                place += 1
            self.design.by_task[place] = self.design.coefficients[i]
        if self.has_rows and wanted.count == n:
            self.lines = Lines(NULL, self.design.matrix.row(0, 0, n, NULL), m, n, 0)
            self.lines.stride = self.design.matrix.row(1, 0, n, NULL) - self.lines.values
        else:
            self.lines = Lines(self.design.columns.fetch(wanted), NULL, wanted.count, m, 0)
        self.residual, self.prediction = residual, prediction
        self.design.pool.add_up(
            sweep_columns if self.lines.listed else sweep_rows, <void*> self, m, cost, gradient,
            wanted.count + 1,
        )
        if self.design.centre != NULL or self.design.scale != NULL:
            normalise_gradient(
                gradient, wanted, 1, self.design.centre, self.design.scale, gradient + wanted.count
            )
        self.design.columns_read += wanted.count * 3 // 2  # the second reading is the cheaper
        self.passes += 1
        return 0

    cdef int take_quartets(self, Part part, const double* given, Response respond) except -1 nogil:
        """As `correlate_and_combine`, for a part of the lines."""
        cdef Lines lines = self.lines
        cdef Share share = Share(<void*> self, part.first, part.own + lines.size)
        lines.count = part.count
        if lines.listed:
            lines.listed += part.first
        else:
            lines.values += part.first * lines.stride
        correlate_and_combine(
            lines, self.design.matrix.entries >= CACHED_ENTRIES, given, respond, &share, part.own
        )
        return 0

    cdef void take_rows(
        self, Rows rows, Py_ssize_t runs, Py_ssize_t gap, double* sums
    ) noexcept nogil:
        """Add to Aᵀr and Σr the share of up to four runs of rows like this one, `gap` apart."""
        cdef double[4][LONGEST_RUN] r
        cdef Py_ssize_t i, run, n = self.lines.size, stride = self.lines.stride
        cdef Lines lines = Lines(NULL, self.lines.values, runs, n, gap * stride)
        for run in range(runs):
            memset(self.prediction + rows.first + run * gap, 0, rows.count * sizeof(double))
        for i in range(rows.first, rows.first + rows.count):
            add_products(
                lines, i * stride, self.design.by_task, Table(self.prediction + i, gap, 0)
            )
        for run in range(runs):
            sums[n] += self.respond(Rows(rows.first + run * gap, rows.count), r[run])
        for i in range(rows.count):
            add_lines(lines, (rows.first + i) * stride, Table(&r[0][i], LONGEST_RUN, 0), sums)

    cdef void take_pieces(self, Rows rows, double* sums) noexcept nogil:
        """The same for these rows of the listed columns."""
        cdef double[PIECE_ROWS] r
        cdef Lines pieces = self.lines
        pieces.size = rows.count
        memset(self.prediction + rows.first, 0, rows.count * sizeof(double))
        add_lines(
            pieces, rows.first, Table(self.design.by_task, 1, 0), self.prediction + rows.first
        )
        sums[pieces.count] += self.respond(rows, r)
        add_products(pieces, rows.first, r, Table(sums, 1, 0))

    cdef void normalise(self, Rows rows) noexcept nogil:
        """From these rows of Ax to those of Âx."""
        cdef double* p = self.prediction + rows.first
        if self.design.centre != NULL:
            scale_and_shift(p, p, 1, -self.design.totals[0], rows.count)
        if self.design.row_scale != NULL:
            multiply(p, p, self.design.row_scale + rows.first, rows.count)

    cdef double respond(self, Rows rows, double* r) noexcept nogil:
        """Normalise the prediction on these rows, write the r that A meets, and return its sum."""
        cdef const double* row_scale = self.design.row_scale
        self.normalise(rows)
        self.residual.write(self.residual.context, rows, self.prediction + rows.first, r)
        if row_scale != NULL:
            multiply(r, r, row_scale + rows.first, rows.count)
        return total(r, rows.count) if self.design.centre != NULL else 0

    def normal_product(self, cnp.ndarray x not None):
        """Âx and ÂᵀÂx for n contiguous doubles, or None if one pass would not pay."""
        cdef Features every = every_feature(self.design.n)
        if self.choose(doubles_of(x), every, True).count == 0:
            return None
        prediction, product = np.empty(self.design.length), np.empty(self.design.n + 1)
        cdef double* first = doubles_of(prediction)
        cdef double* second = doubles_of(product)
        with nogil:
            self.run(every, Residual(copy_prediction, NULL), first, second)
        return prediction, product[:self.design.n, None]


cdef void copy_prediction(
    void* context, Rows rows, const double* prediction, double* r
) noexcept nogil:
    memcpy(r, prediction, rows.count * sizeof(double))


cdef int step_columns(void* sweep, Part part) except -1 nogil:
    return (<Sweep> sweep).take_quartets(part, (<Sweep> sweep).r, write_coefficients)


cdef void write_coefficients(void* context, Rows columns, double* numbers) noexcept nogil:
    cdef Share* share = <Share*> context
    cdef Py_ssize_t c
    for c in range(columns.count):
        numbers[c] = (<Sweep> share.sweep).coefficient(share.first + columns.first + c, numbers[c])


cdef void write_residuals(void* context, Rows rows, double* numbers) noexcept nogil:
    cdef Share* share = <Share*> context
    cdef Py_ssize_t i
    rows.first += share.first
    for i in range(rows.count):
        (<Sweep> share.sweep).prediction[rows.first + i] = numbers[i]
    share.total[0] += (<Sweep> share.sweep).respond(rows, numbers)


cdef int sweep_rows(void* sweep, Part part) except -1 nogil:
    """A run from each quarter at a time: memory serves four long streams best."""
    cdef Py_ssize_t n = (<Sweep> sweep).lines.size, quarter = part.count // 4, done = 0
    cdef Py_ssize_t height = max(min(ROW_BLOCK_ENTRIES // (4 * n), LONGEST_RUN), 1)
    cdef Rows rows
    if height > 8:  # whole vectors of the slope
        height = height // 8 * 8
    memset(part.own, 0, (n + 1) * sizeof(double))
    if n >= LONG_ROW:
        return (<Sweep> sweep).take_quartets(part, (<Sweep> sweep).design.by_task, write_residuals)
    while done < quarter:
        rows = Rows(part.first + done, min(height, quarter - done))
        (<Sweep> sweep).take_rows(rows, 4, quarter, part.own)
        done += rows.count
    if part.count % 4:
        (<Sweep> sweep).take_rows(Rows(part.first + 4 * quarter, 1), part.count % 4, 1, part.own)
    return 0


cdef int sweep_columns(void* sweep, Part part) except -1 nogil:
    cdef Py_ssize_t first = part.first, stop = part.first + part.count
    memset(part.own, 0, ((<Sweep> sweep).lines.count + 1) * sizeof(double))
    while first < stop:
        (<Sweep> sweep).take_pieces(Rows(first, min(PIECE_ROWS, stop - first)), part.own)
        first += PIECE_ROWS
    return 0
