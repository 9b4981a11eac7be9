"""The logistic loss and its slope.

The C library's exp and log1p do not vectorise, and would cost more than the products with a
small A. These versions hold on the narrow ranges that the loss needs, to 2 units in the last place.
"""

from libc.math cimport M_LN2, M_LOG2E, fabs
from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from slep._ext.simd.vectors cimport dot


cdef inline double exp_of_minus(double a) noexcept nogil:
    """exp(-a) for a ≥ 0, and 0 where that is below 1e-260."""
    # -a = p·ln 2 + r. Adding 1.5·2⁵² rounds p to an integer and leaves it in the low bits.
    cdef double shifted = 6755399441055744.0 - a * M_LOG2E
    cdef double p = shifted - 6755399441055744.0
    cdef double r = (-a - p * 0.693147180369123816490) - p * 1.90821492927058770002e-10
    cdef double square = r * r, power
    cdef uint64_t bits
    # Taylor's series to r¹³, with its even and odd terms apart for a shorter chain.
    cdef double even = 1. / 2 + square * (1. / 24 + square * (1. / 720 + square * (
        1. / 40320 + square * (1. / 3628800 + square * (1. / 479001600)))))
    cdef double odd = 1. / 6 + square * (1. / 120 + square * (1. / 5040 + square * (
        1. / 362880 + square * (1. / 39916800 + square * (1. / 6227020800.)))))
    memcpy(&bits, &shifted, 8)
    bits = (bits + 1023) << 52
    memcpy(&power, &bits, 8)
    return (1 + (r + square * (even + r * odd))) * power if a < 600 else 0


cdef inline double log_of_one_plus(double e) noexcept nogil:
    """log(1 + e) for 0 ≤ e ≤ 1, as 2·atanh(z) with |z| ≤ 0.172; 1 + e is halved above √2."""
    cdef bint halved = e > 0.41421356237309503
    cdef double z = (e - 1 if halved else e) / (e + 3 if halved else e + 2)
    cdef double square = z * z, fourth = square * square
    cdef double series = (
        2. / 3 + fourth * (2. / 7 + fourth * (2. / 11 + fourth * (2. / 15 + fourth * (2. / 19))))
    ) + square * (
        2. / 5 + fourth * (2. / 9 + fourth * (2. / 13 + fourth * (2. / 17 + fourth * (2. / 21))))
    )
    return (M_LN2 if halved else 0.) + (2 * z + z * square * series)


cdef double logistic_loss(
    const double* prediction, double intercept, const double* labels, const double* weights,
    Py_ssize_t size, double* slope,
) noexcept nogil:
    """Σ w·log(1 + exp(-a)) with the margins a = y·(prediction + intercept).

    Unless it is NULL, `slope` gets the derivatives -w·y/(1 + exp(a)).
    """
    cdef double[256] margins, terms
    cdef double result = 0
    cdef Py_ssize_t i, start, count
    for start in range(0, size, 256):
        count = min(size - start, 256)
        for i in range(count):
            margins[i] = labels[start + i] * (prediction[start + i] + intercept)
            terms[i] = exp_of_minus(fabs(margins[i]))
        if slope != NULL:
            for i in range(count):
                slope[start + i] = (
                    -weights[start + i] * labels[start + i]
                    * (terms[i] if margins[i] > 0 else 1.) / (1 + terms[i])
                )
        for i in range(count):
            terms[i] = log_of_one_plus(terms[i]) + 0.5 * (fabs(margins[i]) - margins[i])
        result += dot(terms, weights + start, count)
    return result
