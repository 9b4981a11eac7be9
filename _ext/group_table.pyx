"""The table that cuts a list of features into overlapping groups, checked."""

cimport numpy as cnp
from libc.math cimport floor

from slep._ext.arguments import leading_matrix, real_array

cnp.import_array()

# Ranges may share positions, so a short table can ask for any amount of work.
cdef double MOST_MEMBERS = 5e8


def group_table(table, str name, Py_ssize_t positions, Py_ssize_t base, Py_ssize_t columns=-1):
    """The columns (first, last, weight), or the leading ones, as firsts, stops and weights.

    The table counts `positions` places from `base` and includes the last; the result is slices.
    """
    cdef cnp.ndarray given = real_array(table, name)
    cdef cnp.npy_intp g, count = columns
    if count < 0:
        if given.size and not (1 <= given.ndim <= 2 and given.shape[0] == 3 or given.size == 3):
            raise ValueError(
                f"{name} has shape {(<object> given).shape}; it needs 3 rows: the first position, "
                "the last position and the weight of each group"
            )
        count = given.size // 3
    given = leading_matrix(given if count else (), name, 3, count)
    cdef cnp.ndarray firsts = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INTP, 0)
    cdef cnp.ndarray stops = cnp.PyArray_EMPTY(1, &count, cnp.NPY_INTP, 0)
    cdef const double* rows = <double*> cnp.PyArray_DATA(given)
    cdef double first, stop, members = 0
    for g in range(count):
        first, stop = rows[g] - base, rows[count + g] + 1 - base
        if not (0 <= first <= stop <= positions and first == floor(first) and stop == floor(stop)):
            raise ValueError(
                f"{name} has a group from position {rows[g]:.15g} to {rows[count + g]:.15g}; "
                f"these must be whole numbers in order, from {base} to {positions - 1 + base}"
            )
        if rows[2 * count + g] < 0:
            raise ValueError(f"{name} has the weight {rows[2 * count + g]:g}; none may be negative")
        (<Py_ssize_t*> cnp.PyArray_DATA(firsts))[g] = <Py_ssize_t> first
        (<Py_ssize_t*> cnp.PyArray_DATA(stops))[g] = <Py_ssize_t> stop
        members += stop - first
    if members > MOST_MEMBERS:
        raise ValueError(f"{name} has {members:g} members in all; the limit is {MOST_MEMBERS:g}")
    return firsts, stops, given[2]
