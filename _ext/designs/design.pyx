"""The linear map from coefficients to predictions: a matrix, a layout and a normalisation."""

cimport numpy as cnp
from libc.string cimport memset

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.features cimport Features, carry_over, every_feature, feature
from slep._ext.core.layout cimport Layout, Rows, rows_of
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.matrix cimport Matrix
from slep._ext.designs.normalisation cimport normalise_gradient
from slep._ext.designs.packed cimport PackedColumns, Price
from slep._ext.designs.passes cimport (
    combine_listed, correlate_listed, correlate_whole, multiply_whole, take_moments
)
from slep._ext.simd.vectors cimport all_finite, multiply, scale_and_shift, total
from slep._ext.tuning cimport FEW_VECTORS, PACKED_SHARE

import numpy as np

cnp.import_array()


cdef class Design(Workspace):
    """Maps n x k coefficients to a prediction of `length` entries, through

        Â_ij = (A_ij - centre_jl)·scale_jl·row_scale_i      in task l,

    which is never formed. Task l makes the entries starts[l] to starts[l + 1]: from all rows of A
    if `shared`, and else from just those rows. At most `share` of A is copied.

    `sums` and `squares` are the column moments of A, one row for each block of rows. Taking them
    is also the check that A is finite. With a `probe` of m entries, `sums` is Aᵀ·probe instead,
    which saves a pass if there is to be no centre. A design holds scratch memory and serves one
    caller, whose passes it shares among this many `threads`.
    """

    def __init__(
        self, Matrix matrix not None, starts, bint shared=False, double share=PACKED_SHARE,
        name="A", probe=None, Py_ssize_t threads=0,
    ):
        self.matrix, self.starts, self.pool = matrix, starts, ThreadPool(threads)
        self.n, self.k = matrix.n, len(starts) - 1
        self.layout = Layout(self.k, self.hold_indices(starts), shared)
        self.length = self.layout.starts[self.k]
        self.support_index = self.integers(self.n + 1)
        self.support = Features(self.support_index, 0)
        self.coefficients = self.doubles((self.n + 1) * self.k)
        # Scratch: k x n for a whole product, which CSC never needs, or m x k for sparse columns.
        self.by_task = self.doubles(self.k * max(
            0 if matrix.sparse and matrix.in_place else self.n,
            matrix.m if matrix.sparse and shared and self.k > 1 else 0,
        ))
        self.totals = self.doubles(self.k)
        if matrix.opaque:
            return
        self.columns = PackedColumns(matrix, share, self.pool, 1 if shared else self.k)
        self.product_cost = matrix.product_cost
        self.sums, self.squares = self.moments(np.ones(matrix.m), probe)
        cdef Py_ssize_t block
        for block in range(len(self.squares)):
            if not all_finite(self.hold_doubles(self.squares[block]), self.n):
                raise ValueError(
                    f"{name} holds NaN or Inf, or entries so large that their squares overflow; "
                    "every entry must be finite and below about 1e150"
                )

    def moments(self, cnp.ndarray weights not None, cnp.ndarray factors=None):
        """Σ_i factors_i·A_ij and Σ_i weights_i·A_ij² for each block of rows, as blocks x n.

        The factors default to the weights.
        """
        cdef cnp.ndarray both = np.empty((1 if self.layout.shared else self.k, 2, self.n))
        cdef const double* second = doubles_of(weights)
        cdef const double* first = second if factors is None else doubles_of(factors)
        with nogil:
            take_moments(
                self.pool, self.matrix, self.layout, first, second, <double*> cnp.PyArray_DATA(both)
            )
        return both[:, 0], both[:, 1]

    def forget_moments(self):
        """Free `sums` and `squares`, after which there are no `norms`."""
        self.sums = self.squares = None

    def normalise(self, centre=None, scale=None, row_scale=None):
        """`centre` and `scale` have n entries, or are k x n; `row_scale` has m."""
        self.normalisation = centre, scale, row_scale
        self.centre = self.hold_doubles(by_feature(self, centre))
        self.scale = self.hold_doubles(by_feature(self, scale))
        self.row_scale = self.hold_doubles(row_scale)
        self.scaled = self.doubles(self.length)

    def norms(self):
        """Upper bounds on the norms of Â's columns, task by task, as n x k.

        They are at least 1e-5 of the uncentred norms. That covers the cancellation here, and
        lets a margin in proportion to them cover the cancellation in a product.
        """
        centre, scale, row_scale = self.normalisation or (None, None, None)
        weights = np.ones(self.matrix.m) if row_scale is None else row_scale**2
        sums, squares = (self.sums, self.squares) if row_scale is None else self.moments(weights)
        if centre is not None:
            blocks = [weights] if self.layout.shared else np.split(weights, self.starts[1:self.k])
            uncentred = squares + centre**2 * np.array([[block.sum()] for block in blocks])
            squares = np.maximum(uncentred - 2 * centre * sums, 0) + 1e-10 * uncentred
        norms = np.sqrt(squares + 1e-300)
        return by_feature(self, norms if scale is None else norms * np.abs(scale) + 1e-300)

    cdef int predict(self, const double* x, Features features, double* out) except -1 nogil:
        """out = Â·x for the rows x of these features. It leaves x's non-zero rows in `support`."""
        cdef Py_ssize_t task, start
        self.find_support(x, features)
        if self.by_columns(self.support):
            self.columns_read += self.support.count
            combine_listed(
                self.pool, self.matrix, self.columns.fetch(self.support), self.support.count,
                self.layout, self.coefficients, out, self.by_task,
            )
        else:
            self.columns_read += self.support.count if self.matrix.selective else self.n
            self.predict_all(out)
        if self.centre != NULL:
            for task in range(self.k):
                start = self.layout.starts[task]
                scale_and_shift(
                    out + start, out + start, 1, -self.totals[task],
                    self.layout.starts[task + 1] - start,
                )
        if self.row_scale != NULL:
            self.scale_rows(out, out)
        return 0

    cdef int correlate(self, const double* r, Features features, double* out) except -1 nogil:
        """out = the rows of Âᵀ·r that belong to these features."""
        cdef Py_ssize_t task, k = self.k
        if self.row_scale != NULL:
            self.scale_rows(self.scaled, r)
            r = self.scaled
        if self.by_columns(features):
            self.columns_read += features.count
            correlate_listed(
                self.pool, self.matrix, self.columns.fetch(features), features.count, self.layout,
                r, out, self.by_task,
            )
        elif self.matrix.selective:
            self.columns_read += features.count
            self.correlate_selected(r, features, out)
        else:
            self.columns_read += self.n
            self.correlate_all(r, features, out)
        if self.centre == NULL and self.scale == NULL:
            return 0
        for task in range(k):
            self.totals[task] = total(
                r + self.layout.starts[task], rows_of(self.layout, task).count
            )
        normalise_gradient(out, features, k, self.centre, self.scale, self.totals)
        return 0

    cdef Price price(self, Features features) noexcept nogil:
        """Of a product that reads just these columns."""
        cdef Price price = self.columns.price(features)
        cdef double direct = self.cost_without_columns(features)
        if self.matrix.selective and direct < price.use + price.packing:
            return Price(direct, 0)
        return price

    cdef bint reads_only(self, Features features) noexcept nogil:
        """Whether a product with these features leaves enough of the matrix out to be worth it."""
        if self.matrix.selective:
            return 2 * features.count < self.n
        return self.by_columns(features)

    cdef double cost_without_columns(self, Features features) noexcept nogil:
        """Of the matrix's own product, which takes all features unless it is selective."""
        cdef double left_out = 1 - features.count / max(self.n, 1.) if self.matrix.selective else 0
        return self.product_cost - left_out * (self.product_cost - self.matrix.call_cost)

    cdef bint by_columns(self, Features features) noexcept nogil:
        """Whether reading these columns as doubles beats the matrix's own product."""
        if self.matrix.opaque:
            return False
        if self.matrix.in_place and (
            self.matrix.sparse or not self.layout.shared or self.k <= FEW_VECTORS
        ):
            return True
        return features.count < self.n and self.columns.pay_off(
            features, self.cost_without_columns(features)
        )

    cdef void find_support(self, const double* x, Features features) noexcept nogil:
        """Gather the non-zero rows of x, scaled, and their products with the centre."""
        cdef Py_ssize_t i, task, entry, count = 0, k = self.k
        cdef Py_ssize_t* index = self.support_index
        cdef double* rows = self.coefficients
        cdef bint nonzero
        if k == 1:
            for i in range(features.count):
                index[count], rows[count] = feature(features, i), x[i]
                count += x[i] != 0
        else:
            for i in range(features.count):
                index[count], nonzero = feature(features, i), False
                for task in range(k):
                    rows[count * k + task] = x[i * k + task]
                    nonzero |= x[i * k + task] != 0
                count += nonzero
        self.support.count = count
        if self.centre == NULL and self.scale == NULL:
            return
        memset(self.totals, 0, k * sizeof(double))
        for i in range(count):
            for task in range(k):
                entry = index[i] * k + task
                if self.scale != NULL:
                    rows[i * k + task] *= self.scale[entry]
                if self.centre != NULL:
                    self.totals[task] += rows[i * k + task] * self.centre[entry]

    cdef int predict_all(self, double* out) except -1 nogil:
        cdef Py_ssize_t i, task, n = self.n, k = self.k
        if k > 1 and self.matrix.sparse and self.layout.shared:
            carry_over(self.coefficients, self.support, self.by_task, every_feature(n), k)
            return multiply_whole(self.pool, self.matrix, self.layout, self.by_task, out)
        memset(self.by_task, 0, n * k * sizeof(double))
        for task in range(k):
            for i in range(self.support.count):
                self.by_task[task * n + self.support.index[i]] = self.coefficients[i * k + task]
        return multiply_whole(self.pool, self.matrix, self.layout, self.by_task, out)

    cdef int correlate_all(self, const double* r, Features features, double* out) except -1 nogil:
        cdef Py_ssize_t i, task, n = self.n, k = self.k
        cdef bint is_ordered = k == 1 or self.matrix.sparse and self.layout.shared
        if is_ordered and features.count == n:
            return correlate_whole(self.pool, self.matrix, self.layout, r, out)
        correlate_whole(self.pool, self.matrix, self.layout, r, self.by_task)
        if is_ordered:
            carry_over(self.by_task, every_feature(n), out, features, k)
            return 0
        for i in range(features.count):
            for task in range(k):
                out[i * k + task] = self.by_task[task * n + feature(features, i)]
        return 0

    cdef int correlate_selected(
        self, const double* r, Features features, double* out
    ) except -1 nogil:
        cdef Py_ssize_t i, task, k = self.k
        cdef Rows rows = rows_of(self.layout, 0)
        if k == 1 or self.layout.shared:
            return self.matrix.correlate_listed(self.pool, rows, features, k, r, out)
        for task in range(k):
            rows = rows_of(self.layout, task)
            self.matrix.correlate_listed(self.pool, rows, features, 1, r + rows.first, self.by_task)
            for i in range(features.count):
                out[i * k + task] = self.by_task[i]
        return 0

    cdef void scale_rows(self, double* out, const double* entries) noexcept nogil:
        cdef Py_ssize_t task, start
        cdef Rows rows
        for task in range(self.k):
            start, rows = self.layout.starts[task], rows_of(self.layout, task)
            multiply(out + start, entries + start, self.row_scale + rows.first, rows.count)

    def forward(self, x):
        """Â·x as a vector, for n x k coefficients."""
        cdef cnp.ndarray given = sized(x, self.n * self.k), out = np.empty(self.length)
        with nogil:
            self.predict(
                <double*> cnp.PyArray_DATA(given), every_feature(self.n),
                <double*> cnp.PyArray_DATA(out),
            )
        return out

    def adjoint(self, r):
        """Âᵀ·r as n x k, for a vector of `length` entries."""
        cdef cnp.ndarray given = sized(r, self.length), out = np.empty((self.n, self.k))
        with nogil:
            self.correlate(
                <double*> cnp.PyArray_DATA(given), every_feature(self.n),
                <double*> cnp.PyArray_DATA(out),
            )
        return out


cdef cnp.ndarray sized(array, Py_ssize_t size):
    cdef cnp.ndarray entries = cnp.PyArray_FROM_OTF(array, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_IN_ARRAY)
    if cnp.PyArray_SIZE(entries) != size:
        raise ValueError(f"{entries.size} entries given to a design that takes {size}")
    return entries


cdef object by_feature(Design design, values):
    """n values, or k x n of them, as a C-ordered n x k array."""
    if values is None:
        return None
    result = np.empty((design.n, design.k))
    result.T[...] = values
    return result
