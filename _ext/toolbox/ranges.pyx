"""Tables of groups, with one column (first position, last position, weight) a group."""

cimport numpy as cnp
from libc.math cimport INFINITY

from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.norms cimport euclidean_norm
from slep._ext.tuning cimport PYRAMID_READINGS_PER_ENTRY

import numpy as np

from slep._ext.core.arguments import real_array

cnp.import_array()

cdef Py_ssize_t BLOCK = 64


def read_ranges(
    value, str name, Py_ssize_t count, Py_ssize_t positions, Py_ssize_t base, bint leaves=False
):
    """The first `count` columns, or all for -1, as (leaf weight, firsts, stops, weights).

    The table counts its `positions` from `base` and includes the last; firsts and stops are intp
    and make Python slices. With `leaves`, a first column (-1, -1, w) gives the leaf weight.
    Given a count, as SLEP's kernels are, it reads an array of any shape in column order.
    """
    cdef cnp.ndarray table = real_array(value, name)
    if table.ndim == 1 and table.shape[0] == 3:
        table = table[:, None]
    cdef str advice = ""
    if (table.ndim != 2 or table.shape[0] != 3) and 0 <= count <= cnp.PyArray_SIZE(table) // 3:
        table = table.ravel("F")[:3 * count].reshape(count, 3).T
        advice = f". It does not have 3 rows, so it was read in column order as 3 x {count}"
    if table.ndim != 2 or table.shape[0] != 3 or table.shape[1] < count:
        raise ValueError(
            f"{name} has shape {np.shape(table)}; it needs 3 rows (first, last, weight) and one "
            f"column per group{f', {count} of them' if count >= 0 else ''}"
        )
    if count < 0:
        count = table.shape[1]
    cdef Py_ssize_t column, skipped = 0
    cdef double first, last, weight, leaf_weight = 0
    if leaves and count and entry(table, 0, 0) == -1 and entry(table, 1, 0) == -1:
        leaf_weight, skipped = checked_weight(table, 0, name), 1
    cdef cnp.npy_intp size = count - skipped
    cdef cnp.ndarray firsts = cnp.PyArray_EMPTY(1, &size, cnp.NPY_INTP, 0)
    cdef cnp.ndarray stops = cnp.PyArray_EMPTY(1, &size, cnp.NPY_INTP, 0)
    cdef cnp.ndarray weights = cnp.PyArray_EMPTY(1, &size, cnp.NPY_DOUBLE, 0)
    for column in range(skipped, count):
        first, last = entry(table, 0, column), entry(table, 1, column)
        weight = checked_weight(table, column, name)
        if not (
            base <= first <= last + 1 <= positions + base
            and first == <Py_ssize_t> first and last == <Py_ssize_t> last
        ):
            raise ValueError(
                f"column {column + 1} of {name} runs from {first:.15g} to {last:.15g}; these must "
                f"be whole numbers from {base} to {positions + base - 1}, in order{advice}"
            )
        (<Py_ssize_t*> cnp.PyArray_DATA(firsts))[column - skipped] = <Py_ssize_t> first - base
        (<Py_ssize_t*> cnp.PyArray_DATA(stops))[column - skipped] = <Py_ssize_t> last + 1 - base
        (<double*> cnp.PyArray_DATA(weights))[column - skipped] = weight
    return leaf_weight, firsts, stops, weights


cdef inline double entry(cnp.ndarray table, Py_ssize_t row, Py_ssize_t column) noexcept:
    return (<double*> cnp.PyArray_GETPTR2(table, row, column))[0]


cdef inline double checked_weight(cnp.ndarray table, Py_ssize_t column, str name) except -1:
    cdef double weight = entry(table, 2, column)
    if not 0 <= weight < INFINITY:
        raise ValueError(
            f"column {column + 1} of {name} has the weight {weight:g}; "
            "it must be finite and at least 0"
        )
    return weight


cdef void build_pyramid(const double* x, Py_ssize_t n, double* pyramid) noexcept nogil:
    """The norms of the whole blocks of x, then those of their blocks, and so on."""
    cdef Py_ssize_t i, blocks = n // BLOCK
    for i in range(blocks):
        pyramid[i] = euclidean_norm(x + i * BLOCK, BLOCK)
    if blocks:
        build_pyramid(pyramid, blocks, pyramid + blocks)


cdef double range_norm(
    const double* x, Py_ssize_t n, const double* pyramid, Py_ssize_t first, Py_ssize_t stop
) noexcept nogil:
    """‖x[first:stop]‖. A pyramid makes the time logarithmic; running sums would cancel."""
    if pyramid == NULL or stop - first < 8 * BLOCK:
        return euclidean_norm(x + first, stop - first)
    cdef Py_ssize_t blocks = n // BLOCK, low = (first + BLOCK - 1) // BLOCK, high = stop // BLOCK
    cdef double[3] parts = [
        euclidean_norm(x + first, low * BLOCK - first),
        range_norm(pyramid, blocks, pyramid + blocks, low, high),
        euclidean_norm(x + high * BLOCK, stop - high * BLOCK),
    ]
    return euclidean_norm(parts, 3)


def norm_summary(
    cnp.ndarray x not None, cnp.ndarray firsts not None, cnp.ndarray stops not None,
    cnp.ndarray weights not None,
):
    """(Σ w·‖x[first:stop]‖, max ‖x[first:stop]‖/w) over any ranges of a contiguous vector."""
    cdef const double* entries = doubles_of(x)
    cdef const Py_ssize_t* begin = indices_of(firsts)
    cdef const Py_ssize_t* end = indices_of(stops)
    cdef const double* weight = doubles_of(weights)
    cdef double norm, total = 0, largest = 0, listed = 0
    cdef Py_ssize_t i, n = cnp.PyArray_SIZE(x)
    cdef Workspace memory = Workspace()
    cdef double* pyramid = NULL
    for i in range(firsts.shape[0]):
        listed += end[i] - begin[i]
    if listed > PYRAMID_READINGS_PER_ENTRY * n:
        pyramid = memory.doubles(n // (BLOCK - 1))
        build_pyramid(entries, n, pyramid)
    with nogil:
        for i in range(firsts.shape[0]):
            norm = range_norm(entries, n, pyramid, begin[i], end[i])
            total += weight[i] * norm
            if norm > 0:
                largest = max(largest, norm / weight[i])
    return total, largest
