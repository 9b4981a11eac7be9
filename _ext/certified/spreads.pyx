"""Variances of columns whose moments would cancel."""

cimport numpy as cnp

from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.core.features cimport Features
from slep._ext.designs.design cimport Design
from slep._ext.simd.vectors cimport dot, multiply, scale_and_shift, total

import numpy as np

cnp.import_array()


def exact_variances(Design design not None, cnp.ndarray features not None, weights not None):
    """The weighted variance of these columns (intp) in each task; exactly 0 for a constant one.

    There is one weight per entry of a prediction, and some in each task are not 0.
    """
    cdef Py_ssize_t i, task, start, size, first, k = design.k, count = len(features)
    cdef cnp.ndarray result = np.empty((k, count)), unit = np.ones(k)
    cdef cnp.ndarray scratch = np.empty(2 * design.length)
    cdef const Py_ssize_t* index = indices_of(features)
    cdef const double* w = doubles_of(weights)
    cdef double* column = <double*> cnp.PyArray_DATA(scratch)
    cdef double* weighted = column + design.length
    cdef double* variances = <double*> cnp.PyArray_DATA(result)
    cdef double mass, mean
    with nogil:
        for i in range(count):
            design.predict(<double*> cnp.PyArray_DATA(unit), Features(index + i, 1), column)
            for task in range(k):
                start = first = design.layout.starts[task]
                size = design.layout.starts[task + 1] - start
                while w[first] == 0:
                    first += 1
                scale_and_shift(column + start, column + start, 1, -column[first], size)
                multiply(weighted, column + start, w + start, size)
                mass = total(w + start, size)
                mean = total(weighted, size) / mass
                variances[task * count + i] = max(
                    dot(weighted, column + start, size) / mass - mean * mean, 0.
                )
    return result
