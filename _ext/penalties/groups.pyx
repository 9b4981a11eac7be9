"""Disjoint, consecutive groups under any Lq norm, and their lifted form."""

cimport numpy as cnp
from libc.math cimport copysign, fabs
from libc.string cimport memchr, memset

from slep._ext.penalties.nesting cimport Nesting
from slep._ext.penalties.norms cimport LQ_SCRATCH, dual_exponent, lq_exceeds, lq_norm, lq_prox
from slep._ext.penalties.penalty cimport Box, Penalty
from slep._ext.penalties.tree cimport Tree
from slep._ext.simd.boxes cimport write_excess
from slep._ext.simd.forests cimport Forest
from slep._ext.simd.vectors cimport absolute_sum, soft_threshold

cnp.import_array()


cdef class Groups(Tree):
    """l1·Σ|x| + Σ w_g·‖x_g‖_q over `nesting.blocks`: a tree in which node g is run g.

    `multiplier` is what `lq_prox` returned for the last group. The lifted form needs q = 2.
    """

    cdef readonly double q, multiplier
    cdef double* group_scratch

    def __init__(self, Nesting blocks not None, Py_ssize_t k=1, double q=2, double l1=0):
        cdef Py_ssize_t g, widest = 0
        self.plant(blocks, k, l1)
        self.q = q
        if q != 2:
            for g in range(self.whole.runs):
                widest = max(widest, size_of(&self.whole, g))
            self.group_scratch = self.doubles(LQ_SCRATCH * widest)

    cdef double value(self, const double* x) except? -1 nogil:
        if self.q == 2:
            return Tree.value(self, x)
        cdef Py_ssize_t g
        cdef double result = self.l1 * absolute_sum(x, self.live.count * self.k)
        for g in range(self.forest.runs):
            result += self.forest.weights[g] * norm_of(&self.forest, g, x, self.q)
        return result

    cdef int prox(self, double* x, double tau) except -1 nogil:
        if self.q == 2:
            return Tree.prox(self, x, tau)
        cdef Py_ssize_t g
        if self.l1:
            soft_threshold(x, x, tau * self.l1, self.live.count * self.k)
        for g in range(self.forest.runs):
            self.multiplier = lq_prox(
                x + self.forest.starts[g], size_of(&self.forest, g), tau * self.forest.weights[g],
                self.q, self.group_scratch,
            )
        return 0

    cdef double dual_norm(self, const double* v) except -1 nogil:
        if self.l1:
            return Penalty.dual_norm(self, v)
        cdef Py_ssize_t g
        cdef double ratio, largest = 0, exponent = dual_exponent(self.q)
        for g in range(self.forest.runs):
            if exceeds(&self.forest, g, v, exponent, largest):
                ratio = norm_of(&self.forest, g, v, exponent) / self.forest.weights[g]
                largest = max(largest, ratio)
        return largest

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        # Whole groups live or die, so that each bound t_g keeps its place.
        cdef double* largest = self.spare()
        cdef double exponent = dual_exponent(self.q)
        cdef const Py_ssize_t* starts = self.nesting.forest.starts
        cdef Py_ssize_t g, size
        write_excess(largest, gradient.centre, gradient.radius, lam * self.l1, self.n * self.k)
        for g in range(self.whole.runs):
            size = starts[g + 1] - starts[g]
            if size == 1:
                alive[starts[g]] |= exceeds(&self.whole, g, largest, exponent, lam)
            elif memchr(alive + starts[g], 1, size) or exceeds(
                &self.whole, g, largest, exponent, lam
            ):
                memset(alive + starts[g], 1, size)
        return 0

    def norms(self, cnp.ndarray x not None):
        """‖x_g‖_q of each group that is not empty, for n·k contiguous doubles."""
        cdef cnp.npy_intp g, count = self.whole.runs
        cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, &count, cnp.NPY_DOUBLE, 0)
        for g in range(count):
            (<double*> cnp.PyArray_DATA(result))[g] = norm_of(
                &self.whole, g, <double*> cnp.PyArray_DATA(x), self.q
            )
        return result

    def sparse_proximal(self, v, double cut, double tau):
        """`proximal` of n·k doubles thresholded at cut, and its L1 norm and value as a vector."""
        cdef cnp.npy_intp two = 2, size = self.n * self.k
        cdef cnp.ndarray x = cnp.PyArray_NewCopy(<cnp.ndarray?> v, cnp.NPY_CORDER)
        cdef cnp.ndarray sums = cnp.PyArray_EMPTY(1, &two, cnp.NPY_DOUBLE, 0)
        cdef double* entries = <double*> cnp.PyArray_DATA(x)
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
            t[place_of(self, g)] = norm_of(&self.forest, g, x, 2)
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


cdef inline Py_ssize_t size_of(const Forest* forest, Py_ssize_t g) noexcept nogil:
    return forest.starts[g + 1] - forest.starts[g]


cdef inline Py_ssize_t place_of(Groups groups, Py_ssize_t g) noexcept nogil:
    """The position of the group's first feature."""
    return groups.forest.starts[g] if groups.k == 1 else groups.forest.starts[g] // groups.k


cdef inline double norm_of(
    const Forest* forest, Py_ssize_t g, const double* x, double q
) noexcept nogil:
    return norm(x + forest.starts[g], size_of(forest, g), q)


cdef inline double norm(const double* x, Py_ssize_t size, double q) noexcept nogil:
    return fabs(x[0]) if size == 1 else lq_norm(x, size, q)


cdef inline bint exceeds(
    const Forest* forest, Py_ssize_t g, const double* x, double q, double level
) noexcept nogil:
    cdef Py_ssize_t size = size_of(forest, g)
    x, level = x + forest.starts[g], level * forest.weights[g]
    return fabs(x[0]) > level if size == 1 else lq_exceeds(x, size, q, level)


cdef inline double project_on_cone(double* x, Py_ssize_t size, double t) noexcept nogil:
    """Project (x, t) on ‖x‖₂ ≤ t: x in place, and t returned."""
    cdef double length = norm(x, size, 2)
    cdef double bound = max(0.5 * (max(length, t) + t), 0.), kept
    cdef Py_ssize_t i
    # No branch on the data: the three cases are a toss-up. Adding 0 turns -0 into 0.
    if size == 1:
        x[0] = copysign(min(length, bound), x[0]) + 0.
        return bound
    kept = min(bound, length) / max(length, 5e-324)
    for i in range(size):
        x[i] = x[i] * kept + 0.
    return bound


def project_on_cones(cnp.ndarray u not None, cnp.ndarray v not None, cnp.ndarray starts=None):
    """The projection of each (block of u, entry of v) on its cone, as new arrays.

    Both are contiguous doubles. The blocks lie between the intp `starts`, or are of equal size.
    """
    cdef cnp.ndarray x = cnp.PyArray_NewCopy(u, cnp.NPY_CORDER)
    cdef cnp.ndarray t = cnp.PyArray_NewCopy(v, cnp.NPY_CORDER)
    cdef double* entries = <double*> cnp.PyArray_DATA(x)
    cdef double* bounds = <double*> cnp.PyArray_DATA(t)
    cdef const Py_ssize_t* cuts = NULL
    cdef Py_ssize_t g, count = t.shape[0], size = cnp.PyArray_SIZE(x) // max(count, 1)
    if starts is not None:
        cuts = <const Py_ssize_t*> cnp.PyArray_DATA(starts)
    for g in range(count):
        if cuts:
            size = cuts[g + 1] - cuts[g]
        bounds[g] = project_on_cone(entries, size, bounds[g])
        entries += size
    return x, t
