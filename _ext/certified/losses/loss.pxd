from slep._ext.core.workspace cimport Workspace


cdef class Loss(Workspace):
    cdef readonly Py_ssize_t k, length
    cdef readonly bint has_intercept, quadratic, couples_tasks
    cdef readonly Py_ssize_t hessian_size, summary_size
    cdef const Py_ssize_t* starts
    cdef const double* y
    cdef const double* weights
    cdef const double* offset
    cdef double* shifted

    cdef double value
    cdef const double* predictors
    cdef object arrays
    cdef readonly object sample_weights
    cdef double* intercepts
    cdef double* slope
    cdef double* curvature
    cdef double* total_curvature
    cdef double* hessian

    cdef double evaluate(self, const double* prediction) except -1 nogil
    cdef double fenchel_young_gap(
        self, const double* dual, const double* move, double scale
    ) except? -1 nogil
    cdef double feasible_scale(self, const double* dual) noexcept nogil
    cdef bint is_unbounded(self, const double* prediction) noexcept nogil
    cdef double primal_length(self, const double* prediction) noexcept nogil
    cdef double dual_length(self, const double* dual) noexcept nogil
    cdef void balance(self, double* change) noexcept nogil
    cdef void weigh(self, double* change) noexcept nogil
    cdef void weigh_by(self, const double* hessian, double* change) noexcept nogil
    cdef void majorise(self, double* diagonal) noexcept nogil
    cdef void link(self, Py_ssize_t task, Py_ssize_t other, double* out) noexcept nogil
    cdef void summarise(self, double* out) noexcept nogil
    cdef double evaluate_tasks(self, const double* prediction) except -1 nogil
    cdef double drift(self, const double* earlier, double factor) noexcept nogil
    cdef double evaluate_task(self, const double* prediction, Py_ssize_t task) except -1 nogil
