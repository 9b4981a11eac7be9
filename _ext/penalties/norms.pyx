"""The Lq norm and its proximal point."""

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, copysign, exp, expm1, fabs, log, pow, sqrt
from libc.string cimport memset

from slep._ext.penalties.thresholds cimport l1_ball_threshold
from slep._ext.simd.vectors cimport (
    absolute_sum, dot, largest_magnitude, scale_and_shift, soft_threshold
)

# From here on the proximal step and the dual exponent are those of the maximum norm.
cdef double INFINITE_Q = 1e6


cdef double lq_norm(const double* v, Py_ssize_t n, double q) noexcept nogil:
    """‖v‖_q for q from 1 to Inf, without overflow or underflow."""
    cdef double largest, powers = 0
    cdef Py_ssize_t i
    if q == 1:
        return absolute_sum(v, n)
    if q == 2:
        powers = dot(v, v, n)
        if 1e-280 < powers < INFINITY:
            return sqrt(powers)
        powers = 0
    largest = largest_magnitude(v, n)
    if q == INFINITY or not 0 < largest < INFINITY:
        return largest
    for i in range(n):
        powers += pow(fabs(v[i]) / largest, q)
    return largest * pow(powers, 1 / q)


cdef double dual_exponent(double q) noexcept nogil:
    if q == 1:
        return INFINITY
    return 1 if q >= INFINITE_Q else q / (q - 1)


cdef double lq_prox(double* v, Py_ssize_t n, double rho, double q, double* scratch) noexcept nogil:
    """Replace v by x = argmin ½‖x - v‖² + rho·‖x‖_q. scratch has 2n entries.

    Returns the level at which v is clipped for an infinite q, 0 for q = 1, q = 2 or x = 0, and
    otherwise the c with |x_i| + c·|x_i|^(q-1) = |v_i|.
    """
    cdef double dual, level
    cdef Py_ssize_t i
    if rho == 0:
        return 0
    if q == 1:
        soft_threshold(v, v, rho, n)
        return 0
    dual = lq_norm(v, n, dual_exponent(q))
    if dual <= rho:
        memset(v, 0, n * sizeof(double))
        return 0
    if q == 2:
        scale_and_shift(v, v, 1 - rho / dual, 0, n)
        return 0
    if q < INFINITE_Q:
        return general_prox(v, n, rho, q, dual, scratch)
    level = l1_ball_threshold(v, n, rho, scratch)
    for i in range(n):
        v[i] = max(-level, min(v[i], level))
    return level


cdef double general_prox(
    double* v, Py_ssize_t n, double rho, double q, double dual, double* scratch
) noexcept nogil:
    cdef double largest = largest_magnitude(v, n)
    cdef double low = 0, high = lq_norm(v, n, q) / largest
    cdef double norm = (1 - rho / dual) * high, cut = rho / largest
    cdef double a, y, u, w, slope, move, powers, rate, step
    cdef Py_ssize_t i, _outer, _inner
    for _outer in range(200):
        powers = rate = 0
        for i in range(n):
            a = fabs(v[i]) / largest
            scratch[i] = 0
            if a < 1e-200:
                continue
            y = min(log(a / norm), log(a / cut) / (q - 1))
            for _inner in range(60):
                u, w = exp(y), exp((q - 1) * y)
                slope = norm * u + (q - 1) * cut * w
                move = (norm * u + cut * w - a) / slope
                y -= move
                if move * slope <= 4 * DBL_EPSILON * a:
                    break
            scratch[i] = norm * u
            powers += u * w
            rate += u * w * u / slope
        step = expm1(log(powers) / q) * powers / rate
        if powers > 1:
            low = norm
        else:
            high = norm
        if min(fabs(step), high - low) <= 1e-15 * max(norm, 1.0):
            break
        norm = norm + step if low < norm + step < high else (low + high) / 2
    for i in range(n):
        v[i] = copysign(largest * scratch[i], v[i])
    return rho * pow(norm * largest, 1 - q)
