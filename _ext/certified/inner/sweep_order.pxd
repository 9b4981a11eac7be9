from slep._ext.certified.inner.arena cimport Arena


cdef class SweepOrder:
    cdef Arena arena
    cdef Py_ssize_t* sequence
    cdef bint is_random, is_on_trial
    cdef Py_ssize_t count, left, wait
    cdef double cyclic_gain
    cdef unsigned long long random

    cdef int start(self, Py_ssize_t count) except -1 nogil
    cdef void choose(self, double gain) noexcept nogil
    cdef void arrange(self) noexcept nogil


cdef inline Py_ssize_t draw(unsigned long long* random, Py_ssize_t count) noexcept nogil:
    """A number below `count`, from the high bits of Knuth's linear congruential generator."""
    random[0] = random[0] * 6364136223846793005ULL + 1442695040888963407ULL
    return ((random[0] >> 32) * count) >> 32
