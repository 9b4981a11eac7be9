"""Loops over vectors. An output may be one of the inputs.

Clang runs a plain loop unvectorised if two of its pointers turn out equal. So the loops that write
either spell out their lanes, or use one pointer.
"""

cimport numpy as cnp
from libc.math cimport copysign, fabs
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from slep._ext.core.arrays cimport doubles_of
from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, across, load, store

cnp.import_array()


cdef enum Term:
    PRODUCT
    ENTRY
    SQUARED_DIFFERENCE


cdef inline Lanes terms(Term term, const double* a, const double* b) noexcept nogil:
    if term == PRODUCT:
        return load(a) * load(b)
    if term == ENTRY:
        return load(a)
    return (load(a) - load(b)) * (load(a) - load(b))


cdef inline double summed(
    Term term, const double* a, const double* b, Py_ssize_t n
) noexcept nogil:
    # Two running sums hide the latency of an addition.
    cdef Lanes first = ZERO, second = ZERO
    cdef Py_ssize_t i = 0
    cdef double result = 0
    if n >= 2 * LANES:
        while i + 2 * LANES <= n:
            first += terms(term, a + i, b + i)
            second += terms(term, a + i + LANES, b + i + LANES)
            i += 2 * LANES
        result = across(first + second)
    while i < n:
        if term == SQUARED_DIFFERENCE:
            result += (a[i] - b[i]) * (a[i] - b[i])
        else:
            result += a[i] * b[i] if term == PRODUCT else a[i]
        i += 1
    return result


cdef double dot(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    return summed(PRODUCT, a, b, n)


cdef double total(const double* a, Py_ssize_t n) noexcept nogil:
    return summed(ENTRY, a, a, n)


cdef double squared_distance(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    return summed(SQUARED_DIFFERENCE, a, b, n)


cdef double dot_with_difference(
    const double* w, const double* a, const double* b, Py_ssize_t n
) noexcept nogil:
    """⟨w, a - b⟩, without the cancellation of ⟨w, a⟩ - ⟨w, b⟩."""
    cdef double[128] differences
    cdef double result = 0
    cdef Py_ssize_t start
    for start in range(0, n, 128):
        add_scaled(differences, a + start, -1, b + start, min(n - start, 128))
        result += dot(w + start, differences, min(n - start, 128))
    return result


cdef double absolute_sum(const double* a, Py_ssize_t n) noexcept nogil:
    cdef double[128] magnitudes
    cdef double result = 0
    cdef Py_ssize_t i, count, start
    for start in range(0, n, 128):
        count = min(n - start, 128)
        for i in range(count):
            magnitudes[i] = fabs(a[start + i])
        result += total(magnitudes, count)
    return result


cdef inline double peak(const double* a, const double* b, bint apart, Py_ssize_t n) noexcept nogil:
    # Magnitudes are ordered as their bit patterns are, and an integer maximum vectorises.
    cdef int64_t bits, largest = 0
    cdef double magnitude
    cdef Py_ssize_t i
    for i in range(n):
        magnitude = fabs(a[i] - b[i] if apart else a[i])
        memcpy(&bits, &magnitude, 8)
        largest = max(largest, bits)
    memcpy(&magnitude, &largest, 8)
    return magnitude


cdef double largest_magnitude(const double* a, Py_ssize_t n) noexcept nogil:
    """max|a_i|, 0 for no entry, and NaN if there is one."""
    return peak(a, a, False, n)


cdef double largest_difference(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    return peak(a, b, True, n)


cdef bint all_finite(const double* a, Py_ssize_t n) noexcept nogil:
    # a_i - a_i is 0, or NaN where a_i is not finite.
    return squared_distance(a, a, n) == 0


cdef void add_scaled(
    double* out, const double* a, double factor, const double* b, Py_ssize_t n
) noexcept nogil:
    """out = a + factor·b."""
    cdef Py_ssize_t i = 0
    while i + LANES <= n:
        store(out + i, load(a + i) + factor * load(b + i))
        i += LANES
    for i in range(i, n):
        out[i] = a[i] + factor * b[i]


cdef void extrapolate(
    double* out, const double* now, const double* before, double beta, Py_ssize_t n
) noexcept nogil:
    """out = now + beta·(now - before)."""
    cdef Py_ssize_t i = 0
    while i + LANES <= n:
        store(out + i, load(now + i) + beta * (load(now + i) - load(before + i)))
        i += LANES
    for i in range(i, n):
        out[i] = now[i] + beta * (now[i] - before[i])


cdef void multiply(double* out, const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i = 0
    while i + LANES <= n:
        store(out + i, load(a + i) * load(b + i))
        i += LANES
    for i in range(i, n):
        out[i] = a[i] * b[i]


cdef void scale_and_shift(
    double* out, const double* a, double factor, double shift, Py_ssize_t n
) noexcept nogil:
    """out = factor·a + shift."""
    cdef Py_ssize_t i = 0
    while i + LANES <= n:
        store(out + i, factor * load(a + i) + shift)
        i += LANES
    for i in range(i, n):
        out[i] = factor * a[i] + shift


cdef void soft_threshold(double* out, const double* a, double cut, Py_ssize_t n) noexcept nogil:
    """Move every entry towards 0 by cut, stopping at 0."""
    cdef Py_ssize_t i
    if out != a:
        memcpy(out, a, n * sizeof(double))
    for i in range(n):
        out[i] = out[i] - copysign(cut, out[i]) if fabs(out[i]) > cut else 0


def inner(cnp.ndarray a not None, cnp.ndarray b not None):
    """Σ a·b over contiguous doubles of one size. Unlike NumPy's, it wakes no BLAS threads."""
    if cnp.PyArray_SIZE(a) != cnp.PyArray_SIZE(b):
        raise ValueError(f"a has {a.size} entries but b has {b.size}; they must have as many")
    return dot(doubles_of(a), doubles_of(b), cnp.PyArray_SIZE(a))
