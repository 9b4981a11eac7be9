"""The duality gap of the problem on the live features.

With h(x) = ½·ridge·‖x‖² + lam·Ω(x), any θ whose tasks sum to 0 (if there are intercepts) gives

    P(x) - min P  ≤  [F(Âx) + F*(θ) - ⟨θ, Âx⟩]  +  [h(x) + h*(-Âᵀθ) + ⟨Âᵀθ, x⟩].

Each bracket is at least 0 and is computed by itself, so that no large terms cancel. If the
penalty screens every other feature at Âᵀθ, then h* is the same with them, and so is the gap.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy

from slep._ext.certified.free_span cimport FreeSpan
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.vectors cimport add_scaled, dot, scale_and_shift, squared_distance

# The share of the objective that its own rounding may hide.
cdef double ROUNDING = 2e-15


@cython.final
cdef class Certificate(Workspace):
    """`unpenalised` flags the n x k entries on which Ω does not depend, or is None.

    `free_columns` gives the span of their columns. `gap` leaves θ, before it is scaled, in `dual`,
    and the live rows of Âᵀθ in `dual_gradient`. `rounding` is the part of it that cancellation
    among the coefficients may hide. `move` is as in `Loss.fenchel_young_gap`, or NULL.
    """

    def __init__(self, Iterate state not None, free_columns, unpenalised, bint nonnegative):
        self.state, self.unpenalised, self.nonnegative = state, unpenalised, nonnegative
        self.free_columns, self.negative_gradient = free_columns, self.doubles(state.n * state.k)

    cdef double gap(self) except -1 nogil:
        """The iterate is evaluated and differentiated."""
        self.dual, self.dual_gradient, self.rounding = self.state.loss.slope, self.state.gradient, 0
        if self.has_free_entries() and (self.state.is_unbounded() or not self.choose_dual()):
            return self.state.objective
        cdef double gap = self.scaled_gap()
        return self.rounded_up(min(gap, self.ridge_gap()) if self.state.ridge else gap)

    cdef double gap_of(self, found) except -1:
        """The same for a θ that was found elsewhere, with Âᵀθ and a bound on h*(-Âᵀθ)."""
        cdef Py_ssize_t size = self.state.size
        self.reserve_dual()
        self.dual, self.dual_gradient = self.projected, self.projected_gradient
        memcpy(self.projected, doubles_of(found.dual), self.state.design.length * sizeof(double))
        memcpy(self.projected_gradient, doubles_of(found.gradient), size * sizeof(double))
        if self.move:
            memcpy(self.move, doubles_of(found.move), self.state.design.length * sizeof(double))
        self.rounding = found.rounding
        # h* is convex and h*(0) = 0, so its bound shrinks with θ.
        cdef double scale = self.state.loss.feasible_scale(self.dual)
        cdef double conjugate = found.conjugate
        cdef double penalty = self.state.lam * self.state.norm + scale * conjugate
        penalty += self.state.ridge / 2 * dot(self.state.x, self.state.x, size)
        penalty += scale * dot(self.dual_gradient, self.state.x, size)
        return self.rounded_up(
            max(penalty, 0.)
            + self.state.loss.fenchel_young_gap(self.dual, self.move, scale)
        )

    cdef double rounded_up(self, double gap) noexcept nogil:
        gap += ROUNDING * self.state.objective + self.rounding
        # θ = 0 is feasible, with the value 0.
        return gap if gap < self.state.objective else self.state.objective

    cdef bint has_free_entries(self) noexcept nogil:
        return not self.state.ridge and (self.unpenalised is not None or self.state.lam == 0)

    cdef int reserve_dual(self) except -1:
        if self.projected == NULL:
            self.projected = self.doubles(self.state.design.length)
            self.projected_gradient = self.doubles(self.state.n * self.state.k)
            if self.state.loss.hessian_size:
                self.move = self.doubles(self.state.design.length)
        return 0

    cdef bint choose_dual(self) except -1 nogil:
        """Make θ orthogonal to the free columns, if rounding allows it."""
        if self.span is None:
            with gil:
                self.span = FreeSpan(
                    self.state, self.free_columns, self.unpenalised, self.nonnegative
                )
                self.reserve_dual()
                self.span.move = self.move
        self.span.everything = self.state.lam == 0
        if not self.span.project(self.projected, self.projected_gradient):
            return False
        self.dual, self.dual_gradient = self.projected, self.projected_gradient
        self.rounding = self.span.rounding
        return True

    cdef double scaled_gap(self) except -1 nogil:
        """Shorten θ until h* and F* are finite. The ridge counts as further rows of squares."""
        cdef Py_ssize_t size = self.state.size
        cdef double lam = self.state.lam, ridge = self.state.ridge, norm, gap
        cdef double scale = self.state.loss.feasible_scale(self.dual)
        cdef const double* x = self.state.x
        scale_and_shift(self.negative_gradient, self.dual_gradient, -1, 0, size)
        add_scaled(self.negative_gradient, self.negative_gradient, -ridge, x, size)
        norm = self.state.penalty.dual_norm_above(self.negative_gradient, lam) if size else 0
        if norm > lam:
            scale = min(scale, lam / norm)
        gap = lam * self.state.norm - scale * dot(self.negative_gradient, x, size)
        if ridge:
            gap += ridge / 2 * (1 - scale) ** 2 * dot(x, x, size)
        gap += self.state.loss.fenchel_young_gap(self.dual, self.move, scale)
        return max(gap, 0.) if gap == gap else INFINITY

    cdef double ridge_gap(self) except -1 nogil:
        """h*(v) = ½‖u‖²/ridge, where u is the proximal point of lam·Ω at v, is always finite."""
        cdef Py_ssize_t size = self.state.size
        cdef double ridge = self.state.ridge, linear = dot(self.dual_gradient, self.state.x, size)
        cdef double* u = self.negative_gradient
        if size == 0:
            return 0
        scale_and_shift(u, self.dual_gradient, -1, 0, size)
        self.state.penalty.prox(u, self.state.lam)
        linear += dot(u, self.state.x, size)
        scale_and_shift(u, u, 1 / ridge, 0, size)
        return fabs(
            ridge / 2 * squared_distance(u, self.state.x, size) + self.state.lam * self.state.norm
            + linear
        )
