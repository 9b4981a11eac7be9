"""The Gram matrix under a loss that couples its tasks, as the multinomial loss does its classes.

Each sample's Hessian is a Laplacian. So the k x k part for two features a and b is one too, with
the links Σ link·a·b: a product of the columns for each pair of classes. Minimising the intercepts
out takes M_a·L⁺·M_b off it, where M_a is that part for a and a column of ones, and L for two such.
"""

cimport cython
from libc.string cimport memcpy, memset

from slep._ext.certified.inner.gram cimport Gram, damped
from slep._ext.core.features cimport Features
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.laplacian cimport factor_laplacian, solve_laplacian
from slep._ext.core.layout cimport Column
from slep._ext.core.padding cimport padded
from slep._ext.simd.columns cimport scatter
from slep._ext.simd.panels cimport PANEL, correlate_panel
from slep._ext.simd.vectors cimport add_scaled, scale_and_shift, total
from slep._ext.tuning cimport GRAM_CLASSES, GRAM_PANELS_PER_CLASS, GRAM_SAMPLES_PER_ROW

# Taking the intercepts off may lose this share of the diagonal, which is raised by it.
cdef double ROUNDING = 1e-13


@cython.final
cdef class ClassGram(Gram):
    """`panel` has the links of PANEL pairs of classes in each of its `panels`.

    `links` is the factor of L. `moments` has M for each feature that has slots, once centred, and
    `shifts` has M·L⁺ for the feature in hand.
    """

    def __init__(self, state):
        Gram.__init__(self, state)
        self.panels = padded(state.k * (state.k - 1) // 2, PANEL) // PANEL

    cdef int prepare(self) except -1:
        cdef Py_ssize_t n = self.state.n, k = self.state.k, m = self.state.design.matrix.m
        self.panel = self.zeros(self.panels * m * PANEL)
        self.features, self.moments = self.integers(n), self.doubles(n * k * k)
        self.links, self.shifts = self.doubles(k * k), self.doubles(2 * k * k)
        self.pairs = self.doubles(self.panels * n * PANEL)
        return 0

    cdef bint pays(self) noexcept nogil:
        """A small problem's answer does not depend on m, so weights and repeated rows agree."""
        cdef Py_ssize_t count = self.state.live.count, k = self.state.k
        return (
            count * self.panels < GRAM_PANELS_PER_CLASS * k and k <= GRAM_CLASSES
            and GRAM_SAMPLES_PER_ROW * count * k < max(self.state.design.matrix.m, 200)
        )

    cdef int freeze(self) except -1 nogil:
        cdef Py_ssize_t i, task, other, pair = 0, k = self.state.k, m = self.state.design.matrix.m
        cdef double* lane
        if self.panel == NULL:
            with gil:
                self.prepare()
        for task in range(k):
            for other in range(task + 1, k):
                self.state.loss.link(task, other, self.column)
                self.links[task * k + other] = total(self.column, m)
                lane = self.panel + pair // PANEL * m * PANEL + pair % PANEL
                for i in range(m):
                    lane[i * PANEL] = self.column[i]
                pair += 1
        factor_laplacian(self.links, k)
        return 0

    cdef int extend(self, Py_ssize_t first) except -1 nogil:
        cdef Py_ssize_t slot, last, other, count = 0, k = self.state.k
        cdef double due = 0
        for slot in range(self.count):
            if self.entries[slot] % k == 0:
                self.features[count] = self.entries[slot] // k
                count += 1
        cdef const Column* columns = self.state.design.columns.fetch(Features(self.features, count))
        for last in range(first // k, count):
            self.measure(columns, last)
            for other in range(last + 1):
                self.set_rows(last, other)
            poll_interrupt(&due)
        return 0

    cdef int measure(self, const Column* columns, Py_ssize_t last) except -1 nogil:
        """The moments and shifts of the last column, once centred, and its `pairs` with each."""
        cdef Py_ssize_t part, task, j = self.features[last]
        cdef Py_ssize_t k = self.state.k, m = self.state.design.matrix.m
        cdef Column centred = Column(self.column, NULL, m)
        cdef const double* values = columns[last].values
        cdef double* moments = self.moments + j * k * k
        if columns[last].rows:
            memset(self.column, 0, m * sizeof(double))
            scatter(columns[last], 1, self.column)
            values = self.column
        scale_and_shift(self.column, values, 1, -self.centre(j), m)
        if self.state.loss.has_intercept:
            for part in range(self.panels):
                correlate_panel(
                    &centred, 1, NULL, self.panel + part * m * PANEL, self.pairs + part * PANEL
                )
            self.spread(self.pairs, PANEL, moments)
            memcpy(self.shifts, moments, k * k * sizeof(double))
            for task in range(k):
                solve_laplacian(self.links, self.shifts + task * k, k)
        for part in range(self.panels):
            correlate_panel(
                columns, last + 1, self.column, self.panel + part * m * PANEL,
                self.pairs + part * (last + 1) * PANEL,
            )
        return 0

    cdef inline double centre(self, Py_ssize_t j) noexcept nogil:
        return self.state.design.centre[j * self.state.k] if self.state.loss.has_intercept else 0

    cdef void spread(self, const double* links, Py_ssize_t step, double* out) noexcept nogil:
        """The Laplacian of these links, whose panels lie `step` apart."""
        cdef Py_ssize_t task, other, pair = 0, k = self.state.k
        cdef double link
        memset(out, 0, k * k * sizeof(double))
        for task in range(k):
            for other in range(task + 1, k):
                link = links[pair // PANEL * step + pair % PANEL]
                out[task * k + other] = out[other * k + task] = -link
                out[task * k + task] += link
                out[other * k + other] += link
                pair += 1

    cdef void set_rows(self, Py_ssize_t last, Py_ssize_t other) noexcept nogil:
        """The part for the features in these two places, and its mirror image."""
        cdef Py_ssize_t task, t, s, row, column, k = self.state.k
        cdef Py_ssize_t j = self.features[last], i = self.features[other]
        cdef const double* scale = self.state.design.scale
        cdef double* part = self.shifts + k * k
        cdef double entry, unit = scale[j * k] * scale[i * k] if scale else 1
        self.spread(self.pairs + other * PANEL, (last + 1) * PANEL, part)
        if self.state.loss.has_intercept:
            add_scaled(part, part, -self.centre(i), self.moments + j * k * k, k * k)
        for task in range(k):
            row = self.slots[j * k + task]
            for t in range(task + 1 if i == j else k):
                column, entry = self.slots[i * k + t], part[task * k + t]
                if self.state.loss.has_intercept:
                    for s in range(k):
                        entry -= self.shifts[task * k + s] * self.moments[(i * k + t) * k + s]
                entry *= unit
                if row == column:
                    entry = damped(entry, self.state.ridge) + ROUNDING * unit * part[t * k + t]
                self.matrix[row * self.capacity + column] = entry
                self.matrix[column * self.capacity + row] = entry
