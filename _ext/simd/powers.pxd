from slep._ext.simd.forests cimport Forest


cdef enum:
    POWER_TILES = 4  # the scratch of `power_prox`, in tiles; the others need one


cdef void block_norms(
    const Forest* blocks, const double* x, double q, double* norms, double* scratch
) noexcept nogil
cdef double power_prox(
    const Forest* blocks, double* x, double tau, double q, const double* duals, double* scratch
) noexcept nogil
cdef double maximum_prox(
    const Forest* blocks, double* x, double tau, const double* duals, double* scratch
) noexcept nogil
