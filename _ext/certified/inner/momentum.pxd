from slep._ext.certified.inner.inner_solver cimport InnerSolver, StoppingRule


cdef struct Quadratic:
    # ⟨gradient, δ⟩ + ½δᵀHδ + lam·Ω(origin + δ) over `size` entries.
    Py_ssize_t size
    const double* origin
    const double* gradient
    double lipschitz  # a guess at the norm of H, which is corrected; 0 for none
    double resolution  # a shorter move, as a share of δ, is lost in the rounding of H·δ


cdef class Momentum(InnerSolver):
    cdef double* scratch
    cdef Py_ssize_t capacity
    cdef double due

    cdef int curve(self, const double* step, double* out) except -1 nogil
    cdef int shrink(self, double* z, double tau) except -1 nogil
    cdef int accelerate(self, Quadratic* problem, double* z, StoppingRule* rule) except -1 nogil


cdef class WholeSteps(Momentum):
    cdef double* change
    cdef double* gradient
    cdef double lipschitz
