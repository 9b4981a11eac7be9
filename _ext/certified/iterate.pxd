from slep._ext.certified.losses.loss cimport Loss
from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.penalties.penalty cimport Penalty


cdef class Iterate(Workspace):
    cdef readonly Design design
    cdef readonly Loss loss
    cdef readonly Penalty penalty
    cdef readonly double ridge, lam, objective
    cdef readonly Py_ssize_t n, k, revision

    cdef Features live
    cdef Py_ssize_t size
    cdef double* x
    cdef double* gradient
    cdef double* prediction
    cdef double smooth_part, norm
    cdef bint has_gradient

    cdef Py_ssize_t* index
    cdef Py_ssize_t* other_index
    cdef double* other
    cdef Py_ssize_t* newcomers

    cdef double* kept_x
    cdef double* kept_intercepts

    cdef void keep(self) noexcept nogil
    cdef void restore_intercepts(self) noexcept nogil
    cdef int go_back(self) except -1 nogil
    cdef bint is_unbounded(self) noexcept nogil
    cdef int evaluate(self) except -1 nogil
    cdef int assess(self) except -1 nogil
    cdef void set_lam(self, double lam) noexcept nogil
    cdef int differentiate(self) except -1 nogil
    cdef int revive(self, const unsigned char* flags) except -1 nogil
    cdef int extend_gradient(self, Features live) except -1 nogil
    cdef bint is_zero(self, Py_ssize_t position) noexcept nogil
