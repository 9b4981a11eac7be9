from slep._ext.core.workspace cimport Workspace
from slep._ext.simd.forests cimport Forest


cdef class Nesting(Workspace):
    cdef readonly Py_ssize_t size
    cdef Forest forest


cdef int allocate(Forest* forest, Workspace owner, Py_ssize_t nodes, Py_ssize_t runs) except -1
