from slep._ext.core.layout cimport Column


cdef enum:
    PANEL = 8


cdef void fill_panel(double* panel, const double* columns, Py_ssize_t size) noexcept nogil
cdef void correlate_panel(
    const Column* columns, Py_ssize_t count, const double* factors, const double* panel, double* out
) noexcept nogil
cdef void symmetric_product(
    const double* matrix, Py_ssize_t size, const double* vector, Py_ssize_t step, double* out
) noexcept nogil
