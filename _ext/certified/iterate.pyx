"""The problem, and the point at which the solver stands."""

cimport cython
from libc.string cimport memcpy

from slep._ext.certified.losses.loss cimport Loss
from slep._ext.core.features cimport Features, carry_over, flagged
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.simd.vectors cimport dot


@cython.final
cdef class Iterate(Workspace):
    """A point x of F(Â·x) + ½·ridge·‖x‖² + lam·Ω(x), which starts at 0 with no feature live.

    `x` and `gradient`, which is that of F alone, hold the `size` entries of the `live` rows; the
    other rows of x are 0. `revision` counts the changes of `live`.
    """

    def __init__(
        self, Design design not None, Loss loss not None, Penalty penalty not None, double ridge
    ):
        self.design, self.loss, self.penalty, self.ridge = design, loss, penalty, ridge
        self.n, self.k = design.n, design.k
        if (penalty.n, penalty.k) != (self.n, self.k):
            raise ValueError(
                f"the penalty's kernel is for {penalty.n} x {penalty.k} coefficients, "
                f"but there are {self.n} x {self.k}"
            )
        self.x, self.gradient = self.doubles(self.n * self.k), self.doubles(self.n * self.k)
        self.other, self.prediction = self.doubles(self.n * self.k), self.doubles(design.length)
        self.index, self.other_index = self.integers(self.n + 8), self.integers(self.n + 8)
        self.live, self.newcomers = Features(self.index, 0), self.integers(self.n + 1)
        self.kept_x, self.kept_intercepts = self.doubles(self.n * self.k), self.doubles(self.k)

    cdef void keep(self) noexcept nogil:
        """Remember the point, before a trial on the same live features."""
        memcpy(self.kept_x, self.x, self.size * sizeof(double))
        memcpy(self.kept_intercepts, self.loss.intercepts, self.k * sizeof(double))

    cdef void restore_intercepts(self) noexcept nogil:
        """The loss starts its search from them, and a wild trial may have left them anywhere."""
        memcpy(self.loss.intercepts, self.kept_intercepts, self.k * sizeof(double))

    cdef int go_back(self) except -1 nogil:
        """To the point that was kept."""
        memcpy(self.x, self.kept_x, self.size * sizeof(double))
        self.restore_intercepts()
        return self.evaluate()

    cdef bint is_unbounded(self) noexcept nogil:
        """Whether every multiple of x is better than the last, so that there is no minimiser."""
        return not (self.ridge or self.lam * self.norm) and self.loss.is_unbounded(self.prediction)

    cdef int evaluate(self) except -1 nogil:
        """Bring the prediction, the loss and the objective up to date with x."""
        self.design.predict(self.x, self.live, self.prediction)
        return self.assess()

    cdef int assess(self) except -1 nogil:
        """The same, where the prediction is up to date."""
        self.has_gradient = False
        self.smooth_part = self.loss.evaluate(self.prediction)
        if self.ridge:
            self.smooth_part += self.ridge / 2 * dot(self.x, self.x, self.size)
        self.norm = self.penalty.value(self.x) if self.size else 0
        self.set_lam(self.lam)
        return 0

    cdef void set_lam(self, double lam) noexcept nogil:
        self.lam, self.objective = lam, self.smooth_part + lam * self.norm

    cdef int differentiate(self) except -1 nogil:
        if not self.has_gradient:
            self.design.correlate(self.loss.slope, self.live, self.gradient)
        self.has_gradient = True
        return 0

    cdef int revive(self, const unsigned char* flags) except -1 nogil:
        """Make the flagged features the live ones. They include every non-zero row of x."""
        cdef Features live = flagged(flags, self.n, self.other_index)
        if self.has_gradient:
            self.extend_gradient(live)
        carry_over(self.x, self.live, self.other, live, self.k)
        self.x, self.other = self.other, self.x
        self.index, self.other_index = self.other_index, self.index
        self.live, self.size = live, live.count * self.k
        self.revision += 1
        return self.penalty.restrict(live)

    cdef int extend_gradient(self, Features live) except -1 nogil:
        """Carry the gradient over to these features, computing only the rows that are new."""
        cdef Py_ssize_t i, position = 0, count = 0, k = self.k
        carry_over(self.gradient, self.live, self.other, live, k)
        self.gradient, self.other = self.other, self.gradient
        for i in range(live.count):
            while position < self.live.count and self.live.index[position] < live.index[i]:
                position += 1
            self.newcomers[count] = live.index[i]
            count += position == self.live.count or self.live.index[position] != live.index[i]
        if count:
            self.design.correlate(self.loss.slope, Features(self.newcomers, count), self.other)
        position = 0
        for i in range(live.count):
            if position < count and live.index[i] == self.newcomers[position]:
                memcpy(self.gradient + i * k, self.other + position * k, k * sizeof(double))
                position += 1
        return 0

    cdef bint is_zero(self, Py_ssize_t position) noexcept nogil:
        """Whether the live row at this position is 0."""
        cdef Py_ssize_t i
        for i in range(position * self.k, (position + 1) * self.k):
            if self.x[i] != 0:
                return False
        return True
