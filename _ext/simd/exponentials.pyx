"""The exponentials and logarithms of the Poisson and Cox losses."""

from libc.math cimport fabs

from slep._ext.simd.elementary cimport exp_of_minus, log_of_one_plus_any
from slep._ext.simd.vectors cimport dot


cdef inline double beyond_tangent(double r) noexcept nogil:
    """exp(r) - 1 - r for |r| ≤ 0.1, where that difference would cancel."""
    return r * r * (1. / 2 + r * (1. / 6 + r * (1. / 24 + r * (1. / 120 + r * (1. / 720 + r * (
        1. / 5040 + r * (1. / 40320 + r * (1. / 362880 + r * (1. / 3628800)))))))))


cdef double poisson_loss(
    const double* logs, double shift, const double* y, const double* weights, Py_ssize_t size,
    double* means, double* slope,
) noexcept nogil:
    """Σ w·(μ - y - y·log(μ/y)), with the means μ and the derivatives w·(μ - y).

    logs + shift is log(μ/y), or log μ where y is 0. It counts as at most 300, so nothing overflows.
    """
    cdef double[256] terms, ratios
    cdef double result = 0, r, excess
    cdef Py_ssize_t i, start, count
    for start in range(0, size, 256):
        count = min(size - start, 256)
        for i in range(count):
            terms[i] = min(logs[start + i] + shift, 300.)
            ratios[i] = exp_of_minus(-terms[i])
        for i in range(count):
            means[start + i] = ratios[i] * (y[start + i] if y[start + i] > 0 else 1.)
        for i in range(count):
            r = terms[i]
            excess = beyond_tangent(r) if fabs(r) <= 0.1 else ratios[i] - 1 - r
            terms[i] = y[start + i] * excess if y[start + i] > 0 else ratios[i]
            excess = r + excess if fabs(r) <= 0.1 else ratios[i] - 1
            slope[start + i] = weights[start + i] * (
                y[start + i] * excess if y[start + i] > 0 else ratios[i]
            )
        result += dot(terms, weights + start, count)
    return result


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
