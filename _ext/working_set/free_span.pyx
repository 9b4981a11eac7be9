"""Make a dual point orthogonal to the columns that no penalty holds back."""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memcpy, memset

from slep._ext.features cimport Features
from slep._ext.interrupts cimport poll_interrupt
from slep._ext.simd.vectors cimport add_scaled, dot, multiply, scale_and_shift
from slep._ext.working_set.iterate cimport Iterate
from slep._ext.workspace cimport Workspace

# A column with less than this share of its length outside the span of others lies in that span.
cdef double DEPENDENT = 1e-11


@cython.final
cdef class FreeSpan(Workspace):
    """For each task, a basis of its free columns and intercept, orthonormal under F's curvature.

    Projecting the slope in that metric is Newton's step on the free coefficients, so it moves
    little near the optimum and stays in the domain of F*. `unpenalised` flags n x k entries; at
    lam = 0 `everything` is free.
    """

    def __init__(self, Iterate at not None, unpenalised, bint nonnegative):
        self.at, self.nonnegative = at, nonnegative
        self.unpenalised = <const unsigned char*> self.hold(unpenalised)
        self.members = <unsigned char*> self.zeros(at.n * at.k // 8 + 1)
        self.column, self.weighted = self.doubles(at.design.length), self.doubles(at.design.length)
        self.unit, self.ranks = self.doubles(at.k), self.integers(at.k)
        scale_and_shift(self.unit, self.zeros(at.k), 0, 1, at.k)

    cdef bint is_free(self, Py_ssize_t entry) noexcept nogil:
        """Whether this entry of the live rows is free."""
        cdef Py_ssize_t k = self.at.k
        return self.everything or self.unpenalised[self.at.live.index[entry // k] * k + entry % k]

    cdef int project(self, double* dual) except -1 nogil:
        """Write the projection of the present slope."""
        cdef Py_ssize_t task, i, start, size, length = self.at.design.length
        cdef const double* vector
        if self.choose_members() or not (self.built and self.at.fidelity.quadratic):
            self.build()
        memcpy(dual, self.at.fidelity.slope, length * sizeof(double))
        for task in range(self.at.k):
            start = self.at.fidelity.starts[task]
            size = self.at.fidelity.starts[task + 1] - start
            for i in range(self.ranks[task]):
                vector = self.basis + i * length + start
                multiply(self.weighted, vector, self.at.fidelity.curvature + start, size)
                add_scaled(
                    dual + start, dual + start, -dot(vector, dual + start, size), self.weighted,
                    size,
                )
        return 0

    cdef bint choose_members(self) noexcept nogil:
        """Whether they changed. A coefficient that its bound holds at 0 needs no orthogonality."""
        cdef Py_ssize_t i, entry, k = self.at.k
        cdef bint member, changed = False
        for i in range(self.at.size):
            member = self.is_free(i) and (
                not self.nonnegative or self.at.x[i] > 0 or self.at.gradient[i] < 0
            )
            entry = self.at.live.index[i // k] * k + i % k
            changed |= member != self.members[entry]
            self.members[entry] = member
        return changed

    cdef int build(self) except -1 nogil:
        cdef Py_ssize_t i, task, count = 1, k = self.at.k, length = self.at.design.length
        cdef const unsigned char* row
        cdef bint predicted
        cdef double due = 0
        for i in range(self.at.size):
            count += self.is_free(i)
        count = min(count, self.at.live.count + 1, self.at.design.matrix.m)
        if count > self.capacity:
            with gil:
                self.basis, self.capacity = self.doubles(count * length), count
        memset(self.ranks, 0, k * sizeof(Py_ssize_t))
        for i in range(length):
            self.column[i] = 1
        for task in range(k if self.at.fidelity.has_intercept else 0):
            self.append(task)
        for i in range(self.at.live.count):
            row, predicted = self.members + self.at.live.index[i] * k, False
            for task in range(k):
                if row[task] and self.ranks[task] < self.capacity:
                    if not predicted:
                        self.at.design.predict(
                            self.unit, Features(self.at.live.index + i, 1), self.column
                        )
                        predicted = True
                        poll_interrupt(&due)
                    self.append(task)
        self.built = True
        return 0

    cdef void append(self, Py_ssize_t task) noexcept nogil:
        """Add the task's part of `column` by Gram and Schmidt's method, applied twice."""
        cdef Py_ssize_t i, length = self.at.design.length, start = self.at.fidelity.starts[task]
        cdef Py_ssize_t size = self.at.fidelity.starts[task + 1] - start
        cdef const double* curvature = self.at.fidelity.curvature + start
        cdef const double* vector
        cdef double* column = self.column + start
        multiply(self.weighted, column, curvature, size)
        cdef double after, before = sqrt(dot(self.weighted, column, size))
        for _ in range(2):
            for i in range(self.ranks[task]):
                vector = self.basis + i * length + start
                add_scaled(column, column, -dot(self.weighted, vector, size), vector, size)
            multiply(self.weighted, column, curvature, size)
        after = sqrt(dot(self.weighted, column, size))
        if after > DEPENDENT * before:
            scale_and_shift(
                self.basis + self.ranks[task] * length + start, column, 1 / after, 0, size
            )
            self.ranks[task] += 1
