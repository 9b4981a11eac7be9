"""The thresholds that project on a simplex and on an L1 ball."""

from libc.math cimport INFINITY, fabs

from slep._ext.simd.vectors cimport total


cdef double simplex_threshold(
    const double* v, Py_ssize_t n, double z, double* scratch
) noexcept nogil:
    """The least t with Σ max(v_j - t, 0) = z ≥ 0. scratch has n entries, and may be v itself."""
    cdef Py_ssize_t j
    cdef double largest = -INFINITY
    if z != 0 and n > 0:
        return sloped_threshold(v, n, z, 0, scratch)
    for j in range(n):
        largest = max(largest, v[j])
    return largest


cdef double sloped_threshold(
    const double* v, Py_ssize_t n, double z, double slope, double* scratch
) noexcept nogil:
    """The t with Σ max(v_j - t, 0) = z + slope·t, where slope > 0, or slope = 0 < z and n > 0.

    This is Newton's method from below (Michelot 1986), which drops the entries that it passes.
    The shares of the entries and of the excess that a round keeps add up to 1 at most. So slow
    rounds soon use up the precision of a double, and the time is linear.
    """
    cdef Py_ssize_t j, kept
    cdef double entry, t = 0
    while n + slope > 0:
        t = (total(v, n) - z) / (n + slope)
        kept = 0
        for j in range(n):
            entry = v[j]
            scratch[kept] = entry
            kept += entry > t
        if kept == n:
            break
        v, n = scratch, kept
    return t


cdef double l1_ball_threshold(
    const double* v, Py_ssize_t n, double z, double* scratch
) noexcept nogil:
    """The least t ≥ 0 with Σ max(|v_j| - t, 0) ≤ z. scratch has n entries, and may be v itself."""
    cdef Py_ssize_t j
    for j in range(n):
        scratch[j] = fabs(v[j])
    return max(simplex_threshold(scratch, n, z, scratch), 0.0)
