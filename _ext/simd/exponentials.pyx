"""The exponentials and logarithms of the Poisson and Cox losses."""

from libc.math cimport fabs

from slep._ext.simd.elementary cimport exp_of_minus, log_of, log_of_one_plus_any
from slep._ext.simd.vectors cimport dot


cdef inline double beyond_tangent(double r) noexcept nogil:
    """exp(r) - 1 - r for |r| ≤ 0.1, where that difference would cancel."""
    return r * r * (1. / 2 + r * (1. / 6 + r * (1. / 24 + r * (1. / 120 + r * (1. / 720 + r * (
        1. / 5040 + r * (1. / 40320 + r * (1. / 362880 + r * (1. / 3628800)))))))))


cdef inline double log_ratio(Counts counts, double intercept, Py_ssize_t i) noexcept nogil:
    """log(μ/y), or log μ where y is 0. It counts as at most 300, so that nothing overflows."""
    return min(counts.prediction[i] + (intercept - counts.logs[i]), 300.)


cdef double poisson_means(Counts counts, double intercept) noexcept nogil:
    """Set the means μ at this intercept, and return Σ w·μ."""
    cdef Py_ssize_t i
    for i in range(counts.size):
        counts.means[i] = exp_of_minus(-log_ratio(counts, intercept, i))
        counts.means[i] *= counts.y[i] if counts.y[i] > 0 else 1.
    return dot(counts.weights, counts.means, counts.size)


cdef double poisson_loss(
    Counts counts, double intercept, double shift, double factor, double* slope
) noexcept nogil:
    """Σ w·(μ - y - y·log(μ/y)) and its derivatives, at intercept + shift.

    The factor takes the means there. Near y, a series keeps the digits of huge counts.
    """
    cdef double[256] terms, excess
    cdef double result = 0, r, y, bend
    cdef Py_ssize_t i, start, count
    cdef double* means
    cdef bint is_near
    for start in range(0, counts.size, 256):
        count, means = min(counts.size - start, 256), counts.means + start
        for i in range(count):
            means[i] *= factor
        for i in range(count):
            r, y = log_ratio(counts, intercept, start + i) + shift, counts.y[start + i]
            is_near, bend = (fabs(r) if y > 0 else 1.) <= 0.1, y * beyond_tangent(r)
            excess[i] = y * r + bend if is_near else means[i] - y
            terms[i] = bend if is_near else excess[i] - y * r
        for i in range(count):
            slope[start + i] = counts.weights[start + i] * excess[i]
        result += dot(terms, counts.weights + start, count)
    return result


cdef void poisson_curvature(Counts counts, double least, double* out) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(counts.size):
        out[i] = counts.weights[i] * max(counts.means[i], least)


cdef void logarithms(double* values, Py_ssize_t size) noexcept nogil:
    """In place, for finite values of at least 0."""
    cdef Py_ssize_t i
    for i in range(size):
        values[i] = log_of(values[i])


cdef void weighted_exponentials(
    double* out, const double* exponents, const double* weights, Py_ssize_t size
) noexcept nogil:
    """out = w·exp(exponents), for exponents up to 700."""
    cdef Py_ssize_t i
    for i in range(size):
        out[i] = weights[i] * exp_of_minus(-exponents[i])


cdef double weighted_logs(
    const double* ratios, const double* weights, Py_ssize_t size
) noexcept nogil:
    """Σ w·log(1 + ratios), for finite ratios of at least 0."""
    cdef double[256] terms
    cdef double result = 0
    cdef Py_ssize_t i, start, count
    for start in range(0, size, 256):
        count = min(size - start, 256)
        for i in range(count):
            terms[i] = log_of_one_plus_any(ratios[start + i])
        result += dot(terms, weights + start, count)
    return result
