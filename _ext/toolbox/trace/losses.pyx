"""The smooth parts of the trace-norm problems."""

cimport numpy as cnp
from libc.string cimport memcpy, memset

from slep._ext.core.blas cimport Matrix, matrix, product, transposed
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.spectrum cimport Spectrum
from slep._ext.simd.logistic cimport logistic_loss
from slep._ext.simd.sparse_normal cimport Rows, add_normal_product
from slep._ext.simd.vectors cimport add_scaled, dot, scale_and_shift, total
from slep._ext.tuning cimport ONE_PASS_COLUMNS, SPARSE_MULTIPLICATION_COST

import numpy as np

cnp.import_array()


cdef Matrix held(Workspace owner, a) except *:
    """A matrix in either memory order, which is copied only if it is in neither."""
    cdef bint by_column = a.flags.f_contiguous
    cdef cnp.ndarray array = np.require(a, np.float64, ["F" if by_column else "C", "A"])
    rows, columns = a.shape
    return Matrix(owner.hold_doubles(array.T if by_column else array), rows, columns, by_column)


def matmul(a, b):
    """a @ b on SciPy's BLAS. Taking turns with NumPy's makes their thread pools compete."""
    cdef Workspace owner = Workspace()
    cdef Matrix left = held(owner, a), right = held(owner, b)
    if left.columns != right.rows:
        raise ValueError(f"cannot multiply shapes {a.shape} and {b.shape}")
    result = np.empty((left.rows, right.columns))
    cdef double* out = owner.hold_doubles(result)
    with nogil:
        product(out, left, right)
    return result


cdef class Normal(Workspace):
    """The map from X to AᵀA·X. `cost` is its multiplications for each column of X."""

    cdef Py_ssize_t n
    cdef double cost

    cdef int apply(self, double* out, Matrix x) except -1 nogil:
        raise NotImplementedError


cdef class GramNormal(Normal):
    cdef Matrix gram

    def __init__(self, gram):
        self.gram = held(self, gram)
        self.n, self.cost = self.gram.rows, gram.size

    cdef int apply(self, double* out, Matrix x) except -1 nogil:
        product(out, self.gram, x)
        return 0


cdef class DenseNormal(Normal):
    cdef Matrix a
    cdef double* fitted

    def __init__(self, a, Py_ssize_t columns):
        self.a = held(self, a)
        self.n, self.cost = self.a.columns, 2 * a.size
        self.fitted = self.doubles(self.a.rows * columns)

    cdef int apply(self, double* out, Matrix x) except -1 nogil:
        cdef Py_ssize_t i, n = self.n
        cdef const double* row
        if x.columns == 1 and not self.a.by_column and n >= ONE_PASS_COLUMNS:
            # Both products in one pass, while the row is in cache.
            memset(out, 0, sizeof(double) * n)
            for i in range(self.a.rows):
                row = self.a.data + i * n
                add_scaled(out, out, dot(row, x.data, n), row, n)
            return 0
        product(self.fitted, self.a, x)
        product(out, transposed(self.a), matrix(self.fitted, self.a.rows, x.columns))
        return 0


cdef class SparseNormal(Normal):
    """For a valid CSR matrix. X is taken in strips of 8 columns, one cache line a row."""

    cdef Rows a
    cdef double* strip
    cdef double* result

    def __init__(self, a, Py_ssize_t columns):
        self.a.count, self.n = a.shape
        self.cost = 2 * SPARSE_MULTIPLICATION_COST * a.nnz
        self.a.starts = self.hold_indices(np.ascontiguousarray(a.indptr, np.intp))
        self.a.index = self.hold_indices(np.ascontiguousarray(a.indices, np.intp))
        self.a.entries = self.hold_doubles(np.ascontiguousarray(a.data, np.float64))
        if columns > 1:
            self.strip, self.result = self.zeros(8 * self.n), self.doubles(8 * self.n)

    cdef int apply(self, double* out, Matrix x) except -1 nogil:
        cdef Py_ssize_t j, first, size, k = x.columns
        if k == 1:
            memset(out, 0, sizeof(double) * self.n)
            add_normal_product(out, self.a, x.data, 1)
            return 0
        for first in range(0, k, 8):
            size = sizeof(double) * min(k - first, 8)
            for j in range(self.n):
                memcpy(self.strip + 8 * j, x.data + j * k + first, size)
            memset(self.result, 0, sizeof(double) * 8 * self.n)
            add_normal_product(self.result, self.a, self.strip, 8)
            for j in range(self.n):
                memcpy(out + j * k + first, self.result + 8 * j, size)
        return 0


cdef class Loss(Workspace):
    """A smooth function f of a point. Its image, which is linear in it, holds all that f needs of
    the data, so the image of a search point is a combination of known ones."""

    cdef int apply(self, Point point, Spectrum factors) except -1 nogil:
        """Set the point's image. `factors` has just produced its W, or is None."""
        raise NotImplementedError

    cdef int gradient(self, const double* image, double* out) except -1 nogil:
        raise NotImplementedError

    cdef double value(self, Point point, double penalty) except? -1 nogil:
        """f + penalty."""
        raise NotImplementedError

    cdef double excess(self, Point point, Point search, const double* delta) except? -1 nogil:
        """f(point) - f(search) - ⟨g, delta⟩, where g is the last gradient, taken at `search`."""
        raise NotImplementedError


