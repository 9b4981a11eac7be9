from libc.stdint cimport int8_t, int16_t

from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.simd.bytes cimport Band


cdef class CoarseCopy(Workspace):
    cdef Design design
    cdef const double* norms
    cdef Py_ssize_t* starts
    cdef Py_ssize_t blocks, stride
    cdef int8_t* entries
    cdef float* steps
    cdef float* errors
    cdef double allowance
    cdef int16_t* words

    @staticmethod
    cdef CoarseCopy of(Design design, const double* norms)
    cdef int add_band(self, Band* band, Py_ssize_t first, Py_ssize_t task) except -1 nogil
    cdef int round_band(self, Band* band, Py_ssize_t first, Py_ssize_t task) except -1 nogil
    cdef int fill_by_panels(self) except -1
    cdef void add_column(self, Py_ssize_t j, const double* values, double* scratch) noexcept nogil
    cdef double usual_peak(self, Py_ssize_t j, Py_ssize_t task) noexcept nogil
    cdef void record(
        self, Py_ssize_t j, Py_ssize_t task, double factor, double squared_error
    ) noexcept nogil
    cdef void round_residual(self, double* r) noexcept nogil
    cdef int correlate(self, double* r, double* out) except -1 nogil


cdef Py_ssize_t coarse_size(Design design) noexcept nogil
cdef double copying_cost(Design design) noexcept nogil
cdef double coarse_product_cost(Design design) noexcept nogil
