cdef struct Lasso:
    # ½βᵀCβ - sᵀβ + Σ cuts_i·|β_i|, where C has a unit diagonal. C·β is fitted + correction.
    Py_ssize_t n
    const double* s
    double* cuts
    double* beta
    double* fitted
    float* correction
    float* rough  # C in single precision
    Py_ssize_t stride  # of `rough` and `correction`: a multiple of 16, padded with zeros


cdef struct Pass:
    double error  # the largest violation of an optimality condition
    Py_ssize_t updates
    Py_ssize_t switches  # entries that became zero or non-zero


cdef Pass descend(const Lasso* lasso) noexcept nogil
cdef void round_off(float* out, const double* a, Py_ssize_t n) noexcept nogil
