from slep._ext.core.workspace cimport Workspace


cdef struct LiveGroup:
    # A group, on the live features.
    const int* places
    Py_ssize_t size
    Py_ssize_t number  # among all groups
    double weight, multiplier
    double square  # q
    double step, residual, direction, curved, diagonal  # of the conjugate gradients


cdef class Multipliers(Workspace):
    cdef LiveGroup* groups
    cdef Py_ssize_t count, size
    cdef double tau, due
    cdef double* squares
    cdef double* sums
    cdef double* ratios
    cdef double* cubes
    cdef double* changes
    cdef LiveGroup** active

    cdef int solve(self, double tau) except -1 nogil
    cdef double measure(self) noexcept nogil
    cdef void sweep(self) noexcept nogil
    cdef void relax(self, LiveGroup* group) noexcept nogil
    cdef Py_ssize_t list_active(self) noexcept nogil
    cdef void find_step(self, Py_ssize_t count, double error) noexcept nogil
    cdef double curve(self, Py_ssize_t count) noexcept nogil
    cdef void take_step(self, Py_ssize_t count) noexcept nogil
