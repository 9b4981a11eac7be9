"""A box around the gradient Âᵀr, from a few earlier gradients and no pass over A.

Keep unit residuals q_i with their gradients Âᵀq_i. For any coefficients c, Cauchy and Schwarz give

    |Â_jᵀr - Σ c_i·Â_jᵀq_i| ≤ ‖Â_j‖·‖r - Σ c_i·q_i‖,

so c is fitted by least squares, task by task. The gradients are kept as the cosines
Â_jᵀq_i/‖Â_j‖, which single precision holds to a known absolute error at any scale of the data.

Some gradients may come from a coarse copy Ã. That adds ‖Â_j - Ã_j‖·‖Σ c_i·q_i‖, summed over those.
To keep this small, they are taken of the residual's difference from the last exact one.

A column of s entries meets only s entries of the remainder v = r - Σ c_i·q_i. For any t, their
squares add up to at most s·t² + Σ max(v_i² - t², 0), which may be the smaller of the two distances:
a quarter at 50 entries in 10,000. The best t is the s-th largest |v_i|.
"""

cimport cython
from libc.math cimport fabs, sqrt
from libc.string cimport memcpy

from slep._ext.core.layout cimport rows_of
from slep._ext.core.thread_pool cimport Part
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.coarse cimport CoarseCopy
from slep._ext.designs.design cimport Design
from slep._ext.penalties.penalty cimport Box
from slep._ext.simd.boxes cimport (
    combine_cosines, narrow_box, squared_tail, store_cosines, widen_box, write_box
)
from slep._ext.simd.vectors cimport (
    add_scaled, dot, largest_difference, largest_magnitude, scale_and_shift, squared_distance
)
from slep._ext.tuning cimport BOUND_COEFFICIENT_NS, BOUND_RESIDUAL_NS, BOUND_TASK_NS

cdef enum:
    CAPACITY = 8

# The error of a sum of CAPACITY products in single precision, relative to Σ|c_i|. It dwarfs the
# rounding of the products with Â, in double precision.
cdef double ROUNDING = 1e-6
# The usual error of a coarse column, relative to its norm. It only steers the fit.
cdef double COARSENESS = 0.0095
# Below this a length is not to be trusted, as its square underflows.
cdef double TINY = 1e-150


