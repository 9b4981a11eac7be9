from slep._ext.designs.design cimport Design
from slep._ext.screening.gradient_bound cimport GradientBound


cdef struct Causes:
    # Of a wide box.
    double stale  # the residual has left the span of the kept ones
    double coarse  # the kept gradients are from the coarse copy
    double reach  # the box must hold for later residuals too


cdef class RefreshPolicy:
    cdef GradientBound bound
    cdef Design design
    cdef Causes shares
    cdef double stale_debt, coarse_debt, exact_passes, cost, coarse_factor
    cdef bint has_copy

    cdef void plan(self, double passes_to_come, Py_ssize_t columns) noexcept nogil
    cdef void share_out(self, const double* reach) noexcept nogil
    cdef void charge(self, double idle, bint is_fresh) noexcept nogil
    cdef bint is_due(self) noexcept nogil
    cdef bint pays_at_once(self, double idle) noexcept nogil
    cdef bint refresh_coarsely(self, const double* r) except -1 nogil
    cdef void clear_debts(self) noexcept nogil
