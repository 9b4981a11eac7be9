"""Coordinate descent on a lasso given by its correlation matrix.

A pass is bound by the speed at which it reads that matrix. Only changes of β are multiplied by
it, so single precision costs no accuracy while they shrink by less than five digits.
"""

from libc.math cimport copysign, fabs


cdef Pass descend(const Lasso* lasso) noexcept nogil:
    cdef Lasso p = lasso[0]
    cdef Pass done = Pass(0, 0, 0)
    cdef Py_ssize_t i, k
    cdef double old, new
    cdef float step
    cdef const float* row
    for i in range(p.n):
        old = p.beta[i]
        new = old + p.s[i] - p.fitted[i] - p.correction[i]
        if (fabs(new) <= p.cuts[i]) & (old == 0):
            continue
        new = new - copysign(p.cuts[i], new) if fabs(new) > p.cuts[i] else 0
        done.error = max(done.error, fabs(new - old))
        done.updates += 1
        done.switches += (new == 0) | (old == 0)
        p.beta[i] = new
        step, row = <float> (new - old), p.rough + i * p.stride
        for k in range(p.stride // 16 * 16):
            p.correction[k] += step * row[k]
    return done


cdef void round_off(float* out, const double* a, Py_ssize_t n) noexcept nogil:
    """Correlations in single precision. Tiny ones become 0, since subnormal products are slow."""
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = <float> (a[i] if fabs(a[i]) > 1e-15 else 0)
