"""The exact test of Hardy-Weinberg equilibrium (Wigginton, Cutler and Abecasis, 2005)."""

cimport numpy as cnp

from slep._ext.core.arrays cimport doubles_of, indices_of

import numpy as np

cnp.import_array()

# Outcomes whose probabilities differ by less than this share are equally likely.
cdef double TIE = 1e-9
# A p-value below the reciprocal is given as 0.
cdef double HUGE = 1e290


def exact_p_values(cnp.ndarray counts not None):
    """For each row of intp counts: one homozygote, the heterozygote, the other homozygote."""
    cdef Py_ssize_t j, n = len(counts)
    cdef cnp.ndarray result = np.empty(n)
    cdef const Py_ssize_t* row = indices_of(counts)
    cdef double* out = doubles_of(result)
    with nogil:
        for j in range(n):
            out[j] = p_value(row[3 * j], row[3 * j + 1], row[3 * j + 2])
    return result


cdef double p_value(double first, double mixed, double second) noexcept nogil:
    """The share of the outcomes with these alleles that are no likelier than the one seen.

    Probabilities are relative to that one. They have one peak, so each side ends once they are
    negligible, after some multiple of the root of the samples.
    """
    cdef double tail = 1, likelier = 0, term, a, h, b
    cdef int side
    for side in range(2):
        term, a, h, b = 1, first, mixed, second
        while term > 1e-18 * tail and likelier < HUGE:
            if side:
                term *= 4 * a * b / ((h + 2) * (h + 1))
                a, h, b = a - 1, h + 2, b - 1
            else:
                term *= h * (h - 1) / (4 * (a + 1) * (b + 1))
                a, h, b = a + 1, h - 2, b + 1
            if term > 1 + TIE:
                likelier += term
            else:
                tail += term
    return tail / (tail + likelier) if likelier < HUGE else 0
