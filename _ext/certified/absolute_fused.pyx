"""The absolute fused lasso (Yang et al., 2016), which is not convex.

Its penalty is Ω(|x|) for the fused Ω, so its proximal point is that of the magnitudes with the
signs put back. A zero must count as positive: its neighbours may pull it up.
"""

cimport numpy as cnp
from libc.math cimport fabs, sqrt
from libc.string cimport memcpy

from slep._ext.certified.losses.loss cimport Loss
from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.features cimport every_feature
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.simd.vectors cimport add_scaled, dot, extrapolate, squared_distance

cnp.import_array()


cdef class MonotoneDescent(Workspace):
    """Accelerated proximal gradient steps for a quadratic loss.

    A step that would raise the objective is dropped with its momentum, and a plain one is taken.
    """

    cdef Design design
    cdef Loss loss
    cdef Penalty fused
    cdef Py_ssize_t size
    cdef double L, objective
    # The point, the search point and the trial point, each followed by its prediction.
    cdef double* point
    cdef double* search
    cdef double* trial
    cdef double* gradient
    cdef double* magnitudes
    cdef double* change

    def __init__(self, Design design not None, Loss loss not None, Penalty fused not None):
        cdef Py_ssize_t size = design.n * design.k, whole = size + design.length
        self.design, self.loss, self.fused, self.size = design, loss, fused, size
        self.point, self.search = self.zeros(whole), self.zeros(whole)
        self.trial = self.zeros(whole)
        self.gradient, self.magnitudes = self.doubles(size), self.doubles(size)
        self.change = self.doubles(design.length)
        self.L = design.norms().max() ** 2

    def lambda_max(self):
        """The least lam at which 0 is a fixed point. Call it before any `solve`."""
        cdef Py_ssize_t i
        self.differentiate(self.point)
        for i in range(self.size):
            self.magnitudes[i] = fabs(self.gradient[i])
        return self.fused.dual_norm(self.magnitudes)

    def solve(self, double lam, double tol, Py_ssize_t budget, cnp.ndarray x, cnp.ndarray c):
        """Go on from the last point, and write the new one to x and its intercepts to c.

        Returns the objective, the length of a plain step relative to ‖x‖, and the steps taken.
        """
        cdef Py_ssize_t steps
        cdef double residual
        with nogil:
            steps = self.descend(lam, tol, budget)
            memcpy(self.search, self.point, (self.size + self.design.length) * sizeof(double))
            residual = self.step(lam)
            self.evaluate(self.point, lam)
        memcpy(doubles_of(x), self.point, self.size * sizeof(double))
        memcpy(doubles_of(c), self.loss.intercepts, self.design.k * sizeof(double))
        return self.objective, residual, steps

    cdef Py_ssize_t descend(self, double lam, double tol, Py_ssize_t budget) except -1 nogil:
        cdef Py_ssize_t steps, whole = self.size + self.design.length
        cdef double value, residual, t = 1, beta = 0, due = 0
        self.objective = self.evaluate(self.point, lam)
        memcpy(self.search, self.point, whole * sizeof(double))
        for steps in range(1, budget + 1):
            residual = self.step(lam)
            if beta == 0 and residual <= tol:
                return steps
            value = self.evaluate(self.trial, lam)
            if beta == 0 or value <= self.objective:
                self.point, self.trial = self.trial, self.point
                self.objective = value
            t = 1 if value > self.objective or residual <= tol else t
            beta, t = t - 1, 0.5 + sqrt(0.25 + t * t)
            beta /= t
            extrapolate(self.search, self.point, self.trial, beta, whole)
            poll_interrupt(&due)
        return budget

    cdef double step(self, double lam) except -1 nogil:
        """Step from the search point to the trial point; returns the relative length of that."""
        cdef Py_ssize_t i, size = self.size, length = self.design.length
        cdef double moved, extent, bent
        self.differentiate(self.search)
        while True:
            add_scaled(self.trial, self.search, -1 / self.L, self.gradient, size)
            for i in range(size):
                self.magnitudes[i] = fabs(self.trial[i])
            self.fused.prox(self.magnitudes, lam / self.L)
            for i in range(size):
                self.trial[i] = 0. - self.magnitudes[i] if self.trial[i] < 0 else self.magnitudes[i]
            self.design.predict(self.trial, every_feature(self.design.n), self.trial + size)
            moved = squared_distance(self.trial, self.search, size)
            extent = max(dot(self.trial, self.trial, size), dot(self.search, self.search, size))
            if not moved > 1e-26 * extent:
                return 0
            add_scaled(self.change, self.trial + size, -1, self.search + size, length)
            self.loss.weigh(self.change)
            bent = dot(self.change, self.trial + size, length)
            bent -= dot(self.change, self.search + size, length)
            if not bent > self.L * moved:
                return sqrt(moved / extent)
            self.L *= 1.5

    cdef int differentiate(self, const double* point) except -1 nogil:
        self.loss.evaluate(point + self.size)
        return self.design.correlate(self.loss.slope, every_feature(self.design.n), self.gradient)

    cdef double evaluate(self, const double* point, double lam) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(self.size):
            self.magnitudes[i] = fabs(point[i])
        return self.loss.evaluate(point + self.size) + lam * self.fused.value(self.magnitudes)
