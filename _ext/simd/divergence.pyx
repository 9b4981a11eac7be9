"""Kullback and Leibler's divergence: the Fenchel-Young gap of the Poisson and multinomial loss."""

from libc.math cimport INFINITY, fabs, log

from slep._ext.certified.losses.flatness cimport OVERSHOOT, lossless_margin
from slep._ext.simd.vectors cimport total


cdef double divergence(
    Fitted fitted, const double* dual, double scale, double value
) noexcept nogil:
    """At least Σ w·(q·log(q/mean) - q + mean), where q is the mean whose slope is scale·dual.

    Near the mean it takes Pearson's term, which is greater and needs no logarithm.
    """
    cdef double[256] terms
    cdef double result = 0, part, change, mass
    cdef Py_ssize_t i, start, count
    for start in range(0, fitted.size, 256):
        count = min(fitted.size - start, 256)
        for i in range(start, start + count):
            change, mass = scale * dual[i] - fitted.slope[i], fitted.weights[i] * fitted.means[i]
            part = change * change / mass if fabs(change) < 0.1 * mass else INFINITY
            terms[i - start] = part if fitted.weights[i] > 0 else 0.
        part = total(terms, count)
        if part == INFINITY:
            for i in range(count):
                if terms[i] == INFINITY:
                    terms[i] = distant_term(fitted, start + i, scale * dual[start + i], value)
            part = total(terms, count)
        result += part
    return result


cdef double distant_term(Fitted fitted, Py_ssize_t i, double dual, double value) noexcept nogil:
    """Under a loss of this value."""
    cdef double weight = fitted.weights[i], change = (dual - fitted.slope[i]) / weight
    cdef double q = fitted.means[i] + change, log_mean = fitted.predictors[i] + fitted.intercept
    if fitted.normalisers:
        log_mean -= fitted.normalisers[i]
    if q > 0:
        return weight * max(q * (log(q) - log_mean) - change, 0.)
    if q >= -OVERSHOOT * value:
        return weight * (fitted.means[i] - q * lossless_margin(log_mean))
    return INFINITY
