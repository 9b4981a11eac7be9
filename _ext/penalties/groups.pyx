"""Disjoint, consecutive groups under any Lq norm, and their lifted form."""

cimport numpy as cnp
from libc.math cimport INFINITY, copysign
from libc.string cimport memchr, memcpy, memset

from slep._ext.core.arrays cimport doubles_of, indices_of
from slep._ext.penalties.nesting cimport Nesting
from slep._ext.penalties.norms cimport euclidean_norm
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.penalties.tree cimport Tree
from slep._ext.simd.boxes cimport write_excess
from slep._ext.simd.forests cimport Forest
from slep._ext.simd.powers cimport POWER_TILES, block_norms, maximum_prox, power_prox
from slep._ext.simd.tiles cimport size_of, tile_size
from slep._ext.simd.vectors cimport absolute_sum, dot, soft_threshold

cnp.import_array()

# From here on the proximal step and the dual exponent are those of the maximum norm.
cdef double INFINITE_Q = 1e6


cdef class Groups(Tree):
    """l1·Σ|x| + Σ w_g·‖x_g‖_q over `nesting.blocks`: a tree in which node g is run g.

    `multiplier` is the c of SLEP's `epp`, for the last group that the step shortened. The lifted
    form needs q = 2.
    """

    cdef readonly double q, multiplier
    cdef double dual_exponent
    cdef double* tiles

    def __init__(self, Nesting blocks not None, Py_ssize_t k=1, double q=2, double l1=0):
        cdef Py_ssize_t g, widest = 0
        self.plant(blocks, k, l1)
        self.q = q
        self.dual_exponent = INFINITY if q == 1 else 1 if q >= INFINITE_Q else q / (q - 1)
        if q != 2 and q != 1:
            for g in range(self.whole.runs):
                widest = max(widest, size_of(&self.whole, g))
            self.tiles = self.doubles(POWER_TILES * tile_size(widest))

    cdef double* measure(self, const Forest* forest, const double* x, double q) noexcept nogil:
        """‖x_g‖_q of each group, in the scratch."""
        cdef Py_ssize_t g
        if q == 2:
            for g in range(forest.runs):
                self.scratch[g] = euclidean_norm(x + forest.starts[g], size_of(forest, g))
        else:
            block_norms(forest, x, q, self.scratch, self.tiles)
        return self.scratch

    cdef double value(self, const double* x) except? -1 nogil:
        if self.q == 2:
            return Tree.value(self, x)
        cdef const double* norms = self.measure(&self.forest, x, self.q)
        cdef double result = dot(norms, self.forest.weights, self.forest.runs)
        return result + self.l1 * absolute_sum(x, self.live.count * self.k) if self.l1 else result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        if self.q == 2:
            return Tree.prox(self, x, tau)
        cdef const Forest* forest = &self.forest
        cdef Py_ssize_t g
        cdef double* entries
        if self.l1:
            soft_threshold(x, x, tau * self.l1, self.live.count * self.k)
        if self.q == 1:
            for g in range(forest.runs):
                entries = x + forest.starts[g]
                soft_threshold(entries, entries, tau * forest.weights[g], size_of(forest, g))
            return 0
        cdef double* duals = self.measure(forest, x, self.dual_exponent)
        for g in range(forest.runs):
            if duals[g] <= tau * forest.weights[g]:
                memset(x + forest.starts[g], 0, size_of(forest, g) * sizeof(double))
            if not 0 < tau * forest.weights[g] < duals[g]:
                duals[g] = 0
        if self.q < INFINITE_Q:
            self.multiplier = power_prox(forest, x, tau, self.q, duals, self.tiles)
        else:
            self.multiplier = maximum_prox(forest, x, tau, duals, self.tiles)
        return 0

    cdef double dual_norm(self, const double* v) except -1 nogil:
        if self.l1:
            return Penalty.dual_norm(self, v)
        cdef const double* duals = self.measure(&self.forest, v, self.dual_exponent)
        cdef Py_ssize_t g
        cdef double largest = 0
        for g in range(self.forest.runs):
            if duals[g] > largest * self.forest.weights[g]:
                largest = max(largest, duals[g] / self.forest.weights[g])
        return largest

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        # Whole groups live or die, so that each bound t_g keeps its place.
        cdef double* largest = self.spare()
        cdef const Py_ssize_t* starts = self.nesting.forest.starts
        cdef Py_ssize_t g, size
        cdef bint exceeds
        write_excess(largest, gradient.centre, gradient.radius, lam * self.l1, self.n * self.k)
        cdef const double* duals = self.measure(&self.whole, largest, self.dual_exponent)
        for g in range(self.whole.runs):
            size, exceeds = starts[g + 1] - starts[g], duals[g] > lam * self.whole.weights[g]
            if size == 1:
                alive[starts[g]] |= exceeds
            elif exceeds or memchr(alive + starts[g], 1, size):
                memset(alive + starts[g], 1, size)
        return 0

    def norms(self, cnp.ndarray x not None):
        """‖x_g‖_q of each group that is not empty, for n·k contiguous doubles."""
        cdef cnp.npy_intp count = self.whole.runs
        cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, &count, cnp.NPY_DOUBLE, 0)
        cdef const double* norms = self.measure(&self.whole, doubles_of(x), self.q)
        memcpy(cnp.PyArray_DATA(result), norms, count * sizeof(double))
        return result

    def sparse_proximal(self, v, double cut, double tau):
        """`proximal` of n·k doubles thresholded at cut, and its L1 norm and value as a vector."""
        cdef cnp.npy_intp two = 2, size = self.n * self.k
        cdef cnp.ndarray x = cnp.PyArray_NewCopy(<cnp.ndarray?> v, cnp.NPY_CORDER)
        cdef cnp.ndarray sums = cnp.PyArray_EMPTY(1, &two, cnp.NPY_DOUBLE, 0)
        cdef double* entries = doubles_of(x)
        cdef double* figures = <double*> cnp.PyArray_DATA(sums)
        with nogil:
            soft_threshold(entries, entries, cut, size)
            self.prox(entries, tau)
            figures[0], figures[1] = absolute_sum(entries, size), self.value(entries)
        return x, sums

    cdef int lift(self, const double* x, double* t) except -1 nogil:
        cdef Py_ssize_t g
        memset(t, 0, self.live.count * sizeof(double))
        for g in range(self.forest.runs):
            t[place_of(self, g)] = euclidean_norm(
                x + self.forest.starts[g], size_of(&self.forest, g)
            )
        return 0

    cdef double lifted_value(self, const double* t) except? -1 nogil:
        cdef Py_ssize_t g
        cdef double result = 0
        for g in range(self.forest.runs):
            result += self.forest.weights[g] * t[place_of(self, g)]
        return result

    cdef int lifted_prox(self, double* x, double* t, double tau) except -1 nogil:
        cdef Py_ssize_t g, place
        for g in range(self.forest.runs):
            place = place_of(self, g)
            t[place] = project_on_cone(
                x + self.forest.starts[g], size_of(&self.forest, g),
                t[place] - tau * self.forest.weights[g],
            )
        return 0


