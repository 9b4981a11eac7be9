cdef struct Classes:
    # An array has m entries for each of the k classes, one class after the other.
    Py_ssize_t m, k
    const double* weights  # one per sample


cdef double softmax_loss(
    Classes classes, const double* prediction, const double* intercepts, const double* y,
    double* chances, double* normalisers, double* slope,
) noexcept nogil
cdef void softmax_curvature(
    Classes classes, const double* chances, double least, double* raised, double* curvature
) noexcept nogil
cdef void softmax_moments(
    Classes classes, const double* chances, const double* factors, double* scratch, double* totals,
    double* links,
) noexcept nogil
cdef void softmax_product(
    Classes classes, const double* chances, const double* shifts, double* change, double* totals
) noexcept nogil
