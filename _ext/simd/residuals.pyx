"""The weighted squared loss, and the curvature of the logistic one."""

from libc.math cimport fabs

from slep._ext.simd.vectors cimport dot, total


cdef double weighted_squares(
    const double* prediction, double intercept, const double* y, const double* weights,
    Py_ssize_t size, double* slope,
) noexcept nogil:
    """½Σ w·(prediction + intercept - y)², and its derivatives."""
    cdef double[256] residuals
    cdef double result = 0
    cdef Py_ssize_t i, start, count
    for start in range(0, size, 256):
        count = min(size - start, 256)
        for i in range(count):
            residuals[i] = prediction[start + i] - y[start + i] + intercept
            slope[start + i] = weights[start + i] * residuals[i]
        result += dot(residuals, slope + start, count)
    return result / 2


cdef double logistic_curvature(
    const double* slope, const double* weights, Py_ssize_t size, double least, double* out
) noexcept nogil:
    """out = w·p·(1 - p), where w·p = |slope|, and its sum. p counts as at least `least`."""
    cdef Py_ssize_t i
    cdef double share
    for i in range(size):
        share = fabs(slope[i]) / (weights[i] + 1e-300)
        out[i] = weights[i] * max(share, least) * max(1 - share, 1e-12)
    return total(out, size)
