from slep._ext.core.thread_pool cimport Part


cdef struct Operand:
    # Entry (i, l) lies at values[i·step + l·depth_step]. One of the steps is 1.
    const double* values
    Py_ssize_t step, depth_step


cdef struct Product:
    # out_ij += factor·Σ_l left_il·right_jl, where out is in Fortran order.
    Py_ssize_t rows, columns, depth
    double factor
    Operand left, right
    double* out
    int stride


cdef void add_product(Product product) noexcept nogil
cdef int add_columns(void* product, Part part) except -1 nogil
cdef bint factorise(double* matrix, Py_ssize_t size, int stride) noexcept nogil
