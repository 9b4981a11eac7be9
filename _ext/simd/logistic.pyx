"""The logistic loss and its slope.

The C library's exp and log1p would cost more than the products with a small A.
"""

from libc.math cimport fabs, log1p

from slep._ext.core.padding cimport padded
from slep._ext.simd.elementary cimport exp_of_minus, log_of_one_plus
from slep._ext.simd.lanes cimport LANES, ZERO, Lanes, load
from slep._ext.simd.vectors cimport dot


cdef inline double sum_of_logs(const double* terms, Py_ssize_t count) noexcept nogil:
    """Σ log(1 + e) from one logarithm. It keeps Π(1 + e) - 1, so that small terms stay exact."""
    cdef Lanes excesses = ZERO
    cdef double excess = 0
    cdef Py_ssize_t lane, i = 0
    while i + LANES <= count:
        excesses = excesses * (1 + load(terms + i)) + load(terms + i)
        i += LANES
    for lane in range(LANES):
        excess = excess * (1 + (<double*> &excesses)[lane]) + (<double*> &excesses)[lane]
    for i in range(i, count):
        excess = excess * (1 + terms[i]) + terms[i]
    return log1p(excess)


cdef inline double derivative(double weighted_label, double margin, double term) noexcept nogil:
    """-w·y/(1 + exp(a)), from the term exp(-|a|)."""
    return -weighted_label * (term if margin > 0 else 1.) / (1 + term)


cdef void turn_to_logistic_slope(
    double* entries, double intercept, const double* labels, const double* weights, Py_ssize_t size
) noexcept nogil:
    """Overwrite predictions with the slope of `logistic_loss`."""
    cdef double margin
    cdef Py_ssize_t i
    for i in range(size):
        margin = labels[i] * (entries[i] + intercept)
        entries[i] = derivative(weights[i] * labels[i], margin, exp_of_minus(fabs(margin)))


cdef double logistic_loss(
    const double* prediction, double intercept, const double* labels, const double* weights,
    Py_ssize_t size, double* slope,
) noexcept nogil:
    """Σ w·log(1 + exp(-a)) with the margins a = y·(prediction + intercept).

    Unless it is NULL, `slope` gets the derivatives -w·y/(1 + exp(a)).
    """
    cdef double[256] margins, terms
    cdef double result = 0
    cdef Py_ssize_t i, start, count, uneven
    for start in range(0, size, 256):
        count = min(size - start, 256)
        for i in range(count):
            margins[i] = labels[start + i] * (prediction[start + i] + intercept)
        for i in range(count, padded(count, LANES)):  # a scalar tail would cost a third more
            margins[i] = 0
        for i in range(padded(count, LANES)):
            terms[i] = exp_of_minus(fabs(margins[i]))
        if slope != NULL:
            for i in range(count):
                slope[start + i] = derivative(
                    weights[start + i] * labels[start + i], margins[i], terms[i]
                )
        uneven = 0
        for i in range(count):
            uneven += weights[start + i] != weights[start]
            margins[i] = 0.5 * (fabs(margins[i]) - margins[i])
        if uneven:
            for i in range(count):
                margins[i] += log_of_one_plus(terms[i])
        else:
            result += weights[start] * sum_of_logs(terms, count)
        result += dot(margins, weights + start, count)
    return result
