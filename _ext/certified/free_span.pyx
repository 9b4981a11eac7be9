"""Make a dual point orthogonal to the columns that no penalty holds back."""

cimport cython
cimport numpy as cnp
from libc.math cimport INFINITY, fabs, sqrt
from libc.string cimport memcpy, memset

from slep._ext.certified.iterate cimport Iterate
from slep._ext.certified.safeguards cimport orthogonal_cosine
from slep._ext.core.features cimport Features
from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.layout cimport Column, Layout
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.column_sums cimport add_up_columns
from slep._ext.simd.columns cimport combine_columns, correlate_columns
from slep._ext.simd.vectors cimport add_scaled, dot, total

import numpy as np

cnp.import_array()

# The cosine between the dual point and a column that is aimed at.
cdef double AIM = 2e-15
# The iterations that may be spent on that aim, once the two count as orthogonal.
cdef Py_ssize_t POLISH = 5
# The times that members may join in one projection.
cdef Py_ssize_t ROUNDS = 8
cdef double EPSILON = 2.0 ** -52
# Terms cancel if they are this much longer than their sum. Less is ordinary rounding.
cdef double CANCELLING = 1e3


@cython.final
cdef class FreeSpan(Workspace):
    """Newton's step on the free coefficients, applied to the loss's derivative θ alone.

    It moves θ little near the optimum, and so stays in the domain of F*. `unpenalised` flags
    n x k entries; at lam = 0 `everything` is free. `source` gives their span as `rank` orthonormal
    vectors and some `sparse` columns, and conjugate gradients find the `step` along those. Unless
    it is NULL, `move` gets that step of the prediction.

    Where large coefficients cancel, a cosine of EPSILON is not nothing: `rounding` is what it and
    the rounding of the prediction can add to the gap.
    """

    def __init__(self, Iterate state not None, source, unpenalised, bint nonnegative):
        self.state, self.source, self.nonnegative = state, source, nonnegative
        self.unpenalised = self.hold_bytes(unpenalised)
        self.load_is_due, self.member_array = True, np.zeros((state.n, state.k), bool)
        self.members = self.hold_bytes(self.member_array)
        self.change = self.doubles(state.design.length)
        self.weighed = self.doubles(state.design.length)
        self.layout = Layout(state.k, state.loss.starts, False)

    cdef bint project(self, double* dual, double* gradient) except -1 nogil:
        """Write the projection θ of the present derivative and Âᵀθ; False if rounding allows none.

        A free coefficient at its bound joins the members if θ would pull it up.
        """
        cdef Py_ssize_t i, entry, k = self.state.k
        cdef bint changed = self.choose_members()
        for _ in range(ROUNDS):
            if not self.project_on_members(dual, changed):
                return False
            self.state.design.correlate(dual, self.state.live, gradient)
            changed = False
            for i in range(self.state.size):
                entry = self.state.live.index[i // k] * k + i % k
                if self.members[entry]:
                    gradient[i] = 0  # what is left there is rounding
                elif gradient[i] < 0 and (self.everything or self.unpenalised[entry]):
                    self.members[entry] = changed = True
            if not changed:
                return True
        self.load_is_due = True
        return False

    cdef bint project_on_members(self, double* dual, bint changed) except -1 nogil:
        cdef double length = self.state.loss.dual_length(self.state.loss.slope)
        if changed or self.load_is_due:
            with gil:
                self.load(self.source.spanning(self.member_array))
        elif not self.state.loss.quadratic:
            self.precondition()
        while not self.orthogonalise_uncentred(dual, length):
            with gil:
                if not (self.sparse.count and self.source.stop_using_sparse_columns()):
                    return False
                self.load(self.source.spanning(self.member_array))
        self.rounding = EPSILON * length * self.cancelled()
        return True

    cdef bint choose_members(self) noexcept nogil:
        """Whether they changed. A coefficient that its bound holds at 0 needs no orthogonality."""
        cdef Py_ssize_t i, entry, k = self.state.k
        cdef bint member, changed = False
        for i in range(self.state.size):
            entry = self.state.live.index[i // k] * k + i % k
            member = (self.everything or self.unpenalised[entry]) and (
                not self.nonnegative or self.state.x[i] > 0 or self.state.gradient[i] < 0
            )
            changed |= member != self.members[entry]
            self.members[entry] = member
        return changed

    cdef int load(self, basis) except -1:
        cdef Workspace vectors = Workspace()
        cdef const double* dense = vectors.hold_doubles(basis.vectors)
        cdef Py_ssize_t i, entry, k = self.state.k, length = self.state.design.length
        self.vectors, self.condition, self.load_is_due = vectors, basis.condition, False
        self.rank, self.magnitudes = len(basis.vectors), vectors.hold_doubles(basis.magnitudes)
        self.sparse = Features(vectors.hold_indices(basis.sparse), len(basis.sparse))
        self.dense = <Column*> vectors.reserve(self.rank * sizeof(Column))
        for i in range(self.rank):
            self.dense[i] = Column(dense + i * length, NULL, length)
        self.size = (self.rank + self.sparse.count) * k
        self.lengths, self.rates = vectors.doubles(self.size), vectors.doubles(self.size)
        self.residual, self.direction = vectors.doubles(self.size), vectors.doubles(self.size)
        self.step = vectors.doubles(self.size)
        for i in range(self.rank * k):
            self.lengths[i] = 1
        for i in range(self.sparse.count * k):
            entry = self.sparse.index[i // k] * k + i % k
            self.lengths[self.rank * k + i] = self.magnitudes[entry] if self.members[entry] else 0
        return self.precondition()

    cdef int precondition(self) except -1 nogil:
        """The inverse of the Hessian's diagonal, which for the dense vectors is its mean."""
        cdef Py_ssize_t i, task, start, k = self.state.k
        cdef double mass, share
        for task in range(k):
            start = self.layout.starts[task]
            mass = total(self.state.loss.weights + start, self.layout.starts[task + 1] - start)
            share = self.state.loss.total_curvature[task] / mass
            for i in range(self.rank):
                self.rates[i * k + task] = share
        add_up_columns(
            self.state.design, self.sparse, self.state.loss.curvature, self.rates + self.rank * k
        )
        for i in range(self.size):
            self.rates[i] = 1 / self.rates[i] if self.lengths[i] and self.rates[i] else 0
        return 0

    cdef bint orthogonalise_uncentred(self, double* dual, double length) except -1 nogil:
        """The intercept makes centring idle, and its rounding would swamp separated samples."""
        cdef const double* centre = self.state.design.centre
        self.state.design.centre = NULL
        try:
            return self.orthogonalise(dual, length)
        finally:
            self.state.design.centre = centre

    cdef bint orthogonalise(self, double* dual, double length) except -1 nogil:
        """The residual is taken from the dual point each time, so the last one is a check."""
        cdef Py_ssize_t i, size = self.size, entries = self.state.design.length, polished = 0
        cdef double cosine, gain, bent, stride, earlier = INFINITY
        cdef double enough = orthogonal_cosine(self.state.design.matrix.m)
        memcpy(dual, self.state.loss.slope, entries * sizeof(double))
        self.state.loss.balance(dual)
        if self.move:
            memset(self.move, 0, entries * sizeof(double))
        memset(self.step, 0, size * sizeof(double))
        memset(self.direction, 0, size * sizeof(double))
        for _ in range(200 + 10 * self.rank + 2 * self.sparse.count):
            cosine = self.correlate(dual)
            polished += cosine <= enough * length
            if cosine <= (enough if polished > POLISH else AIM) * length:
                return True
            gain = 0
            for i in range(size):
                gain += self.rates[i] * self.residual[i] * self.residual[i]
            for i in range(size):
                self.direction[i] *= gain / earlier
                self.direction[i] -= self.rates[i] * self.residual[i]
            earlier = gain
            self.predict(self.direction)
            bent = dot(self.change, self.weighed, entries)
            if not 0 < bent < INFINITY:
                return cosine <= enough * length
            stride = -dot(self.residual, self.direction, size) / bent
            add_scaled(dual, dual, stride, self.weighed, entries)
            if self.move:
                add_scaled(self.move, self.move, stride, self.change, entries)
            add_scaled(self.step, self.step, stride, self.direction, size)
            poll_interrupt(&self.due)
        return False

    cdef int predict(self, const double* step) except -1 nogil:
        """The `change` of the prediction, and that times the loss's Hessian."""
        cdef Py_ssize_t entries = self.state.design.length
        combine_columns(self.dense, self.rank, self.layout, step, self.change)
        if self.sparse.count:
            self.state.design.predict(step + self.rank * self.state.k, self.sparse, self.weighed)
            add_scaled(self.change, self.change, 1, self.weighed, entries)
        memcpy(self.weighed, self.change, entries * sizeof(double))
        self.state.loss.weigh(self.weighed)
        return 0

    cdef double correlate(self, const double* dual) except -1 nogil:
        """Set the `residual`, and return its largest entry per unit length of its column."""
        cdef Py_ssize_t i
        cdef double largest = 0
        correlate_columns(self.dense, self.rank, self.layout, dual, self.residual)
        if self.sparse.count:
            self.state.design.correlate(dual, self.sparse, self.residual + self.rank * self.state.k)
        for i in range(self.size):
            if self.lengths[i] and not fabs(self.residual[i]) <= largest * self.lengths[i]:
                largest = fabs(self.residual[i]) / self.lengths[i]
        return largest

    cdef double cancelled(self) noexcept nogil:
        """Σ‖a_j‖·|x_j| over the members, here or after the step; 0 unless those terms cancel."""
        cdef Py_ssize_t i, entry, k = self.state.k, dense = self.rank * self.state.k
        cdef double terms = 0, moved = sqrt(dot(self.step, self.step, dense))
        for i in range(self.state.size):
            entry = self.state.live.index[i // k] * k + i % k
            terms += self.magnitudes[entry] * fabs(self.state.x[i])
        for i in range(dense, self.size):
            terms += self.lengths[i] * fabs(self.step[i])
        terms += self.condition * moved
        cdef double whole = self.state.loss.primal_length(self.state.prediction) + moved
        return terms if terms > CANCELLING * whole else 0
