"""The record of a run, and the rules that end or restart it."""

cimport cython
cimport numpy as cnp
from libc.math cimport fabs, fmod, isfinite, sqrt
from libc.string cimport memcpy

from slep._ext.core.interrupts cimport poll_interrupt
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.vectors cimport dot, squared_distance

cnp.import_array()


@cython.final
cdef class Progress(Workspace):
    """At most `limit` iterations, with a restart after each multiple of a positive period."""

    def __init__(self, Rule rule, double tolerance, double limit, double restart_period=0):
        self.rule, self.tolerance, self.limit = rule, tolerance, limit
        self.restart_period = restart_period
        self.grow()

    cdef int grow(self) except -1:
        self.capacity = max(256, 4 * self.capacity)
        cdef double* both = self.doubles(2 * self.capacity)
        if self.count:
            memcpy(both, self.objectives, self.count * sizeof(double))
            memcpy(both + self.capacity, self.constants, self.count * sizeof(double))
        self.objectives, self.constants = both, both + self.capacity
        return 0

    cdef int record(self, double objective, double L) except -1 nogil:
        if not isfinite(objective):
            overflow()
        if self.count == self.capacity:
            with gil:
                self.grow()
        self.objectives[self.count], self.constants[self.count] = objective, L
        self.count += 1
        return poll_interrupt(&self.due)

    cdef bint is_over(
        self, const double* now, const double* before, Py_ssize_t size
    ) noexcept nogil:
        """After an iteration is recorded, given the part of the iterates that the rule watches."""
        cdef double last = self.objectives[self.count - 1], previous
        cdef double allowed = self.tolerance
        if self.count + 1 > self.limit:
            return True
        if self.rule == OBJECTIVE_TARGET:
            return last <= allowed
        if self.rule == STEP or self.rule == RELATIVE_STEP:
            if self.rule == RELATIVE_STEP:
                allowed *= max(sqrt(dot(before, before, size)), 1.)
            return sqrt(squared_distance(now, before, size)) <= allowed
        if self.rule == NEVER or self.count < 2:
            return False
        previous = self.objectives[self.count - 2]
        if self.rule == RELATIVE_OBJECTIVE_CHANGE:
            allowed *= previous
        return fabs(last - previous) <= allowed

    cdef bint restart_is_due(self) noexcept nogil:
        return self.restart_period > 0 and fmod(self.count, self.restart_period) == 0

    def history(self):
        """The objective and the step constant of every iteration."""
        return copied(self.objectives, self.count), copied(self.constants, self.count)


cdef cnp.ndarray copied(const double* entries, cnp.npy_intp count):
    cdef cnp.ndarray result = cnp.PyArray_EMPTY(1, &count, cnp.NPY_DOUBLE, 0)
    memcpy(cnp.PyArray_DATA(result), entries, count * sizeof(double))
    return result


cdef int overflow() except -1 nogil:
    with gil:
        raise ValueError(
            "the iteration overflowed; scale A, y and the start so that their entries are nearer 1"
        )
