from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Layout
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.matrix cimport Matrix
from slep._ext.designs.packed cimport PackedColumns, Price


cdef class Design(Workspace):
    cdef readonly Matrix matrix
    cdef readonly ThreadPool pool
    cdef readonly Py_ssize_t n, k, length, columns_read
    cdef readonly object starts, sums, squares
    cdef Layout layout
    cdef PackedColumns columns
    cdef Features support
    cdef double product_cost

    cdef object normalisation
    cdef const double* centre
    cdef const double* scale
    cdef const double* row_scale

    cdef Py_ssize_t* support_index
    cdef double* coefficients
    cdef double* by_task
    cdef double* scaled
    cdef double* totals

    cdef int predict(self, const double* x, Features features, double* out) except -1 nogil
    cdef int correlate(self, const double* r, Features features, double* out) except -1 nogil

    cdef Price price(self, Features features) noexcept nogil
    cdef bint reads_only(self, Features features) noexcept nogil

    cdef double cost_without_columns(self, Features features) noexcept nogil
    cdef bint by_columns(self, Features features) noexcept nogil
    cdef void find_support(self, const double* x, Features features) noexcept nogil
    cdef int predict_all(self, double* out) except -1 nogil
    cdef int correlate_all(self, const double* r, Features features, double* out) except -1 nogil
    cdef int correlate_selected(
        self, const double* r, Features features, double* out
    ) except -1 nogil
    cdef void scale_rows(self, double* out, const double* entries) noexcept nogil
