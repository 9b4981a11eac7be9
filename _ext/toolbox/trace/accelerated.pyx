"""The accelerated gradient method for f + λ‖W‖_* (Ji and Ye, 2009)."""

cimport numpy as cnp
from libc.math cimport fabs, isfinite
from libc.string cimport memcpy
from scipy.linalg.cython_blas cimport dnrm2

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.spectrum cimport SHRINK, Spectrum
from slep._ext.simd.vectors cimport add_scaled, extrapolate, largest_magnitude, scale_and_shift
from slep._ext.toolbox.trace.losses cimport Loss, Point

import numpy as np

cnp.import_array()


cdef double length(double* x, int n) noexcept nogil:
    cdef int step = 1
    return dnrm2(&n, x, &step)


cdef class TraceDescent(Workspace):
    """One run from `start`, which is a point of the loss. A failed trial multiplies L by gamma.

    A `referee` has the last word on each trial, as slep/toolbox/engine/referee.py describes.
    """

    cdef Loss loss
    cdef Spectrum spectrum
    cdef object referee
    cdef double lam, L, gamma, norm, due
    cdef Py_ssize_t size, span
    cdef Point now, before, search
    cdef double* gradient
    cdef double* delta

    def __init__(
        self, Loss loss not None, start, double lam, double L, double gamma, referee=None
    ):
        self.loss, self.lam, self.L, self.gamma = loss, lam, L, gamma
        self.spectrum, self.referee = Spectrum(loss.rows, loss.columns), referee
        self.size, self.span = loss.size, loss.size + loss.image_size
        self.now, self.before, self.search = self.point(), self.point(), self.point()
        self.gradient, self.delta = self.doubles(self.size), self.doubles(self.size)
        if start is not None:
            start = np.ascontiguousarray(start, np.float64).reshape(self.size)
            memcpy(self.now.u, doubles_of(start), sizeof(double) * self.size)
            loss.apply(self.now, None)

    cdef Point point(self) except *:
        """Zero. The image follows u in memory, so that one loop scales or combines both."""
        cdef double* u = self.zeros(self.span)
        return Point(u, u + self.size)

    def run(self, double limit, double epsilon, double target):
        """The last point and all objectives. It ends at `target`, or a change within epsilon."""
        cdef double alpha = 1, beta = 0, following, value, previous = 0
        cdef Py_ssize_t done = 0, room = 0
        cdef double* values = NULL
        cdef cnp.ndarray history = np.empty(0)
        with nogil:
            while True:
                if done == room:
                    room = 2 * room + 128
                    with gil:
                        history = np.concatenate([history, np.empty(room - done)])
                        values = <double*> cnp.PyArray_DATA(history)
                value = values[done] = self.iterate(beta)
                done += 1
                if done + 1 > limit or value <= target:
                    break
                if done > 1 and fabs(value - previous) <= epsilon * fabs(previous):
                    break
                following = 0.5 + (0.25 + alpha * alpha) ** 0.5
                alpha, beta, previous = following, (alpha - 1) / following, value
        cdef cnp.ndarray point = np.empty(self.size)
        memcpy(cnp.PyArray_DATA(point), self.now.u, sizeof(double) * self.size)
        return point, history[:done].copy()

    cdef double iterate(self, double beta) except? -1 nogil:
        extrapolate(self.search.u, self.now.u, self.before.u, beta, self.span)
        self.now, self.before = self.before, self.now
        self.loss.gradient(self.search.image, self.gradient)
        self.propose()
        if self.referee is not None:
            with gil:
                self.follow_referee()
        else:
            while not self.acceptable():
                self.shorten()
        cdef double value = self.loss.value(self.now, self.lam * self.norm)
        if not isfinite(value):
            raise ValueError("the objective overflows; rescale A and Y")
        return value

    cdef int propose(self) except -1 nogil:
        add_scaled(self.now.u, self.search.u, -1 / self.L, self.gradient, self.size)
        self.spectrum.transform(self.now.u, SHRINK, self.lam / self.L)
        self.norm = self.spectrum.norm
        return self.loss.apply(self.now, self.spectrum)

    cdef int acceptable(self) except -1 nogil:
        poll_interrupt(&self.due)
        add_scaled(self.delta, self.now.u, -1, self.search.u, self.size)
        cdef double excess = self.loss.excess(self.now, self.search, self.delta)
        cdef double step = length(self.delta, self.size)
        if step == 0 or excess <= 0.5 * self.L * step * step:
            return isfinite(excess)
        # Rounding in the images must not fail a trial that exact arithmetic would accept.
        cdef double blur = 1e-10 * step + 1e-14 * length(self.search.u, self.size)
        return isfinite(excess) and excess <= 0.5 * self.L * step * (step + blur)

    cdef int follow_referee(self) except -1:
        """SLEP finds the excess from two values of the loss, which are at most the objective."""
        cdef double following, step, value
        while True:
            following = 0 if self.acceptable() else self.gamma * self.L
            step = length(self.delta, self.size)
            value = self.loss.value(self.now, self.lam * self.norm)
            following = self.referee(
                self.L, following, step == 0, 0.5 * step * step,
                self.loss.excess(self.now, self.search, self.delta), 2 * value,
                length(self.now.u, self.size) / step, value,
            )
            if following == 0:
                return 0
            if following == self.gamma * self.L:
                self.shorten()
            else:
                self.L = following
                self.propose()

    cdef int shorten(self) except -1 nogil:
        if self.gamma <= 1:
            raise ValueError(
                f"opts.gamma is {self.gamma:g}, and the step 1/{self.L:g} is too long; "
                "give a gamma above 1 or a larger opts.L0"
            )
        self.L *= self.gamma
        if not isfinite(self.L):
            raise ValueError("the step constant overflows; rescale A")
        # From 0 the candidate is proportional to 1/L, so a trial needs no SVD and no product.
        if largest_magnitude(self.search.u, self.size) != 0:
            return self.propose()
        if not isfinite(largest_magnitude(self.now.u, self.span)):
            return self.propose()
        scale_and_shift(self.now.u, self.now.u, 1 / self.gamma, 0, self.span)
        self.norm /= self.gamma
        return 0
