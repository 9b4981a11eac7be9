"""The duality gap of the problem on the live features.

With h(x) = ½·ridge·‖x‖² + lam·Ω(x), any θ whose tasks sum to 0 (if there are intercepts) gives

    P(x) - min P  ≤  [F(Âx) + F*(θ) - ⟨θ, Âx⟩]  +  [h(x) + h*(-Âᵀθ) + ⟨Âᵀθ, x⟩].

Each bracket is at least 0 and is computed by itself, so that no large terms cancel. If the
penalty screens every other feature at Âᵀθ, then h* is the same with them, and so is the gap.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy

from slep._ext.certified.free_span cimport FreeSpan
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.vectors cimport add_scaled, dot, scale_and_shift, squared_distance

cnp.import_array()

# The share of the objective that its own rounding may hide.
cdef double ROUNDING = 2e-15


@cython.final
cdef class Certificate(Workspace):
    """`unpenalised` flags the n x k entries on which Ω does not depend, or is None.

    `free_columns` gives the span of their columns. `gap` leaves θ, before it is scaled, in `dual`,
    and the live rows of Âᵀθ in `dual_gradient`. `rounding` is the part of it that cancellation
    among the coefficients may hide.
    """

    def __init__(self, Iterate at not None, free_columns, unpenalised, bint nonnegative):
        self.at, self.unpenalised, self.nonnegative = at, unpenalised, nonnegative
        self.free_columns, self.pull = free_columns, self.doubles(at.n * at.k)

    cdef double gap(self) except -1 nogil:
        """The iterate is evaluated and differentiated."""
        self.dual, self.dual_gradient, self.rounding = self.at.fidelity.slope, self.at.gradient, 0
        if self.has_free_entries() and (self.at.is_unbounded() or not self.choose_dual()):
            return self.at.objective
        cdef double gap = self.scaled_gap()
        return self.rounded_up(min(gap, self.ridge_gap()) if self.at.ridge else gap)

    cdef double gap_of(self, found) except -1:
        """The same for a θ that was found elsewhere, with Âᵀθ and a bound on h*(-Âᵀθ)."""
        cdef Py_ssize_t size = self.at.size
        self.reserve_dual()
        self.dual, self.dual_gradient = self.projected, self.projected_gradient
        memcpy(self.projected, cnp.PyArray_DATA(found.dual), self.at.design.length * sizeof(double))
        memcpy(self.projected_gradient, cnp.PyArray_DATA(found.gradient), size * sizeof(double))
        self.rounding = found.rounding
        cdef double penalty = self.at.lam * self.at.norm + found.conjugate
        penalty += self.at.ridge / 2 * dot(self.at.x, self.at.x, size)
        penalty += dot(self.dual_gradient, self.at.x, size)
        return self.rounded_up(
            max(penalty, 0.) + self.at.fidelity.mismatch(self.at.prediction, self.dual, 1)
        )

    cdef double rounded_up(self, double gap) noexcept nogil:
        gap += ROUNDING * self.at.objective + self.rounding
        # θ = 0 is feasible, with the value 0.
        return gap if gap < self.at.objective else self.at.objective

    cdef bint has_free_entries(self) noexcept nogil:
        return not self.at.ridge and (self.unpenalised is not None or self.at.lam == 0)

    cdef int reserve_dual(self) except -1:
        if self.projected == NULL:
            self.projected = self.doubles(self.at.design.length)
            self.projected_gradient = self.doubles(self.at.n * self.at.k)
        return 0

    cdef bint choose_dual(self) except -1 nogil:
        """Make θ orthogonal to the free columns, if rounding allows it."""
        cdef Py_ssize_t i, k = self.at.k
        if self.span is None:
            with gil:
                self.span = FreeSpan(self.at, self.free_columns, self.unpenalised, self.nonnegative)
                self.reserve_dual()
        self.span.everything = self.at.lam == 0
        if not self.span.project(self.projected):
            return False
        self.at.design.correlate(self.projected, self.at.live, self.projected_gradient)
        self.dual, self.dual_gradient = self.projected, self.projected_gradient
        self.rounding = self.span.rounding
        for i in range(self.at.size):
            # What is left on a member of the span is rounding.
            if self.span.members[self.at.live.index[i // k] * k + i % k]:
                self.projected_gradient[i] = 0
        return True

    cdef double scaled_gap(self) except -1 nogil:
        """Shorten θ until h* is finite. The ridge counts as further rows of squares."""
        cdef Py_ssize_t size = self.at.size
        cdef double lam = self.at.lam, ridge = self.at.ridge, scale = 1, norm, gap
        cdef const double* x = self.at.x
        scale_and_shift(self.pull, self.dual_gradient, -1, 0, size)
        add_scaled(self.pull, self.pull, -ridge, x, size)
        norm = self.at.penalty.dual_norm_above(self.pull, lam) if size else 0
        if norm > lam:
            scale = lam / norm
        gap = lam * self.at.norm - scale * dot(self.pull, x, size)
        if ridge:
            gap += ridge / 2 * (1 - scale) ** 2 * dot(x, x, size)
        gap += self.at.fidelity.mismatch(self.at.prediction, self.dual, scale)
        return max(gap, 0.) if gap == gap else INFINITY

    cdef double ridge_gap(self) except -1 nogil:
        """h*(v) = ½‖u‖²/ridge, where u is the proximal point of lam·Ω at v, is always finite."""
        cdef Py_ssize_t size = self.at.size
        cdef double ridge = self.at.ridge, linear = dot(self.dual_gradient, self.at.x, size)
        cdef double* u = self.pull
        if size == 0:
            return 0
        scale_and_shift(u, self.dual_gradient, -1, 0, size)
        self.at.penalty.prox(u, self.at.lam)
        linear += dot(u, self.at.x, size)
        scale_and_shift(u, u, 1 / ridge, 0, size)
        return fabs(
            ridge / 2 * squared_distance(u, self.at.x, size) + self.at.lam * self.at.norm + linear
        )
