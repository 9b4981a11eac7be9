"""Passes over a matrix, or over some of its columns, divided among a crew.

A matrix is divided along the lines that it is stored in. A pass that goes across them gives each
part a result of its own to add up.
"""

from slep._ext.crew cimport Crew, Part
from slep._ext.designs.matrix cimport FEW_VECTORS, Matrix
from slep._ext.features cimport Features
from slep._ext.layout cimport Column, Layout, Moments, Rows
from slep._ext.simd.columns cimport combine_columns, correlate_columns


cdef struct Listed:
    const Column* columns
    Layout layout
    const double* given
    double* out


cdef struct Block:
    void* matrix
    Py_ssize_t first, height, count  # of the rows, and of the vectors
    const double* given
    const double* weights
    double* out


cdef struct Packing:
    void* matrix
    const Py_ssize_t* index
    const Py_ssize_t* offsets
    double* values


cdef double cost_of(Matrix matrix, double share, Py_ssize_t vectors) noexcept nogil:
    return share * matrix.entries * matrix.entry_cost * (1 + vectors) / 2


cdef double listed_cost(Matrix matrix, Py_ssize_t count, Layout layout) noexcept nogil:
    return cost_of(matrix, count / max(matrix.n, 1.), layout.k if layout.shared else 1)


cdef int correlate_listed(
    Crew crew, Matrix matrix, const Column* columns, Py_ssize_t count, Layout layout,
    const double* r, double* out,
) except -1 nogil:
    """As `correlate_columns`."""
    cdef Listed job = Listed(columns, layout, r, out)
    return crew.divide(correlate_some, &job, count, 4, listed_cost(matrix, count, layout))


cdef void correlate_some(void* context, Part part) noexcept nogil:
    cdef Listed* job = <Listed*> context
    correlate_columns(
        job.columns + part.first, part.count, job.layout, job.given,
        job.out + part.first * job.layout.k,
    )


cdef int combine_listed(
    Crew crew, Matrix matrix, const Column* columns, Py_ssize_t count, Layout layout,
    const double* x, double* out,
) except -1 nogil:
    """As `combine_columns`."""
    cdef Listed job = Listed(columns, layout, x, NULL)
    return crew.add_up(
        combine_some, &job, count, listed_cost(matrix, count, layout), out, layout.starts[layout.k]
    )


cdef void combine_some(void* context, Part part) noexcept nogil:
    cdef Listed* job = <Listed*> context
    combine_columns(
        job.columns + part.first, part.count, job.layout, job.given + part.first * job.layout.k,
        part.own,
    )


cdef inline bint is_divisible(Matrix matrix, Py_ssize_t count) noexcept nogil:
    """By rows. BLAS takes many vectors, and has threads of its own."""
    return matrix.by_rows and (matrix.sparse or count <= FEW_VECTORS)


cdef inline Rows rows_in(const Block* job, Part part) noexcept nogil:
    return Rows(job.first + part.first, part.count)


cdef int multiply_block(
    Crew crew, Matrix matrix, Rows rows, Py_ssize_t count, const double* x, double* out
) except -1 nogil:
    """As `Matrix.multiply`."""
    cdef Block job = Block(<void*> matrix, rows.first, rows.count, count, x, NULL, out)
    if not is_divisible(matrix, count):
        return matrix.multiply(rows, count, x, out)
    return crew.divide(
        multiply_rows, &job, rows.count, 4, cost_of(matrix, rows.count / <double> matrix.m, count)
    )


cdef void multiply_rows(void* context, Part part) noexcept nogil:
    cdef Block* job = <Block*> context
    (<Matrix> job.matrix).multiply(rows_in(job, part), job.count, job.given, job.out + part.first)


cdef int correlate_block(
    Crew crew, Matrix matrix, Rows rows, Py_ssize_t count, const double* r, double* out
) except -1 nogil:
    """As `Matrix.correlate`."""
    cdef Block job = Block(<void*> matrix, rows.first, rows.count, count, r, NULL, NULL)
    if not is_divisible(matrix, count):
        return matrix.correlate(rows, count, r, out)
    return crew.add_up(
        correlate_rows, &job, rows.count, cost_of(matrix, rows.count / <double> matrix.m, count),
        out, count * matrix.n,
    )


cdef void correlate_rows(void* context, Part part) noexcept nogil:
    cdef Block* job = <Block*> context
    (<Matrix> job.matrix).correlate(rows_in(job, part), job.count, job.given + part.first, part.own)


cdef int take_moments(
    Crew crew, Matrix matrix, Rows rows, const double* factors, const double* weights, double* out
) except -1 nogil:
    """Write the n sums and then the n squares."""
    cdef Block job = Block(<void*> matrix, rows.first, rows.count, 1, factors, weights, out)
    cdef double cost = cost_of(matrix, rows.count / <double> matrix.m, 2)
    if matrix.by_rows:
        return crew.add_up(moments_of_rows, &job, rows.count, cost, out, 2 * matrix.n)
    if matrix.in_place:
        return crew.divide(moments_of_columns, &job, matrix.n, 4, cost)
    return matrix.moments(rows, moments_in(&job, out, 0, matrix.n))


cdef inline Moments moments_in(
    const Block* job, double* out, Py_ssize_t first, Py_ssize_t count
) noexcept nogil:
    return Moments(
        job.given, job.weights, first, count, out + first, out + (<Matrix> job.matrix).n + first
    )


cdef void moments_of_rows(void* context, Part part) noexcept nogil:
    cdef Block* job = <Block*> context
    (<Matrix> job.matrix).moments(
        rows_in(job, part), moments_in(job, part.own, 0, (<Matrix> job.matrix).n)
    )


cdef void moments_of_columns(void* context, Part part) noexcept nogil:
    cdef Block* job = <Block*> context
    (<Matrix> job.matrix).moments(
        Rows(job.first, job.height), moments_in(job, job.out, part.first, part.count)
    )


cdef int pack_columns(
    Crew crew, Matrix matrix, Features wanted, const Py_ssize_t* offsets, double* values, int* rows
) except -1 nogil:
    """As `Matrix.pack`, for a list of features."""
    cdef Packing job = Packing(<void*> matrix, wanted.index, offsets, values)
    if matrix.sparse or not matrix.by_rows:
        return matrix.pack(wanted, offsets, values, rows)
    return crew.divide(pack_some, &job, wanted.count, 1, wanted.count * matrix.m * matrix.pack_cost)


cdef void pack_some(void* context, Part part) noexcept nogil:
    cdef Packing* job = <Packing*> context
    (<Matrix> job.matrix).pack(
        Features(job.index + part.first, part.count), job.offsets, job.values, NULL
    )
