"""Passes over a matrix, or over some of its columns, divided among a pool.

A matrix is divided by tasks, or along the lines that it is stored in. A pass that goes across
those gives each part a result of its own to add up.
"""

from libc.string cimport memset

from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Column, Layout, Moments, Rows, rows_of
from slep._ext.core.thread_pool cimport Part, ThreadPool
from slep._ext.designs.matrix cimport Matrix
from slep._ext.simd.columns cimport (
    add_interleaved, combine_columns, correlate_columns, correlate_interleaved
)
from slep._ext.simd.lines cimport Table
from slep._ext.tuning cimport FEW_VECTORS, TILED_TIME_SHARE


cdef struct Listed:
    const Column* columns
    Layout layout
    const double* given
    double* out


cdef struct Whole:
    void* matrix
    Layout layout
    const double* given
    const double* weights
    double* out


cdef struct Packing:
    void* matrix
    const Py_ssize_t* index
    const Py_ssize_t* offsets
    double* values
    int* rows


cdef double cost_of(Matrix matrix, double share, Py_ssize_t vectors) noexcept nogil:
    return share * matrix.entries * matrix.entry_cost * (1 + vectors) / 2


cdef double listed_cost(Matrix matrix, Py_ssize_t count, Layout layout) noexcept nogil:
    return cost_of(matrix, count / max(matrix.n, 1.), layout.k if layout.shared else 1)


cdef bint interleaves(Matrix matrix, Py_ssize_t count, Layout layout) noexcept nogil:
    """Whether these are sparse, shared columns, and enough to repay a transposed vector."""
    return (
        matrix.sparse and layout.shared and layout.k > 1
        and count * <double> matrix.entries > <double> matrix.m * matrix.n
    )


cdef void transpose(
    const double* entries, Py_ssize_t rows, Py_ssize_t columns, double* out
) noexcept nogil:
    cdef Py_ssize_t i, j
    for i in range(rows):
        for j in range(columns):
            out[j * rows + i] = entries[i * columns + j]


cdef int correlate_listed(
    ThreadPool pool, Matrix matrix, const Column* columns, Py_ssize_t count, Layout layout,
    const double* r, double* out, double* scratch,
) except -1 nogil:
    """As `correlate_columns`. Sparse, shared columns need a `scratch` of the length of r."""
    cdef Listed job = Listed(columns, layout, r, out)
    cdef double cost = listed_cost(matrix, count, layout)
    if not interleaves(matrix, count, layout):
        return pool.divide(correlate_some, &job, count, 4, cost)
    transpose(r, layout.k, matrix.m, scratch)
    job.given = scratch
    return pool.divide(correlate_some_interleaved, &job, count, 4, cost)


cdef int correlate_some_interleaved(void* context, Part part) except -1 nogil:
    cdef Listed* job = <Listed*> context
    cdef Py_ssize_t k = job.layout.k
    correlate_interleaved(
        job.columns + part.first, part.count, k, job.given, Table(job.out + part.first * k, k, 1)
    )
    return 0


cdef int correlate_some(void* context, Part part) except -1 nogil:
    cdef Listed* job = <Listed*> context
    correlate_columns(
        job.columns + part.first, part.count, job.layout, job.given,
        job.out + part.first * job.layout.k,
    )
    return 0


cdef int combine_listed(
    ThreadPool pool, Matrix matrix, const Column* columns, Py_ssize_t count, Layout layout,
    const double* x, double* out, double* scratch,
) except -1 nogil:
    """As `combine_columns`, with the same `scratch`."""
    cdef Listed job = Listed(columns, layout, x, NULL)
    cdef double cost = summed_cost(matrix, listed_cost(matrix, count, layout))
    cdef Py_ssize_t length = layout.starts[layout.k]
    if not interleaves(matrix, count, layout):
        return pool.add_up(combine_some, &job, count, cost, out, length)
    pool.add_up(combine_some_interleaved, &job, count, cost, scratch, length)
    transpose(scratch, matrix.m, layout.k, out)
    return 0


cdef int combine_some_interleaved(void* context, Part part) except -1 nogil:
    cdef Listed* job = <Listed*> context
    cdef Py_ssize_t k = job.layout.k
    memset(part.own, 0, job.layout.starts[k] * sizeof(double))
    add_interleaved(
        job.columns + part.first, part.count, k, Table(<double*> job.given + part.first * k, k, 1),
        part.own,
    )
    return 0


cdef int combine_some(void* context, Part part) except -1 nogil:
    cdef Listed* job = <Listed*> context
    combine_columns(
        job.columns + part.first, part.count, job.layout, job.given + part.first * job.layout.k,
        part.own,
    )
    return 0


cdef inline bint has_blocks(Layout layout) noexcept nogil:
    return layout.k > 1 and not layout.shared


cdef double whole_cost(Matrix matrix, Layout layout) noexcept nogil:
    """0 keeps it in one part, unless it is tiled, or by rows and not left to BLAS's own threads."""
    cdef Py_ssize_t vectors = layout.k if layout.shared else 1
    if matrix.is_tiled(vectors):
        return cost_of(matrix, TILED_TIME_SHARE, vectors)
    if not matrix.by_rows or vectors > FEW_VECTORS and not matrix.sparse:
        return 0
    return cost_of(matrix, 1, vectors)


