"""Accelerated proximal gradient steps, which need nothing of a penalty but its proximal point."""

from libc.math cimport sqrt
from libc.string cimport memcmp, memcpy, memset

from slep._ext.certified.inner.inner_solver cimport InnerSolver, StoppingRule, finished
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.simd.vectors cimport add_scaled, dot

# The norm of H on the directions that are still moving is less than the whole, so each step tries
# a smaller one.
cdef double OPTIMISM = 0.93


cdef class Momentum(InnerSolver):
    """FISTA (Beck and Teboulle, 2009), restarted when the momentum turns uphill."""

    cdef int curve(self, const double* step, double* out) except -1 nogil:
        """out = H·step."""
        raise NotImplementedError

    cdef int shrink(self, double* z, double tau) except -1 nogil:
        """The proximal point of tau·Ω."""
        raise NotImplementedError

    cdef int accelerate(self, Quadratic* problem, double* z, StoppingRule* rule) except -1 nogil:
        cdef Py_ssize_t i, size = problem.size
        if size > self.capacity:
            with gil:
                self.capacity = min(2 * size, self.state.n * self.state.k)
                self.scratch = self.doubles(6 * self.capacity)
        # The last point and the search point, as steps from the origin, and H times each.
        cdef double* step = self.scratch
        cdef double* curved = step + size
        cdef double* search = curved + size
        cdef double* search_curved = search + size
        cdef double* new = search_curved + size
        cdef double* new_curved = new + size
        cdef const double* origin = problem.origin
        cdef const double* gradient = problem.gradient
        cdef double L = problem.lipschitz, t = 1, beta, move, moved, bent, uphill, extent, rate
        cdef double blur = problem.resolution * problem.resolution
        if not L > 0:
            self.curve(gradient, curved)
            L = dot(gradient, curved, size) / dot(gradient, gradient, size)
            L = L if L > 0 else 1
        memset(step, 0, 4 * size * sizeof(double))
        if memcmp(z, origin, size * sizeof(double)):
            add_scaled(step, z, -1, origin, size)
            self.curve(step, curved)
            memcpy(search, step, 2 * size * sizeof(double))
        while True:
            rate = 1 / L
            for i in range(size):
                z[i] = origin[i] + (search[i] - rate * (gradient[i] + search_curved[i]))
            self.shrink(z, rate * self.state.lam)
            for i in range(size):
                new[i] = z[i] - origin[i]
            self.curve(new, new_curved)
            moved = bent = uphill = extent = 0
            for i in range(size):
                move = new[i] - search[i]
                moved += move * move
                bent += move * (new_curved[i] - search_curved[i])
                uphill += move * (step[i] - new[i])
                extent += 1e-30 * z[i] * z[i] + blur * new[i] * new[i]
            # Rounding would pass for curvature, and a greater L would shorten the moves further.
            if not moved > extent:
                finished(rule, 0)
                break
            if bent > 1.2 * L * moved:
                L = max(bent / moved, 1.5 * L)
                continue
            if finished(rule, L * moved):
                break
            L = max(OPTIMISM * L, bent / moved)
            t = 1 if uphill > 0 else t
            beta, t = t - 1, 0.5 + sqrt(0.25 + t * t)
            beta /= t
            for i in range(size):
                search[i] = new[i] + beta * (new[i] - step[i])
                search_curved[i] = new_curved[i] + beta * (new_curved[i] - curved[i])
            step, new = new, step
            curved, new_curved = new_curved, curved
        problem.lipschitz = L
        return 0


cdef class WholeSteps(Momentum):
    """Steps on all live features at once, through the design. It suits every problem."""

    def __init__(self, Iterate state not None):
        InnerSolver.__init__(self, state)
        self.change = self.doubles(state.design.length)
        self.gradient = self.doubles(state.n * state.k)

    cdef int curve(self, const double* step, double* out) except -1 nogil:
        self.state.design.predict(step, self.state.live, self.change)
        self.state.loss.weigh(self.change)
        self.state.design.correlate(self.change, self.state.live, out)
        if self.state.ridge:
            add_scaled(out, out, self.state.ridge, step, self.state.size)
        return poll_interrupt(&self.due)

    cdef int shrink(self, double* z, double tau) except -1 nogil:
        return self.state.penalty.prox(z, tau)

    cdef bint minimise(self, double* z, StoppingRule* rule) except -1 nogil:
        add_scaled(
            self.gradient, self.state.gradient, self.state.ridge, self.state.x, self.state.size
        )
        cdef Quadratic problem = Quadratic(
            self.state.size, self.state.x, self.gradient, self.lipschitz, 1e-14
        )
        self.accelerate(&problem, z, rule)
        self.lipschitz = problem.lipschitz
        return True
