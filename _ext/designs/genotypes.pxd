from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Rows
from slep._ext.core.thread_pool cimport ThreadPool
from slep._ext.designs.matrix cimport Matrix
from slep._ext.simd.genotypes cimport Marker


cdef class Genotypes(Matrix):
    cdef Marker* markers
    cdef const Py_ssize_t* samples  # of the files, one per row; NULL if the rows are the samples
    cdef object check

    cdef int look_at_files(self) except -1 nogil
    cdef void write_one(self, Py_ssize_t j, Rows rows, double* out) noexcept nogil
    cdef int write(self, Features wanted, double* panel) except -1 nogil
    cdef Rows span_of(self, Rows rows) noexcept nogil
    cdef Py_ssize_t sample(self, Py_ssize_t row) noexcept nogil
    cdef int correlate_in_place(
        self, ThreadPool pool, Rows rows, Features wanted, Py_ssize_t count, const double* r,
        bint squared, double* out,
    ) except -1 nogil
    cdef int multiply_in_place(
        self, Rows rows, Features used, const double* x, double* out
    ) except -1 nogil
    cdef int in_tiles(
        self, bint transposed, Rows rows, Features wanted, int count, const double* given,
        double* out,
    ) except -1 nogil
