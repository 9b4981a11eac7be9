"""A dense matrix of doubles, in either memory order."""

cimport numpy as cnp
from libc.string cimport memset
from scipy.linalg.cython_blas cimport dgemm

from slep._ext.core.features cimport Features, feature
from slep._ext.core.layout cimport Column, Layout, Moments, Rows
from slep._ext.core.tiled cimport Operand, Product, add_product
from slep._ext.designs.matrix cimport Matrix
from slep._ext.simd.lanes cimport prefetch
from slep._ext.simd.lines cimport Lines, Table, combine_lines, correlate_lines
from slep._ext.simd.moments cimport moments_by_column, moments_by_row
from slep._ext.tuning cimport (
    CACHED_ENTRIES, DENSE_ENTRY_NS, FEW_VECTORS, REORDERED_ENTRIES, ROW_MAJOR_PACK_NS,
    TILED_MULTIPLICATIONS, UNCACHED_ENTRY_NS,
)

cnp.import_array()


cdef Py_ssize_t line_stride(cnp.ndarray array, int along):
    """The entries between lines that are contiguous along this axis, or 0 if they are not."""
    cdef Py_ssize_t length = max(array.shape[along], 1), step = array.strides[1 - along]
    if cnp.PyArray_SIZE(array) == 0:
        return length
    if length > 1 and array.strides[along] != 8:
        return 0
    if array.shape[1 - along] == 1:
        return length
    return step // 8 if step % 8 == 0 and length <= step // 8 <= 0x7FFFFFFF else 0


cdef class Dense(Matrix):
    """A 2-D array of doubles. A large one is not copied if its rows or columns are contiguous."""

    cdef const double* values
    cdef Py_ssize_t stride

    def __init__(self, cnp.ndarray array not None):
        if array.ndim != 2 or cnp.PyArray_TYPE(array) != cnp.NPY_DOUBLE:
            raise TypeError(f"array has {array.ndim} axes of {array.dtype}; it needs 2 of float64")
        cdef bint is_small = cnp.PyArray_SIZE(array) <= REORDERED_ENTRIES
        if not line_stride(array, 0) and (is_small or not line_stride(array, 1)):
            array = array.copy(order="F")
        self.m, self.n, self.entries = array.shape[0], array.shape[1], cnp.PyArray_SIZE(array)
        self.array, self.values = array, <const double*> cnp.PyArray_DATA(array)
        self.in_place = line_stride(array, 0) != 0
        self.stride = line_stride(array, 0 if self.in_place else 1)
        self.entry_cost = DENSE_ENTRY_NS if self.entries < CACHED_ENTRIES else UNCACHED_ENTRY_NS
        self.product_cost = self.entries * self.entry_cost
        self.by_rows, self.pack_cost = not self.in_place, 0 if self.in_place else ROW_MAJOR_PACK_NS

    cdef Lines lines(self, Rows rows) noexcept nogil:
        """A block of rows, as the columns or the rows that it is stored in."""
        if self.in_place:
            return Lines(NULL, self.values + rows.first, self.n, rows.count, self.stride)
        return Lines(NULL, self.values + rows.first * self.stride, rows.count, self.n, self.stride)

    cdef bint is_tiled(self, Py_ssize_t count) noexcept nogil:
        return count > FEW_VECTORS and count * self.entries <= TILED_MULTIPLICATIONS

    cdef void product(
        self, bint transposed, Rows rows, int count, const double* vectors, double* out
    ) noexcept nogil:
        cdef Lines lines = self.lines(rows)
        cdef Layout layout = Layout(count, NULL, True)
        cdef int given = rows.count if transposed else self.n
        cdef int made = self.n if transposed else rows.count
        cdef int given_step = self.m if transposed else self.n
        cdef int made_step = self.n if transposed else self.m
        cdef int stride = self.stride
        cdef char turn = b"T" if transposed == self.in_place else b"N"  # of the lines as columns
        cdef double one = 1, zero = 0
        cdef Py_ssize_t i
        if count > FEW_VECTORS and given and made and self.is_tiled(count):
            for i in range(count):
                memset(out + i * made_step, 0, made * sizeof(double))
            add_product(Product(
                made, count, given, 1,
                Operand(lines.values, stride if turn == b"T" else 1, 1 if turn == b"T" else stride),
                Operand(vectors, given_step, 1), out, made_step,
            ))
        elif count > FEW_VECTORS and given and made:
            dgemm(
                &turn, b"N", &made, &count, &given, &one, <double*> lines.values, &stride,
                <double*> vectors, &given_step, &zero, out, &made_step,
            )
        elif turn == b"T":
            correlate_lines(lines, layout, vectors, Table(out, 1, made_step))
        else:
            combine_lines(lines, layout, Table(<double*> vectors, 1, given_step), out)

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        self.product(False, rows, count, x, out)
        return 0

    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil:
        self.product(True, rows, count, r, out)
        return 0

    cdef int moments(self, Rows rows, Moments moments) except -1 nogil:
        cdef Lines lines = self.lines(rows)
        if self.in_place:
            lines.values, lines.count = lines.values + moments.first * self.stride, moments.count
            moments_by_column(lines, rows.first, moments)
        else:
            moments_by_row(lines, rows.first, moments)
        return 0

    cdef const double* row(
        self, Py_ssize_t i, Py_ssize_t first, Py_ssize_t count, double* scratch
    ) except NULL nogil:
        return self.values + i * self.stride + first

    cdef Column column(self, Py_ssize_t j) noexcept nogil:
        if not self.in_place:
            return Matrix.column(self, j)
        return Column(self.values + j * self.stride, NULL, self.m)

    cdef void columns(self, Features wanted, Column* out) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(wanted.count):
            out[i] = Dense.column(self, feature(wanted, i))

    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil:
        # Eight rows at a time: each is read forwards, and whole cache lines are written.
        cdef Py_ssize_t first, i, j, position, stride = self.stride
        cdef double* target
        for first in range(0, self.m, 8):
            for position in range(wanted.count):
                j = feature(wanted, position)
                target = values + offsets[j]
                for i in range(first, min(first + 8, self.m)):
                    prefetch(self.values + (i + 8) * stride + j)
                    target[i] = self.values[i * stride + j]
        return 0
