"""The multinomial loss and its Hessian, which is w·(diag π - π·πᵀ) for a sample's chances π."""

from libc.string cimport memset

from slep._ext.simd.elementary cimport exp_of_minus, log_of_one_plus_any
from slep._ext.simd.vectors cimport dot, total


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
    cdef double[256] sums, unlikely
    cdef Py_ssize_t i, task, place, start, count, m = classes.m
    cdef const double* weights
    cdef double chance
    for start in range(0, m, 256):
        count, weights = min(m - start, 256), classes.weights + start
        for i in range(count):
            sums[i] = unlikely[i] = 0
        for task in range(classes.k):
            for i in range(count):
                chance = max(chances[task * m + start + i], least)
                sums[i] += chance
                unlikely[i] += chance if chance <= 0.75 else 0.
        for i in range(count):
            sums[i] = 1 / sums[i]
            unlikely[i] *= sums[i]
        for task in range(classes.k):
            place = task * m + start
            for i in range(count):
                raised[place + i] = max(chances[place + i], least) * sums[i]
            for i in range(count):
                chance = raised[place + i]
                curvature[place + i] = (
                    weights[i] * chance * (unlikely[i] if chance > 0.9 else 1 - chance)
                )


cdef void softmax_moments(
    Classes classes, const double* chances, const double* factors, double* scratch, double* totals,
    double* links,
) noexcept nogil:
    """Σ w·π of each class, and Σ w·π·π of each pair, above the diagonal of the k x k `links`.

    π is in proportion to chances·factors; NULL is no factors. `scratch` has 256·k entries.
    """
    cdef double[256] rates, weighted
    cdef Py_ssize_t i, task, other, start, count, m = classes.m, k = classes.k
    cdef double factor
    cdef double* own
    memset(totals, 0, k * sizeof(double))
    memset(links, 0, k * k * sizeof(double))
    for start in range(0, m, 256):
        count = min(m - start, 256)
        memset(rates, 0, sizeof(rates))
        for task in range(k):
            own, factor = scratch + task * 256, factors[task] if factors else 1
            for i in range(count):
                own[i] = factor * chances[task * m + start + i]
                rates[i] += own[i]
        for i in range(count):
            rates[i] = 1 / rates[i]
        for task in range(k - 1, -1, -1):
            own = scratch + task * 256
            for i in range(count):
                own[i] *= rates[i]
                weighted[i] = classes.weights[start + i] * own[i]
            totals[task] += total(weighted, count)
            for other in range(task + 1, k):
                links[task * k + other] += dot(weighted, scratch + other * 256, count)


cdef void softmax_product(
    Classes classes, const double* chances, const double* shifts, double* change, double* totals
) noexcept nogil:
    """Multiply the change, less a shift for each class, by the Hessian. NULL is no shift.

    Unless `totals` is NULL, it gets each class's sum of that product, and the change stays. A
    sample's mean is taken off twice, or its rounding would swamp a class that is nearly certain.
    """
    cdef double[256] means, errors, terms
    cdef double shift
    cdef Py_ssize_t i, task, count, start, m = classes.m
    cdef const double* weights
    cdef const double* own
    cdef double* moves
    for start in range(0, m, 256):
        count, weights = min(m - start, 256), classes.weights + start
        for i in range(count):
            means[i] = errors[i] = 0
        for task in range(classes.k):
            own, moves = chances + task * m + start, change + task * m + start
            if shifts:
                shift = shifts[task]
                for i in range(count):
                    moves[i] -= shift
            for i in range(count):
                means[i] += own[i] * moves[i]
        for task in range(classes.k):
            own, moves = chances + task * m + start, change + task * m + start
            for i in range(count):
                errors[i] += own[i] * (moves[i] - means[i])
        for task in range(classes.k):
            own, moves = chances + task * m + start, change + task * m + start
            if totals:
                for i in range(count):
                    terms[i] = own[i] * ((moves[i] - means[i]) - errors[i])
                totals[task] = (totals[task] if start else 0) + dot(terms, weights, count)
            else:
                for i in range(count):
                    moves[i] = weights[i] * own[i] * ((moves[i] - means[i]) - errors[i])
