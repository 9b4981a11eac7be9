cimport numpy as cnp

from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.toolbox.live_set cimport LiveSet


cdef class Iterates(Workspace):
    cdef LiveSet live_set
    cdef Design design
    cdef Penalty penalty
    cdef bint lifted
    cdef Py_ssize_t intercepts, coefficients, size  # the lengths of c, of x and of a state
    cdef double* state
    cdef double* last_state
    cdef double* candidate
    cdef double* search
    cdef double* gradient
    cdef double* prediction
    cdef double* last_prediction
    cdef double* candidate_prediction

    cdef double* x(self, double* state) noexcept nogil
    cdef double* t(self, double* state) noexcept nogil
    cdef int start_at(self, cnp.ndarray x, cnp.ndarray c, cnp.ndarray prediction) except -1
    cdef int write_x(self, cnp.ndarray x) except -1
    cdef int accept(self) except -1 nogil
    cdef void forget_last_move(self, Py_ssize_t first) noexcept nogil
    cdef int renew_live_set(self, const double* r, double lam, bint keep_last) except -1 nogil
    cdef int move_to(self, LiveSet live_set) except -1

    cdef int focus(self) except -1 nogil
    cdef int follow_live_set(self, Features old) except -1 nogil
    cdef void flag_nonzero(self, double* state) noexcept nogil
    cdef double* carried(self, double* state, Features old) noexcept nogil
