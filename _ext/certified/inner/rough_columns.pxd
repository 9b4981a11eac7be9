from slep._ext.certified.inner.arena cimport Arena
from slep._ext.core.features cimport Features
from slep._ext.core.layout cimport Column
from slep._ext.core.workspace cimport Workspace
from slep._ext.designs.design cimport Design
from slep._ext.simd.strips cimport Strip


cdef class RoughColumns(Workspace):
    cdef Design design
    cdef bint flattens
    cdef Py_ssize_t segments, length
    cdef Py_ssize_t* starts
    cdef Strip* strips
    cdef double* units

    cdef Arena arena
    cdef unsigned char* held
    cdef Py_ssize_t* missing
    cdef double* used_rows
    cdef double* scratch

    cdef int load(self, Features features) except -1 nogil
    cdef Py_ssize_t bytes_of(self, Py_ssize_t j) noexcept nogil
    cdef int read(self, Features features) except -1 nogil
    cdef void add(self, Py_ssize_t j, Column column) noexcept nogil
    cdef void add_part(
        self, Py_ssize_t j, Py_ssize_t segment, Column part, float* values, int* rows
    ) noexcept nogil
