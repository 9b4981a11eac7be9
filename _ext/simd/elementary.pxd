# Exponentials and logarithms that vectorise, which those of the C library do not. They hold on
# the ranges given, to 2 units in the last place.

from libc.math cimport M_LN2, M_LOG2E
from libc.stdint cimport uint64_t
from libc.string cimport memcpy


cdef inline double exp_of_minus(double a) noexcept nogil:
    """exp(-a) for a ≥ -700, and 0 where that is below 1e-260."""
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


cdef inline double log_of(double a) noexcept nogil:
    """log(a), to that accuracy or to 2e-16, for a finite a ≥ 0; about -709 below 1e-308."""
    cdef uint64_t bits, field
    cdef double exponent, mantissa
    memcpy(&bits, &a, 8)
    # The exponent's bits become the low bits of 2⁵², and the mantissa gets the exponent of 1.
    field = bits >> 52 | 0x4330000000000000ULL
    memcpy(&exponent, &field, 8)
    field = bits << 12 >> 12 | 0x3FF0000000000000ULL
    memcpy(&mantissa, &field, 8)
    return (exponent - 4503599627371519.0) * M_LN2 + log_of_one_plus(mantissa - 1)


cdef inline double log_of_one_plus_any(double e) noexcept nogil:
    """log(1 + e) for a finite e ≥ 0. The second term restores what the sum has rounded off."""
    cdef double whole = 1 + e
    return log_of(whole) + (e - (whole - 1)) / whole
