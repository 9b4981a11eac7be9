"""The Cholesky factor of a changing principal submatrix."""

from libc.math cimport sqrt
from libc.string cimport memmove

from slep._ext.core.tiled cimport factorise
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.triangles cimport rotate_into, solve_lower, solve_transposed
from slep._ext.simd.vectors cimport dot


cdef class SubsetCholesky(Workspace):
    """L with LLᵀ = the rows and columns `members` of a symmetric matrix, which is not copied.

    L is in Fortran order. `reset` and `append` say whether the submatrix is positive definite.
    """

    def __init__(self, matrix):
        self.matrix = self.hold_doubles(matrix)
        self.n = len(matrix)
        self.stride = self.n // 16 * 16 + 24  # whole cache lines, and never a power of 2
        self.members = self.integers(self.n)
        self.factor = self.doubles(<Py_ssize_t> self.n * self.stride)
        self.spare = self.doubles(self.n)

    cdef bint reset(self, const double* weights) noexcept nogil:
        """Take the members whose weight is not 0."""
        cdef Py_ssize_t i, j, count = 0
        cdef const double* source
        cdef double* column
        for i in range(self.n):
            self.members[count] = i
            count += weights[i] != 0
        for j in range(count):
            source, column = self.matrix + self.members[j] * self.n, self.factor + j * self.stride
            for i in range(j, count):
                column[i] = source[self.members[i]]
        self.count = count
        return factorise(self.factor, count, self.stride)

    cdef bint append(self, Py_ssize_t member) noexcept nogil:
        cdef const double* source = self.matrix + member * self.n
        cdef Py_ssize_t j, last = self.count
        for j in range(last):
            self.spare[j] = source[self.members[j]]
        solve_lower(self.factor, last, self.stride, self.spare)
        cdef double pivot = source[member] - dot(self.spare, self.spare, last)
        if not pivot > 0:
            return False
        self.spare[last] = sqrt(pivot)
        for j in range(last + 1):
            self.factor[j * self.stride + last] = self.spare[j]
        self.members[last] = member
        self.count += 1
        return True

    cdef void remove(self, int position) noexcept nogil:
        """Rotate the column of the member into the later ones, and close the gap."""
        cdef Py_ssize_t j, later = self.count - position - 1
        cdef double* column
        cdef double* spill = self.spare
        for j in range(position):
            column = self.factor + j * self.stride + position
            memmove(column, column + 1, sizeof(double) * later)
        column = self.factor + <Py_ssize_t> position * (self.stride + 1)
        memmove(spill, column + 1, sizeof(double) * later)
        for j in range(later):
            column += self.stride + 1
            rotate_into(column - self.stride - 1, column, spill + j, later - j)
        memmove(self.members + position, self.members + position + 1, sizeof(Py_ssize_t) * later)
        self.count -= 1

    cdef void solve(self, double* vector) noexcept nogil:
        """Multiply a vector, one entry per member, by the inverse of the submatrix."""
        solve_lower(self.factor, self.count, self.stride, vector)
        solve_transposed(self.factor, self.count, self.stride, vector)
