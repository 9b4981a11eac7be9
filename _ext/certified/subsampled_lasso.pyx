"""The supports along a lasso path, on one subsample of a small matrix after another.

On a support S, each fit solves A_SᵀA_S·x = A_Sᵀy - lam·signs exactly, lets the violators in, and
solves again (Osborne, Presnell and Turlach, 2000). Only the columns of S are copied. The pass that
looks for violators is bound by the cache, so it reads A in single precision.
"""

cimport cython
cimport numpy as cnp
from libc.float cimport FLT_EPSILON
from libc.math cimport copysign, fabs, sqrt
from libc.string cimport memcpy

from slep._ext.core.arrays cimport indices_of
from slep._ext.core.cholesky cimport SubsetCholesky
from slep._ext.core.layout cimport Column, Layout
from slep._ext.core.padding cimport padded
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.columns cimport combine_columns, correlate_columns
from slep._ext.simd.panels cimport PANEL, correlate_panel
from slep._ext.simd.subsamples cimport (
    STRIP, Subsample, column_start, correlate_roughly, list_above, take_sums,
)
from slep._ext.simd.triangles cimport extend_lower
from slep._ext.simd.vectors cimport (
    absolute_sum, add_scaled, dot, extrapolate, largest_magnitude, multiply, scale_and_shift, total,
)

import numpy as np

from slep._ext.core.small import are_rows

cnp.import_array()

STRIP_COLUMNS = STRIP

# A gradient within this share of lam ties with it, and the minimiser may not be unique.
cdef double TIE = 1e-9
# A variance or a pivot is lost in rounding if it keeps less than this share of its squares.
cdef double KEPT = 1e-7
# A fit that has not ended after so many rounds of entrants is going in circles.
cdef Py_ssize_t MOST_ROUNDS = 50


