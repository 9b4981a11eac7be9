"""Whether the next sweep visits its blocks in turn or in a random order.

A fixed order is usually the faster one, and only it can be extrapolated. But if all columns share a
factor, it can need n² times as many sweeps as a random one (Sun and Ye, 2021). The first random
sweep shows this, since it then gains far more than the sweep before it.
"""

cimport cython

from slep._ext.certified.inner.arena cimport Arena

# The sweeps in turn before a trial. A trial that fails doubles them, and any other halves them.
cdef Py_ssize_t SHORTEST_WAIT = 4, FIRST_WAIT = 8, LONGEST_WAIT = 32
# A trial must gain this many times as much. So many random sweeps then follow.
cdef double ADVANTAGE = 1.5
cdef Py_ssize_t RANDOM_SWEEPS = 12


@cython.final
cdef class SweepOrder:
    """`sequence` lists the `count` blocks for the next sweep. Every run has the same draws."""

    def __init__(self):
        self.arena, self.wait = Arena(), FIRST_WAIT

    cdef int start(self, Py_ssize_t count) except -1 nogil:
        self.sequence = <Py_ssize_t*> self.arena.take_all(count * sizeof(Py_ssize_t))
        self.count, self.left, self.is_random, self.is_on_trial = count, self.wait, False, False
        self.arrange()
        return 0

    cdef void choose(self, double gain) noexcept nogil:
        """After a sweep with this gain."""
        cdef bint was_random = self.is_random
        self.left -= 1
        if self.is_on_trial:
            self.is_on_trial, self.is_random = False, gain > ADVANTAGE * self.cyclic_gain
            self.wait = self.wait // 2 if self.is_random else 2 * self.wait
            self.wait = max(SHORTEST_WAIT, min(self.wait, LONGEST_WAIT))
            self.left = RANDOM_SWEEPS if self.is_random else self.wait
        elif self.left == 0:
            self.is_on_trial = self.is_random = not was_random
            self.cyclic_gain, self.left = gain, self.wait
        if was_random or self.is_random:
            self.arrange()

    cdef void arrange(self) noexcept nogil:
        cdef Py_ssize_t i, other
        for i in range(self.count):
            other = draw(&self.random, i + 1) if self.is_random else i
            self.sequence[i] = self.sequence[other]
            self.sequence[other] = i
