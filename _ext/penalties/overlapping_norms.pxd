from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace
from slep._ext.penalties.cover cimport Group
from slep._ext.penalties.overlapping_system cimport System


cdef class Norms(Workspace):
    cdef System system
    cdef double accuracy, roughness, limit, gap, scale, worst, due
    cdef Py_ssize_t steps
    cdef bint is_warm
    cdef double tau, unit
    cdef Group** working
    cdef Py_ssize_t count, unsettled
    cdef Features cells  # those of the working groups
    cdef Py_ssize_t* index
    # By cell.
    cdef const double* u
    cdef double* divisors  # u/x
    cdef double* fixed  # the part of the divisors that no working group makes
    cdef double* squares  # of unit·x; 0 outside the live cells
    cdef double* stirred  # the last step before which a group on the cell was not settled

    cdef Py_ssize_t solve(
        self, Group** groups, Py_ssize_t count, const double* u, Features cells, double tau
    ) except -1 nogil
    cdef void start(self, Group** groups, Py_ssize_t count, bint is_same_tau) noexcept nogil
    cdef void widen(self, Group** groups, Py_ssize_t count, Features cells) noexcept nogil
    cdef void evaluate(self) noexcept nogil
    cdef void classify(self) noexcept nogil
    cdef void narrow(self) noexcept nogil
    cdef int step(self) except -1 nogil
