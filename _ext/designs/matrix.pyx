"""What every way of storing A provides."""

from slep._ext.core.features cimport Features, every_feature, feature
from slep._ext.core.layout cimport Column, Moments, Rows
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.core.workspace cimport Workspace


cdef class Matrix(Workspace):
    """An m x n matrix with `entries` stored values. It never changes, so threads may share it.

    An `opaque` one has products only. Any other has moments and columns too. Its columns are
    `sparse` or dense, and lie `in_place` or must be packed before they are read. A dense one
    that is stored `by_rows` has rows as well. A matrix by rows or in place raises no error, except
    in a sparse `pack`. A sparse matrix by rows takes and gives several vectors of n entries as
    n x count, so that one index serves them all.

    The products of a `selective` one leave columns out: those that are not listed, or that meet
    only zeros. If it is also `compact`, it takes far less than a byte per entry, so no share of it
    may be copied.

    The costs are rough nanoseconds, and only steer the choice between equal ways to a result:
    `entry_cost` to use one entry of a column, `product_cost` for a whole product, `pack_cost` to
    pack one entry, and `pack_overhead` for each call of `pack`. `call_cost` is the part of a
    selective matrix's product that remains without any column.
    """

    cdef int multiply(
        self, Rows rows, Py_ssize_t count, const double* x, double* out
    ) except -1 nogil:
        """out = A[rows]·x, for `count` vectors. They lie n apart in x, and m apart in out."""
        raise NotImplementedError

    cdef int correlate(
        self, Rows rows, Py_ssize_t count, const double* r, double* out
    ) except -1 nogil:
        """out = A[rows]ᵀ·r, for `count` vectors. They lie m apart in r, and n apart in out."""
        cdef Py_ssize_t v
        for v in range(count):
            self.correlate_listed(
                None, rows, every_feature(self.n), 1, r + v * self.m, out + v * self.n
            )
        return 0

    cdef int correlate_listed(
        self, ThreadPool pool, Rows rows, Features wanted, Py_ssize_t count, const double* r,
        double* out,
    ) except -1 nogil:
        """If selective: the wanted rows of that, as wanted x count. The pool may be None."""
        raise NotImplementedError

    cdef bint is_tiled(self, Py_ssize_t count) noexcept nogil:
        """Whether products with so many vectors keep BLAS to one thread, on any rows."""
        return False

    cdef int moments(self, Rows rows, Moments moments) except -1 nogil:
        """Take them over these rows. There are m factors and m weights."""
        raise NotImplementedError

    cdef const double* row(
        self, Py_ssize_t i, Py_ssize_t first, Py_ssize_t count, double* scratch
    ) except NULL nogil:
        """`count` entries of row i from column `first`: where they lie, or else in `scratch`."""
        with gil:
            raise NotImplementedError

    cdef Column column(self, Py_ssize_t j) noexcept nogil:
        """Column j where it lies, or its size alone if it must be packed."""
        return Column(NULL, NULL, self.sizes[j] if self.sparse else self.m)

    cdef void columns(self, Features wanted, Column* out) noexcept nogil:
        """`column` of each; a subclass may save the calls."""
        cdef Py_ssize_t i
        for i in range(wanted.count):
            out[i] = self.column(feature(wanted, i))

    cdef int pack(
        self, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
    ) except -1 nogil:
        """Write each wanted column j at offsets[j] of `values`, and if sparse of `rows`."""
        raise NotImplementedError