cdef class Squares(Loss):
    """½‖AW - Y‖² = ½‖Y‖² - ⟨W, AᵀY⟩ + ½⟨W, AᵀA·W⟩. The image is AᵀA·W.

    `normals` is one `Normal` for all of W, or a list of one per task; then W and `correlations`,
    which is AᵀY, have one row per task. `summed(W)` is the loss from its residuals.
    """

    cdef Normal shared
    cdef void** tasks
    cdef const double* correlations
    cdef double* scratch
    cdef double at_zero
    cdef object summed

    def __init__(self, normals, correlations, double at_zero, summed):
        cdef Py_ssize_t task
        self.rows, self.columns = correlations.shape
        self.size = self.image_size = correlations.size
        self.correlations = self.hold_doubles(np.ascontiguousarray(correlations, np.float64))
        self.scratch = self.doubles(self.size)
        self.at_zero, self.summed = at_zero, summed
        if isinstance(normals, Normal):
            self.shared = normals
            return
        self.tasks = <void**> self.reserve(self.rows * sizeof(void*))
        self.owned.append(normals)
        for task in range(self.rows):
            self.tasks[task] = <void*> <Normal?> normals[task]

    cdef int apply(self, Point point, Spectrum factors) except -1 nogil:
        cdef Py_ssize_t task, rank, n = self.rows, k = self.columns
        if self.shared is None:
            for task in range(n):
                (<Normal> self.tasks[task]).apply(
                    point.image + task * k, matrix(point.u + task * k, k, 1)
                )
            return 0
        if factors is not None and not factors.left.by_column:
            rank = factors.rank
            if rank * (self.shared.cost + n * k) < k * self.shared.cost:
                self.shared.apply(self.scratch, factors.left)
                product(point.image, matrix(self.scratch, n, rank), factors.right)
                return 0
        self.shared.apply(point.image, matrix(point.u, n, k))
        return 0

    cdef int gradient(self, const double* image, double* out) except -1 nogil:
        add_scaled(out, image, -1, self.correlations, self.size)
        return 0

    cdef double value(self, Point point, double penalty) except? -1 nogil:
        add_scaled(self.scratch, self.correlations, -0.5, point.image, self.size)
        cdef double result = self.at_zero - dot(point.u, self.scratch, self.size) + penalty
        if result >= 1e-4 * self.at_zero:
            return result
        # So close a fit has lost more than four digits to cancellation.
        with gil:
            W = np.empty((self.rows, self.columns))
            memcpy(cnp.PyArray_DATA(W), point.u, sizeof(double) * self.size)
            return self.summed(W) + penalty

    cdef double excess(self, Point point, Point search, const double* delta) except? -1 nogil:
        add_scaled(self.scratch, point.image, -1, search.image, self.size)
        return dot(delta, self.scratch, self.size) / 2


cdef class Logistic(Loss):
    """Σ_i log(1 + exp(-y_i·(⟨W, A_i⟩ + b))). The image is the scores ⟨W, A_i⟩ + b.

    Row i of `samples` is A_i, laid out as W is.
    """

    cdef Matrix samples
    cdef const double* labels
    cdef const double* weights
    cdef double* slopes
    cdef double* change
    cdef double at_search, at_point

    def __init__(self, samples, labels, Py_ssize_t rows, Py_ssize_t columns):
        self.samples = held(self, samples)
        self.rows, self.columns = rows, columns
        self.size, self.image_size = rows * columns + 1, self.samples.rows
        self.labels = self.hold_doubles(np.ascontiguousarray(labels, np.float64))
        self.weights = self.hold_doubles(np.ones(self.image_size))
        self.slopes = self.doubles(self.image_size)
        self.change = self.doubles(self.image_size)

    cdef int apply(self, Point point, Spectrum factors) except -1 nogil:
        product(point.image, self.samples, matrix(point.u, self.size - 1, 1))
        scale_and_shift(point.image, point.image, 1, point.u[self.size - 1], self.image_size)
        return 0

    cdef int gradient(self, const double* image, double* out) except -1 nogil:
        self.at_search = self.summed(image, self.slopes)
        product(out, transposed(self.samples), matrix(self.slopes, self.image_size, 1))
        out[self.size - 1] = total(self.slopes, self.image_size)
        return 0

    cdef double value(self, Point point, double penalty) except? -1 nogil:
        """The point is that of the last `excess`."""
        return self.at_point + penalty

    cdef double excess(self, Point point, Point search, const double* delta) except? -1 nogil:
        self.at_point = self.summed(point.image, NULL)
        add_scaled(self.change, point.image, -1, search.image, self.image_size)
        cdef double linear = dot(self.slopes, self.change, self.image_size)
        # The last term keeps the rounding of f from failing a trial.
        return self.at_point - self.at_search - linear - 1e-14 * self.at_search

    cdef double summed(self, const double* scores, double* slopes) noexcept nogil:
        return logistic_loss(scores, 0, self.labels, self.weights, self.image_size, slopes)