@cython.final
cdef class GradientBound(Workspace):
    """`remember` each full gradient; then `fit` a residual, and draw the `box`.

    A distance has `metrics` parts: each task's Euclidean one and then, with `peaks` and a sparse
    Â, each task's largest entry. It keeps up to `capacity` gradients. Unless it `owns_box`, the
    caller lends it the memory for one, by `place_box`.
    """

    def __init__(
        self, Design design not None, bint peaks=False, Py_ssize_t capacity=CAPACITY,
        bint owns_box=True,
    ):
        cdef Py_ssize_t entry, k = design.k, size = design.n * k
        self.design, self.capacity = design, min(max(capacity, 2), CAPACITY)
        self.norms = self.hold_doubles(design.norms())
        self.cost = (
            BOUND_COEFFICIENT_NS * size + BOUND_RESIDUAL_NS * design.length + BOUND_TASK_NS * k
        )
        # What varies by task is repeated over `period` entries, so that the loops run flat.
        self.period = k * (16 if k > 16 else 256 // k // 16 * 16)
        self.residuals = self.doubles(self.capacity * design.length)
        self.cosines = <float*> self.reserve(self.capacity * size * sizeof(float))
        self.gram = self.doubles(k * CAPACITY * CAPACITY)
        self.lengths = self.doubles(k)
        self.metrics = k
        if peaks and design.matrix.sparse and design.centre == NULL:
            self.metrics, self.widths = 2 * k, <float*> self.reserve(size * sizeof(float))
            self.cuts, self.tails, self.spreads = self.doubles(k), self.doubles(k), self.doubles(k)
            for entry in range(size):
                self.widths[entry] = <float> sqrt(design.matrix.sizes[entry // k] + 0.01)
            self.usual_size = design.matrix.entries / <double> design.n
        self.distances = self.doubles(self.metrics)
        self.coarse_lengths = self.zeros(k)
        self.is_coarse = <bint*> self.zeros(CAPACITY)
        self.newest = self.newest_exact = -1
        self.remainder = self.doubles(design.length)
        self.weights = <float*> self.reserve(CAPACITY * self.period * sizeof(float))
        self.tiled = self.doubles(6 * self.period)
        if owns_box:
            self.place_box(self.doubles(size), self.doubles(size))

    cdef void place_box(self, double* centre, double* radius) noexcept nogil:
        """In n x k entries each, which `remember_coarsely` and `draw_box` overwrite."""
        self.centre, self.radius, self.box = centre, radius, Box(centre, radius)

    cdef void remember(self, const double* r, const double* gradient) noexcept nogil:
        """Keep r and the whole of Âᵀr."""
        self.passes += 1
        self.keep(r, gradient, False)
        self.newest_exact = self.newest

    cdef int remember_coarsely(self, const double* r) except -1 nogil:
        """Learn about r from a pass over the coarse copy, which is made on first use.

        The design must be dense, and an exact gradient must have been remembered.
        """
        cdef const double* exact = self.residuals + self.newest_exact * self.design.length
        cdef Py_ssize_t task, start, count
        if self.coarse is None:
            with gil:
                self.coarse = CoarseCopy.of(self.design, self.norms)
        for task in range(self.design.k):
            start, count = self.design.layout.starts[task], rows_of(self.design.layout, task).count
            add_scaled(
                self.remainder + start, r + start, -dot(r + start, exact + start, count),
                exact + start, count,
            )
        self.coarse.correlate(self.remainder, self.centre)
        self.coarse_passes += 1
        self.keep(self.remainder, self.centre, True)
        return 0

    cdef void keep(self, const double* r, const double* gradient, bint coarse) noexcept nogil:
        """In place of the oldest pair, but never of the last exact one."""
        cdef Py_ssize_t task, other, start, count, i, k = self.design.k
        cdef Py_ssize_t slot = (self.newest + 1) % self.capacity, length = self.design.length
        cdef Py_ssize_t size = self.design.n * k
        if coarse and slot == self.newest_exact:
            slot = (slot + 1) % self.capacity
        cdef double* unit = self.residuals + slot * length
        cdef double* gram
        cdef double norm
        self.newest, self.kept, self.is_coarse[slot] = slot, max(self.kept, slot + 1), coarse
        for task in range(k):
            start, count = self.design.layout.starts[task], rows_of(self.design.layout, task).count
            norm = sqrt(dot(r + start, r + start, count))
            self.tiled[task] = 1 / norm if norm > TINY else 0
            scale_and_shift(unit + start, r + start, self.tiled[task], 0, count)
            gram = self.gram + task * CAPACITY * CAPACITY
            for other in range(self.kept):
                norm = dot(unit + start, self.residuals + other * length + start, count)
                if coarse and self.is_coarse[other]:
                    norm *= 1 + COARSENESS * COARSENESS
                gram[slot * CAPACITY + other] = norm
                gram[other * CAPACITY + slot] = norm
        for i in range(k, self.period):
            self.tiled[i] = self.tiled[i - k]
        store_cosines(
            self.cosines + slot * size, gradient, self.norms, self.tiled, size, self.period
        )

    cdef void fit(self, const double* r) noexcept nogil:
        """Set `distances`: how far r is from the span of the kept residuals, rounding included."""
        cdef Py_ssize_t task
        memcpy(self.remainder, r, self.design.length * sizeof(double))
        for task in range(self.design.k):
            self.fit_task(r, task)

    cdef void fit_task(self, const double* r, Py_ssize_t task) noexcept nogil:
        cdef Py_ssize_t i, copy, k = self.design.k, length = self.design.length
        cdef Py_ssize_t start = self.design.layout.starts[task]
        cdef Py_ssize_t count = rows_of(self.design.layout, task).count
        cdef double* remainder = self.remainder + start
        cdef double[CAPACITY] c
        cdef double norm = sqrt(dot(r + start, r + start, count)) + TINY, spread = norm
        for i in range(self.kept):
            c[i] = dot(self.residuals + i * length + start, r + start, count)
        solve_normal_equations(self.gram + task * CAPACITY * CAPACITY, c, self.kept)
        for i in range(self.kept):
            if self.is_coarse[i]:
                add_scaled(remainder, remainder, -c[i], self.residuals + i * length + start, count)
        if self.coarse is not None:
            self.coarse_lengths[task] = sqrt(squared_distance(r + start, remainder, count))
        for i in range(self.kept):
            if not self.is_coarse[i]:
                add_scaled(remainder, remainder, -c[i], self.residuals + i * length + start, count)
            spread += fabs(c[i])
            for copy in range(self.period // k):
                self.weights[i * self.period + copy * k + task] = <float> (c[i] / norm)
        self.lengths[task] = norm
        spread = ROUNDING * spread + TINY
        self.distances[task] = sqrt(dot(remainder, remainder, count)) + spread
        if self.widths:
            self.distances[k + task] = largest_magnitude(remainder, count)
            self.cut_tail(remainder, count, task)
            self.spreads[task] = spread

    cdef void cut_tail(self, const double* v, Py_ssize_t count, Py_ssize_t task) noexcept nogil:
        """Lower t from the largest |v_i| for as long as that helps a usual column."""
        cdef double cut = self.distances[self.design.k + task], tail = 0, lower, longer
        while True:
            lower = 0.75 * cut
            longer = squared_tail(v, lower, count)
            if not self.usual_size * (cut * cut - lower * lower) > 1.05 * (longer - tail) + TINY:
                break
            cut, tail = lower, longer
        self.cuts[task], self.tails[task] = cut, tail

    cdef double distance(self, const double* a, const double* b, Py_ssize_t metric) noexcept nogil:
        """One part of the distance between two residuals."""
        cdef Py_ssize_t task = metric % self.design.k, start = self.design.layout.starts[task]
        cdef Py_ssize_t count = rows_of(self.design.layout, task).count
        if metric == task:
            return sqrt(squared_distance(a + start, b + start, count))
        return largest_difference(a + start, b + start, count)

    cdef double coarse_distance(self, Py_ssize_t task) noexcept nogil:
        """Roughly what the coarse gradients add to the task's distance."""
        return COARSENESS * self.coarse_lengths[task]

    cdef int draw_box(self, const double* reach) except -1 nogil:
        """Make `box` hold Âᵀr for each r within `reach`, in each metric, of the one last fitted."""
        cdef Py_ssize_t i, k = self.design.k, size = self.design.n * k
        cdef double* lengths = self.tiled
        cdef double* distances = self.tiled + self.period
        cdef double* coarse_lengths = self.tiled + 2 * self.period
        cdef double* margins = self.tiled + 3 * self.period
        cdef double* cuts = self.tiled + 4 * self.period
        cdef double* tails = self.tiled + 5 * self.period
        for i in range(self.period):
            if self.widths:
                margins[i] = self.spreads[i] + reach[k + i] if i < k else margins[i - k]
                cuts[i] = self.cuts[i] if i < k else cuts[i - k]
                tails[i] = self.tails[i] if i < k else tails[i - k]
            coarse_lengths[i] = self.coarse_lengths[i] if i < k else coarse_lengths[i - k]
            lengths[i] = self.lengths[i] if i < k else lengths[i - k]
            distances[i] = self.distances[i] + reach[i] if i < k else distances[i - k]
        return self.design.pool.divide(
            write_some, <void*> self, size, self.period, self.cost / 2, self.period // 2
        )

    cdef void write_period(
        self, Py_ssize_t start, Py_ssize_t count, float* combined
    ) noexcept nogil:
        cdef const double* norms = self.norms + start
        cdef double* centre = self.centre + start
        cdef double* radius = self.radius + start
        combine_cosines(
            combined, self.cosines + start, self.design.n * self.design.k, self.weights,
            self.period, self.kept, count,
        )
        write_box(centre, radius, combined, norms, self.tiled, self.tiled + self.period, count)
        if self.coarse is not None:
            widen_box(
                radius, norms, self.coarse.errors + start, self.tiled + 2 * self.period, count
            )
        elif self.widths:
            narrow_box(
                radius, norms, self.widths + start, self.tiled + 3 * self.period,
                self.tiled + 4 * self.period, self.tiled + 5 * self.period, count,
            )


cdef int write_some(void* bound, Part part) except -1 nogil:
    cdef Py_ssize_t count, start = part.first, stop = part.first + part.count
    while start < stop:
        count = min((<GradientBound> bound).period, stop - start)
        (<GradientBound> bound).write_period(start, count, <float*> part.own)
        start += count
    return 0


cdef void solve_normal_equations(const double* gram, double* c, Py_ssize_t size) noexcept nogil:
    """Solve (gram + ROUNDING²·I)·c = c by elimination; the ridge is the price of a large c.

    Any finite c gives a true bound, so a pivot lost to rounding is simply raised.
    """
    cdef double[CAPACITY * CAPACITY] upper
    cdef double factor, ridge = ROUNDING * ROUNDING
    cdef Py_ssize_t i, j, row
    memcpy(upper, gram, sizeof(upper))
    for i in range(size):
        upper[i * CAPACITY + i] = max(upper[i * CAPACITY + i], 0.) + ridge
        for row in range(i + 1, size):
            factor = upper[i * CAPACITY + row] / upper[i * CAPACITY + i]
            c[row] -= factor * c[i]
            for j in range(row, size):
                upper[row * CAPACITY + j] -= factor * upper[i * CAPACITY + j]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            c[i] -= upper[i * CAPACITY + j] * c[j]
        c[i] /= upper[i * CAPACITY + i]
