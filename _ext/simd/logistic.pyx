"""The logistic loss and its slope.

The C library's exp and log1p would cost more than the products with a small A.
"""

from libc.math cimport fabs

from slep._ext.simd.elementary cimport exp_of_minus, log_of_one_plus
from slep._ext.simd.vectors cimport dot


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
