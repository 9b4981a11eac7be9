from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.coarse cimport CoarseCopy
from slep._ext.designs.design cimport Design
from slep._ext.penalties.penalty cimport Box


cdef class GradientBound(Workspace):
    cdef Design design
    cdef readonly Py_ssize_t kept, passes, coarse_passes
    cdef Py_ssize_t metrics
    cdef double cost
    cdef const double* norms
    cdef double* distances
    cdef double* coarse_lengths
    cdef CoarseCopy coarse
    cdef Box box

    cdef Py_ssize_t capacity, period, newest, newest_exact
    cdef bint* is_coarse
    cdef double* residuals
    cdef float* cosines
    cdef double* gram
    cdef double* lengths
    cdef double* remainder
    cdef float* widths
    cdef double usual_size
    cdef double* cuts
    cdef double* tails
    cdef double* spreads
    cdef float* weights
    cdef double* tiled
    cdef double* centre
    cdef double* radius

    cdef void place_box(self, double* centre, double* radius) noexcept nogil
    cdef void remember(self, const double* r, const double* gradient) noexcept nogil
    cdef int remember_coarsely(self, const double* r) except -1 nogil
    cdef void fit(self, const double* r) noexcept nogil
    cdef double distance(self, const double* a, const double* b, Py_ssize_t metric) noexcept nogil
    cdef double coarse_distance(self, Py_ssize_t task) noexcept nogil
    cdef int draw_box(self, const double* reach) except -1 nogil
    cdef void write_period(
        self, Py_ssize_t start, Py_ssize_t count, float* combined
    ) noexcept nogil
    cdef void keep(self, const double* r, const double* gradient, bint coarse) noexcept nogil
    cdef void fit_task(self, const double* r, Py_ssize_t task) noexcept nogil
    cdef void cut_tail(self, const double* v, Py_ssize_t count, Py_ssize_t task) noexcept nogil
