from slep._ext.certified.certificate cimport Certificate
from slep._ext.certified.inner.inner_solver cimport InnerSolver, StoppingRule
from slep._ext.certified.inner.rescaling cimport Rescaling
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.workspace cimport Workspace


cdef class Newton(Workspace):
    cdef Iterate state
    cdef Certificate certificate
    cdef InnerSolver first_choice, second_choice, last_choice, splitting
    cdef Rescaling rescaling
    cdef readonly Py_ssize_t steps
    cdef Py_ssize_t passes
    cdef double gap, floor, caution, patience, due
    cdef Py_ssize_t failures
    cdef object last_resort
    cdef double* earlier_prediction
    cdef double* target
    cdef bint has_guess

    cdef bint is_within(self, double tol) noexcept nogil
    cdef bint converge(self, double tol, Py_ssize_t budget, bint must_step) except -1 nogil
    cdef bint take_steps(self, double tol, Py_ssize_t budget, bint must_step) except -1 nogil
    cdef bint is_worth_a_last_resort(self, double tol, Py_ssize_t budget) noexcept nogil
    cdef bint resort(self, double tol) except -1
    cdef double trusted_share(self) noexcept nogil
    cdef bint step(self, StoppingRule* rule) except -1 nogil
    cdef int minimise(self, StoppingRule* rule) except -1 nogil
    cdef int descend(self, StoppingRule* rule, double budget) except -1 nogil
