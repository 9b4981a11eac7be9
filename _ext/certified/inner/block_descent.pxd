from slep._ext.certified.inner.anderson cimport Anderson
from slep._ext.certified.inner.block_hessian cimport BlockHessian
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.inner_solver cimport StoppingRule
from slep._ext.certified.inner.momentum cimport Momentum
from slep._ext.certified.inner.rescaling cimport Rescaling
from slep._ext.certified.inner.sweep_order cimport SweepOrder


cdef class BlockDescent(Momentum):
    cdef Blocks blocks
    cdef BlockHessian hessian
    cdef Anderson anderson
    cdef SweepOrder sweep_order
    cdef Py_ssize_t revision, block
    cdef Rescaling rescaling
    cdef bint by_task, is_last_sweep
    cdef double lipschitz
    cdef double* gradient  # where the Hessian's step is 0
    # The rows of the block in hand.
    cdef double* origin
    cdef double* slope
    cdef double* rows
    cdef double* totals

    cdef int prepare(self) except -1
    cdef int descend(self, double* z, Py_ssize_t size, StoppingRule* rule) except -1 nogil
    cdef int finish_by_rescaling(self, double* z, StoppingRule* rule) except -1 nogil
    cdef bint minimise_whole(self, double* z, StoppingRule* rule) except -1 nogil
    cdef void start_at(self, const double* z) noexcept nogil
    cdef void rebase(self) noexcept nogil
    cdef int plan_sweeps(self, const double* z) except -1 nogil
    cdef double sweep(self, double* z, double* residual) except -1 nogil
    cdef void note_moves(self, Py_ssize_t block, double* residual) noexcept nogil
    cdef double visit(self, Py_ssize_t block) except? -2 nogil
    cdef bint extrapolates(self, const double* z) noexcept nogil
    cdef int try_extrapolation(self, double* z, double energy) except -1 nogil
    cdef bint moves_if_lower(
        self, double* z, const double* guess, double energy, double growth
    ) noexcept nogil
    cdef double rescaling_cost(self) noexcept nogil
    cdef int begin_rescaling(self) except -1 nogil
    cdef int note_directions(self, Py_ssize_t block) except -1 nogil
    cdef int rescale(self, double* z) except -1 nogil
