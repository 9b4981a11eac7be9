# Matrix products in C order, on SciPy's BLAS.

from libc.string cimport memset
from scipy.linalg.cython_blas cimport dgemm, dgemv


cdef struct Matrix:
    const double* data
    int rows
    int columns
    bint by_column  # stored in Fortran order


cdef inline Matrix matrix(const double* data, int rows, int columns) noexcept nogil:
    return Matrix(data, rows, columns, False)


cdef inline Matrix transposed(Matrix a) noexcept nogil:
    return Matrix(a.data, a.columns, a.rows, not a.by_column)


cdef inline void product(double* out, Matrix a, Matrix b) noexcept nogil:
    """out = a·b, in C order. BLAS, which counts in Fortran order, is asked for bᵀ·aᵀ."""
    cdef double one = 1, zero = 0
    cdef int step = 1
    cdef int lda = a.rows if a.by_column else a.columns
    cdef int ldb = b.rows if b.by_column else b.columns
    cdef int lines = a.columns if a.by_column else a.rows
    if a.rows == 0 or a.columns == 0 or b.columns == 0:
        memset(out, 0, sizeof(double) * a.rows * b.columns)
    elif b.columns == 1:
        dgemv(
            "N" if a.by_column else "T", &lda, &lines,
            &one, <double*> a.data, &lda, <double*> b.data, &step, &zero, out, &step,
        )
    else:
        dgemm(
            "T" if b.by_column else "N", "T" if a.by_column else "N",
            &b.columns, &a.rows, &a.columns,
            &one, <double*> b.data, &ldb, <double*> a.data, &lda, &zero, out, &b.columns,
        )
