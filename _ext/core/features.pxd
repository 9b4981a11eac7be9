# A set of features: columns of A, and so rows of the coefficient matrix.

from libc.stdint cimport uint64_t
from libc.string cimport memcpy


cdef struct Features:
    const Py_ssize_t* index  # ascending; NULL stands for all of them
    Py_ssize_t count


cdef inline Features every_feature(Py_ssize_t n) noexcept nogil:
    cdef Features features
    features.index = NULL
    features.count = n
    return features


cdef inline Py_ssize_t feature(Features features, Py_ssize_t position) noexcept nogil:
    return position if features.index == NULL else features.index[position]


cdef inline void carry_over(
    const double* rows, Features old, double* out, Features new, Py_ssize_t k
) noexcept nogil:
    """Write the rows, of k entries, of the new features: as they were, or 0 for newcomers."""
    cdef Py_ssize_t i, j, column, position = 0
    cdef bint known
    for i in range(new.count):
        j = feature(new, i)
        if old.index == NULL:
            position = j
        while position < old.count and feature(old, position) < j:
            position += 1
        known = position < old.count and feature(old, position) == j
        for column in range(k):
            out[i * k + column] = rows[position * k + column] if known else 0


cdef inline Features flagged(
    const unsigned char* flags, Py_ssize_t n, Py_ssize_t* index
) noexcept nogil:
    """The features whose flag is 1. Both arrays have n + 8 entries, the last flags being 0."""
    cdef Py_ssize_t first, j, count = 0
    cdef uint64_t eight
    for first in range(0, n, 8):
        memcpy(&eight, flags + first, 8)
        if eight:
            for j in range(first, first + 8):
                index[count] = j
                count += flags[j]
    return Features(index, count)
