"""The L1 norm of a matrix, with one weight a row."""

from libc.math cimport INFINITY, copysign, fabs

from slep._ext.core.features cimport feature
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.simd.boxes cimport flag_outside


cdef class WeightedL1(Penalty):
    """Σ weights[j]·|x_jl|, for n contiguous weights that are at least 0."""

    def __init__(self, weights, Py_ssize_t k=1):
        Penalty.__init__(self, len(weights), k)
        self.weights, self.screens = self.hold_doubles(weights), True
        self.is_plain = k == 1 and (weights == 1).all()

    cdef double value(self, const double* x) except? -1 nogil:
        cdef Py_ssize_t i, entry
        cdef double result = 0
        for i in range(self.live.count):
            for entry in range(i * self.k, (i + 1) * self.k):
                result += self.weights[feature(self.live, i)] * fabs(x[entry])
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        cdef Py_ssize_t i, entry
        cdef double cut
        for i in range(self.live.count):
            cut = tau * self.weights[feature(self.live, i)]
            for entry in range(i * self.k, (i + 1) * self.k):
                x[entry] = copysign(max(fabs(x[entry]) - cut, 0.), x[entry]) + 0.  # never -0
        return 0

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        cdef Py_ssize_t i, entry
        cdef double weight
        for i in range(self.live.count):
            weight = self.weights[feature(self.live, i)]
            for entry in range(i * self.k, (i + 1) * self.k):
                if fabs(v[entry]) > tau * weight:
                    tau = fabs(v[entry]) / weight if weight > 0 else INFINITY
        return tau

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        cdef Py_ssize_t j, entry, k = self.k
        cdef const double* weights = self.weights
        if self.is_plain:
            flag_outside(alive, gradient.centre, gradient.radius, -lam, lam, self.n)
            return 0
        for j in range(self.n):
            for entry in range(j * k, (j + 1) * k):
                alive[j] |= fabs(gradient.centre[entry]) + gradient.radius[entry] > lam * weights[j]
        return 0
