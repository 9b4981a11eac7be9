"""When block descent should end by minimising over the length of each block, at fixed directions.

At a point that is ε from the minimiser, the objective errs by ε² but the gap by ε, since the
gradient of some block exceeds its bound by that much. Once the lengths are exact, what is left of
each block's gradient error is orthogonal to the block. That changes its dual norm only by ε². So
the gap becomes as small as the true error, and the sweeps can stop at half the digits.
"""

cimport cython
from libc.math cimport log

from slep._ext.certified.inner.inner_solver cimport StoppingRule

# After so many rescalings in a row have left too large a gap, no more are tried.
cdef Py_ssize_t MOST_MISSES = 4


@cython.final
cdef class Rescaling:
    """`Newton` sets `tol`, which is 0 while no rescaling is wanted, and tells `learn` the outcome.

    `rate` is the logarithm of the factor by which the gains have lately fallen per sweep.
    """

    def __init__(self):
        self.boldness = 0.1

    cdef double enough(self, double objective) noexcept nogil:
        """The gain of a sweep at which the directions are accurate enough."""
        return self.boldness * self.tol * objective

    cdef bint is_due(self, const StoppingRule* rule, double objective, double cost) noexcept nogil:
        """After a sweep: whether it would save more sweeps than its `cost` in sweeps."""
        if rule.passes > 1:
            self.rate = log(rule.first / rule.last) / (rule.passes - 1)
        return self.misses < MOST_MISSES and rule.last <= self.enough(objective) and (
            0 < cost * self.rate < log(rule.last / rule.enough)
        )

    cdef void learn(self, double share) noexcept nogil:
        """After a rescaling, the gap was this share of what the tolerance allows."""
        self.boldness = max(1e-3, min(self.boldness * max(0.5, min(0.5 / share, 1.5)), 100.))
        self.misses, self.was_used = self.misses + 1 if share > 1 else 0, False