cdef double summed_cost(Matrix matrix, double cost) noexcept nogil:
    """For `add_up`, whose memory grows with the cost. A sparse entry costs much for its size."""
    return cost / 2 if matrix.sparse else cost


cdef int multiply_whole(
    ThreadPool pool, Matrix matrix, Layout layout, const double* x, double* out
) except -1 nogil:
    """The predictions of k x n coefficients, or n x k if the tasks share sparse rows."""
    cdef Whole job = Whole(<void*> matrix, layout, x, NULL, out)
    if has_blocks(layout):
        return pool.divide(multiply_tasks, &job, layout.k, 1, whole_cost(matrix, layout))
    return pool.divide(multiply_rows, &job, matrix.m, 4, whole_cost(matrix, layout))


cdef int multiply_rows(void* context, Part part) except -1 nogil:
    cdef Whole* job = <Whole*> context
    return (<Matrix> job.matrix).multiply(
        Rows(part.first, part.count), job.layout.k, job.given, job.out + part.first
    )


cdef int multiply_tasks(void* context, Part part) except -1 nogil:
    cdef Whole* job = <Whole*> context
    cdef Py_ssize_t task, n = (<Matrix> job.matrix).n
    for task in range(part.first, part.first + part.count):
        (<Matrix> job.matrix).multiply(
            rows_of(job.layout, task), 1, job.given + task * n, job.out + job.layout.starts[task]
        )
    return 0


cdef int correlate_whole(
    ThreadPool pool, Matrix matrix, Layout layout, const double* r, double* out
) except -1 nogil:
    """out = Aᵀr, as k x n, or n x k if the tasks share sparse rows."""
    cdef Whole job = Whole(<void*> matrix, layout, r, NULL, out)
    cdef double cost = whole_cost(matrix, layout)
    if has_blocks(layout):
        return pool.divide(correlate_tasks, &job, layout.k, 1, cost)
    return pool.add_up(
        correlate_rows, &job, matrix.m, summed_cost(matrix, cost), out, layout.k * matrix.n
    )


cdef int correlate_rows(void* context, Part part) except -1 nogil:
    cdef Whole* job = <Whole*> context
    return (<Matrix> job.matrix).correlate(
        Rows(part.first, part.count), job.layout.k, job.given + part.first, part.own
    )


cdef int correlate_tasks(void* context, Part part) except -1 nogil:
    cdef Whole* job = <Whole*> context
    cdef Py_ssize_t task, n = (<Matrix> job.matrix).n
    for task in range(part.first, part.first + part.count):
        (<Matrix> job.matrix).correlate(
            rows_of(job.layout, task), 1, job.given + job.layout.starts[task], job.out + task * n
        )
    return 0


cdef int take_moments(
    ThreadPool pool, Matrix matrix, Layout layout, const double* factors, const double* weights,
    double* out,
) except -1 nogil:
    """For each block of rows, write the n sums and then the n squares."""
    cdef Whole job = Whole(<void*> matrix, layout, factors, weights, out)
    cdef double cost = cost_of(matrix, 1, 2) if matrix.by_rows or matrix.in_place else 0
    if has_blocks(layout):
        return pool.divide(moments_of_tasks, &job, layout.k, 1, cost)
    if matrix.by_rows:
        return pool.add_up(
            moments_of_rows, &job, matrix.m, summed_cost(matrix, cost), out, 2 * matrix.n
        )
    return pool.divide(moments_of_columns, &job, matrix.n, 4, cost)


cdef int moments_of(
    const Whole* job, Rows rows, Py_ssize_t first, Py_ssize_t count, double* out
) except -1 nogil:
    cdef double* squares = out + (<Matrix> job.matrix).n
    return (<Matrix> job.matrix).moments(
        rows, Moments(job.given, job.weights, first, count, out + first, squares + first)
    )


cdef int moments_of_rows(void* context, Part part) except -1 nogil:
    cdef Whole* job = <Whole*> context
    return moments_of(job, Rows(part.first, part.count), 0, (<Matrix> job.matrix).n, part.own)


cdef int moments_of_columns(void* context, Part part) except -1 nogil:
    cdef Whole* job = <Whole*> context
    return moments_of(job, Rows(0, (<Matrix> job.matrix).m), part.first, part.count, job.out)


cdef int moments_of_tasks(void* context, Part part) except -1 nogil:
    cdef Whole* job = <Whole*> context
    cdef Py_ssize_t task, n = (<Matrix> job.matrix).n
    for task in range(part.first, part.first + part.count):
        moments_of(job, rows_of(job.layout, task), 0, n, job.out + 2 * task * n)
    return 0


cdef int pack_columns(
    ThreadPool pool, Matrix matrix, Features wanted, const Py_ssize_t* offsets, double* values,
    int* rows
) except -1 nogil:
    """As `Matrix.pack`, for a list of features."""
    cdef Packing job = Packing(<void*> matrix, wanted.index, offsets, values, rows)
    cdef double cost = wanted.count * matrix.m * matrix.pack_cost
    return pool.divide(
        pack_some, &job, wanted.count, 1, cost if matrix.by_rows and not matrix.sparse else 0
    )


cdef int pack_some(void* context, Part part) except -1 nogil:
    cdef Packing* job = <Packing*> context
    return (<Matrix> job.matrix).pack(
        Features(job.index + part.first, part.count), job.offsets, job.values, job.rows
    )
