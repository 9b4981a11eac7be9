"""The accelerated method of Nesterov (2007), section 4, for ½‖Âx - y‖² + λ·Ω(x).

Its test of a step needs the norm of a whole gradient, so no entry can be skipped.
"""

cimport cython
cimport numpy as cnp
from libc.math cimport isfinite, sqrt
from libc.string cimport memcpy

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.features cimport every_feature
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.simd.vectors cimport add_scaled, all_finite, dot, extrapolate
from slep._ext.toolbox.losses cimport Loss
from slep._ext.toolbox.stopping cimport Progress, overflow

cnp.import_array()


cdef struct Point:
    double* x
    double* gradient


@cython.final
cdef class DualAveraging(Workspace):
    """`guide` minimises the model made of all past gradients, whose weights sum to `weight`.

    A `referee` has the last word on each trial, as slep/toolbox/engine/referee.py describes.
    """

    cdef Design design
    cdef Loss loss
    cdef Penalty penalty
    cdef object referee
    cdef double lam, L, weight
    cdef Py_ssize_t size
    cdef Point iterate, guide, search, candidate
    cdef double* accumulated
    cdef double* slope

    def __init__(
        self, Design design not None, Loss loss not None, Penalty penalty not None, double lam,
        referee=None,
    ):
        self.design, self.loss, self.penalty, self.lam, self.L = design, loss, penalty, lam, 1
        self.size, self.referee = design.n * design.k, referee
        self.iterate, self.guide = self.new_point(), self.new_point()
        self.search, self.candidate = self.new_point(), self.new_point()
        self.accumulated, self.slope = self.doubles(self.size), self.doubles(loss.length)
        penalty.restrict(every_feature(design.n))

    cdef Point new_point(self) except *:
        cdef double* both = self.doubles(2 * self.size)
        return Point(both, both + self.size)

    def run(self, cnp.ndarray x, Progress progress):
        """Iterate until `progress` is over, and overwrite x, contiguous doubles."""
        cdef double* entries = doubles_of(x)
        with nogil:
            memcpy(self.iterate.x, entries, self.size * sizeof(double))
            self.differentiate(self.iterate)
            self.restart()
            while self.advance(progress):
                pass
            memcpy(entries, self.iterate.x, self.size * sizeof(double))

    cdef void restart(self) noexcept nogil:
        self.weight = 0
        memcpy(self.accumulated, self.iterate.x, self.size * sizeof(double))
        memcpy(self.guide.x, self.iterate.x, 2 * self.size * sizeof(double))

    cdef double differentiate(self, Point point) except? -1 nogil:
        """Set the gradient at the point, and return the loss."""
        self.design.predict(point.x, every_feature(self.design.n), self.slope)
        cdef double value = self.loss.slope(self.slope, NULL, self.slope, NULL)
        self.design.correlate(self.slope, every_feature(self.design.n), point.gradient)
        return value

    cdef double shrink(self, Point point, double step) except? -1 nogil:
        if not all_finite(point.x, self.size):
            overflow()
        self.penalty.prox(point.x, step * self.lam)
        return self.differentiate(point)

    cdef double ask_referee(
        self, double following, bint stalled, double step, double curvature, double loss
    ) except -1:
        """`search` holds the move. A gradient ÂᵀÂx - Âᵀy has terms as long as L·x and itself."""
        cdef Point new = self.candidate
        cdef double length = sqrt(dot(new.x, new.x, self.size))
        cdef double move = sqrt(dot(self.search.x, self.search.x, self.size))
        cdef double terms = self.L * length + sqrt(dot(new.gradient, new.gradient, self.size))
        return self.referee(
            self.L, following, stalled, step, curvature,
            2 * terms * (2 * sqrt(curvature) + self.L * move), length / move,
            loss + self.lam * self.penalty.value(new.x),
        )

    cdef bint advance(self, Progress progress) except -1 nogil:
        """One iteration; False if it was the last."""
        cdef Py_ssize_t size = self.size
        cdef Point gap = self.search
        cdef double gain, loss, step, curvature, following
        cdef bint stalled
        while True:
            gain = (1 + sqrt(1 + 2 * self.L * self.weight)) / self.L
            # The gradient is affine, so it is averaged along with the point.
            extrapolate(
                self.search.x, self.iterate.x, self.guide.x, -gain / (self.weight + gain), 2 * size
            )
            add_scaled(self.candidate.x, self.search.x, -1 / self.L, self.search.gradient, size)
            loss = self.shrink(self.candidate, 1 / self.L)
            add_scaled(gap.x, self.search.x, -1, self.candidate.x, 2 * size)
            stalled = dot(gap.x, gap.x, size) <= 1e-20
            step, curvature = dot(gap.x, gap.gradient, size), dot(gap.gradient, gap.gradient, size)
            following = 0 if stalled or self.L * step >= curvature else 2 * self.L
            if self.referee is not None:
                with gil:
                    following = self.ask_referee(following, stalled, step, curvature, loss)
            if following == 0:
                break
            self.L = following
            if not isfinite(self.L):
                overflow()
        self.iterate, self.candidate = self.candidate, self.iterate
        progress.record(loss + self.lam * self.penalty.value(self.iterate.x), self.L)
        if progress.is_over(self.iterate.x, self.candidate.x, size):
            return False
        if not stalled:
            self.L /= 1.1
        if progress.restart_is_due():
            self.restart()
        else:
            self.weight += gain
            add_scaled(self.accumulated, self.accumulated, -gain, self.iterate.gradient, size)
            memcpy(self.guide.x, self.accumulated, size * sizeof(double))
            self.shrink(self.guide, self.weight)
        return True
