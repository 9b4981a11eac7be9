"""Functions of the singular values of a matrix."""

cimport numpy as cnp
from libc.limits cimport INT_MAX
from libc.math cimport sqrt
from libc.string cimport memcpy, memset
from scipy.linalg.cython_blas cimport dsyrk
from scipy.linalg.cython_lapack cimport dgesdd, dsyevd, dsyevr

from slep._ext.core.blas cimport Matrix, matrix, product, transposed
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.vectors cimport all_finite, multiply, scale_and_shift, total

cnp.import_array()

# The Gram matrix gives σ with a relative error of eps·(σ_1/σ)², so 2e-11 at this ratio.
cdef double GRAM_RATIO = 300


cdef inline double mapped(double sigma, Rule rule, double tau) noexcept nogil:
    if rule == SHRINK:
        return max(sigma - tau, 0)
    return min(sigma, tau) if rule == CLIP else 1


cdef class Spectrum(Workspace):
    """Work space for the singular values of rows x columns matrices in C order.

    The eigenvalues of the smaller Gram matrix cost a fraction of an SVD. They are used when they
    resolve every singular value that matters, and the SVD otherwise.

    After `transform`, the result is `left`·`right`, the inner size being its rank, and `norm` is
    its trace norm.
    """

    def __init__(self, Py_ssize_t rows, Py_ssize_t columns):
        cdef Py_ssize_t order = min(rows, columns)
        cdef Py_ssize_t work_size = 5 * order * order + 200 * order + max(rows, columns)
        if max(work_size, rows * columns) > INT_MAX:
            raise ValueError(f"a {rows} x {columns} matrix is too large for LAPACK's SVD")
        self.rows, self.columns, self.order, self.work_size = rows, columns, order, work_size
        self.rank, self.well_conditioned = order, True
        self.sigma = self.zeros(2 * order + 1)
        self.square = self.doubles(2 * order * order)
        self.oblong = self.doubles(rows * columns)
        self.work = self.doubles(work_size)
        self.integer_work = <int*> self.reserve(12 * order * sizeof(int))

    cdef int transform(self, double* x, Rule rule, double tau) except -1 nogil:
        """Replace x = P·diag(σ)·Qᵀ by P·diag(rule(σ))·Qᵀ."""
        cdef int i
        # Successive matrices are alike, so the last one says whether to try the Gram matrix.
        cdef bint by_gram = (
            self.well_conditioned
            and self.decompose_gram(x, "V", tau if rule == SHRINK else 0)
            and self.resolves(tau)
        )
        if not by_gram:
            self.decompose(x, "S")
            self.well_conditioned = self.resolves(tau)
        self.rank, self.norm = 0, 0
        for i in range(self.order):
            self.rank += rule != SHRINK or self.sigma[i] > tau
            self.norm += mapped(self.sigma[i], rule, tau)
        if by_gram:
            self.factor_by_gram(x, rule, tau)
        else:
            self.factor_by_svd(rule, tau)
        product(x, self.left, self.right)
        return 0

    cdef double trace_norm(self, const double* x) except -1 nogil:
        if not (self.decompose_gram(x, "N") and self.resolves(0)):
            self.singular_values(x)
        return total(self.sigma, self.order)

    cdef double spectral_norm(self, const double* x) except -1 nogil:
        if not self.decompose_gram(x, "N"):
            self.singular_values(x)
        return self.sigma[0]

    cdef bint resolves(self, double tau) noexcept nogil:
        """Whether the Gram matrix is accurate for the singular values above tau."""
        return self.sigma[0] <= GRAM_RATIO * max(tau, self.sigma[max(self.order - 1, 0)])

    cdef bint decompose_gram(self, const double* x, char* job, double floor=0) noexcept nogil:
        """Set sigma, descending, and for job V the rows of `square` to its vectors, ascending.

        Values below `floor` may be left at 0. False if the squares overflow or vanish.
        """
        cdef int i, info, order = self.order, length = max(self.rows, self.columns)
        cdef int integer_size = 8 * order
        cdef double one = 1, zero = 0, trace = 0
        cdef double* eigenvalues = self.sigma + order
        if order == 0:
            return False
        dsyrk(
            "L", "N" if self.rows >= self.columns else "T", &order, &length,
            &one, <double*> x, &self.columns, &zero, self.square, &order,
        )
        for i in range(order):
            trace += self.square[i * (order + 1)]
        if not 1e-280 < trace < 1e280:
            return False
        # Bisection halves the time when the last matrix had a tenth of its values above the floor.
        if floor > 0 and 10 * self.rank < order - 6:
            info = self.eigenvalues_within(min(floor * floor, 2 * trace), 3 * trace)
        else:
            dsyevd(
                job, "L", &order, self.square, &order, eigenvalues,
                self.work, &self.work_size, self.integer_work, &integer_size, &info,
            )
        for i in range(order):
            self.sigma[i] = sqrt(max(eigenvalues[order - 1 - i], 0))
        return info == 0

    cdef int eigenvalues_within(self, double low, double high) noexcept nogil:
        """Some eigenpairs of `square`, in the places where dsyevd leaves them. LAPACK's info."""
        cdef int found = 0, info, unused = 0, order = self.order, integer_size = 10 * order
        cdef double default_tolerance = 0
        cdef double* vectors = self.square + order * order
        dsyevr(
            "V", "V", "L", &order, self.square, &order, &low, &high, &unused, &unused,
            &default_tolerance, &found, self.sigma, vectors, &order,
            self.integer_work + integer_size, self.work, &self.work_size,
            self.integer_work, &integer_size, &info,
        )
        memset(self.sigma + order, 0, sizeof(double) * order)
        memcpy(self.sigma + 2 * order - found, self.sigma, sizeof(double) * found)
        memcpy(vectors - found * order, vectors, sizeof(double) * found * order)
        return info

    cdef void factor_by_gram(self, const double* x, Rule rule, double tau) noexcept nogil:
        """With V the vectors of the shorter side, the result is x·V·diag(rule(σ)/σ)·Vᵀ."""
        cdef int i, order = self.order, rank = self.rank
        cdef const double* vectors = self.square + (order - rank) * order
        cdef double* scaled = self.square + order * order
        cdef double sigma, gain
        cdef Matrix whole = matrix(x, self.rows, self.columns)
        for i in range(rank):
            sigma = self.sigma[rank - 1 - i]
            gain = mapped(sigma, rule, tau) / sigma if sigma > 0 else 1
            scale_and_shift(scaled + i * order, vectors + i * order, gain, 0, order)
        if self.rows >= self.columns:
            product(self.oblong, whole, transposed(matrix(vectors, rank, order)))
            self.left = matrix(self.oblong, self.rows, rank)
            self.right = matrix(scaled, rank, order)
        else:
            product(self.oblong, matrix(vectors, rank, order), whole)
            self.left = transposed(matrix(scaled, rank, order))
            self.right = matrix(self.oblong, rank, self.columns)

    cdef int decompose(self, double* x, char* job) except -1 nogil:
        """Set sigma, and for job S put P and Qᵀ in `oblong` and `square`. It destroys x."""
        cdef int info = 0
        cdef bint tall = self.rows >= self.columns
        if not all_finite(x, self.rows * self.columns):
            raise ValueError("the iterates overflow; rescale A and the responses")
        if self.order:
            # LAPACK sees xᵀ = Q·diag(σ)·Pᵀ.
            dgesdd(
                job, &self.columns, &self.rows, x, &self.columns, self.sigma,
                self.square if tall else self.oblong, &self.columns,
                self.oblong if tall else self.square, &self.order,
                self.work, &self.work_size, self.integer_work, &info,
            )
        if info:
            raise ValueError("the SVD of an iterate did not converge; rescale A and the responses")
        return 0

    cdef int singular_values(self, const double* x) except -1 nogil:
        memcpy(self.oblong, x, sizeof(double) * self.rows * self.columns)
        return self.decompose(self.oblong, "N")

    cdef void factor_by_svd(self, Rule rule, double tau) noexcept nogil:
        cdef int i, rank = self.rank
        cdef bint tall = self.rows >= self.columns
        cdef double* p = self.oblong if tall else self.square
        cdef double* values = self.sigma + self.order
        for i in range(rank):
            values[i] = mapped(self.sigma[i], rule, tau)
        # Pack the first columns of P in place, through `work` because the rows may overlap.
        for i in range(self.rows):
            multiply(self.work, p + i * self.order, values, rank)
            memcpy(p + i * rank, self.work, sizeof(double) * rank)
        self.left = matrix(p, self.rows, rank)
        self.right = matrix(self.square if tall else self.oblong, rank, self.columns)

    # From Python. Each returns a new array.

    def shrink(self, x, double tau):
        """The proximal point of tau times the trace norm."""
        return transformed(self, x, SHRINK, tau)

    def clip(self, x):
        """The projection on the unit ball of the spectral norm."""
        return transformed(self, x, CLIP, 1)

    def polar(self, x):
        """P·Qᵀ, the point of that ball which is most aligned with x."""
        return transformed(self, x, POLAR, 0)

    def norm_of(self, x):
        """The trace norm."""
        cdef cnp.ndarray entries = copied(self, x)
        return self.trace_norm(<double*> cnp.PyArray_DATA(entries))


cdef cnp.ndarray copied(Spectrum spectrum, x):
    cdef cnp.ndarray entries = cnp.PyArray_FROM_OTF(
        x, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_ENSURECOPY
    )
    if cnp.PyArray_SIZE(entries) != spectrum.rows * spectrum.columns:
        raise ValueError(f"{entries.size} entries given for {spectrum.rows} x {spectrum.columns}")
    return entries


cdef cnp.ndarray transformed(Spectrum spectrum, x, Rule rule, double tau):
    cdef cnp.ndarray entries = copied(spectrum, x)
    with nogil:
        spectrum.transform(<double*> cnp.PyArray_DATA(entries), rule, tau)
    return entries
