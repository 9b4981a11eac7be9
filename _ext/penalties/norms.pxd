cdef enum:
    LQ_SCRATCH = 3


cdef double lq_norm(const double* v, Py_ssize_t n, double q) noexcept nogil
cdef bint lq_exceeds(const double* v, Py_ssize_t n, double q, double level) noexcept nogil
cdef double dual_exponent(double q) noexcept nogil
cdef double lq_prox(double* v, Py_ssize_t n, double rho, double q, double* scratch) noexcept nogil
