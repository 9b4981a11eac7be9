"""Anderson's (1965) extrapolation of an iteration, with a linear image of each point beside it."""

cimport cython
from libc.string cimport memcpy
from scipy.linalg.cython_lapack cimport dposv

from slep._ext.certified.inner.arena cimport Arena
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.strips cimport mix_singles
from slep._ext.simd.vectors cimport add_scaled, dot, scale_and_shift

# Raising the diagonal by this share keeps nearly dependent residuals apart.
cdef double DAMPING = 1e-7


@cython.final
cdef class Anderson(Workspace):
    """Write each step to `next_residual`, then `extrapolate` from where it led.

    The result, in `point` and `image`, is the affine mix of recent points whose mix of residuals
    is shortest.
    """

    def __init__(self):
        self.arena = Arena()

    cdef int reset(self, Py_ssize_t size, Py_ssize_t length) except -1 nogil:
        self.size, self.length = size, length
        self.arena.reset((MEMORY + 1) * (16 * size + 4 * length) + 320)
        self.points = <double*> self.arena.take(8 * MEMORY * size)
        self.residuals = <double*> self.arena.take(8 * MEMORY * size)
        self.images = <float*> self.arena.take(4 * MEMORY * length)
        self.point = <double*> self.arena.take(8 * size)
        self.image = <float*> self.arena.take(4 * length)
        self.count = self.slot = 0
        return 0

    cdef double* next_residual(self) noexcept nogil:
        return self.residuals + self.slot * self.size

    cdef bint extrapolate(self, const double* point, const float* image) noexcept nogil:
        """False if there is no better guess than the point itself."""
        cdef Py_ssize_t i, size = self.size, slot = self.slot
        cdef double[MEMORY] shares
        memcpy(self.points + slot * size, point, size * sizeof(double))
        memcpy(self.images + slot * self.length, image, self.length * sizeof(float))
        self.count, self.slot = max(self.count, slot + 1), (slot + 1) % MEMORY
        for i in range(self.count):
            self.gram[i * MEMORY + slot] = dot(
                self.residuals + i * size, self.residuals + slot * size, size
            )
            self.gram[slot * MEMORY + i] = self.gram[i * MEMORY + slot]
        if self.count < 2 or not least_mix(self.gram, self.count, shares):
            return False
        scale_and_shift(self.point, self.points, shares[0], 0, size)
        for i in range(1, self.count):
            add_scaled(self.point, self.point, shares[i], self.points + i * size, size)
        mix_singles(self.image, self.images, self.length, shares, self.count)
        return True


cdef bint least_mix(const double* gram, Py_ssize_t count, double* shares) noexcept nogil:
    """The shares that sum to 1 and minimise sharesᵀ·gram·shares, if they are of a safe size."""
    cdef double[MEMORY * MEMORY] upper
    cdef Py_ssize_t i
    cdef double mass = 0, spread = 0
    cdef int info, size = count, one = 1, stride = MEMORY
    memcpy(upper, gram, sizeof(upper))
    for i in range(count):
        upper[i * MEMORY + i] *= 1 + DAMPING
        shares[i] = 1
    dposv("U", &size, &one, upper, &stride, shares, &stride, &info)
    for i in range(count):
        mass += shares[i]
    for i in range(count):
        shares[i] /= mass
        spread += abs(shares[i])
    return info == 0 and spread < 1e4