cdef inline Py_ssize_t place_of(Groups groups, Py_ssize_t g) noexcept nogil:
    """The position of the group's first feature."""
    return groups.forest.starts[g] if groups.k == 1 else groups.forest.starts[g] // groups.k


cdef inline double project_on_cone(double* x, Py_ssize_t size, double t) noexcept nogil:
    """Project (x, t) on ‖x‖₂ ≤ t: x in place, and t returned."""
    cdef double norm = euclidean_norm(x, size)
    cdef double bound = max(0.5 * (max(norm, t) + t), 0.), kept
    cdef Py_ssize_t i
    # No branch on the data: the three cases are a toss-up. Adding 0 turns -0 into 0.
    if size == 1:
        x[0] = copysign(min(norm, bound), x[0]) + 0.
        return bound
    kept = min(bound, norm) / max(norm, 5e-324)
    for i in range(size):
        x[i] = x[i] * kept + 0.
    return bound


def project_on_cones(cnp.ndarray u not None, cnp.ndarray v not None, cnp.ndarray starts=None):
    """The projection of each (block of u, entry of v) on its cone, as new arrays.

    Both are contiguous doubles. The blocks lie between the intp `starts`, or are of equal size.
    """
    cdef cnp.ndarray x = cnp.PyArray_NewCopy(u, cnp.NPY_CORDER)
    cdef cnp.ndarray t = cnp.PyArray_NewCopy(v, cnp.NPY_CORDER)
    cdef double* entries = doubles_of(x)
    cdef double* bounds = doubles_of(t)
    cdef const Py_ssize_t* cuts = NULL
    cdef Py_ssize_t g, count = t.shape[0], size = cnp.PyArray_SIZE(x) // max(count, 1)
    if starts is not None:
        cuts = indices_of(starts)
    for g in range(count):
        if cuts:
            size = cuts[g + 1] - cuts[g]
        bounds[g] = project_on_cone(entries, size, bounds[g])
        entries += size
    return x, t
