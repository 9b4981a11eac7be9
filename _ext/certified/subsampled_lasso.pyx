"""The supports along a lasso path, on one subsample of a small matrix after another.

With the rows of the Gram matrix G that belong to the support S, the gradient Aᵀy - G·x of every
feature needs no pass over A. So each fit solves G_SS·x = A_Sᵀy - lam·signs exactly, lets the
violators in, and solves again (Osborne, Presnell and Turlach, 2000).
"""

cimport cython
cimport numpy as cnp
from libc.float cimport DBL_EPSILON
from libc.math cimport copysign, fabs, sqrt
from libc.string cimport memcpy, memset

from slep._ext.core.arrays cimport indices_of
from slep._ext.core.cholesky cimport SubsetCholesky
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.subsamples cimport (
    STRIP, VECTORS, Subsample, list_above, multiply_vectors, subtract_rows, take_sums,
)
from slep._ext.simd.vectors cimport (
    dot, extrapolate, largest_magnitude, multiply, scale_and_shift, total,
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
    """`strips` holds the n columns of A as a Subsample does. An object serves one thread at a time.

    Slot s has the row of G for features[s], and slots[j] is the inverse, or -1. The vectors `x` and
    `signs` have one entry per member of the `factor`, whose members are slots.
    """

    cdef Subsample A
    cdef const double* y
    cdef const double* lambdas
    cdef Py_ssize_t n, length, capacity, filled, most
    cdef bint relative, has_intercept, standardize
    cdef double tol, y_squares
    cdef SubsetCholesky factor
    cdef double* means
    cdef double* scale
    cdef double* correlations
    cdef double* gradient  # negated, and 0 on the support
    cdef double* earlier
    cdef double* forecast
    cdef double* gram
    cdef double* vectors
    cdef double* x
    cdef double* signs
    cdef double* target
    cdef Py_ssize_t* slots
    cdef Py_ssize_t* features
    cdef Py_ssize_t* index
    cdef Py_ssize_t* others
    cdef Py_ssize_t* ends
    cdef Py_ssize_t* supports

    def __init__(
        self, strips, Py_ssize_t n, y, lambdas, bint relative, bint has_intercept,
        bint standardize, double tol, Py_ssize_t capacity, Py_ssize_t most,
    ):
        cdef Py_ssize_t m = len(y), width = len(strips) * STRIP
        if strips.shape[1:] != (m, STRIP) or n > width:
            raise ValueError("the strips do not fit the samples and features")
        self.A = Subsample(self.hold_doubles(strips), m, width, NULL, 0)
        self.n, self.y = n, self.hold_doubles(y)
        self.lambdas, self.length = self.hold_doubles(lambdas), len(lambdas)
        self.relative, self.has_intercept, self.standardize = relative, has_intercept, standardize
        self.tol, self.capacity, self.most = tol, capacity, most
        self.factor = SubsetCholesky(np.empty((capacity, capacity)))
        self.means, self.scale = self.zeros(width), self.zeros(width)
        self.correlations, self.gradient = self.zeros(width), self.zeros(width)
        self.earlier, self.forecast = self.zeros(width), self.zeros(width)
        self.gram = self.doubles((capacity + VECTORS) * width)
        self.vectors, self.target = self.zeros(m * VECTORS), self.doubles(capacity)
        self.x, self.signs = self.doubles(capacity), self.doubles(capacity)
        self.slots, self.features = self.integers(width), self.integers(capacity)
        self.index, self.others = self.integers(width + 1), self.integers(width + 1)
        self.ends = self.integers(self.length + 1)
        self.supports = self.integers(self.length * capacity)

    def path(self, cnp.ndarray rows not None):
        """The offsets and features of the supports, up to the first with more than `most`.

        None if any fit is in doubt: its duality gap is too wide, or it may not be unique.
        """
        if not (are_rows(rows, self.A.m) and 0 < len(rows) <= self.A.m):
            raise ValueError("rows must list some of the samples")
        self.A.rows, self.A.count = indices_of(rows), len(rows)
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
        cdef double* y = self.vectors
        cdef double* squares = self.forecast
        cdef double mean, uncentred, share = 1.0 / m
        for i in range(m):
            y[i] = self.y[self.A.rows[i]]
        uncentred = dot(y, y, m)
        if self.has_intercept:
            for _ in range(2):  # so that the sum is 0 to the rounding of the centred entries
                scale_and_shift(y, y, 1, -total(y, m) * share, m)
        self.y_squares = dot(y, y, m)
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
        multiply(self.correlations, self.correlations, self.scale, self.n)
        return self.y_squares > KEPT * uncentred

    cdef inline const double* column(self, Py_ssize_t j) noexcept nogil:
        return self.A.strips + j // STRIP * STRIP * self.A.m + j % STRIP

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
        self.filled = self.factor.count = self.ends[0] = 0
        memset(self.slots, -1, width * sizeof(Py_ssize_t))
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
                self.supports[self.ends[fit] + i] = self.features[self.factor.members[i]]
            if self.factor.count > self.most:
                return fit + 1
        return self.length

    cdef bint solve(self, double lam) noexcept nogil:
        cdef const double* gradient = self.forecast
        cdef Py_ssize_t i, attempt, count
        for attempt in range(MOST_ROUNDS):
            count = list_above(gradient, (1 - TIE) * lam, self.A.width, self.index)
            if attempt and not count:
                return self.is_certified(lam)
            if not self.admit(gradient, count, lam) and attempt:
                return False
            self.solve_on_support(lam)
            subtract_rows(
                self.gradient, self.correlations, self.gram, self.A.width, self.factor.members,
                self.x, self.factor.count,
            )
            for i in range(self.factor.count):
                self.target[i] = self.gradient[self.features[self.factor.members[i]]]
            self.clear_support(self.gradient)
            gradient = self.gradient
        return False

    cdef void clear_support(self, double* gradient) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.factor.count):
            gradient[self.features[self.factor.members[i]]] = 0

    cdef bint is_certified(self, double lam) noexcept nogil:
        """By the duality gap of the scaled residual. `target` has the support's gradient."""
        cdef Py_ssize_t i, j, slot, m = self.A.count, count = self.factor.count
        cdef double norm = 0, shift = 0, squares = self.y_squares, size = sqrt(self.y_squares)
        cdef double scale = lam / max(largest_magnitude(self.target, count), lam)
        for i in range(count):
            slot = self.factor.members[i]
            j = self.features[slot]
            norm += fabs(self.x[i])
            shift += fabs(self.x[i] * self.means[j] * self.scale[j])
            squares -= self.x[i] * (self.correlations[j] + self.target[i])
            size += fabs(self.x[i]) * sqrt(self.factor.matrix[slot * (self.capacity + 1)])
        cdef double gap = (1 - scale) * (1 - scale) * squares / 2 + lam * norm
        gap -= scale * dot(self.target, self.x, count)
        # The rounding of G and Aᵀy. One factor of their products was not centred.
        gap += DBL_EPSILON * m * ((size + shift * sqrt(m)) * size + shift * shift)
        return gap <= self.tol * (squares / 2 + lam * norm)

    cdef bint admit(self, const double* gradient, Py_ssize_t count, double lam) noexcept nogil:
        """Add the strongest of the features in `index` to the support, at 0; False if none."""
        cdef Py_ssize_t i, j, member, slot, size
        cdef double* products
        count = keep_strongest(self.index, count, gradient, VECTORS + self.factor.count // 4)
        for i in range(count):
            j, size = self.index[i], self.factor.count
            if self.slots[j] < 0:
                self.extend_gram(gradient, lam)
            slot = self.slots[j]
            if slot < 0:
                return i > 0
            products = <double*> self.factor.matrix + slot * self.capacity
            products[slot] = self.gram[slot * self.A.width + j]
            for member in self.factor.members[:size]:
                products[member] = self.gram[slot * self.A.width + self.features[member]]
            if not self.factor.append(slot) or (
                self.factor.factor[size * (self.factor.stride + 1)] ** 2 < KEPT * products[slot]
            ):
                self.factor.count = size
                return i > 0
            self.x[size], self.signs[size] = 0, copysign(1, gradient[j])
        return True

    cdef void extend_gram(self, const double* gradient, double lam) noexcept nogil:
        """By the rows of the strongest features that have none. Several cost as much as one."""
        cdef Py_ssize_t i, c, j, listed, count = 0, room = self.capacity - self.filled
        cdef const double* column
        cdef double mean, scale
        for c in range(4, -1, -1):
            listed, count = list_above(gradient, c * lam / 5, self.A.width, self.others), 0
            for i in range(listed):
                self.others[count] = self.others[i]
                count += self.slots[self.others[i]] < 0
            if count >= VECTORS:
                break
        count = min(keep_strongest(self.others, count, gradient, VECTORS), room)
        for c in range(count):
            j = self.others[c]
            column, mean, scale = self.column(j), self.means[j], self.scale[j]
            # It sums to 0, so the other factor of the product needs no centring.
            for i in range(self.A.count):
                self.vectors[i * VECTORS + c] = (column[self.A.rows[i] * STRIP] - mean) * scale
            self.slots[j], self.features[self.filled + c] = self.filled + c, j
        multiply_vectors(self.A, self.vectors, self.scale, self.gram + self.filled * self.A.width)
        self.filled += count

    cdef void solve_on_support(self, double lam) noexcept nogil:
        """With the signs held. A step stops at the first zero, which leaves the support."""
        cdef Py_ssize_t i, j, blocker = 0
        cdef double share, own
        while blocker >= 0:
            for i in range(self.factor.count):
                j = self.features[self.factor.members[i]]
                self.target[i] = self.correlations[j] - lam * self.signs[i]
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
        cdef Py_ssize_t i
        self.factor.remove(position)
        for i in range(position, self.factor.count):
            self.x[i], self.signs[i] = self.x[i + 1], self.signs[i + 1]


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
