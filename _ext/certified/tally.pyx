"""Count what a path selects. In NumPy this held the GIL for a tenth of a small run."""

cimport numpy as cnp

from slep._ext.core.arrays cimport bytes_of, indices_of

import numpy as np

cnp.import_array()


def table_places(offsets, entries, order, Py_ssize_t k, Py_ssize_t most, is_counted):
    """A path's places in the tables of features and of entries, and the size of its union.

    Fit i has the entries[offsets[i]:offsets[i + 1]] of n x k coefficients, and the column order[i]
    of the tables. The path ends before the fit that would bring more than `most` counted features
    into the union. If k is 1, the second table is the first, and None stands for its places.
    """
    cdef cnp.ndarray bounds = np.ascontiguousarray(offsets, np.intp), unseen = is_counted.copy()
    cdef cnp.ndarray places = np.array(entries, np.intp)
    cdef cnp.ndarray rows = np.empty_like(places) if k > 1 else places
    cdef const Py_ssize_t* starts = indices_of(bounds)
    cdef const Py_ssize_t* columns = indices_of(order)
    cdef Py_ssize_t* of_entries = indices_of(places)
    cdef Py_ssize_t* of_features = indices_of(rows)
    cdef unsigned char* is_new = bytes_of(unseen)
    cdef Py_ssize_t fit, i, j, fresh, size = 0, stop = 0, length = len(order), n = len(unseen)
    for fit in range(min(len(bounds) - 1, length)):
        fresh = 0
        for i in range(stop, min(starts[fit + 1], len(places))):
            j = of_entries[i] // k if k > 1 else of_entries[i]
            if not 0 <= j < n:
                raise ValueError(f"the solver selected feature {j}, but there are {n}")
            fresh, is_new[j] = fresh + is_new[j], False
            of_entries[i] = of_entries[i] * length + columns[fit]
            of_features[i] = j * length + columns[fit]
        if size + fresh > most:
            break
        size, stop = size + fresh, max(starts[fit + 1], stop)
    return rows[:stop], places[:stop] if k > 1 else None, size
