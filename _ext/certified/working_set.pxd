from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.penalties.penalty cimport Box
from slep._ext.screening.gradient_bound cimport GradientBound
from slep._ext.screening.refresh cimport RefreshPolicy


cdef class WorkingSet(Workspace):
    cdef Iterate state
    cdef Design design
    cdef readonly GradientBound bound
    cdef readonly Py_ssize_t passes, checks, columns_read
    cdef const unsigned char* kept
    cdef unsigned char* base
    cdef unsigned char* flags
    cdef Py_ssize_t* index
    cdef double* estimate
    cdef double* earlier
    cdef double* radius
    cdef double* gathered
    cdef double* zero
    cdef RefreshPolicy policy

    cdef void expect_passes(self, double count) noexcept nogil
    cdef bint are_cheap(self, Py_ssize_t count) noexcept nogil
    cdef bint can_skip_to(self, double level) except -1 nogil
    cdef int take_whole(self, const double* dual) except -1 nogil
    cdef Py_ssize_t violators(self, const double* dual, const double* gradient) except -1 nogil
    cdef bint clear_suspects(self, const double* dual) except -1 nogil
    cdef int settle_suspects(self, const double* dual, Features suspects) except -1 nogil
    cdef bint admit(self, const double* gradient, double level, double most) except -1 nogil
    cdef bint forecast(self, double stride, double level) except -1 nogil
    cdef int keep_support(self) except -1 nogil
    cdef void flag_live(self, bint nonzero_only) noexcept nogil
    cdef Py_ssize_t outsiders(self, Box gradient, double level) except -1 nogil
