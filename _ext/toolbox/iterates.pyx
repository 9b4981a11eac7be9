"""The points of a run, held on its live features alone.

A state is one vector: the intercepts c, the live rows of x, and if lifted their bounds t.
"""

cimport numpy as cnp
from libc.string cimport memcpy

from slep._ext.core.arrays cimport doubles_of
from slep._ext.core.features cimport Features, carry_over, every_feature, feature
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.toolbox.live_set cimport LiveSet

cnp.import_array()


cdef class Iterates(Workspace):
    """The present state, the last one and a candidate for the next, each with its prediction.

    The candidate is a step from the `search` point, along the `gradient` there.
    """

    def __init__(
        self, LiveSet live_set not None, Penalty penalty not None, Py_ssize_t intercepts,
        bint lifted,
    ):
        cdef Py_ssize_t length = live_set.design.length
        self.live_set, self.design, self.penalty = live_set, live_set.design, penalty
        self.intercepts, self.lifted = intercepts, lifted
        self.gradient = self.doubles(intercepts + self.design.n * (self.design.k + lifted))
        live_set.reset(self.x(self.gradient))
        self.focus()
        self.state, self.prediction = self.doubles(self.size), self.doubles(length)
        self.last_state, self.last_prediction = self.doubles(self.size), self.doubles(length)
        self.candidate, self.candidate_prediction = self.doubles(self.size), self.doubles(length)

    cdef double* x(self, double* state) noexcept nogil:
        return state + self.intercepts

    cdef double* t(self, double* state) noexcept nogil:
        return state + self.intercepts + self.coefficients

    cdef int start_at(self, cnp.ndarray x, cnp.ndarray c, cnp.ndarray prediction) except -1:
        """Until `write_x`, the array x is free. It holds the search point if that fits."""
        self.search = doubles_of(x) if self.size == self.coefficients else self.doubles(self.size)
        memcpy(self.state, doubles_of(c), self.intercepts * sizeof(double))
        memcpy(self.x(self.state), doubles_of(x), self.coefficients * sizeof(double))
        memcpy(self.prediction, doubles_of(prediction), self.design.length * sizeof(double))
        if self.lifted:
            self.penalty.lift(self.x(self.state), self.t(self.state))
        self.forget_last_move(0)
        return 0

    cdef int write_x(self, cnp.ndarray x) except -1:
        carry_over(
            self.x(self.state), self.live_set.live, doubles_of(x),
            every_feature(self.design.n), self.design.k,
        )
        return 0

    cdef int accept(self) except -1 nogil:
        self.last_state, self.state, self.candidate = self.state, self.candidate, self.last_state
        self.last_prediction, self.prediction, self.candidate_prediction = (
            self.prediction, self.candidate_prediction, self.last_prediction
        )
        return self.penalty.record()

    cdef void forget_last_move(self, Py_ssize_t first) noexcept nogil:
        """In the state from entry `first` on."""
        memcpy(self.last_state + first, self.state + first, (self.size - first) * sizeof(double))
        memcpy(self.last_prediction, self.prediction, self.design.length * sizeof(double))

    cdef int renew_live_set(self, const double* r, double lam, bint keep_last) except -1 nogil:
        """Unless `keep_last`, the last state may lose entries.

        The candidate and the search point are lost, as the box around the gradient is drawn there.
        """
        cdef Features old = self.live_set.live
        self.live_set.bound.place_box(self.candidate, self.search)
        self.flag_nonzero(self.state)
        if keep_last:
            self.flag_nonzero(self.last_state)
        self.live_set.renew(self.penalty, r, lam)
        return self.follow_live_set(old)

    cdef int move_to(self, LiveSet live_set) except -1:
        """Go on with another design, of no more samples than the first."""
        cdef Features old = self.live_set.live
        self.live_set, self.design = live_set, live_set.design
        live_set.reset(self.x(self.gradient))
        self.follow_live_set(old)
        self.design.predict(self.x(self.state), live_set.live, self.prediction)
        return self.design.predict(self.x(self.last_state), live_set.live, self.last_prediction)

    cdef int focus(self) except -1 nogil:
        cdef Features live = self.live_set.live
        self.coefficients = live.count * self.design.k
        self.size = self.intercepts + self.coefficients + (live.count if self.lifted else 0)
        return self.penalty.restrict(live)

    cdef int follow_live_set(self, Features old) except -1 nogil:
        self.state, self.candidate = self.carried(self.state, old), self.state
        self.last_state, self.candidate = self.carried(self.last_state, old), self.last_state
        return self.focus()

    cdef void flag_nonzero(self, double* state) noexcept nogil:
        cdef Features live = self.live_set.live
        cdef Py_ssize_t i, task, k = self.design.k
        cdef const double* x = self.x(state)
        cdef const double* t = self.t(state)
        cdef unsigned char* flags = self.live_set.nonzero
        cdef bint nonzero, lifted = self.lifted
        for i in range(live.count):
            nonzero = lifted and t[i] != 0
            for task in range(k):
                nonzero |= x[i * k + task] != 0
            flags[feature(live, i)] |= nonzero

    cdef double* carried(self, double* state, Features old) noexcept nogil:
        """A state on the old live features, rewritten on the new ones in the candidate's place."""
        cdef Features new = self.live_set.live
        cdef double* x = self.x(self.candidate)
        memcpy(self.candidate, state, self.intercepts * sizeof(double))
        carry_over(self.x(state), old, x, new, self.design.k)
        if self.lifted:
            carry_over(self.t(state), old, x + new.count * self.design.k, new, 1)
        return self.candidate
