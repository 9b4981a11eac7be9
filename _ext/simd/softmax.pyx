"""The multinomial loss and its Hessian, which is w·(diag π - π·πᵀ) for a sample's chances π."""

from slep._ext.simd.elementary cimport exp_of_minus, log_of_one_plus_any
from slep._ext.simd.vectors cimport dot


cdef double softmax_loss(
    Classes classes, const double* prediction, const double* intercepts, const double* y,
    double* chances, double* normalisers, double* slope,
) noexcept nogil:
    """Σ w·(log Σ exp(p) - p of the class that y marks), for p = prediction + intercepts.

    The `normalisers` are the m logarithms. The other classes are summed by themselves, so that the
    loss and the slope of a sample that is nearly certain keep their digits.
    """
    cdef double[256] top, own, others, terms
    cdef double result = 0, c, below
    cdef Py_ssize_t i, task, place, start, count, m = classes.m
    cdef const double* weights
    for start in range(0, m, 256):
        count, weights = min(m - start, 256), classes.weights + start
        for i in range(count):
            top[i] = prediction[start + i] + intercepts[0]
            own[i] = others[i] = terms[i] = 0
        for task in range(1, classes.k):
            place, c = task * m + start, intercepts[task]
            for i in range(count):
                top[i] = max(top[i], prediction[place + i] + c)
        for task in range(classes.k):
            place, c = task * m + start, intercepts[task]
            for i in range(count):
                below = top[i] - (prediction[place + i] + c)
                terms[i] += y[place + i] * below
                chances[place + i] = exp_of_minus(below)
            for i in range(count):
                own[i] += y[place + i] * chances[place + i]
                others[i] += (1 - y[place + i]) * chances[place + i]
        for i in range(count):
            c = log_of_one_plus_any(max((own[i] - 1) + others[i], 0.))
            terms[i] += c
            normalisers[start + i] = top[i] + c
            own[i] = 1 / (own[i] + others[i])
            others[i] *= own[i]
        result += dot(terms, weights, count)
        for task in range(classes.k):
            place = task * m + start
            for i in range(count):
                chances[place + i] *= own[i]
            for i in range(count):
                c = chances[place + i]
                slope[place + i] = weights[i] * (-others[i] if y[place + i] > 0 else c)
    return result


cdef void softmax_curvature(
    Classes classes, const double* chances, double least, double* raised, double* curvature
) noexcept nogil:
    """The chances, `raised` to at least `least` and summing to 1, and the diagonal w·π·(1 - π)."""
    cdef double[256] sums
    cdef Py_ssize_t i, task, place, start, count, m = classes.m
    cdef const double* weights
    for start in range(0, m, 256):
        count, weights = min(m - start, 256), classes.weights + start
        for i in range(count):
            sums[i] = 0
        for task in range(classes.k):
            for i in range(count):
                sums[i] += max(chances[task * m + start + i], least)
        for i in range(count):
            sums[i] = 1 / sums[i]
        for task in range(classes.k):
            place = task * m + start
            for i in range(count):
                raised[place + i] = max(chances[place + i], least) * sums[i]
            for i in range(count):
                curvature[place + i] = (
                    weights[i] * raised[place + i] * max(1 - raised[place + i], 1e-15)
                )


cdef inline void expect(
    Classes classes, const double* chances, const double* change, const double* shifts,
    Py_ssize_t count, double* means,
) noexcept nogil:
    """The mean of change - shifts under the chances, for each of `count` samples."""
    cdef Py_ssize_t i, task, m = classes.m
    cdef double shift
    for i in range(count):
        means[i] = 0
    for task in range(classes.k):
        shift = shifts[task] if shifts else 0
        for i in range(count):
            means[i] += chances[task * m + i] * (change[task * m + i] - shift)


cdef void softmax_totals(
    Classes classes, const double* chances, const double* change, double* totals
) noexcept nogil:
    """The sum over the samples of the Hessian times the change, for each class."""
    cdef double[256] means, terms
    cdef Py_ssize_t i, task, place, start, count, m = classes.m
    for task in range(classes.k):
        totals[task] = 0
    for start in range(0, m, 256):
        count = min(m - start, 256)
        expect(classes, chances + start, change + start, NULL, count, means)
        for task in range(classes.k):
            place = task * m + start
            for i in range(count):
                terms[i] = chances[place + i] * (change[place + i] - means[i])
            totals[task] += dot(terms, classes.weights + start, count)


cdef void softmax_product(
    Classes classes, const double* chances, const double* shifts, double* change
) noexcept nogil:
    """Multiply the change, less a shift for each class, by the Hessian. NULL is no shift."""
    cdef double[256] means
    cdef double shift
    cdef Py_ssize_t i, task, place, start, count, m = classes.m
    cdef const double* weights
    for start in range(0, m, 256):
        count, weights = min(m - start, 256), classes.weights + start
        expect(classes, chances + start, change + start, shifts, count, means)
        for task in range(classes.k):
            place, shift = task * m + start, shifts[task] if shifts else 0
            for i in range(count):
                change[place + i] = (
                    weights[i] * chances[place + i] * (change[place + i] - shift - means[i])
                )
