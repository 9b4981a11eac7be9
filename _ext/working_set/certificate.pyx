"""The duality gap of the problem on the live features.

With h(x) = ½·ridge·‖x‖² + lam·Ω(x), any θ whose tasks sum to 0 (if there are intercepts) gives

    P(x) - min P  ≤  [F(Âx) + F*(θ) - ⟨θ, Âx⟩]  +  [h(x) + h*(-Âᵀθ) + ⟨Âᵀθ, x⟩].

Each bracket is at least 0 and is computed by itself, so that no large terms cancel. If the
penalty screens every other feature at Âᵀθ, then h* is the same with them, and so is the gap.
"""

cimport cython
from libc.math cimport INFINITY, fabs

from slep._ext.simd.vectors cimport add_scaled, dot, scale_and_shift, squared_distance
from slep._ext.working_set.free_span cimport FreeSpan
from slep._ext.working_set.iterate cimport Iterate
from slep._ext.workspace cimport Workspace

# The share of the objective that its own rounding may hide.
cdef double ROUNDING = 2e-15


@cython.final
cdef class Certificate(Workspace):
    """`unpenalised` flags the n x k entries on which Ω does not depend, or is None.

    `gap` leaves θ, before it is scaled, in `dual`, and the live rows of Âᵀθ in `dual_gradient`.
    """

    def __init__(self, Iterate at not None, unpenalised, bint nonnegative):
        self.at, self.unpenalised, self.nonnegative = at, unpenalised, nonnegative
        self.pull = self.doubles(at.n * at.k)

    cdef double gap(self) except -1 nogil:
        """The iterate is evaluated and differentiated."""
        cdef double gap, objective = self.at.objective
        self.choose_dual()
        gap = self.scaled_gap()
        if self.at.ridge:
            gap = min(gap, self.ridge_gap())
        gap = max(gap, 0.) + ROUNDING * objective
        return gap if gap < objective else objective  # θ = 0 is feasible, with the value 0

    cdef int choose_dual(self) except -1 nogil:
        cdef Py_ssize_t i
        cdef double* gradient
        self.dual, self.dual_gradient = self.at.fidelity.slope, self.at.gradient
        if self.at.ridge or (self.unpenalised is None and self.at.lam > 0):
            return 0
        if self.span is None:
            with gil:
                self.span = FreeSpan(self.at, self.unpenalised, self.nonnegative)
                self.projected = self.doubles(self.at.design.length)
                self.projected_gradient = self.doubles(self.at.n * self.at.k)
        self.span.everything, gradient = self.at.lam == 0, self.projected_gradient
        self.span.project(self.projected)
        self.at.design.correlate(self.projected, self.at.live, gradient)
        self.dual, self.dual_gradient = self.projected, gradient
        for i in range(self.at.size):
            # What is left on a member of the span is rounding.
            if self.span.members[self.at.live.index[i // self.at.k] * self.at.k + i % self.at.k]:
                gradient[i] = 0
        return 0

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
