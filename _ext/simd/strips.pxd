cdef struct Strip:
    # A column's entries in one task, in single precision.
    const float* values
    const int* rows  # NULL if dense, and then the size is a multiple of PADDING
    Py_ssize_t size


cdef struct Coordinate:
    # An entry of a lasso, for a visit. Its column is unit·(strip - mean).
    Strip strip
    Py_ssize_t place
    double gradient, cut, unit, mean, curvature


cdef struct Sweep:
    # One task's step u of the prediction, under the Hessian scale·weights. `total` is Σ weights·u,
    # and `mass` is Σ weights.
    float* u
    const float* weights
    double total, mass, scale, ridge
    bint nonnegative


cdef enum:
    PADDING = 16


cdef void correlate_strips(
    const Strip* strips, Py_ssize_t count, const float* u, const float* weights, double* out,
    const Strip* ahead,
) noexcept nogil
cdef void add_strips(
    const Strip* strips, Py_ssize_t count, const double* factors, float* u
) noexcept nogil
cdef double descend_strips(
    const Coordinate* coordinates, Py_ssize_t count, Sweep* sweep, double* z, double* moves
) noexcept nogil
cdef void mix_singles(
    float* out, const float* vectors, Py_ssize_t size, const double* factors, Py_ssize_t count
) noexcept nogil
