from slep._ext.certified.inner.gram cimport Gram
from slep._ext.core.layout cimport Column


cdef class ClassGram(Gram):
    cdef Py_ssize_t panels
    cdef Py_ssize_t* features
    cdef double* links
    cdef double* moments
    cdef double* shifts
    cdef double* pairs

    cdef int prepare(self) except -1
    cdef int measure(self, const Column* columns, Py_ssize_t last) except -1 nogil
    cdef inline double centre(self, Py_ssize_t j) noexcept nogil
    cdef void spread(self, const double* links, Py_ssize_t step, double* out) noexcept nogil
    cdef void set_rows(self, Py_ssize_t last, Py_ssize_t other) noexcept nogil
