"""The Lq norm and its proximal point."""

from libc.math cimport INFINITY, pow, sqrt
from libc.string cimport memset

from slep._ext.penalties.thresholds cimport l1_ball_threshold
from slep._ext.simd.powers cimport power_prox, power_sum
from slep._ext.simd.vectors cimport (
    absolute_sum, dot, largest_magnitude, scale_and_shift, soft_threshold
)

# From here on the proximal step and the dual exponent are those of the maximum norm.
cdef double INFINITE_Q = 1e6


cdef double lq_norm(const double* v, Py_ssize_t n, double q) noexcept nogil:
    """‖v‖_q for q from 1 to Inf, without overflow or underflow."""
    cdef double largest, squares
    if q == 1:
        return absolute_sum(v, n)
    if q == 2:
        squares = dot(v, v, n)
        if 1e-280 < squares < INFINITY:
            return sqrt(squares)
    largest = largest_magnitude(v, n)
    if q == INFINITY or not 0 < largest < INFINITY:
        return largest
    return largest * pow(power_sum(v, n, largest, q), 1 / q)


cdef bint lq_exceeds(const double* v, Py_ssize_t n, double q, double level) noexcept nogil:
    """Whether ‖v‖_q > level, more cheaply than by the norm. At a tie it may say yes."""
    if q == 1 or q == 2 or q == INFINITY or level == 0:
        return lq_norm(v, n, q) > level
    return power_sum(v, n, level, q) >= 1


cdef double dual_exponent(double q) noexcept nogil:
    if q == 1:
        return INFINITY
    return 1 if q >= INFINITE_Q else q / (q - 1)


cdef double lq_prox(double* v, Py_ssize_t n, double rho, double q, double* scratch) noexcept nogil:
    """Replace v by x = argmin ½‖x - v‖² + rho·‖x‖_q. scratch has LQ_SCRATCH·n entries.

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
        return power_prox(v, n, rho, q, dual, scratch)
    level = l1_ball_threshold(v, n, rho, scratch)
    for i in range(n):
        v[i] = max(-level, min(v[i], level))
    return level
