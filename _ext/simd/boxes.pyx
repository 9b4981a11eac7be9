"""Loops that make and read the box around a gradient."""

from libc.math cimport fabs, sqrt

from slep._ext.simd.vectors cimport total


cdef void store_cosines(
    float* out, const double* gradient, const double* norms, const double* factors,
    Py_ssize_t size, Py_ssize_t period,
) noexcept nogil:
    """out = gradient·factors/norms, the factors repeating after `period` entries."""
    cdef Py_ssize_t i, start = 0
    while start < size:
        for i in range(min(period, size - start)):
            out[start + i] = <float> (gradient[start + i] / norms[start + i] * factors[i])
        start += period


cdef void combine_cosines(
    float* out, const float* cosines, Py_ssize_t stride, const float* weights, Py_ssize_t period,
    Py_ssize_t count, Py_ssize_t size,
) noexcept nogil:
    """out = Σ_v cosines[v]·weights[v], over vectors that lie `stride` and `period` apart."""
    cdef Py_ssize_t i, v
    for i in range(size):
        out[i] = 0
    for v in range(count):
        for i in range(size):
            out[i] += cosines[v * stride + i] * weights[v * period + i]


cdef void write_box(
    double* centre, double* radius, const float* cosines, const double* norms,
    const double* lengths, const double* distances, Py_ssize_t size,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        centre[i] = norms[i] * lengths[i] * cosines[i]
    for i in range(size):
        radius[i] = norms[i] * distances[i]


cdef double squared_tail(const double* v, double cut, Py_ssize_t size) noexcept nogil:
    """Σ max(v² - cut², 0)."""
    cdef double[128] excesses
    cdef double result = 0
    cdef Py_ssize_t i, start
    for start in range(0, size, 128):
        for i in range(min(128, size - start)):
            excesses[i] = max(v[start + i] * v[start + i] - cut * cut, 0.)
        result += total(excesses, min(128, size - start))
    return result


cdef void narrow_box(
    double* radius, const double* norms, const float* widths, const double* margins,
    const double* cuts, const double* tails, Py_ssize_t size,
) noexcept nogil:
    """To norms·(√((widths·cuts)² + tails) + widths·margins), where that is less."""
    cdef Py_ssize_t i
    cdef double body
    for i in range(size):
        body = widths[i] * cuts[i]
        radius[i] = min(
            radius[i], norms[i] * (sqrt(body * body + tails[i]) + widths[i] * margins[i])
        )


cdef void widen_box(
    double* radius, const double* norms, const float* errors, const double* lengths,
    Py_ssize_t size,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(size):
        radius[i] += norms[i] * errors[i] * lengths[i]


cdef void flag_outside(
    unsigned char* flags, const double* centre, const double* radius, double low, double high,
    Py_ssize_t size,
) noexcept nogil:
    """Set the flag of every entry whose interval is not within [low, high]."""
    cdef Py_ssize_t i
    for i in range(size):
        flags[i] |= (centre[i] - radius[i] < low) | (centre[i] + radius[i] > high)


cdef void write_excess(
    double* out, const double* centre, const double* radius, double cut, Py_ssize_t size
) noexcept nogil:
    """By how much the magnitude of each entry may exceed `cut`."""
    cdef Py_ssize_t i
    for i in range(size):
        out[i] = max(fabs(centre[i]) + radius[i] - cut, 0.)


cdef void flag_nonzero_rows(
    unsigned char* flags, const double* x, Py_ssize_t n, Py_ssize_t k
) noexcept nogil:
    cdef Py_ssize_t j, column
    if k == 1:
        for j in range(n):
            flags[j] |= x[j] != 0
        return
    for column in range(k):
        for j in range(n):
            flags[j] |= x[j * k + column] != 0
