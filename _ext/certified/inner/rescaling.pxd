from slep._ext.certified.inner.inner_solver cimport StoppingRule


cdef class Rescaling:
    cdef double tol, boldness, rate
    cdef Py_ssize_t misses
    cdef bint was_used, is_expected

    cdef double enough(self, double objective) noexcept nogil
    cdef bint is_due(self, const StoppingRule* rule, double objective, double cost) noexcept nogil
    cdef void learn(self, double share) noexcept nogil


cdef inline double entering_level(double lam) noexcept nogil:
    """A block of zeros that would enter at this level takes part, in the direction of entry."""
    return 0.998 * lam


cdef inline bint is_settled(double excess, double cut, double tol) noexcept nogil:
    """Whether a slope that misses the penalty's `cut` by `excess` adds little to the gap."""
    return cut == 0 or abs(excess) <= 0.4 * tol * cut
