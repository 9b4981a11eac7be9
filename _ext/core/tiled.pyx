"""Matrix products and Cholesky's factorisation, in tiles too small for BLAS to share among threads.

BLAS's threads wait for each other. On a busy machine each wait lasts a time slice, which is far
longer than a small factorisation takes on one thread.
"""

cimport numpy as cnp
from libc.math cimport sqrt
from libc.string cimport memcpy
from scipy.linalg.cython_blas cimport dgemm

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.thread_pool cimport Part
from slep._ext.simd.vectors cimport add_scaled, scale_and_shift
from slep._ext.tuning cimport SERIAL_MULTIPLICATIONS, TILE_SIDE

import numpy as np

cnp.import_array()


cdef enum:
    # The columns that are factorised at a time, and those of them that need no product.
    BLOCK = 48
    STRIP = 8


cdef void add_product(Product product) noexcept nogil:
    cdef Py_ssize_t row, column = 0, layer, width = min(product.columns, TILE_SIDE)
    cdef Py_ssize_t deepest = SERIAL_MULTIPLICATIONS // (TILE_SIDE * max(width, 32))
    cdef Py_ssize_t thickness = min(product.depth, deepest)
    cdef Py_ssize_t height = SERIAL_MULTIPLICATIONS // max(width * thickness, 1) // 8 * 8
    cdef Operand left = product.left, right = product.right
    cdef char left_turn = b"N" if left.step == 1 and left.depth_step >= product.rows else b"T"
    cdef char right_turn = b"T" if right.step == 1 and right.depth_step >= product.columns else b"N"
    cdef int left_stride = left.depth_step if left_turn == b"N" else left.step
    cdef int right_stride = right.depth_step if right_turn == b"T" else right.step
    cdef int rows, columns, depth
    cdef double one = 1
    while column < product.columns:
        columns, row = min(width, product.columns - column), 0
        while row < product.rows:
            rows, layer = min(height, product.rows - row), 0
            while layer < product.depth:
                depth = min(thickness, product.depth - layer)
                dgemm(
                    &left_turn, &right_turn, &rows, &columns, &depth, &product.factor,
                    entry(left, row, layer), &left_stride, entry(right, column, layer),
                    &right_stride, &one, product.out + column * product.stride + row,
                    &product.stride,
                )
                layer += depth
            row += rows
        column += columns


cdef inline double* entry(Operand operand, Py_ssize_t i, Py_ssize_t layer) noexcept nogil:
    return <double*> operand.values + i * operand.step + layer * operand.depth_step


cdef int add_columns(void* product, Part part) except -1 nogil:
    """A job for a pool: some columns of a product."""
    cdef Product own = (<Product*> product)[0]
    own.right.values, own.columns = entry(own.right, part.first, 0), part.count
    own.out += part.first * own.stride
    add_product(own)
    return 0


cdef bint factorise(double* matrix, Py_ssize_t size, int stride) noexcept nogil:
    """Replace the lower triangle by L with LLᵀ = matrix; False if it is not positive definite.

    The matrix is in Fortran order, and the entries above its diagonal are left as they are.
    """
    cdef double[BLOCK * BLOCK] upper
    cdef Py_ssize_t block, first, width, j
    cdef double* corner
    cdef bint is_definite
    for block in range((size + BLOCK - 1) // BLOCK):
        first = block * BLOCK
        width, corner = min(<Py_ssize_t> BLOCK, size - first), matrix + first * (stride + 1)
        for j in range(width):
            memcpy(upper + j * BLOCK, corner + j * stride, j * sizeof(double))
        subtract_earlier(corner, size - first, width, first, stride)
        is_definite = factorise_block(corner, size - first, width, stride)
        for j in range(width):
            memcpy(corner + j * stride, upper + j * BLOCK, j * sizeof(double))
        if not is_definite:
            return False
    return True


cdef inline void subtract_earlier(
    double* corner, Py_ssize_t rows, Py_ssize_t width, Py_ssize_t count, int stride
) noexcept nogil:
    """From the columns at this corner, the part of LLᵀ that the `count` before them make."""
    cdef Operand earlier = Operand(corner - count * stride, 1, stride)
    add_product(Product(rows, width, count, -1, earlier, earlier, corner, stride))


cdef bint factorise_block(
    double* corner, Py_ssize_t rows, Py_ssize_t width, int stride
) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef double* column
    cdef const double* earlier
    for j in range(width):
        column = corner + j * (stride + 1)
        if j % STRIP == 0:
            subtract_earlier(column, rows - j, min(<Py_ssize_t> STRIP, width - j), j, stride)
        for i in range(1, j % STRIP + 1):
            earlier = column - i * stride
            add_scaled(column, column, -earlier[0], earlier, rows - j)
        if not column[0] > 0:
            return False
        scale_and_shift(column, column, 1 / sqrt(column[0]), 0, rows - j)
    return True


def cholesky(cnp.ndarray matrix not None):
    """`factorise` for a square array of doubles in Fortran order."""
    cdef Py_ssize_t size = len(matrix)
    cdef double* entries = doubles_of(matrix.T)
    if matrix.ndim != 2 or matrix.shape[1] != size:
        raise ValueError(f"matrix has shape {np.shape(matrix)}; it must be square")
    cdef bint is_definite
    with nogil:
        is_definite = factorise(entries, size, size)
    return is_definite
