from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.designs.sweep cimport LassoStep, Residual, Sweep
from slep._ext.penalties.penalty cimport Penalty
from slep._ext.screening.gradient_bound cimport GradientBound
from slep._ext.screening.refresh cimport RefreshPolicy


cdef class LiveSet(Workspace):
    cdef readonly Design design
    cdef readonly GradientBound bound
    cdef readonly Sweep sweep
    cdef RefreshPolicy policy
    cdef Features live
    cdef double level
    cdef unsigned char* nonzero

    cdef double* anchor
    cdef double* reach
    cdef double* previous
    cdef double* moves
    cdef double* live_gradient
    cdef double* whole_gradient
    cdef bint has_whole_gradient
    cdef Py_ssize_t foreseen  # the rows of the next gradient in `whole_gradient`: all, live or none
    cdef bint is_lasso  # whether the last gradient was offered a step of the lasso
    cdef bint is_predicted  # whether it took that step
    cdef bint is_steady  # whether the last gradient needed no new set
    cdef bint is_promising  # whether the support is small enough to screen for
    cdef unsigned char* flags
    cdef Py_ssize_t* index
    cdef Py_ssize_t* other_index

    cdef double screening_cost, live_cost, waste, horizon, hopeless, longest_move
    cdef Py_ssize_t calls, pause, resume

    cdef void reset(self, double* gradient) noexcept nogil
    cdef bint expires(self, const double* r, double lam) noexcept nogil
    cdef int renew(self, Penalty penalty, const double* r, double lam) except -1 nogil
    cdef int gradient(self, const double* r, LassoStep lasso, double* prediction) except -1 nogil
    cdef int predict(self, const double* x, Residual following, double* out) except -1 nogil

    cdef void share_out(self) noexcept nogil
    cdef Py_ssize_t screen(self, Penalty penalty) except -1 nogil
    cdef int refresh(self, const double* r) except -1 nogil
    cdef void learn(self, const double* r, const double* gradient) noexcept nogil
    cdef int take_whole_gradient(self, const double* r, double* out) except -1 nogil
