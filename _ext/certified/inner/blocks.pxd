from slep._ext.core.features cimport Features
from slep._ext.core.workspace cimport Workspace


cdef class Blocks(Workspace):
    cdef Features live
    cdef Py_ssize_t count
    cdef Py_ssize_t* starts
    cdef Py_ssize_t* order

    cdef int cut(self, Features live) except -1 nogil
    cdef int prox(self, Py_ssize_t block, double* x, double tau) except -1 nogil
    cdef int rest(self) except -1 nogil
