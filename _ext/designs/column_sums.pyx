"""What single columns of a design hold, at a cost that follows their stored entries."""

cimport numpy as cnp
from libc.math cimport INFINITY
from libc.string cimport memset

from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Column, Rows, rows_of
from slep._ext.designs.design cimport Design

import numpy as np

cnp.import_array()


cdef int add_up_columns(
    Design design, Features features, const double* weights, double* out
) except -1 nogil:
    """Σ_i weights_i·(A_ij·scale_jl)² in each task l, as count x k; for NULL, the non-zeros."""
    cdef Py_ssize_t i, task, half = features.count // 2, k = design.k
    cdef const Column* columns
    if half and design.columns.price(features).use == INFINITY:  # too many for the design's store
        add_up_columns(design, Features(features.index, half), weights, out)
        return add_up_columns(
            design, Features(features.index + half, features.count - half), weights, out + half * k
        )
    if features.count:
        columns = design.columns.fetch(features)
        memset(out, 0, features.count * k * sizeof(double))
    for i in range(features.count):
        add_up_column(design, columns[i], weights, out + i * k)
        if weights and design.scale:
            for task in range(k):
                out[i * k + task] *= design.scale[features.index[i] * k + task] ** 2
    return 0


cdef void add_up_column(
    Design design, Column column, const double* weights, double* out
) noexcept nogil:
    cdef Py_ssize_t task, row, place = 0
    cdef double value
    cdef Rows rows
    for task in range(design.k):
        rows = rows_of(design.layout, task)
        if design.layout.shared:
            place = 0
        while place < column.size:
            row, value = column.rows[place] if column.rows else place, column.values[place]
            if row >= rows.first + rows.count:
                break
            if weights:
                out[task] += weights[design.layout.starts[task] + row - rows.first] * value * value
            else:
                out[task] += value != 0
            place += 1


def column_sums(Design design not None, cnp.ndarray features not None, cnp.ndarray weights=None):
    """`add_up_columns` for these features (intp), with a weight per entry of a prediction."""
    cdef cnp.ndarray out = np.empty((len(features), design.k))
    cdef Features listed = Features(indices_of(features), len(features))
    add_up_columns(design, listed, doubles_of(weights), doubles_of(out))
    return out


def stored_columns(Design design not None, cnp.ndarray features not None):
    """The columns of A for these features (intp): one row each, with the tasks side by side."""
    cdef cnp.ndarray out = np.empty((len(features), design.length)), unit = np.ones(design.k)
    cdef const double* centre = design.centre
    cdef const double* scale = design.scale
    cdef const Py_ssize_t* index = indices_of(features)
    cdef Py_ssize_t i
    design.centre = design.scale = NULL
    try:
        for i in range(len(features)):
            design.predict(
                doubles_of(unit), Features(index + i, 1), doubles_of(out) + i * design.length
            )
    finally:
        design.centre, design.scale = centre, scale
    return out
