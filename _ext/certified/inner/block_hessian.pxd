from slep._ext.certified.inner.arena cimport Arena
from slep._ext.certified.inner.blocks cimport Blocks
from slep._ext.certified.inner.coupling cimport Coupling
from slep._ext.certified.inner.rough_columns cimport RoughColumns
from slep._ext.certified.iterate cimport Iterate
from slep._ext.core.padding cimport padded
from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.panels cimport PANEL
from slep._ext.simd.strips cimport Strip
from slep._ext.tuning cimport WIDEST_BLOCK


cdef struct Record:
    # What is known of one block. `means` is width x k, and `gram` has a part for each metric.
    Py_ssize_t width
    double lipschitz
    Py_ssize_t rows_at_once  # for PanelDescent; 0 until it is known
    double* means
    double* gram


cdef inline Py_ssize_t stride_of(Py_ssize_t width) noexcept nogil:
    """Of a block's Gram matrix; 0 if it has none."""
    return 1 if width == 1 else padded(width, PANEL) if width <= WIDEST_BLOCK else 0


cdef class BlockHessian(Workspace):
    cdef Iterate state
    cdef Blocks blocks
    cdef RoughColumns columns
    cdef Coupling coupling
    cdef Py_ssize_t metrics, length, revision
    cdef Py_ssize_t slots  # the features of all blocks
    cdef double entries, multiplications  # of their strips, and of a product with those
    cdef bint uniform
    cdef double scale
    cdef float* weights
    cdef double* masses
    cdef double* frozen
    cdef double* diagonal

    cdef float* change
    cdef double* totals

    cdef Arena lists, arena
    cdef Strip* strips
    cdef double* units
    cdef Record** records
    cdef Record** record_of
    cdef float* scratch
    cdef double* products
    cdef bint tiled  # several tasks share dense strips
    cdef float** task_changes
    cdef const float** task_weights

    cdef int update(self, bint afresh) except -1 nogil
    cdef void clear(self) noexcept nogil
    cdef void couple(self) noexcept nogil
    cdef void adopt(self, const float* change, const double* totals) noexcept nogil
    cdef void add_slope(self, Py_ssize_t block, double* gradient) noexcept nogil
    cdef void move(self, Py_ssize_t block, const double* step) noexcept nogil
    cdef void predict(self, Py_ssize_t block, const double* rows, float* out) noexcept nogil
    cdef void curve(self, Py_ssize_t block, const double* step, double* out) noexcept nogil
    cdef double energy(self, const float* change, double* totals) noexcept nogil

    cdef inline void read(
        self, Py_ssize_t block, float* change, const double* totals, double* gradient
    ) noexcept nogil
    cdef inline void write(
        self, Py_ssize_t block, const double* moves, float* change, double* totals
    ) noexcept nogil
    cdef inline float** by_task(self, float* change) noexcept nogil
    cdef void multiply_strips(
        self, const Strip* strips, Py_ssize_t width, const float* weights, double* out,
        Py_ssize_t stride,
    ) noexcept nogil
    cdef inline const float* weights_of(self, Py_ssize_t task) noexcept nogil
    cdef void freeze_weights(self) noexcept nogil
    cdef int list_columns(self) except -1 nogil
    cdef int find_records(self, bint afresh) except -1 nogil
    cdef inline Py_ssize_t key(self, Py_ssize_t slot) noexcept nogil
    cdef Record* known_record(self, Py_ssize_t block) noexcept nogil
    cdef Record* make_record(self, Py_ssize_t block) noexcept nogil
    cdef void measure(self, Py_ssize_t first, Record* record, Py_ssize_t metric) noexcept nogil
