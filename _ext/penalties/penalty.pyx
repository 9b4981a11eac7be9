"""What every penalty provides."""

cimport numpy as cnp
from libc.math cimport INFINITY
from libc.string cimport memcpy

from slep._ext.core.features cimport Features, every_feature
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.vectors cimport dot, largest_magnitude, scale_and_shift

cnp.import_array()


cdef class Penalty(Workspace):
    """A convex function Ω of an n x k matrix in C order, one row per feature.

    It knows neither the loss nor λ. It holds scratch memory, so it serves one thread at a time.

    Solvers work on the *live* features alone. After `restrict(live)`, every vector but those of
    `screen` holds only their rows, in order, and the other rows count as 0.

    `screens` says whether `screen` is implemented, and `screen_cost` gives its rough nanoseconds
    where it takes more than a pass over the box.

    A ball (`is_ball`) is the indicator of a set: its value is 0, its proximal step ignores tau, and
    that step leaves in `threshold` the tau at which the ball's norm has the same proximal point.
    """

    def __init__(self, Py_ssize_t n, Py_ssize_t k=1):
        self.n = n
        self.k = k
        self.live = every_feature(n)

    cdef int restrict(self, Features live) except -1 nogil:
        """`live` is every feature or a set left by `screen`; it is borrowed until the next call."""
        self.live = live
        return 0

    cdef double value(self, const double* x) except? -1 nogil:
        raise NotImplementedError

    cdef int prox(self, double* x, double tau) except -1 nogil:
        """Replace x by argmin_u ½‖u - x‖² + tau·Ω(u)."""
        raise NotImplementedError

    cdef double dual_norm(self, const double* v) except -1 nogil:
        """The least tau whose proximal point of v is 0, rounded up; Inf if there is none."""
        return self.dual_norm_above(v, 0)

    cdef double dual_norm_above(self, const double* v, double tau) except -1 nogil:
        """max(tau, dual_norm(v)) for any seminorm, to a relative 1e-12, from its proximal step.

        ⟨v, u⟩/Ω(u) is at most the dual norm for every u. With u the proximal point at tau it is
        Newton's step on ‖u‖, which is convex in tau, so it rises to the root (Dinkelbach, 1967).
        """
        cdef Py_ssize_t size = self.live.count * self.k
        cdef double* u = self.spare()
        cdef double largest, value, ratio, margin = 0
        while True:
            memcpy(u, v, size * sizeof(double))
            self.prox(u, tau)
            largest = largest_magnitude(u, size)
            if largest < 1e-300:
                return tau
            scale_and_shift(u, u, 1 / largest, 0, size)
            value = self.value(u)
            if not 0 < value < INFINITY:
                return INFINITY
            ratio = dot(v, u, size) / value
            # An iterative step may leave a u that is only its own error, and no way up.
            if margin and not ratio > tau * (1 + 10 * margin):
                margin = max(4 * margin, 1e-12)
            margin = max(margin, 1e-14)
            tau = max(tau, ratio) * (1 + margin) + 1e-305

    cdef double* spare(self) except NULL nogil:
        """n·k entries for `dual_norm` and `screen`, allocated on first use."""
        if self.spare_entries == NULL:
            with gil:
                self.spare_entries = self.doubles(self.n * self.k)
        return self.spare_entries

    cdef int screen(self, Box gradient, double lam, unsigned char* alive) except -1 nogil:
        """Set alive[j] = 1 for every feature j that may become non-zero; never clear one.

        The features left at 0 get this promise. Let s be any point that is 0 on them, and g any
        gradient that is in the box on them. Then the proximal point of s - g/L at tau = lam/L is
        0 on them, for every L and every larger lam, whatever s and g are on the other features.
        """
        raise NotImplementedError

    cdef int record(self) except -1 nogil:
        """Called when the last proximal point is accepted as an iterate. Most keep no record."""
        return 0

    # A penalty that `has_faces` is a weighted sum of absolute values: of entries, and of the
    # differences along the edges of a graph.

    cdef Py_ssize_t count_edges(self) except -1 nogil:
        """At least the edges between live entries."""
        raise NotImplementedError

    cdef int find_face(self, const double* x, Face* face) except -1 nogil:
        """Describe the face on which x lies."""
        raise NotImplementedError

    # The lifted form of a sum of norms is Σ w_g t_g subject to ‖x_g‖ ≤ t_g. The vector t has one
    # entry per live feature: t_g stands at the first feature of group g, and the rest are 0.

    cdef int lift(self, const double* x, double* t) except -1 nogil:
        """Set t to the least bounds on x."""
        raise NotImplementedError

    cdef double lifted_value(self, const double* t) except? -1 nogil:
        raise NotImplementedError

    cdef int lifted_prox(self, double* x, double* t, double tau) except -1 nogil:
        """Replace (x, t) by the projection of (x, t - tau·w) on the cones ‖x_g‖ ≤ t_g."""
        raise NotImplementedError

    # From Python, on all features. The arrays are doubles, n·k of them.

    def evaluate(self, x):
        """Ω(x)."""
        cdef cnp.ndarray entries = whole(self, x, 0)
        return self.value(<double*> cnp.PyArray_DATA(entries))

    def proximal(self, v, double tau):
        """The proximal point of tau·Ω at v, as a new array of v's shape."""
        cdef cnp.ndarray x = whole(self, v, cnp.NPY_ARRAY_ENSURECOPY)
        with nogil:
            self.prox(<double*> cnp.PyArray_DATA(x), tau)
        return x

    def dual(self, v):
        """The least tau with `proximal(v, tau)` = 0."""
        cdef cnp.ndarray entries = whole(self, v, 0)
        cdef double result
        with nogil:
            result = self.dual_norm(<double*> cnp.PyArray_DATA(entries))
        return result


cdef cnp.ndarray whole(Penalty penalty, x, int flags):
    """x in C order, with the penalty set to read all of it."""
    cdef cnp.ndarray entries = cnp.PyArray_FROM_OTF(
        x, cnp.NPY_DOUBLE, cnp.NPY_ARRAY_IN_ARRAY | flags
    )
    if cnp.PyArray_SIZE(entries) != penalty.n * penalty.k:
        raise ValueError(f"{entries.size} entries given to a {penalty.n} x {penalty.k} penalty")
    if penalty.live.index != NULL:
        penalty.restrict(every_feature(penalty.n))
    return entries