@cython.final
cdef class SubsampledLasso(Workspace):
    """`strips` and `rough` hold the n columns of A as in a Subsample. It serves one thread.

    Member i of the support is features[i]. It has the centred and scaled columns[i], the entries i
    of `x` and `signs`, and the place slots[i] in `store`.
    """

    cdef Subsample A
    cdef const double* y
    cdef const double* lambdas
    cdef Py_ssize_t n, length, capacity, most, height
    cdef bint relative, has_intercept, standardize
    cdef double tol
    cdef double blur  # the greatest error of a rough gradient, if the residual has length 1
    cdef Layout layout
    cdef SubsetCholesky factor
    cdef double* means
    cdef double* scale
    cdef double* correlations
    cdef double* gradient  # negated, and 0 on the support
    cdef double* earlier
    cdef double* forecast
    cdef double* response
    cdef double* residual
    cdef float* direction  # of the residual
    cdef double* store
    cdef Column* columns
    cdef double* panel
    cdef double* products
    cdef double* x
    cdef double* signs
    cdef double* target
    cdef Py_ssize_t* slots
    cdef Py_ssize_t* features
    cdef Py_ssize_t* index
    cdef Py_ssize_t* ends
    cdef Py_ssize_t* supports

    def __init__(
        self, strips, rough, Py_ssize_t n, y, lambdas, bint relative, bint has_intercept,
        bint standardize, double tol, Py_ssize_t capacity, Py_ssize_t most,
    ):
        cdef Py_ssize_t m = len(y), width = len(strips) * STRIP
        if strips.shape[1:] != (m, STRIP) or n > width or 2 * rough.nbytes != strips.nbytes:
            raise ValueError("the strips do not fit the samples and features")
        cdef const float* singles = <float*> self.hold_bytes(rough.view(np.uint8))
        self.A = Subsample(self.hold_doubles(strips), singles, m, width, NULL, 0)
        self.n, self.y = n, self.hold_doubles(y)
        self.lambdas, self.length = self.hold_doubles(lambdas), len(lambdas)
        self.relative, self.has_intercept, self.standardize = relative, has_intercept, standardize
        self.tol, self.capacity, self.most = tol, capacity, most
        self.factor = SubsetCholesky(np.empty((capacity, capacity)))
        self.means, self.scale = self.zeros(width), self.zeros(width)
        self.correlations, self.gradient = self.zeros(width), self.zeros(width)
        self.earlier, self.forecast = self.zeros(width), self.zeros(width)
        self.height, self.layout = padded(m, 8), Layout(1, <Py_ssize_t*> self.zeros(2), True)
        self.response, self.residual = self.zeros(self.height), self.zeros(self.height)
        self.store, self.direction = self.doubles(capacity * self.height), <float*> self.doubles(m)
        self.columns = <Column*> self.reserve(capacity * sizeof(Column))
        self.panel, self.products = self.zeros(m * PANEL), self.doubles(capacity * PANEL)
        self.x, self.signs = self.doubles(capacity), self.doubles(capacity)
        self.slots, self.features = self.integers(capacity), self.integers(capacity)
        self.target, self.index = self.doubles(capacity), self.integers(width + 1)
        self.ends = self.integers(self.length + 1)
        self.supports = self.integers(self.length * capacity)

    def path(self, cnp.ndarray rows not None):
        """The offsets and features of the supports, up to the first with more than `most`.

        None if any fit is in doubt: its duality gap is too wide, or it may not be unique.
        """
        if not (are_rows(rows, self.A.m) and 0 < len(rows) <= self.A.m):
            raise ValueError("rows must list some of the samples")
        self.A.rows, self.A.count = indices_of(rows), len(rows)
        (<Py_ssize_t*> self.layout.starts)[1] = self.A.count
        cdef cnp.npy_intp count, size
        with nogil:
            count = self.follow() + 1 if self.measure() else 0
        if count == 0:
            return None
        size = self.ends[count - 1]
        offsets = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INTP, 0)
        features = cnp.PyArray_EMPTY(1, &size, cnp.NPY_INTP, 0)
        memcpy(cnp.PyArray_DATA(offsets), self.ends, count * sizeof(Py_ssize_t))
        memcpy(cnp.PyArray_DATA(features), self.supports, size * sizeof(Py_ssize_t))
        return offsets, features

    cdef bint measure(self) noexcept nogil:
        """Take the means, the scales and Aᵀy; False if rounding blurs a variance."""
        cdef Py_ssize_t i, j, m = self.A.count
        cdef double* y = self.response
        cdef double* squares = self.forecast
        cdef double mean, uncentred, longest = 0, share = 1.0 / m
        for i in range(m):
            y[i] = self.y[self.A.rows[i]]
        uncentred = dot(y, y, m)
        self.centre(y)
        self.centre(y)  # again, for the rounding of the mean
        take_sums(self.A, y, self.means, squares, self.correlations)
        for j in range(self.n):
            mean = self.means[j] = self.means[j] * share if self.has_intercept else 0
            self.scale[j] = squares[j] * share - mean * mean
            if self.scale[j] > KEPT * mean * mean:
                self.scale[j] = 1 / sqrt(self.scale[j]) if self.standardize else 1
            elif self.is_constant(j):
                self.scale[j] = 0
            else:
                return False
            longest = max(longest, squares[j] * self.scale[j] * self.scale[j])
        self.blur = FLT_EPSILON * (m + 2) * sqrt(longest)
        multiply(self.correlations, self.correlations, self.scale, self.n)
        return dot(y, y, m) > KEPT * uncentred

    cdef void centre(self, double* r) noexcept nogil:
        """A vector that sums to 0 has the same products with A as with its centred columns."""
        if self.has_intercept:
            scale_and_shift(r, r, 1, -total(r, self.A.count) / self.A.count, self.A.count)

    cdef inline const double* column(self, Py_ssize_t j) noexcept nogil:
        return self.A.strips + column_start(self.A, j)

    cdef bint is_constant(self, Py_ssize_t j) noexcept nogil:
        cdef const double* column = self.column(j)
        cdef double value = column[self.A.rows[0] * STRIP] if self.has_intercept else 0
        cdef Py_ssize_t i
        for i in range(self.A.count):
            if column[self.A.rows[i] * STRIP] != value:
                return False
        return True

    cdef Py_ssize_t follow(self) noexcept nogil:
        """The number of fits made, or -1."""
        cdef Py_ssize_t i, fit, width = self.A.width
        cdef double top = largest_magnitude(self.correlations, width)
        cdef double lam, now = top, before = top, stride
        self.factor.count = self.ends[0] = 0
        for i in range(self.capacity):
            self.slots[i] = i
        memcpy(self.gradient, self.correlations, width * sizeof(double))
        for fit in range(self.length):
            lam = self.lambdas[fit] * top if self.relative else self.lambdas[fit]
            if lam < now:
                # The gradient is piecewise linear in lam, which tells who will enter.
                stride = min((now - lam) / (before - now), 1.) if before > now else 0
                extrapolate(self.forecast, self.gradient, self.earlier, stride, width)
                memcpy(self.earlier, self.gradient, width * sizeof(double))
                self.clear_support(self.forecast)
                if not self.solve(lam):
                    return -1
                before, now = now, lam
            self.ends[fit + 1] = self.ends[fit] + self.factor.count
            for i in range(self.factor.count):
                self.supports[self.ends[fit] + i] = self.features[i]
            if self.factor.count > self.most:
                return fit + 1
        return self.length

    cdef bint solve(self, double lam) noexcept nogil:
        cdef const double* gradient = self.forecast
        cdef Py_ssize_t attempt, count
        for attempt in range(MOST_ROUNDS):
            count = list_above(gradient, (1 - TIE) * lam, self.n, self.index)
            if attempt and not count:
                return self.is_certified(lam)
            if not self.admit(gradient, count) and attempt:
                return False
            self.solve_on_support(lam)
            self.differentiate(lam)
            gradient = self.gradient
        return False

    cdef void differentiate(self, double lam) noexcept nogil:
        """Take the residual, and the gradient. That is exact wherever it comes near lam."""
        cdef Py_ssize_t i, j, m = self.A.count
        cdef double* r = self.residual
        combine_columns(self.columns, self.factor.count, self.layout, self.x, r)
        add_scaled(r, self.response, -1, r, m)
        self.centre(r)
        cdef double length = sqrt(dot(r, r, m))
        cdef double margin = self.blur * length + TIE * lam
        for i in range(m):
            self.direction[i] = <float> (r[i] * (1 / length))
        correlate_roughly(self.A, self.direction, length, self.scale, self.gradient)
        self.clear_support(self.gradient)
        for i in range(list_above(self.gradient, lam - margin, self.n, self.index)):
            j = self.index[i]
            if fabs(self.gradient[j]) < lam + margin:
                self.gradient[j] = self.scale[j] * self.product(self.column(j), r)
        if margin > lam:
            self.clear_support(self.gradient)

    cdef double product(self, const double* column, const double* r) noexcept nogil:
        cdef Py_ssize_t i
        cdef double result = 0
        for i in range(self.A.count):
            result += column[self.A.rows[i] * STRIP] * r[i]
        return result

    cdef void clear_support(self, double* gradient) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.factor.count):
            gradient[self.features[i]] = 0

    cdef bint is_certified(self, double lam) noexcept nogil:
        """By the duality gap of the scaled residual, unless a member might as well be 0."""
        cdef Py_ssize_t i, count = self.factor.count
        for i in range(count):
            if fabs(self.x[i]) * self.factor.factor[i * (self.factor.stride + 1)] ** 2 < TIE * lam:
                return False
        correlate_columns(self.columns, count, self.layout, self.residual, self.target)
        cdef double loss = dot(self.residual, self.residual, self.A.count) / 2
        cdef double penalty = lam * absolute_sum(self.x, count)
        cdef double scale = lam / max(largest_magnitude(self.target, count), lam)
        cdef double gap = penalty - scale * dot(self.target, self.x, count)
        return loss > 0 and gap + (1 - scale) ** 2 * loss <= self.tol * (loss + penalty)

    cdef bint admit(self, const double* gradient, Py_ssize_t count) noexcept nogil:
        """Add the strongest of the features in `index` to the support, at 0; False if none."""
        cdef Py_ssize_t c, lanes, first = self.factor.count, size = first
        count = keep_strongest(self.index, count, gradient, PANEL + first // 4)
        count = min(count, self.capacity - first)
        while self.factor.count == size < first + count:
            lanes = min(first + count - size, <Py_ssize_t> PANEL)
            for c in range(lanes):
                self.copy_column(self.index[size - first + c], size + c, c)
                self.signs[size + c] = copysign(1, gradient[self.features[size + c]])
            correlate_panel(self.columns, size + lanes, NULL, self.panel, self.products)
            self.factor.count = <int> extend_lower(
                self.factor.factor, size, self.factor.stride, self.products, lanes, KEPT
            )
            size += lanes
        return self.factor.count > first

    cdef void copy_column(self, Py_ssize_t j, Py_ssize_t position, Py_ssize_t lane) noexcept nogil:
        cdef const double* column = self.column(j)
        cdef double* out = self.store + self.slots[position] * self.height
        cdef double* panel = self.panel + lane
        cdef double mean = self.means[j], scale = self.scale[j]
        cdef const Py_ssize_t* rows = self.A.rows
        cdef Py_ssize_t i
        for i in range(self.A.count):
            out[i] = panel[i * PANEL] = (column[rows[i] * STRIP] - mean) * scale
        self.columns[position] = Column(out, NULL, self.A.count)
        self.features[position], self.x[position] = j, 0

    cdef void solve_on_support(self, double lam) noexcept nogil:
        """With the signs held. A step stops at the first zero, which leaves the support."""
        cdef Py_ssize_t i, blocker = 0
        cdef double share, own
        while blocker >= 0:
            for i in range(self.factor.count):
                self.target[i] = self.correlations[self.features[i]] - lam * self.signs[i]
            self.factor.solve(self.target)
            share, blocker = 1, -1
            for i in range(self.factor.count):
                if self.target[i] * self.signs[i] <= 0:
                    own = self.x[i] / (self.x[i] - self.target[i]) if self.x[i] else 0
                    if own <= share:
                        share, blocker = own, i
            for i in range(self.factor.count):
                self.x[i] += share * (self.target[i] - self.x[i])
            # Entrants that would start with the wrong sign all leave at once.
            for i in range(blocker, -1, -1):
                if i == blocker or (self.x[i] == 0 and self.target[i] * self.signs[i] <= 0):
                    self.remove(i)

    cdef void remove(self, Py_ssize_t position) noexcept nogil:
        cdef Py_ssize_t i, slot = self.slots[position]
        self.factor.remove(position)
        for i in range(position, self.factor.count):
            self.x[i], self.signs[i] = self.x[i + 1], self.signs[i + 1]
            self.features[i], self.columns[i] = self.features[i + 1], self.columns[i + 1]
            self.slots[i] = self.slots[i + 1]
        self.slots[self.factor.count] = slot


cdef Py_ssize_t keep_strongest(
    Py_ssize_t* index, Py_ssize_t count, const double* values, Py_ssize_t most
) noexcept nogil:
    """Put the `most` of greatest magnitude first, in descending order, and count them."""
    cdef Py_ssize_t i, j, place
    for i in range(1, count):
        j, place = index[i], min(i, most)
        while place and fabs(values[index[place - 1]]) < fabs(values[j]):
            index[place] = index[place - 1]
            place -= 1
        index[place] = j
    return min(count, most)
