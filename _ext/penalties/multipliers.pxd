from slep._ext.core.workspace cimport Workspace


cdef struct WeightedSet:
    # A group, as the places of its features.
    const int* places
    Py_ssize_t size
    Py_ssize_t number  # among all groups
    double weight, multiplier
    double square  # q
    double step, residual, direction, curved, diagonal  # of the conjugate gradients


cdef inline double sum_over(const WeightedSet* group, const double* values) noexcept nogil:
    cdef Py_ssize_t i, size = group.size
    cdef const int* places = group.places
    cdef double even = values[places[size - 1]] if size % 2 else 0, odd = 0
    for i in range(size // 2):
        even += values[places[2 * i]]
        odd += values[places[2 * i + 1]]
    return even + odd


cdef class Multipliers(Workspace):
    cdef WeightedSet* groups
    cdef Py_ssize_t count, size
    cdef double tau, due
    cdef double* squares
    cdef double* sums
    cdef double* ratios
    cdef double* cubes
    cdef double* changes
    cdef WeightedSet** active

    cdef int solve(self, double tau) except -1 nogil
    cdef double measure(self) noexcept nogil
    cdef void sweep(self) noexcept nogil
    cdef void relax(self, WeightedSet* group) noexcept nogil
    cdef Py_ssize_t list_active(self) noexcept nogil
    cdef void find_step(self, Py_ssize_t count, double error) noexcept nogil
    cdef double curve(self, Py_ssize_t count) noexcept nogil
    cdef void take_step(self, Py_ssize_t count) noexcept nogil
